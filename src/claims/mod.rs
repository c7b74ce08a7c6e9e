//! What one file says about a cluster, each statement with its place.

mod api_path;
mod cgroups;
mod cni;
mod cni_text;
mod component_setting;
mod dns;
mod firewall;
mod host_state;
mod hosts;
mod kubeadm;
mod kubeadm_text;
mod logs;
mod nodes;
mod peers;
mod setting;
mod spec;
mod status;
mod text;
mod tls;
mod windows;
mod workload;

use std::net::IpAddr;

use ipnet::IpNet;

pub use api_path::*;
pub use cgroups::*;
pub use cni::*;
pub use cni_text::*;
pub use component_setting::{ComponentSetting, SettingName};
pub use dns::*;
pub use firewall::*;
pub use host_state::*;
pub use hosts::*;
pub use kubeadm::*;
pub use kubeadm_text::*;
pub use logs::*;
pub use nodes::*;
pub use peers::*;
pub use setting::{Claim, Setting};
pub use spec::*;
pub use status::*;
pub use text::*;
pub use tls::*;
pub use windows::*;
pub use workload::*;

use crate::finding::{Finding, Origin};
use crate::source::{FileId, Span};
use crate::values::{DnsName, Endpoint, Ranges, Version};

/// How a statement relates to the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// A spec asks for it.
    Declared,
    /// A file or a command sets it.
    #[default]
    Configured,
    /// A running cluster or host printed it.
    Observed,
}

#[derive(Default)]
pub struct Claims {
    pub standing: Standing,
    /// The real file that gives the document.
    pub file: Option<FileId>,
    pub defects: Vec<(Defect, Finding)>,
    pub specs: Vec<SpecOutline>,
    /// The names of files that stand beside several clusters, and belong to none.
    pub unpaired_files: Vec<Claim<String>>,

    pub saved_texts: Vec<SavedText>,
    pub syntax_faults: Vec<SyntaxFault>,
    pub refused_values: Vec<RefusedValue>,
    pub lookalike_flags: Vec<LookalikeFlag>,

    pub kubeadm_files: Vec<KubeadmFile>,
    pub kubeadm_documents: Vec<KubeadmDocument>,
    pub kindless_documents: Vec<KindlessDocument>,
    pub kubeadm_flags: Vec<KubeadmFlags>,
    /// Control-plane endpoints, before any port is added.
    pub written_endpoints: Vec<Claim<Endpoint>>,
    pub unusable_sans: Vec<UnusableSan>,

    pub clusters: Vec<ClusterConfig>,
    /// Controller managers that run without `--allocate-node-cidrs`.
    pub idle_allocators: Vec<Span>,
    pub nodes: Vec<NodeClaim>,
    /// The `podCIDR` of nodes that run.
    pub node_blocks: Vec<Claim<IpNet>>,
    /// Commands that give a node its `podCIDR` by hand.
    pub block_patches: Vec<Span>,
    /// The arguments of `kubectl taint`, where it keeps pods off.
    pub taints: Vec<String>,
    /// The control plane's version, as a command printed it.
    pub versions: Vec<Claim<Version>>,
    pub kubelets: Vec<Kubelet>,
    pub kubelet_cgroups: Vec<KubeletCgroups>,
    pub containerds: Vec<Containerd>,
    pub proxy_modes: Vec<Claim<ProxyMode>>,
    pub secrets: Vec<Claim<Secret>>,
    /// Every flag of each `kubeadm init` line, for import.
    pub init_flags: Vec<(String, Claim<String>)>,

    pub pod_range_settings: Vec<ComponentSetting<Ranges>>,
    pub service_range_settings: Vec<ComponentSetting<Ranges>>,
    pub cluster_dns_settings: Vec<ComponentSetting<Vec<IpAddr>>>,
    pub cluster_domain_settings: Vec<ComponentSetting<Vec<DnsName>>>,

    pub networks: Vec<Network>,
    /// Where Docker may put networks that it has yet to make.
    pub docker_pools: Vec<Claim<IpNet>>,
    pub nats: Vec<Nat>,
    pub connections: Vec<Connection>,
    pub hosts: Vec<HostView>,
    /// The time of each log's last line.
    pub times: Vec<Claim<crate::values::Moment>>,
    /// Scripts that turn forwarding on, and say nothing of `br_netfilter`.
    pub forwarding_alone: Vec<Span>,
    /// Places that let a kubelet run with swap on, or may.
    pub swap_tolerances: Vec<Span>,
    pub virtual_ips: Vec<Claim<IpAddr>>,
    /// The entries of `NO_PROXY`, where a proxy is set beside it.
    pub proxy_bypasses: Vec<Claim<Vec<String>>>,
    pub balancer_pools: Vec<Claim<AddressSpan>>,

    /// Each place that gives the API servers their own port, or could.
    pub api_ports: Vec<Setting<u16>>,
    pub listeners: Vec<Listener>,
    pub vrrp_instances: Vec<VrrpInstance>,
    pub kube_vips: Vec<KubeVip>,
    pub shared_kubeconfigs: Vec<SharedKubeconfig>,

    pub dials: Vec<Dial>,
    pub certificates: Vec<Certificate>,
    pub etcd_members: Vec<EtcdMember>,

    pub resolvers: Vec<Resolver>,
    /// The hosts' search domains, as a pod's resolver file shows them.
    pub pod_searches: Vec<Claim<String>>,
    pub dns_loops: Vec<Claim<IpAddr>>,
    /// Resolver files that name no nameserver.
    pub empty_resolvers: Vec<Span>,
    pub corefiles: Vec<Corefile>,
    pub cache_upstreams: Vec<Claim<CacheUpstream>>,
    pub answers: Vec<Answer>,
    /// Where CoreDNS forwards other names to, if not to the hosts' nameservers.
    pub dns_upstreams: Vec<Claim<IpAddr>>,
    /// Addresses on which a node-local DNS cache listens.
    pub dns_caches: Vec<Claim<IpAddr>>,
    /// Domains whose unknown names CoreDNS passes on to other servers.
    pub dns_zones: Vec<DnsName>,

    pub cni_releases: Vec<Claim<CniVersion>>,
    pub cni_documents: Vec<CniDocument>,
    pub calico_modes: Vec<CalicoModes>,
    /// Pools that calico-node is given beside `NO_DEFAULT_POOLS`.
    pub suppressed_pools: Vec<Span>,
    pub cilium_modes: Vec<CiliumModes>,
    pub helm_values: Vec<HelmValues>,
    pub flannel_nets: Vec<FlannelNet>,
    /// The interface that each flanneld is told to use.
    pub flannel_interfaces: Vec<Setting<String>>,
    /// The `FLANNEL_SUBNET` of each node. People write it by hand too, so it need not be a `podCIDR`.
    pub flannel_subnets: Vec<Claim<IpNet>>,
    pub calico_installs: Vec<CalicoInstall>,
    pub calico_pools: Vec<CalicoPool>,
    /// The ranges of pools that hand out no more addresses.
    pub disabled_pools: Vec<IpNet>,
    pub calico_affinities: Vec<Claim<bool>>,
    pub calico_features: Vec<Claim<CalicoFeature>>,
    pub ciliums: Vec<Cilium>,
    pub cilium_interfaces: Vec<CiliumInterfaces>,
    pub mtus: Vec<Mtu>,
    pub cni_confs: Vec<CniConf>,

    pub windows_scripts: Vec<WindowsScript>,
    /// The adapters on which flannel's `setup.exe` is told to make the HNS network.
    pub windows_adapters: Vec<Claim<String>>,
    pub unbound_arguments: Vec<UnboundArgument>,
    pub windows_proxies: Vec<WindowsProxy>,
    /// Names given to the HNS network.
    pub hns_names: Vec<ComponentSetting<String>>,
    /// Places that show that the cluster has a Windows node, without describing one.
    pub windows_signs: Vec<Origin>,

    /// Names given to a Windows node.
    pub windows_names: Vec<ComponentSetting<String>>,
    /// The sandbox images of Windows kubelets.
    pub pause_images: Vec<Claim<String>>,

    pub sightings: Vec<Sighting>,
    pub troubles: Vec<Claim<Trouble>>,
    /// The addresses that a CNI has written on the nodes.
    pub announced_addresses: Vec<(crate::catalogue::Cni, Claim<IpAddr>)>,
    pub ready_pods: Vec<Claim<PodStatus>>,

    pub workloads: Vec<Workload>,
    pub config_hosts: Vec<ConfigHost>,
    pub services: Vec<Service>,
}

/// Why a spec or a settings file did not load. Such a file has no claims for a rule to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Malformed,
    InvalidSettings,
    SpecSchema,
}
