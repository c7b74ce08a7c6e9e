//! The ranges, the node mask and the domain.

use super::prelude::*;
use super::settings::FlatSettings;
use crate::plan::Plan;
use crate::releases::cni::{CniKind, default_node_mask};
use crate::releases::kubernetes;
use crate::render::shell;
use crate::values::{HasFamily, Ranges};

pub const MASK_FLAG: &str = "controllerManager.extraArgs.node-cidr-mask-size";

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    [pods, services, node_mask, domain].into_iter().filter_map(|topic| topic(comparison)).collect()
}

fn has_calico(plan: &Plan) -> bool {
    plan.cni_kind() == Some(CniKind::Calico)
}

fn has_same_families(old: &Ranges, new: &Ranges) -> bool {
    old.iter().map(|range| range.family()).eq(new.iter().map(|range| range.family()))
}

fn pods(comparison: &Comparison) -> Option<Change> {
    let [old, new] = [comparison.old, comparison.new].map(|plan| plan.settings.pods.value.trunc());
    (old != new).then_some(())?;
    let change = |impact, effect: &str| {
        Change::new("network.pods", impact, format!("the pod range changes from {old} to {new}"), effect)
    };
    Some(if !has_same_families(&old, &new) {
        change(
            Impact::Rebuild,
            "A node's blocks are fixed when it joins, so none gains or loses an address family.",
        )
    } else if has_calico(comparison.old) {
        change(
            Impact::Rebuild,
            "Calico's operator deletes a pool that leaves its Installation, with its pods still in it. Calico \
             documents a move by hand through a second pool, which recreates every pod.",
        )
    } else if old.iter().zip(new.iter()).all(|(old, new)| new.contains(&old)) {
        change(
            Impact::Rolling,
            "Nodes keep their blocks, and pods keep running. The CNI and kube-proxy restart.",
        )
        .by([comparison.prepare_hosts(), comparison.upload(), comparison.rewrite_control_plane()])
        .by([comparison.rewrite_kube_proxy(), comparison.apply_pod_network()])
        .by(comparison.refresh_windows_nodes())
    } else {
        change(
            Impact::Rebuild,
            "A node's block is fixed when it joins, and the controller manager exits if one lies outside its range. \
             Only a range that holds the old one can take its place.",
        )
    })
}

fn services(comparison: &Comparison) -> Option<Change> {
    let [old, new] = [comparison.old, comparison.new].map(|plan| plan.settings.services.value.trunc());
    (old != new).then_some(())?;
    let summary = format!("the service range changes from {old} to {new}");
    let is_widened = has_same_families(&old, &new)
        && old.iter().zip(new.iter()).all(|(old, new)| new.contains(&old) && new.network() == old.network());
    if !is_widened || comparison.new.settings.release() < kubernetes::WHOLE_SERVICE_RANGE {
        let effect = format!(
            "Every Service, the DNS address in each pod and the API server's certificate hold the old range. From \
             Kubernetes {}, a range can be widened if its first address stays.",
            kubernetes::WHOLE_SERVICE_RANGE
        );
        return Some(Change::new("network.services", Impact::Rebuild, summary, effect));
    }
    let name = format!("widened-{}", new.iter().map(|range| range.prefix_len()).join("-"));
    let object = serde_json::json!({
        "apiVersion": "networking.k8s.io/v1", "kind": "ServiceCIDR", "metadata": {"name": name},
        "spec": {"cidrs": new.iter().map(|range| range.to_string()).collect_vec()},
    });
    let add = step(
        comparison.fleet.admin(),
        format!("kubectl apply -f - <<<{}", shell(&object.to_string())),
        format!("kubectl wait --for=condition=Ready servicecidr/{name}"),
    );
    let effect = format!("Services keep their addresses. {}", comparison.api_effect());
    Some(
        Change::new("network.services", Impact::Rolling, summary, effect)
            .by([comparison.prepare_hosts(), Procedure::new("Add the wider range", [add])])
            .by([comparison.upload(), comparison.rewrite_control_plane()])
            .by(comparison.refresh_windows_nodes()),
    )
}

/// The size of the blocks that pods' addresses come from, wherever it is set.
fn masks(plan: &Plan, settings: &FlatSettings) -> String {
    if has_calico(plan) {
        let sizes = settings
            .0
            .iter()
            .filter(|((document, path), _)| *document == Document::Cni && path.ends_with(".blockSize"));
        return sizes.map(|(_, size)| format!("/{size}")).unique().join(" and ");
    }
    let of = |range: ipnet::IpNet| {
        let flag = |suffix: &str| settings.get(Document::Cluster, &format!("{MASK_FLAG}{suffix}"));
        let given = flag(range.family().pick("-ipv4", "-ipv6")).or_else(|| flag(""));
        given.map_or(format!("/{}", default_node_mask(range.family())), |mask| format!("/{mask}"))
    };
    plan.settings.pods.value.iter().map(of).join(" and ")
}

pub fn node_mask(comparison: &Comparison) -> Option<Change> {
    let (old, new) =
        (masks(comparison.old, &comparison.old_settings), masks(comparison.new, &comparison.new_settings));
    let is_comparable = has_calico(comparison.old) == has_calico(comparison.new)
        && has_same_families(&comparison.old.settings.pods.value, &comparison.new.settings.pods.value);
    let effect = match has_calico(comparison.new) {
        true => "Calico cannot change the block size of a pool. Set network.nodeMask to keep the old one.",
        false => "Nodes keep their old blocks, and a new node's block can overlap one of them.",
    };
    (is_comparable && old != new).then(|| {
        Change::new(
            "network.nodeMask",
            Impact::Rebuild,
            format!("a node's block changes from {old} to {new}"),
            effect,
        )
    })
}

fn domain(comparison: &Comparison) -> Option<Change> {
    let [old, new] = [comparison.old, comparison.new].map(|plan| &plan.settings.domain.value);
    (old != new).then_some(())?;
    let map = "kubectl --namespace kube-system get configmap coredns --output yaml";
    let serve_both = step(
        comparison.fleet.admin(),
        format!("{map} | sed 's/kubernetes {old} /kubernetes {new} {old} /' | kubectl replace -f -"),
        format!("{map} | grep -F 'kubernetes {new} '"),
    );
    let change = Change::new(
        "dns.domain",
        Impact::Disruptive,
        format!("the cluster domain changes from {old} to {new}"),
        "The issuer of service account tokens changes with it, so a pod loses the API until it is recreated, and \
         every pod is. CoreDNS answers for both domains, until you take the old one out of its Corefile.",
    );
    Some(
        change
            .by([Procedure::new("Have CoreDNS serve both domains", [serve_both]), comparison.prepare_hosts()])
            .by([comparison.issue_api_certificates("", "kubeadm.yaml", &[]), comparison.upload()])
            .by([comparison.rewrite_control_plane(), comparison.upload_kubelet_settings()])
            .by([comparison.reconfigure_kubelets(comparison.linux_nodes()), comparison.rewrite_kube_proxy()])
            .by([
                comparison.apply_pod_network(),
                comparison.drain_each(Renewal::Pods),
                comparison.rejoin_windows_nodes(),
            ]),
    )
}
