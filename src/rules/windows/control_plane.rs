use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/control-plane",
    severity: Severity::Error,
    summary: "A Windows node is given a role that only Linux can have.",
    symptom: "The node cannot join.",
    explanation: "The control plane and etcd run on Linux only.",
    evidence: Evidence::Read("Kubernetes' documentation of Windows nodes"),
    example: Example {
        files: &[spec("nodes:\n  - {name: a, address: 192.168.1.2, role: control-plane, os: windows}")],
        wrong: ", os: windows",
        right: "",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for (node, os) in model.nodes.iter().filter_map(|node| Some((node, node.windows()?))) {
        if let Some(role) = node.role.as_ref().filter(|role| role.value != Role::Worker) {
            let finding =
                Finding::error(format!("{} runs Windows, and has the role {}", node.title(), role.value));
            found.push(
                finding
                    .label(role, "this role needs Linux")
                    .label(os, "the node runs Windows")
                    .help("make it a worker"),
            );
        }
    }
    Ok(())
}
