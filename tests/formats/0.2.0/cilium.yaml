apiVersion: kubeplumb/v1
kind: Cluster
name: three
kubernetes: {version: 1.34.3, kubeProxy: none}
network:
  # kubeplumb: note[cidr/network-overlap] no pod needs the printers
  reserved: [{name: printers, cidr: 10.211.200.0/24}]
  services: 10.211.0.0/16
cni:
  cilium: {routing: geneve, version: 1.20.0}
loadBalancer: {provider: cilium, addresses: [192.168.4.64/28, 192.168.4.100-192.168.4.110]}
passThrough:
  cni: {bpf: {masquerade: true}}
nodes:
  - name: cp
    address: 192.168.4.10
    role: control-plane
    passThrough: {cni: {monitor-aggregation: maximum}}
