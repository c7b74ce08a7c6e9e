//! The certificates that logs show being refused for a name that they lack.

use super::{Model, Weight};
use crate::catalogue::Slot;
use crate::claims::{Claim, Sighting};
use crate::values::{FromText, Host};

pub struct Refusal {
    /// What the certificate lacks.
    pub host: Claim<Host>,
    /// What the line says that it has: only names if a name was dialled, and otherwise only addresses.
    pub held: Vec<Host>,
}

impl Refusal {
    fn of(sighting: &Sighting, slot: Slot) -> Option<Self> {
        let lacking = sighting.value(slot)?;
        let list =
            [Slot::Sans, Slot::ApiSans, Slot::EtcdSans].into_iter().find_map(|slot| sighting.value(slot));
        let words = list.into_iter().flat_map(|list| list.value.split([',', ' ', '"', '\\']));
        Some(Self {
            host: lacking.parsed()?,
            held: words.filter_map(|word| Host::from_text(word).ok()).collect(),
        })
    }
}

impl Model<'_> {
    /// The slot says whose certificate it was.
    pub fn refusals(&self, slot: Slot) -> impl Iterator<Item = Refusal> {
        let current = self.sightings().filter(|(_, weight)| *weight == Weight::Counts);
        current.filter_map(move |(sighting, _)| Refusal::of(sighting, slot))
    }
}
