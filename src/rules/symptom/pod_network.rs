//! What the evidence rules out about the pod network.

use crate::rules::prelude::*;

/// The CNI's pools and every node's address are in view, and no range touches a node or a network.
pub fn ranges_are_clear(model: &Model) -> bool {
    let Ok(ranges) = model.ranges() else { return false };
    let is_clear = |range: &IpNet| {
        !model.nodes().have_address_in(range)
            && !model.networks.iter().any(|own| own.range.value.overlaps(range))
    };
    model.has_cni()
        && !model.pools.is_empty()
        && model.services.is_some()
        && model.nodes().are_all_addresses_observed()
        && ranges.iter().all(|own| is_clear(&own.range.value))
}

pub fn ranges_agree(model: &Model) -> bool {
    let Some(pods) = model.pods.value() else { return false };
    let of_cni = model.cni_pools().map(|pool| &pool.range).chain(model.flannel().networks()).collect_vec();
    !of_cni.is_empty() && of_cni.iter().all(|range| pods.covers(&range.value))
}

/// One host's own network holds every node.
pub fn nodes_share_a_link(model: &Model) -> bool {
    let holds_all =
        |link: &Claim<IpNet>| model.nodes().addresses().all(|(_, own)| link.value.contains(&own.value));
    model.nodes().are_all_addresses_observed() && model.hosts().links().flatten().any(|link| holds_all(&link))
}
