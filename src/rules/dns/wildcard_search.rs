use crate::model::lookup::is_public_wildcard;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/wildcard-search",
    severity: Severity::Error,
    summary: "A host search domain answers for every name.",
    symptom: "Outside names, and even full Service names, resolve to one wrong address in pods.",
    explanation: "With ndots:5, a pod tries every name of fewer than five dots under each search domain first. \
        A wildcard domain answers, so the real name is never asked. Services such as nip.io are \
        wildcards by design. A wildcard record in a domain of your own cannot be seen in these \
        files.",
    evidence: Evidence::Lab("dns"),
    example: Example {
        files: &[spec("dns: {hostSearch: [192.168.1.10.nip.io]}")],
        wrong: "192.168.1.10.nip.io",
        right: "corp.example.com",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for entry in model.dns().inherited_search_domains() {
        let name = &entry.value;

        if is_public_wildcard(name) {
            let finding = Finding::error(format!(
                "the search domain {name} is a wildcard, and with ndots:5 it captures names that pods look up"
            ));
            found.push(
                finding.label(entry, "answers for everything").help(
                    "remove it from the hosts' search list, or give the kubelet a resolvConf without it",
                ),
            );
        }
    }
    model.inherited_resolvers().map(drop)
}
