//! Each host whose state is in view, with the node that it is.

use std::net::IpAddr;

use ipnet::IpNet;

use super::devices::is_cluster_device;
use super::{Model, is_virtual_device};
use crate::claims::{Claim, HostState, HostView, NodeClaim, Role, Socket};
use crate::source::Span;
use crate::values::Moment;

/// netstat and lsof cut a program's name after this many letters, or more.
const SHORTEST_CUT: usize = 7;

#[derive(Clone, Copy)]
pub struct SeenHost<'a> {
    pub view: &'a HostView,
    pub state: &'a HostState,
    pub node: Option<&'a NodeClaim>,
}

impl Model<'_> {
    /// Those that may be Linux nodes.
    pub fn seen_hosts(&self) -> impl Iterator<Item = SeenHost<'_>> {
        let hosts =
            self.hosts().iter().map(|view| SeenHost { view, state: &view.state, node: self.node_of(view) });
        hosts.filter(|host| host.node.is_none_or(|node| node.windows().is_none() && !node.is(Role::Etcd)))
    }

    fn node_of(&self, host: &HostView) -> Option<&NodeClaim> {
        let short = |name: &str| name.split('.').next().map(str::to_lowercase);
        let is_named = |node: &&NodeClaim| {
            let names = node.name.as_ref().zip(host.name.as_ref());
            names.is_some_and(|(own, seen)| short(own.value.as_str()) == short(seen))
        };
        let has_address = |node: &&NodeClaim| {
            node.all_addresses().any(|own| host.addresses().any(|(held, _)| held.value.addr() == own.value))
        };
        self.nodes.iter().find(is_named).or_else(|| self.nodes.iter().find(has_address))
    }

    /// Whether anything but the hosts' state shows that the evidence is about a cluster.
    pub fn is_about_a_cluster(&self) -> bool {
        !self.nodes.is_empty()
            || self.config().is_some()
            || self.has_cni()
            || self.sightings().next().is_some()
            || self.ailing_pods().next().is_some()
            || self.all(|claims| &claims.ready_pods).next().is_some()
    }

    /// The port on which an API server is seen to listen.
    pub fn api_port(&self) -> Option<u16> {
        self.seen_hosts().find_map(|host| Some(host.listener_of("kube-apiserver")?.port))
    }

    /// The last time in any log.
    pub fn latest_time(&self) -> Option<&Claim<Moment>> {
        let clocks = self.hosts().iter().filter_map(|host| host.state.clock.as_ref());
        self.all(|claims| &claims.times).chain(clocks).max_by_key(|time| time.value)
    }

    /// Where a script turns forwarding on, and says nothing of `br_netfilter`.
    pub fn forwarding_alone(&self) -> Option<Span> {
        self.all(|claims| &claims.forwarding_alone).next().copied()
    }
}

impl<'a> SeenHost<'a> {
    /// Whether it is surely a node, or is being made one.
    pub fn is_node(self) -> bool {
        self.role().is_some() || self.node.is_some() || self.cluster_devices().next().is_some()
    }

    /// A host that only shows a kubelet may be of either role.
    pub fn role(self) -> Option<Role> {
        let of_node = self.node.and_then(|node| node.role.as_ref()).map(|role| role.value);
        let serves = self.listener_of("kube-apiserver").map(|_| Role::ControlPlane);
        let runs = self.listener_of("kubelet").map(|_| Role::Worker);
        [of_node, serves, self.state.role, runs]
            .into_iter()
            .flatten()
            .max_by_key(|role| *role != Role::Worker)
    }

    pub fn listener_of(self, program: &str) -> Option<&'a Socket> {
        let is_own =
            |name: &String| name == program || (name.len() > SHORTEST_CUT && program.starts_with(name));
        self.state.listeners.iter().find(|listener| listener.program.as_ref().is_some_and(is_own))
    }

    /// The IPv4 addresses of the pod network's own devices, each with the device's name.
    pub fn cluster_devices(self) -> impl Iterator<Item = (&'a str, &'a Claim<IpNet>)> {
        let own = self.view.interfaces.iter().filter(|interface| is_cluster_device(&interface.name));
        own.flat_map(|interface| {
            let name = interface.name.split('@').next().unwrap_or_default();
            interface.addresses.iter().filter(|own| own.value.addr().is_ipv4()).map(move |own| (name, own))
        })
    }

    pub fn device(self, name: &str) -> Option<&'a Claim<IpNet>> {
        self.cluster_devices().find(|(own, _)| *own == name).map(|(_, address)| address)
    }

    /// Its IPv4 addresses on real interfaces.
    pub fn links(self) -> impl Iterator<Item = (IpNet, Option<&'a str>)> {
        let real = self.view.addresses().filter(|(_, device)| !device.is_some_and(is_virtual_device));
        real.map(|(own, device)| (own.value, device)).filter(|(own, _)| own.addr().is_ipv4())
    }

    /// Whether a range holds an address of the CNI's devices here, and is clear of the host's own networks.
    pub fn is_pod_range(self, range: &IpNet) -> bool {
        let mut own = self.view.addresses().filter(|(_, device)| device.is_some_and(is_virtual_device));
        own.any(|(own, _)| range.contains(&own.value.addr()))
            && self.links().all(|(link, _)| !range.contains(&link.addr()) && !link.contains(range))
    }

    pub fn holds(self, address: IpAddr) -> bool {
        self.view.addresses().any(|(own, _)| own.value.addr() == address)
    }
}
