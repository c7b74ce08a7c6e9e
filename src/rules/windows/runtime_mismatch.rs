use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/runtime-mismatch",
    severity: Severity::Error,
    summary: "A Windows node's settings are for another container runtime or system.",
    symptom: "The join times out, the kubelet exits, or no pod sandbox starts.",
    explanation: "Windows has named pipes, not Unix sockets, and no /etc/resolv.conf. start.ps1 needs Docker. \
        Under containerd, win-bridge and win-overlay need apiVersion 2.",
    evidence: Evidence::Read(
        "kubeadm's Windows defaults, the kubelet's dns_windows.go, and the CNI plugins for Windows",
    ),
    example: Example {
        files: &[spec(
            "nodes:\n  - {name: a, address: 10.0.0.2, role: control-plane}\n  - {name: b, address: 10.0.0.3, os: windows, passThrough: {kubeadm: {nodeRegistration: {criSocket: \"unix:///run/containerd/containerd.sock\"}}}}",
        )],
        wrong: "unix:///run/containerd/containerd.sock",
        right: "npipe:////./pipe/containerd-containerd",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for (os, socket) in model
        .nodes()
        .windows_runtimes()
        .filter(|(_, socket)| socket.value.starts_with("unix:") || socket.value.starts_with('/'))
    {
        let finding = Finding::error(format!("a Windows node cannot use the socket {}", socket.value))
            .label(socket, "a Unix socket")
            .label(os, "the node runs Windows");
        found.push(finding.help("write npipe:////./pipe/containerd-containerd"));
    }
    let paths = model
        .kubelets(Os::Windows)
        .filter_map(|kubelet| Some((kubelet.resolv_conf.claim()?, kubelet.is_final)));
    for (path, is_file) in paths.filter(|(path, _)| path.value.starts_with("/run/")) {
        let message = format!("a Windows kubelet has no file {}", path.value);
        // The usual start-up scripts pass an empty --resolv-conf, which beats the file.
        let finding = if is_file {
            Finding::warning(format!("{message}, which breaks unless --resolv-conf overrides it"))
        } else {
            Finding::error(message)
        };
        found.push(finding.label(path, "a Linux path").help("set resolvConf to \"\""));
    }
    if let Some(containerd) = model.windows_setup().containerd() {
        under_containerd(model, containerd, found);
    }
    Ok(())
}

fn under_containerd(model: &Model, containerd: Origin, found: &mut Vec<Finding>) {
    // From the release that dropped Docker, the rule about the script's limits reports it.
    let may_use_docker = model.release().is_none_or(|release| release < kubernetes::NO_DOCKERSHIM);
    for script in model.windows_setup().scripts_of(ScriptKind::FlannelStart).filter(|_| may_use_docker) {
        let finding = Finding::error("start.ps1 needs Docker, and the node runs containerd")
            .label(script.at, "this script needs Docker")
            .label(containerd, "this means containerd");
        found.push(finding.help("install Docker, or use Kubernetes 1.24 or later with the services that `kubeplumb render` sets up"));
    }
    for conf in model.windows_setup().confs() {
        if let Some(route) = conf.docker_route.filter(|_| conf.plugin.value == WindowsPlugin::Calico) {
            let finding = Finding::error("Calico needs the route type SDNROUTE under containerd")
                .label(route, "the type for Docker");
            found.push(finding.label(containerd, "this means containerd").help("write SDNROUTE"));
        }
        let is_versioned = matches!(conf.plugin.value, WindowsPlugin::WinBridge | WindowsPlugin::WinOverlay);
        if let Some(place) =
            conf.api_version.place().filter(|_| is_versioned && conf.api_version.value() != Some(&2))
        {
            let finding =
                Finding::error(format!("{} needs apiVersion 2 under containerd", conf.plugin.value))
                    .label(place, "the API for Docker");
            found.push(
                finding
                    .label(containerd, "this means containerd")
                    .help("add \"apiVersion\": 2, and put each policy's values under Settings"),
            );
        }
    }
}
