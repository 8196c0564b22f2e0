# Something else, such as Vault or certmonger, has put the certificates on the hosts.
# etcdtls checks them there and points etcd at them. A migration never writes to them,
# but "rotate --certs DIR" replaces the members' pairs where they lie.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
    unit: etcd.service
  - name: m2
    host: m2
    unit: etcd.service
  - name: m3
    host: m3
    unit: etcd.service

certificates:
  on-hosts: true
  # These files are on each host, and etcd's user must be able to read them. {name} is the member's name.
  ca: /etc/pki/etcd/ca.pem
  cert: /etc/pki/etcd/{name}.pem
  key: /etc/pki/etcd/{name}-key.pem
  # These two are on your machine.
  client-cert: pki/client.pem
  client-key: pki/client-key.pem

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
