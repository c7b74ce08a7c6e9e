use super::clash;
use crate::model::ClusterRange;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/network-overlap",
    severity: Severity::Error,
    summary: "The pod range or the service range overlaps a real network.",
    symptom: "Pods and nodes cannot reach that network: their packets stay in the cluster and time out.",
    explanation: "Real networks are sites, reserved networks, NAT addresses, nameservers, Docker's bridges, \
                  routers in a traceroute, and whatever a host is on or has a route to. The cluster's own \
                  interfaces and routes do not count. Nor does a route through a gateway that is wider than \
                  the range, such as a default route or 10.0.0.0/8. Docker's address pools, and the part of \
                  flannel's network beyond the pod range, draw a warning. So does a podSubnet over the hosts' \
                  network where the CNI has another pool. The subnet of the CNI conf that a node uses counts \
                  as a pod range.",
    evidence: Evidence::Lab("pod-network"),
    example: Example {
        files: &[spec(
            "network:\n  reserved: [{name: office, cidr: 10.103.4.0/24}]\n  services: 10.96.0.0/12",
        )],
        wrong: "10.96.0.0/12",
        right: "10.245.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let ranges = model.ranges()?;
    found.extend(ranges.iter().filter_map(|own| docker_pool(model, own)));
    found.extend(model.flannel().networks().filter_map(|network| beyond_pods(model, network)));
    model.networks.first().ok_or(MissingFact::Networks)?;
    for own in &ranges {
        let networks: Vec<&Network> = clash::networks(model, own).collect();
        if !networks.is_empty() {
            let ranges = networks.iter().map(|network| network.range.value);
            let mut finding = clash::finding(model, own, ranges, format!("overlaps {}", listed(&networks)));
            if networks.iter().all(|network| matches!(network.kind, NetworkKind::RoutedOrBlock)) {
                finding.severity = Severity::Warning;
                finding.message.push_str(", unless its gateway is a node that the node list lacks");
            }
            found.push(finding.labels(networks.iter().map(|network| (&network.range, network.to_string()))));
        }
    }
    found.extend(model.pod_subnets_beside_pools().filter_map(|subnet| over_node_networks(model, &subnet)));
    Ok(())
}

/// The rule about nodes speaks where their addresses are known, and a pool's own overlap is reported already.
fn over_node_networks(model: &Model, subnet: &Claim<IpNet>) -> Option<Finding> {
    let network = model.segments().find(|segment| {
        let range = &segment.range.value;
        range.overlaps(&subnet.value)
            && !model.nodes().have_address_in(range)
            && !model.pools.iter().any(|pool| pool.range.value.overlaps(range))
    })?;
    Some(
        clash::beside_pools(model, subnet, format!("overlaps {network}"))
            .label(&network.range, network.to_string()),
    )
}

fn docker_pool(model: &Model, own: &ClusterRange) -> Option<Finding> {
    let is_docker = |network: &Network| matches!(network.kind, NetworkKind::Docker);
    let is_reached = |pool: &&Claim<IpNet>| {
        let nodes_before = own.pool.and_then(|own| own.nodes_before(&pool.value));
        pool.value.overlaps(&own.range.value)
            && nodes_before.is_none_or(|nodes| nodes < kubernetes::MOST_NODES)
    };
    let pool = model.hosts().docker_pools().find(is_reached)?;
    // Docker's real networks say more than its default pool.
    if clash::networks(model, own).any(is_docker)
        || (pool.is_default() && model.networks.iter().any(is_docker))
    {
        return None;
    }
    let finding = Finding::warning(format!(
        "{} {} overlaps Docker's pool {}, which breaks if Docker has or makes a network there",
        own.name(),
        own.range.value,
        pool.value
    ));
    Some(
        finding
            .label(&own.range, own.name())
            .label(pool, "Docker's networks come from here")
            .help(model.advise_moving(own)),
    )
}

/// flannel's network may be wider than the pod range, but it masquerades nothing that goes there.
fn beyond_pods(model: &Model, network: &Claim<IpNet>) -> Option<Finding> {
    let pods = model.pods.value()?.of(network.value.family()).filter(|pods| network.value.contains(pods))?;
    let real = model
        .networks
        .iter()
        .find(|real| network.value.contains(&real.range.value) && !real.range.value.overlaps(&pods))?;
    let finding = Finding::warning(format!(
        "flannel's network {} overlaps {real}, which breaks unless that has a route to the pods",
        network.value
    ));
    Some(
        finding
            .label(network, "traffic to this range gets no NAT")
            .label(&real.range, real.to_string())
            .help(format!("narrow flannel's network to {pods}")),
    )
}
