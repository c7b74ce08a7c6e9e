use crate::model::corefile::Fate;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/corefile",
    severity: Severity::Error,
    summary: "The Corefile keeps names from the plugin that knows them, or does not load.",
    symptom: "Services or outside names fail with SERVFAIL or NXDOMAIN in every pod, or CoreDNS does not start.",
    explanation: "A query goes to the one block whose zone is closest to its name. There the plugins are asked in \
        CoreDNS's own order, wherever they stand in the file: template, hosts, kubernetes, file, forward. The first \
        whose zones hold the name has the last word, unless it has `fallthrough`. A plugin with no zones takes its \
        block's, and the first argument of `hosts` is a file. A cluster that is cut off may do without `forward`, so \
        that is a note unless a lookup is seen to fail.",
    evidence: Evidence::Lab("dns"),
    example: Example {
        files: &[file(
            "Corefile",
            ".:53 {\n  kubernetes cluster.local\n  hosts {\n    192.168.1.9 registry.example.com\n  }\n  forward . /etc/resolv.conf\n}",
        )],
        wrong: "registry.example.com",
        right: "registry.example.com\n    fallthrough",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for corefile in model.dns().corefiles() {
        found.extend(corefile.servers.iter().filter_map(|server| server.repeated.as_ref()).map(|name| {
            Finding::error(format!(
                "the Corefile has `{}` twice in one block, so CoreDNS does not load it",
                name.value
            ))
            .label(name, "the second")
            .help("join the two into one")
        }));
        let of_services =
            corefile.service_names().find_map(|(plugin, name)| hidden_services(corefile, plugin, &name));
        match of_services {
            Some(finding) => found.push(finding),
            None => {
                found.extend(corefile.servers.iter().filter_map(|server| hidden_forward(corefile, server)))
            }
        }
        found.extend(no_forward(model, corefile));
    }
    Ok(())
}

fn swallows(plugin: &Plugin, message: String, severity: Severity, later: &Plugin) -> Finding {
    let kind = plugin.kind.value;
    let help = match kind {
        PluginKind::Hosts | PluginKind::Template => {
            format!("add a line `fallthrough` within the `{kind}` block")
        }
        _ => format!("give `{kind}` only the zones that it should answer for"),
    };
    Finding::new(severity, message)
        .label(&plugin.kind, "asked first, and has the last word")
        .label(&later.kind, "never asked")
        .help(help)
}

fn hidden_services(corefile: &Corefile, kubernetes: &Plugin, name: &DnsName) -> Option<Finding> {
    let server = corefile.server_of(name)?;
    let is_in_block = server.plugins.iter().any(|plugin| std::ptr::eq(plugin, kubernetes));
    match corefile.fate(name) {
        Fate::EndsAt(plugin) if plugin.kind.value == PluginKind::Kubernetes => None,
        Fate::EndsAt(plugin) if is_in_block => {
            let message = format!("`{}` without `fallthrough` takes the cluster's names too, so no Service resolves", plugin.kind.value);
            Some(swallows(plugin, message, Severity::Error, kubernetes))
        }
        Fate::EndsAt(_) | Fate::Unanswered(_) if !is_in_block => Some(
            Finding::warning(format!("{name} goes to a block without `kubernetes`, which breaks unless that leads to this cluster's Services"))
                .label(server.at, "this zone is closer")
                .label(&kubernetes.kind, "never asked")
                .help("give that block a zone that does not hold the cluster's domain, or add one for the cluster's domain"),
        ),
        _ => None,
    }
}

/// A name of the zone that no plugin is given by itself.
fn any_name(zone: &Zone) -> Option<DnsName> {
    zone.as_ref()
        .map_or_else(|| DnsName::from_text("any-name.invalid").ok(), |zone| Some(zone.child("any-name")))
}

fn hidden_forward(corefile: &Corefile, server: &ServerBlock) -> Option<Finding> {
    let zone = server.zones.first()?;
    let name = any_name(zone)?;
    let forward = server.takers(&name).find(|plugin| plugin.kind.value == PluginKind::Forward)?;
    let Fate::EndsAt(plugin) = corefile.fate(&name) else { return None };
    let kind = plugin.kind.value;
    let (names, severity) = match zone {
        None if kind != PluginKind::Forward => ("outside name".to_owned(), Severity::Error),
        Some(zone) if kind == PluginKind::Hosts => (format!("other name in {zone}"), Severity::Warning),
        _ => return None,
    };
    Some(swallows(
        plugin,
        format!("`{kind}` answers for its whole block, so no {names} is forwarded"),
        severity,
        forward,
    ))
}

fn no_forward(model: &Model, corefile: &Corefile) -> Option<Finding> {
    let Fate::Unanswered(server) = corefile.fate(&any_name(&None)?) else { return None };
    let has_failed = [RULE.name, "symptom/dns-fails"].iter().any(|rule| model.has_logged(rule));
    let severity = if has_failed { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(severity, "CoreDNS forwards no outside name, so pods get SERVFAIL for each");
    Some(
        finding
            .label(server.at, "no `forward .` in this block")
            .help("add `forward . /etc/resolv.conf`, or a nameserver of your own"),
    )
}
