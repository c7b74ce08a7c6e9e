//! Tells the clusters of one root module apart: instances of modules that run `kubeadm init` with other ranges.

use std::collections::BTreeSet;

use ipnet::IpNet;
use itertools::Itertools;

use super::evaluator::InstanceId;
use super::resource::Resource;
use crate::document::{Content, Document, Usage};
use crate::source::Sources;

/// One `kubeadm init`.
pub struct Init {
    /// The instances of modules that it is in, from the outermost.
    within: Vec<InstanceId>,
    ranges: BTreeSet<IpNet>,
}

/// The instances of modules that belong to one cluster alone.
pub type Share = Vec<InstanceId>;

impl Init {
    /// The one among the documents that a resource has led to.
    pub fn among(sources: &Sources, documents: &[Document], resource: &Resource) -> Option<Self> {
        let text = |document: &Document| match &document.content {
            Content::Command(words) => words.iter().map(|word| &word.text).join(" "),
            Content::Yaml(yaml) => sources.text(yaml.span).to_string(),
            _ => String::new(),
        };
        documents.iter().find(|document| document.is_init())?;
        let own =
            documents.iter().filter(|document| document.is_init() || document.usage == Usage::InitConfig);
        let text = own.map(text).join(" ");
        let words = text.split(|c: char| !c.is_ascii_hexdigit() && !"./:".contains(c));
        let ranges = words.filter_map(|word| word.parse().ok()).collect();
        Some(Self { within: resource.within.clone(), ranges })
    }
}

/// Each cluster's share. Nothing if there is one cluster, or if modules do not keep them apart.
pub fn shares(inits: &[Init]) -> Vec<Share> {
    let share = |ranges: &BTreeSet<IpNet>| {
        let (own, others): (Vec<&Init>, Vec<&Init>) = inits.iter().partition(|init| init.ranges == *ranges);
        let is_own = |instance: &&InstanceId| others.iter().all(|other| !other.within.contains(instance));
        own.iter().map(|init| init.within.iter().find(is_own).copied()).collect::<Option<Share>>()
    };
    let shares: Option<Vec<Share>> = inits.iter().map(|init| &init.ranges).unique().map(share).collect();
    shares.filter(|shares| shares.len() > 1).unwrap_or_default()
}

pub fn holds(share: &Share, resource: &Resource) -> bool {
    resource.within.iter().any(|instance| share.contains(instance))
}
