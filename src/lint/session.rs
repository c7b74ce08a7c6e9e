//! Lints one folder again and again while its files change.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::{Memory, Outcome, Project, check_with};
use crate::resolve;
use crate::source::{self, FileId, Use};
use crate::workspace::{OpenTexts, Workspace};

/// Resolved text is never freed, since spans point into it. Past this growth the session starts again.
const MOST_GROWTH: usize = 128 << 20;

pub struct Session {
    pub outcome: Outcome,
    memory: Memory,
    /// The bytes of resolved text after the first run.
    first_weight: usize,
}

/// Where changes are looked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changes {
    /// In the text of files that were open already.
    Typed,
    /// Also on the disk, where files may have come and gone.
    Anywhere,
}

impl Session {
    pub fn open(root: &Path, open: &OpenTexts) -> Result<Self> {
        let mut session = Self::run(Workspace::live(root, open)?, Memory::default(), 0)?;
        session.first_weight = session.outcome.project.workspace.sources.generated_weight();
        Ok(session)
    }

    fn run(workspace: Workspace, mut memory: Memory, first_weight: usize) -> Result<Self> {
        let outcome = check_with(Project::read_again(workspace, &mut memory)?, &memory);
        memory.sweep(&outcome.project.workspace);
        Ok(Self { outcome, memory, first_weight })
    }

    pub fn updated(mut self, root: &Path, open: &OpenTexts, changes: Changes) -> Result<Self> {
        let workspace = &mut self.outcome.project.workspace;
        if workspace.sources.generated_weight() > self.first_weight + MOST_GROWTH
            || (changes == Changes::Anywhere && !workspace.has_same_files(open))
        {
            drop(self);
            return Self::open(root, open);
        }
        let mut changed = workspace.take_texts(open);
        if changes == Changes::Anywhere {
            changed.extend(workspace.stale_files());
        }
        if changed.is_empty() {
            return Ok(self);
        }
        let before = changed.iter().map(|id| workspace.sources.get(*id)).collect_vec();
        workspace.revise(&changed);
        let after = changed.iter().map(|id| workspace.load(*id).ok()).collect_vec();
        let texts =
            || before.iter().zip(&after).map(|(old, new)| [old, new].map(|own| Some(&own.as_ref()?.text)));
        let names = |text: Option<&String>| {
            text.map(|text| resolve::object_names(text).map(str::to_owned).collect_vec())
        };
        if workspace.object_names.get().is_some() && texts().any(|[old, new]| names(old) != names(new)) {
            workspace.revise_all();
        }
        Self::run(self.outcome.project.workspace, self.memory, self.first_weight)
    }

    /// Resolves a file again, to learn the values of the variables that it uses or defines.
    pub fn with_uses(mut self, file: FileId) -> Result<(Self, Vec<Use>)> {
        self.outcome.project.workspace.revise(&[file]);
        let (session, uses) = source::uses_during(file, || {
            Self::run(self.outcome.project.workspace, self.memory, self.first_weight)
        });
        Ok((session?, uses))
    }
}
