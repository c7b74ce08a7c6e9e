use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/calico-settings",
    severity: Severity::Error,
    summary: "Calico is set up in a way that its Windows nodes cannot follow.",
    symptom: "The operator reports itself degraded, or pods on Windows have no network.",
    explanation: "On Windows, Calico has plain VXLAN with BGP off, or no encapsulation with BGP on. It has no \
        IPIP, cross-subnet mode, WireGuard or eBPF, so both stock installs fail. It needs strict \
        affinity. Through the operator it also needs windowsDataplane HNS and serviceCIDRs.",
    evidence: Evidence::Read("the validation in Calico's operator, and Calico's limitations.mdx"),
    example: Example {
        files: &[spec(
            "cni: {calico: {encapsulation: ipip}}\nnodes:\n  - {name: a, address: 10.0.0.2, role: control-plane}\n  - {name: b, address: 10.0.0.3, os: windows}",
        )],
        wrong: "ipip",
        right: "vxlan",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let calico = model.calico();
    let by_operator = calico.windows_dataplane();
    let Some(windows) = model.windows.or(by_operator.map(Origin::from)) else { return Ok(()) };
    let mut report = |finding: Finding, place: Origin, help: &str| {
        found.push(
            finding
                .label(place, "Windows nodes cannot work with this")
                .label(windows, "a Windows node")
                .help(help),
        )
    };
    for transport in model.transports_of(CniKind::Calico) {
        match (transport.value, calico.bgp_on_for(transport.origin)) {
            (Transport::Vxlan, Some(bgp)) => report(
                Finding::error("Calico on Windows runs BGP instead of VXLAN while bgp is on")
                    .label(bgp, "BGP is on here")
                    .label(transport, "the pool uses VXLAN"),
                bgp.origin,
                "set bgp to Disabled",
            ),
            (Transport::Vxlan | Transport::Routed, _) => {}
            (other, _) => report(
                Finding::error(format!("Calico on Windows has no {other}")),
                transport.origin,
                "use plain VXLAN, with bgp set to Disabled",
            ),
        }
    }
    for feature in calico.uses(CalicoFeature::WireGuard).chain(calico.uses(CalicoFeature::Ebpf)) {
        report(
            Finding::error(format!("Calico on Windows does not work with {}", feature.value)),
            feature.origin,
            "switch it off; without eBPF, keep kube-proxy",
        );
    }
    if let Some(off) = calico.strict_affinity_off() {
        report(
            Finding::error("Calico on Windows needs strictAffinity, which is off"),
            off.origin,
            "set strictAffinity to true",
        );
    }
    let has_script = model.windows_setup().scripts_of(ScriptKind::CalicoInstall).next().is_some();
    for install in calico.operator_installs() {
        let is_current = model.release().is_some_and(|release| release >= Release(1, 27)) && !has_script;
        if let Some(place) = install.service_ranges.omitted().filter(|_| by_operator.is_some()) {
            report(
                Finding::error("Calico's operator needs serviceCIDRs for Windows nodes"),
                place.into(),
                "set spec.serviceCIDRs to the service range",
            );
        } else if let Some(place) =
            install.windows_dataplane.place().filter(|_| by_operator.is_none() && is_current)
        {
            let finding = Finding::warning(
                "the operator will not run Calico on Windows, which breaks unless you install it there by script",
            );
            report(finding, place, "set calicoNetwork.windowsDataplane to HNS");
        }
    }
    Ok(())
}
