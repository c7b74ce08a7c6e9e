//! Which statements are about the same node, and how they are joined.

use std::collections::HashMap;
use std::net::IpAddr;

use itertools::Itertools;

use crate::claims::{Claims, Mention, NodeClaim, Role, Setting, Standing};
use crate::values::DnsName;

/// What one file says about one node.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub node: &'a NodeClaim,
    pub standing: Standing,
}

/// What a running cluster printed about a node.
pub fn observed<'a>(statements: &[Statement<'a>]) -> impl Iterator<Item = &'a NodeClaim> {
    statements.iter().filter(|said| said.standing == Standing::Observed).map(|said| said.node)
}

fn statements_of(claims: &Claims) -> impl Iterator<Item = Statement<'_>> {
    claims.nodes.iter().map(|node| {
        let standing = match node.mention {
            Mention::Spec => Standing::Declared,
            Mention::Listing | Mention::Description => Standing::Observed,
            Mention::Init | Mention::Join | Mention::WindowsScript | Mention::Inventory => claims.standing,
        };
        Statement { node, standing }
    })
}

/// Statements are about one node if they give the same name, or if one has no name and they share an address.
pub fn group<'a>(files: &[&'a Claims]) -> Vec<Vec<Statement<'a>>> {
    let statements = files.iter().flat_map(|claims| statements_of(claims));
    let mut groups: Vec<Vec<Statement>> = Vec::new();
    let mut by_name: HashMap<&DnsName, usize> = HashMap::new();
    let mut by_address: HashMap<IpAddr, usize> = HashMap::new();
    for said in statements.sorted_by_key(|said| {
        (
            said.node.mention != Mention::Spec,
            said.node.name.is_none(),
            said.node.mention == Mention::Inventory,
        )
    }) {
        let by_own_address =
            || said.node.all_addresses().find_map(|address| by_address.get(&address.value).copied());
        let known = match &said.node.name {
            Some(name) if said.node.mention == Mention::Inventory => {
                by_own_address().or_else(|| by_name.get(&name.value).copied())
            }
            Some(name) => by_name.get(&name.value).copied(),
            None => by_own_address(),
        };
        let index = known.unwrap_or(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(said),
            None => groups.push(vec![said]),
        }
        by_name.extend(said.node.name.as_ref().map(|name| (&name.value, index)));
        by_address.extend(said.node.all_addresses().map(|address| (address.value, index)));
    }
    groups
}

/// One group as one node. The first statement leads, and the others fill its gaps.
pub fn merge(statements: &[Statement]) -> NodeClaim {
    let mut node = statements[0].node.clone();
    statements[1..].iter().for_each(|said| absorb(&mut node, said.node));
    node
}

fn absorb(node: &mut NodeClaim, other: &NodeClaim) {
    for address in &other.addresses {
        if node.addresses.iter().all(|known| known.value != address.value) {
            node.addresses.push(address.clone());
        }
    }
    if node.advertise.place().is_none() && !matches!(other.advertise, Setting::Unknown) {
        node.advertise = other.advertise.clone();
    }
    if node.role.is_none()
        || (other.is(Role::ControlPlane) && node.is(Role::Worker) && node.mention != Mention::Spec)
    {
        node.role.clone_from(&other.role);
    }
    node.intended_role = node.intended_role.or(other.intended_role);
    node.os = node.os.take().or_else(|| other.os.clone());
    node.build = node.build.take().or_else(|| other.build.clone());
    node.kubelet = node.kubelet.take().or_else(|| other.kubelet.clone());
    node.runtime = node.runtime.take().or_else(|| other.runtime.clone());
    node.has_taints |= other.has_taints;
}
