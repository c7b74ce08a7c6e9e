use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/unsupported-network",
    severity: Severity::Error,
    summary: "The cluster has a Windows node, and a pod network that Windows cannot join.",
    symptom: "The Windows node stays NotReady, or its pods get no address.",
    explanation: "On Windows there is flannel with vxlan or host-gw, and Calico. Cilium has no Windows agent. \
        Both give Windows pods IPv4 only. An overlay needs Kubernetes 1.14 and build 17763.",
    evidence: Evidence::Read("flannel's Windows backends, Cilium's chart, and Calico's limitations.mdx"),
    example: Example {
        files: &[spec(
            "cni: {cilium: {}}\nnodes:\n  - {name: a, address: 192.168.1.2, role: control-plane}\n  - {name: b, address: 192.168.1.3, os: windows}",
        )],
        wrong: ", os: windows",
        right: "",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(windows) = model.windows else { return Ok(()) };
    model.cnis().next().ok_or(MissingFact::Cni)?;
    let mut report = |message: String, place: Origin, help: &str| {
        found.push(
            Finding::error(message)
                .label(place, "Windows does not support this")
                .label(windows, "a Windows node")
                .help(help),
        );
    };
    if let Some((_, place)) = model.cnis().find(|(cni, _)| *cni == CniKind::Cilium) {
        report(
            "Cilium does not run on Windows".to_owned(),
            place,
            "use Calico with vxlan or none, or flannel with vxlan or host-gw",
        );
        return Ok(());
    }
    if let Some(pool) = model.pools.iter().find(|pool| pool.range.value.family() == Family::V6) {
        report(
            "flannel and Calico give Windows pods no IPv6".to_owned(),
            pool.range.origin,
            "use IPv4 alone, or keep to Linux nodes",
        );
    }
    for (cni, transport) in model.transports() {
        if cni == CniKind::Flannel && !matches!(transport.value, Transport::Vxlan | Transport::HostGateway) {
            report(
                format!("flannel on Windows has no {} backend", transport.value),
                transport.origin,
                "use vxlan or host-gw",
            );
        } else if transport.value == Transport::Vxlan {
            let mut builds = model.nodes().windows_builds();
            if let Some(build) = builds.find(|build| build.value < kubernetes::WINDOWS_2019) {
                report(
                    format!("Windows build {} has no overlay networks", build.value),
                    build.origin,
                    "use Server 2019 or later, or a network without a tunnel",
                );
            }
            if let Some(version) =
                model.version.as_ref().filter(|version| version.value.release < Release(1, 14))
            {
                report(
                    format!("Kubernetes {} has no overlay networks on Windows", version.value),
                    version.origin,
                    "use a newer Kubernetes, or host-gw",
                );
            }
        }
    }
    Ok(())
}
