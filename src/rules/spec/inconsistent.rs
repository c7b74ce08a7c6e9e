use super::impossible;
use crate::releases::cni::{calico, cilium, flannel};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/inconsistent",
    severity: Severity::Error,
    summary: "The spec refers to something that it lacks, or asks for what its versions cannot do.",
    symptom: "No working files can be rendered.",
    explanation: "Examples are NAT between sites that are not declared, a node in no site, a Kubernetes older \
        than 1.13, and a transport that the CNI's release lacks.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[spec(
            "sites: [{name: left, subnet: 10.7.0.0/16}, {name: right, subnet: 10.8.0.0/16}]\nnat: [{from: left, to: rihgt, source: 10.8.0.1}]",
        )],
        wrong: "rihgt",
        right: "right",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs() {
        report_contradictions(found, spec);
        report_kubernetes_limits(found, spec);
        if let Some(cni) = &spec.cni {
            report_cni_limits(found, cni, &spec.pods);
        }
    }
}

fn report_contradictions(found: &mut Vec<Finding>, spec: &SpecOutline) {
    for node in &spec.nodes {
        if let [first, second, ..] = &node.addresses[..]
            && first.value.family() == second.value.family()
        {
            let message = format!("node {} has two addresses of one family", node.name.value);
            found.push(impossible(message, node.addresses_at, "give one address, or one of each family"));
        }
    }
    let sites = || spec.sites.iter().map(|site| site.value.as_str());
    for name in spec.site_references.iter().filter(|name| sites().all(|site| site != name.value)) {
        let help = closest(&name.value, sites()).map_or_else(
            || "declare it under `sites`".to_owned(),
            |meant| format!("did you mean `{meant}`?"),
        );
        found.push(impossible(format!("there is no site `{}`", name.value), name, help));
    }
    if spec.node_mask_count.value > spec.pods.iter().count() {
        found.push(impossible(
            "there are more node masks than pod ranges",
            &spec.node_mask_count,
            "give one mask for each pod range",
        ));
    }
    if let Some(member) = spec.with_role(Role::Etcd).next().filter(|_| spec.has_etcd_endpoints) {
        found.push(impossible(
            "the spec has both etcd nodes and etcd endpoints",
            &member.role,
            "keep one: the endpoints of etcd nodes are derived",
        ));
    }
}

fn report_kubernetes_limits(found: &mut Vec<Finding>, spec: &SpecOutline) {
    let release = spec.release.value;
    if release < kubernetes::OLDEST || release.0 != 1 {
        let help = format!(
            "use a 1.x version from {} on; lint reads the files of older clusters",
            kubernetes::OLDEST
        );
        found.push(impossible(format!("kubeplumb cannot render Kubernetes {release}"), &spec.release, help));
    }
    let nftables = spec.proxy_mode.as_ref().filter(|mode| mode.value == ProxyMode::Nftables);
    if let Some(mode) = nftables.filter(|_| release < kubernetes::NFTABLES) {
        let help = format!("use iptables or ipvs, or Kubernetes {}", kubernetes::NFTABLES);
        found.push(impossible(format!("kube-proxy {release} has no usable nftables mode"), mode, help));
    }
    let patch = spec.nodes.iter().find_map(|node| node.kubelet_patch);
    if let Some(patch) = patch.filter(|_| release < kubernetes::KUBELET_PATCHES) {
        let help = "pass flags instead, under passThrough.kubeadm.nodeRegistration.kubeletExtraArgs";
        found.push(impossible(
            format!("kubeadm {release} cannot patch one node's kubelet configuration"),
            patch,
            help,
        ));
    }
}

fn report_cni_limits(found: &mut Vec<Finding>, cni: &SpecCni, pods: &Ranges) {
    let (has_v4, has_v6) = (pods.of(Family::V4).is_some(), pods.of(Family::V6).is_some());
    let transport = cni.transport.value;
    let needs = match cni.kind {
        CniKind::Flannel if transport == Transport::WireGuard => {
            Some(("WireGuard", flannel::IPV6_AND_WIREGUARD))
        }
        CniKind::Flannel if has_v6 => Some(("IPv6", flannel::IPV6_AND_WIREGUARD)),
        CniKind::Calico if has_v6 && transport == Transport::Vxlan => {
            Some(("VXLAN over IPv6", calico::IPV6_VXLAN))
        }
        CniKind::Calico => {
            Some(("an operator that takes the rendered Installation", calico::OLDEST_WITH_OPERATOR))
        }
        CniKind::Cilium if !has_v4 && transport.is_tunnel() => {
            Some(("tunnels over IPv6", cilium::IPV6_UNDERLAY))
        }
        CniKind::Cilium => Some(("a chart that takes the rendered values", cilium::FLAT_VALUES)),
        _ => None,
    };
    if let Some((feature, since)) = needs.filter(|(_, since)| cni.version.value.release < *since) {
        let message = format!("{} {} lacks {feature}", cni.kind, cni.version.value);
        let help = format!("set its version to {since} or later, or choose another transport");
        found.push(impossible(message, &cni.version, help));
    }
    if transport == Transport::Ipip && !has_v4 {
        found.push(impossible("IPIP cannot carry IPv6", &cni.transport, "use encapsulation vxlan or none"));
    }
}
