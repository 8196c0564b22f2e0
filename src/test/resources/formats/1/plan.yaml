version: 1
cluster-id: 1e10
members:
  - name: m1
    host: admin@m1.example.test:2222
    unit: etcd.service
  - name: "no"
    host: m2
    restart-command: "sv restart etcd # now"
    environment-file: /etc/etcd.env
    pid-file: /run/etcd.pid
    log-file: /var/log/etcd.log
certificates:
  folder: certs
  cert: "{name}/tls.crt"
  key: "{name}/tls.key"
only: clients
plaintext: loopback
advertise-https: true
client-certificates: false
spare-port: 2400
canary: 90s
settle: 500ms
allow-downtime: true
snapshot-folder: snapshots
hosts:
  ssh-config: ssh
  sudo: false
  sudo-password-file: sudo
  tls-folder: /opt/tls
  state-folder: /opt/state
etcd:
  user: root
  password-file: password
  cacert: ca.pem
  cert: me.pem
  key: me-key.pem
  api: v2
