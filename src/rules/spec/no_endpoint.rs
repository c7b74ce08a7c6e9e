use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/no-endpoint",
    severity: Severity::Error,
    summary: "The spec has several control-plane nodes, or none, and no endpoint.",
    symptom: "When the first control-plane node is down, so is the API for every other node.",
    explanation: "The endpoint defaults to the first control-plane node's address. That works, and defeats the \
        purpose of the others. It is hard to change once nodes have joined.",
    evidence: Evidence::Read("kubeadm's guide to highly available clusters"),
    example: Example {
        files: &[spec(
            "kubernetes: {version: 1.34.3}\nnodes:\n  - {name: a, address: 192.168.1.2, role: control-plane}\n  - {name: b, address: 192.168.1.3, role: control-plane}",
        )],
        wrong: "1.34.3",
        right: "1.34.3, endpoint: api.example.com",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs().filter(|spec| !spec.has_own_endpoint) {
        found.extend(rests_on_one_node(spec).or_else(|| nothing_to_join(spec)));
    }
}

fn rests_on_one_node(spec: &SpecOutline) -> Option<Finding> {
    let (first, second) = spec.with_role(Role::ControlPlane).next_tuple()?;
    let finding = Finding::warning("there are several control-plane nodes and no endpoint")
        .label(&second.role, "a second control-plane node")
        .label(&first.addresses[0], "every node will depend on this one address")
        .help("set kubernetes.endpoint to a load balancer or a DNS name, or set kubernetes.virtualIP");
    Some(finding)
}

fn nothing_to_join(spec: &SpecOutline) -> Option<Finding> {
    let has = |role| spec.with_role(role).next().is_some();
    let is_needed = has(Role::Worker) || !spec.has_kube_proxy;
    (is_needed && !has(Role::ControlPlane)).then(|| {
        Finding::error("the spec gives neither an endpoint nor a control-plane node")
            .label(spec.kubernetes_at, "nodes cannot find the API")
            .symptom("There is no address for nodes to join.")
            .help("give one node `role: control-plane`, or set kubernetes.endpoint")
    })
}
