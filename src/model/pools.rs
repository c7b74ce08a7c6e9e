//! Which ranges pods get their addresses from, and who hands them out.

use ipnet::IpNet;
use itertools::Itertools;

use super::Model;
use crate::claims::{CalicoForm, Claim, ClusterConfig, Setting};
use crate::finding::Origin;

use crate::releases::cni::{calico, default_node_mask};
use crate::releases::kubernetes;
use crate::values::{Family, HasFamily, Net};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocator {
    /// The controller manager gives each node one block, from the bottom up, skipping the service range.
    NodeBlocks,
    /// The same, if the CNI, which we were not shown, uses those blocks.
    Unseen,
    /// Calico takes blocks anywhere in the pool, several to a node.
    Calico,
    /// Cilium's operator gives each node one block, from the bottom up, skipping nothing.
    CiliumPool,
    /// A CNI conf hands out a subnet of its own, on the node that has the conf.
    Conf,
}

impl Allocator {
    pub fn range_name(self) -> &'static str {
        match self {
            Self::NodeBlocks | Self::Unseen => "the pod range",
            Self::Calico => "Calico's pod pool",
            Self::CiliumPool => "Cilium's pod pool",
            Self::Conf => "the CNI conf's pod range",
        }
    }
}

pub struct Pool {
    pub range: Claim<IpNet>,
    pub allocator: Allocator,
    /// The prefix length of a node's block.
    pub block: Option<Claim<u8>>,
    /// Calico picks another pool by itself if a host's address lies in its default one.
    pub avoids_hosts: bool,
    /// Whether the range is the hosts' own network, of which pods are meant to take a part.
    pub shares_host_link: bool,
}

impl Pool {
    fn new(range: Claim<IpNet>, allocator: Allocator, block: Option<Claim<u8>>) -> Self {
        Self { range, allocator, block, avoids_hosts: false, shares_host_link: false }
    }

    /// For Cilium's pool, how many nodes get a block before one touches `other`.
    pub fn nodes_before(&self, other: &IpNet) -> Option<u128> {
        let block = self.block.as_ref().filter(|_| self.allocator == Allocator::CiliumPool)?;
        Some(self.range.value.blocks_before(other, block.value))
    }

    /// How many blocks can be handed out, given the service range of the same family.
    pub fn capacity(&self, services: Option<IpNet>) -> Option<u128> {
        let (range, block) = (self.range.value, self.block.as_ref()?.value);
        let skips_services = matches!(self.allocator, Allocator::NodeBlocks | Allocator::Unseen);
        let lost = services
            .filter(|services| skips_services && services.overlaps(&range))
            .map_or(0, |services| services.blocks(block).max(1));
        Some(range.blocks(block).saturating_sub(lost))
    }
}

/// The prefix length that the controller manager uses for this family.
pub fn node_mask(config: &ClusterConfig, family: Family) -> Option<Claim<u8>> {
    let flags = &config.controller;
    let is_dual = config.pods().value().is_some_and(|pods| pods.is_dual());
    let of_family = family.pick(&flags.mask_v4, &flags.mask_v6).clone();
    let setting = if is_dual { of_family } else { of_family.or(flags.mask.clone()) };
    // An old kubeadm works out an IPv6 mask of its own.
    let is_old = config.version.value().is_some_and(|version| version.release < kubernetes::SIZE_CHECKS);
    let mask = setting.or_default(default_node_mask(family), "the controller manager")?;
    Some(mask).filter(|mask| !(mask.is_default() && is_old && family == Family::V6))
}

/// The controller manager's flag that sets that length, or that would.
pub fn node_mask_flag(config: &ClusterConfig, family: Family) -> &'static str {
    let flags = &config.controller;
    let is_dual = config.pods().value().is_some_and(|pods| pods.is_dual());
    let is_old = config.version.value().is_some_and(|version| version.release < kubernetes::DUAL_STACK);
    let has_own = family.pick(&flags.mask_v4, &flags.mask_v6).claim().is_some();
    if !is_dual && !has_own && (is_old || flags.mask.claim().is_some()) {
        "node-cidr-mask-size"
    } else {
        family.pick("node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6")
    }
}

impl Model<'_> {
    /// Whether one pool holds this address, or all of this range.
    pub fn pools_hold(&self, range: impl Into<IpNet>) -> bool {
        let range = range.into();
        self.pools.iter().any(|pool| pool.range.value.contains(&range))
    }

    /// The pools that Calico or Cilium has apart from kubeadm's range.
    pub fn cni_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| matches!(pool.allocator, Allocator::Calico | Allocator::CiliumPool))
    }

    /// The setting that gives this pool's blocks their size.
    pub fn block_setting(&self, pool: &Pool) -> String {
        let family = pool.range.value.family();
        let has_manifest = || self.calico().pools().all(|pool| pool.form == CalicoForm::Manifest);
        match (pool.allocator, self.config()) {
            _ if self.spec().is_some() => "network.nodeMask".to_owned(),
            (Allocator::Calico, _) if has_manifest() => {
                format!("CALICO_{}POOL_BLOCK_SIZE", family.pick("IPV4", "IPV6"))
            }
            (Allocator::Calico, _) => "the pool's blockSize".to_owned(),
            (Allocator::CiliumPool, _) => format!("ipam.operator.clusterPool{family}MaskSize"),
            (_, config) => {
                let flag = config.map_or("node-cidr-mask-size", |config| node_mask_flag(config, family));
                format!("the controller manager's --{flag}")
            }
        }
    }
}

pub fn settle(model: &Model) -> Vec<Pool> {
    let mut pools = if model.calico().host_local().is_some() { Vec::new() } else { calico_pools(model) };
    pools.extend(cilium_pools(model));
    let uses_node_blocks = model.node_block_user().is_some();
    if uses_node_blocks {
        pools.extend(node_block_pools(model, Allocator::NodeBlocks));
    } else if pools.is_empty() {
        pools.extend(node_block_pools(model, Allocator::Unseen));
    }
    pools.extend(conf_pools(model));
    pools.into_iter().unique_by(|pool| (pool.range.value, pool.allocator)).collect()
}

/// kubeadm's pod range, or flannel's where that is not known.
fn node_block_pools(model: &Model, allocator: Allocator) -> Vec<Pool> {
    let Some(pods) = model.pods.claim() else {
        return model
            .flannel()
            .networks()
            .map(|network| Pool::new(network.clone(), allocator, None))
            .collect();
    };
    let has_other_blocks = allocator == Allocator::Unseen && model.has_cni();
    let config = model
        .config()
        .filter(|config| config.controller.allocates.value() != Some(&false) && !has_other_blocks);
    let block = |range: IpNet| node_mask(config?, range.family());
    pods.value.iter().map(|range| Pool::new(pods.with(range), allocator, block(range))).collect()
}

fn cilium_pools(model: &Model) -> impl Iterator<Item = Pool> {
    model.cilium().on_own_pool().flat_map(|family| {
        let ranges = family.pool.iter().flat_map(|list| list.value.iter().map(|range| list.with(*range)));
        ranges.map(|range| Pool::new(range, Allocator::CiliumPool, family.mask.clone()))
    })
}

/// A subnet inside kubeadm's pod range is one node's part of that pool, and no pool of its own.
fn conf_pools(model: &Model) -> impl Iterator<Item = Pool> {
    let pools = model.standalone_confs().into_iter().flat_map(|conf| {
        conf.subnets.iter().map(|subnet| Pool {
            shares_host_link: conf.shares_host_link,
            ..Pool::new(subnet.clone(), Allocator::Conf, None)
        })
    });
    pools.filter(|pool| model.pods.value().is_none_or(|pods| !pods.covers(&pool.range.value)))
}

fn calico_pools(model: &Model) -> Vec<Pool> {
    let mut pools = Vec::new();
    for pool in model.calico().pools() {
        let mut add = |range: Claim<IpNet>, avoids_hosts| {
            let block = pool.block.or_default(calico::default_block(range.value.family()), "Calico");
            pools.push(Pool { avoids_hosts, ..Pool::new(range, Allocator::Calico, block) });
        };
        match (&pool.range, &model.pods) {
            (Setting::Set(range), _) => add(range.clone(), false),
            (Setting::Omitted(_), Setting::Set(pods)) => {
                let is_taken =
                    |range: &IpNet| pool.form == CalicoForm::Operator || range.family() == Family::V4;
                pods.value.iter().filter(is_taken).for_each(|range| add(pods.with(range), false));
            }
            (Setting::Omitted(span), Setting::Omitted(_)) if pool.form == CalicoForm::Manifest => {
                add(Claim::new(calico::STOCK_POOL, Origin { span: *span, default_of: Some("Calico") }), true);
            }
            _ => {}
        }
    }
    pools
}
