# etcd 2.3 on CoreOS: Environment= lines in drop-ins, with wildcard and legacy listeners.
# A drop-in that sorts last names an environment file, which beats them all.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
    unit: etcd2.service
  - name: m2
    host: m2
    unit: etcd2.service
  - name: m3
    host: m3
    unit: etcd2.service

certificates:
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
# etcd 2 serves one scheme on a port, so TLS takes this one until plaintext closes.
spare-port: 2479

etcd:
  api: v2
