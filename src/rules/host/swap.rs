use super::each_host::{self, unless};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "host/swap",
    severity: Severity::Error,
    summary: "A node has swap, and its kubelet is not told to accept that.",
    symptom: "The kubelet exits, so the node is NotReady and on a control plane the API refuses connections.",
    explanation: "`swapoff` lasts until the next boot, so a cluster often works until then. Swap in a listing \
        counts where the kubelet's own file is in view, or the kubelet or the API is seen to be down.",
    evidence: Evidence::Lab("diagnose"),
    example: Example {
        files: &[file(
            "node.txt",
            "root@node-2:~# cat /var/lib/kubelet/config.yaml\napiVersion: kubelet.config.k8s.io/v1beta1\n\
             kind: KubeletConfiguration\nroot@node-2:~# free -m\nSwap:  2047  0  2047",
        )],
        wrong: "2047  0  2047",
        right: "0  0  0",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    each_host::check(model, found, |host| {
        let swap = host.state.swap.filter(|_| !model.tolerates_swap())?;
        let is_up = host.listener_of("kubelet").is_some();
        let doubt = match () {
            () if model.has_logged(RULE.name) => None,
            () if model.shows_kubelet_file() && is_up => Some("the kubelet at its next start"),
            () if model.shows_kubelet_file() => Some("the kubelet unless a flag lets it accept swap"),
            () if !is_up
                && (model.has_logged("symptom/kubelet-down")
                    || model.has_logged("symptom/api-unreachable")) =>
            {
                Some("the kubelet unless its failSwapOn is false")
            }
            () => return None,
        };
        Some(unless(doubt, "swap is on".to_owned()).label(swap, "in use").help(
            "run `swapoff -a`, take it out of /etc/fstab, and restart the kubelet; or set `failSwapOn: false` for it",
        ))
    })
}
