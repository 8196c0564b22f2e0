apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
staticPodPath: /etc/kubernetes/manifests

# There is no API server to ask. The read-only port is for KubeletProbes, and off its usual number because a real
# kubelet keeps it shut.
address: 127.0.0.1
enableServer: false
readOnlyPort: 10455
authentication:
  webhook:
    enabled: false
authorization:
  mode: AlwaysAllow

# The firewall, the controllers, swap and the disk belong to the machine.
makeIPTablesUtilChains: false
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
evictionHard: {}
# No registry could bring an image back.
imageGCHighThresholdPercent: 100
