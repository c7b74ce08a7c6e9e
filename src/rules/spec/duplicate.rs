use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/duplicate",
    severity: Severity::Error,
    summary: "Two nodes or sites in a spec share a name or an address.",
    symptom: "One node takes the other's place in the cluster.",
    explanation: "Kubernetes knows a node by its name, and other nodes know it by its address.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[spec(
            "nodes:\n  - {name: a, address: 192.168.1.2, role: control-plane}\n  - {name: a, address: 192.168.1.3}",
        )],
        wrong: "a, address: 192.168.1.3",
        right: "b, address: 192.168.1.3",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs() {
        report_repeats(found, "node name", spec.nodes.iter().map(|node| &node.name));
        report_repeats(found, "node address", spec.nodes.iter().flat_map(|node| &node.addresses));
        report_repeats(found, "site name", spec.sites.iter());
    }
}

fn report_repeats<'a, T: Display + Eq + Hash + 'a>(
    found: &mut Vec<Finding>,
    what: &str,
    claims: impl Iterator<Item = &'a Claim<T>>,
) {
    let mut first = HashMap::new();
    for Claim { value, origin } in claims {
        let Some(earlier) = first.get(value) else {
            first.insert(value, *origin);
            continue;
        };
        found.push(
            Finding::error(format!("the {what} {value} is given twice"))
                .label(*origin, "again here")
                .label(*earlier, "first here")
                .help(format!("give each its own {what}")),
        );
    }
}
