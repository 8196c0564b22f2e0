# The etcd snap, whose wrapper passes /var/snap/etcd/common/etcd.conf.yml.
# That file is edited in place. Certificates go below the same folder, where a snap can read them.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
    unit: snap.etcd.etcd.service
  - name: m2
    host: m2
    unit: snap.etcd.etcd.service
  - name: m3
    host: m3
    unit: snap.etcd.etcd.service

certificates:
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
