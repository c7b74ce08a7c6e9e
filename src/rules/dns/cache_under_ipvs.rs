use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/cache-under-ipvs",
    severity: Severity::Warning,
    summary: "NodeLocal DNSCache is set up for kube-proxy's iptables mode, and kube-proxy uses IPVS.",
    symptom: "Pods' queries pass the cache by, or get no answer.",
    explanation: "Under IPVS, kube-proxy's own interface holds the DNS Service's address, so the cache cannot \
                  take it. The cache must listen on its link-local address alone, and the kubelet's clusterDNS \
                  must name that.",
    evidence: Evidence::Read("Kubernetes' guide to NodeLocal DNSCache"),
    example: Example {
        files: &[
            kubeadm(
                "---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nmode: ipvs",
            ),
            file(
                "Corefile",
                "cluster.local:53 {\n    bind 169.254.20.10 10.96.0.10\n    forward . 10.96.0.10 {\n        force_tcp\n    }\n}",
            ),
        ],
        wrong: "169.254.20.10 10.96.0.10",
        right: "169.254.20.10",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let Some(ipvs) = model.kube_proxy_in(ProxyMode::Ipvs) else { return Ok(()) };
    for address in model.dns().cache_addresses() {
        if address.value == model.dns().derived_address().ok_or(MissingFact::ServiceRange)?.value {
            let finding = Finding::warning(format!(
                "the DNS cache listens on {}, which IPVS holds already",
                address.value
            ))
            .label(address, "the DNS Service's address")
            .label(ipvs, "kube-proxy uses IPVS");
            found.push(
                finding.help("remove it, and set the kubelet's clusterDNS to the cache's link-local address"),
            );
        }
    }
    Ok(())
}
