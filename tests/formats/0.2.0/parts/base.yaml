apiVersion: kubeplumb/v1
kind: Cluster
kubernetes: {version: 1.34.3, maxPods: 100}
dns: {domain: base.internal, hostSearch: [corp.example.com], hostNameservers: [192.168.1.1]}
imageMirror: mirror.example.com/k8s
packageMirror: https://packages.example.com/k8s
httpProxy: {url: "http://proxy.example.com:3128", httpsUrl: "http://secure.example.com:3128", noProxy: [.direct.example.com]}
