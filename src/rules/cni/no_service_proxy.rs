use crate::catalogue::Cni;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/no-service-proxy",
    severity: Severity::Error,
    summary: "kube-proxy is off, and nothing takes its place.",
    symptom: "No Service address works, and the CNI's own pods cannot reach the API.",
    explanation: "Only Cilium with kubeProxyReplacement, or Calico with its eBPF data plane, replaces \
        kube-proxy. Either must be given the API's real address, since the `kubernetes` Service does \
        not work before they run. flannel never replaces it. `cilium install` fills all this in by \
        itself.",
    evidence: Evidence::Read("Cilium's kubeproxy-free.rst, and Calico's guide to eBPF"),
    example: Example {
        files: &[spec("kubernetes: {version: 1.34.3, endpoint: api.example.com, kubeProxy: none}")],
        wrong: "none",
        right: "ipvs",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(off) = model.without_kube_proxy() else { return Ok(()) };
    if let Some(finding) = cilium_is_locked_out(model, off) {
        found.push(finding);
        return Ok(());
    }
    model.cnis().next().ok_or(MissingFact::Cni)?;
    // A spec shows everything. Other files may leave out a kube-proxy that is installed some other way.
    let is_spec = model.spec().is_some();
    let mut report = |message: &str, place: Origin, help: &str| {
        let finding = if is_spec {
            Finding::error(message)
        } else {
            Finding::warning(format!("{message}, which breaks unless another service proxy runs"))
        };
        found.push(finding.label(place, "needs a service proxy").label(off, "kube-proxy is off").help(help));
    };
    let has_ebpf = model.calico().has(CalicoFeature::Ebpf);
    for (cni, place) in model.cnis() {
        match cni {
            CniKind::Flannel => {
                report("flannel cannot replace kube-proxy", place, "keep kube-proxy, or use Cilium or Calico")
            }
            CniKind::Calico if !has_ebpf => report(
                "Calico replaces kube-proxy only with its eBPF data plane",
                place,
                "set linuxDataplane to BPF",
            ),
            _ => {}
        }
    }
    for cilium in model.cilium().installs() {
        match (&cilium.replaces_proxy, cilium.api_host.omitted()) {
            (Some(replaces), _) if !replaces.value => report(
                "Cilium is not told to replace kube-proxy",
                replaces.origin,
                "set kubeProxyReplacement to true",
            ),
            (_, Some(place)) => report(
                "Cilium is not told the API's address",
                place.into(),
                "set k8sServiceHost and k8sServicePort",
            ),
            _ => {}
        }
        let is_service = |host: &&Claim<Host>| {
            model.api_service_address().is_some_and(|own| host.value.address() == Some(own.value))
        };
        if let Some(host) = cilium.api_host.claim().filter(is_service) {
            report(
                &format!("Cilium reaches the API through the Service address {}", host.value),
                host.origin,
                "set k8sServiceHost and k8sServicePort to the control plane's own endpoint",
            );
        }
    }
    Ok(())
}

/// Cilium's log shows which address it dials, whatever its installer was meant to fill in.
fn cilium_is_locked_out(model: &Model, off: Origin) -> Option<Finding> {
    let mut lines = model.logged("symptom/service-unreachable");
    let line = lines.find(|line| line.signature.cni() == Some(Cni::Cilium))?;
    let message =
        line.fill("Cilium dials the API at {service-address}, which nothing serves before Cilium runs");
    Some(
        Finding::error(message)
            .label(line.at, "Cilium waits for itself")
            .label(off, "kube-proxy is off")
            .help("set k8sServiceHost and k8sServicePort to the control plane's own endpoint"),
    )
}
