use std::collections::HashSet;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/address-mismatch",
    severity: Severity::Error,
    summary: "Pods are given a nameserver that is not the cluster's DNS Service.",
    symptom: "No name resolves in those pods.",
    explanation: "kubeadm gives the DNS Service the tenth address of the first service range. The kubelet, \
        Windows scripts and Windows CNI confs each repeat it, and most default to 10.96.0.10. A \
        link-local address, or one on which a node-local cache listens, is fine. Another address \
        inside the service range is a warning, since a second DNS Service may hold it.",
    evidence: Evidence::Read("kubeadm's constants.go, and the kubelet's dns.go"),
    example: Example {
        files: &[kubeadm(
            "networking: {serviceSubnet: 10.245.0.0/16}\n---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS: [10.96.0.10]",
        )],
        wrong: "10.96.0.10",
        right: "10.245.0.10",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let echoes = model.echoes(|claims| &claims.cluster_dns_settings);
    let is_service = |echo: &&ComponentSetting<Vec<IpAddr>>| echo.setting == SettingName::DnsService;
    let is_in_range =
        |address: &IpAddr| model.services.as_ref().is_none_or(|range| range.value.covers(&(*address).into()));
    // The Service itself knows better than the range from which kubeadm derives it.
    let shown = echoes.clone().filter(is_service).find_map(|echo| {
        Some(echo.claim.with(*echo.claim.value.first().filter(|address| is_in_range(address))?))
    });
    let right = shown.or_else(|| model.dns_address()).ok_or(MissingFact::ServiceRange)?;
    let other_services =
        model.all(|claims| &claims.services).filter_map(|service| service.cluster_ip.as_ref());
    let caches = model.all(|claims| &claims.dns_caches).map(|address| address.value);
    let known: HashSet<IpAddr> =
        other_services.map(|address| address.value).filter(is_in_range).chain(caches.clone()).collect();
    let is_link_local = |address: &IpAddr| matches!(address, IpAddr::V4(address) if address.is_link_local());
    let shows_cache = caches.clone().any(|address| is_link_local(&address));
    let answers = |address: &IpAddr| {
        *address == right.value || known.contains(address) || (is_link_local(address) && !shows_cache)
    };
    let wrong = echoes.filter(|echo| !echo.claim.value.iter().any(answers));
    // A pod's output only repeats what some file told it.
    for echo in wrong
        .clone()
        .filter(|echo| !echo.setting.is_observed() || wrong.clone().all(|other| other.setting.is_observed()))
    {
        let given = listed(&echo.claim.value);
        let meant_cache = model.all(|claims| &claims.dns_caches).find(|cache| is_link_local(&cache.value));
        let right = meant_cache.filter(|_| echo.claim.value.iter().any(is_link_local)).unwrap_or(&right);
        let message = format!("{} is {given}, and the cluster's DNS is at {}", echo.setting, right.value);
        let is_stock = echo.claim.value == [kubernetes::STOCK_DNS];
        let is_inside = echo.claim.value.iter().any(is_in_range);
        // Without the range to confirm it, a Service's manifest may be one that is never applied.
        let finding = match (is_stock && model.services.is_some()) || (!is_inside && is_service(&echo)) {
            true => Finding::error(message),
            false => Finding::warning(format!(
                "{message}, which breaks unless a nameserver of your own answers there"
            )),
        };

        // An edit alone does not mend a node whose pods are seen to use the address.
        let is_in_use = wrong.clone().any(|other| other.setting.is_observed());
        let is_stale = finding.severity == Severity::Error
            || (!is_inside && echo.claim.value.iter().all(is_tenth_of_range));
        let fix = edit(echo, right.value)
            .filter(|_| model.services.is_some() && !is_in_use && echo.claim.value.len() == 1 && is_stale);

        let finding = finding
            .label(&echo.claim, format!("pods ask {given}"))
            .label(right, format!("puts the cluster's DNS at {}", right.value));
        let setting =
            if echo.setting == SettingName::PodNameserver { SettingName::KubeletDns } else { echo.setting };
        found.push(finding.help(format!("set {setting} to {}", right.value)).fix(fix));
    }
    Ok(())
}

/// What kubeadm derives from some other service range, as opposed to a nameserver of the user's own.
fn is_tenth_of_range(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            address.octets().ends_with(&[0, 10]) && !address.octets().starts_with(&[192, 168])
        }
        IpAddr::V6(address) => address.segments()[7] == 10,
    }
}

fn edit(echo: &ComponentSetting<Vec<IpAddr>>, right: IpAddr) -> Option<Fix> {
    let added =
        || Fix::Arguments { span: echo.claim.origin.span, text: format!("-KubeDnsServiceIP {right}") };
    echo.claim.replaced_by(right).or_else(|| (echo.setting == SettingName::StartDns).then(added))
}
