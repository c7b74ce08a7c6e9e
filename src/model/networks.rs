//! The real networks around a cluster.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use super::Model;
use super::host_networks::HostNetworks;
use crate::claims::{Claim, Etcd, Nat, Network, NetworkKind, NodeClaim};
use crate::values::Host;

/// Whether two addresses are so close that they are on one network, with no NAT between them.
pub fn are_neighbours(one: IpAddr, other: IpAddr) -> bool {
    IpNet::new(one, if one.is_ipv4() { 24 } else { 64 }).is_ok_and(|network| network.contains(&other))
}

pub fn settle(model: &Model) -> Vec<Network> {
    let mut networks: Vec<Network> = model.all(|claims| &claims.networks).cloned().collect();
    let sources = model.nats().flat_map(|nat| &nat.sources);
    networks.extend(sources.map(|source| Network::address(source, NetworkKind::NatSource)));
    let host_networks = HostNetworks::new(model);
    let nameservers = model.all(|claims| &claims.resolvers).flat_map(|resolver| &resolver.nameservers);
    // CoreDNS may well forward to a Service.
    let upstreams = model.dns().upstreams().filter(|server| {
        model.services.as_ref().is_some_and(|services| !services.value.covers(&server.value.into()))
    });
    networks
        .extend(nameservers.chain(upstreams).map(|server| Network::address(server, NetworkKind::Nameserver)));
    let services = model.likely_services();
    let silent = model.dns().silent_upstreams().filter(|server| !services.covers(&server.value.into()));
    networks.extend(silent.map(|server| Network::address(&server, NetworkKind::Nameserver)));
    for host in model.hosts().iter() {
        networks.extend(host_networks.networks_of(host));
    }
    networks.extend(servers(model));
    // Cilium dials the API by a real address, as no Service works before it runs.
    let api_hosts = model.all(|claims| &claims.ciliums).filter_map(|cilium| cilium.api_host.claim());
    let api_addresses = api_hosts
        .filter_map(|host| Some(host.with(host.value.address()?)))
        .filter(|address| model.api_service_address().is_none_or(|own| own.value != address.value));
    networks.extend(
        api_addresses.map(|address| Network::address(&address, NetworkKind::Server("the API server"))),
    );
    networks.retain(|network| match network.kind {
        NetworkKind::Server(_) => !host_networks.nodes.contains(&network.range.value.addr()),
        // A host may well use the cluster's own DNS.
        NetworkKind::Nameserver => {
            model.dns().derived_address().is_none_or(|own| own.value != network.range.value.addr())
        }
        _ => true,
    });
    networks
        .into_iter()
        .unique_by(|network| (network.range.value.trunc(), network.site().map(|site| site.name.clone())))
        .collect()
}

fn servers(model: &Model) -> impl Iterator<Item = Network> {
    let at = |host: Claim<&Host>, name| {
        Some(Network::address(&host.with(host.value.address()?), NetworkKind::Server(name)))
    };
    let of_configs = model.definitions().flat_map(move |config| {
        let etcd = if let Etcd::External(members) = &config.etcd { members.as_slice() } else { &[] };
        let endpoints = config
            .endpoint
            .claim()
            .into_iter()
            .map(|api| (api, "the endpoint"))
            .chain(etcd.iter().map(|member| (member, "the etcd member")));
        endpoints.filter_map(move |(endpoint, name)| at(endpoint.with(&endpoint.value.host), name))
    });
    model
        .virtual_ips()
        .map(|address| Network::address(address, NetworkKind::Server("the virtual IP")))
        .chain(of_configs)
}

impl Model<'_> {
    pub fn virtual_ips(&self) -> impl Iterator<Item = &Claim<IpAddr>> {
        self.all(|claims| &claims.virtual_ips)
    }

    pub fn nats(&self) -> impl Iterator<Item = &Nat> {
        self.all(|claims| &claims.nats)
    }

    /// The NATs on the way from some nodes to others.
    pub fn nats_between<'n>(
        &self,
        from: impl Iterator<Item = &'n NodeClaim>,
        to: impl Iterator<Item = &'n NodeClaim>,
    ) -> Vec<&Nat> {
        if self.nats().next().is_none() {
            return Vec::new();
        }
        let from: HashSet<&str> = from.filter_map(|node| self.site_of(node)).collect();
        let to: HashSet<&str> = to.filter_map(|node| self.site_of(node)).collect();
        self.nats().filter(|nat| from.contains(nat.from.as_str()) && to.contains(nat.to.as_str())).collect()
    }

    /// The sites and host networks that nodes can be on.
    pub fn segments(&self) -> impl Iterator<Item = &Network> + Clone {
        let is_segment =
            |network: &&Network| matches!(network.kind, NetworkKind::Site(_) | NetworkKind::OnLink(_));
        self.networks
            .iter()
            .filter(is_segment)
            .filter(|network| network.range.value.prefix_len() < network.range.value.max_prefix_len())
    }

    /// The name of the site that holds a node.
    pub fn site_of(&self, node: &NodeClaim) -> Option<&str> {
        let holds = |network: &&Network| {
            node.all_addresses().any(|address| network.range.value.contains(&address.value))
        };
        self.networks.iter().filter(holds).find_map(|network| Some(network.site()?.name.as_str()))
    }
}
