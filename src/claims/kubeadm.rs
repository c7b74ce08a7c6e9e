//! What kubeadm, the kubelet and kube-proxy are told.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Claim, SanList, Setting};
use crate::releases::kubernetes::KubeadmApi;
use crate::source::Span;
use crate::values::{DnsName, Endpoint, FromText, Ranges, Version};

/// How a cluster is defined, from the most authoritative form down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Spec,
    File,
    Command,
    /// The `kubeadm-config` ConfigMap of a running cluster.
    Dump,
    /// A file that only sets up one host of an external etcd.
    EtcdHost,
}

pub struct ClusterConfig {
    pub at: Span,
    pub form: Form,
    pub api: Option<Claim<KubeadmApi>>,
    pub name: Option<String>,
    pub version: Setting<Version>,
    pub pod_subnet: Setting<Ranges>,
    pub service_subnet: Setting<Ranges>,
    pub domain: Setting<DnsName>,
    pub endpoint: Setting<Endpoint>,
    pub dual_stack_gate: Setting<bool>,
    /// The name of each of kubeadm's own feature gates that is set, on or off.
    pub gates: Vec<Claim<String>>,
    /// The first node's name and address, which kubeadm adds to its certificates.
    pub node_name: Setting<DnsName>,
    pub advertise: Setting<IpAddr>,
    pub api_sans: SanList,
    pub api_server: ApiServerFlags,
    pub controller: ControllerFlags,
    pub etcd: Etcd,
}

impl ClusterConfig {
    /// What this form calls the pod range.
    pub fn pod_key(&self) -> &'static str {
        match self.form {
            Form::Spec => "network.pods",
            Form::Command => "--pod-network-cidr",
            _ => "networking.podSubnet",
        }
    }

    /// The range from which nodes get their blocks. A flag beats `networking`, as it does in kubeadm.
    pub fn pods(&self) -> Setting<Ranges> {
        beaten_by(&self.pod_subnet, &self.controller.cluster_cidr)
    }

    pub fn services(&self) -> Setting<Ranges> {
        match (&self.service_subnet, &self.api_server.service_range) {
            // Lines that a template hides elsewhere are seldom this flag, as kubeadm has a key for it.
            (key @ Setting::Omitted(_), Setting::Unknown) => key.clone(),
            (key, flag) => beaten_by(key, flag),
        }
    }
}

/// Flags that a template hides are taken to agree with a value that is written out.
fn beaten_by(key: &Setting<Ranges>, flag: &Setting<Ranges>) -> Setting<Ranges> {
    match (key, flag) {
        (Setting::Set(key), Setting::Set(flag)) if key.value == flag.value => Setting::Set(key.clone()),
        (Setting::Set(_) | Setting::Unresolved(_), Setting::Unknown | Setting::Unresolved(_)) => key.clone(),
        _ => flag.clone().or(key.clone()),
    }
}

pub struct ApiServerFlags {
    pub service_range: Setting<Ranges>,
    pub advertise: Setting<IpAddr>,
    pub etcd_servers: Setting<Vec<Endpoint>>,
}

pub struct ControllerFlags {
    pub cluster_cidr: Setting<Ranges>,
    pub service_range: Setting<Ranges>,
    pub allocates: Setting<bool>,
    /// `node-cidr-mask-size`, then its `-ipv4` and `-ipv6` forms.
    pub mask: Setting<u8>,
    pub mask_v4: Setting<u8>,
    pub mask_v6: Setting<u8>,
}

pub enum Etcd {
    Local(Box<LocalEtcd>),
    External(Vec<Claim<Endpoint>>),
    Unknown,
}

pub struct LocalEtcd {
    pub server_sans: SanList,
    pub peer_sans: SanList,
    pub listen_clients: Setting<Vec<Endpoint>>,
    pub listen_peers: Setting<Vec<Endpoint>>,
    pub advertise_clients: Setting<Vec<Endpoint>>,
    pub advertise_peers: Setting<Vec<Endpoint>>,
    pub initial_cluster: Setting<Vec<Endpoint>>,
    /// Whether peers' source addresses are, or may be, left unchecked.
    pub may_skip_peer_check: bool,
}

/// A kubelet's configuration file or flags.
pub struct Kubelet {
    pub is_for_windows: bool,
    /// Whether this is a node's own file, to which kubeadm will add nothing.
    pub is_final: bool,
    pub resolv_conf: Setting<String>,
    pub max_pods: Option<Claim<u32>>,
    pub pod_cidr: Option<Claim<Ranges>>,
    pub expands_search_list: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ProxyMode {
    Iptables,
    Ipvs,
    Nftables,
    None,
}

impl FromText for ProxyMode {
    fn from_text(text: &str) -> Result<Self, String> {
        let mode = text.to_ascii_lowercase().parse();
        mode.map_err(|_| format!("`{text}` is not one of iptables, ipvs, nftables and none"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secret {
    Token,
    CertificateKey,
    /// The token that `kubeadm config print` writes, made into the cluster's own.
    StockToken,
}
