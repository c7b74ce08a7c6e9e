//! Who must reach whom, on which port, whatever site they are in.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use itertools::Itertools;

use super::pod_flows;
use crate::claims::{Etcd, Role, Setting};
use crate::model::Model;
use crate::plan::{self, Plan, Settings, kubeadm_field};
use crate::read::NamedValues;
use crate::releases::ports;
use crate::spec::{BalancerProvider, Url};
use crate::tree::Field;
use crate::values::{Endpoint, Host};

#[derive(Clone, PartialEq, Eq, Hash, strum::Display)]
pub enum Port {
    #[strum(to_string = "TCP {0}")]
    Tcp(u16),
    #[strum(to_string = "UDP {0}")]
    Udp(u16),
    #[strum(to_string = "TCP and UDP {0}")]
    Both(u16),
    #[strum(to_string = "TCP and UDP {0}-{1}")]
    Span(u16, u16),
    #[strum(to_string = "IP protocol {0}")]
    Protocol(u8),
    #[strum(to_string = "ICMP echo")]
    Ping,
    #[strum(to_string = "any protocol")]
    Any,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Party {
    /// Every node that joins the cluster, the control plane included.
    Nodes,
    ControlPlane,
    EtcdNodes,
    /// Pods whose packets cross the network as they are.
    Pods(Vec<IpNet>),
    /// An address that one control-plane node at a time holds.
    VirtualIp(IpAddr),
    Server(&'static str, Host),
    /// Those whose addresses the spec does not hold.
    Others(&'static str),
}

impl Party {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Nodes => "all nodes",
            Self::ControlPlane => "control plane",
            Self::EtcdNodes => "etcd nodes",
            Self::Pods(_) => "pods",
            Self::VirtualIp(_) => "virtual IP",
            Self::Server(name, _) | Self::Others(name) => name,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Flow {
    pub from: Party,
    pub to: Party,
    pub port: Port,
    pub name: &'static str,
    pub reason: &'static str,
    /// False for what a tunnel carries between sites.
    pub crosses_sites: bool,
}

impl Flow {
    pub fn new(from: Party, to: Party, port: Port, name: &'static str, reason: &'static str) -> Self {
        Self { from, to, port, name, reason, crosses_sites: true }
    }
}

pub fn port_at(field: Field, default: u16) -> u16 {
    field.text().and_then(|port| port.parse().ok()).filter(|port| *port != 0).unwrap_or(default)
}

pub fn flows(plan: &Plan, model: &Model) -> Vec<Flow> {
    let kubelet = port_at(kubeadm_field(&plan.kubeadm, "KubeletConfiguration", "port"), ports::KUBELET);
    let node_ports = node_ports(plan).unwrap_or(ports::NODE_PORTS);
    let mut flows = api(&plan.settings);
    flows.push(Flow::new(
        Party::ControlPlane,
        Party::Nodes,
        Port::Tcp(kubelet),
        "kubelet",
        "Logs, exec and port-forward. With metrics-server, admit it from all nodes.",
    ));
    flows.extend(etcd(&plan.settings, model));
    flows.extend(pod_flows::of(plan, model));
    flows.extend(add_ons(plan));
    flows.extend(dependencies(plan));
    flows.push(Flow::new(
        Party::Others("clients"),
        Party::Nodes,
        Port::Span(*node_ports.start(), *node_ports.end()),
        "NodePorts, if used",
        "Services of type NodePort or LoadBalancer.",
    ));
    flows.into_iter().unique().collect()
}

fn api(settings: &Settings) -> Vec<Flow> {
    let flow = |from, to, port, reason| Flow::new(from, to, Port::Tcp(port), "API", reason);
    let (own_port, users) = (settings.api_port.value, Party::Others("administrators"));
    let mut flows = vec![flow(
        Party::Nodes,
        Party::ControlPlane,
        own_port,
        "Nodes and pods reach each API server directly, through the kubernetes Service.",
    )];
    let is_a_node = |host: &Host| {
        settings.with_role(Role::ControlPlane).any(|machine| {
            host.name() == Some(machine.name())
                || machine.addresses.iter().any(|own| Some(own.value) == host.address())
        })
    };
    let endpoint = settings.endpoint.as_ref().map(|endpoint| &endpoint.value);
    let (entry, port) = match endpoint.map(|endpoint| (&endpoint.host, endpoint.port.unwrap_or(own_port))) {
        Some((host, port)) if !is_a_node(host) && !host.is_loopback() => {
            let virtual_ip = settings.spec.kubernetes.virtual_ip.as_ref().map(|address| address.0);
            if virtual_ip.is_none() {
                let (balancer, reason) =
                    (Party::Others("load balancer, if any"), "It passes the endpoint's traffic on.");
                flows.push(flow(balancer, Party::ControlPlane, own_port, reason));
            }
            // A name for the endpoint leads to the virtual IP, if we set that up.
            let is_held = settings.spec.kubernetes.virtual_ip_holder.is_some() && host.name().is_some();
            match virtual_ip.filter(|address| is_held || host.address() == Some(*address)) {
                Some(address) => (Party::VirtualIp(address), port),
                None => (Party::Server("endpoint", host.clone()), port),
            }
        }
        Some((host, port)) if is_a_node(host) => (Party::ControlPlane, port),
        _ => (Party::ControlPlane, own_port),
    };
    if entry != Party::ControlPlane || port != own_port {
        flows.push(flow(Party::Nodes, entry.clone(), port, "Joining, and the kubelets' own connections."));
    }
    flows.push(flow(users, entry, port, "kubectl and other clients of the API."));
    flows
}

fn etcd(settings: &Settings, model: &Model) -> Vec<Flow> {
    let client = |from, to, port, reason| Flow::new(from, to, Port::Tcp(port), "etcd clients", reason);
    let stores = "The API servers keep the cluster's state there.";
    let Some(role) = settings.etcd_role() else {
        let members = settings.spec.etcd.iter().flat_map(|etcd| &etcd.endpoints);
        return members
            .map(|url| {
                client(
                    Party::ControlPlane,
                    Party::Server("etcd", url.endpoint.host.clone()),
                    url_port(url),
                    stores,
                )
            })
            .collect();
    };
    let local = model.configs.iter().find_map(|config| match &config.etcd {
        Etcd::Local(local) => Some(local),
        _ => None,
    });
    let port = |urls: Option<&Setting<Vec<Endpoint>>>, default| {
        urls.and_then(|urls| urls.value()?.first()?.port).unwrap_or(default)
    };
    let client_port = port(local.map(|local| &local.advertise_clients), ports::ETCD_CLIENTS);
    let peer_port = port(local.map(|local| &local.advertise_peers), ports::ETCD_PEERS);
    let (members, reason) = match role {
        Role::Etcd => (Party::EtcdNodes, stores),
        _ => (Party::ControlPlane, "kubeadm adds and checks members when a node joins or upgrades."),
    };
    vec![
        client(Party::ControlPlane, members.clone(), client_port, reason),
        Flow::new(
            members.clone(),
            members,
            Port::Tcp(peer_port),
            "etcd peers",
            "The members replicate to each other.",
        ),
    ]
}

fn url_port(url: &Url) -> u16 {
    url.endpoint.port.unwrap_or(if url.url.starts_with("https") { ports::HTTPS } else { ports::HTTP })
}

fn add_ons(plan: &Plan) -> impl Iterator<Item = Flow> {
    let vrrp = plan.has_keepalived().then(|| {
        let reason = "keepalived elects the virtual IP's holder.";
        Flow::new(Party::ControlPlane, Party::ControlPlane, Port::Protocol(ports::VRRP), "VRRP", reason)
    });
    let members = plan.balancer.as_ref().filter(|own| own.provider == BalancerProvider::Metallb).map(|_| {
        let reason = "Its speakers learn which of them are alive.";
        Flow::new(Party::Nodes, Party::Nodes, Port::Both(ports::METALLB_MEMBERS), "MetalLB", reason)
    });
    vrrp.into_iter().chain(members)
}

/// The other servers that the spec names.
fn dependencies(plan: &Plan) -> Vec<Flow> {
    let (settings, spec) = (&plan.settings, plan.settings.spec);
    let nameservers = spec.dns.host_nameservers.iter().map(|address| {
        ("nameserver", Host::Address(address.0), Port::Both(ports::DNS), "DNS", "Names outside the cluster.")
    });
    let proxies =
        spec.http_proxy.iter().flat_map(|proxy| std::iter::once(&proxy.url).chain(&proxy.https_url));
    let proxies = proxies.map(|url| {
        (
            "proxy",
            url.endpoint.host.clone(),
            Port::Tcp(url_port(url)),
            "HTTP proxy",
            "Nodes reach the outside through it.",
        )
    });
    let [registry, packages] = plan::mirrors(settings).map(|mirror| {
        mirror.filter(|server| spec.http_proxy.is_none() || server.is_bypassed(&plan.no_proxy))
    });
    let registry = registry.map(|registry| {
        let port = Port::Tcp(registry.port.unwrap_or(ports::HTTPS));
        ("image mirror", registry.host, port, "images", "Nodes pull every image from it.")
    });
    let packages = packages.zip(spec.package_mirror.as_ref()).map(|(server, mirror)| {
        let port = Port::Tcp(url_port(&mirror.server));
        ("package mirror", server.host, port, "packages", "Nodes install Kubernetes from it.")
    });
    let has_etcd_nodes = settings.etcd_role() == Some(Role::Etcd);
    let clients = std::iter::once(Party::Nodes).chain(has_etcd_nodes.then_some(Party::EtcdNodes));
    let servers = nameservers
        .chain(proxies)
        .chain(registry)
        .chain(packages)
        .filter(|(_, host, ..)| !host.is_loopback());
    servers
        .cartesian_product(clients)
        .map(|((server, host, port, name, reason), from)| {
            Flow::new(from, Party::Server(server, host), port, name, reason)
        })
        .collect()
}

fn node_ports(plan: &Plan) -> Option<RangeInclusive<u16>> {
    let flags = NamedValues(kubeadm_field(&plan.kubeadm, "ClusterConfiguration", "apiServer.extraArgs"));
    let (first, last) = flags.get("service-node-port-range").text()?.split_once('-')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}
