use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/not-installed",
    severity: Severity::Warning,
    summary: "A cluster runs, and has no CNI.",
    symptom: "Every node stays NotReady, and CoreDNS stays Pending.",
    explanation: "kubeadm installs no pod network. A list of one namespace may hide the CNI's pods, as flannel \
        and Calico's operator have namespaces of their own.",
    evidence: Evidence::Read("kubeadm's add-on phases"),
    example: Example {
        files: &[file(
            "pods.txt",
            "$ kubectl get nodes\nNAME STATUS ROLES AGE VERSION\ncp NotReady control-plane 1h v1.34.3\n$ kubectl get pods -A\nNAMESPACE NAME READY STATUS RESTARTS AGE\nkube-system coredns-5d78c9869d-aaaaa 0/1 Pending 0 1h\nkube-system kube-proxy-bbbbb 1/1 Running 0 1h",
        )],
        wrong: "0/1 Pending 0 1h",
        right: "1/1 Running 0 1h\nkube-flannel kube-flannel-ds-ccccc 1/1 Running 0 1h",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let mut lines = model.logged("symptom/no-pod-network").peekable();
    let is_waiting =
        lines.peek().is_some() || model.troubles().any(|trouble| trouble.value == Trouble::NodeNotReady);
    // A pod that we do not know may be another CNI's.
    let may_have_cni = model.cni_logs().cnis().next().is_some()
        || lines.any(|line| line.signature.cni_plugin().is_some())
        || model.confs().next().is_some()
        || model.components().any(|component| component == Component::Other);
    let mut pods = model.ailing_pods();
    let dns =
        pods.find(|pod| pod.value.component == Component::CoreDns && pod.value.state == PodState::Pending);
    if let Some(dns) = dns.filter(|_| is_waiting && !may_have_cni && model.is_ready(Component::KubeProxy)) {
        found.push(
            Finding::warning("no CNI is installed, unless its pods are in a namespace that this list leaves out")
                .label(&dns, "waits for a node with a pod network")
                .help("apply the manifest of flannel, Calico or Cilium, with kubeadm's pod range; `kubectl get ds -A` shows whether one is there"),
        );
    }
    Ok(())
}
