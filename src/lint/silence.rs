//! Applies comments and settings to the findings, and reports those that match none.

use std::collections::HashMap;

use itertools::Itertools;

use super::Outcome;
use crate::finding::Finding;
use crate::rules::{INVALID_SETTINGS, UNUSED_SUPPRESSION};
use crate::settings::{self, Override, Scope};
use crate::source::FileId;

pub fn apply(outcome: &mut Outcome) {
    let comments = outcome.project.files.iter().flat_map(|file| settings::read_comments(&file.source));
    let (mut overrides, invalid): (Vec<Override>, Vec<Finding>) = comments.partition_result();
    // The narrowest comes first, and wins: a line, a file, the nearest settings, their last entry.
    overrides.sort_by_key(|comment| if let Scope::Text(range) = &comment.scope { range.len() } else { 0 });
    let settings = outcome.project.settings.iter().map(|file| &file.settings);
    let outermost_first = settings.sorted_by_key(|settings| settings.folder.components().count());
    overrides.extend(outermost_first.flat_map(|settings| settings.overrides.clone()).rev());

    let mut index = Index::new(&overrides);
    let findings = std::mem::take(&mut outcome.findings);
    let found = findings.len();
    let mut kept: Vec<_> =
        findings.into_iter().filter_map(|finding| index.change(finding, outcome)).collect();
    outcome.silenced = found - kept.len();
    let unused: Vec<_> = index.unused().filter_map(|unused| report_unused(unused, outcome)).collect();
    kept.extend(unused.into_iter().filter_map(|finding| index.change(finding, outcome)));
    kept.extend(invalid.into_iter().map(|finding| INVALID_SETTINGS.signed(finding)));
    outcome.findings = kept;
}

struct Index<'a> {
    overrides: &'a [Override],
    /// Positions by rule, and for a comment by file too.
    positions: HashMap<(&'static str, Option<FileId>), Vec<usize>>,
    is_used: Vec<bool>,
}

impl<'a> Index<'a> {
    fn new(overrides: &'a [Override]) -> Self {
        let key = |one: &Override| (one.rule, matches!(one.scope, Scope::Text(_)).then_some(one.at.file));
        let positions = overrides.iter().map(key).zip(0..).into_group_map();
        Self { overrides, positions, is_used: vec![false; overrides.len()] }
    }

    /// The finding at the level that the user wants, unless it is turned off.
    fn change(&mut self, finding: Finding, outcome: &Outcome) -> Option<Finding> {
        let covering = finding.labels.iter().flat_map(|label| {
            let keys = [(finding.rule, Some(label.span.file)), (finding.rule, None)];
            let candidates = keys.into_iter().filter_map(|key| self.positions.get(&key)).flatten();
            candidates.filter(|at| self.overrides[**at].covers(&outcome.source(label.span.file), label.span))
        });
        let covering: Vec<usize> = covering.copied().collect();
        covering.iter().for_each(|at| self.is_used[*at] = true);
        match covering.into_iter().min() {
            Some(at) => Some(Finding { severity: self.overrides[at].level.severity()?, ..finding }),
            None => Some(finding),
        }
    }

    fn unused(&self) -> impl Iterator<Item = &'a Override> {
        self.overrides.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used).map(|(unused, _)| unused)
    }
}

fn report_unused(unused: &Override, outcome: &Outcome) -> Option<Finding> {
    let is_partial_run = outcome.project.workspace.file(unused.at.file).is_named;
    let is_entry = matches!(unused.scope, Scope::Paths(_));
    // Raising a level is a policy for mistakes to come, so it need not match today.
    let is_policy =
        is_entry && unused.level.severity() >= crate::rules::find(unused.rule).ok().map(|rule| rule.severity);
    if is_policy || (is_entry && is_partial_run) || unused.rule == UNUSED_SUPPRESSION.name {
        return None;
    }
    let message = format!("no finding of {} matches this", unused.rule);
    let finding = match is_partial_run {
        true => Finding::note(format!("{message}, among the files given")),
        false => Finding::warning(message),
    };
    let help = if is_entry {
        "remove it, or correct its paths"
    } else {
        "remove it, or move it to a line that the finding marks"
    };
    Some(UNUSED_SUPPRESSION.signed(finding.label(unused.at, "matches nothing").help(help)))
}
