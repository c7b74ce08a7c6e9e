//! The spec with its defaults filled in, each value placed at the line behind it.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;

use crate::claims::{Claim, Os, ProxyMode, Role};
use crate::finding::Origin;
use crate::releases::kubernetes::{DEFAULT_API_PORT, KubeadmApi};
use crate::releases::ports;
use crate::source::Span;
use crate::spec::{self, Loaded, Spec};
use crate::tree::{Field, Node};
use crate::values::{DnsName, Endpoint, Family, FromText, HasFamily, Host, Net, Ranges, Release, Version};

pub const DEFAULT_PODS: &str = "10.244.0.0/16";
pub const DEFAULT_SERVICES: &str = "10.96.0.0/12";
pub const DEFAULT_MTU: u16 = 1500;

pub struct Settings<'a> {
    pub spec: &'a Spec,
    pub root: &'a Node,
    pub version: Version,
    pub api: KubeadmApi,
    pub pods: Claim<Ranges>,
    pub services: Claim<Ranges>,
    pub domain: Claim<DnsName>,
    pub api_port: Claim<u16>,
    /// With its port. Absent only if the spec gives neither an endpoint nor a control-plane node.
    pub endpoint: Option<Claim<Endpoint>>,
    pub machines: Vec<Machine<'a>>,
    pub has_windows: bool,
    first: Option<usize>,
}

pub struct Machine<'a> {
    pub node: &'a spec::Node,
    pub field: Field<'a>,
    /// Where its name is written.
    pub at: Span,
    /// The cluster's primary family first. Never empty.
    pub addresses: Vec<Claim<IpAddr>>,
    /// An index into the spec's sites.
    pub site: Option<usize>,
    index: usize,
}

impl Machine<'_> {
    pub fn name(&self) -> &DnsName {
        &self.node.name
    }

    pub fn address(&self) -> &Claim<IpAddr> {
        &self.addresses[0]
    }

    /// Its address of the same family as another, or else its first.
    pub fn address_like(&self, other: IpAddr) -> IpAddr {
        self.addresses.iter().find(|own| own.value.family() == other.family()).unwrap_or(self.address()).value
    }

    pub fn url(&self, port: u16) -> String {
        format!("https://{}", SocketAddr::new(self.address().value, port))
    }

    pub fn origin(&self, key: &str) -> Origin {
        origin(self.field.at(key), self.at)
    }
}

/// Where a value is written, or else the place that omits it.
pub fn origin(field: Field, fallback: Span) -> Origin {
    match field {
        Field::Present { node, .. } => node.span.into(),
        _ => Origin { span: field.place().unwrap_or(fallback), default_of: Some("kubeplumb") },
    }
}

impl<'a> Settings<'a> {
    pub fn new(Loaded { spec, root, .. }: &'a Loaded) -> Self {
        let at = |path| origin(root.at(path), root.span);
        let ranges = |given: Option<Vec<IpNet>>, default, path| {
            let ranges = given.and_then(Ranges::new).or_else(|| Ranges::from_text(default).ok());
            Claim::new(ranges.expect("the default is a range"), at(path))
        };
        let services = ranges(
            spec.network.services.as_ref().map(|list| list.values().collect()),
            DEFAULT_SERVICES,
            "network.services",
        );
        let primary = services.value.first().family();
        let machines: Vec<Machine> = (spec.nodes.iter().zip(root.at("nodes").items()).enumerate())
            .map(|(index, (node, field))| {
                let at = origin(field.get("name"), root.span).span;
                let places = field.get("address").one_or_many().map(|address| origin(address, at));
                let mut addresses: Vec<_> = node
                    .address
                    .values()
                    .zip(places)
                    .map(|(address, place)| Claim::new(address, place))
                    .collect();
                addresses.sort_by_key(|address| address.value.family() != primary);
                let holds = |site: &spec::Site| {
                    site.subnet.values().any(|subnet| addresses.iter().any(|own| subnet.contains(&own.value)))
                };
                Machine { node, field, at, site: spec.sites.iter().position(holds), addresses, index }
            })
            .collect();
        let first = machines.iter().position(|machine| machine.node.role == Role::ControlPlane);
        let kubernetes = &spec.kubernetes;
        let api_port = Claim::new(
            kubernetes.api_server_port.unwrap_or(DEFAULT_API_PORT),
            at("kubernetes.apiServerPort"),
        );
        let virtual_ip =
            kubernetes.virtual_ip.as_ref().map(|address| Claim::new(address.0, at("kubernetes.virtualIP")));
        let fallback = virtual_ip.or_else(|| Some(machines[first?].address().clone()));
        let is_proxied = kubernetes.virtual_ip_holder == Some(spec::VirtualIpHolder::Keepalived);
        let port = if is_proxied { ports::API_PROXY } else { api_port.value };
        let endpoint = match &kubernetes.endpoint {
            Some(endpoint) => Some(Claim::new(endpoint.with_default_port(port), at("kubernetes.endpoint"))),
            None => fallback.map(|address| {
                address.with(Endpoint { host: Host::Address(address.value), port: Some(port) })
            }),
        };
        let version = kubernetes.version.0.0;
        Self {
            spec,
            root,
            version,
            api: KubeadmApi::for_release(version.release).max(KubeadmApi::V1beta1),
            pods: ranges(
                spec.network.pods.as_ref().map(|list| list.values().collect()),
                DEFAULT_PODS,
                "network.pods",
            ),
            services,
            domain: Claim::new(
                spec.dns.domain.as_ref().map_or_else(DnsName::cluster_local, |domain| domain.0.clone()),
                at("dns.domain"),
            ),
            api_port,
            endpoint,
            has_windows: spec.nodes.iter().any(|node| node.os == Os::Windows),
            machines,
            first,
        }
    }

    pub fn origin(&self, path: &str) -> Origin {
        origin(self.root.at(path), self.root.span)
    }

    pub fn release(&self) -> Release {
        self.version.release
    }

    /// The node on which `kubeadm init` runs.
    pub fn first(&self) -> Option<&Machine<'a>> {
        self.first.map(|index| &self.machines[index])
    }

    pub fn is_first(&self, machine: &Machine) -> bool {
        self.first == Some(machine.index)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Machine<'a>> + Clone {
        self.machines.iter().filter(move |machine| machine.node.role == role)
    }

    /// The role of the nodes that run etcd, unless it exists already.
    pub fn etcd_role(&self) -> Option<Role> {
        let has_own_hosts = self.with_role(Role::Etcd).next().is_some();
        self.spec.etcd.is_none().then_some(if has_own_hosts { Role::Etcd } else { Role::ControlPlane })
    }

    /// The tenth address of the first service range, as kubeadm has it.
    pub fn dns_address(&self) -> IpAddr {
        let range = self.services.value.first();
        range.nth(10).unwrap_or(range.network())
    }

    pub fn node_mask(&self, family: Family) -> Option<Claim<u8>> {
        let index = self.pods.value.iter().position(|range| range.family() == family)?;
        let mask = *self.spec.network.node_mask.as_ref()?.0.get(index)?;
        Some(Claim::new(mask, origin(self.root.at("network.nodeMask").item(index), self.root.span)))
    }

    pub fn has_kube_proxy(&self) -> bool {
        self.spec.kubernetes.kube_proxy != Some(ProxyMode::None)
    }

    pub fn has_ipv6(&self) -> bool {
        [&self.pods, &self.services].iter().any(|ranges| ranges.value.of(Family::V6).is_some())
    }

    pub fn sites(&self) -> impl Iterator<Item = (&'a spec::Site, Field<'a>)> {
        self.spec.sites.iter().zip(self.root.at("sites").items())
    }

    pub fn nats(&self) -> impl Iterator<Item = (&'a spec::Nat, Field<'a>)> {
        self.spec.nat.iter().zip(self.root.at("nat").items())
    }

    pub fn site_mtu(&self, site: &spec::Site, field: Field) -> Claim<u32> {
        Claim::new(site.mtu.unwrap_or(DEFAULT_MTU).into(), origin(field.get("mtu"), self.root.span))
    }

    /// The smallest MTU among the sites. It is a default if that site gives none.
    pub fn link_mtu(&self) -> Option<Claim<u32>> {
        let mtus = self.sites().map(|(site, field)| self.site_mtu(site, field));
        mtus.min_by_key(|mtu| (mtu.value, mtu.is_default()))
    }

    /// The MTU to write down. Where no site gives one, the CNI's own detection knows better.
    pub fn stated_mtu(&self) -> Option<Claim<u32>> {
        self.link_mtu().filter(|_| self.spec.sites.iter().any(|site| site.mtu.is_some()))
    }

    pub fn site_name(&self, machine: &Machine) -> Option<&'a str> {
        machine.site.map(|index| self.spec.sites[index].name.0.0.as_str())
    }

    /// The network that a node's primary address is on, if a site says.
    pub fn subnet_of(&self, machine: &Machine) -> Option<IpNet> {
        self.spec.sites[machine.site?]
            .subnet
            .values()
            .find(|subnet| subnet.contains(&machine.address().value))
            .map(|subnet| subnet.trunc())
    }
}
