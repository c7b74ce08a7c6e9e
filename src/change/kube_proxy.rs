//! kube-proxy: whether it runs, its mode and its settings.

use super::prelude::*;
use crate::releases::cni::CniKind;
use crate::render::shell;

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let [had, has] = [comparison.old, comparison.new].map(|plan| plan.settings.has_kube_proxy());
    let change =
        |impact, summary: &str, effect: &str| Change::new("kubernetes.kubeProxy", impact, summary, effect);
    let interruption =
        "Open connections to Services break on each node, which is rebooted to clear the old rules.";
    let differences = comparison.differences(Document::KubeProxy, "");
    let differences = differences.into_iter().filter(|own| own.path != "clusterCIDR").collect_vec();
    let modes = [&comparison.old_settings, &comparison.new_settings].map(|settings| {
        settings.get(Document::KubeProxy, "mode").filter(|mode| !mode.is_empty()).unwrap_or("iptables")
    });
    let rewrite = [comparison.prepare_hosts(), comparison.rewrite_kube_proxy()];
    vec![match (had, has, modes) {
        (true, false, _) => {
            let delete = step(
                comparison.fleet.admin(),
                "kubectl --namespace kube-system delete --ignore-not-found daemonset/kube-proxy configmap/kube-proxy",
                "! kubectl --namespace kube-system get pods | grep kube-proxy-",
            );
            let heir = comparison.new.cni_kind().filter(|kind| *kind != CniKind::Flannel);
            let heir = heir.map_or("your own replacement".to_owned(), |kind| kind.to_string());
            change(Impact::Disruptive, &format!("{heir} takes over from kube-proxy"), interruption).by([
                comparison.upload(),
                Procedure::new("Remove kube-proxy", [delete]),
                comparison.drain_each(Renewal::Reboot),
            ])
        }
        (false, true, _) => change(Impact::Disruptive, "kube-proxy takes over the Services", interruption)
            .by([comparison.upload()])
            .by(rewrite)
            .by([comparison.drain_each(Renewal::Reboot)]),
        _ if differences.is_empty() => return Vec::new(),
        (.., [old, new]) if old != new => {
            // To or from nftables, kube-proxy removes the other mode's rules itself.
            let leaves_rules = old != "nftables" && new != "nftables";
            let effect = if leaves_rules {
                interruption
            } else {
                "Its pods restart one at a time, and remove the old rules."
            };
            let serves = |on: &str| {
                let mode = format!("curl --silent http://127.0.0.1:10249/proxyMode | grep -x {}", shell(new));
                step(on, "curl --silent http://127.0.0.1:10249/proxyMode || true", mode)
            };
            change(Impact::Rolling, &format!("kube-proxy's mode changes from {old} to {new}"), effect)
                .by(rewrite)
                .by(leaves_rules.then(|| comparison.drain_each(Renewal::Reboot)))
                .by([Procedure::new("See the mode that runs", [serves(comparison.fleet.admin())])])
        }
        _ => Change::new(
            comparison.blame(&["kubernetes.kubeProxy", "loadBalancer", "passThrough.kubeProxy"]),
            Impact::Rolling,
            format!("for kube-proxy, {}", described(differences)),
            "Its pods restart one at a time, and their rules stay meanwhile.",
        )
        .by(rewrite),
    }]
}
