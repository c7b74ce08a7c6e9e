//! Which machines are nodes, and their addresses and networks.

use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use super::machine::Machine;
use super::ruby::Message;
use crate::claims::Role;
use crate::document::{Condition, Content, Document, Machines, Usage};
use crate::resolve::machines::{Inventory, is_bystander};
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{Text, Why};

const PRIVATE: &str = "private_network";
const PUBLIC: &str = "public_network";
/// Where VirtualBox's DHCP server puts a machine.
const DHCP_NETWORK: &str = "192.168.56.0/24";

/// An adapter that a Vagrantfile adds to a machine.
struct Adapter<'m> {
    call: &'m Message,
    address: Text,
    network: Option<Text>,
}

impl<'m> Adapter<'m> {
    fn new(call: &'m Message, machine: &Machine) -> Self {
        let is_dhcp = call.option("type").and_then(Value::known) == Some("dhcp");
        let given = call.text_option("ip");
        let network = match given {
            Some(address) => network_of(address, call.option("netmask")),
            None => (is_dhcp && machine.is_virtualbox && call.word(0) == Some(PRIVATE))
                .then(|| Text::computed(DHCP_NETWORK, call.at)),
        };
        let address = given.filter(|_| !is_dhcp).cloned().unwrap_or_else(|| match call.arguments.last() {
            Some(Value::Unknown(gap)) => gap.clone(),
            _ => Text::unknown(call.at, Why::Dhcp),
        });
        Self { call, address, network }
    }

    fn is_private(&self) -> bool {
        self.call.word(0) == Some(PRIVATE)
    }
}

fn network_of(written: &Text, netmask: Option<&Value>) -> Option<Text> {
    let address: IpAddr = written.parse().ok()?;
    let network = match netmask.map(Value::known) {
        None => IpNet::new(address, if address.is_ipv4() { 24 } else { 64 }),
        Some(mask) => match mask?.parse() {
            Ok(length) => IpNet::new(address, length),
            Err(_) => IpNet::with_netmask(address, mask?.parse().ok()?),
        },
    };
    Some(written.derive(&network.ok()?.trunc().to_string()))
}

/// The likeliest to carry the node's address come first.
fn adapters(machine: &Machine) -> Vec<Adapter<'_>> {
    let calls = machine.calls("vm.network").filter(|call| matches!(call.word(0), Some(PRIVATE | PUBLIC)));
    let adapters = calls.map(|call| Adapter::new(call, machine));
    adapters.sorted_by_key(|adapter| (adapter.address.known().is_none(), !adapter.is_private())).collect()
}

/// Where names tell the control plane from the workers, a machine that is named as neither serves something else.
fn nodes(machines: &[Machine]) -> Vec<&Machine> {
    let has = |role| machines.iter().any(|machine| machine.role() == Some(role));
    let names_tell = has(Role::ControlPlane) && has(Role::Worker);
    let is_node = |machine: &&Machine| match machine.role() {
        _ if is_bystander(&machine.name) => false,
        role => role.is_some() || !names_tell,
    };
    machines.iter().filter(is_node).collect()
}

pub fn give(run: &mut Run, machines: &[Machine]) {
    let nodes = nodes(machines);
    // Machines that are all called "node" include the control plane.
    let has_roles = nodes.iter().any(|node| node.role() == Some(Role::ControlPlane));
    let mut inventories: Vec<(&[Condition], Inventory)> = Vec::new();
    let mut networks = std::collections::HashSet::new();
    for node in &nodes {
        let adapters = adapters(node);
        for (rank, adapter) in adapters.iter().enumerate() {
            let conditions = adapter.call.conditions.as_slice();
            let known = inventories.iter().position(|(own, _)| *own == conditions);
            let index = known.unwrap_or(inventories.len());
            inventories.extend(known.is_none().then(|| (conditions, Inventory::default())));
            let inventory = &mut inventories[index].1;
            if adapters[..rank].iter().all(|earlier| are_rivals(&earlier.call.conditions, conditions)) {
                let name = node.hostname().cloned().unwrap_or_default();
                inventory.add_host(name, adapter.address.clone(), node.role().filter(|_| has_roles));
            }
            if let Some(network) =
                adapter.network.clone().filter(|own| networks.insert((index, own.to_string())))
            {
                let kind = if adapter.is_private() { "private" } else { "public" };
                inventory.add_network(network, format!("Vagrant's {kind} network"));
            }
        }
    }
    for (conditions, inventory) in inventories {
        run.conditions = conditions.to_vec();
        inventory.give(run, None);
    }
    run.conditions.clear();
    give_nat(run, &nodes);
}

fn are_rivals(one: &[Condition], other: &[Condition]) -> bool {
    one.iter().cartesian_product(other).any(|(one, other)| one.test == other.test && one.arm != other.arm)
}

/// Says that the default route is VirtualBox's NAT, which matters once there is a second node.
fn give_nat(run: &mut Run, nodes: &[&Machine]) -> Option<()> {
    (nodes.len() > 1 && nodes.iter().all(|node| keeps_stock_nat(run, node))).then_some(())?;
    let node = nodes.iter().find(|node| node.role() == Some(Role::ControlPlane)).or(nodes.first())?;
    let adapter = adapters(node)
        .into_iter()
        .find(|own| own.address.known().is_some() && own.call.conditions.is_empty())?;
    let at =
        node.calls("vm.provider").find(|call| call.word(0) == Some("virtualbox")).unwrap_or(adapter.call);
    let nat = Text::computed("10.0.2.15", at.arguments.first()?.text()?.place());
    let [nat, own] = run.words(&[nat, adapter.address]).try_into().ok()?;
    let content = Content::Machines(Machines { behind_nat: Some((nat, own)), ..Machines::default() });
    let assumption = Some("the machines run under VirtualBox, with its NAT as their default route");
    run.add(Document { assumption, ..Document::new(content, run.entry.id, Usage::Applied) });
    Some(())
}

fn keeps_stock_nat(run: &Run, machine: &Machine) -> bool {
    let moves_nat = |word: &Value| word.known().is_some_and(|word| ["--natnet1", "--nic1"].contains(&word));
    let takes_route = |call: &Message| {
        call.option("use_dhcp_assigned_default_route").is_some()
            || call.option("adapter").and_then(Value::integer) == Some(1)
    };
    let changes_route = |line: &str| {
        line.contains("route ")
            && [" add ", " del", " replace "].iter().any(|verb| line.contains(verb))
            && line.contains("default")
    };
    let script = |call: &Message| {
        let file = || Some(run.read(run.entry.folder(), call.text_option("path")?).text);
        call.text_option("inline").cloned().or_else(file)
    };
    machine.is_virtualbox
        && !machine.calls("customize").flat_map(|call| &call.arguments).flat_map(Value::items).any(moves_nat)
        && !machine.calls("vm.network").any(takes_route)
        && !machine.calls("vm.provision").filter_map(script).any(|script| script.lines().any(changes_route))
}
