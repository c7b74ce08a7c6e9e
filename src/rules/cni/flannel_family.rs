use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/flannel-family",
    severity: Severity::Error,
    summary: "flannel has an address family on and no network for it, or a backend that lacks the family.",
    symptom: "flanneld exits and asks for a correct Network parameter.",
    explanation: "EnableIPv4 is true by default, so a cluster with IPv6 alone must switch it off. IPv6 works \
        with vxlan, host-gw and wireguard only.",
    evidence: Evidence::Read("flannel's config.go"),
    example: Example {
        files: &[file(
            "net-conf.json",
            r#"{"EnableIPv6": true, "IPv6Network": "fd00:244::/56", "Backend": {"Type": "vxlan"}}"#,
        )],
        wrong: "{\"EnableIPv6",
        right: "{\"EnableIPv4\": false, \"EnableIPv6",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for (net, family) in model.flannel().configs().cartesian_product(Family::BOTH) {
        let (Some(enabled), network) = net.family(family) else { continue };
        let key = family.pick("Network", "IPv6Network");
        let finding = match network {
            _ if !enabled.value => continue,
            Setting::Omitted(_) => Finding::error(format!("flannel has Enable{family} on, and no {key}"))
                .help(format!("set Enable{family} to false, or give {key}")),
            Setting::Set(network) if network.value.family() != family => {
                Finding::error(format!("flannel's {key} {} is not {family}", network.value))
                    .label(network, "a range of the other family")
                    .help("put IPv4 in Network, and IPv6 in IPv6Network")
            }
            _ => match net.backend.as_ref().filter(|backend| {
                family == Family::V6
                    && matches!(backend.value, Transport::Udp | Transport::Ipip | Transport::Ipsec)
            }) {
                Some(backend) => Finding::error(format!("flannel's {} backend has no IPv6", backend.value))
                    .label(backend, "this backend carries IPv4 only")
                    .help("use vxlan"),
                None => continue,
            },
        };
        found.push(finding.label(enabled, format!("{family} is on")));
    }
    Ok(())
}
