use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/nat-between-nodes",
    severity: Severity::Error,
    summary: "NAT stands between nodes, and the pod network may not cross it.",
    symptom: "Pods in one site cannot reach pods in the other.",
    explanation: "Without a tunnel, the router rewrites the pods' own packets or has no route for them. IPIP \
        has no ports, so it crosses NAT for one node at most. VXLAN and Geneve can work, since each \
        node sends to the other's real address, but Calico drops VXLAN from addresses that are no \
        node's. WireGuard follows its peers through NAT.",
    evidence: Evidence::Read("flannel's host-gw backend, and the CNIs' documented requirements"),
    example: Example {
        files: &[spec(
            "cni: {cilium: {routing: native}}\nsites: [{name: a, subnet: 10.7.0.0/16}, {name: b, subnet: 10.8.0.0/16}]\nnat: [{from: a, to: b, source: 10.8.0.1}]",
        )],
        wrong: "nat: [{from: a, to: b, source: 10.8.0.1}]",
        right: "nat: []",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(first) = model.nats().next() else { return Ok(()) };
    let members = || model.nodes().running_pods();
    let has_no_sites = members().all(|node| model.site_of(node).is_none());
    let nat = model.nats_between(members(), members()).first().copied().or(has_no_sites.then_some(first));
    let Some((nat, source)) = nat.and_then(|nat| Some((nat, nat.sources.first()?))) else { return Ok(()) };
    for (cni, transport) in model.transports() {
        let between = format!("the NAT from {} to {}", nat.from, nat.to);
        let finding = match transport.value {
            Transport::WireGuard => continue,
            carried if !carried.is_tunnel() => {
                Finding::error(format!("{carried} cannot cross {between}")).help("use vxlan")
            }
            Transport::Ipip | Transport::IpipCrossSubnet => {
                Finding::error(format!("IPIP cannot cross {between}")).help("use vxlan")
            }
            carried => {
                let help = match cni {
                    CniKind::Calico => {
                        "admit UDP 4789, and list the NAT addresses in Felix's externalNodesList"
                    }
                    _ => "admit the tunnel's UDP port in both directions; `kubeplumb plan` lists it",
                };
                let condition = "unless the router passes its UDP port both ways";
                Finding::warning(format!("{carried} crosses {between}, which breaks {condition}")).help(help)
            }
        };
        found.push(
            finding.label(transport, "carries pod traffic").label(source, "the source is rewritten to this"),
        );
    }
    Ok(())
}
