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
    let has_ipv6 = model.has_pods_of(Family::V6);
    for mtu in model.cni_mtus() {
        let overhead = model.tunnel_overhead(mtu.cni);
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
        let link = model.hosts().link_mtu().ok_or(MissingFact::Networks)?;
        if mtu.bytes.value.saturating_add(added) > link.value {
            let with = if added > 0 { format!(" plus {added} bytes of tunnel") } else { String::new() };
            let message =
                format!("{}'s MTU of {}{with} exceeds the link's {}", mtu.cni, mtu.bytes.value, link.value);
            let finding = if link.is_default() {
                Finding::warning(format!("{message}, unless the site's real MTU is larger"))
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
