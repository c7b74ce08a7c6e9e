use super::pod_network;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "symptom/pod-unreachable",
    severity: Severity::Warning,
    summary: "A pod has its address, and does not answer there.",
    symptom: "Webhooks, probes or the metrics API time out.",
    explanation: "The API server calls webhooks from its host, and so is often the first to cross the pod \
        network between nodes. A pod that has only just started or stopped gives the same lines.",
    evidence: Evidence::Read("the API server's admission, and the kubelet's probes"),
    example: Example {
        files: &[file(
            "events.txt",
            "  Warning  FailedCreate  2s (x60 over 10m)  job-controller  failed calling webhook a.example: i/o timeout",
        )],
        wrong: "2s (x60 over 10m)",
        right: "50m (x2 over 51m)",
    },
    check: Check::Symptom(Differential {
        causes: &[
            Candidate {
                what: "a firewall drops forwarded traffic, or the CNI's tunnel between the nodes",
                rules: &["host/firewall", "symptom/peers-unreachable"],
                is_ruled_out: None,
            },
            Candidate {
                what: "the CNI has picked an interface on which the nodes do not reach each other",
                rules: &["cni/wrong-interface", "cidr/shared-node-address"],
                is_ruled_out: Some(|model| model.nodes().is_single()),
            },
            Candidate {
                what: "the pod range or the service range overlaps the nodes' network",
                rules: &["cidr/node-inside-range", "cidr/network-overlap", "cidr/pod-service-overlap"],
                is_ruled_out: Some(pod_network::ranges_are_clear),
            },
            Candidate {
                what: "the CNI's routes or tunnel do not cross the network between the nodes",
                rules: &["cni/needs-layer2", "cni/nat-between-nodes", "cni/mtu-too-large"],
                is_ruled_out: Some(|model| model.nodes().is_single()),
            },
            Candidate {
                what: "the pod has its address from another CNI conf than the cluster's",
                rules: &["cni/shadowed-conf", "cni/conf-subnet", "host/leftover-state"],
                is_ruled_out: None,
            },
            Candidate {
                what: "the node does not forward pods' traffic",
                rules: &["host/sysctl", "host/kernel-module"],
                is_ruled_out: None,
            },
            Candidate {
                what: "checksum offload corrupts the tunnel's packets, until `ethtool -K flannel.1 tx-checksum-ip-generic off`",
                rules: &[],
                is_ruled_out: Some(|model| model.nodes().is_single()),
            },
            Candidate {
                what: "the API server sends its calls to an HTTP proxy",
                rules: &["kubeadm/proxy-bypass"],
                is_ruled_out: None,
            },
            Candidate {
                what: "a NetworkPolicy forbids the traffic, or the pod hangs",
                rules: &[],
                is_ruled_out: None,
            },
        ],
        decided_by: "kubeplumb collect | ssh NODE sudo sh",
    }),
};
