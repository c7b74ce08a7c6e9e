//! Which of the lines in the logs count.

use super::Model;
use crate::catalogue::{Meaning, WhenHealthy};
use crate::claims::{Claim, Course, Sighting, Trouble};

/// How much a sighting says about the cluster as it is now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Start-up noise that has ended.
    Nothing,
    /// A fault that has ended.
    Past,
    /// It may be start-up noise.
    Doubtful,
    Counts,
}

impl<'a> Model<'a> {
    pub fn sightings(&self) -> impl Iterator<Item = (&'a Sighting, Weight)> {
        let shows = |rules: &[&str]| {
            self.weighed().any(|(other, weight)| {
                weight == Weight::Counts && other.signature.rule().is_some_and(|rule| rules.contains(&rule))
            })
        };
        self.weighed().map(move |(sighting, weight)| match sighting.signature.when_healthy {
            WhenHealthy::Often { counts_beside, .. }
                if sighting.course != Course::Over && shows(counts_beside) =>
            {
                (sighting, Weight::Counts)
            }
            _ => (sighting, weight),
        })
    }

    /// Each line by itself.
    fn weighed(&self) -> impl Iterator<Item = (&'a Sighting, Weight)> {
        let is_borne_out = self.shows_trouble();
        self.all(|claims| &claims.sightings).map(move |sighting| {
            let weight = match (sighting.signature.when_healthy, sighting.course) {
                (WhenHealthy::Often { .. }, _) => Weight::Nothing,
                (WhenHealthy::Never, Course::Over) => Weight::Past,
                (WhenHealthy::AtStart, Course::Over) => Weight::Nothing,
                (WhenHealthy::AtStart, Course::Unclear | Course::Fades) if is_borne_out => Weight::Counts,
                (WhenHealthy::AtStart, Course::Fades) => Weight::Nothing,
                (WhenHealthy::AtStart, Course::Unclear) => Weight::Doubtful,
                _ => Weight::Counts,
            };
            (sighting, weight)
        })
    }

    /// The lines of one rule that may show a present fault.
    pub fn logged(&self, rule: &str) -> impl Iterator<Item = &'a Sighting> {
        let current = self.sightings().filter(|(_, weight)| *weight >= Weight::Doubtful);
        current.map(|(sighting, _)| sighting).filter(move |sighting| sighting.signature.rule() == Some(rule))
    }

    pub fn has_logged(&self, rule: &str) -> bool {
        self.logged(rule).next().is_some()
    }

    /// Whether a program says that it got past this rule's failure, and no line shows that failure now.
    pub fn logs_rule_out(&self, rule: &str) -> bool {
        let ends_it = |sighting: &Sighting| matches!(sighting.signature.meaning, Meaning::Recovery(rules) if rules.contains(&rule));
        self.all(|claims| &claims.sightings).any(ends_it) && !self.has_logged(rule)
    }

    pub fn troubles(&self) -> impl Iterator<Item = &'a Claim<Trouble>> {
        self.all(|claims| &claims.troubles)
    }

    /// Whether a person or a status table says that something is wrong now.
    pub fn shows_trouble(&self) -> bool {
        self.troubles().next().is_some()
    }

    /// The same, or a log that shows a fault.
    pub fn is_in_trouble(&self) -> bool {
        let is_fault = |meaning: &Meaning| matches!(meaning, Meaning::Cause { .. } | Meaning::Symptom { .. });
        self.shows_trouble()
            || self
                .sightings()
                .any(|(seen, weight)| weight == Weight::Counts && is_fault(&seen.signature.meaning))
    }
}
