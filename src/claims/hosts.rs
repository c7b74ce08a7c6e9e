//! The network around the cluster: declared in a spec, or seen on a host.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use super::{Claim, HostState};
use crate::values::{FromText, Host};

/// A real network, which the cluster's ranges must stay clear of.
#[derive(Clone)]
pub struct Network {
    pub range: Claim<IpNet>,
    pub kind: NetworkKind,
}

#[derive(Clone)]
pub enum NetworkKind {
    Site(Site),
    Reserved(String),
    /// A tool makes it for the machines, and calls it this.
    Provisioned(String),
    /// A host is directly on it, through the named interface.
    OnLink(Option<String>),
    /// A host reaches it through a gateway.
    Routed,
    /// The same, unless it is the pod block of a node that the list of nodes lacks.
    RoutedOrBlock,
    Docker,
    Router,
    NatSource,
    Nameserver,
    /// A server that the cluster depends on, such as the API endpoint.
    Server(&'static str),
}

#[derive(Clone)]
pub struct Site {
    pub name: String,
    pub mtu: Claim<u32>,
    pub layer2: Claim<bool>,
}

impl Network {
    pub fn address(address: &Claim<IpAddr>, kind: NetworkKind) -> Self {
        Self { range: address.with(address.value.into()), kind }
    }

    pub fn site(&self) -> Option<&Site> {
        match &self.kind {
            NetworkKind::Site(site) => Some(site),
            _ => None,
        }
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (range, address) = (self.range.value.trunc(), self.range.value.addr());
        match &self.kind {
            NetworkKind::Site(site) => write!(f, "site {} ({range})", site.name),
            NetworkKind::Reserved(name) => write!(f, "{name} ({range})"),
            NetworkKind::Provisioned(name) => write!(f, "{name} {range}"),
            NetworkKind::OnLink(Some(device)) => write!(f, "the network {range} on {device}"),
            NetworkKind::OnLink(None) => write!(f, "the host network {range}"),
            NetworkKind::Routed | NetworkKind::RoutedOrBlock => write!(f, "the routed network {range}"),
            NetworkKind::Docker => write!(f, "Docker's network {range}"),
            NetworkKind::Router => write!(f, "the router {address}"),
            NetworkKind::NatSource => write!(f, "the NAT address {address}"),
            NetworkKind::Nameserver => write!(f, "the nameserver {address}"),
            NetworkKind::Server(name) => write!(f, "{name} {address}"),
        }
    }
}

/// Traffic from one site reaches another with its source rewritten.
pub struct Nat {
    pub from: String,
    pub to: String,
    pub sources: Vec<Claim<IpAddr>>,
}

/// What commands printed on one host.
#[derive(Default)]
pub struct HostView {
    /// As its prompts give it.
    pub name: Option<String>,
    pub state: HostState,
    pub routes: Vec<Route>,
    pub interfaces: Vec<Interface>,
    pub traces: Vec<Trace>,
    /// Whether it only shows how a tool is known to set its machines up. Its interfaces then have no real names.
    pub is_assumed: bool,
}

impl HostView {
    pub fn default_routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().filter(|route| route.to.value.prefix_len() == 0)
    }

    /// Each of the host's own addresses, with the length of its network and its interface.
    pub fn addresses(&self) -> impl Iterator<Item = (Claim<IpNet>, Option<&str>)> {
        let assigned = self.interfaces.iter().flat_map(|interface| {
            interface.addresses.iter().map(|address| (address.clone(), Some(interface.name.as_str())))
        });
        let sources = self.routes.iter().filter(|route| route.gateway.is_none()).filter_map(|route| {
            let source = route.source?;
            let own = IpNet::new(source, route.to.value.prefix_len())
                .ok()
                .filter(|_| route.to.value.contains(&source));
            Some((route.to.with(own.unwrap_or(source.into())), route.device.as_deref()))
        });
        assigned.chain(sources)
    }

    /// The address that programs pick when they are given none: that of the default route's interface.
    pub fn default_address(&self) -> Option<Claim<IpAddr>> {
        let route = self.default_routes().next()?;
        let on_device =
            || self.addresses().find(|(_, device)| device.is_some() && *device == route.device.as_deref());
        Some(route.to.with(route.source.or_else(|| Some(on_device()?.0.value.addr()))?))
    }
}

pub struct Route {
    pub to: Claim<IpNet>,
    pub gateway: Option<Host>,
    pub device: Option<String>,
    pub source: Option<IpAddr>,
    /// Whether its protocol or type shows that a CNI wrote it.
    pub is_by_cni: bool,
}

impl Route {
    pub fn new(to: Claim<IpNet>, gateway: Option<IpAddr>) -> Self {
        Self { to, gateway: gateway.map(Host::Address), device: None, source: None, is_by_cni: false }
    }
}

pub struct Interface {
    pub name: String,
    pub mtu: Option<Claim<u32>>,
    pub addresses: Vec<Claim<IpNet>>,
}

pub struct Trace {
    pub target: Option<IpAddr>,
    pub hops: Vec<Claim<IpAddr>>,
}

/// The addresses from one to another, as load balancers take them.
#[derive(Clone, Copy)]
pub struct AddressSpan {
    pub first: IpAddr,
    pub last: IpAddr,
}

impl AddressSpan {
    pub fn touches(&self, range: &IpNet) -> bool {
        self.first <= range.broadcast() && range.network() <= self.last
    }
}

impl FromText for AddressSpan {
    fn from_text(text: &str) -> Result<Self, String> {
        let Some((first, last)) = text.split_once('-') else {
            return IpNet::from_text(text)
                .map(|range| Self { first: range.network(), last: range.broadcast() });
        };
        let (first, last) = (IpAddr::read(first)?, IpAddr::read(last)?);
        if first > last || first.is_ipv4() != last.is_ipv4() {
            return Err(format!("`{text}` does not run from a lower address to a higher one"));
        }
        Ok(Self { first, last })
    }
}

impl fmt::Display for AddressSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.first, self.last)
    }
}
