use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "kubeadm/kubelet-pod-range",
    severity: Severity::Warning,
    summary: "The pod range is given to the kubelet, where it has no effect.",
    symptom: "Nodes get no pod block from it.",
    explanation: "The kubelet's podCIDR is for a kubelet that runs without a cluster. In a cluster, each \
        node's block comes from networking.podSubnet.",
    evidence: Evidence::Read("the kubelet's configuration types"),
    example: Example {
        files: &[kubeadm(
            "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\npodCIDR: 10.244.0.0/16",
        )],
        wrong: "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\npodCIDR: 10.244.0.0/16",
        right: "networking: {podSubnet: 10.244.0.0/16}",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let config = model.config().ok_or(MissingFact::Kubeadm)?;
    for range in model.kubelet_pod_cidrs() {
        let message = format!("the kubelet's podCIDR {} has no effect in a cluster", range.value);
        let finding = match model.pods.omitted() {
            Some(place) => Finding::warning(format!("{message}, which breaks if the CNI needs podSubnet"))
                .label(range, "the kubelet ignores this")
                .label(place, "no pod range here"),
            None => Finding::note(message).label(range, "the kubelet ignores this"),
        };
        found.push(finding.help(format!(
            "remove it, and set {} to {}",
            config.pod_key(),
            range.value.trunc()
        )));
    }
    Ok(())
}
