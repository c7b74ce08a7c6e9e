//! Which of an inventory's hosts are nodes, and at which addresses.

use std::net::IpAddr;

use itertools::Itertools;

use super::hosts::{HostId, Hosts};
use super::variables::Site;
use crate::claims::Role;
use crate::resolve::machines::{self, Inventory};
use crate::resolve::run::Run;
use crate::source::Text;

/// Variables that give the node's own address.
const OWN_ADDRESSES: [&str; 6] =
    ["ip", "node_ip", "private_ip", "internal_ip", "k8s_node_ip", "kubelet_node_ip"];
const SSH_ASSUMPTION: &str = "the nodes have the addresses at which Ansible reaches them";
/// Machines that carry or serve the nodes.
const OTHER_MACHINES: [&str; 10] =
    ["proxmox", "pve", "hypervisor", "esxi", "kvm", "ansible", "db", "database", "runner", "localhost"];

fn is_other_machine(name: &str) -> bool {
    let mut words = machines::words_of(name);
    machines::is_bystander(name) || words.any(|word| OTHER_MACHINES.contains(&word.trim_end_matches('s')))
}

/// The host's name and its groups', without those of groups that only serve the cluster.
fn telling_names(hosts: &Hosts, host: HostId) -> Vec<&str> {
    let groups = hosts.groups_of(host).into_iter().map(|group| group.name.as_str());
    let own = hosts.host(host).name.split('.').next();
    groups.chain(own).filter(|name| !is_other_machine(name)).collect()
}

pub fn role(hosts: &Hosts, host: HostId) -> Option<Role> {
    let roles = telling_names(hosts, host).into_iter().filter_map(machines::role_of).collect_vec();
    [Role::ControlPlane, Role::Worker, Role::Etcd].into_iter().find(|role| roles.contains(role))
}

/// Whether its names say that a host belongs to a cluster.
pub fn is_named_as_node(hosts: &Hosts, host: HostId) -> bool {
    let names_cluster = |name: &&str| ["k8s", "kube"].iter().any(|word| name.to_lowercase().contains(word));
    let is_in_node_group = |group: &str| machines::role_of(group).is_some() && !is_other_machine(group);
    let own = hosts.host(host);
    let mut direct = own.groups.iter().map(|group| hosts.group(*group).name.as_str());
    let only_serves = (is_other_machine(&own.name) || direct.clone().any(is_other_machine))
        && !direct.any(is_in_node_group)
        && (is_other_machine(&own.name) || !names_cluster(&own.name.as_str()));
    !only_serves && (role(hosts, host).is_some() || telling_names(hosts, host).iter().any(names_cluster))
}

fn nodes(hosts: &Hosts) -> Vec<HostId> {
    let (named, others): (Vec<_>, Vec<_>) =
        hosts.all().into_iter().partition(|host| is_named_as_node(hosts, *host));
    let is_plain = |host: &HostId| telling_names(hosts, *host).len() > hosts.groups_of(*host).len();
    if named.is_empty() { others.into_iter().filter(is_plain).collect() } else { named }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            let is_shared = address.octets()[0] == 100 && address.octets()[1] & 0xc0 == 64;
            !(address.is_private() || address.is_loopback() || is_shared)
        }
        IpAddr::V6(address) => !address.is_unique_local() && !address.is_loopback(),
    }
}

/// Gives the inventory's nodes.
pub fn give(run: &mut Run, site: &Site) {
    let hosts = &site.hosts;
    let (mut own, mut reached) = (Inventory::default(), Vec::new());
    for host in nodes(hosts) {
        let name = &hosts.host(host).name;
        let name = if name.parse::<IpAddr>().is_ok() { Text::default() } else { name.clone() };
        let mut text = |variable: &str| site.value(run, host, variable)?.text().cloned();
        let own_address =
            OWN_ADDRESSES.iter().filter_map(|name| text(name)).find(|text| text.parse::<IpAddr>().is_ok());
        match own_address {
            Some(address) => own.add_host(name, address, role(hosts, host)),
            None => reached.extend(text("ansible_host").map(|address| (name, address, role(hosts, host)))),
        }
    }
    own.give(run, None);

    let addresses = reached.iter().filter_map(|(_, address, _)| address.parse::<IpAddr>().ok()).collect_vec();
    // Neighbours show a network that only borrows public addresses. Scattered ones are a provider's NAT.
    let network = |address: &IpAddr| {
        ipnet::IpNet::new(*address, if address.is_ipv4() { 24 } else { 64 }).map(|net| net.trunc()).ok()
    };
    let is_one_network = addresses.len() > 1 && addresses.iter().map(network).all_equal();
    let counts = addresses.into_iter().counts();
    let mut assumed = Inventory::default();
    for (name, address, role) in reached {
        // Hosts that share an address are reached through forwarded ports.
        let is_own = |address| counts[&address] == 1 && (is_one_network || !is_public(address));
        if address.known().is_none() || address.parse().is_ok_and(is_own) {
            assumed.add_host(name, address, role);
        }
    }
    assumed.give(run, Some(SSH_ASSUMPTION));
}
