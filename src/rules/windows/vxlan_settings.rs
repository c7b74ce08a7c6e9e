use crate::releases::cni::flannel::{LINUX_PORT, LINUX_VNI, WINDOWS_PORT, WINDOWS_VNI};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/vxlan-settings",
    severity: Severity::Error,
    summary: "flannel's VNI or port is one that Windows cannot use.",
    symptom: "Linux and Windows pods cannot reach each other. The packets vanish without an error.",
    explanation: "Windows needs a VNI from 4096 to 65535 and UDP port 4789, and both sides must agree. Linux \
        defaults to VNI 1 and port 8472, so its ConfigMap must set both. On Windows, flanneld exits \
        if DirectRouting or GBP is on.",
    evidence: Evidence::Read("flannel's vxlan_windows.go"),
    example: Example {
        files: &[
            file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#),
            file("join.ps1", r".\start.ps1 -ManagementIP 192.168.1.3 -NetworkMode overlay"),
        ],
        wrong: "\"vxlan\"",
        right: "\"vxlan\", \"VNI\": 4096, \"Port\": 4789",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let nets = || model.flannel().vxlan_configs();
    let Some(windows) = model.windows.or_else(|| Some(nets().find(|net| net.is_for_windows)?.at.into()))
    else {
        return Ok(());
    };
    let is_valid = |vni: &u32| (WINDOWS_VNI..=u16::MAX.into()).contains(vni);
    let on_windows = nets()
        .filter(|net| net.is_for_windows)
        .find_map(|net| net.vni.or_default(WINDOWS_VNI, "flannel"))
        .map(|vni| vni.value)
        .filter(is_valid);
    for net in nets() {
        let vni = net.vni.or_default(if net.is_for_windows { WINDOWS_VNI } else { LINUX_VNI }, "flannel");
        let port = net.port.or_default(if net.is_for_windows { WINDOWS_PORT } else { LINUX_PORT }, "flannel");
        let right_vni = on_windows.unwrap_or(WINDOWS_VNI);
        let vni = vni
            .filter(|vni| !is_valid(&vni.value) || on_windows.is_some_and(|other| other != vni.value))
            .map(|vni| ("VNI", vni, right_vni));
        let port = port
            .filter(|port| port.value != WINDOWS_PORT)
            .map(|port| ("Port", port.with(port.value.into()), WINDOWS_PORT.into()));
        let wrong: Vec<(&'static str, Claim<u32>, u32)> = vni.into_iter().chain(port).collect();
        if !wrong.is_empty() {
            let (given, right) = (
                listed(wrong.iter().map(|(key, claim, _)| format!("{key} {}", claim.value))),
                listed(wrong.iter().map(|(key, _, right)| format!("{key} {right}"))),
            );
            let put = |key, right: u32| {
                Some(Fix::Put { within: net.document?, path: vec!["Backend", key], value: right.into() })
            };
            let finding =
                Finding::error(format!("flannel uses {given}, and Windows needs {right}"))
                    .labels(wrong.iter().map(|(key, claim, _)| (claim, format!("{key} {}", claim.value))))
                    .label(windows, "a Windows node")
                    .help(format!("set {right} in flannel's Backend"))
                    .fix(wrong.iter().filter_map(|(key, claim, right)| {
                        claim.replaced_by(right).or_else(|| put(key, *right))
                    }));
            found.push(finding);
        }
        for (key, flag) in [("DirectRouting", &net.direct_routing), ("GBP", &net.group_policy)]
            .into_iter()
            .filter(|_| net.is_for_windows)
        {
            let finding = Finding::error(format!("flanneld on Windows refuses {key}"))
                .symptom("flanneld exits with \"invalid VXLAN backend config\".");
            found.extend(flag.as_ref().map(|flag| {
                finding.label(flag, "Windows does not support this").help(format!("remove {key}"))
            }));
        }
    }
    Ok(())
}
