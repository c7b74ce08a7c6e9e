use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/family-mismatch",
    severity: Severity::Error,
    summary: "The pod ranges, service ranges and node addresses disagree about IPv4 and IPv6.",
    symptom: "The API server exits at start-up, or Services and pods of one family reach nothing.",
    explanation: "A setting takes one range for each family. The first service range must have the family of \
        the API server's address, pods need an address in each service family, and the nodes need \
        one in each pod family. Before 1.21 dual-stack needs the IPv6DualStack gate.",
    evidence: Evidence::Lab("control-plane"),
    example: Example {
        files: &[script(
            "kubeadm init --apiserver-advertise-address 192.168.1.10 --service-cidr fd00:96::/112,10.96.0.0/16",
        )],
        wrong: "fd00:96::/112,10.96.0.0/16",
        right: "10.96.0.0/16,fd00:96::/112",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    // A spec's nodes are checked against its pod ranges instead.
    if model.spec().is_none() {
        found.extend(model.nodes().configured().filter_map(|node| node_ip(model, node)));
    }
    let config = model.config().ok_or(MissingFact::Kubeadm)?;
    let services = model.services.as_ref().ok_or(MissingFact::ServiceRange)?;
    for ranges in [model.pods.claim(), Some(services)].into_iter().flatten() {
        if !ranges.value.iter().map(|range| range.family()).all_unique() {
            let finding = Finding::error(format!("{} holds two ranges of one family", ranges.value));
            found.push(
                finding.label(ranges, "one for each family at most").help("keep one range of each family"),
            );
        } else if ranges.value.is_dual() {
            found.extend(missing_gate(model, config, ranges));
        }
    }
    if let Some(finding) = api_address(model, config, services) {
        found.push(finding);
        return Ok(());
    }
    found.extend(unset_api_address(model, config, services));
    if let Some(pods) = model.pods.claim() {
        found.extend(services_without_pods(model, services, pods));
        let families = pods.value.iter().map(|range| range.family()).filter(|_| model.has_cni());
        found.extend(families.filter_map(|family| nodes_without(model, family, services, pods)));
    }
    Ok(())
}

fn api_address(model: &Model, config: &ClusterConfig, services: &Claim<Ranges>) -> Option<Finding> {
    let (first, flag) = (services.value.first(), config.api_server.advertise.claim());
    let primary = first.family();
    let mut advertised = model.nodes().api_addresses().filter(|_| flag.is_none()).chain(flag);
    let address = advertised.find(|address| address.value.family() != primary)?;
    let finding = Finding::error(format!(
        "the first service range {first} is {primary}, and the API server's address {} is not",
        address.value
    ));
    let help = format!(
        "put an {} range first among the service ranges, or advertise an {primary} address",
        address.value.family()
    );
    Some(
        finding
            .label(services, "sets the cluster's primary family")
            .label(address, "the API server's address")
            .help(help),
    )
}

/// Left to itself, kubeadm advertises the address on the IPv4 default route if there is one.
fn unset_api_address(model: &Model, config: &ClusterConfig, services: &Claim<Ranges>) -> Option<Finding> {
    let first = services.value.first();
    let has_ipv4_route = model.hosts().default_routes().any(|route| route.to.value.family() == Family::V4);
    let picks_ipv4 =
        config.api_server.advertise.omitted().is_some() && (services.value.is_dual() || has_ipv4_route);
    let place = config.advertise.omitted().filter(|_| first.family() == Family::V6 && picks_ipv4)?;
    let finding = Finding::warning(format!(
        "the first service range {first} is IPv6, which breaks if the node has an IPv4 default route"
    ));
    Some(
        finding
            .label(services, "sets the cluster's primary family")
            .label(place, "no advertise address here, so kubeadm prefers IPv4")
            .help("put an IPv4 range first among the service ranges, or advertise an IPv6 address"),
    )
}

fn services_without_pods(model: &Model, services: &Claim<Ranges>, pods: &Claim<Ranges>) -> Option<Finding> {
    // With a pool of its own, the CNI decides which families pods have.
    let has_pods = |family| pods.value.of(family).is_some() || model.has_pods_of(family);
    let range = services.value.iter().find(|range| !has_pods(range.family()))?;
    let family = range.family();
    let is_certain = family == services.value.first().family() && model.has_cni();
    let finding = Finding::new(
        if is_certain { Severity::Error } else { Severity::Warning },
        format!("Services in {range} need {family} pods, and the pod range {} gives none", pods.value),
    );
    Some(
        finding
            .label(services, format!("has {family}"))
            .label(pods, format!("has no {family}"))
            .help("give pods and services the same families"),
    )
}

/// Only a spec is known to give every address of a node.
fn nodes_without(
    model: &Model,
    family: Family,
    services: &Claim<Ranges>,
    pods: &Claim<Ranges>,
) -> Option<Finding> {
    let linux =
        model.nodes().running_pods().filter(|node| node.mention == Mention::Spec && node.windows().is_none());
    let without =
        linux.filter(|node| node.addresses.iter().all(|own| own.value.family() != family)).collect_vec();
    let first = without.first()?;
    let is_secondary = pods.value.is_dual() && family != services.value.first().family();
    let names = listed(without.iter().map(|node| node.title()));
    let finding = Finding::new(
        if is_secondary { Severity::Warning } else { Severity::Error },
        format!("pods use {family}, and the spec gives no {family} address for {names}"),
    );
    Some(
        finding
            .label(
                first.addresses.first().map_or(first.at.into(), Origin::from),
                format!("no {family} address"),
            )
            .label(pods, format!("has {family}"))
            .help("give each node a list of two addresses"),
    )
}

/// The `node-ip` in one of kubeadm's files.
fn node_ip(model: &Model, node: &NodeClaim) -> Option<Finding> {
    let first = node.addresses.first()?;
    if !node.addresses.iter().map(|own| own.value.family()).all_unique() {
        let finding = Finding::error("node-ip holds two addresses of one family")
            .symptom("The kubelet exits at start-up.");
        return Some(
            finding.label(first, "one for each family at most").help("keep one address of each family"),
        );
    }
    let pods = model
        .pods
        .claim()
        .filter(|pods| node.addresses.iter().all(|own| pods.value.of(own.value.family()).is_none()))?;
    let family = pods.value.first().family();
    let finding = Finding::warning(format!(
        "pods use {family} alone, and node-ip {} does not, which breaks if pods must reach the node",
        first.value
    ));
    Some(
        finding
            .label(first, format!("no {family}"))
            .label(pods, format!("only {family}"))
            .help(format!("set node-ip to the node's {family} address")),
    )
}

fn missing_gate(model: &Model, config: &ClusterConfig, ranges: &Claim<Ranges>) -> Option<Finding> {
    let version = model.version.as_ref()?;
    let help = match version.value.release {
        release if release < kubernetes::DUAL_STACK_ALPHA => "use one family, or a newer Kubernetes",
        release if release < kubernetes::DUAL_STACK && config.dual_stack_gate.omitted().is_some() => {
            "set the feature gate IPv6DualStack to true"
        }
        _ => return None,
    };
    Some(
        Finding::error(format!("dual-stack is not on in Kubernetes {}", version.value))
            .label(ranges, "two families")
            .label(version, "this version")
            .help(help),
    )
}
