//! Groups documents into clusters. References come first, then the settings, and folders are the fallback.

mod declared;
mod doubts;
mod folders;
mod key;
mod unit;

use std::collections::HashSet;

use super::{Project, Reading};
use crate::claims::Claims;
use crate::source::{FileId, Span};
use doubts::Guess;
pub use key::ClusterKey;
use unit::Unit;

#[derive(Default)]
pub struct Cluster<'a> {
    /// Its definition first, if it has one.
    pub readings: Vec<&'a Reading>,
    /// What the grouping has to say about them.
    pub notes: Claims,
    /// The gap that stands for a `kubeadm init` configuration that is unknown.
    pub missing_config: Option<Span>,
    /// Whether these documents were put aside, as another cluster has its own.
    pub is_spare: bool,
    units: Vec<Unit<'a>>,
    guesses: Vec<Guess<'a>>,
    declared_name: Option<&'a str>,
}

impl<'a> Cluster<'a> {
    fn of(units: Vec<Unit<'a>>) -> Self {
        Self { units, ..Self::default() }
    }

    pub fn name(&self) -> Option<&str> {
        let own = || {
            self.units
                .iter()
                .flat_map(|unit| &unit.readings)
                .find_map(|reading| reading.definition()?.name.as_deref())
        };
        self.declared_name.or_else(own)
    }

    /// Its name, or else that of the file with which it begins.
    pub fn title(&self) -> String {
        self.name()
            .or_else(|| self.units.first()?.setup.name.as_deref())
            .map(str::to_owned)
            .or_else(|| {
                Some(self.units.first().filter(|unit| unit.maker().is_some())?.readings[0].source.name())
            })
            .or_else(|| Some(self.units.first()?.setup.entry.name()))
            .unwrap_or_default()
    }

    pub fn is_defined(&self) -> bool {
        self.readings.first().is_some_and(|reading| reading.defines_cluster())
    }

    /// The real files that it is made from.
    pub fn files(&self) -> HashSet<FileId> {
        let used =
            self.units.iter().flat_map(|unit| unit.setup.used.iter().copied().chain([unit.setup.entry.id]));
        used.chain(self.readings.iter().map(|reading| reading.source.id)).collect()
    }

    /// Lists the readings, once the units are final.
    fn close(&mut self) {
        self.readings = self.units.iter().flat_map(|unit| unit.readings.iter().copied()).collect();
        self.readings.sort_by_key(|reading| (!reading.is_spec(), !reading.defines_cluster()));
        self.missing_config = self.units.iter().find_map(|unit| unit.setup.missing_config);
    }
}

pub fn group(project: &Project) -> Vec<Cluster<'_>> {
    let units: Vec<Unit> = project.setups.iter().flat_map(Unit::all_of).collect();
    let (mut clusters, others) = declared::group(project, units);
    if clusters.is_empty() || !others.iter().all(Unit::is_stream) {
        clusters.extend(folders::group(others));
    }
    let spare: Vec<Cluster> = clusters.iter_mut().flat_map(doubts::settle).collect();
    clusters.extend(spare);
    clusters.iter_mut().for_each(Cluster::close);
    clusters
}
