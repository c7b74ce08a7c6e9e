//! The machines and networks of an inventory or a provisioning tool.

use std::net::IpAddr;

use super::{FileKind, Reader};
use crate::claims::{Mention, Network, NetworkKind, NodeClaim, Setting};
use crate::document::Machines;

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
}
