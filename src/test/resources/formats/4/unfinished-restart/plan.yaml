# An etcdtls plan. It holds no secrets. Relative paths start at this file's folder.
version: 1
# The plan is refused on any other cluster.
cluster-id: "e159b165f83c8f4b"

members:
  # follower, etcd 3.5.16, peers on http://10.77.0.11:2380 from /etc/default/etcd:4
  - name: m1
    host: m1
    unit: etcd.service
  # leader, etcd 3.5.16, peers on http://10.77.0.12:2380 from /etc/default/etcd:4
  - name: m2
    host: m2
    unit: etcd.service
  # follower, etcd 3.5.16, peers on http://10.77.0.13:2380 from /etc/etcd/etcd.yml:6
  - name: m3
    host: m3
    unit: etcd.service

certificates:
  folder: pki
  # etcdtls issues what this folder lacks. The CA keys never leave it.
  issue: true

# keep: as it is found. loopback: http on loopback only. close: https only. open: http beside https.
plaintext: close
# After plaintext closes on a member, watch its log this long for clients left behind.
canary: 0s
