# A unit that calls "docker run" or "podman run", in ExecStart or in a script such as Kubespray's.
# The command gains an environment file from etcdtls and a read-only mount for the certificates.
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
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
