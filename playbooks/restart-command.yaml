# No systemd unit: an init script reads a file of ETCD_* variables, which is edited in place.
# The restart command runs as root, and must return once it has started etcd.
# The canary reads the log file.
version: 1
# "etcdtls audit --host HOST" prints the ID. The plan is refused on any other cluster.
cluster-id: "0"

members:
  - name: m1
    host: m1
    restart-command: /etc/init.d/etcd restart
    environment-file: /etc/default/etcd
    pid-file: /run/etcd.pid
    log-file: /var/log/etcd.log
  - name: m2
    host: m2
    restart-command: /etc/init.d/etcd restart
    environment-file: /etc/default/etcd
    pid-file: /run/etcd.pid
    log-file: /var/log/etcd.log
  - name: m3
    host: m3
    restart-command: /etc/init.d/etcd restart
    environment-file: /etc/default/etcd
    pid-file: /run/etcd.pid
    log-file: /var/log/etcd.log

certificates:
  # etcdtls issues what the folder lacks. docs/certificates.md lists its files.
  folder: pki
  issue: true

# Once every client uses TLS, change this to close and migrate again.
plaintext: keep
