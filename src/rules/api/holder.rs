//! What keepalived and kube-vip must both get right.

use crate::model::{are_neighbours, is_virtual_device};
use crate::rules::prelude::*;

/// `held` are all the addresses that the program is given.
pub fn other_address(model: &Model, program: &str, held: &[&Claim<IpAddr>]) -> Option<Finding> {
    let (path, endpoint) = (model.api_path(), model.api_path().endpoint_address()?);
    if path.is_virtual(endpoint.value) || path.is_node(&Host::Address(endpoint.value)) {
        return None;
    }
    // One that is a node's own address is another rule's.
    let own = held
        .iter()
        .find(|own| are_neighbours(own.value, endpoint.value) && !path.is_node(&Host::Address(own.value)))?;
    let finding = Finding::warning(format!(
        "{program} holds {}, and the endpoint is {}, which breaks unless another machine answers there",
        own.value, endpoint.value
    ));
    Some(finding.label(*own, "the virtual IP").label(&endpoint, "clients dial this").help(format!(
        "before `kubeadm init`, make the two the same; afterwards, have {program} hold {}",
        endpoint.value
    )))
}

/// Nodes may name their interfaces differently, so one host that fits is enough.
pub fn other_interface(
    model: &Model,
    program: &str,
    interface: &Claim<String>,
    address: IpAddr,
) -> Option<Finding> {
    let links = model.hosts().addresses().filter(|(own, _)| own.value.contains(&address));
    let links = links.filter_map(|(own, device)| Some((own, device?.split('@').next()?))).collect_vec();
    if links.iter().any(|(_, device)| *device == interface.value) {
        return None;
    }
    let (own, device) = links.iter().find(|(_, device)| !is_virtual_device(device))?;
    let finding = Finding::warning(format!(
        "{program} announces {address} on {}, and this host has that network on {device}",
        interface.value
    ));
    Some(
        finding
            .label(interface, "no client hears it here")
            .label(own, "the virtual IP's network")
            .help(format!("use {device}, if {program} runs on this host")),
    )
}
