use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/needs-layer2",
    severity: Severity::Error,
    summary: "The CNI routes pods without a tunnel, and the nodes are not on one layer-2 segment.",
    symptom: "Pods reach pods on the same segment only.",
    explanation: "flannel's host-gw and Cilium's autoDirectNodeRoutes give each node a route through every \
                  other node, which must therefore be on-link. Calico without encapsulation needs the same, \
                  unless the routers take part in BGP or carry the routes. A cloud network drops such \
                  packets even within one subnet. Where no mask shows that the nodes are apart, two hosts \
                  that share no network, or two nodes outside one /16, draw a warning.",
    evidence: Evidence::Read("flannel's backends.md, and Cilium's routing.rst"),
    example: Example {
        files: &[spec(
            "cni: {flannel: {backend: host-gw}}\nsites: [{name: cloud, subnet: 10.0.0.0/24, layer2: false}]",
        )],
        wrong: "host-gw",
        right: "vxlan",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    model.cnis().next().ok_or(MissingFact::Cni)?;
    for (cni, transport) in model.transports() {
        let (needs_one_segment, is_certain) = match (cni, transport.value) {
            (_, Transport::HostGateway | Transport::DirectRoutes) => (true, true),
            (CniKind::Calico, Transport::Routed) => (true, false),
            (_, Transport::VxlanCrossSubnet | Transport::IpipCrossSubnet) => (false, false),
            _ => continue,
        };
        if let Some((problem, labels)) = far_apart(model).filter(|_| is_certain && split(model).is_none()) {
            let finding =
                Finding::warning(format!("{} needs one layer-2 segment, and {problem}", transport.value));
            found.push(
                finding
                    .label(transport, "sends pod packets without a tunnel")
                    .labels(labels)
                    .help("use vxlan"),
            );
            continue;
        }
        model.segments().next().ok_or(MissingFact::Networks)?;
        let name = if cni == CniKind::Calico && transport.value == Transport::Routed {
            "Calico without encapsulation".to_owned()
        } else {
            transport.value.to_string()
        };
        let Some((problem, labels)) = split(model).filter(|_| needs_one_segment).or_else(|| cloud(model))
        else {
            continue;
        };
        let message = format!("{name} needs one layer-2 segment, and {problem}");
        let finding = if is_certain {
            Finding::error(message)
        } else {
            Finding::warning(format!("{message}; this breaks unless the network routes the pod range"))
        };
        found.push(
            finding.label(transport, "sends pod packets without a tunnel").labels(labels).help("use vxlan"),
        );
    }
    Ok(())
}

type Proof = (String, Vec<(Origin, String)>);

/// Two nodes, of which one is on a known segment and the other is not on that one.
fn split(model: &Model) -> Option<Proof> {
    let nodes = model
        .nodes()
        .running_pods()
        .filter_map(|node| Some((node, node.addresses.first().or(node.advertise.claim())?)));
    let (first, address, segment) = nodes.clone().find_map(|(node, address)| {
        Some((node, address, model.segments().find(|segment| segment.range.value.contains(&address.value))?))
    })?;
    // A site with several subnets is one segment, and so are two networks that one host is on.
    let site = segment.site().map(|site| &site.name);
    let same: Vec<IpNet> = model
        .segments()
        .filter(|other| other.site().map(|site| &site.name) == site && site.is_some())
        .chain([segment])
        .map(|other| other.range.value)
        .collect();
    let is_outside = |other: &Claim<IpAddr>| {
        other.value.family() == address.value.family()
            && !same.iter().any(|range| range.contains(&other.value))
    };
    let (other, far) = nodes.into_iter().find(|(_, other)| is_outside(other))?;
    let labels = vec![
        (far.origin, "on another network".to_owned()),
        (segment.range.origin, format!("the network of {}", first.title())),
    ];
    Some((format!("{} ({}) is outside {segment}", other.title(), far.value), labels))
}

/// Weaker signs: two hosts that share no network, or two nodes whose addresses differ early and whose masks are unknown.
fn far_apart(model: &Model) -> Option<Proof> {
    let ipv4 =
        |links: Vec<Claim<IpNet>>| links.into_iter().filter(|own| own.value.addr().is_ipv4()).collect_vec();
    let hosts = model.hosts().links().map(ipv4).filter(|links| !links.is_empty()).collect_vec();
    if let Some((first, others)) = hosts.split_first() {
        let apart = others.iter().find(|links| {
            !links.iter().cartesian_product(first).any(|(one, other)| one.value.overlaps(&other.value))
        })?;
        let problem = format!(
            "one host is on {} and another on {}, which breaks if both are nodes",
            first[0].value.trunc(),
            apart[0].value.trunc()
        );
        return Some((
            problem,
            [&apart[0], &first[0]].map(|own| (own.origin, "this host's network".to_owned())).into(),
        ));
    }
    let mut addresses = model
        .nodes()
        .running_pods()
        .filter_map(|node| node.addresses.first())
        .filter(|own| own.value.is_ipv4() && model.segments().next().is_none());
    let first = addresses.next()?;
    let wide = IpNet::new(first.value, 16).ok()?;
    let far = addresses.find(|own| !wide.contains(&own.value))?;
    let problem = format!(
        "nodes have the addresses {} and {}, which breaks unless one subnet holds both",
        first.value, far.value
    );
    Some((problem, [far, first].map(|own| (own.origin, "a node's address".to_owned())).into()))
}

fn cloud(model: &Model) -> Option<Proof> {
    let is_used = |segment: &&Network| {
        model.nodes.iter().all(|node| node.addresses.is_empty())
            || model.nodes().have_address_in(&segment.range.value)
    };
    let site = model
        .segments()
        .filter(|segment| segment.site().is_some_and(|site| !site.layer2.value))
        .find(is_used)?
        .site()?;
    Some((
        format!("site {} has no layer 2", site.name),
        vec![(site.layer2.origin, "no layer 2 here".to_owned())],
    ))
}
