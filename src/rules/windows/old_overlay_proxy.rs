use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/old-overlay-proxy",
    severity: Severity::Error,
    summary: "This Windows kube-proxy mishandles an overlay network.",
    symptom: "Windows pods reach every Service but `kubernetes`, whose endpoint is a node.",
    explanation: "Before 1.18, kube-proxy on Windows could not reach an endpoint outside the pod network over \
        VXLAN. 1.18 fixed most of that, and 1.19 the rest.",
    evidence: Evidence::Read("Kubernetes issue 79359, and its fixes 87792 and 91886"),
    example: Example {
        files: &[spec(
            "kubernetes: {version: 1.17.4}\nnodes:\n  - {name: a, address: 192.168.1.2, role: control-plane}\n  - {name: b, address: 192.168.1.3, os: windows}",
        )],
        wrong: "1.17.4",
        right: "1.20.3",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(windows) = model.windows else { return Ok(()) };
    let mut by_script = model.windows_setup().scripts().filter_map(|script| script.transport.as_ref());
    let Some(overlay) =
        model.vxlan_overlay().or_else(|| by_script.find(|mode| mode.value == Transport::Vxlan))
    else {
        return Ok(());
    };
    let on_windows = model
        .nodes
        .iter()
        .filter(|node| node.windows().is_some())
        .filter_map(|node| node.kubelet.as_ref())
        .min_by_key(|version| version.value);
    let version = on_windows.or(model.version.as_ref()).ok_or(MissingFact::Version)?;
    let message = format!(
        "over VXLAN, Windows kube-proxy {} cannot reach the API at its service address",
        version.value
    );
    let finding = match version.value.minor() {
        14..=17 => Finding::error(message),
        18 => Finding::warning(format!("{message}, unless this patch release has the whole fix")),
        _ => return Ok(()),
    };
    found.push(
        finding
            .label(version, "this version")
            .label(overlay, "an overlay")
            .label(windows, "a Windows node")
            .help("use Kubernetes 1.19 or later, or a network without a tunnel"),
    );
    Ok(())
}
