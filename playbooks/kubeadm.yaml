# kubeadm's etcd, which is on TLS from the start: this plan is for certs expiry and rotate. See docs/kubeadm.md.
# Its certificates stay in kubeadm's files, and no manifest is edited.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

# A member's name is its node's. Its static pod is found on the host.
members:
  - name: m1
    host: m1
  - name: m2
    host: m2
  - name: m3
    host: m3

certificates:
  # This folder need not exist: etcdtls connects with a member's own pair, and renews with kubeadm's CA.
  # A rotation saves its new certificates here.
  folder: pki
  issue: true
