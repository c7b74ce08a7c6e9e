apiVersion: kubeplumb/v1
kind: Cluster
name: locked
kubernetes: {version: 1.34.3, endpoint: api.example.com}
network: {pods: 10.200.0.0/16}
cni: none
