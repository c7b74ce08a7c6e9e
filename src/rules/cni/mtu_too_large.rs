use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/mtu-too-large",
    severity: Severity::Error,
    summary: "The CNI's MTU does not fit the link once its tunnel is added.",
    symptom: "Small requests work. Large ones hang, and TLS handshakes time out.",
    explanation: "Calico takes the pods' MTU, so its tunnel's overhead comes on top: 20 bytes for IPIP, 50 for \
        VXLAN, and 70 for VXLAN over IPv6. flannel and Cilium take the link's MTU and subtract for \
        themselves. IPv6 pods need at least 1280.",
    evidence: Evidence::Read("Calico's mtu.mdx, flannel's backends, and Cilium's mtu.go"),
    example: Example {
        files: &[spec(
            "cni: {calico: {}}\nsites: [{name: cloud, subnet: 10.0.0.0/24, mtu: 1450}]\npassThrough: {cni: {calicoNetwork: {mtu: 1440}}}",
        )],
        wrong: "1440",
        right: "1400",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let has_ipv6 = model.pools.iter().any(|pool| pool.range.value.family() == Family::V6);
    for mtu in model.all(|claims| &claims.mtus) {
        let transports =
            model.transports().filter(|(cni, _)| *cni == mtu.cni).map(|(_, transport)| transport.value);
        let has_wireguard = model
            .all(|claims| &claims.calico_features)
            .any(|feature| feature.value == CalicoFeature::WireGuard);
        let transports =
            transports.chain((has_wireguard && mtu.cni == CniKind::Calico).then_some(Transport::WireGuard));
        let is_vxlan = mtu.cni == CniKind::Calico
            && model.calico_pools().next().is_none()
            && model
                .all(|claims| &claims.calico_features)
                .any(|feature| feature.value == CalicoFeature::VxlanBackend);
        let transports = transports.chain(is_vxlan.then_some(Transport::Vxlan));
        let underlay = if model.pools.iter().all(|pool| pool.range.value.family() == Family::V6) && has_ipv6 {
            Family::V6
        } else {
            Family::V4
        };
        let overhead = transports.map(|transport| transport.overhead(underlay)).max().unwrap_or(0);
        let (added, of_pods) = if mtu.cni == CniKind::Calico {
            (overhead, mtu.bytes.value)
        } else {
            (0, mtu.bytes.value.saturating_sub(overhead))
        };
        if has_ipv6 && of_pods < 1280 {
            let finding = Finding::error(format!("pods get an MTU of {of_pods}, and IPv6 needs 1280"))
                .symptom("Pods get no IPv6 address.");
            found.push(
                finding.label(&mtu.bytes, "too small").help("use a link with a larger MTU, or no tunnel"),
            );
        }
        let link = link_mtu(model).ok_or(MissingFact::Networks)?;
        if mtu.bytes.value.saturating_add(added) > link.value {
            let with = if added > 0 { format!(" plus {added} bytes of tunnel") } else { String::new() };
            let message =
                format!("{}'s MTU of {}{with} exceeds the link's {}", mtu.cni, mtu.bytes.value, link.value);
            let finding = if link.is_default() {
                Finding::warning(format!("{message}, unless the site has a larger one"))
            } else {
                Finding::error(message)
            };
            found.push(
                finding
                    .label(&mtu.bytes, "too large")
                    .label(&link, "the link's MTU")
                    .help(format!("set it to {}", link.value.saturating_sub(added))),
            );
        }
    }
    Ok(())
}

/// The smallest MTU of the sites, and of the interfaces that carry traffic between nodes.
fn link_mtu(model: &Model) -> Option<Claim<u32>> {
    let is_nodes = |interface: &&Interface| {
        let mut nodes = model.nodes.iter().flat_map(NodeClaim::all_addresses);
        nodes.any(|node| interface.addresses.iter().any(|own| own.value.contains(&node.value)))
    };
    let of_hosts = model.all(|claims| &claims.hosts).filter_map(|host| {
        let is_real = |interface: &&Interface| !crate::model::is_virtual_device(&interface.name);
        // Where the nodes' link is unknown, the roomiest one keeps the verdict safe.
        let roomiest = || {
            host.interfaces
                .iter()
                .filter(is_real)
                .max_by_key(|interface| interface.mtu.as_ref().map(|mtu| mtu.value))
        };
        host.interfaces.iter().filter(is_real).find(is_nodes).or_else(roomiest)?.mtu.clone()
    });
    model
        .networks
        .iter()
        .filter_map(|network| Some(network.site()?.mtu.clone()))
        .chain(of_hosts)
        .min_by_key(|mtu| mtu.value)
}
