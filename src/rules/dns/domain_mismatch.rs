use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/domain-mismatch",
    severity: Severity::Error,
    summary: "Two files give different cluster domains.",
    symptom: "Service names do not resolve: pods search one domain, and CoreDNS serves another.",
    explanation: "The kubelet builds each pod's search list from its clusterDomain, and CoreDNS answers for \
        the zones of its kubernetes plugin. kubeadm only warns when the kubelet's differs from \
        dnsDomain.",
    evidence: Evidence::Read("kubeadm's componentconfigs, and CoreDNS's kubernetes plugin"),
    example: Example {
        files: &[kubeadm(
            "networking: {dnsDomain: prod.internal}\n---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDomain: cluster.local",
        )],
        wrong: "cluster.local",
        right: "prod.internal",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let echoes = || model.echoes(|claims| &claims.cluster_domain_settings);
    let from_kubelet = || {
        echoes()
            .find(|echo| matches!(echo.setting, SettingName::KubeletDomain | SettingName::KubeletDomainFlag))
            .or_else(|| {
                echoes().find(|echo| {
                    matches!(echo.setting, SettingName::WindowsDomainFlag | SettingName::PodSearch)
                })
            })
            .and_then(|echo| Some(echo.claim.with(echo.claim.value.first()?.clone())))
    };
    let domain = model
        .domain
        .clone()
        .or_else(|| from_kubelet().filter(|_| model.config().is_none()))
        .ok_or(MissingFact::Domain)?;
    let of_definitions =
        model.definitions().filter(|config| config.at.file != domain.origin.span.file).filter_map(|config| {
            let own = config.domain.or_default(DnsName::cluster_local(), "kubeadm")?;
            ComponentSetting::of(Some(own.with(vec![own.value.clone()])), SettingName::OtherDefinitionDomain)
        });
    // CoreDNS may serve a second domain beside the cluster's, and a kubelet may use that one.
    let served = echoes()
        .filter(|echo| echo.setting == SettingName::CoreDnsZone && echo.claim.value.contains(&domain.value))
        .flat_map(|echo| &echo.claim.value)
        .collect_vec();
    let is_wrong = |echo: &ComponentSetting<Vec<DnsName>>| {
        !echo.claim.value.iter().any(|name| *name == domain.value || served.contains(&name))
    };
    let wrong = echoes().cloned().chain(of_definitions).filter(is_wrong).collect_vec();
    // A pod's output only repeats what some file told it.
    let are_all_observed = wrong.iter().all(|echo| echo.setting.is_observed());
    for echo in wrong.iter().filter(|echo| are_all_observed || !echo.setting.is_observed()) {
        let setting = if echo.setting.is_observed() { SettingName::KubeletDomain } else { echo.setting };
        let given = listed(&echo.claim.value);
        let finding = Finding::error(format!(
            "{} is {given}, and the cluster domain is {}",
            echo.setting, domain.value
        ));
        found.push(
            finding
                .label(&echo.claim, format!("uses {given}"))
                .label(&domain, "the cluster domain")
                .help(format!("set {setting} to {}", domain.value)),
        );
    }
    Ok(())
}
