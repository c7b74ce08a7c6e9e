use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/multicast-name",
    severity: Severity::Note,
    summary: "The endpoint or a node has a name under .local, which belongs to multicast DNS.",
    symptom: "Hosts with Avahi or systemd-resolved may never ask DNS for it.",
    explanation: "RFC 6762 reserves .local. The cluster domain cluster.local is fine, since only pods use it.",
    evidence: Evidence::Read("RFC 6762, and systemd-resolved's documentation"),
    example: Example {
        files: &[kubeadm("controlPlaneEndpoint: api.home.local")],
        wrong: "home.local",
        right: "home.arpa",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let mut names = model.endpoint_names().chain(model.nodes.iter().filter_map(|node| node.name.clone()));
    if let Some(name) = names
        .find(|name| name.value.as_str().ends_with(".local") && !name.value.is_within(&model.likely_domain()))
    {
        let finding = Finding::note(format!(
            "{} is under .local, which some hosts resolve by multicast only",
            name.value
        ));
        found.push(
            finding
                .label(&name, "a multicast name")
                .help("use a domain of your own, or .internal or .home.arpa"),
        );
    }
    Ok(())
}
