use super::each_host::{self, unless};
use super::kernel_module::on_a_bridge;
use crate::model::SeenHost;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "host/sysctl",
    severity: Severity::Error,
    summary: "A kernel setting stops a node's pod traffic.",
    symptom: "Pods reach nothing beyond their node, or no Service.",
    explanation: "Every node must forward. Pods on a bridge need `bridge-nf-call-iptables`. Cilium needs \
        `rp_filter` off on its own interfaces, and systemd from 245 turns it on for each new one. Only what \
        `sysctl` or `/proc` shows counts, since a later file may override a setting in any other.",
    evidence: Evidence::Lab("diagnose"),
    example: Example {
        files: &[file(
            "node.txt",
            "$ ip -br addr\ncni0  UP  10.244.0.1/24\n$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0",
        )],
        wrong: "= 0",
        right: "= 1",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    each_host::check(model, found, |host| {
        let off = |name| host.state.switch(name).filter(|switch| switch.value == 0);
        let forwarding =
            off(FORWARDING).filter(|_| !model.has_only_ipv6_pods()).map(|switch| turned_off(switch, None));
        let bridge =
            off(BRIDGE_FILTER).and_then(|switch| Some(turned_off(switch, on_a_bridge(model, host)?)));
        forwarding.into_iter().chain(bridge)
    })?;
    // Only a node has Cilium's interfaces.
    found.extend(model.seen_hosts().find_map(filters_cilium));
    Ok(())
}

fn turned_off(Switch { at, name, .. }: &Switch, doubt: Option<&str>) -> Finding {
    unless(doubt, format!("{name} is 0")).label(*at, "must be 1").help(format!(
        "run `sysctl -w {name}=1`, and keep it in a file of /etc/sysctl.d that sorts after any that turns it off"
    ))
}

fn filters_cilium(host: SeenHost) -> Option<Finding> {
    let switch = host.state.switches.iter().find(|own| own.name.ends_with(".rp_filter") && own.value != 0)?;
    Some(
        Finding::warning("rp_filter is on for Cilium's interfaces, which breaks pod traffic that has no route back through them")
            .label(switch.at, "Cilium sets this to 0")
            .help(
                "put `net.ipv4.conf.lxc*.rp_filter = 0` and `net.ipv4.conf.cilium_*.rp_filter = 0` in \
                 /etc/sysctl.d/99-zzz-cilium.conf, and restart systemd-sysctl; or upgrade Cilium, which then does so",
            ),
    )
}
