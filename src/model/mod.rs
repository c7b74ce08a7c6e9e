//! One cluster's facts, settled once from the claims of all its files.
//!
//! Each file here is one topic, and answers the questions that rules ask about it.

mod api_path;
mod calico;
mod certificates;
mod cgroups;
mod cilium;
mod cni;
mod cni_logs;
mod confs;
pub mod corefile;
mod devices;
mod dns;
mod drift;
mod etcd;
mod facts;
mod firewall;
mod flannel;
mod host_networks;
mod hosts;
mod kube_proxy;
mod kubeadm;
mod kubelets;
mod logs;
pub mod lookup;
mod missing;
mod multi_homed;
mod networks;
mod node_statements;
mod nodes;
mod pools;
mod ranges;
mod refusals;
pub mod resolver;
mod seen_hosts;
mod service_names;
mod status;
mod windows;
mod workloads;
mod written;

pub use api_path::FailedDial;
pub use certificates::{API_SERVICE_NAMES, Certainty};
pub use cni_logs::PickedAddress;
pub use devices::{is_local_bridge, is_virtual_device};
pub use drift::Drift;
pub use facts::{Fact, FactName, FactState};
pub use firewall::{Blockage, Packet};
pub use logs::Weight;
pub use missing::MissingFact;
pub use multi_homed::{MultiHomedHost, VIRTUALBOX_NAT};
pub use networks::are_neighbours;
pub use pools::{Allocator, Pool, node_mask, node_mask_flag};
pub use ranges::{ClusterRange, default_services};
pub use refusals::Refusal;
pub use seen_hosts::SeenHost;

use crate::claims::{Claim, Claims, ClusterConfig, Network, NodeClaim, Setting};
use crate::finding::Origin;
use crate::values::{DnsName, Ranges, Version};

#[derive(Default)]
pub struct Model<'a> {
    files: Vec<&'a Claims>,
    names: workloads::Names<'a>,
    /// What each file says about the node at the same index of `nodes`.
    node_statements: Vec<Vec<node_statements::Statement<'a>>>,
    /// Every kubeadm configuration, the most authoritative first.
    pub configs: Vec<&'a ClusterConfig>,
    pub version: Option<Claim<Version>>,
    /// The range from which kubeadm gives nodes their blocks.
    pub pods: Setting<Ranges>,
    pub services: Option<Claim<Ranges>>,
    pub domain: Option<Claim<DnsName>>,
    /// Each node once, with all that is said about it.
    pub nodes: Vec<NodeClaim>,
    /// A place that shows that the cluster has a Windows node.
    pub windows: Option<Origin>,
    /// The ranges from which pods really get their addresses.
    pub pools: Vec<Pool>,
    /// Real networks, without the cluster's own interfaces and routes.
    pub networks: Vec<Network>,
}

impl<'a> Model<'a> {
    /// Each step may use the ones before it.
    pub fn new(files: Vec<&'a Claims>) -> Self {
        let mut model = Self {
            configs: kubeadm::configs(&files),
            names: workloads::Names::new(&files),
            node_statements: node_statements::group(&files),
            files,
            ..Self::default()
        };
        model.nodes =
            model.node_statements.iter().map(|statements| node_statements::merge(statements)).collect();
        model.version = kubeadm::version(&model);
        model.pods = ranges::pods(&model);
        model.services = ranges::services(&model);
        model.domain = kubeadm::domain(&model);
        model.windows = windows::first_sign(&model);
        model.pools = pools::settle(&model);
        model.networks = networks::settle(&model);
        model
    }

    /// One kind of claim, from every file. Rules ask a view instead.
    pub fn all<T: 'a>(&self, pick: fn(&Claims) -> &Vec<T>) -> impl Iterator<Item = &'a T> + Clone {
        self.files.iter().flat_map(move |claims| pick(claims))
    }
}
