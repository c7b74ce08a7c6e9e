//! kubeadm's documents.

use itertools::Itertools;
use serde_json::json;

use super::cni::CniPlan;
use super::documents::{Merger, add_flag, fixed, fixed_text, object, soft};
use super::node_files::{self, NodeFile};
use super::sans::{SanPlan, to_list};
use super::settings::{Machine, Settings};
use super::windows::{self, WindowsRoute};
use crate::claims::{Claim, Os, ProxyMode, Role};
use crate::releases::cni::{CniKind, default_node_mask};
use crate::releases::kubernetes::{self, KUBE_PROXY_API, KUBELET_API, KubeadmApi};
use crate::releases::ports;
use crate::source::Span;
use crate::spec::VirtualIpHolder;
use crate::tree::{Field, Node};
use crate::values::{Family, HasFamily, Net};

/// What stands in `join.yaml` for the secrets that `join.sh` supplies.
const TOKEN_SLOT: &str = "${KUBEADM_TOKEN}";
const CA_HASH_SLOT: &str = "${KUBEADM_CA_CERT_HASH}";
const KEY_SLOT: &str = "${KUBEADM_CERTIFICATE_KEY}";
const KUBELET_FLAGS: &str = "nodeRegistration.kubeletExtraArgs";
const CONTROLLER_FLAGS: &str = "controllerManager.extraArgs";

fn document(settings: &Settings, kind: &str, at: Span) -> Node {
    object(&settings.api.api_version(), kind, at)
}

pub fn cluster_documents(
    settings: &Settings,
    sans: &SanPlan,
    cni: Option<&CniPlan>,
    files: &[NodeFile],
    merger: &mut Merger,
) -> Vec<Node> {
    let passed = |document| settings.root.at("passThrough").get(document);
    let first_passed = settings.first().map_or(Field::Unknown, |first| first.field.at("passThrough.kubeadm"));
    let mut documents = vec![
        merger.finish_kubeadm(init(settings, cni), &[passed("init"), first_passed]),
        merger.finish_kubeadm(cluster(settings, sans, cni), &[passed("cluster")]),
        merger.finish_kubeadm(kubelet(settings), &[passed("kubelet")]),
    ];
    node_files::add_mounts(&mut documents[1], files);
    if settings.has_kube_proxy() {
        documents.push(merger.finish_kubeadm(kube_proxy(settings), &[passed("kubeProxy")]));
    }
    documents
}

fn init(settings: &Settings, cni: Option<&CniPlan>) -> Node {
    let mut init = document(
        settings,
        "InitConfiguration",
        settings.first().map_or(settings.origin("name").span, |first| first.at),
    );
    if let Some(first) = settings.first() {
        init.put("localAPIEndpoint.advertiseAddress", fixed_text(first.address()));
        register(&mut init, settings, cni, first, &format!("nodes/{}/patches", first.name()));
    }
    init.put("localAPIEndpoint.bindPort", fixed(settings.api_port.value, &settings.api_port));
    if !settings.has_kube_proxy() && settings.api >= KubeadmApi::V1beta3 {
        init.put("skipPhases", fixed(json!(["addon/kube-proxy"]), settings.origin("kubernetes.kubeProxy")));
    }
    init
}

fn register(
    document: &mut Node,
    settings: &Settings,
    cni: Option<&CniPlan>,
    machine: &Machine,
    patches: &str,
) {
    document.put("nodeRegistration.name", fixed(machine.name().as_str(), machine.at));
    let is_windows = machine.node.os == Os::Windows;
    let route = WindowsRoute::new(settings, cni);
    if is_windows {
        document.put("nodeRegistration.criSocket", soft(route.cri_socket(settings), machine.origin("os")));
    }
    let takes_both =
        settings.pods.value.is_dual() && settings.release() >= kubernetes::SIZE_CHECKS && !is_windows;
    let node_ip =
        machine.addresses.iter().take(if takes_both { 2 } else { 1 }).map(|address| address.value).join(",");
    add_flag(document, KUBELET_FLAGS, "node-ip", fixed(node_ip, machine.origin("address")));
    if let Some(pods) = machine.node.max_pods {
        add_flag(document, KUBELET_FLAGS, "max-pods", fixed(pods, machine.origin("maxPods")));
    } else if let Some(pods) = windows::pod_limit(settings, cni).filter(|_| is_windows) {
        add_flag(
            document,
            KUBELET_FLAGS,
            "max-pods",
            soft(pods, machine.origin("os")).noted("a Windows node has one Calico block"),
        );
    }
    if machine.field.at("passThrough.kubelet").is_present()
        && settings.release() >= kubernetes::KUBELET_PATCHES
    {
        document.put("patches.directory", fixed(patches, machine.origin("passThrough.kubelet")));
    }
}

/// What the cluster's document and an etcd node's have in common.
fn versioned(settings: &Settings, at: Span) -> Node {
    let mut cluster = document(settings, "ClusterConfiguration", at);
    cluster.put("clusterName", fixed(settings.spec.name.0.0.as_str(), settings.origin("name")));
    cluster.put(
        "kubernetesVersion",
        fixed(format!("v{}", settings.version), settings.origin("kubernetes.version")),
    );
    if let Some(mirror) = &settings.spec.image_mirror {
        cluster.put("imageRepository", fixed(mirror.0.0.as_str(), settings.origin("imageMirror")));
    }
    cluster
}

fn cluster(settings: &Settings, sans: &SanPlan, cni: Option<&CniPlan>) -> Node {
    let mut cluster = versioned(settings, settings.origin("name").span);
    if let Some(endpoint) = &settings.endpoint {
        cluster.put("controlPlaneEndpoint", fixed_text(endpoint));
    }
    cluster.put("networking.podSubnet", fixed_text(&settings.pods));
    cluster.put("networking.serviceSubnet", fixed_text(&settings.services));
    cluster.put("networking.dnsDomain", fixed_text(&settings.domain));
    let is_dual = settings.pods.value.is_dual() || settings.services.value.is_dual();
    if is_dual && settings.release() < kubernetes::DUAL_STACK {
        cluster.put("featureGates.IPv6DualStack", fixed(true, &settings.pods));
    }
    if let Some(list) = to_list(&sans.api_server) {
        cluster.put("apiServer.certSANs", list);
    }
    node_masks(&mut cluster, settings, cni.is_some_and(|cni| cni.kind == CniKind::Calico));
    match (settings.etcd_role(), &settings.spec.etcd) {
        (Some(Role::ControlPlane), _) => local_etcd(&mut cluster, sans),
        (_, Some(etcd)) => {
            let places = settings.root.at("etcd.endpoints").items().filter_map(Field::place);
            external_etcd(
                &mut cluster,
                etcd.endpoints.iter().zip(places).map(|(url, place)| Claim::new(url.url.clone(), place)),
            );
        }
        _ => external_etcd(
            &mut cluster,
            settings
                .with_role(Role::Etcd)
                .map(|member| member.address().with(member.url(ports::ETCD_CLIENTS))),
        ),
    }
    if !settings.has_kube_proxy() && settings.api >= KubeadmApi::V1beta4 {
        cluster.put("proxy.disabled", fixed(true, settings.origin("kubernetes.kubeProxy")));
    }
    cluster
}

fn node_masks(cluster: &mut Node, settings: &Settings, has_own_blocks: bool) {
    let reads_families = settings.release() >= kubernetes::DUAL_STACK;
    let nodes = settings.machines.len() as u128;
    let fitting = |range: ipnet::IpNet| {
        default_node_mask(range.family()).clamp(range.prefix_len(), range.prefix_len().saturating_add(16))
    };
    let fits = |range: ipnet::IpNet| {
        fitting(range) == default_node_mask(range.family()) && range.blocks(fitting(range)) >= nodes
    };
    if has_own_blocks && reads_families && !settings.pods.value.iter().all(fits) {
        let off = soft("false", &settings.pods).noted("Calico hands out its own blocks");
        return add_flag(cluster, CONTROLLER_FLAGS, "allocate-node-cidrs", off);
    }
    for range in settings.pods.value.iter() {
        let family = range.family();
        let mask = match settings.node_mask(family) {
            Some(mask) if !has_own_blocks => fixed_text(&mask),
            _ if has_own_blocks && !fits(range) => soft(fitting(range), &settings.pods),
            // Left alone, an old kubeadm works out an IPv6 mask of its own.
            _ if family == Family::V6 && settings.release() < kubernetes::SIZE_CHECKS => {
                soft(default_node_mask(family), &settings.pods)
            }
            _ => continue,
        };
        let suffix =
            if reads_families || settings.pods.value.is_dual() { family.pick("-ipv4", "-ipv6") } else { "" };
        add_flag(cluster, CONTROLLER_FLAGS, &format!("node-cidr-mask-size{suffix}"), mask);
    }
}

fn local_etcd(cluster: &mut Node, sans: &SanPlan) {
    if let Some(list) = to_list(&sans.etcd) {
        cluster.put("etcd.local.serverCertSANs", list.clone());
        cluster.put("etcd.local.peerCertSANs", list);
    }
}

fn external_etcd(cluster: &mut Node, urls: impl Iterator<Item = Claim<String>>) {
    let at = cluster.span;
    urls.for_each(|url| cluster.path_mut("etcd.external.endpoints", url.origin.span).push(fixed_text(&url)));
    for (key, file) in [
        ("caFile", "etcd/ca.crt"),
        ("certFile", "apiserver-etcd-client.crt"),
        ("keyFile", "apiserver-etcd-client.key"),
    ] {
        cluster.put(&format!("etcd.external.{key}"), soft(format!("/etc/kubernetes/pki/{file}"), at));
    }
}

fn kubelet(settings: &Settings) -> Node {
    let mut kubelet = object(KUBELET_API, "KubeletConfiguration", settings.origin("name").span);
    // A node-local cache is a good reason to change this, and lint reports a bad one.
    kubelet.put("clusterDNS", soft(json!([settings.dns_address()]), &settings.services));
    kubelet.put("clusterDomain", fixed_text(&settings.domain));
    if let Some(pods) = settings.spec.kubernetes.max_pods {
        kubelet.put("maxPods", fixed(pods, settings.origin("kubernetes.maxPods")));
    }
    kubelet
}

fn kube_proxy(settings: &Settings) -> Node {
    let mut proxy = object(KUBE_PROXY_API, "KubeProxyConfiguration", settings.origin("name").span);
    proxy.put("clusterCIDR", fixed_text(&settings.pods));
    // kubeadm passes its own gates on only to a kube-proxy configuration that it makes itself.
    if settings.pods.value.is_dual() && settings.release() < kubernetes::DUAL_STACK {
        proxy.put("featureGates.IPv6DualStack", fixed(true, &settings.pods));
    }
    if let Some(mode) = settings.spec.kubernetes.kube_proxy.filter(|mode| *mode != ProxyMode::None) {
        proxy.put("mode", fixed(mode.to_string(), settings.origin("kubernetes.kubeProxy")));
    }
    let spec = settings.spec;
    let announces =
        spec.load_balancer.is_some() || spec.kubernetes.virtual_ip_holder == Some(VirtualIpHolder::KubeVip);
    if announces && spec.kubernetes.kube_proxy == Some(ProxyMode::Ipvs) {
        let strict = soft(true, settings.origin("kubernetes.kubeProxy"));
        proxy.put("ipvs.strictARP", strict.noted("or every node answers for an announced address"));
    }
    proxy
}

pub fn join_document(
    settings: &Settings,
    cni: Option<&CniPlan>,
    machine: &Machine,
    merger: &mut Merger,
) -> Node {
    let at = machine.at;
    let mut join = document(settings, "JoinConfiguration", at);
    if let Some(endpoint) = &settings.endpoint {
        join.put("discovery.bootstrapToken.apiServerEndpoint", fixed_text(endpoint));
    }
    join.put("discovery.bootstrapToken.token", fixed(TOKEN_SLOT, at));
    join.put("discovery.bootstrapToken.caCertHashes", fixed(json!([CA_HASH_SLOT]), at));
    register(&mut join, settings, cni, machine, "patches");
    if machine.node.role == Role::ControlPlane {
        join.path_mut("controlPlane", machine.origin("role").span);
        join.put("controlPlane.localAPIEndpoint.advertiseAddress", fixed_text(machine.address()));
        join.put(
            "controlPlane.localAPIEndpoint.bindPort",
            fixed(settings.api_port.value, &settings.api_port),
        );
        if settings.api.uploads_certificates() {
            join.put("controlPlane.certificateKey", fixed(KEY_SLOT, at));
        }
    }
    let (shared, own) = (settings.root.at("passThrough.join"), machine.field.at("passThrough.kubeadm"));
    if !settings.is_first(machine) {
        return merger.finish_kubeadm(join, &[shared, own]);
    }
    // The first node comes back as `kubeadm init` registered it. That section is all that the two kinds share.
    let mut passed = shared.node().cloned().unwrap_or_else(|| Node::empty_map(at));
    passed.remove("nodeRegistration");
    let registrations = [settings.root.at("passThrough.init"), own].map(|given| {
        let mut common = Node::empty_map(at);
        given.get("nodeRegistration").node().inspect(|own| common.put("nodeRegistration", (*own).clone()));
        common
    });
    // What clashes here alone keeps its typed value, and is no fault of the spec.
    Merger::new(settings.api)
        .finish_kubeadm(join, &[passed.field(), registrations[0].field(), registrations[1].field()])
}

pub fn etcd_documents(
    settings: &Settings,
    sans: &SanPlan,
    machine: &Machine,
    merger: &mut Merger,
) -> Vec<Node> {
    let mut init = document(settings, "InitConfiguration", machine.at);
    init.put("nodeRegistration.name", fixed(machine.name().as_str(), machine.at));
    init.put("localAPIEndpoint.advertiseAddress", fixed_text(machine.address()));
    let mut cluster = versioned(settings, machine.at);
    local_etcd(&mut cluster, sans);
    let members = settings
        .with_role(Role::Etcd)
        .map(|member| format!("{}={}", member.name(), member.url(ports::ETCD_PEERS)))
        .join(",");
    add_flag(&mut cluster, "etcd.local.extraArgs", "initial-cluster", fixed(members, machine.at));
    add_flag(&mut cluster, "etcd.local.extraArgs", "initial-cluster-state", soft("new", machine.at));
    vec![
        merger.finish_kubeadm(init, &[machine.field.at("passThrough.kubeadm")]),
        merger.finish_kubeadm(cluster, &[settings.root.at("passThrough.etcd")]),
    ]
}

pub fn kubelet_patch(machine: &Machine, merger: &mut Merger) -> Option<Node> {
    let passed = machine.field.at("passThrough.kubelet");
    let mut patch = object(KUBELET_API, "KubeletConfiguration", passed.node()?.span);
    if let Some(pods) = machine.node.max_pods {
        patch.put("maxPods", fixed(pods, machine.origin("maxPods")));
    }
    merger.merge(&mut patch, passed);
    Some(patch)
}
