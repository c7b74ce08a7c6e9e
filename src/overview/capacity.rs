//! How many nodes, pods and Services the cluster's ranges have room for.

use ipnet::IpNet;
use itertools::Itertools;
use serde::Serialize;

use super::numbers::{counted, figure};
use super::ranges::{Kind, pool_name};
use crate::model::{Allocator, Model, Pool};
use crate::plan::{Plan, kubeadm_field};
use crate::releases::cni::calico;
use crate::releases::kubernetes::{self, DEFAULT_MAX_PODS};
use crate::values::{Family, HasFamily, Net};

/// A block's network address, its gateway and its last address.
const UNUSABLE_IN_BLOCK: u128 = 3;
/// What the older allocator takes of an IPv6 service range, however large it is.
const BITMAP_ADDRESSES: u128 = 1 << 16;

#[derive(Serialize)]
pub struct Capacity {
    pub name: &'static str,
    pub kind: Kind,
    pub range: String,
    pub facts: Vec<Fact>,
}

#[derive(Serialize)]
pub struct Fact {
    pub name: &'static str,
    pub value: String,
    pub detail: String,
}

fn fact(name: &'static str, value: impl ToString, detail: impl Into<String>) -> Fact {
    Fact { name, value: value.to_string(), detail: detail.into() }
}

pub fn of(plan: &Plan, model: &Model) -> Vec<Capacity> {
    let pods = model.pools.iter().map(|pool| Capacity {
        name: pool_name(pool),
        kind: Kind::Pods,
        range: pool.range.value.trunc().to_string(),
        facts: pod_facts(plan, model, pool),
    });
    let ranges = model.services.iter().flat_map(|services| services.value.iter());
    let services = ranges.enumerate().map(|(index, range)| {
        let mut facts = vec![fact("Service addresses", figure(service_addresses(plan, range)), "")];
        if index == 0 {
            facts.extend(well_known_addresses(plan, range));
        }
        Capacity { name: "Services", kind: Kind::Services, range: range.trunc().to_string(), facts }
    });
    pods.chain(services).collect()
}

fn pod_facts(plan: &Plan, model: &Model, pool: &Pool) -> Vec<Fact> {
    let range = pool.range.value;
    let services = model.services.as_ref().and_then(|services| services.value.of(range.family()));
    let block = pool.block.as_ref().and_then(|block| IpNet::new(range.addr(), block.value).ok());
    let (Some(block), Some(blocks)) = (block, pool.capacity(services)) else {
        return vec![fact("Node blocks", "unknown", "the CNI divides the range")];
    };
    let size = block.blocks(block.max_prefix_len());
    let nodes = counted(plan.settings.machines.len() as u128, "node");
    let (taken, room) = match pool.allocator {
        Allocator::Calico => (
            format!("up to {} for each node; {nodes} listed", calico::BLOCKS_PER_NODE),
            size.saturating_mul(calico::BLOCKS_PER_NODE.min(blocks)),
        ),
        Allocator::Unseen => (
            format!("one for each node, if the CNI uses them; {nodes} listed"),
            size.saturating_sub(UNUSABLE_IN_BLOCK),
        ),
        _ => (format!("one for each node; {nodes} listed"), size.saturating_sub(UNUSABLE_IN_BLOCK)),
    };
    let addresses = if size == 1 { "address" } else { "addresses" };
    let mut facts = vec![
        fact("Node blocks", figure(blocks), taken),
        fact("Block size", format!("/{}", block.prefix_len()), format!("{} {addresses}", figure(size))),
        pods_per_node("Pods per node", plan, room),
    ];
    if pool.allocator == Allocator::Calico && plan.settings.has_windows {
        facts.push(pods_per_node(
            "Pods per Windows node",
            plan,
            size.saturating_sub(calico::WINDOWS_RESERVED),
        ));
    }
    facts
}

/// The lower of the kubelet's limit and the addresses that one node can have.
fn pods_per_node(name: &'static str, plan: &Plan, room: u128) -> Fact {
    let limit = kubeadm_field(&plan.kubeadm, "KubeletConfiguration", "maxPods").text();
    let limit = limit.and_then(|limit| limit.parse().ok()).unwrap_or(u128::from(DEFAULT_MAX_PODS));
    let reason =
        if room < limit { format!("limited by addresses; maxPods is {limit}") } else { "maxPods".into() };
    let own_limits = plan.settings.machines.iter().filter(|machine| machine.node.max_pods.is_some()).count();
    let exception =
        (own_limits > 0).then(|| format!("set apart for {}", counted(own_limits as u128, "node")));
    fact(name, figure(limit.min(room)), std::iter::once(reason).chain(exception).join("; "))
}

/// No Service gets a range's first address, or the last of an IPv4 range.
fn service_addresses(plan: &Plan, range: IpNet) -> u128 {
    let size = range.blocks(range.max_prefix_len());
    match range.family() {
        Family::V4 => size.saturating_sub(2),
        Family::V6 if plan.settings.release() < kubernetes::WHOLE_SERVICE_RANGE => {
            size.min(BITMAP_ADDRESSES) - 1
        }
        Family::V6 => size - 1,
    }
}

fn well_known_addresses(plan: &Plan, range: IpNet) -> impl Iterator<Item = Fact> {
    let domain = &plan.settings.domain.value;
    let api = range.nth(1).map(|address| fact("API Service", address, "kubernetes.default"));
    let dns = range.nth(10).map(|address| fact("DNS address", address, format!("serves {domain}")));
    api.into_iter().chain(dns)
}
