use crate::model::Pool;
use crate::releases::cni::flannel;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/pod-range-mismatch",
    severity: Severity::Error,
    summary: "The CNI's pod range is not kubeadm's.",
    symptom: "The CNI does not start, or pods' traffic to Services loses its source address.",
    explanation: "flannel never detects its network: from v0.18 it exits on a node whose block lies outside \
                  it, and before that it fails to masquerade. Calico's operator installs nothing if a pool \
                  is outside podSubnet. Calico's manifest and Cilium's own pool work, but kube-proxy then \
                  takes pods for outsiders. Cilium's pool defaults to 10.0.0.0/8, whatever kubeadm was told. \
                  A manifest that a script applies from upstream's URL counts with its stock range, unless a \
                  file shows or changes the CNI's settings.",
    evidence: Evidence::Read("flannel's kube.go, the pool defaults of Calico's operator, and Cilium's chart"),
    example: Example {
        files: &[
            kubeadm("networking: {podSubnet: 10.32.0.0/16}"),
            file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#),
        ],
        wrong: "10.244.0.0/16",
        right: "10.32.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    if !model.has_cni() {
        found.extend(stray_block(model).filter(|_| model.pods.claim().is_none()));
        return Err(MissingFact::Cni);
    }
    let Some(pods) = model.pods.claim() else {
        found.extend(between_flannels(model));
        found.extend(stray_block(model));
        return model.pods.omitted().map(drop).ok_or(MissingFact::PodRange);
    };
    for net in model.flannel().configs() {
        found.extend(Family::BOTH.into_iter().filter_map(|family| flannel(model, net, family, pods)));
    }
    if found.is_empty() {
        let help = "delete that node and join it again, so that it gets a block from the pod range";
        found.extend(stray_block(model).map(|finding| finding.help(help)));
    }
    found.extend(
        model
            .cni_pools()
            .filter(|pool| !pods.value.covers(&pool.range.value))
            .map(|pool| stray_pool(model, pool, pods)),
    );
    Ok(())
}

fn stray_pool(model: &Model, pool: &Pool, pods: &Claim<Ranges>) -> Finding {
    let range = pool.range.value;
    let is_operators = model.calico().forms_of(range).any(|form| form == CalicoForm::Operator);
    let message = format!(
        "{} {range} is not within the cluster's pod range {}",
        pool.allocator.range_name(),
        pods.value
    );
    let finding = if pool.allocator == Allocator::Calico && is_operators {
        Finding::error(message).symptom("Calico's operator installs nothing, and every node stays NotReady.")
    } else if model.without_kube_proxy().is_some() || pods.value.of(range.family()).is_none() {
        Finding::note(message)
            .symptom("Pods get their addresses from the CNI's pool, and podSubnet has no effect on them.")
    } else {
        Finding::warning(format!(
            "{message}, which breaks if a policy or a server relies on pods' source addresses"
        ))
        .symptom(
            "Pods get addresses from the CNI's pool, and kube-proxy masquerades their traffic to Services.",
        )
    };
    let right = pods.value.of(range.family()).unwrap_or(pods.value.first());
    let help = match pool.allocator {
        Allocator::CiliumPool => format!("set ipam.mode to kubernetes, or the pool's list to {right}"),
        _ if right.family() != range.family() => format!("add {range} to the cluster's pod range"),
        _ => format!("set the pool to {right}"),
    };
    finding
        .label(&pool.range, format!("pods get addresses from {range}"))
        .label(pods, "kubeadm's pod range")
        .help(help)
}

fn flannel(model: &Model, net: &FlannelNet, family: Family, pods: &Claim<Ranges>) -> Option<Finding> {
    let (enabled, network) = net.family(family);
    let (enabled, key) = (enabled?, family.pick("Network", "IPv6Network"));
    let finding = match (pods.value.of(family), network.claim()) {
        (Some(range), _) if !enabled.value && !net.is_for_windows => {
            let message =
                format!("the cluster has the {family} pod range {range}, and flannel has {family} off");
            let exits = model.cni_release(CniKind::Flannel).is_some_and(|release| {
                (flannel::CHECKS_NODE_BLOCK..flannel::TOLERATES_SPARE_FAMILY).contains(&release)
            });
            let finding = if exits || !pods.value.is_dual() {
                Finding::error(message)
            } else {
                Finding::warning(message)
                    .symptom("Pods get addresses of one family only. flannel v0.18 to v0.27 exits.")
            };
            finding
                .label(enabled, format!("{family} is off"))
                .help(format!("set Enable{family} to true and {key} to {range}"))
        }
        (None, Some(network)) if enabled.value => Finding::error(format!(
            "flannel has the {family} network {}, and the cluster has no {family} pod range",
            network.value
        ))
        .label(network, "nodes get no block for this")
        .help(format!("set Enable{family} to false, or add the range to podSubnet")),
        (Some(range), Some(network)) if enabled.value && !network.value.contains(&range) => {
            let message =
                format!("flannel's network {} is not the cluster's pod range {range}", network.value);
            let blocks = model
                .pools
                .iter()
                .find(|pool| pool.range.value == range)
                .and_then(|pool| pool.block.as_ref())
                .map(|block| network.value.blocks(block.value));
            let finding = match blocks.filter(|blocks| {
                network.value.network() == range.network() && *blocks >= model.nodes().count().max(1)
            }) {
                Some(blocks) => {
                    Finding::warning(format!("{message}, which breaks after {}", count(blocks, "node")))
                }
                None => Finding::error(message),
            };
            finding
                .label(network, "flannel routes this range")
                .help(format!("set {key} to {}", range.trunc()))
        }
        _ => return None,
    };
    Some(finding.label(pods, "nodes get their blocks from this range"))
}

/// Without kubeadm's range, Linux and Windows can still be held to each other.
fn between_flannels(model: &Model) -> Option<Finding> {
    let network = |os| model.flannel().ipv4_network_on(os);
    let (windows, linux) = network(Os::Windows)
        .zip(network(Os::Linux))
        .filter(|(windows, linux)| windows.value != linux.value)?;
    let finding = Finding::error(format!(
        "flannel's network is {} on Windows and {} on Linux",
        windows.value, linux.value
    ));
    Some(
        finding
            .label(windows, "on Windows")
            .label(linux, "on Linux")
            .help(format!("set Network to {}", linux.value)),
    )
}

/// Without kubeadm's range, a node's block still shows where that lies.
fn stray_block(model: &Model) -> Option<Finding> {
    let flannel = model.flannel();
    let running = flannel.running_networks().filter(|_| flannel.place().is_none());
    let networks = flannel.networks().cloned().chain(running);
    let blocks = model.nodes().pod_blocks().chain(flannel.subnets().filter(|_| flannel.place().is_none()));
    let (network, block) = networks.cartesian_product(blocks).find(|(network, block)| {
        network.value.family() == block.value.family() && !network.value.contains(&block.value)
    })?;
    let finding = Finding::error(format!(
        "flannel's network {} does not hold a node's block {}",
        network.value,
        block.value.trunc()
    ));
    Some(
        finding
            .label(&network, "flannel routes this range")
            .label(block, "the node's podCIDR")
            .help("set flannel's network to kubeadm's podSubnet"),
    )
}
