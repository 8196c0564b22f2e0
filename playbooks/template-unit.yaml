# An instance of a template unit, etcd@.service.
# The drop-in belongs to this instance alone, so other instances on the host are left as they are.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
    unit: etcd@main.service
  - name: m2
    host: m2
    unit: etcd@main.service
  - name: m3
    host: m3
    unit: etcd@main.service

certificates:
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
