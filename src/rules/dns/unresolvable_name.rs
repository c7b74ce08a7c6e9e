use crate::model::lookup::{Client, Pod};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/unresolvable-name",
    severity: Severity::Warning,
    summary: "A workload uses a cluster name that its pod's resolver will not find.",
    symptom: "The program fails with \"no such host\".",
    explanation: "A pod on the host's network uses the host's resolver unless its dnsPolicy is \
        ClusterFirstWithHostNet, and so does any pod with the policy Default. A bare Service name \
        works only in the Service's own namespace. A full name must end in this cluster's domain. \
        musl tries no suffix on a name with ndots dots or more.",
    evidence: Evidence::Lab("kubelet"),
    example: Example {
        files: &[file(
            "agent.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: agent}\nspec:\n  hostNetwork: true\n  containers: [{name: agent, image: agent, args: [\"http://db.shop.svc:80\"]}]",
        )],
        wrong: "hostNetwork: true",
        right: "hostNetwork: true\n  dnsPolicy: ClusterFirstWithHostNet",
    },
    check: Check::Model(check),
};

/// Why a name does not resolve, the place of the cause, and the help.
type Fault = (String, Origin, String);

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for workload in model.workloads().filter(|workload| !workload.has_own_names) {
        let Some(policy) = &workload.dns_policy else { continue };
        for name in model.dialled(workload).unique_by(|name| &name.value) {
            let fault = fault(model, workload, policy, &name.value);
            found.extend(fault.map(|fault| unresolved(&workload.title(), name, fault)));
        }
    }
    // A wrong domain fails in whichever pod reads the ConfigMap.
    for known in model.unattached_config_hosts() {
        let Some(fault) = other_domain(model, &known.host.value) else { continue };
        found.push(unresolved(&format!("pods that read ConfigMap {}", known.config_map), &known.host, fault));
    }
    Ok(())
}

fn unresolved(who: &str, name: &Claim<String>, (why, place, help): Fault) -> Finding {
    Finding::warning(format!("{who} cannot resolve {}: {why}", name.value))
        .label(name, "this name will not resolve")
        .label(place, "this is the cause")
        .help(help)
}

fn fault(model: &Model, workload: &Workload, policy: &Claim<DnsPolicy>, name: &str) -> Option<Fault> {
    let Some(full) = model.full_name(name, workload) else {
        return other_domain(model, name)
            .or_else(|| without_svc(model, name))
            .or_else(|| other_namespace(model, workload, name));
    };
    if policy.value == DnsPolicy::None {
        return outside_nameserver(model, workload);
    }
    if !workload.nameservers.is_empty()
        && (workload.host_network.is_some() || policy.value == DnsPolicy::Default)
    {
        return None;
    }
    let on_host =
        workload.host_network.as_ref().filter(|_| policy.value == DnsPolicy::ClusterFirst).map(Origin::from);
    if let Some(place) = on_host.or((policy.value == DnsPolicy::Default).then_some(policy.origin)) {
        let right = if workload.host_network.is_some() {
            DnsPolicy::ClusterFirstWithHostNet
        } else {
            DnsPolicy::ClusterFirst
        };
        return Some((
            "it uses the host's resolver, unless that forwards to the cluster's".to_owned(),
            place,
            format!("set dnsPolicy to {right}"),
        ));
    }
    // A name that spells out the pod's own namespace, or `default`, is often a guess at the Service's.
    if let [service, namespace, "svc", ..] = full.split('.').collect_vec()[..]
        && (namespace == "default" || Some(namespace) == workload.namespace.as_deref())
        && !model.has_service(service, namespace, namespace)
        && let Some(found) = misplaced(model, service, namespace)
    {
        return Some(found);
    }
    let ndots = workload
        .ndots
        .as_ref()
        .filter(|_| !Pod::of(model, workload).queries(Client::Musl, name).contains(&full))?;
    Some((
        "if the image uses musl, this ndots keeps the search list from being tried".to_owned(),
        ndots.origin,
        format!("write {full}"),
    ))
}

fn outside_nameserver(model: &Model, workload: &Workload) -> Option<Fault> {
    let services = model.likely_services();
    let may_be_clusters = |server: &Claim<IpAddr>| match server.value {
        IpAddr::V4(address) if !address.is_private() => {
            address.is_link_local() || address.is_loopback() || services.covers(&server.value.into())
        }
        _ => model.services.is_none() || services.covers(&server.value.into()),
    };
    let first = workload.nameservers.first().filter(|_| !workload.nameservers.iter().any(may_be_clusters))?;
    let why = format!("it asks {}, unless that forwards to the cluster's DNS", first.value);
    Some((
        why,
        first.origin,
        "set dnsPolicy to ClusterFirst, or name the cluster's DNS Service first".to_owned(),
    ))
}

fn without_svc(model: &Model, name: &str) -> Option<Fault> {
    let domain = model.likely_domain();
    let (service, namespace) =
        name.trim_end_matches('.').strip_suffix(&format!(".{domain}"))?.split_once('.')?;
    let known = model
        .services_named(service)
        .find(|known| known.namespace.as_deref().unwrap_or("default") == namespace)?;
    Some((
        "a Service's name has `svc` in it".to_owned(),
        known.at.into(),
        format!("write {service}.{namespace}.svc.{domain}"),
    ))
}

fn other_domain(model: &Model, name: &str) -> Option<Fault> {
    let domain = model.domain.as_ref().filter(|domain| domain.value != DnsName::cluster_local())?;
    let service = name.trim_end_matches('.').strip_suffix(".svc.cluster.local")?;
    let is_served = model.dns().mentions_domain(&DnsName::cluster_local());
    (!is_served).then(|| {
        (
            format!("the cluster domain is {}", domain.value),
            domain.origin,
            format!("write {service}.svc.{}", domain.value),
        )
    })
}

fn other_namespace(model: &Model, workload: &Workload, name: &str) -> Option<Fault> {
    misplaced(model, name, workload.namespace.as_deref()?)
}

fn misplaced(model: &Model, name: &str, own: &str) -> Option<Fault> {
    let (service, namespace) =
        model.services_named(name).find_map(|service| Some((service, service.namespace.as_deref()?)))?;
    let why = format!("that Service is in {namespace}, unless {own} has one too");
    Some((why, service.at.into(), format!("write {name}.{namespace}.svc.{}", model.likely_domain())))
}
