//! How to take a running cluster from one plan to another. Nothing here runs a command.

mod addresses;
mod certificates;
mod comparison;
mod components;
mod drift;
mod earlier;
mod endpoint;
mod etcd_hosts;
mod files;
mod fleet;
mod keys;
mod kube_proxy;
mod kubelet;
mod nodes;
mod outdated;
mod pod_network;
mod procedures;
mod report;
mod rest;
mod settings;
mod step;
mod version;

use anyhow::Result;
use serde::Serialize;

pub use earlier::Earlier;
pub use outdated::outdated_files;
pub use report::{human, json, line};

use crate::model::Model;
use crate::plan::{self, Plan};
use comparison::{Comparison, Side};
use step::Procedure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Impact {
    None,
    /// Nothing that serves users restarts.
    Live,
    /// One node or pod restarts at a time.
    Rolling,
    /// Pod traffic breaks, or every pod is recreated.
    Disruptive,
    Rebuild,
    /// It can be done, but not in one go or not as the spec says.
    Refused,
}

pub struct Change {
    /// The spec's key.
    pub key: String,
    pub impact: Impact,
    pub summary: String,
    /// What users of the cluster will notice, or the way round.
    pub effect: String,
    /// The rendered files and the nodes that it touches, where the steps do not show them.
    pub files: Vec<String>,
    pub nodes: Vec<String>,
    procedures: Vec<Procedure>,
}

impl Change {
    pub fn new(
        key: impl Into<String>,
        impact: Impact,
        summary: impl Into<String>,
        effect: impl Into<String>,
    ) -> Self {
        let (key, summary, effect) = (key.into(), summary.into(), effect.into());
        Self { key, impact, summary, effect, files: Vec::new(), nodes: Vec::new(), procedures: Vec::new() }
    }

    fn by(mut self, procedures: impl IntoIterator<Item = Procedure>) -> Self {
        self.procedures.extend(procedures.into_iter().filter(|procedure| !procedure.steps.is_empty()));
        self
    }

    pub fn deserves_warning(&self) -> bool {
        self.impact >= Impact::Rolling || self.effect.contains(nodes::SECOND_INIT)
    }

    pub fn is_blocking(&self) -> bool {
        self.impact >= Impact::Rebuild
    }
}

/// The changes in a safe order.
pub fn changes(earlier: &Earlier, new: &Plan, model: &Model) -> Result<Vec<Change>> {
    let (old, claims) = plan::plan(&earlier.loaded);
    let old = Side { plan: &old, model: &Model::new(vec![&claims]) };
    let comparison = Comparison::new(old, Side { plan: new, model }, &earlier.knowledge)?;
    // `kubeadm init phase` takes the version from the file, so the upgrade precedes every use of that file.
    let mut topics: Vec<fn(&Comparison) -> Vec<Change>> = vec![
        version::changes,
        endpoint::changes,
        addresses::changes,
        certificates::changes,
        etcd_hosts::changes,
        components::changes,
    ];
    let place = if pod_network::must_precede_upgrade(&comparison) { 0 } else { topics.len() };
    topics.insert(place, pod_network::changes);
    topics.extend([kube_proxy::changes, nodes::changes, kubelet::changes]);
    let mut changes: Vec<Change> = topics.into_iter().flat_map(|topic| topic(&comparison)).collect();
    rest::add(&comparison, &mut changes);
    Ok(changes)
}

/// Each change's steps hand the cluster the whole new configuration, the part that blocks included.
pub fn without_steps_if_blocked(mut changes: Vec<Change>) -> Vec<Change> {
    if changes.iter().any(Change::is_blocking) {
        changes.iter_mut().for_each(|change| change.procedures.clear());
    }
    changes
}

/// What each topic's file needs.
mod prelude {
    pub(super) use super::comparison::Comparison;
    pub(super) use super::procedures::Renewal;
    pub(super) use super::settings::{Document, described};
    pub(super) use super::step::{Procedure, Step, step};
    pub(super) use super::{Change, Impact};
    pub(super) use crate::claims::{Os, Role};
    pub(super) use crate::finding::listed;
    pub(super) use itertools::Itertools;
}
