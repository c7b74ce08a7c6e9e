use super::clash;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/node-inside-range",
    severity: Severity::Error,
    summary: "A node's own address lies inside the pod range or the service range.",
    symptom: "Traffic for that node is routed into the cluster, and times out.",
    explanation: "Every node routes the pod range to pods and treats it as needing no NAT, and kube-proxy \
        claims the whole service range. A machine with an address in either is cut off from pods, or \
        from everyone once a block lands on it. A node inside podSubnet draws a warning where the \
        CNI has another pool, since kube-proxy still takes it for a pod.",
    evidence: Evidence::Read("flannel's traffic manager and kube-proxy"),
    example: Example {
        files: &[spec(
            "network: {pods: 192.168.0.0/16}\nnodes: [{name: cp-1, role: control-plane, address: 192.168.1.2}]",
        )],
        wrong: "192.168.0.0/16",
        right: "10.244.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    found.extend(inside_cilium_block(model));
    let ranges = model.ranges()?;
    let addresses = model.nodes().addresses();
    addresses.clone().next().ok_or(MissingFact::Nodes)?;
    for own in
        ranges.iter().filter(|own| !own.pool.is_some_and(|pool| pool.avoids_hosts || pool.shares_host_link))
    {
        // The rule about networks reports a node's whole network, and that is the same mistake.
        let reported: Vec<IpNet> = clash::networks(model, own).map(|network| network.range.value).collect();
        let is_inside = |address: &IpAddr| {
            own.range.value.contains(address) && !reported.iter().any(|network| network.contains(address))
        };
        let inside: Vec<_> = addresses.clone().filter(|(_, address)| is_inside(&address.value)).collect();
        if inside.is_empty() {
            continue;
        }
        let ranges = inside.iter().map(|(_, address)| address.value.into());
        found.push(holding(&inside, |what| clash::finding(model, own, ranges, what)));
    }
    found.extend(model.pod_subnets_beside_pools().filter_map(|subnet| inside_pod_subnet(model, &subnet)));
    Ok(())
}

fn inside_pod_subnet(model: &Model, subnet: &Claim<IpNet>) -> Option<Finding> {
    let addresses = model.nodes().addresses();
    let inside = addresses
        .filter(|(_, own)| subnet.value.contains(&own.value) && !model.pools_hold(own.value))
        .collect_vec();
    inside.first()?;
    Some(holding(&inside, |what| clash::beside_pools(model, subnet, what)))
}

/// `finding` is given the words for what the range does.
fn holding(inside: &[(&NodeClaim, &Claim<IpAddr>)], finding: impl FnOnce(String) -> Finding) -> Finding {
    let names = listed(inside.iter().map(|(node, address)| format!("{} ({})", address.value, node.title())));
    let labels = inside.iter().map(|(node, address)| (*address, format!("the address of {}", node.title())));
    finding(format!("holds the address {names}")).labels(labels)
}

/// Where Cilium's pool is out of view, its status still shows one node's part of it.
fn inside_cilium_block(model: &Model) -> Option<Finding> {
    let blocks = model.cni_logs().cilium_blocks().filter(|block| !model.pools_hold(block.value));
    let (block, (node, address)) = blocks
        .cartesian_product(model.nodes().addresses())
        .find(|(block, (_, address))| block.value.contains(&address.value))?;
    let message =
        format!("Cilium's block {} holds the address {} ({})", block.value, address.value, node.title());
    let help = "install Cilium again with an ipam.operator.clusterPoolIPv4PodCIDRList that is clear of the nodes' network";
    Some(
        Finding::error(message)
            .label(&block, "pods get addresses from here")
            .label(address, format!("the address of {}", node.title()))
            .help(help),
    )
}
