use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/kube-proxy",
    severity: Severity::Error,
    summary: "kube-proxy on Windows lacks its source VIP, or switches off a locked gate.",
    symptom: "kube-proxy exits at start-up, so no Service works from the node.",
    explanation: "On an overlay, kube-proxy needs an address from the node's own pod block as its source VIP. \
        From 1.34 the gates WinOverlay and WinDSR cannot be switched off.",
    evidence: Evidence::Read("kube-proxy's winkernel proxier"),
    example: Example {
        files: &[
            file(
                "net-conf.json",
                r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan", "VNI": 4096, "Port": 4789}}"#,
            ),
            file("proxy.ps1", r"C:\k\kube-proxy.exe --proxy-mode=kernelspace --source-vip=192.168.1.3"),
        ],
        wrong: "192.168.1.3",
        right: "10.244.1.2",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let overlay = model.vxlan_overlay();
    for proxy in model.windows_setup().kube_proxies() {
        let help = "reserve an address in the node's pod block, and give it as --source-vip";
        match (&proxy.source_vip, overlay, model.pools.first()) {
            // A script may start kube-proxy in one way for each kind of network.
            (Setting::Omitted(place), Some(overlay), _)
                if model.windows_setup().kube_proxies().all(|other| other.source_vip.omitted().is_some()) =>
            {
                found.push(
                    Finding::error("kube-proxy has no source VIP, which an overlay needs")
                        .label(*place, "no --source-vip")
                        .label(overlay, "an overlay")
                        .help(help),
                );
            }
            (Setting::Set(address), Some(_), Some(first)) if !model.pools_hold(address.value) => {
                let finding = Finding::error(format!(
                    "kube-proxy's source VIP {} is outside the pod range",
                    address.value
                ));
                found.push(
                    finding.label(address, "the source VIP").label(&first.range, "the pod range").help(help),
                );
            }
            _ => {}
        }
        let Some(version) = model
            .version
            .as_ref()
            .filter(|version| version.value.release >= kubernetes::WINDOWS_GATES_LOCKED)
        else {
            continue;
        };
        for gate in &proxy.disabled_gates {
            let finding =
                Finding::error(format!("Kubernetes {} cannot switch {} off", version.value, gate.value))
                    .label(gate, "this gate can no longer be switched off");
            found.push(finding.label(version, "this version").help("remove the gate"));
        }
    }
    Ok(())
}
