use crate::model::ClusterRange;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/nat-exceptions",
    severity: Severity::Error,
    summary: "A Windows CNI conf translates traffic that must stay as it is, or the reverse.",
    symptom: "Windows pods cannot reach Services, other pods or the nodes.",
    explanation: "The OutBoundNAT policy must except the pod range and the service range, and with l2bridge \
        the node's own network. Behind flannel, win-bridge adds the pod range by itself, and Calico \
        adds its pools. Without the policy, pods reach nothing outside the cluster.",
    evidence: Evidence::Read("the CNI plugins' pkg/hns, and Microsoft's common-problems.md"),
    example: Example {
        files: &[
            kubeadm("networking: {podSubnet: 10.244.0.0/16}"),
            file(
                "cni.conf",
                r#"{"cniVersion": "0.2.0", "name": "vxlan0", "type": "win-overlay", "policies": [{"Name": "EndpointPolicy", "Value": {"Type": "OutBoundNAT", "ExceptionList": ["10.244.0.0/16"]}}]}"#,
            ),
        ],
        wrong: "10.244.0.0/16\"]",
        right: "10.244.0.0/16\", \"10.96.0.0/12\"]",
    },
    check: Check::Model(check),
};

const ONLY_OWN_RANGES: &str = "except only the pod range, the service range and the node's network";

type Exceptions = Claim<Vec<Claim<IpNet>>>;

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for conf in model.windows_setup().confs() {
        let Some(policies) = conf.policies_at else { continue };
        let Some(exceptions) = &conf.nat_exceptions else {
            found.extend((conf.plugin.value != WindowsPlugin::Calico).then(|| no_policy(policies.into())));
            continue;
        };
        if let Some(finding) = excepts_everything(exceptions) {
            found.push(finding);
            continue;
        }
        let ranges = model.ranges()?;
        found.extend(ranges.iter().filter_map(|own| missing_range(conf, exceptions, own)));
        found.extend(missing_node_network(conf, exceptions));
        found.extend(too_wide(model, exceptions, &ranges));
    }
    Ok(())
}

fn covers(exceptions: &Exceptions, range: &IpNet) -> bool {
    exceptions.value.iter().any(|exception| exception.value.contains(range))
}

fn no_policy(policies: Origin) -> Finding {
    Finding::warning(
        "this conf has no OutBoundNAT policy, which breaks unless the network routes the pod range",
    )
    .label(policies, "no OutBoundNAT")
    .help("add one, with the pod and service ranges as exceptions")
}

fn excepts_everything(exceptions: &Exceptions) -> Option<Finding> {
    let all = exceptions.value.iter().find(|exception| exception.value.prefix_len() == 0)?;
    let finding = Finding::warning(format!(
        "the NAT exception {} turns NAT off, which breaks unless the network routes the pod range",
        all.value
    ));
    Some(finding.label(all, "covers every address").help(ONLY_OWN_RANGES))
}

fn missing_range(conf: &WindowsConf, exceptions: &Exceptions, own: &ClusterRange) -> Option<Finding> {
    let (plugin, range) = (conf.plugin.value, own.range.value);
    let adds_pods =
        plugin == WindowsPlugin::Calico || (plugin == WindowsPlugin::WinBridge && conf.is_behind_flannel);
    let is_excepted = covers(exceptions, &range) || (adds_pods && own.pool.is_some());
    (range.family() == Family::V4 && !is_excepted).then(|| {
        Finding::error(format!("the NAT exceptions lack {} {range}", own.name()))
            .label(exceptions, "only these are spared from NAT")
            .label(&own.range, own.name())
            .help(format!("add \"{}\" to the list", range.trunc()))
    })
}

fn missing_node_network(conf: &WindowsConf, exceptions: &Exceptions) -> Option<Finding> {
    let address = conf.routes.iter().find(|route| route.value.prefix_len() == 32)?;
    let is_bridged = conf.plugin.value.transport() == Some(Transport::HostGateway);
    (is_bridged && !covers(exceptions, &address.value)).then(|| {
        Finding::warning("the NAT exceptions lack the node's own network, which breaks if pods talk to nodes")
            .label(exceptions, "only these are spared from NAT")
            .label(address, "the node's address")
            .help("add the node's subnet to the list; in a spec, declare it under `sites`")
    })
}

fn too_wide(model: &Model, exceptions: &Exceptions, ranges: &[ClusterRange]) -> Option<Finding> {
    model.segments().next()?;
    let near = || ranges.iter().map(|own| &own.range).chain(model.segments().map(|segment| &segment.range));
    let network = model.networks.iter().find(|network| {
        matches!(network.kind, NetworkKind::Reserved(_) | NetworkKind::Routed | NetworkKind::Nameserver)
            && covers(exceptions, &network.range.value)
            && !near().any(|range| range.value.overlaps(&network.range.value))
    })?;
    let finding = Finding::warning(format!(
        "the NAT exceptions cover {network}, which breaks unless it has a route to the pods"
    ));
    Some(
        finding
            .label(exceptions, "too wide")
            .label(&network.range, "reached without NAT")
            .help(ONLY_OWN_RANGES),
    )
}
