use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/network-name",
    severity: Severity::Error,
    summary: "flannel, the CNI conf and kube-proxy name different HNS networks.",
    symptom: "Pods cannot find their network, or kube-proxy loops on \"Unable to find HNS Network\".",
    explanation: "flanneld creates the network, and the CNI plugin and kube-proxy look it up by name. \
        flannel's default is cbr0 for host-gw and flannel.4096 for vxlan.",
    evidence: Evidence::Read("the CNI plugins for Windows, and kube-proxy's winkernel proxier"),
    example: Example {
        files: &[
            file(
                "net-conf.json",
                r#"{"Network": "10.244.0.0/16", "Backend": {"Name": "vxlan0", "Type": "vxlan"}}"#,
            ),
            file("proxy.ps1", r".\start-kubeproxy.ps1 -NetworkName cbr0"),
        ],
        wrong: "cbr0",
        right: "vxlan0",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let (made, sought) = model.windows_setup().hns_network_names();
    let Some(right) = made.first() else { return Ok(()) };
    let exists = |name: &str| made.iter().any(|network| network.claim.value.eq_ignore_ascii_case(name));
    for name in sought.iter().filter(|name| !exists(&name.claim.value)) {
        let finding = Finding::error(format!(
            "{} is {}, and {} is {}",
            name.setting, name.claim.value, right.setting, right.claim.value
        ));
        found.push(
            finding
                .label(&name.claim, "looks for this network")
                .label(&right.claim, "the network's name")
                .help(format!("write {}", right.claim.value)),
        );
    }
    Ok(())
}
