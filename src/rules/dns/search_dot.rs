use crate::model::resolver::PASSES_LONE_DOT;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/search-dot",
    severity: Severity::Warning,
    summary: "This kubelet hands the host's `search .` on to pods.",
    symptom: "Nothing resolves in pods whose images use a musl older than 1.2.4, such as Alpine 3.17.",
    explanation: "systemd writes a lone dot on hosts with no search domain. The kubelet of 1.25.0 copies it, \
        and later ones drop it.",
    evidence: Evidence::Read("Kubernetes issue 112135, and its fix 112157"),
    example: Example {
        files: &[
            script("kubeadm init --kubernetes-version v1.25.0"),
            file("resolv.conf", "nameserver 192.168.1.1\nsearch ."),
        ],
        wrong: "1.25.0",
        right: "1.25.3",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let resolvers = model.inherited_resolvers()?;
    let Some(dot) = resolvers.iter().flat_map(|resolver| &resolver.search).find(|entry| entry.value == ".")
    else {
        return Ok(());
    };
    let mut versions = model.nodes().kubelet_versions().chain(&model.version);
    if let Some(version) = versions.find(|version| version.value == PASSES_LONE_DOT) {
        let finding = Finding::warning(format!(
            "kubelet {PASSES_LONE_DOT} copies `search .` into pods, which breaks in images that use musl"
        ));
        found.push(
            finding
                .label(dot, "a lone dot")
                .label(version, "this version")
                .help("use a later patch of 1.25, or remove the line"),
        );
    }
    Ok(())
}
