//! The spec's nodes, and which of the documents are each one's.

use std::collections::HashMap;
use std::net::IpAddr;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::originals::{Kind, Original, Originals};
use super::typed::one_or_many;
use super::{Fate, Remarks};
use crate::claims::{Etcd, Form, Mention, NodeClaim, Role};
use crate::model::Model;
use crate::read::NamedValues;
use crate::releases::windows::DEFAULT_ADAPTER;
use crate::source::Span;
use crate::values::{HasFamily, Host};

pub struct Member {
    pub name: String,
    pub role: Role,
    pub addresses: Vec<IpAddr>,
    /// Where the files give its name and addresses.
    places: Vec<Span>,
    /// Its typed keys.
    pub keys: Json,
}

impl Member {
    pub fn owns(&self, original: &Original) -> bool {
        let span = original.root.span;
        original.root.at("nodeRegistration.name").text() == Some(&self.name)
            || self
                .places
                .iter()
                .any(|place| place.file == span.file && span.range().contains(&place.range().start))
    }
}

/// An inventory's groups only suggest a role, which is enough for a spec.
fn role_of(node: &NodeClaim) -> Role {
    let stated = node.role.as_ref().map(|role| role.value).or(node.intended_role);
    stated.unwrap_or(if node.mention == Mention::Init { Role::ControlPlane } else { Role::Worker })
}

fn has_role(node: &NodeClaim) -> bool {
    node.role.is_some() || node.intended_role.is_some()
}

fn is(node: &NodeClaim, role: Role) -> bool {
    role_of(node) == role
}

/// The first control-plane node comes first. A node with no known address cannot be listed.
pub fn list(model: &Model, originals: &Originals, remarks: &mut Remarks) -> Vec<Member> {
    let external: Vec<&Host> = match model.config().map(|config| &config.etcd) {
        Some(Etcd::External(endpoints)) => endpoints.iter().map(|endpoint| &endpoint.value.host).collect(),
        _ => Vec::new(),
    };
    let is_at =
        |node: &NodeClaim, host: &Host| node.all_addresses().any(|own| host.address() == Some(own.value));
    let hosts_etcd = !external.is_empty()
        && external
            .iter()
            .all(|host| model.nodes.iter().any(|node| is(node, Role::Etcd) && is_at(node, host)));
    let first =
        model.config().filter(|config| config.form != Form::Dump).and_then(|config| config.advertise.value());
    let sans = model.config().map_or(&[][..], |config| &config.api_sans.entries);
    // Lists that render derives follow the nodes' order, so they give it back.
    let order = |node: &&NodeClaim| {
        let is_first = node.all_addresses().any(|own| Some(&own.value) == first) && !is(node, Role::Etcd);
        let name = node.name.as_ref().map(|name| name.value.to_string());
        let among_sans = sans.iter().position(|san| Some(san.value.to_string()) == name);
        (
            !is_first,
            !is(node, Role::ControlPlane),
            external.iter().position(|host| is_at(node, host)),
            among_sans.unwrap_or(usize::MAX),
        )
    };
    let listed = model
        .nodes
        .iter()
        .filter(|node| node.all_addresses().next().is_some() && (hosts_etcd || !is(node, Role::Etcd)));
    let by_name = originals.all(Kind::Init).chain(originals.all(Kind::Join));
    let by_name: HashMap<&str, &Original> = by_name
        .filter_map(|original| Some((original.root.at("nodeRegistration.name").text()?, original)))
        .collect();
    // A machine of no known role that answers at the endpoint, beside known control-plane nodes, is their load balancer.
    let has_control_plane = model.nodes.iter().any(|node| is(node, Role::ControlPlane));
    let is_balancer = |node: &NodeClaim| {
        let is_named = |host: &Host| node.name.as_ref().is_some_and(|name| host.name() == Some(&name.value));
        let mut hosts = model.endpoints().map(|endpoint| &endpoint.value.host);
        has_control_plane && !has_role(node) && hosts.any(|host| is_at(node, host) || is_named(host))
    };
    let listed = listed.filter(|node| !is_balancer(node)).sorted_by_key(order).collect_vec();
    let mut members: Vec<Member> =
        listed.iter().zip(1..).map(|(node, number)| member(model, node, number, &by_name, remarks)).collect();
    if let (Some(node), Some(first)) = (listed.first(), members.first_mut())
        && first.role == Role::Worker
        && !has_role(node)
    {
        remarks.add(Fate::Assumed, node.at, format!("{} is the control-plane node", first.name));
        (first.role, first.keys["role"]) = (Role::ControlPlane, json!(Role::ControlPlane));
    }
    members
}

fn member(
    model: &Model,
    node: &NodeClaim,
    number: usize,
    documents: &HashMap<&str, &Original>,
    remarks: &mut Remarks,
) -> Member {
    let name = node.name.as_ref().map_or_else(|| format!("node-{number}"), |name| name.value.to_string());
    let claims = node.advertise.claim().into_iter().chain(&node.addresses);
    let member = node.advertise.value().filter(|_| is(node, Role::Etcd));
    let has_range = |address: &IpAddr| {
        model.ranges().is_ok_and(|all| all.iter().any(|range| range.range.value.family() == address.family()))
    };
    let certified = member.and_then(|own| model.etcd().address_after(*own)).filter(has_range);
    let addresses: Vec<IpAddr> =
        claims.map(|claim| claim.value).chain(certified).unique_by(|address| address.family()).collect();
    if node.name.is_none() {
        remarks.add(
            Fate::Assumed,
            node.at,
            format!("the node at {} is called {name}; give its real name", addresses[0]),
        );
    }
    let role = role_of(node);
    let mut keys = json!({"name": name, "address": one_or_many(&addresses)});
    if role != Role::Worker {
        keys["role"] = json!(role);
    }
    let document = documents.get(name.as_str());
    let max_pods = document.and_then(|original| {
        NamedValues(original.root.at("nodeRegistration.kubeletExtraArgs")).get("max-pods").text()
    });
    if let Some(pods) = max_pods.and_then(|pods| pods.parse::<u16>().ok()).filter(|pods| *pods > 0) {
        keys["maxPods"] = pods.into();
    }
    if let Some(windows) = node.windows() {
        keys["os"] = json!(windows.value);
        let mut scripts = model.all(|claims| &claims.windows_scripts);
        let script = scripts
            .find(|script| script.management_ip.as_ref().is_some_and(|own| addresses.contains(&own.value)));
        if let Some(adapter) =
            script.and_then(|script| script.adapter.as_ref()).filter(|name| name.value != DEFAULT_ADAPTER)
        {
            keys["interface"] = adapter.value.as_str().into();
        }
        if let Some(build) = &node.build {
            keys["windowsBuild"] = build.value.into();
        }
    }
    let places = node
        .all_addresses()
        .map(|claim| claim.origin.span)
        .chain(node.name.iter().map(|name| name.origin.span));
    Member { name, role, addresses, places: places.collect(), keys }
}
