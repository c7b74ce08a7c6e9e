//! What tells whether a cluster is still the one that an earlier run has judged.

use std::sync::Arc;

use by_address::ByAddress;

use super::Cluster;
use crate::lint::Reading;
use crate::lint::setup::Setup;

#[derive(PartialEq, Eq, Hash)]
pub struct ClusterKey {
    /// Holding them keeps the addresses of their readings from being used again.
    setups: Vec<ByAddress<Arc<Setup>>>,
    readings: Vec<usize>,
    guesses: Vec<Vec<usize>>,
    declared_name: Option<String>,
    is_spare: bool,
    unpaired_files: usize,
    connections: Vec<(u64, usize)>,
}

fn addresses(readings: &[&Reading]) -> Vec<usize> {
    readings.iter().map(|reading| std::ptr::from_ref(*reading).addr()).collect()
}

impl Cluster<'_> {
    pub fn key(&self) -> ClusterKey {
        ClusterKey {
            setups: self.units.iter().map(|unit| ByAddress(unit.setup.clone())).collect(),
            readings: addresses(&self.readings),
            guesses: self.guesses.iter().map(|guess| addresses(&guess.0)).collect(),
            declared_name: self.declared_name.map(str::to_owned),
            is_spare: self.is_spare,
            unpaired_files: self.notes.unpaired_files.len(),
            connections: self
                .notes
                .connections
                .iter()
                .map(|own| (own.mesh.fingerprint, own.member))
                .collect(),
        }
    }
}
