use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/mode-mismatch",
    severity: Severity::Error,
    summary: "A Windows node is set up for another backend than the cluster's.",
    symptom: "Pods on that node fail to start, or reach no other node.",
    explanation: "vxlan goes with -NetworkMode overlay and the plugin win-overlay. host-gw goes with l2bridge \
        and win-bridge. start.ps1 and flannel's plugin both default to the second, and flannel's \
        stock manifest to the first.",
    evidence: Evidence::Read("Microsoft's start.ps1, and the CNI plugins for Windows"),
    example: Example {
        files: &[
            file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "host-gw"}}"#),
            file("join.ps1", r".\start.ps1 -ManagementIP 192.168.1.3 -NetworkMode overlay"),
        ],
        wrong: "overlay",
        right: "l2bridge",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let windows = model.windows_setup();
    let scripts = |kind| windows.scripts_of(kind).filter_map(|script| script.transport.clone());
    let confs = windows.confs().filter(|conf| conf.is_behind_flannel);
    let nets = model.flannel().configs_for(Os::Windows).filter_map(|net| net.backend.clone());
    let flannel = (scripts(ScriptKind::FlannelStart)
        .map(|mode| (mode, "-NetworkMode", ["overlay", "l2bridge"])))
    .chain(nets.map(|backend| (backend, "Backend.Type", ["vxlan", "host-gw"])))
    .chain(confs.filter_map(|conf| {
        Some((
            conf.plugin.with(conf.plugin.value.transport()?),
            "delegate.type",
            ["win-overlay", "win-bridge"],
        ))
    }));
    let calico =
        scripts(ScriptKind::CalicoInstall).map(|backend| (backend, "-CalicoBackend", ["vxlan", "bgp"]));
    for (cni, uses) in [(CniKind::Flannel, flannel.collect_vec()), (CniKind::Calico, calico.collect_vec())] {
        let of_cluster = model.transports_of(cni).next();
        let Some(right) = of_cluster.or(uses.first().map(|(mode, ..)| mode)) else { continue };
        if !matches!(right.value, Transport::Vxlan | Transport::HostGateway | Transport::Routed) {
            continue;
        }
        for (mode, key, [tunnelled, plain]) in uses.iter().filter(|(mode, ..)| mode.value != right.value) {
            let (given, wanted) =
                if right.value == Transport::Vxlan { (plain, tunnelled) } else { (tunnelled, plain) };
            let finding =
                Finding::error(format!("{key} is {given}, and the cluster's {cni} uses {}", right.value));
            found.push(
                finding
                    .label(mode, format!("this goes with {}", mode.value))
                    .label(right, "the cluster's backend")
                    .help(format!("set {key} to {wanted}")),
            );
        }
    }
    Ok(())
}
