//! `lint --fix`: edits in memory until nothing more can be fixed, then writes what changed.

mod change;
mod edit;
mod insert;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

pub use change::Change;

use crate::finding::Finding;
use crate::lint::{self, Outcome, Project};
use crate::source::FileId;
use edit::Edit;

/// One fix can uncover the next, as a corrected key does its value. Real files settle in two or three.
const MOST_ROUNDS: usize = 100;

pub struct Fixed {
    /// What lint finds in the fixed files.
    pub outcome: Outcome,
    pub findings_fixed: usize,
    originals: BTreeMap<FileId, String>,
}

/// What tells a finding from the others while its lines move.
type Identity = (&'static str, String, Option<FileId>);

fn identity(finding: &Finding) -> Identity {
    (finding.rule, finding.message.clone(), finding.labels.first().map(|label| label.span.file))
}

/// All of a finding's edits, or none.
pub fn edits(finding: &Finding, outcome: &Outcome) -> Option<Vec<Edit>> {
    let edits: Vec<Edit> = finding.fixes.iter().map(|fix| Edit::of(fix, outcome)).collect::<Option<_>>()?;
    Some(edits.into_iter().unique().collect_vec()).filter(|edits| !edits.is_empty())
}

pub fn is_possible(finding: &Finding, outcome: &Outcome) -> bool {
    edits(finding, outcome).is_some()
}

pub fn all(outcome: Outcome) -> Result<Fixed> {
    let mut fixed = Fixed { outcome, findings_fixed: 0, originals: BTreeMap::new() };
    let (mut doubts, mut fixed_at_last_retry) = (Doubts::default(), 0);
    for _ in 0..MOST_ROUNDS {
        let before = fixed.outcome.findings.iter().map(identity).counts();
        let (attempted, edits) = doubts.choose(&fixed.outcome);
        if attempted.is_empty() {
            if doubts.given_up.is_empty() || fixed_at_last_retry == fixed.findings_fixed {
                break;
            }
            // What failed may have failed only for a fault that is now mended.
            (doubts.given_up, fixed_at_last_retry) = (HashSet::new(), fixed.findings_fixed);
            continue;
        }
        let by_file = edits.into_iter().into_group_map_by(|edit| edit.span.file);
        let old_text = |id: &FileId| fixed.outcome.source(*id).text.clone();
        let old: BTreeMap<_, _> = by_file.keys().map(|id| (*id, old_text(id))).collect();
        let new = by_file.into_iter().map(|(id, edits)| (id, edit::applied(&old[&id], edits))).collect();
        fixed.outcome = checked_with(fixed.outcome, new)?;
        let after = fixed.outcome.findings.iter().map(identity).counts();
        let breaks = |key: &Identity| {
            after.keys().any(|new| new.0 == "input/malformed" && new.2 == key.2 && !before.contains_key(new))
        };
        let failed: Vec<_> =
            attempted.iter().filter(|key| after.get(*key) >= before.get(*key) || breaks(key)).collect();
        if failed.is_empty() {
            fixed.findings_fixed += attempted.len();
            old.into_iter().for_each(|(id, text)| _ = fixed.originals.entry(id).or_insert(text));
        } else {
            doubts.blame(&failed);
            fixed.outcome = checked_with(fixed.outcome, old)?;
        }
    }
    Ok(fixed)
}

/// What earlier rounds have shown not to work.
#[derive(Default)]
struct Doubts {
    /// Files in which some fix failed. Theirs are tried one at a time, to tell which.
    files: HashSet<Option<FileId>>,
    given_up: HashSet<Identity>,
}

impl Doubts {
    /// The findings to fix in one round, and their edits. One that touches another's place waits its turn.
    fn choose(&self, outcome: &Outcome) -> (Vec<Identity>, Vec<Edit>) {
        let (mut attempted, mut chosen) = (Vec::<Identity>::new(), Vec::<Edit>::new());
        for finding in &outcome.findings {
            let key = identity(finding);
            let must_wait = self.files.contains(&key.2) && attempted.iter().any(|other| other.2 == key.2);
            let Some(edits) = edits(finding, outcome).filter(|_| !must_wait && !self.given_up.contains(&key))
            else {
                continue;
            };
            if !edits.iter().any(|edit| chosen.iter().any(|other| edit.touches(other))) {
                attempted.push(key);
                chosen.extend(edits);
            }
        }
        (attempted, chosen)
    }

    fn blame(&mut self, failed: &[&Identity]) {
        let tried_alone = failed.iter().filter(|key| self.files.contains(&key.2));
        self.given_up.extend(tried_alone.map(|key| (*key).clone()));
        self.files.extend(failed.iter().map(|key| key.2));
    }
}

fn checked_with(outcome: Outcome, texts: BTreeMap<FileId, String>) -> Result<Outcome> {
    Ok(lint::check(Project::read(outcome.project.workspace.with_texts(texts))?))
}

impl Fixed {
    pub fn changes(&self) -> Vec<Change<'_>> {
        self.originals.iter().map(|(id, old)| Change { old, new: self.outcome.source(*id) }).collect()
    }
}
