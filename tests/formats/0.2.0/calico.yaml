apiVersion: kubeplumb/v1
kind: Cluster
name: two
kubernetes: {version: v1.34.3, virtualIP: 192.168.3.200, virtualIPHolder: keepalived, kubeProxy: nftables}
network:
  pods: [10.210.0.0/16, "fd00:210::/56"]
  services: [10.211.0.0/20, "fd00:211::/112"]
  nodeMask: [25, 120]
cni:
  calico: {encapsulation: vxlan, version: 3.32.1}
sites: [{name: rack, subnet: [192.168.3.0/24, "fd00:3::/64"]}]
etcd: {endpoints: ["https://192.168.3.5:2379"]}
passThrough:
  cni: {controlPlaneReplicas: 3}
nodes:
  - {name: cp-1, address: [192.168.3.11, "fd00:3::11"], role: control-plane, interface: bond7}
  - {name: cp-2, address: [192.168.3.12, "fd00:3::12"], role: control-plane}
  - {name: cp-3, address: [192.168.3.13, "fd00:3::13"], role: control-plane}
  - name: worker
    address: [192.168.3.21, "fd00:3::21"]
    role: worker
    os: linux
    passThrough: {cni: {logSeverityScreen: Debug}}
