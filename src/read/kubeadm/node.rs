//! `InitConfiguration` and `JoinConfiguration`: one node.

use std::net::IpAddr;

use super::kubelet::read_kubelet_flags;
use super::secrets;
use crate::claims::{
    Claim, Consumer, Dial, Form, Mention, Network, NetworkKind, NodeClaim, Os, ProxyMode, Role, Setting,
};
use crate::read::{NamedValues, Reader};
use crate::tree::{Field, Node};
use crate::values::{Endpoint, FromText};

pub fn read(reader: &mut Reader, root: &Node, mention: Mention, form: Form) -> NodeClaim {
    let mut node = NodeClaim::new(root.field().place().unwrap_or(root.span), mention);
    let registration = root.at("nodeRegistration");
    let kubelet = NamedValues(registration.get("kubeletExtraArgs"));
    node.name = reader.lenient(registration.get("name").or(root.at("nodeName"))).into_claim();
    node.runtime = reader.lenient(registration.get("criSocket")).into_claim();
    node.has_taints = registration.get("taints").items().count() > 0;
    node.os = node
        .runtime
        .as_ref()
        .filter(|socket| socket.value.starts_with("npipe:"))
        .map(|socket| socket.with(Os::Windows));
    if let Some(addresses) = reader.claim::<Vec<IpAddr>>(kubelet.get("node-ip")) {
        node.addresses =
            addresses.value.iter().filter(|ip| !ip.is_unspecified()).map(|ip| addresses.with(*ip)).collect();
    }
    read_kubelet_flags(reader, &kubelet, node.os.is_some());

    let control_plane = root.entry("controlPlane").filter(|entry| entry.node.text() != Some("false"));
    let role = match (mention, control_plane) {
        _ if form == Form::EtcdHost => Claim::new(Role::Etcd, node.at),
        (Mention::Init, _) => Claim::new(Role::ControlPlane, node.at),
        (_, Some(entry)) if !entry.node.is_null() => Claim::new(Role::ControlPlane, entry.key_span),
        _ => Claim::new(Role::Worker, node.at),
    };
    if role.value != Role::Worker {
        let places = ["localAPIEndpoint", "controlPlane.localAPIEndpoint", "apiEndpoint", "api"];
        let address =
            places.map(|place| root.at(place).get("advertiseAddress")).into_iter().reduce(Field::or);
        node.advertise = advertise(reader, address.unwrap_or(Field::Unknown));
    }
    node.role = Some(role);
    if mention == Mention::Init && form != Form::EtcdHost {
        let ports =
            ["localAPIEndpoint.bindPort", "apiEndpoint.bindPort", "api.bindPort"].map(|key| root.at(key));
        reader.claims.api_ports.extend(ports.into_iter().reduce(Field::or).map(|port| reader.lenient(port)));
    }

    skipped_phases(reader, root.at("skipPhases"));
    let discovery = root.at("discovery.bootstrapToken");
    join_endpoint(reader, discovery.get("apiServerEndpoint"));
    for token in root.at("bootstrapTokens").items().map(|entry| entry.get("token")).chain([root.at("token")])
    {
        secrets::read_token(reader, token, mention);
    }
    secrets::read_token(reader, discovery.get("token"), Mention::Join);
    secrets::read_key(reader, root.at("certificateKey").or(root.at("controlPlane.certificateKey")));
    reader.claims.nodes.push(node.clone());
    node
}

/// The control-plane nodes that an old kubeadm recorded in its ConfigMap.
pub fn read_status(reader: &mut Reader, root: &Node) {
    for entry in root.at("apiEndpoints").entries() {
        let node = NodeClaim {
            name: FromText::from_text(&entry.key).ok().map(|name| Claim::new(name, entry.key_span)),
            advertise: advertise(reader, entry.field().get("advertiseAddress")),
            role: Some(Claim::new(Role::ControlPlane, entry.key_span)),
            ..NodeClaim::new(entry.key_span, Mention::Description)
        };
        reader.claims.nodes.push(node);
    }
}

pub fn advertise(reader: &mut Reader, field: Field) -> Setting<IpAddr> {
    let setting = reader.checked(field, Consumer::General, |text| match IpAddr::read(text)? {
        address if address.is_loopback() => {
            Err(format!("kubeadm refuses the loopback address {address} as the advertise address"))
        }
        address => Ok(address),
    });
    match setting {
        // `::` makes kubeadm prefer an IPv6 address, which leaving it out does not.
        Setting::Set(claim) if claim.value.is_unspecified() && claim.value.is_ipv6() => Setting::Unknown,
        Setting::Set(claim) if claim.value.is_unspecified() => Setting::Omitted(claim.origin.span),
        other => other,
    }
}

pub fn skipped_phases(reader: &mut Reader, phases: Field) {
    let skipped = phases
        .items()
        .filter_map(Field::node)
        .filter(|phase| matches!(phase.text(), Some("addon/kube-proxy" | "addon")));
    reader.claims.proxy_modes.extend(skipped.map(|phase| Claim::new(ProxyMode::None, phase.span)));
}

pub fn join_endpoint(reader: &mut Reader, field: Field) {
    let endpoint = reader.checked(field, Consumer::Endpoint, |text| match Endpoint::read(text)? {
        endpoint if endpoint.port.is_some() => Ok(endpoint),
        endpoint => {
            let meant = endpoint.with_lost_brackets().unwrap_or_else(|| endpoint.with_default_port(6443));
            Err(format!("kubeadm joins only an endpoint with a port: write \"{meant}\""))
        }
    });
    if let Some(endpoint) = endpoint.claim() {
        let server = |address| Network::address(&endpoint.with(address), NetworkKind::Server("the endpoint"));
        reader.claims.networks.extend(endpoint.value.host.address().map(server));
        reader.claims.dials.push(Dial::api(endpoint.with(endpoint.value.host.clone()), "kubeadm join"));
    }
}
