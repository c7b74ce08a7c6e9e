use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/virtual-ip",
    severity: Severity::Error,
    summary: "The virtual IP is a node's own address, or is not on the control plane's network.",
    symptom: "The API is unreachable, or the address is fought over by two machines.",
    explanation: "A virtual IP moves between the control-plane nodes by ARP or NDP, so it must be an unused \
        address on a layer-2 segment that they all share. Announced by BGP it can be anywhere, so \
        that case is a warning. A virtual IP inside the cluster's ranges is reported as an overlap.",
    evidence: Evidence::Read("the documentation of kube-vip and keepalived"),
    example: Example {
        files: &[spec(
            "kubernetes: {version: 1.34.3, virtualIP: 192.168.1.2}\nnodes: [{name: a, role: control-plane, address: 192.168.1.2}]",
        )],
        wrong: "virtualIP: 192.168.1.2",
        right: "virtualIP: 192.168.1.100",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for address in model.virtual_ips() {
        let own = || model.nodes().addresses();
        if let Some((node, taken)) = own().find(|(_, own)| own.value == address.value) {
            let finding = Finding::error(format!(
                "the virtual IP {} is the address of {}",
                address.value,
                node.title()
            ))
            .label(address, "must be an address that no machine has");
            found.push(
                finding
                    .label(taken, "this node has it already")
                    .help("use an address on the same network that no machine has"),
            );
            continue;
        }
        let mut segments = own()
            .filter(|(node, own)| node.is(Role::ControlPlane) && own.value.family() == address.value.family())
            .filter_map(|(node, own)| {
                Some((node, model.segments().find(|segment| segment.range.value.contains(&own.value))?))
            });
        let is_unfit = |segment: &Network| {
            !segment.range.value.contains(&address.value)
                || segment.site().is_some_and(|site| !site.layer2.value)
        };
        if let Some((node, segment)) = segments.find(|(_, segment)| is_unfit(segment)) {
            let finding = Finding::warning(format!(
                "{} cannot take the virtual IP {} by ARP, which breaks unless it is routed to the node",
                node.title(),
                address.value
            ));
            let help = "use a free address on a layer-2 segment that holds every control-plane node, or a load balancer";
            found.push(
                finding
                    .label(address, "the virtual IP")
                    .label(&segment.range, "the node's network")
                    .help(help),
            );
        }
    }
    Ok(())
}
