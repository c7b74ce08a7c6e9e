//! What one file says about a cluster, each statement with its place.

mod cni;
mod component_setting;
mod dns;
mod hosts;
mod kubeadm;
mod peers;
mod setting;
mod tls;
mod windows;
mod workload;

use std::net::IpAddr;

use ipnet::IpNet;

pub use cni::*;
pub use component_setting::{ComponentSetting, SettingName};
pub use dns::*;
pub use hosts::*;
pub use kubeadm::*;
pub use peers::*;
pub use setting::{Claim, Setting};
pub use tls::*;
pub use windows::*;
pub use workload::*;

use crate::finding::{Finding, Origin};
use crate::source::{FileId, Span};
use crate::values::{DnsName, Ranges, Version};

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
    pub peers: Vec<PeerRange>,
    pub hosts: Vec<HostView>,
    pub virtual_ips: Vec<Claim<IpAddr>>,
    /// The entries of `NO_PROXY`, where a proxy is set beside it.
    pub proxy_bypasses: Vec<Claim<Vec<String>>>,
    pub balancer_pools: Vec<Claim<AddressSpan>>,

    pub dials: Vec<Dial>,
    pub certificates: Vec<Certificate>,
    pub etcd_members: Vec<EtcdMember>,
    pub peer_rejections: Vec<PeerRejection>,

    pub resolvers: Vec<Resolver>,
    /// The hosts' search domains, as a pod's resolver file shows them.
    pub pod_searches: Vec<Claim<String>>,
    pub dns_loops: Vec<Claim<IpAddr>>,
    /// Lines of CoreDNS's log that report a loop.
    pub logged_loops: Vec<Span>,
    /// Where CoreDNS forwards other names to, if not to the hosts' nameservers.
    pub dns_upstreams: Vec<Claim<IpAddr>>,
    /// Addresses on which a node-local DNS cache listens.
    pub dns_caches: Vec<Claim<IpAddr>>,
    /// Domains whose unknown names CoreDNS passes on to other servers.
    pub dns_zones: Vec<DnsName>,

    pub cni_releases: Vec<Claim<CniVersion>>,
    pub helm_values: Vec<HelmValues>,
    pub flannel_nets: Vec<FlannelNet>,
    /// The interface that each flanneld is told to use.
    pub flannel_interfaces: Vec<Setting<String>>,
    pub calico_installs: Vec<CalicoInstall>,
    pub calico_pools: Vec<CalicoPool>,
    /// The ranges of pools that hand out no more addresses.
    pub disabled_pools: Vec<IpNet>,
    pub calico_affinities: Vec<Claim<bool>>,
    pub calico_features: Vec<Claim<CalicoFeature>>,
    pub ciliums: Vec<Cilium>,
    pub mtus: Vec<Mtu>,
    pub cni_confs: Vec<CniConf>,

    pub windows_scripts: Vec<WindowsScript>,
    pub windows_proxies: Vec<WindowsProxy>,
    /// Names given to the HNS network.
    pub hns_names: Vec<ComponentSetting<String>>,
    /// Places that show that the cluster has a Windows node, without describing one.
    pub windows_signs: Vec<Origin>,

    /// Names given to a Windows node.
    pub windows_names: Vec<ComponentSetting<String>>,
    /// The sandbox images of Windows kubelets.
    pub pause_images: Vec<Claim<String>>,

    pub workloads: Vec<Workload>,
    pub config_hosts: Vec<ConfigHost>,
    pub services: Vec<Service>,
}

/// A fault in one file, which its reader can see without the others. One rule reports each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Malformed,
    Encoding,
    Unpaired,
    InvalidSettings,
    InvalidValue,
    SpecSchema,
    SpecDuplicate,
    SpecImpossible,
    SpecNoEndpoint,
    SpecStrayNode,
    PassThrough,
    ApiVersion,
    UnknownKey,
    WrongType,
    InvalidSan,
    InvalidEndpoint,
    IgnoredCniSetting,
    InvalidCniSetting,
    ConfDialect,
    ScriptBinding,
}
