# A Docker Compose service, on the host's network or behind published ports.
# Its container's labels lead to the project, so a member needs only its host. See docs/compose.md.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
  - name: m2
    host: m2
  - name: m3
    host: m3

certificates:
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
