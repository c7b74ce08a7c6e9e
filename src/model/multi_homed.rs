//! Hosts whose default route leaves by another interface than the one that the nodes share.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::Model;
use super::devices::is_virtual_device;
use crate::claims::{Claim, HostView};

/// The address that VirtualBox's NAT adapter has on every guest.
pub const VIRTUALBOX_NAT: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 2, 15));

/// A host whose default route does not go through the interface that the nodes share.
pub struct MultiHomedHost<'a> {
    pub host: &'a HostView,
    pub default: Claim<IpAddr>,
    /// Whether other hosts have the default route's address too.
    pub is_shared: bool,
    /// The nodes' interface, and the host's address on it.
    pub device: &'a str,
    pub address: IpAddr,
}

/// The address that programs pick on a host. Without its routes, that is VirtualBox's, or its only one.
pub fn picked_address(host: &HostView) -> Option<Claim<IpAddr>> {
    let real = host
        .addresses()
        .filter(|(own, device)| own.value.addr().is_ipv4() && !device.is_some_and(is_virtual_device));
    let real: Vec<Claim<IpAddr>> = real.map(|(own, _)| own.with(own.value.addr())).collect();
    let is_only = real.iter().all(|own| own.value == real[0].value);
    let guess = real.into_iter().find(|own| is_only || own.value == VIRTUALBOX_NAT);
    host.default_address().or(guess)
}

impl<'a> MultiHomedHost<'a> {
    pub(super) fn new(model: &Model, host: &'a HostView) -> Option<Self> {
        let default = picked_address(host)?;
        let is_nodes = |own: &IpNet| model.nodes().have_address_in(own);
        let is_other = |own: &IpNet, device: &str| {
            own.addr().is_ipv4() == default.value.is_ipv4()
                && !own.contains(&default.value)
                && !is_virtual_device(device)
        };
        let others: Vec<(IpNet, &str)> = host
            .addresses()
            .filter_map(|(own, device)| Some((own.value, device?)))
            .filter(|(own, device)| is_other(own, device))
            .collect();
        let is_shared = default.value == VIRTUALBOX_NAT;
        let is_nodes_own = !is_shared
            && host.addresses().any(|(own, _)| own.value.addr() == default.value && is_nodes(&own.value));
        let (own, device) = others
            .iter()
            .find(|(own, _)| is_nodes(own))
            .or(others.first().filter(|_| is_shared))
            .filter(|_| !is_nodes_own)?;
        Some(Self { host, default, is_shared, device, address: own.addr() })
    }
}
