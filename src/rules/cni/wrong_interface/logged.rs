//! The addresses that a CNI says it has picked, for its own node and for others.

use crate::catalogue::Cni;
use crate::finding::Sought;
use crate::model::{PickedAddress, VIRTUALBOX_NAT, are_neighbours, is_local_bridge};
use crate::rules::prelude::*;

pub fn finding(model: &Model) -> Option<Finding> {
    let logs = model.cni_logs();
    let own = logs.picked_addresses().find_map(|picked| Some((picked.cni, own_address(model, &picked)?)));
    // Only BGP dials the address that Calico picked. Typha and Weave go by the kubelet's.
    let mut peers = logs.lost_peers().filter(|(cni, _)| *cni == Cni::Calico);
    let (cni, finding) =
        own.or_else(|| peers.find_map(|(cni, peer)| Some((cni, peer_address(model, &peer)?))))?;
    let (help, keys): (_, &[_]) = match cni {
        Cni::Flannel => {
            ("give flanneld the argument --iface with the interface that the nodes share", &["--iface"])
        }
        _ => (
            "set IP_AUTODETECTION_METHOD to kubernetes-internal-ip, or to interface=NAME with the one that the nodes \
             share; with the operator, set nodeAddressAutodetectionV4",
            &["IP_AUTODETECTION_METHOD", "nodeAddressAutodetection"],
        ),
    };
    Some(Finding { sought: Some(Sought { keys, values: Vec::new() }), ..finding.help(help) })
}

fn own_address(model: &Model, picked: &PickedAddress) -> Option<Finding> {
    let address = picked.address.value;
    let on = picked.interface.map(|name| format!(" on {name}")).unwrap_or_default();
    let takes = format!("{} takes the address {address}{on}", picked.cni);
    let has_failure = model.shows_trouble() || model.has_logged("symptom/peers-unreachable");
    let is_bridge = picked.interface.is_some_and(is_local_bridge) && !is_node_address(model, address);
    let finding = if model.nodes().is_single() {
        return None;
    } else if is_bridge && model.has_logged(super::RULE.name) {
        Finding::error(format!("{takes}, which only that host can reach"))
    } else if is_bridge {
        Finding::warning(format!("{takes}, which only that host can reach; that breaks with a second node"))
    } else if is_virtualbox_nat(model, address) {
        Finding::warning(format!(
            "{takes}, which VirtualBox's NAT gives every machine; that breaks with a second node"
        ))
    } else if model.virtual_ips().any(|own| own.value == address) {
        Finding::warning(format!("{takes}, the virtual IP, which breaks when that moves to another node"))
    } else if has_failure && is_off_the_nodes_network(model, address) {
        Finding::warning(format!(
            "{takes}, which is not on the nodes' network; that breaks unless they all reach it"
        ))
    } else {
        return None;
    };
    Some(finding.label(&picked.address, "the other nodes send pod traffic here"))
}

fn peer_address(model: &Model, peer: &Claim<IpAddr>) -> Option<Finding> {
    let is_default_bridge = matches!(peer.value, IpAddr::V4(own) if matches!(own.octets(), [172, 17..=31, 0, 1] | [192, 168, 122, 1]));
    let what = if model.calico().has(CalicoFeature::BgpPeer) {
        return None;
    } else if is_virtualbox_nat(model, peer.value) {
        "which VirtualBox's NAT gives every machine"
    } else if is_node_address(model, peer.value) {
        return None;
    } else if is_default_bridge {
        "an address that Docker or libvirt gives its bridge"
    } else if is_off_the_nodes_network(model, peer.value) {
        "which is not on the nodes' network"
    } else {
        return None;
    };
    let message = format!("Calico looks for another node at {}, {what}, and does not reach it", peer.value);
    Some(Finding::warning(message).label(peer, "that node has picked this address"))
}

fn is_node_address(model: &Model, address: IpAddr) -> bool {
    model.nodes().have_address_in(&address.into())
}

/// The nodes' prefix length is seldom in view, so this takes the usual one.
fn neighbours<'a>(model: &'a Model, address: IpAddr) -> impl Iterator<Item = IpAddr> + 'a {
    model.nodes().addresses().map(|(_, own)| own.value).filter(move |own| are_neighbours(address, *own))
}

/// On VirtualBox's "NAT network", unlike its plain NAT, machines have different addresses and reach each other.
fn is_virtualbox_nat(model: &Model, address: IpAddr) -> bool {
    address == VIRTUALBOX_NAT && neighbours(model, address).all(|other| other == address)
}

fn is_off_the_nodes_network(model: &Model, address: IpAddr) -> bool {
    let mut known = model.nodes().addresses();
    model.nodes().are_all_addresses_observed()
        && known.any(|(_, own)| own.value.is_ipv4() == address.is_ipv4())
        && neighbours(model, address).next().is_none()
}
