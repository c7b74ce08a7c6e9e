use super::each_host::{self, unless};
use crate::model::SeenHost;
use crate::releases::cni::flannel;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "host/kernel-module",
    severity: Severity::Error,
    summary: "A node's kernel lacks a module that the cluster needs.",
    symptom: "Pods reach no Service whose pod is on their own node, so DNS times out. Or a component exits.",
    explanation: "Without `br_netfilter`, replies between pods on one bridge pass by kube-proxy's rules. flannel \
        needs it, and Calico and Cilium do not. kubeadm stopped checking for it in 1.30, and flanneld checks \
        from 0.26. A script that does not load it counts only beside a failure.",
    evidence: Evidence::Read("flannel's main.go"),
    example: Example {
        files: &[file(
            "node.txt",
            "$ ip -br addr\ncni0  UP  10.244.0.1/24\n$ lsmod | grep -e br_netfilter -e overlay\noverlay  151552  0",
        )],
        wrong: "overlay  151552  0",
        right: "br_netfilter  32768  0",
    },
    check: Check::Model(check),
};

const CURE: &str = "on every node, run `modprobe br_netfilter`, and name it in a file of /etc/modules-load.d";

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    each_host::check(model, found, |host| absent(model, host))?;
    if found.is_empty() {
        found.extend(never_loaded(model));
    }
    Ok(())
}

/// The doubt about whether a host's pods are on a bridge, or `None` if there is no reason to think so.
pub fn on_a_bridge(model: &Model, host: SeenHost) -> Option<Option<&'static str>> {
    let has_other = model.cnis().any(|(cni, _)| cni != CniKind::Flannel)
        || host
            .cluster_devices()
            .any(|(name, _)| name.contains("cali") || name == "tunl0" || name.contains("cilium"));
    let has_bridge = ["cni0", "flannel.1", "weave"].iter().any(|name| host.device(name).is_some());
    match () {
        () if has_other => None,
        () if has_bridge || model.flannel().place().is_some() => Some(None),
        () => model.is_in_trouble().then_some(Some("if its pods are on a bridge, as flannel's are")),
    }
}

fn absent(model: &Model, host: SeenHost) -> Option<Finding> {
    let absence = host.state.no_bridge_filter.as_ref()?;
    let built_in = (absence.value == Absence::Unlisted).then_some("unless it is built into the kernel");
    let finding = unless(on_a_bridge(model, host)?.or(built_in), "br_netfilter is not loaded".to_owned());
    Some(finding.label(absence, "not there").help(CURE))
}

fn never_loaded(model: &Model) -> Option<Finding> {
    let (script, flannel) = (model.forwarding_alone()?, model.flannel().place()?);
    let is_checked = model.release().is_some_and(|release| release < kubernetes::NO_BRIDGE_CHECK);
    let is_seen = model.seen_hosts().any(|host| host.state.switch(BRIDGE_FILTER).is_some());
    let exits = model.cni_release(CniKind::Flannel).is_none_or(|own| own >= flannel::CHECKS_BRIDGE_FILTER);
    // A flanneld that checks would not have let any pod start.
    let fits = (exits && model.has_logged("symptom/no-pod-network"))
        || model.has_logged("symptom/dns-fails")
        || model.has_logged("symptom/service-unreachable");
    (fits && !is_checked && !is_seen).then(|| {
        Finding::warning(
            "the set-up does not load br_netfilter, which breaks flannel unless something else loads it",
        )
        .label(script, "the kernel is prepared here")
        .label(flannel, "needs br_netfilter")
        .help(CURE)
    })
}
