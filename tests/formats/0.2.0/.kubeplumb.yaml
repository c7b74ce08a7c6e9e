version: 1
exclude: [locked/]
rules:
  - {rule: cni/nat-between-nodes, level: ignore, reason: the port is open, paths: [flannel.yaml]}
  - {rule: cidr/connected-overlap, level: note, reason: they share no Services}
clusters:
  - {name: second, paths: calico.yaml}
connected:
  - [second, three]
