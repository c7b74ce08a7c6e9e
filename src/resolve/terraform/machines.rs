//! The machines and networks among the resources, each as sure as the configuration makes it.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use super::providers::{self, Holds};
use super::resource::Resource;
use super::values;
use crate::resolve::machines::{Inventory, is_bystander, role_of};
use crate::resolve::run::Run;
use crate::source::{Sources, Span, Text};

const PART_IS_USED: &str = "the nodes or pods need to reach that part of the network";
const IS_A_NODE: &str = "this machine is a node of the cluster";
pub const IS_THIS_CLUSTERS: &str = "these machines and networks are this cluster's";
/// The arguments by which a machine and a subnet name the network that they share.
const NETWORK_LINK: &str = "network_id";

/// What a reference to a resource gives: its name, or an unknown that is lost at the resource.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Handle {
    Name(String),
    Lost(Span),
}

fn handle(text: &Text) -> Handle {
    text.gaps().next().map_or_else(|| Handle::Name(text.to_string()), |(at, _)| Handle::Lost(at))
}

/// A resource, with what must be assumed for it to be this cluster's.
pub type Member<'a> = (&'a Resource, Option<&'static str>);

#[derive(Default)]
struct Survey {
    by_assumption: BTreeMap<Option<&'static str>, Inventory>,
    /// All that the machines refer to.
    attached: HashSet<Handle>,
    addresses: HashSet<IpAddr>,
    names: HashSet<String>,
    /// Each range, and whether it was given with no assumption.
    ranges: HashSet<(IpNet, bool)>,
}

pub fn give(run: &mut Run, members: &[Member]) {
    let members = members.iter().filter(|(resource, _)| resource.block().kind != "data").collect_vec();
    let mut survey = Survey::default();
    members.iter().for_each(|member| survey.add_machine(run.sources, member));
    let subnets =
        members.iter().filter(|(resource, _)| providers::paths(resource.kind(), Holds::Subnet).is_some());
    let links = subnets.filter_map(|(subnet, _)| subnet.text(NETWORK_LINK)).map(handle).counts();
    // Of several subnets in one network, any may be the machines'.
    survey.attached.retain(|handle| links.get(handle).is_none_or(|subnets| *subnets == 1));
    for holds in [Holds::Subnet, Holds::Space] {
        members.iter().for_each(|member| survey.add_networks(run.sources, member, holds));
    }
    survey.by_assumption.into_iter().for_each(|(assumption, inventory)| inventory.give(run, assumption));
}

impl Survey {
    fn add_machine(&mut self, sources: &Sources, (machine, assumption): &Member) {
        let Some(paths) = providers::paths(machine.kind(), Holds::Machine) else { return };
        let tag = machine.attributes.get("tags").and_then(|tags| tags.get("Name")?.text());
        let name = machine.text("hostname").or(machine.text("name")).or(tag);
        let labels = format!("{} {}", name.map_or("", Text::as_str), machine.labels);
        if is_bystander(&labels) {
            return;
        }
        let strings = values::strings(&machine.attributes, "").into_iter();
        let is_link =
            |key: &str| ["net", "vpc", "vswitch", "uuid", "pn_id"].iter().any(|part| key.contains(part));
        self.attached
            .extend(strings.filter(|(key, _)| is_link(key) || *key == "name").map(|(_, text)| handle(text)));

        let role = role_of(&labels);
        let is_node = machine.doubt.is_none()
            && (role.is_some() || ["k8s", "kube"].iter().any(|part| labels.to_lowercase().contains(part)));
        let assumption = assumption.or((!is_node).then_some(IS_A_NODE));
        for written in paths.flat_map(|path| machine.texts_at(sources, path)) {
            let (address, range) = address_in(&written);
            if let Some(range) = range {
                self.add_range(
                    written.derive(&range.to_string()),
                    "the machines' network".to_owned(),
                    assumption,
                );
            }
            if address.known().is_none_or(|known| known.parse().is_ok_and(|own| self.addresses.insert(own))) {
                let name = name.filter(|name| is_host_name(name) && self.names.insert(name.to_string()));
                let inventory = self.by_assumption.entry(assumption).or_default();
                inventory.add_host(name.cloned().unwrap_or_default(), address, role);
            }
        }
    }

    fn add_networks(&mut self, sources: &Sources, (network, assumption): &Member, holds: Holds) {
        for path in providers::paths(network.kind(), holds).into_iter().flatten() {
            let block = network.block();
            let places = [Some(block.at), block.arguments.get(path).map(|argument| argument.at())];
            let links = ["name", NETWORK_LINK].into_iter().filter_map(|key| network.text(key)).map(handle);
            let is_attached = places
                .into_iter()
                .flatten()
                .map(Handle::Lost)
                .chain(links)
                .any(|own| self.attached.contains(&own));
            for range in network.texts_at(sources, path) {
                let Ok(parsed) = range.parse::<IpNet>() else { continue };
                let has_machines =
                    is_attached || self.addresses.iter().any(|address| parsed.contains(address));
                let is_sure = holds == Holds::Subnet && has_machines && network.doubt.is_none();
                let what = format!(
                    "the {} {}",
                    if holds == Holds::Subnet { "subnet" } else { "network" },
                    block.name()
                );
                self.add_range(range, what, if is_sure { *assumption } else { Some(PART_IS_USED) });
            }
        }
    }

    fn add_range(&mut self, range: Text, what: String, assumption: Option<&'static str>) {
        let Ok(parsed) = range.parse::<IpNet>() else { return };
        if !self.ranges.contains(&(parsed, true)) && self.ranges.insert((parsed, assumption.is_none())) {
            self.by_assumption.entry(assumption).or_default().add_network(range, what);
        }
    }
}

fn is_host_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

/// The address in `10.0.0.5`, `10.0.0.5/24` or `gw=10.0.0.1,ip=10.0.0.5/24`, and the network that it shows.
fn address_in(written: &Text) -> (Text, Option<IpNet>) {
    let whole = written.split(',').find_map(|part| part.trim().strip_prefix("ip=")).unwrap_or(written);
    let range =
        whole.parse::<IpNet>().ok().filter(|range| (1..range.max_prefix_len()).contains(&range.prefix_len()));
    (written.part(whole.split('/').next().unwrap_or(whole)), range.map(|range| range.trunc()))
}
