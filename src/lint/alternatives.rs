//! The ways in which a cluster can turn out, where its files leave a choice open.
//!
//! Documents from two arms of one branch, or of two CNIs, are never compared.

use itertools::Itertools;

use super::{Cluster, Reading};
use crate::claims::{Claims, HelmValues};
use crate::document::{Condition, Doubt};
use crate::model::Model;
use crate::read::cni::helm;
use crate::releases::cni::CniKind;

const MOST_ALTERNATIVES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Assumption {
    Arm(Condition),
    Cni(CniKind),
}

#[derive(Clone)]
pub struct Alternative<'a> {
    pub readings: Vec<&'a Reading>,
    pub assumptions: Vec<Assumption>,
}

impl Assumption {
    fn allows(self, reading: &Reading) -> bool {
        match self {
            Self::Arm(taken) => {
                reading.conditions.iter().all(|own| own.test != taken.test || own.arm == taken.arm)
            }
            Self::Cni(cni) => !is_on_offer(reading) || reading.cni().is_none_or(|own| own == cni),
        }
    }
}

/// A spec has chosen, and a running cluster may well have two.
fn is_on_offer(reading: &Reading) -> bool {
    !reading.is_spec() && !reading.is_observed() && !reading.defines_cluster()
}

impl<'a> Alternative<'a> {
    pub fn is_defined(&self) -> bool {
        self.readings.iter().any(|reading| reading.defines_cluster())
    }

    /// The assumptions between which these documents still leave a choice.
    fn open_choice(&self) -> Vec<Assumption> {
        let rivals = |is_rival: &dyn Fn(&Reading, &Condition) -> bool| {
            let conditions = self.readings.iter().flat_map(|reading| {
                reading.conditions.iter().filter(|condition| is_rival(reading, condition))
            });
            let arms = conditions.unique_by(|condition| (condition.test, condition.arm)).collect_vec();
            let contested = arms.iter().map(|condition| condition.test).duplicates().next()?;
            Some(
                arms.into_iter()
                    .filter(|condition| condition.test == contested)
                    .map(|condition| Assumption::Arm(*condition))
                    .collect(),
            )
        };
        let cnis = || {
            let offered = self
                .readings
                .iter()
                .filter(|reading| is_on_offer(reading))
                .filter_map(|reading| reading.installed_cni());
            Some(offered.unique().map(Assumption::Cni).collect_vec()).filter(|cnis| cnis.len() > 1)
        };
        rivals(&|_, condition| condition.doubt == Doubt::DecidesValue)
            .or_else(|| rivals(&|reading, _| reading.defines_cluster()))
            .or_else(|| rivals(&|reading, _| reading.installed_cni().is_some()))
            .or_else(cnis)
            .unwrap_or_default()
    }

    fn expand(self, all: &mut Vec<Self>) {
        let choice = self.open_choice();
        if choice.is_empty() {
            return all.push(self);
        }
        for assumption in choice {
            if all.len() < MOST_ALTERNATIVES {
                let readings =
                    self.readings.iter().copied().filter(|reading| assumption.allows(reading)).collect();
                Self { readings, assumptions: [self.assumptions.as_slice(), &[assumption]].concat() }
                    .expand(all);
            }
        }
    }

    /// Calls `use_model` with its settled facts.
    pub fn with_model<T>(&self, notes: &Claims, use_model: impl FnOnce(&Model) -> T) -> T {
        let values: Vec<&HelmValues> =
            self.readings.iter().flat_map(|reading| &reading.claims.helm_values).collect();
        let installed = helm::settle(&values);
        use_model(&Model::new(
            self.readings.iter().map(|reading| &reading.claims).chain([&installed, notes]).collect(),
        ))
    }
}

impl<'a> Cluster<'a> {
    /// There is at least one.
    pub fn alternatives(&self) -> Vec<Alternative<'a>> {
        let mut all = Vec::new();
        Alternative { readings: self.readings.clone(), assumptions: Vec::new() }.expand(&mut all);
        all
    }

    /// The first way through the branches that defines the cluster, with every CNI that is on offer.
    pub fn likeliest(&self) -> Vec<&'a Reading> {
        let mut all = self.alternatives();
        let defining = all.iter().position(Alternative::is_defined);
        let mut assumptions = all.swap_remove(defining.unwrap_or(0)).assumptions;
        assumptions.retain(|assumption| matches!(assumption, Assumption::Arm(_)));
        self.readings
            .iter()
            .copied()
            .filter(|reading| assumptions.iter().all(|assumption| assumption.allows(reading)))
            .collect()
    }

    pub fn with_model<T>(&self, use_model: impl FnOnce(&Model) -> T) -> T {
        Alternative { readings: self.likeliest(), assumptions: Vec::new() }.with_model(&self.notes, use_model)
    }
}
