//! The cluster's nodes: what several files say about each, joined and also kept apart.

use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use super::Model;
use super::node_statements::{Statement, observed};
use crate::claims::{Claim, Mention, NodeClaim, Os, Role, Standing};
use crate::source::Span;
use crate::values::Version;

/// A node and one of its addresses.
pub type NodeAddress<'a> = (&'a NodeClaim, &'a Claim<IpAddr>);

#[derive(Clone, Copy)]
pub struct Nodes<'a>(&'a Model<'a>);

impl Model<'_> {
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes(self)
    }
}

impl<'a> Nodes<'a> {
    /// Each node, with the statements from which it was joined.
    pub(super) fn with_statements(self) -> impl Iterator<Item = (&'a NodeClaim, &'a [Statement<'a>])> {
        self.0.nodes.iter().zip(self.0.node_statements.iter().map(Vec::as_slice))
    }

    /// Every statement, in the order of the files.
    pub(super) fn statements(self) -> impl Iterator<Item = &'a NodeClaim> {
        self.0.all(|claims| &claims.nodes)
    }

    fn is_mentioned(self, mention: Mention) -> bool {
        self.statements().any(|node| node.mention == mention)
    }

    /// Whether a spec or `kubectl get nodes` shows every node.
    pub fn are_all_listed(self) -> bool {
        self.is_mentioned(Mention::Spec) || self.is_mentioned(Mention::Listing)
    }

    /// Whether a running cluster printed every node's address.
    pub fn are_all_addresses_observed(self) -> bool {
        self.statements().any(|node| node.mention == Mention::Listing && !node.addresses.is_empty())
    }

    /// The nodes as the spec alone has them.
    pub fn declared(self) -> impl Iterator<Item = &'a NodeClaim> {
        self.statements().filter(|node| node.mention == Mention::Spec)
    }

    /// The nodes as kubeadm's files and command lines have them.
    pub fn configured(self) -> impl Iterator<Item = &'a NodeClaim> {
        self.statements().filter(|node| matches!(node.mention, Mention::Init | Mention::Join))
    }

    pub fn joining(self) -> impl Iterator<Item = &'a NodeClaim> {
        self.statements().filter(|node| node.mention == Mention::Join)
    }

    pub fn control_plane(self) -> impl Iterator<Item = &'a NodeClaim> + Clone {
        self.0.nodes.iter().filter(|node| node.is(Role::ControlPlane))
    }

    /// All but the hosts of an external etcd.
    pub fn running_pods(self) -> impl Iterator<Item = &'a NodeClaim> + Clone {
        self.0.nodes.iter().filter(|node| !node.is(Role::Etcd))
    }

    /// The nodes that take a pod block. Scripts that could be for one machine count once.
    pub fn count(self) -> u128 {
        let (named, nameless): (Vec<_>, Vec<_>) = self
            .running_pods()
            .partition(|node| node.name.is_some() || node.all_addresses().next().is_some());
        let at_least = usize::from(self.is_mentioned(Mention::Init))
            + usize::from(nameless.iter().any(|node| node.mention == Mention::Join));
        named.len().max(at_least) as u128
    }

    /// Whether the cluster is known to have just one node.
    pub fn is_single(self) -> bool {
        self.are_all_listed() && self.count() == 1
    }

    /// Every address that any file gives a node, declared or observed.
    pub fn addresses(self) -> impl Iterator<Item = NodeAddress<'a>> + Clone {
        self.0.nodes.iter().flat_map(|node| node.all_addresses().map(move |address| (node, address)))
    }

    pub fn have_address_in(self, range: &IpNet) -> bool {
        self.addresses().any(|(_, address)| range.contains(&address.value))
    }

    /// The addresses on which the API servers are advertised.
    pub fn api_addresses(self) -> impl Iterator<Item = &'a Claim<IpAddr>> {
        self.control_plane().filter_map(|node| node.advertise.claim())
    }

    /// Each place where an advertise address is written.
    pub fn written_advertise_addresses(self) -> impl Iterator<Item = &'a Claim<IpAddr>> {
        self.statements().filter_map(|node| node.advertise.claim())
    }

    /// The addresses that several named nodes register, leaving out what a spec says of them.
    pub fn shared_addresses(self) -> Vec<(IpAddr, Vec<NodeAddress<'a>>)> {
        let named = self.with_statements().filter(|(node, _)| node.name.is_some());
        let registered = named.flat_map(|(node, statements)| {
            let spec = (node.mention == Mention::Spec).then_some(node.at.file);
            let others = statements
                .iter()
                .filter(move |said| said.standing != Standing::Declared && Some(said.node.at.file) != spec);
            let addresses = others.flat_map(|said| &said.node.addresses).unique_by(|address| address.value);
            addresses.map(move |address| (address.value, (node, address)))
        });
        let shared = registered.into_group_map().into_iter().filter(|(_, nodes)| nodes.len() > 1);
        shared.sorted_by_key(|(address, _)| *address).collect()
    }

    /// Every version that a kubelet is given or seen to run.
    pub fn kubelet_versions(self) -> impl Iterator<Item = &'a Claim<Version>> {
        self.0.node_statements.iter().flatten().filter_map(|said| said.node.kubelet.as_ref())
    }

    /// The build of each Windows node. What it is seen to run beats what it was meant to.
    pub fn windows_builds(self) -> impl Iterator<Item = &'a Claim<u32>> {
        self.with_statements().filter_map(|(node, statements)| {
            observed(statements).find_map(|seen| seen.build.as_ref()).or(node.build.as_ref())
        })
    }

    /// Every socket or runtime that a Windows node is given or seen to use, with the place that shows its OS.
    pub fn windows_runtimes(self) -> impl Iterator<Item = (&'a Claim<Os>, &'a Claim<String>)> {
        self.with_statements().flat_map(|(node, statements)| {
            let runtimes = statements.iter().filter_map(|said| said.node.runtime.as_ref());
            runtimes
                .filter_map(|runtime| Some((node.windows()?, runtime)))
                .unique_by(|(_, runtime)| &runtime.value)
        })
    }

    /// The same for the other nodes.
    pub fn linux_runtimes(self) -> impl Iterator<Item = &'a Claim<String>> {
        let linux = self.with_statements().filter(|(node, _)| node.windows().is_none());
        linux.flat_map(|(_, statements)| statements.iter().filter_map(|said| said.node.runtime.as_ref()))
    }

    /// The addresses of Windows nodes, from the sources that list every node.
    pub fn listed_windows_addresses(self) -> impl Iterator<Item = &'a Claim<IpAddr>> {
        let listed =
            self.statements().filter(|node| matches!(node.mention, Mention::Spec | Mention::Listing));
        listed.filter(|node| node.windows().is_some()).flat_map(|node| &node.addresses)
    }

    /// Whether a taint keeps pods off every Windows node.
    pub fn are_windows_nodes_tainted(self) -> bool {
        let taints = || self.0.all(|claims| &claims.taints);
        let is_tainted = |node: &NodeClaim| {
            node.has_taints
                || node.name.as_ref().is_some_and(|name| taints().any(|word| word == name.value.as_str()))
        };
        let mut windows = self.0.nodes.iter().filter(|node| node.windows().is_some()).peekable();
        taints().any(|word| word.contains("windows")) || (windows.peek().is_some() && windows.all(is_tainted))
    }

    /// The `podCIDR` of each node that is seen to have one.
    pub fn pod_blocks(self) -> impl Iterator<Item = &'a Claim<IpNet>> + Clone {
        self.0.all(|claims| &claims.node_blocks)
    }

    /// Whether nodes are seen to have a `podCIDR`, or are given one by hand.
    pub fn have_pod_blocks(self) -> bool {
        self.pod_blocks().next().is_some() || self.0.all(|claims| &claims.block_patches).next().is_some()
    }

    /// A controller manager that is seen to give nodes no `podCIDR`.
    pub fn idle_allocator(self) -> Option<Span> {
        self.0.all(|claims| &claims.idle_allocators).next().copied()
    }
}
