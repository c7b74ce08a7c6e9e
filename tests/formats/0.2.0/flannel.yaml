apiVersion: kubeplumb/v1
kind: Cluster
extends: parts/base.yaml
name: one
kubernetes:
  endpoint: api.example.com:7443
  extraSANs: [k8s.example.com]
  virtualIP: 192.168.1.200
  virtualIPHolder: kube-vip
  apiServerPort: 7443
  kubeProxy: ipvs
network:
  pods: 10.200.0.0/16
  services: [10.201.0.0/20]
  nodeMask: 23
  reserved: [{name: office, cidr: 172.16.0.0/20}]
cni:
  flannel: {backend: vxlan, version: 0.28.9}
sites:
  - {name: left, subnet: 192.168.1.0/24, mtu: 1450, layer2: true}
  - {name: right, subnet: [192.168.2.0/24]}
nat: [{from: right, to: left, source: 192.168.1.254}]
loadBalancer: {provider: metallb, addresses: 192.168.1.210-192.168.1.220, version: 0.15.2}
manifests: [parts/namespace.yaml]
files:
  - {path: /etc/kubernetes/audit/policy.yaml, source: parts/audit.yaml, mode: "640", mountInto: [apiServer]}
  - {path: /var/log/control-plane/, nodes: control-plane, mountInto: [controllerManager, scheduler]}
  - {path: /etc/motd, content: "written in the spec\n", nodes: [linux, etcd]}
passThrough:
  init: {timeouts: {discovery: 6m}}
  cluster: {apiServer: {extraArgs: {audit-log-maxage: 31}}}
  join: {timeouts: {discovery: 7m}}
  etcd: {etcd: {local: {dataDir: /srv/etcd}}}
  kubelet: {failSwapOn: false}
  kubeProxy: {ipvs: {scheduler: wrr}}
  cni: {EnableNFTables: true}
  cniConf: {disableCheck: true}
  flanneld: {v: 1}
  kubeVip: {vip_leaseduration: 17}
nodes:
  - {name: cp, address: 192.168.1.10, role: control-plane, publicAddress: 203.0.113.10}
  - {name: store, address: 192.168.1.11, role: etcd}
  - name: linux
    address: [192.168.2.10]
    maxPods: 50
    passThrough:
      kubeadm: {nodeRegistration: {taints: [{key: own-taint, effect: NoSchedule}]}}
      kubelet: {serializeImagePulls: false}
      cni: {flannel.alpha.coreos.com/public-ip-overwrite: 203.0.113.11}
  - name: windows
    address: 192.168.1.12
    os: windows
    interface: Ethernet 2
    windowsBuild: 20348
    passThrough: {cniConf: {capabilities: {bandwidth: true}}}
