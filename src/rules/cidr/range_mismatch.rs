use crate::model::{Pool, default_services};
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
        for given in model.service_range_settings() {
            if !given.claim.value.iter().all(|range| services.value.trunc().iter().contains(&range.trunc())) {
                found.push(mismatch(
                    Severity::Error,
                    given,
                    "service",
                    &services.with(services.value.to_string()),
                ));
            }
        }
    }
    let first_pool = model.pools.first().ok_or(MissingFact::PodRange)?;
    found.extend(stale_bridge(model));
    found.extend(model.pod_range_settings().filter_map(|given| pod_range(model, given, first_pool)));
    Ok(())
}

fn pod_range(model: &Model, given: &ComponentSetting<Ranges>, first_pool: &Pool) -> Option<Finding> {
    let ranges = &given.claim.value;
    // Where it repeats podSubnet, the fault is the CNI's pool, which another rule reports.
    let repeats_kubeadm = model.pods.value().is_some_and(|pods| pods.trunc() == ranges.trunc());
    // Likewise where flanneld only wrote down the network that it was given.
    let repeats_flannel = given.setting.is_observed()
        && model.flannel().networks().any(|network| network.value == ranges.first());
    if repeats_kubeadm || repeats_flannel {
        return None;
    }
    let mut pools =
        model.pools.iter().filter(|pool| ranges.of(pool.range.value.family()).is_some()).peekable();
    let pool = match pools.peek() {
        Some(_) => pools.find(|pool| !ranges.covers(&pool.range.value))?,
        None => first_pool,
    };
    let severity = match given.setting {
        SettingName::ProxyRange
        | SettingName::ProxyRangeFlag
        | SettingName::ControllerRange
        | SettingName::FlannelEnvironment
        | SettingName::FlannelLog => Severity::Warning,
        _ => Severity::Error,
    };
    Some(mismatch(severity, given, "pod", &pool.range.with(pool.range.value.to_string())))
}

/// The bridge keeps its address through `kubeadm reset`, and the plugin will not change it.
fn stale_bridge(model: &Model) -> Option<Finding> {
    let network = model.flannel().networks().find(|network| network.value.addr().is_ipv4())?;
    let is_current = |address: &IpAddr| network.value.contains(address) || model.pools_hold(*address);
    let mut addresses = model.hosts().addresses();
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
    given: &ComponentSetting<Ranges>,
    what: &str,
    right: &Claim<String>,
) -> Finding {
    Finding::new(
        severity,
        format!("{} is {}, not the cluster's {what} range {}", given.setting, given.claim.value, right.value),
    )
    .label(&given.claim, format!("takes {} for the {what} range", given.claim.value))
    .label(right, format!("the cluster's {what} range"))
    .help(match given.setting {
        SettingName::FlannelEnvironment | SettingName::FlannelLog => {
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
