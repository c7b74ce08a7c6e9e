use super::pod_network;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "symptom/service-unreachable",
    severity: Severity::Warning,
    summary: "A pod or the CNI cannot reach the API through its Service address.",
    symptom: "CoreDNS, the CNI and other pods that use the API crash, or are never ready.",
    explanation: "No interface holds a Service's address. The node's service proxy turns it into the address \
        that the API server advertises, and the answer must find its way back to the pod. Pods print \
        these lines for a moment whenever they start before kube-proxy, or the API server restarts.",
    evidence: Evidence::Read("kube-proxy, and the CNIs' API clients"),
    example: Example {
        files: &[file(
            "coredns.log",
            "E0304 10:00:01.1 1 a.go:1] dial tcp 10.96.0.1:443: i/o timeout\nE0304 10:09:01.1 1 a.go:1] dial tcp 10.96.0.1:443: i/o timeout",
        )],
        wrong: "10:09:01.1 1 a.go:1] dial tcp 10.96.0.1:443: i/o timeout",
        right: "10:09:01.1 1 a.go:1] Connected to apiserver",
    },
    check: Check::Symptom(Differential {
        causes: &[
            Candidate {
                what: "a firewall on a node drops traffic from pods, or to port 6443",
                rules: &["host/firewall"],
                is_ruled_out: None,
            },
            Candidate {
                what: "the pod range or the service range overlaps the nodes' network",
                rules: &["cidr/node-inside-range", "cidr/network-overlap", "cidr/pod-service-overlap"],
                is_ruled_out: Some(pod_network::ranges_are_clear),
            },
            Candidate {
                what: "the API server advertises an address that other nodes cannot reach",
                rules: &[
                    "kubeadm/default-route-address",
                    "cidr/shared-node-address",
                    "host/address-not-held",
                ],
                is_ruled_out: Some(|model| model.nodes().is_single()),
            },
            Candidate {
                what: "kube-proxy does not run, and nothing takes its place",
                rules: &["cni/no-service-proxy"],
                is_ruled_out: Some(|model| model.is_ready(Component::KubeProxy)),
            },
            Candidate {
                what: "kube-proxy cannot reach the API, or cannot write its rules",
                rules: &[
                    "api/stale-endpoint",
                    "windows/kube-proxy",
                    "windows/old-overlay-proxy",
                    "windows/service-route",
                ],
                is_ruled_out: None,
            },
            Candidate {
                what: "the CNI's pod range is not the cluster's, so that pods' traffic is not masqueraded",
                rules: &[
                    "cni/pod-range-mismatch",
                    "cidr/range-mismatch",
                    "cni/no-outgoing-nat",
                    "cni/native-routing-range",
                    "cni/conf-subnet",
                    "cni/shadowed-conf",
                    "windows/nat-exceptions",
                ],
                is_ruled_out: Some(pod_network::ranges_agree),
            },
            Candidate {
                what: "the node does not route, forward or filter pods' traffic",
                rules: &["host/sysctl", "host/kernel-module", "cni/no-default-route", "cni/wrong-interface"],
                is_ruled_out: None,
            },
            Candidate {
                what: "an HTTP proxy is used for the service range",
                rules: &["host/runtime-proxy", "kubeadm/proxy-bypass"],
                is_ruled_out: None,
            },
        ],
        decided_by: "kubeplumb collect | ssh NODE sudo sh",
    }),
};
