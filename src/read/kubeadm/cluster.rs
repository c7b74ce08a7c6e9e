//! `ClusterConfiguration`, and `MasterConfiguration` before it.

use super::sans::{self, Case};
use crate::claims::{
    ApiServerFlags, Claim, ClusterConfig, Consumer, ControllerFlags, Etcd, Form, LocalEtcd, NodeClaim,
    ProxyMode, Setting,
};
use crate::read::{NamedValues, Reader};
use crate::releases::kubernetes::KubeadmApi;
use crate::tree::{Field, Node};
use crate::values::{DnsName, Endpoint, FromText, Ranges};

/// Whether this document only sets up a member of an external etcd, as kubeadm's guide has it.
pub fn is_etcd_host(root: &Node) -> bool {
    let flags = NamedValues(root.at("etcd.local.extraArgs"));
    let cluster_keys = ["networking", "controlPlaneEndpoint", "apiServer", "controllerManager"];
    flags.get("initial-cluster").is_present() && !cluster_keys.iter().any(|key| root.at(key).is_present())
}

pub fn read(
    reader: &mut Reader,
    root: &Node,
    api: Option<Claim<KubeadmApi>>,
    first_node: Option<&NodeClaim>,
    form: Form,
) {
    let Some(at) = root.field().place() else { return };
    let is_alpha = api.as_ref().is_some_and(|api| api.value < KubeadmApi::V1beta1);
    let by_age = |current, alpha| if is_alpha { alpha } else { current };
    let api_server = NamedValues(root.at(by_age("apiServer.extraArgs", "apiServerExtraArgs")));
    let controller =
        NamedValues(root.at(by_age("controllerManager.extraArgs", "controllerManagerExtraArgs")));
    let document = Some(root.span).filter(|_| !reader.is_planned);
    let sans_key = by_age("apiServer.certSANs", "apiServerCertSANs");
    if let Some(disabled) =
        reader.lenient::<bool>(root.at("proxy.disabled")).claim().filter(|flag| flag.value)
    {
        reader.claims.proxy_modes.push(disabled.with(ProxyMode::None));
    }
    let config = ClusterConfig {
        at,
        form,
        name: reader.lenient(root.at("clusterName")).value().cloned().filter(|name| name != "kubernetes"),
        version: reader.lenient(root.at("kubernetesVersion")),
        pod_subnet: ranges(reader, root.at("networking.podSubnet")),
        service_subnet: ranges(reader, root.at("networking.serviceSubnet")),
        domain: domain(reader, root.at("networking.dnsDomain")),
        endpoint: endpoint(reader, root.at("controlPlaneEndpoint").or(root.at("api.controlPlaneEndpoint"))),
        dual_stack_gate: reader.lenient(root.at("featureGates.IPv6DualStack")),
        gates: gates(reader, root.at("featureGates")),
        node_name: first_node.and_then(|node| node.name.clone()).into(),
        advertise: match first_node {
            Some(node) => node.advertise.clone(),
            None => Setting::Unknown,
        },
        api_sans: sans::read(reader, root.at(sans_key), sans_key, document, Case::Any),
        api_server: api_server_flags(reader, &api_server),
        controller: controller_flags(reader, &controller),
        etcd: etcd(reader, root, api.as_ref().map(|api| api.value)),
        api,
    };
    reader.claims.clusters.push(config);
}

fn gates(reader: &Reader, map: Field) -> Vec<Claim<String>> {
    let known = map.entries().iter().filter(|entry| is_gate_name(reader, &entry.key));
    known.map(|entry| Claim::new(entry.key.clone(), entry.key_span)).collect()
}

/// Whether this is a name, and not something that is still to be filled in.
pub fn is_gate_name(reader: &Reader, text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric()) && !reader.is_placeholder(text)
}

/// What kubeadm assumes when it is given an `InitConfiguration` alone.
pub fn imply(reader: &mut Reader, first_node: &NodeClaim) {
    let mut empty = Node::empty_map(first_node.at);
    empty.child_mut("", first_node.at);
    let known = reader.claims.clusters.len();
    read(reader, &empty, None, Some(first_node), Form::File);
    for config in &mut reader.claims.clusters[known..] {
        // There is no document to which a fix could add.
        config.api_sans.document = None;
        config.etcd = Etcd::Unknown;
    }
}

pub fn api_server_flags(reader: &mut Reader, flags: &NamedValues) -> ApiServerFlags {
    if flags.get("secure-port").is_present() {
        reader.claims.api_ports.push(reader.lenient(flags.get("secure-port")));
    }
    ApiServerFlags {
        service_range: reader.setting(flags.get("service-cluster-ip-range")),
        advertise: reader.setting(flags.get("advertise-address")),
        etcd_servers: urls(reader, flags.get("etcd-servers")),
    }
}

pub fn controller_flags(reader: &mut Reader, flags: &NamedValues) -> ControllerFlags {
    ControllerFlags {
        cluster_cidr: reader.setting(flags.get("cluster-cidr")),
        service_range: reader.setting(flags.get("service-cluster-ip-range")),
        allocates: reader.lenient(flags.get("allocate-node-cidrs")),
        mask: reader.setting(flags.get("node-cidr-mask-size")),
        mask_v4: reader.setting(flags.get("node-cidr-mask-size-ipv4")),
        mask_v6: reader.setting(flags.get("node-cidr-mask-size-ipv6")),
    }
}

pub fn ranges(reader: &mut Reader, field: Field) -> Setting<Ranges> {
    reader.checked(field, Consumer::General, |text| match Ranges::read(text)? {
        ranges if text.contains(' ') => {
            Err(format!("kubeadm allows no space around a range: write {ranges}"))
        }
        ranges => Ok(ranges),
    })
}

/// Refuses the spellings of a name that kubeadm does.
fn strict_name(text: &str) -> Result<(), String> {
    let name = text.trim().split(':').next().unwrap_or_default();
    if name.ends_with('.') || name.bytes().any(|b| b.is_ascii_uppercase()) {
        return Err(format!("kubeadm wants a name in lower case without a final dot, not `{name}`"));
    }
    Ok(())
}

pub fn domain(reader: &mut Reader, field: Field) -> Setting<DnsName> {
    reader.checked(field, Consumer::General, |text| {
        DnsName::read(text).and_then(|name| strict_name(text).map(|()| name))
    })
}

pub fn endpoint(reader: &mut Reader, field: Field) -> Setting<Endpoint> {
    let setting = reader.checked(field, Consumer::Endpoint, |text| {
        let endpoint = Endpoint::read(text)?;
        endpoint.host.name().map_or(Ok(()), |_| strict_name(text)).map(|()| endpoint)
    });
    reader.claims.written_endpoints.extend(setting.claim().cloned());
    // An address that has swallowed its port is not the one that was meant.
    setting.and_then(|endpoint| endpoint.with_lost_brackets().is_none().then_some(endpoint))
}

/// A list of URLs with commas between them. `initial-cluster` puts a `name=` in front of each.
fn urls(reader: &Reader, field: Field) -> Setting<Vec<Endpoint>> {
    reader.keyword(field, |text| text.split(',').map(|url| Endpoint::from_url(url.trim()).ok()).collect())
}

fn etcd(reader: &mut Reader, root: &Node, api: Option<KubeadmApi>) -> Etcd {
    let is_flat = api == Some(KubeadmApi::V1alpha1);
    let endpoints = root.at(if is_flat { "etcd.endpoints" } else { "etcd.external.endpoints" });
    if endpoints.is_present() {
        let read_url = |url| {
            reader.checked(url, Consumer::Endpoint, |text| Endpoint::from_url(text.trim())).into_claim()
        };
        return Etcd::External(endpoints.items().filter_map(read_url).collect());
    }
    if is_flat || !endpoints.is_absent() {
        return Etcd::Unknown;
    }
    let flags = NamedValues(root.at("etcd.local.extraArgs"));
    let document = Some(root.span).filter(|_| !reader.is_planned);
    let mut list = |key| sans::read(reader, root.at(key), key, document, Case::Lower);
    let (server_sans, peer_sans) = (list("etcd.local.serverCertSANs"), list("etcd.local.peerCertSANs"));
    let may_skip =
        |flag| !flags.get(flag).is_absent() && reader.lenient(flags.get(flag)).value() != Some(&false);
    Etcd::Local(Box::new(LocalEtcd {
        server_sans,
        peer_sans,
        listen_clients: urls(reader, flags.get("listen-client-urls")),
        listen_peers: urls(reader, flags.get("listen-peer-urls")),
        advertise_clients: urls(reader, flags.get("advertise-client-urls")),
        advertise_peers: urls(reader, flags.get("initial-advertise-peer-urls")),
        initial_cluster: urls(reader, flags.get("initial-cluster")),
        may_skip_peer_check: may_skip("peer-skip-client-san-verification")
            || may_skip("experimental-peer-skip-client-san-verification"),
    }))
}
