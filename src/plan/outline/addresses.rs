//! Every address that a spec gives to a machine.

use std::net::IpAddr;

use crate::claims::{AddressUse, Claim, SpecAddress};
use crate::plan::settings::{Settings, origin};
use crate::tree::Field;

pub fn of(settings: &Settings) -> Vec<SpecAddress> {
    let (spec, root) = (settings.spec, settings.root);
    let mut all = Vec::new();
    let mut add = |used_as, values: Vec<Option<IpAddr>>, field: Field| {
        all.extend(values.into_iter().zip(field.one_or_many()).filter_map(|(value, field)| {
            Some(SpecAddress { address: Claim::new(value?, origin(field, root.span)), used_as })
        }));
    };
    for machine in &settings.machines {
        let (node, field) = (machine.node, machine.field);
        add(AddressUse::Node, node.address.values().map(Some).collect(), field.get("address"));
        let public = node.public_address.as_ref().map(|address| address.0);
        add(AddressUse::Public, vec![public], field.get("publicAddress"));
    }
    let virtual_ip = spec.kubernetes.virtual_ip.as_ref().map(|address| address.0);
    add(AddressUse::Virtual, vec![virtual_ip], root.at("kubernetes.virtualIP"));
    for (nat, field) in settings.nats() {
        add(AddressUse::NatSource, nat.source.values().map(Some).collect(), field.get("source"));
    }
    let endpoint = spec.kubernetes.endpoint.as_ref().and_then(|endpoint| endpoint.host.address());
    add(AddressUse::Server, vec![endpoint], root.at("kubernetes.endpoint"));
    let members = spec.etcd.iter().flat_map(|etcd| &etcd.endpoints);
    let members = members.map(|url| url.endpoint.host.address()).collect();
    add(AddressUse::Server, members, root.at("etcd.endpoints"));
    if let Some(proxy) = &spec.http_proxy {
        add(AddressUse::Server, vec![proxy.url.endpoint.host.address()], root.at("httpProxy.url"));
        let https = proxy.https_url.as_ref().and_then(|url| url.endpoint.host.address());
        add(AddressUse::Server, vec![https], root.at("httpProxy.httpsUrl"));
    }
    all
}
