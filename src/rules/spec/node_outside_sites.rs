use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/node-outside-sites",
    severity: Severity::Warning,
    summary: "The spec has sites, and a node's address is in none of them.",
    symptom: "If the address is mistyped the node cannot join. If not, its NAT, MTU and layer-2 checks are skipped.",
    explanation: "A node is in the site whose subnet holds its address. A spec with no sites at all is not held to this.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[spec(
            "sites: [{name: lan, subnet: 192.168.56.0/24}]\nnodes: [{name: cp-1, role: control-plane, address: 192.168.65.10}]",
        )],
        wrong: "65.10",
        right: "56.10",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs().filter(|spec| !spec.sites.is_empty()) {
        let strays = spec.nodes.iter().filter(|node| !node.is_in_site).collect_vec();
        if !strays.is_empty() {
            found.push(
                Finding::warning(format!(
                    "no site holds {}",
                    listed(strays.iter().map(|node| &node.name.value))
                ))
                .labels(strays.iter().map(|node| (&node.addresses[0], "in no site's subnet".to_owned())))
                .help("correct the address, or add its network to `sites`"),
            );
        }
    }
}
