//! The variables and settings files from which Windows set-up scripts take the cluster's ranges.

use crate::claims::{ComponentSetting, SettingName};
use crate::read::Reader;
use crate::tree::{Field, Node};

const NAMES: [&str; 3] = ["K8S_SERVICE_CIDR", "DNS_NAME_SERVERS", "KUBE_NETWORK"];

/// Tells whether the map sets any of them.
pub fn read(reader: &mut Reader, variables: Field) -> bool {
    let [services, dns, network] = NAMES.map(|name| variables.get(name));
    let Some(first) = services.or(dns).or(network).node() else { return false };
    // Calico takes the network's name as a pattern.
    let network = reader.lenient::<String>(network).into_claim().filter(|name| !name.value.contains('*'));
    let (services, dns) = (reader.claim(services), reader.claim(dns));
    reader
        .claims
        .service_range_settings
        .extend(ComponentSetting::of(services, SettingName::CalicoVariableServices));
    reader.claims.cluster_dns_settings.extend(ComponentSetting::of(dns, SettingName::CalicoVariableDns));
    reader.claims.hns_names.extend(ComponentSetting::of(network, SettingName::NetworkVariable));
    reader.claims.windows_signs.push(first.span.into());
    true
}

/// The settings file of `KubeCluster.ps1`. Tells whether this was one.
pub fn read_kube_cluster(reader: &mut Reader, root: &Node) -> bool {
    let network = root.at("Kubernetes.Network");
    let Some(at) = network.get("ClusterCidr").node().filter(|_| root.at("Cni").is_present()) else {
        return false;
    };
    let (pods, services) =
        (reader.claim(network.get("ClusterCidr")), reader.claim(network.get("ServiceCidr")));
    reader.saw(crate::read::FileKind::HostConfig);
    reader.claims.pod_range_settings.extend(ComponentSetting::of(pods, SettingName::KubeClusterPods));
    reader
        .claims
        .service_range_settings
        .extend(ComponentSetting::of(services, SettingName::KubeClusterServices));
    reader.claims.windows_signs.push(at.span.into());
    true
}
