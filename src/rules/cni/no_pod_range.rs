use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/no-pod-range",
    severity: Severity::Error,
    summary: "The CNI needs kubeadm's pod range, and kubeadm is given none.",
    symptom: "The CNI's pods crash or wait for ever, and every node stays NotReady.",
    explanation: "Without podSubnet, nodes get no podCIDR. flannel, Cilium with ipam.mode kubernetes, and \
        Calico with host-local IPAM all need one. Calico's operator demands podSubnet even when it \
        is given pools. Calico's manifest and Cilium's own pool do without.",
    evidence: Evidence::Read("flannel's kube.go, kubeadm.go in Calico's operator, and Cilium's config.go"),
    example: Example {
        files: &[
            script("kubeadm init"),
            file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#),
        ],
        wrong: "kubeadm init",
        right: "kubeadm init --pod-network-cidr 10.244.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(config) = model.config() else {
        found.extend(idle_allocator(model));
        return Err(MissingFact::Kubeadm);
    };
    model.cnis().next().ok_or(MissingFact::Cni)?;
    match no_pod_subnet(model, config).or_else(|| no_allocation(model, config)) {
        Some(finding) => found.push(finding),
        None => found.extend(cilium_families(model)),
    }
    Ok(())
}

fn suggested_range(model: &Model) -> String {
    model.pools.first().map_or("10.244.0.0/16".to_owned(), |pool| pool.range.value.to_string())
}

fn no_pod_subnet(model: &Model, config: &ClusterConfig) -> Option<Finding> {
    let operator = model.calico().operator_installs().next();
    let for_operator = config
        .pod_subnet
        .omitted()
        .zip(operator.map(|install| ("Calico's operator".to_owned(), install.at.into())));
    let is_only_for_blocks = for_operator.is_none();
    let for_blocks =
        model.pods.omitted().zip(model.node_block_user().map(|(cni, place)| (cni.to_string(), place)));
    let (omitted, (name, place)) = for_blocks.or(for_operator)?;
    let message = format!("{name} needs kubeadm's podSubnet, which is not set");
    let finding = if is_only_for_blocks && model.nodes().have_pod_blocks() {
        Finding::note(message).symptom("Each new node must be given its podCIDR by hand.")
    } else {
        Finding::error(message)
    };
    Some(finding.label(omitted, "no pod range here").label(place, format!("{name} needs one")).help(format!(
        "set {} to {}",
        config.pod_key(),
        suggested_range(model)
    )))
}

/// The controller manager's flags keep it from giving nodes their blocks.
fn no_allocation(model: &Model, config: &ClusterConfig) -> Option<Finding> {
    let (cni, place) = model.node_block_user()?;
    let flags = &config.controller;
    let finding = if let Some(off) = flags.allocates.claim().filter(|flag| !flag.value) {
        Finding::warning(format!(
            "{cni} needs each node's podCIDR, which breaks unless a cloud controller sets it"
        ))
        .label(off, "nodes get no block")
        .help("remove allocate-node-cidrs")
    } else {
        config.pod_subnet.omitted().and(flags.allocates.omitted())?;
        let flag = flags.cluster_cidr.claim()?;
        Finding::error(format!("{cni} needs each node's podCIDR, and cluster-cidr alone gives none"))
            .label(flag, "does nothing without allocate-node-cidrs")
            .help(format!("set {} to {} instead", config.pod_key(), flag.value))
    };
    Some(finding.label(place, format!("{cni} takes pod addresses from the node's block")))
}

fn cilium_families(model: &Model) -> Vec<Finding> {
    let Some(pods) = model.pods.claim() else { return Vec::new() };
    let families = model.cilium().on_node_blocks().flat_map(|(families, _)| families).map(|own| &own.family);
    let finding = |on: &Claim<Family>| {
        let family = on.value;
        Finding::error(format!("Cilium has {family} on, and the cluster has no {family} pod range"))
            .label(on, format!("Cilium waits for each node's {family} block"))
            .label(pods, format!("has no {family} range"))
            .help(format!("add an {family} range, or switch {family} off in Cilium"))
    };
    families.filter(|on| pods.value.of(on.value).is_none()).map(finding).collect()
}

/// Without kubeadm's settings, the controller manager's own flags show that nodes get no block.
fn idle_allocator(model: &Model) -> Option<Finding> {
    let (name, place) = model.node_block_user().filter(|_| !model.nodes().have_pod_blocks())?;
    let idle = model.nodes().idle_allocator().filter(|_| model.pods.claim().is_none())?;
    let wanted = suggested_range(model);
    let finding = Finding::warning(format!(
        "{name} needs each node's podCIDR, and the controller manager gives none, which breaks unless a cloud controller does"
    ));
    Some(finding.label(idle, "does not allocate node blocks").label(place, format!("{name} takes pod addresses from the node's block")).help(format!(
        "add --allocate-node-cidrs=true and --cluster-cidr={wanted}, and set kubeadm's podSubnet so that upgrades keep them"
    )))
}
