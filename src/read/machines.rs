//! The machines and networks of an inventory or a provisioning tool.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{FileKind, Reader};
use crate::claims::{HostView, Interface, Mention, Network, NetworkKind, NodeClaim, Route, Setting};
use crate::document::{Machines, Word};

/// Stands for a name that depends on the machine's image, such as eth1 or enp0s8.
const UNNAMED_INTERFACE: &str = "<second interface>";

pub fn read(reader: &mut Reader, machines: &Machines) {
    reader.saw(FileKind::Inventory);
    for host in &machines.hosts {
        let mut node = NodeClaim::new(host.address.span, Mention::Inventory);
        match reader.lenient::<IpAddr>(host.address.node().field()) {
            // Such a host is reached through a forwarded port, or is the machine that runs the tool.
            Setting::Set(address) if address.value.is_loopback() || address.value.is_unspecified() => {
                continue;
            }
            Setting::Set(address) => node.addresses.push(address),
            Setting::Unresolved(gap) => node.advertise = Setting::Unresolved(gap),
            _ => {}
        }
        node.name = host.name.as_ref().and_then(|name| reader.lenient(name.node().field()).into_claim());
        node.intended_role = host.role;
        reader.claims.nodes.push(node);
    }
    for (range, what) in &machines.networks {
        let range = reader.lenient(range.node().field()).into_claim();
        reader
            .claims
            .networks
            .extend(range.map(|range| Network { range, kind: NetworkKind::Provisioned(what.clone()) }));
    }
    let host = machines.behind_nat.as_ref().and_then(|(shared, own)| behind_nat(reader, shared, own));
    reader.claims.hosts.extend(host);
}

fn behind_nat(reader: &mut Reader, shared: &Word, own: &Word) -> Option<HostView> {
    let shared = reader.lenient::<IpAddr>(shared.node().field()).into_claim()?;
    let own = reader.lenient::<IpAddr>(own.node().field()).into_claim()?;
    let default_route =
        Route { source: Some(shared.value), ..Route::new(shared.with(IpNet::default()), None) };
    let addresses = vec![own.with(own.value.into())];
    let interface = Interface { name: UNNAMED_INTERFACE.to_owned(), mtu: None, addresses };
    Some(HostView {
        routes: vec![default_route],
        interfaces: vec![interface],
        is_assumed: true,
        ..HostView::default()
    })
}
