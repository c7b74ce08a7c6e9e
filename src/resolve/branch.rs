//! Branches that cannot be decided: which arms to follow, and what is known after them.

use super::run::Run;
use crate::document::{Arm, Condition, Doubt};
use crate::source::{Span, Text, Why};

#[derive(Clone)]
pub struct Branch {
    /// The test, in a real file.
    pub test: Span,
    pub arms: Vec<Arm>,
}

impl Branch {
    pub fn either(test: Span) -> Self {
        Self { test, arms: vec![Arm::Holds, Arm::Fails] }
    }

    /// A loop that runs any number of times. It has no arms that could be followed one by one.
    pub fn repeated(test: Span) -> Self {
        Self { test, arms: Vec::new() }
    }
}

impl Run<'_> {
    /// The one arm that this run is told to take.
    pub fn forced_arm(&self, branch: &Branch) -> Option<usize> {
        let forced = self.forced.iter().find(|condition| condition.test == branch.test)?;
        branch.arms.iter().position(|arm| *arm == forced.arm)
    }

    /// The documents given from now until `leave` hold only in this arm.
    pub fn enter(&mut self, branch: &Branch, arm: usize, doubt: Doubt) {
        self.conditions.push(Condition { test: branch.test, arm: branch.arms[arm], doubt });
    }

    pub fn leave(&mut self) {
        self.conditions.pop();
    }

    pub fn is_in_doubt(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// What two arms' values have in common, with a gap for the rest.
    pub fn merge(&mut self, branch: &Branch, one: &Text, other: &Text) -> Text {
        if one == other {
            return one.clone();
        }
        let is_document = one.trim().contains('\n') || other.trim().contains('\n');
        let separator = if is_document { '\n' } else { ' ' };
        let units = |text| str::split(text, separator);
        let length = |count: usize, units: &mut dyn Iterator<Item = &str>| {
            units.take(count).map(|unit| unit.len() + 1).sum::<usize>()
        };
        let same_start = units(one).zip(units(other)).take_while(|(a, b)| a == b).count();
        let spare = units(one).count().min(units(other).count()) - same_start;
        let same_end =
            units(one).rev().zip(units(other).rev()).take_while(|(a, b)| a == b).count().min(spare);
        let (head, tail) = (length(same_start, &mut units(one)), length(same_end, &mut units(one).rev()));
        let middle = |text: &Text| {
            let start = head.min(text.len());
            text.slice(start..text.len().saturating_sub(tail).max(start))
        };
        let middles = [middle(one), middle(other)];
        if !branch.arms.is_empty() && middles.iter().any(|middle| self.may_hold_address(middle)) {
            self.deciding.insert(branch.test, branch.arms.clone());
        }
        let start = one.slice(0..head.saturating_sub(1));
        let end = one.slice(one.len() - tail.saturating_sub(1)..one.len());
        let gap = Text::unknown(branch.test, Why::Branch);
        let parts = [(same_start > 0).then_some(&start), Some(&gap), (same_end > 0).then_some(&end)];
        Text::join(parts.into_iter().flatten(), separator.encode_utf8(&mut [0; 4]))
    }

    /// Following each arm by itself costs a run, which only addresses and our files' names are worth.
    fn may_hold_address(&self, text: &Text) -> bool {
        let is_address = |word: &str| word.parse::<std::net::IpAddr>().is_ok();
        text.split(|c: char| !c.is_ascii_hexdigit() && !".:".contains(c))
            .any(|word| is_address(word.trim_end_matches(':')) || word.matches('.').count() == 3)
            || [".yaml", ".yml"].iter().any(|extension| text.ends_with(extension))
            || text.gaps().any(|(test, _)| self.deciding.contains_key(&test))
    }
}
