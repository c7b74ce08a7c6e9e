use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "kubeadm/version-skew",
    severity: Severity::Warning,
    summary: "A node's kubelet is newer than the control plane, or too far behind it.",
    symptom: "The node may fail to register or to start pods, in ways that upstream does not test.",
    explanation: "A kubelet may trail the API server by three minor versions, or by two before 1.25. It must \
        never be newer.",
    evidence: Evidence::Read("Kubernetes' version skew policy"),
    example: Example {
        files: &[
            script("kubeadm init --kubernetes-version v1.20.1"),
            file("join.ps1", r".\install-calico-windows.ps1 -KubeVersion 1.22.4"),
        ],
        wrong: "1.22.4",
        right: "1.20.1",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let mut kubelets = model.nodes().kubelet_versions().unique_by(|kubelet| kubelet.value.release).peekable();
    if kubelets.peek().is_none() {
        return Ok(());
    }
    let server = model.running_version().ok_or(MissingFact::Version)?;
    for kubelet in kubelets {
        let problem = match server.value.minor().checked_sub(kubelet.value.minor()) {
            None => "is newer than",
            Some(behind) if behind > kubernetes::kubelet_skew(kubelet.value.release) => "is too far behind",
            Some(_) => continue,
        };
        let finding = Finding::warning(format!(
            "kubelet {} {problem} the control plane's {}, which breaks if it uses an API that differs",
            kubelet.value, server.value
        ));
        found.push(
            finding
                .label(kubelet, "the node's version")
                .label(server, "the control plane's version")
                .help(format!("install {} on the node", server.value)),
        );
    }
    Ok(())
}
