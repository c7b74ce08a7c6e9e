//! Tells the real networks in a host's output from the cluster's own interfaces and routes.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use super::devices::{is_cluster_device, is_vpn_device};
use super::{Allocator, Model, default_services};
use crate::claims::{CniConf, HostView, Network, NetworkKind, Route, Trace, Transport};
use crate::releases::cni::calico;
use crate::values::{HasFamily, Host, Net};

pub struct HostNetworks<'a> {
    model: &'a Model<'a>,
    pub nodes: HashSet<IpAddr>,
    confs: Vec<&'a CniConf>,
    /// Whether routes to other nodes' blocks can go through an ordinary interface.
    may_route_blocks: bool,
    knows_every_node: bool,
}

impl<'a> HostNetworks<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let transports: Vec<Transport> = model.transports().map(|(_, transport)| transport.value).collect();
        let always_tunnels = |transport: &Transport| {
            matches!(transport, Transport::Vxlan | Transport::Geneve | Transport::WireGuard | Transport::Ipip)
        };
        Self {
            model,
            nodes: model.nodes().addresses().map(|(_, address)| address.value).collect(),
            confs: model.standalone_confs(),
            may_route_blocks: model.flannel().has_direct_routing()
                || transports.is_empty()
                || !transports.iter().all(always_tunnels),
            knows_every_node: model.nodes().are_all_addresses_observed(),
        }
    }

    fn is_block(&self, range: &IpNet) -> bool {
        let length = range.prefix_len();
        self.model.pools.iter().filter(|pool| pool.range.value.contains(range)).any(|pool| {
            let block = pool.block.as_ref().map_or(length, |block| block.value);
            match pool.allocator {
                // Calico also routes the single addresses that one node borrows from another's block.
                Allocator::Calico => length == block || length == range.max_prefix_len(),
                Allocator::Unseen => length == block || length == calico::default_block(range.family()),
                Allocator::Conf => length == pool.range.value.prefix_len(),
                Allocator::NodeBlocks | Allocator::CiliumPool => length == block,
            }
        })
    }

    /// Whether this is one of the routes that people add by hand, so that hosts can reach the cluster.
    fn is_deliberate(&self, route: &Route) -> bool {
        let to = route.to.value;
        let is_whole =
            self.model.ranges().unwrap_or_default().iter().any(|own| own.range.value.trunc() == to);
        let is_via_cluster = (route.gateway.as_ref().and_then(Host::address))
            .is_some_and(|gateway| self.nodes.contains(&gateway) || self.model.pools_hold(gateway));
        // No real network is exactly the stock service range, or just the API's or the DNS Service's address.
        let is_for_services = self.model.services.as_ref().is_some_and(|services| {
            let first = services.value.first();
            (is_whole && to == default_services().first())
                || [1, 10].iter().any(|n| first.nth(*n).map(IpNet::from) == Some(to))
        });
        (is_whole && is_via_cluster)
            || (is_for_services
                && route.source.is_none()
                && !route.device.as_deref().is_some_and(is_vpn_device))
    }

    /// Whether the output was taken inside a pod.
    fn is_pod(&self, host: &HostView) -> bool {
        let has_pod_link = host.addresses().any(|(own, device)| {
            device.is_some_and(|device| device.contains("@if")) && self.model.pools_hold(own.value)
        });
        // flannel gives each pod a route to the whole range, through its default gateway on the bridge.
        let has_pod_route = host.default_routes().any(|default| {
            let is_bridge =
                default.gateway.as_ref().and_then(Host::address).is_some_and(|to| self.model.pools_hold(to));
            let is_whole =
                |route: &Route| self.model.pools.iter().any(|pool| pool.range.value == route.to.value);
            is_bridge
                && default.device.is_some()
                && host.routes.iter().any(|route| route.gateway == default.gateway && is_whole(route))
        });
        has_pod_link || has_pod_route
    }

    fn is_block_route(&self, route: &Route, defaults: &[&Route]) -> bool {
        let gateway = route.gateway.as_ref().and_then(Host::address);
        if gateway.is_some_and(|gateway| self.nodes.contains(&gateway)) {
            return self.model.pools_hold(route.to.value);
        }
        let is_vpn = route.device.as_ref().is_some_and(|device| is_vpn_device(device));
        let is_router = defaults.iter().any(|default| default.gateway == route.gateway);
        self.is_block(&route.to.value) && self.may_route_blocks && !is_vpn && !is_router
    }

    fn is_via_unlisted(&self, route: &Route) -> bool {
        let gateway = route.gateway.as_ref().and_then(Host::address);
        self.knows_every_node && gateway.is_some_and(|gateway| !self.nodes.contains(&gateway))
    }

    /// Whether this is the bridge that a conf makes. One that carries the default route is the host's own link.
    fn is_conf_bridge(
        &self,
        device: &str,
        source: Option<IpAddr>,
        range: &IpNet,
        defaults: &[&Route],
    ) -> bool {
        let is_gateway = source.is_some() && source == range.nth(1);
        let is_made_by = |conf: &&CniConf| {
            conf.bridge.as_deref() == Some(device)
                || (is_gateway && conf.subnets.iter().any(|subnet| subnet.value.trunc() == range.trunc()))
        };
        self.confs.iter().any(is_made_by)
            && defaults.iter().all(|route| route.device.as_deref() != Some(device))
    }

    pub fn networks_of(&self, host: &HostView) -> Vec<Network> {
        if self.is_pod(host) {
            return Vec::new();
        }
        let defaults: Vec<&Route> = host.default_routes().collect();
        let mut networks = self.linked(host, &defaults);
        networks.extend(self.routed(host, &defaults));
        networks.extend(host.traces.iter().flat_map(|trace| self.routers(trace)));
        networks
    }

    /// The networks that the host reaches without a gateway.
    fn linked(&self, host: &HostView, defaults: &[&Route]) -> Vec<Network> {
        // A Windows node has a second default route, through its pod bridge.
        let sources = defaults.iter().filter_map(|route| route.source);
        let own_address = sources.min_by_key(|source| self.model.pools_hold(*source));
        let routes = host.routes.iter().filter(|route| route.gateway.is_none() && self.may_be_real(route));
        let routes = routes.map(|route| (route.to.clone(), route.device.as_deref(), route.source));
        let assigned = host.addresses().map(|(own, device)| (own.clone(), device, Some(own.value.addr())));
        let real = assigned.chain(routes).filter(|(range, device, source)| {
            let is_own = match device {
                Some(device) => {
                    is_cluster_device(device) || self.is_conf_bridge(device, *source, &range.value, defaults)
                }
                // `route print` names no interface, so a pod bridge is known by its place alone.
                None => self.model.pools_hold(range.value) && *source != own_address,
            };
            let address = range.value.addr();
            !(is_own || address.is_loopback() || address.is_multicast() || *device == Some("lo"))
        });
        real.map(|(range, device, source)| Network { kind: link_kind(&range.value, device, source), range })
            .collect()
    }

    /// The networks that the host reaches through a gateway.
    fn routed(&self, host: &HostView, defaults: &[&Route]) -> Vec<Network> {
        let routes = host.routes.iter().filter(|route| {
            route.gateway.is_some()
                && !route.device.as_deref().is_some_and(is_cluster_device)
                && self.may_be_real(route)
        });
        let (mut blocks, others): (Vec<_>, Vec<_>) =
            routes.partition(|route| self.is_block_route(route, defaults));
        // Beside a listed node's block, one more of its shape is a node that has joined since.
        if !blocks.iter().all(|route| self.is_via_unlisted(route)) {
            blocks.clear();
        }
        let network = |route: &Route, kind| Network { range: route.to.clone(), kind };
        let doubtful = blocks.iter().map(|route| network(route, NetworkKind::RoutedOrBlock));
        others.iter().map(|route| network(route, NetworkKind::Routed)).chain(doubtful).collect()
    }

    fn may_be_real(&self, route: &Route) -> bool {
        !route.is_by_cni && route.to.value.prefix_len() > 0 && !self.is_deliberate(route)
    }

    fn routers(&self, trace: &Trace) -> Vec<Network> {
        let in_pools = |address: IpAddr| self.model.pools_hold(address);
        let crosses_pods =
            trace.target.is_some_and(in_pools) || trace.hops.first().is_some_and(|hop| in_pools(hop.value));
        let routers = trace
            .hops
            .iter()
            .filter(|hop| Some(hop.value) != trace.target && !(crosses_pods && in_pools(hop.value)));
        routers.map(|hop| Network::address(hop, NetworkKind::Router)).collect()
    }
}

fn link_kind(range: &IpNet, device: Option<&str>, source: Option<IpAddr>) -> NetworkKind {
    match device {
        Some(device) if device.starts_with("docker") || device.starts_with("br-") => NetworkKind::Docker,
        // A route onto a tunnel is as far away as one through a gateway.
        Some(device) if source.is_none() && (is_vpn_device(device) || range.prefix_len() < 8) => {
            NetworkKind::Routed
        }
        device => NetworkKind::OnLink(device.map(str::to_owned)),
    }
}
