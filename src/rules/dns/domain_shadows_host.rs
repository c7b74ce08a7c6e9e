use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/domain-shadows-host",
    severity: Severity::Warning,
    summary: "The cluster domain covers names that belong to the hosts.",
    symptom: "Those names resolve on the hosts, and give NXDOMAIN in pods.",
    explanation: "CoreDNS answers for the whole cluster domain and forwards nothing under it. A search domain, \
        endpoint or node name at or below the cluster domain is hidden from pods. A cluster domain \
        below the hosts' domain is fine.",
    evidence: Evidence::Lab("dns"),
    example: Example {
        files: &[spec("dns: {domain: example.com, hostSearch: [corp.example.com]}")],
        wrong: "domain: example.com",
        right: "domain: k8s.example.com",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let domain = model.domain.as_ref().ok_or(MissingFact::Domain)?;
    let searched = model.dns().host_search_domains();
    let searched = searched.filter_map(|entry| Some((entry.parsed::<DnsName>()?, "the host search domain")));
    let endpoints = model.endpoint_names().map(|name| (name, "the endpoint"));
    let nodes = model.nodes.iter().filter_map(|node| Some((node.name.clone()?, "the node name")));
    // Under cluster.local, a name that a pod dials is meant for the cluster.
    let dialled = model
        .workloads()
        .filter(|workload| !workload.has_own_names && domain.value != DnsName::cluster_local())
        .flat_map(|workload| model.dialled(workload))
        .filter_map(|name| Some((name.parsed::<DnsName>()?, "the server")))
        .filter(|(name, _)| !name.value.is_within(&domain.value.child("pod")));
    // Hosts that search the cluster's own zones do so on purpose, and so does one that pins a Service's name.
    let services = domain.value.child("svc");

    let is_hidden = |name: &DnsName| {
        !model.dns().forwards(name)
            && name.is_within(&domain.value)
            && !name.is_within(&services)
            && *name != DnsName::cluster_local()
    };
    let hidden: Vec<_> = searched
        .chain(endpoints)
        .chain(nodes)
        .chain(dialled)
        .filter(|(name, _)| is_hidden(&name.value))
        .collect();
    if !hidden.is_empty() {
        let names = listed(hidden.iter().map(|(name, what)| format!("{what} {}", name.value)));
        let is_stock = domain.value == DnsName::cluster_local();
        let help = if is_stock {
            "use names outside cluster.local for hosts"
        } else {
            "set dnsDomain (dns.domain in a spec) to one that no host is under, such as cluster.local"
        };
        let finding = Finding::warning(format!(
            "the cluster domain {} hides {names} from pods, which breaks if a pod uses it",
            domain.value
        ));
        found.push(
            finding
                .labels(hidden.iter().map(|(name, what)| (name, (*what).to_owned())))
                .label(domain, "CoreDNS answers for all of this")
                .help(help),
        );
    }
    Ok(())
}
