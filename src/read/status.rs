//! What the API server reports of pods, nodes and endpoints, and its events.

use std::net::IpAddr;

use super::{FileKind, Reader, logs};
use crate::catalogue::Cni;
use crate::claims::{Claim, Component, Network, NetworkKind, PodState, PodStatus, Trouble};
use crate::source::Span;
use crate::syntax::log::time_of;
use crate::tree::{Field, Node};
use crate::values::Version;

/// The annotation that tells flannel which address to announce.
const CHOSEN_BY_HAND: &str = "/public-ip-overwrite";

pub fn add_pod(reader: &mut Reader, name: &str, state: PodState, at: Span) {
    let pod = PodStatus { component: Component::of_pod(name), state };
    reader.saw(FileKind::CommandOutput);
    match (pod.component, state) {
        (Component::Other, state) if state != PodState::Stuck => {}
        (_, PodState::Ready) => reader.claims.ready_pods.push(Claim::new(pod, at)),
        _ => reader.claims.troubles.push(Claim::new(Trouble::Pod(pod), at)),
    }
}

pub fn add_unready_node(reader: &mut Reader, at: Span) {
    reader.claims.troubles.push(Claim::new(Trouble::NodeNotReady, at));
}

/// The addresses behind a Service. Those of `kubernetes` are the ones that the API servers advertise.
pub fn add_endpoints(reader: &mut Reader, service: &str, addresses: &[Claim<IpAddr>], at: Span) {
    reader.saw(FileKind::CommandOutput);
    if service == "kubernetes" {
        let server = |address| Network::address(address, NetworkKind::Server("the API server"));
        reader.claims.networks.extend(addresses.iter().map(server));
    } else if service == "kube-dns" && addresses.is_empty() {
        reader.claims.troubles.push(Claim::new(Trouble::NoDnsEndpoints, at));
    }
}

/// kubeadm tags the API server's image with the cluster's version.
fn read_version(reader: &mut Reader, root: &Node) {
    let images = root.at("spec.containers").items().filter_map(|container| container.get("image").node());
    for image in images {
        let own = image.text().filter(|name| name.contains("/kube-apiserver:"));
        reader
            .claims
            .versions
            .extend(own.and_then(Version::of_image).map(|version| Claim::new(version, image.span)));
    }
}

/// A node's annotation, if it gives the address to which the other nodes send its pods' traffic.
fn read_annotation(reader: &mut Reader, key: &str, value: &str, at: Span) {
    let cni = match key {
        "flannel.alpha.coreos.com/public-ip" => Cni::Flannel,
        "projectcalico.org/IPv4Address" => Cni::Calico,
        _ => return,
    };
    if let Some(address) = value.split('/').next().and_then(|address| address.parse().ok()) {
        reader.saw(FileKind::CommandOutput);
        reader.claims.announced_addresses.push((cni, Claim::new(address, at)));
    }
}

pub fn read_pod(reader: &mut Reader, root: &Node) {
    read_version(reader, root);
    let (Some(name), status) = (root.at("metadata.name").node(), root.at("status")) else { return };
    let Some(phase) = status.get("phase").text().filter(|phase| *phase != "Succeeded") else { return };
    let containers =
        status.get("initContainerStatuses").items().chain(status.get("containerStatuses").items());
    let mut unready = containers.clone().filter(|container| container.get("ready").text() == Some("false"));
    let state = match unready.next() {
        Some(container) => {
            let reason = container.at("state.waiting.reason").or(container.at("state.terminated.reason"));
            for message in ["state.waiting.message", "lastState.terminated.message"] {
                reader.embedded(container.at(message), logs::read);
            }
            PodState::of_reason(reason.text().unwrap_or(phase))
        }
        None if phase == "Running" => (containers.count() > 0).then_some(PodState::Ready),
        None => PodState::of_reason(phase),
    };
    if let Some((text, state)) = name.text().zip(state) {
        add_pod(reader, text, state, name.span);
    }
}

pub fn read_node(reader: &mut Reader, root: &Node) {
    if root.at("metadata.name").text().is_none() {
        return;
    }
    let annotations = root.at("metadata.annotations").entries();
    for entry in
        annotations.iter().filter(|_| annotations.iter().all(|own| !own.key.ends_with(CHOSEN_BY_HAND)))
    {
        read_annotation(reader, &entry.key, entry.node.text().unwrap_or_default(), entry.node.span);
    }
    for condition in root.at("status.conditions").items() {
        if let (Some("Ready"), Some(status)) = (condition.get("type").text(), condition.get("status").node())
            && status.text().is_some_and(|status| !status.eq_ignore_ascii_case("true"))
        {
            add_unready_node(reader, status.span);
            reader.embedded(condition.get("message"), logs::read);
        }
    }
}

pub fn read_endpoints(reader: &mut Reader, root: &Node) {
    let Some(name) = root.at("metadata.name").node().filter(|_| root.at("metadata.uid").is_present()) else {
        return;
    };
    let listed = root.at("subsets").items().flat_map(|subset| subset.get("addresses").items());
    let addresses: Vec<_> =
        listed.filter_map(|address| reader.lenient(address.get("ip")).into_claim()).collect();
    add_endpoints(reader, name.text().unwrap_or_default(), &addresses, name.span);
}

/// The newest event of a list stands for the present.
pub fn read_events<'a>(reader: &mut Reader, events: impl Iterator<Item = Field<'a>> + Clone) {
    let time = |event: Field, key| time_of(event.get(key).text()?);
    let now = events.clone().filter_map(|event| time(event, "lastTimestamp")).max();
    for event in events {
        reader.saw(FileKind::CommandOutput);
        let times = time(event, "firstTimestamp").zip(time(event, "lastTimestamp")).zip(now);
        let (lasted, quiet) = times.map_or((0, 0), |((first, last), now)| (last - first, now - last));
        reader.embedded(event.get("message").or(event.get("note")), |reader, message| {
            logs::read_event(reader, message, lasted, quiet)
        });
    }
}
