use crate::model::resolver::MOST_NAMESERVERS;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/unreachable-upstream",
    severity: Severity::Warning,
    summary: "CoreDNS forwards to nameservers that the node can reach, and a pod cannot.",
    symptom: "Services resolve, and outside names time out or fail with SERVFAIL.",
    explanation: "CoreDNS asks from its pod. It cannot reach a nameserver of an address family that pods lack, nor a \
        link-local IPv6 address on the node's network. A nameserver inside the pod or service range is reported as \
        an overlap.",
    evidence: Evidence::Lab("dns"),
    example: Example {
        files: &[
            script("kubeadm init --pod-network-cidr 10.244.0.0/16"),
            file("resolv.conf", "nameserver fd00:1::53"),
        ],
        wrong: "fd00:1::53",
        right: "192.168.1.53",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let own = model.dns().upstreams().collect_vec();
    let inherited = model.inherited_resolvers().unwrap_or_default().into_iter();
    let lists = match own.is_empty() {
        true => inherited.map(|file| file.nameservers.iter().take(MOST_NAMESERVERS).collect_vec()).collect(),
        false => vec![own],
    };
    let is_unreachable = |server: &&Claim<IpAddr>| {
        let lacks_family = !model.pools.is_empty()
            && !model.has_pods_of(server.value.family())
            && model.pods.value().is_some_and(|pods| pods.of(server.value.family()).is_none());
        !server.value.is_loopback()
            && (lacks_family
                || matches!(server.value, IpAddr::V6(address) if address.is_unicast_link_local()))
    };
    // CoreDNS soon stops asking one that fails, so one good nameserver is enough.
    if let Some(servers) =
        lists.iter().find(|servers| !servers.is_empty() && servers.iter().all(is_unreachable))
    {
        let finding = Finding::warning(format!(
            "CoreDNS forwards to {}, which a pod has no route to, unless CoreDNS runs on the host's network",
            listed(servers.iter().map(|server| server.value))
        ));
        found.push(
            finding
                .labels(servers.iter().map(|server| (*server, "out of a pod's reach".to_owned())))
                .help("name a nameserver of the pods' address family after `forward .` in the Corefile, or on the nodes"),
        );
    }
    Ok(())
}
