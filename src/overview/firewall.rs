//! The flows as firewall rules, within each site and between each pair.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;
use serde::Serialize;

use super::numbers::figure;
use super::sites::{Nat, Node, NodeKind, Site};
use crate::traffic::{Flow, Party, address_or_range};
use crate::values::{HasFamily, Host};

/// With more sites there are too many pairs to read, so only those with NAT are set apart.
const MOST_SITES_IN_PAIRS: usize = 8;
const MOST_ADDRESSES: usize = 16;

#[derive(Serialize)]
pub struct Firewall {
    /// Each port that some rule opens, and why.
    pub purposes: Vec<Purpose>,
    pub sections: Vec<Section>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Purpose {
    pub port: String,
    pub name: &'static str,
    from: &'static str,
    to: &'static str,
    reason: &'static str,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub has_nat: bool,
    pub rules: Vec<Rule>,
}

#[derive(Serialize)]
pub struct Rule {
    pub from: Group,
    pub to: Group,
    /// The source that the destination's site sees, if NAT rewrites it.
    pub seen_as: Vec<String>,
    pub openings: Vec<Purpose>,
}

#[derive(Serialize)]
pub struct Group {
    pub name: &'static str,
    pub addresses: Vec<String>,
}

/// Where the parties are: one site, or all of them.
struct Place<'a> {
    subnets: Vec<IpNet>,
    /// Whole subnets where there are any, so that a new node needs no new rule. `None` where only etcd runs.
    nodes: Option<Vec<IpNet>>,
    /// `None` if the spec lists no control-plane node anywhere.
    control_plane: Option<Vec<&'a Node>>,
    etcd: Vec<&'a Node>,
}

impl<'a> Place<'a> {
    fn new(sites: &'a [Site], knows_control_plane: bool) -> Self {
        let of_kind =
            |kind| sites.iter().flat_map(|site| &site.nodes).filter(|node| node.kind == kind).collect();
        let members = |site: &'a Site| site.nodes.iter().filter(|node| node.kind != NodeKind::Etcd);
        let joined: Vec<&Site> =
            sites.iter().filter(|site| site.nodes.is_empty() || members(site).next().is_some()).collect();
        let ranges = joined.iter().flat_map(|site| {
            let is_apart = |address: &IpNet| !site.subnets.iter().any(|subnet| subnet.contains(address));
            site.subnets.iter().copied().chain(addresses(members(site)).into_iter().filter(is_apart))
        });
        Self {
            subnets: sites.iter().flat_map(|site| &site.subnets).copied().collect(),
            nodes: (!joined.is_empty()).then(|| ranges.collect()),
            control_plane: knows_control_plane.then(|| of_kind(NodeKind::ControlPlane)),
            etcd: of_kind(NodeKind::Etcd),
        }
    }

    /// The party's machines here, where they are a known few.
    fn machines(&self, party: &Party) -> Option<&[&'a Node]> {
        match party {
            Party::ControlPlane => self.control_plane.as_deref(),
            Party::EtcdNodes => Some(&self.etcd),
            _ => None,
        }
    }

    fn holds(&self, party: &Party) -> bool {
        match (party, self.machines(party)) {
            (_, Some(machines)) => !machines.is_empty(),
            (Party::Server(_, Host::Address(address)) | Party::VirtualIp(address), _) => {
                self.subnets.iter().any(|subnet| subnet.contains(address))
            }
            (Party::Server(..) | Party::Others(_), _) => false,
            _ => self.nodes.is_some(),
        }
    }

    /// A lone member has no peer.
    fn is_to_itself(&self, flow: &Flow) -> bool {
        flow.from == flow.to && self.machines(&flow.from).is_some_and(|machines| machines.len() == 1)
    }

    fn ranges(&self, party: &Party) -> Vec<IpNet> {
        match (party, self.machines(party)) {
            (_, Some(machines)) => addresses(machines.iter().copied()),
            (Party::Pods(ranges), _) => ranges.clone(),
            (Party::Server(_, host), _) => host.address().into_iter().map(IpNet::from).collect(),
            (Party::VirtualIp(address), _) => vec![IpNet::from(*address)],
            (Party::Others(_), _) => Vec::new(),
            _ => self.nodes.clone().unwrap_or_default(),
        }
    }

    fn group(&self, party: &Party) -> Group {
        let addresses = match party {
            Party::Server(_, host) => vec![host.to_string()],
            _ => shown(&self.ranges(party)),
        };
        Group { name: party.name(), addresses }
    }
}

fn addresses<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<IpNet> {
    nodes.flat_map(|node| &node.addresses).map(|address| IpNet::from(*address)).sorted().collect()
}

fn shown(ranges: &[IpNet]) -> Vec<String> {
    if ranges.len() > MOST_ADDRESSES {
        return vec![format!("({} addresses or subnets)", figure(ranges.len() as u128))];
    }
    ranges.iter().copied().map(address_or_range).collect()
}

fn purpose(flow: &Flow) -> Purpose {
    Purpose {
        port: flow.port.to_string(),
        name: flow.name,
        from: flow.from.name(),
        to: flow.to.name(),
        reason: flow.reason,
    }
}

/// NAT rewrites the families for which it has a source, and leaves the other alone.
fn translated(own: Vec<IpNet>, sources: &[IpAddr]) -> Vec<String> {
    if sources.is_empty() {
        return Vec::new();
    }
    let kept = own.into_iter().filter(|range| sources.iter().all(|source| source.family() != range.family()));
    sources.iter().map(IpAddr::to_string).chain(shown(&kept.collect_vec())).collect()
}

fn section<'a>(
    title: String,
    flows: impl Iterator<Item = &'a Flow>,
    (from, to): (&Place, &Place),
    sources: &[IpAddr],
) -> Section {
    let (mut rules, mut indexes) = (Vec::new(), HashMap::new());
    for flow in flows {
        let index = *indexes.entry((&flow.from, &flow.to)).or_insert_with(|| {
            rules.push(Rule {
                from: from.group(&flow.from),
                to: to.group(&flow.to),
                seen_as: translated(from.ranges(&flow.from), sources),
                openings: Vec::new(),
            });
            rules.len() - 1
        });
        rules[index].openings.push(purpose(flow));
    }
    Section { title, has_nat: !sources.is_empty(), rules }
}

fn within(title: String, flows: &[Flow], place: &Place) -> Section {
    let is_here =
        |flow: &&Flow| place.holds(&flow.from) && place.holds(&flow.to) && !place.is_to_itself(flow);
    section(title, flows.iter().filter(is_here), (place, place), &[])
}

pub fn of(flows: &[Flow], sites: &[Site], nats: &[Nat]) -> Firewall {
    let knows_control_plane =
        sites.iter().flat_map(|site| &site.nodes).any(|node| node.kind == NodeKind::ControlPlane);
    let everywhere = Place::new(sites, knows_control_plane);
    let places: Vec<Place> = sites.chunks(1).map(|site| Place::new(site, knows_control_plane)).collect();
    let between = |(from, to): (usize, usize)| {
        let crosses =
            |flow: &&Flow| flow.crosses_sites && places[from].holds(&flow.from) && places[to].holds(&flow.to);
        let nat = nats.iter().find(|nat| (nat.from, nat.to) == (from, to));
        section(
            format!("From {} to {}", sites[from].name, sites[to].name),
            flows.iter().filter(crosses),
            (&places[from], &places[to]),
            nat.map_or(&[], |nat| &nat.sources),
        )
    };
    let mut sections: Vec<Section> = if sites.len() <= MOST_SITES_IN_PAIRS {
        let own = sites
            .iter()
            .zip(&places)
            .map(|(site, place)| within(format!("Within {}", site.name), flows, place));
        let pairs = (0..sites.len()).flat_map(|a| (a + 1..sites.len()).flat_map(move |b| [(a, b), (b, a)]));
        own.chain(pairs.map(between)).collect()
    } else {
        let all = within("Within each site, and between any two".to_owned(), flows, &everywhere);
        let pairs = nats.iter().map(|nat| (nat.from, nat.to)).filter(|(from, to)| from != to);
        std::iter::once(all).chain(pairs.map(between)).collect()
    };
    let leaves = |flow: &&Flow| !everywhere.holds(&flow.from) || !everywhere.holds(&flow.to);
    sections.push(section(
        "To and from other hosts".to_owned(),
        flows.iter().filter(leaves),
        (&everywhere, &everywhere),
        &[],
    ));
    sections.retain(|section| !section.rules.is_empty());
    let opened: HashSet<&Purpose> =
        sections.iter().flat_map(|section| &section.rules).flat_map(|rule| &rule.openings).collect();
    let purposes = flows.iter().map(purpose).unique().filter(|purpose| opened.contains(purpose)).collect();
    Firewall { purposes, sections }
}
