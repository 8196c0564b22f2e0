# Prints a row for each unit or manifest that mentions an API server or a proxy for etcd.
grep -lsE 'grpc-proxy|etcd.*proxy|kube-apiserver' /etc/systemd/system/*.service /usr/lib/systemd/system/*.service \
  /lib/systemd/system/*.service /etc/kubernetes/manifests/* /var/lib/rancher/rke2/agent/pod-manifests/* /etc/kubelet.d/* |
  sed 's,.*/,client ,'
