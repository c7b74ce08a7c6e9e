//! Files that describe hosts: Docker's daemon.json and netplan.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{FileKind, Reader, balancer_pools};
use crate::claims::{HostView, Interface, Network, NetworkKind, Resolver, Route};
use crate::tree::{Field, Node};

/// What docker0 takes if the host has no route there when Docker first starts.
const STOCK_BRIDGE: IpNet = IpNet::new_assert(IpAddr::V4(std::net::Ipv4Addr::new(172, 17, 0, 0)), 16);

/// Reads a document that has no `kind`, and tells whether it was one of these.
pub fn read_document(reader: &mut Reader, root: &Node) -> bool {
    if ["bip", "default-address-pools", "fixed-cidr-v6"].iter().any(|key| root.at(key).is_present()) {
        read_docker(reader, root);
    } else if reader.file_name() == "daemon.json" && root.at("bridge").is_absent() {
        let stock = reader.lenient(root.at("bip")).or_default(STOCK_BRIDGE, "Docker");
        reader.claims.docker_pools.extend(stock);
    } else if root.at("network.ethernets").is_present() {
        read_netplan(reader, root.at("network"));
    } else if root.at("configInline.address-pools").is_present() {
        balancer_pools::read_metallb_config(reader, root.at("configInline"));
    } else {
        return false;
    }
    reader.saw(FileKind::HostConfig);
    true
}

fn read_docker(reader: &mut Reader, root: &Node) {
    // Without `bip`, docker0 takes the first network of the first pool.
    let pool = root.at("default-address-pools").item(0);
    let first = reader.claim::<IpNet>(pool.get("base")).zip(reader.claim::<u8>(pool.get("size")));
    let first = first.and_then(|(base, size)| Some(base.with(base.value.subnets(size.value).ok()?.next()?)));
    for pool in root.at("default-address-pools").items() {
        let base = reader.lenient(pool.get("base")).into_claim();
        reader.claims.docker_pools.extend(base);
    }
    let bridges = [
        reader.claim(root.at("bip")),
        reader.claim(root.at("fixed-cidr-v6")),
        first.filter(|_| root.at("bip").is_absent()),
    ];
    reader
        .claims
        .networks
        .extend(bridges.into_iter().flatten().map(|range| Network { range, kind: NetworkKind::Docker }));
}

fn read_netplan(reader: &mut Reader, network: Field) {
    let (mut host, mut resolver) = (HostView::default(), Resolver::default());
    for device in
        ["ethernets", "bonds", "bridges", "vlans"].iter().flat_map(|kind| network.get(kind).entries())
    {
        let (name, settings) = (&device.key, device.field());
        let addresses = reader.lenient_items(settings.get("addresses"));
        host.interfaces.push(Interface {
            name: name.clone(),
            mtu: reader.lenient(settings.get("mtu")).into_claim(),
            addresses,
        });
        let through =
            |gateway: Option<IpAddr>, to| Route { device: Some(name.clone()), ..Route::new(to, gateway) };
        let gateway = reader.lenient::<IpAddr>(settings.get("gateway4")).into_claim();
        host.routes
            .extend(gateway.map(|gateway| through(Some(gateway.value), gateway.with(IpNet::default()))));
        for route in settings.get("routes").items() {
            let to = reader.keyword(route.get("to"), |to| {
                if to == "default" { Some(IpNet::default()) } else { to.parse().ok() }
            });
            let gateway = reader.lenient::<IpAddr>(route.get("via")).value().copied();
            host.routes.extend(to.into_claim().map(|to| through(gateway, to)));
        }
        resolver.nameservers.extend(reader.lenient_items(settings.at("nameservers.addresses")));
        resolver.search.extend(reader.lenient_items(settings.at("nameservers.search")));
    }
    reader.claims.hosts.push(host);
    if !resolver.nameservers.is_empty() || !resolver.search.is_empty() {
        reader.claims.resolvers.push(resolver);
    }
}
