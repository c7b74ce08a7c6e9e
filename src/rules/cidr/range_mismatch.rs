use crate::model::default_services;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/range-mismatch",
    severity: Severity::Error,
    summary: "Two files give different pod ranges or service ranges.",
    symptom: "Traffic to Services or between pods is translated or routed wrongly, on some nodes only.",
    explanation: "kube-proxy, Windows scripts, Calico and each kubeadm file repeat the cluster's ranges, and \
                  each acts on its own copy. A script parameter that is left out counts with the script's \
                  default. kube-proxy uses its copy only to decide what to masquerade, so there a wider \
                  range is fine, and a wrong one is a warning. A cni0 bridge that is left from another range \
                  draws a warning.",
    evidence: Evidence::Read("kube-proxy, and Microsoft's start.ps1"),
    example: Example {
        files: &[kubeadm(
            "networking: {podSubnet: 10.244.0.0/16}\n---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nclusterCIDR: 10.32.0.0/16",
        )],
        wrong: "10.32.0.0/16",
        right: "10.244.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    if let Some(first) = model.config() {
        for other in model.definitions().filter(|other| other.at.file != first.at.file) {
            let services =
                |config: &ClusterConfig| config.services().or_default(default_services(), "kubeadm");
            found.extend(between_definitions("pod", first.pods().into_claim(), other.pods().into_claim()));
            found.extend(between_definitions("service", services(first), services(other)));
        }
    }
    if let Some(services) = &model.services {
        for echo in model.all(|claims| &claims.service_range_settings) {
            if !echo.claim.value.iter().all(|range| services.value.trunc().iter().contains(&range.trunc())) {
                found.push(mismatch(
                    Severity::Error,
                    echo,
                    "service",
                    &services.with(services.value.to_string()),
                ));
            }
        }
    }
    let first_pool = model.pools.first().ok_or(MissingFact::PodRange)?;
    found.extend(stale_bridge(model));
    for echo in model.all(|claims| &claims.pod_range_settings) {
        // Where it repeats podSubnet, the fault is the CNI's pool, which another rule reports.
        // Likewise where flanneld only wrote down the network that it was given.
        let is_flannels = model
            .all(|claims| &claims.flannel_nets)
            .flat_map(FlannelNet::networks)
            .any(|network| network.value == echo.claim.value.first());
        if model.pods.value().is_some_and(|pods| pods.trunc() == echo.claim.value.trunc())
            || (echo.setting.is_observed() && is_flannels)
        {
            continue;
        }
        let mut pools = model
            .pools
            .iter()
            .filter(|pool| echo.claim.value.of(pool.range.value.family()).is_some())
            .peekable();
        let has_no_family = pools.peek().is_none();
        let uncovered = pools
            .find(|pool| !echo.claim.value.covers(&pool.range.value))
            .or(has_no_family.then_some(first_pool));
        if let Some(pool) = uncovered {
            let severity = if matches!(
                echo.setting,
                SettingName::ProxyRange
                    | SettingName::ProxyRangeFlag
                    | SettingName::ControllerRange
                    | SettingName::FlannelEnvironment
            ) {
                Severity::Warning
            } else {
                Severity::Error
            };
            found.push(mismatch(severity, echo, "pod", &pool.range.with(pool.range.value.to_string())));
        }
    }
    Ok(())
}

/// The bridge keeps its address through `kubeadm reset`, and the plugin will not change it.
fn stale_bridge(model: &Model) -> Option<Finding> {
    let network = model
        .all(|claims| &claims.flannel_nets)
        .flat_map(FlannelNet::networks)
        .find(|network| network.value.addr().is_ipv4())?;
    let is_current = |address: &IpAddr| {
        network.value.contains(address) || model.pools.iter().any(|pool| pool.range.value.contains(address))
    };
    let mut addresses = model.all(|claims| &claims.hosts).flat_map(HostView::addresses);
    let (own, _) = addresses.find(|(own, device)| {
        *device == Some("cni0") && own.value.addr().is_ipv4() && !is_current(&own.value.addr())
    })?;
    let finding = Finding::warning(format!(
        "cni0 has the address {}, outside the pod range, which breaks unless it has been removed since",
        own.value
    ))
    .symptom("Pods stay in ContainerCreating: \"cni0 already has an IP address different from …\".");
    Some(
        finding
            .label(&own, "left from another range")
            .label(network, "flannel's network")
            .help("run `ip link delete cni0` on that node"),
    )
}

fn mismatch(
    severity: Severity,
    echo: &ComponentSetting<Ranges>,
    what: &str,
    right: &Claim<String>,
) -> Finding {
    Finding::new(
        severity,
        format!("{} is {}, not the cluster's {what} range {}", echo.setting, echo.claim.value, right.value),
    )
    .label(&echo.claim, format!("takes {} for the {what} range", echo.claim.value))
    .label(right, format!("the cluster's {what} range"))
    .help(match echo.setting {
        SettingName::FlannelEnvironment => {
            format!("set Network to {} in flannel's net-conf.json, and restart its pods", right.value)
        }
        setting => format!("set {setting} to {}", right.value),
    })
}

fn between_definitions(
    what: &str,
    first: Option<Claim<Ranges>>,
    other: Option<Claim<Ranges>>,
) -> Option<Finding> {
    let (first, other) =
        first.zip(other).filter(|(first, other)| first.value.trunc() != other.value.trunc())?;
    let finding = Finding::error(format!(
        "one file of this cluster has the {what} range {}, and another {}",
        other.value, first.value
    ));
    Some(
        finding
            .label(&other, format!("{} here", other.value))
            .label(&first, format!("{} here", first.value))
            .help(format!("write {} in both", first.value)),
    )
}
