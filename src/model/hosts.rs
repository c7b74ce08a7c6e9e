//! What the hosts themselves show: their interfaces, routes and environment.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Model, MultiHomedHost, is_virtual_device};
use crate::claims::{Claim, HostView, Interface, Route};

#[derive(Clone, Copy)]
pub struct Hosts<'a>(&'a Model<'a>);

impl Model<'_> {
    pub fn hosts(&self) -> Hosts<'_> {
        Hosts(self)
    }
}

impl<'a> Hosts<'a> {
    pub fn iter(self) -> impl Iterator<Item = &'a HostView> + Clone {
        self.0.all(|claims| &claims.hosts).filter(|host| !host.is_assumed)
    }

    /// Every address, with the length of its network and its interface.
    pub fn addresses(self) -> impl Iterator<Item = (Claim<IpNet>, Option<&'a str>)> {
        self.iter().flat_map(HostView::addresses)
    }

    /// For each host, its addresses on networks that it shares with other machines.
    pub fn links(self) -> impl Iterator<Item = Vec<Claim<IpNet>>> {
        self.iter().map(|host| {
            let real = host.addresses().filter(|(_, device)| !device.is_some_and(is_virtual_device));
            real.map(|(own, _)| own)
                .filter(|own| own.value.prefix_len() < own.value.max_prefix_len())
                .collect()
        })
    }

    /// The host that has this address, once for each output that shows it.
    pub fn with_address(self, address: IpAddr) -> impl Iterator<Item = &'a HostView> {
        self.iter().filter(move |host| host.addresses().any(|(own, _)| own.value.addr() == address))
    }

    pub fn default_routes(self) -> impl Iterator<Item = &'a Route> {
        self.iter().flat_map(HostView::default_routes)
    }

    pub fn default_gateways(self) -> impl Iterator<Item = Claim<IpAddr>> {
        self.default_routes().filter_map(|route| Some(route.to.with(route.gateway.as_ref()?.address()?)))
    }

    /// A host whose every interface is in view. A list that has loopback in it is taken to be whole.
    pub fn fully_listed(self) -> Option<&'a HostView> {
        self.iter().find(|host| has_interface(host, "lo"))
    }

    pub fn have_interface(self, name: &str) -> bool {
        self.iter().any(|host| has_interface(host, name))
    }

    /// What is assumed of the hosts counts only where none of them shows its default route.
    pub fn multi_homed(self) -> impl Iterator<Item = MultiHomedHost<'a>> {
        let has_routes = self.default_routes().next().is_some();
        let hosts = self.0.all(|claims| &claims.hosts).filter(move |host| !(host.is_assumed && has_routes));
        hosts.filter_map(move |host| MultiHomedHost::new(self.0, host))
    }

    /// The smallest MTU of the sites, and of the interfaces that carry traffic between nodes.
    pub fn link_mtu(self) -> Option<Claim<u32>> {
        let of_sites = self.0.networks.iter().filter_map(|network| Some(network.site()?.mtu.clone()));
        let of_hosts = self.iter().filter_map(|host| self.node_link(host)?.mtu.clone());
        of_sites.chain(of_hosts).min_by_key(|mtu| mtu.value)
    }

    /// Where the nodes' link is unknown, the roomiest one keeps a verdict on the MTU safe.
    fn node_link(self, host: &'a HostView) -> Option<&'a Interface> {
        let real = || host.interfaces.iter().filter(|interface| !is_virtual_device(&interface.name));
        let reaches_nodes = |interface: &&Interface| {
            interface.addresses.iter().any(|own| self.0.nodes().have_address_in(&own.value))
        };
        let roomiest = || real().max_by_key(|interface| interface.mtu.as_ref().map(|mtu| mtu.value));
        real().find(reaches_nodes).or_else(roomiest)
    }

    /// Where Docker may put networks that it has yet to make.
    pub fn docker_pools(self) -> impl Iterator<Item = &'a Claim<IpNet>> {
        self.0.all(|claims| &claims.docker_pools)
    }

    /// Each `NO_PROXY` that leaves some traffic to the proxy.
    pub fn no_proxy_lists(self) -> impl Iterator<Item = &'a Claim<Vec<String>>> {
        self.0.all(|claims| &claims.proxy_bypasses).filter(|list| list.value.iter().all(|entry| entry != "*"))
    }
}

fn has_interface(host: &HostView, name: &str) -> bool {
    host.interfaces.iter().any(|own| own.name.split('@').next() == Some(name))
}
