//! What the rules about a range over real addresses share.

use crate::model::{ClusterRange, Pool};
use crate::rules::prelude::*;

/// Within this many blocks of its start, Cilium's pool is taken to reach an address.
pub const FIRST_BLOCKS: u128 = 16;

/// The real networks that a range of the cluster cuts off.
pub fn networks<'a>(model: &'a Model, own: &'a ClusterRange) -> impl Iterator<Item = &'a Network> {
    let range = own.range.value.trunc();
    let avoids_hosts = own.pool.is_some_and(|pool| pool.avoids_hosts);
    let shares_host_link = own.pool.is_some_and(|pool| pool.shares_host_link);
    model.networks.iter().filter(move |network| match network.kind {
        _ if shares_host_link => false,
        // The narrower route wins, so a wider one through a gateway does no harm.
        // Nor does one to the whole of 10.0.0.0/8, which a provider adds whatever is there.
        NetworkKind::Routed => range.contains(&network.range.value) && network.range.value.prefix_len() > 8,
        NetworkKind::OnLink(_) | NetworkKind::Docker if avoids_hosts => false,
        _ => network.range.value.overlaps(&range),
    })
}

/// A finding that says what `own` does to `others`, as severe as its allocator makes it.
pub fn finding(
    model: &Model,
    own: &ClusterRange,
    others: impl Iterator<Item = IpNet>,
    what: String,
) -> Finding {
    let message = format!("{} {} {what}", own.name(), own.range.value);
    let nodes_before = others.filter_map(|other| own.pool?.nodes_before(&other)).min();
    let finding = match nodes_before.filter(|before| *before >= model.nodes().count().max(FIRST_BLOCKS)) {
        Some(before) => Finding::warning(format!(
            "{message}, which breaks at the latest when node {} gets a block there",
            before.saturating_add(1)
        )),
        None => Finding::error(message),
    };
    finding.label(&own.range, format!("{} {}", own.name(), own.range.value)).help(model.advise_moving(own))
}

/// A finding that says what kubeadm's pod range does to real machines, where pods take addresses elsewhere.
pub fn beside_pools(model: &Model, subnet: &Claim<IpNet>, what: String) -> Finding {
    let message = format!("kubeadm's pod range {} {what}", subnet.value);
    let finding = match model.without_kube_proxy() {
        Some(_) => Finding::note(message).symptom("Nothing fails while the CNI keeps to its own pool."),
        None => Finding::warning(format!("{message}, which breaks if a machine there needs its Service traffic masqueraded"))
            .symptom("kube-proxy takes those machines for pods, so replies from Services can bypass it and be dropped."),
    };
    finding.label(subnet, "kube-proxy takes this range for the pods'").help(use_pool(model, subnet))
}

/// Help for a `podSubnet` that is not the CNI's pool.
pub fn use_pool(model: &Model, subnet: &Claim<IpNet>) -> String {
    let key = model.config().map_or("podSubnet", ClusterConfig::pod_key);
    let is_fit = |pool: &&Pool| {
        let range = pool.range.value;
        let mut services = model.services.iter().flat_map(|services| services.value.iter());
        range.family() == subnet.value.family()
            && !range.contains(&subnet.value)
            && !services.any(|service| service.overlaps(&range))
    };
    match model.pools.iter().find(is_fit) {
        Some(pool) => format!("set {key} to {}, {}", pool.allocator.range_name(), pool.range.value),
        None => format!("give {key} and the CNI's pool one range that nothing else uses"),
    }
}
