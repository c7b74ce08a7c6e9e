//! The flags of a component that runs, from its command line or its static pod.

use std::net::IpAddr;

use super::kube_proxy::read_proxy_flags;
use super::kubelet::read_kubelet_flags;
use crate::claims::{Claim, ComponentSetting, EtcdMember, Network, NetworkKind, Setting, SettingName};
use crate::read::{FileKind, NamedValues, Reader};
use crate::values::Endpoint;

/// Reads the flags of a component that runs, and tells what they were if any was of interest.
pub fn read_component_flags(reader: &mut Reader, program: &str, flags: &NamedValues) -> Option<FileKind> {
    let has = |names: &[&str]| names.iter().any(|name| flags.get(name).is_present());
    match program {
        "kubelet"
            if has(&[
                "cluster-dns",
                "cluster-domain",
                "resolv-conf",
                "max-pods",
                "pod-cidr",
                "node-ip",
                "cgroup-driver",
                "fail-swap-on",
                "feature-gates",
            ]) =>
        {
            read_kubelet_flags(reader, flags, false);
            if let Some(own) = reader.claim::<Vec<IpAddr>>(flags.get("node-ip")) {
                let kind = NetworkKind::Server("the kubelet's node-ip");
                let addresses = own.value.iter().filter(|address| !address.is_unspecified());
                reader
                    .claims
                    .networks
                    .extend(addresses.map(|address| Network::address(&own.with(*address), kind.clone())));
            }
            Some(FileKind::Kubelet)
        }
        "kube-proxy" if has(&["cluster-cidr", "proxy-mode"]) => {
            read_proxy_flags(reader, flags);
            Some(FileKind::KubeProxy)
        }
        "kube-apiserver" => {
            let port = reader.lenient(flags.get("secure-port")).into_claim();
            reader.claims.api_ports.extend(port.map(Setting::Set));
            let own = reader.lenient::<IpAddr>(flags.get("advertise-address")).into_claim();
            let own = own.filter(|own| !own.value.is_unspecified());
            reader
                .claims
                .networks
                .extend(own.map(|own| Network::address(&own, NetworkKind::Server("the API server"))));
            let services = ComponentSetting::of(
                reader.claim(flags.get("service-cluster-ip-range")),
                SettingName::ApiServerRange,
            )?;
            reader.claims.service_range_settings.push(services);
            Some(FileKind::Workload)
        }
        "kube-controller-manager" if reader.is_true(flags.get("allocate-node-cidrs")) => {
            let pods =
                ComponentSetting::of(reader.claim(flags.get("cluster-cidr")), SettingName::ControllerRange)?;
            reader.claims.pod_range_settings.push(pods);
            Some(FileKind::Workload)
        }
        // Every controller manager has a kubeconfig, so a list without one was cut short.
        "kube-controller-manager" if has(&["kubeconfig"]) => {
            let allocates = reader.lenient(flags.get("allocate-node-cidrs"));
            let off = allocates.or_default(false, "the controller manager")?;
            reader.claims.idle_allocators.push(off.origin.span);
            Some(FileKind::Workload)
        }
        "etcd" => {
            let name = reader.lenient(flags.get("name")).into_claim()?.value;
            let hosts = |flag| {
                let urls = reader.lenient::<String>(flags.get(flag)).into_claim();
                let secure = |urls: &Claim<String>| {
                    let each = urls.value.split(',').filter(|url| url.starts_with("https:"));
                    each.filter_map(|url| Some(urls.with(Endpoint::from_url(url).ok()?.host))).collect()
                };
                urls.as_ref().map(secure).unwrap_or_default()
            };
            let member = EtcdMember {
                name,
                for_clients: hosts("advertise-client-urls"),
                for_peers: hosts("initial-advertise-peer-urls"),
            };
            reader.claims.etcd_members.push(member);
            Some(FileKind::Workload)
        }
        _ => None,
    }
}
