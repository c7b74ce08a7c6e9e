//! The flows as one host's firewall must admit them.

use ipnet::IpNet;
use itertools::Itertools;
use serde::Serialize;

use super::flows::{Flow, Party, Port};
use crate::claims::Role;
use crate::model::Model;
use crate::plan::{Machine, Settings};
use crate::values::{Family, HasFamily};

/// More sources than this become the one range that holds them all.
const MOST_SOURCES: usize = 16;

#[derive(Serialize)]
pub struct HostFirewall {
    pub openings: Vec<Opening>,
    /// Pods may reach the host, and be forwarded.
    pub pods: Vec<String>,
    /// Whether other hosts send to pods with no tunnel, so that their packets must be forwarded too.
    pub forwards_to_pods: bool,
}

#[derive(Serialize)]
pub struct Opening {
    pub purpose: &'static str,
    /// `tcp`, `udp`, or an IP protocol's number.
    pub protocol: String,
    /// One port, `FIRST-LAST`, or `any`.
    pub ports: String,
    /// Addresses and ranges, or `any`.
    pub sources: Vec<String>,
}

impl HostFirewall {
    pub fn new(settings: &Settings, model: &Model, flows: &[Flow], role: Role) -> Self {
        let is_node = role != Role::Etcd;
        let arrives = |flow: &&Flow| match &flow.to {
            Party::Nodes => is_node,
            Party::ControlPlane | Party::VirtualIp(_) => role == Role::ControlPlane,
            Party::EtcdNodes => !is_node,
            Party::Pods(_) | Party::Server(..) | Party::Others(_) => false,
        };
        let openings = flows.iter().filter(arrives).flat_map(|flow| {
            let sources = sources(settings, &flow.from);
            let opening = move |(protocol, ports)| Opening {
                purpose: flow.name,
                protocol,
                ports,
                sources: sources.clone(),
            };
            protocols_and_ports(&flow.port).into_iter().map(opening)
        });
        let openings = openings.filter(|opening| !opening.sources.is_empty()).collect_vec();
        let key = |opening: &Opening| (opening.protocol.clone(), opening.ports.clone());
        let open_to_all = openings.iter().filter(|opening| opening.sources == ["any"]).map(key).collect_vec();
        let is_needed =
            |opening: &Opening| opening.sources == ["any"] || !open_to_all.contains(&key(opening));
        let pools = model.pools.iter().map(|pool| pool.range.value);
        let pods = settings.pods.value.iter().chain(pools).filter(|_| is_node).collect_vec();
        Self {
            openings: (openings.into_iter().filter(is_needed))
                .unique_by(|opening| (key(opening), opening.sources.clone()))
                .collect(),
            pods: IpNet::aggregate(&pods).iter().map(IpNet::to_string).collect(),
            forwards_to_pods: is_node && flows.iter().any(|flow| matches!(flow.to, Party::Pods(_))),
        }
    }
}

/// Both firewalls answer a ping as they come, and pods are admitted as a whole.
fn protocols_and_ports(port: &Port) -> Vec<(String, String)> {
    let each = |protocols: &[&str], ports: String| {
        protocols.iter().map(|protocol| ((*protocol).to_owned(), ports.clone())).collect()
    };
    match port {
        Port::Tcp(port) => each(&["tcp"], port.to_string()),
        Port::Udp(port) => each(&["udp"], port.to_string()),
        Port::Both(port) => each(&["tcp", "udp"], port.to_string()),
        Port::Span(first, last) => each(&["tcp", "udp"], format!("{first}-{last}")),
        Port::Protocol(number) => each(&[&number.to_string()], "any".to_owned()),
        Port::Ping | Port::Any => Vec::new(),
    }
}

fn sources(settings: &Settings, party: &Party) -> Vec<String> {
    let spec = settings.spec;
    let of_role = |role| settings.with_role(role).flat_map(|machine: &Machine| &machine.addresses);
    let addresses = |role| of_role(role).map(|address| IpNet::from(address.value));
    // Whole subnets, so that a new node needs no new rule on the others.
    let subnets = spec.sites.iter().flat_map(|site| site.subnet.values());
    let nodes = subnets.chain(addresses(Role::ControlPlane)).chain(addresses(Role::Worker));
    let own = match party {
        Party::Others(_) => return vec!["any".to_owned()],
        Party::Pods(_) | Party::Server(..) | Party::VirtualIp(_) => return Vec::new(),
        Party::ControlPlane if settings.first().is_some() => addresses(Role::ControlPlane).collect_vec(),
        Party::EtcdNodes => addresses(Role::Etcd).collect(),
        Party::Nodes | Party::ControlPlane => nodes.collect(),
    };
    let translated = spec.nat.iter().flat_map(|nat| nat.source.values()).map(IpNet::from);
    let ranges = IpNet::aggregate(&own.into_iter().chain(translated).collect());
    let of_family =
        |family| at_most(ranges.iter().copied().filter(|range| range.family() == family).collect());
    Family::BOTH.into_iter().flat_map(of_family).map(address_or_range).collect()
}

/// A range of one address is written without its prefix length.
pub fn address_or_range(range: IpNet) -> String {
    if range.prefix_len() == range.max_prefix_len() { range.addr().to_string() } else { range.to_string() }
}

fn at_most(ranges: Vec<IpNet>) -> Vec<IpNet> {
    if ranges.len() <= MOST_SOURCES {
        return ranges;
    }
    let mut widening = std::iter::successors(Some(ranges[0]), IpNet::supernet);
    widening.find(|wide| ranges.iter().all(|range| wide.contains(range))).into_iter().collect()
}
