use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/windows-search-suffix",
    severity: Severity::Warning,
    summary: "A Windows CNI conf has a search suffix that cannot find Services.",
    symptom: "Short Service names do not resolve in Windows pods.",
    explanation: "Unless the conf has the dns capability, its own Search list is all that a Windows pod gets. \
        It must lie under the cluster domain. The sdnbridge and sdnoverlay plugins put the pod's \
        namespace in front of the first suffix, so there it must not hold one already.",
    evidence: Evidence::Read("the CNI plugins' pkg/hns, and Microsoft's windows-container-networking"),
    example: Example {
        files: &[
            kubeadm("networking: {dnsDomain: prod.internal}"),
            file(
                "cni.conf",
                r#"{"cniVersion": "0.2.0", "name": "cbr0", "type": "win-bridge", "dns": {"Nameservers": ["10.96.0.10"], "Search": ["svc.cluster.local"]}}"#,
            ),
        ],
        wrong: "cluster.local",
        right: "prod.internal",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for conf in model.windows_setup().confs_with_own_dns() {
        let domain = model.domain.as_ref().ok_or(MissingFact::Domain)?;
        let right = domain.value.child("svc");
        let is_under = |suffix: &Claim<String>| {
            DnsName::from_text(&suffix.value).is_ok_and(|name| name.is_within(&right))
        };
        let Some(first) = conf.search.first() else { continue };
        let problem = if !conf.search.iter().any(is_under) {
            format!("is not under the cluster's {right}")
        } else if conf.plugin.value.prefixes_namespace()
            && is_under(first)
            && first.value.trim_end_matches('.') != right.as_str()
        {
            format!("holds a namespace, and {} puts another in front", conf.plugin.value)
        } else {
            continue;
        };
        let finding = Finding::warning(format!(
            "the search suffix {} {problem}, which breaks if pods use short names",
            first.value
        ));
        found.push(
            finding
                .label(first, "Windows pods search this")
                .label(domain, "the cluster domain")
                .help(format!("write {right}")),
        );
    }
    Ok(())
}
