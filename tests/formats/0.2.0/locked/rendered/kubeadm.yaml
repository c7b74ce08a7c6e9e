# Rendered by kubeplumb. Change the spec, not this file.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  bindPort: 6443
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: locked
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.com:6443
networking:
  podSubnet: 10.200.0.0/16
  serviceSubnet: 10.96.0.0/12
  dnsDomain: cluster.local
apiServer:
  certSANs:
    - api.example.com # the endpoint
    - localhost # loopback, for tunnels and local proxies
    - "127.0.0.1" # loopback, for tunnels and local proxies
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS:
  - "10.96.0.10"
clusterDomain: cluster.local
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clusterCIDR: 10.200.0.0/16
