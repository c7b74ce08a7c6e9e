//! The real networks around a cluster.

use itertools::Itertools;

use super::Model;
use super::host_networks::HostNetworks;
use crate::claims::{Claim, Etcd, Network, NetworkKind, NodeClaim};
use crate::values::Host;

pub fn settle(model: &Model) -> Vec<Network> {
    let mut networks: Vec<Network> = model.all(|claims| &claims.networks).cloned().collect();
    let sources = model.all(|claims| &claims.nats).flat_map(|nat| &nat.sources);
    networks.extend(sources.map(|source| Network::address(source, NetworkKind::NatSource)));
    let footprint = HostNetworks::new(model);
    let nameservers = model.all(|claims| &claims.resolvers).flat_map(|resolver| &resolver.nameservers);
    // CoreDNS may well forward to a Service.
    let upstreams = model.all(|claims| &claims.dns_upstreams).filter(|server| {
        model.services.as_ref().is_some_and(|services| !services.value.covers(&server.value.into()))
    });
    networks
        .extend(nameservers.chain(upstreams).map(|server| Network::address(server, NetworkKind::Nameserver)));
    for host in model.all(|claims| &claims.hosts) {
        networks.extend(footprint.networks_of(host));
    }
    networks.extend(servers(model));
    networks.retain(|network| match network.kind {
        NetworkKind::Server(_) => !footprint.nodes.contains(&network.range.value.addr()),
        // A host may well use the cluster's own DNS.
        NetworkKind::Nameserver => {
            model.dns_address().is_none_or(|own| own.value != network.range.value.addr())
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
    let virtual_ips = model.all(|claims| &claims.virtual_ips);
    virtual_ips
        .map(|address| Network::address(address, NetworkKind::Server("the virtual IP")))
        .chain(of_configs)
}

impl Model<'_> {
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
