use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "kubeadm/join-without-endpoint",
    severity: Severity::Error,
    summary: "A second control-plane node joins a cluster that has no controlPlaneEndpoint.",
    symptom: "The join stops with \"unable to add a new control plane instance\".",
    explanation: "kubeadm adds control-plane nodes only to a cluster with a stable address. Adding one later \
        means new certificates, and a new server address in every kubeconfig.",
    evidence: Evidence::Lab("join"),
    example: Example {
        files: &[
            script("kubeadm init --upload-certs"),
            file("join.sh", "kubeadm join 192.168.1.10:6443 --control-plane"),
        ],
        wrong: "init",
        right: "init --control-plane-endpoint 192.168.1.10:6443",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let config = model.config().ok_or(MissingFact::Kubeadm)?;
    let mut joins = model.nodes().joining().filter(|node| node.is(Role::ControlPlane));
    let is_unset = model.definitions().all(|config| config.endpoint.omitted().is_some());
    if let Some(role) = joins.find_map(|node| node.role.as_ref()).filter(|_| is_unset) {
        let finding =
            Finding::error("a control-plane node joins, and the cluster has no controlPlaneEndpoint")
                .label(config.at, "no endpoint here");
        found.push(
            finding
                .label(role, "joins the control plane")
                .help("set controlPlaneEndpoint (--control-plane-endpoint) before `kubeadm init`"),
        );
    }
    Ok(())
}
