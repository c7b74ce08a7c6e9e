//! One folder of the editor's, or one file outside them all, with the last run on it.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::documents::Documents;
use super::hover;
use super::protocol::{Hover, Markup, Position};
use crate::lint::{Changes, Outcome, Session};
use crate::source::{FileId, Use};

pub struct Project {
    root: PathBuf,
    session: Option<Session>,
    /// What the variables of the file that was last hovered over stand for.
    uses: Option<(FileId, Vec<Use>)>,
    /// Why the last run could not end.
    pub failure: Option<String>,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self { root, session: None, uses: None, failure: None }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        Some(&self.session.as_ref()?.outcome)
    }

    /// The id of a file that the run has come upon.
    pub fn id_of(&self, path: &Path) -> Option<FileId> {
        self.outcome()?.project.workspace.id_of(path)
    }

    /// A run that fails leaves no session, so the next starts afresh. No fault in one may end the server.
    fn run(&mut self, next: impl FnOnce(Option<Session>, &Path) -> Result<Session>) {
        let run = AssertUnwindSafe(|| next(self.session.take(), &self.root));
        let result = panic::catch_unwind(run)
            .unwrap_or_else(|_| Err(anyhow!("kubeplumb has a fault; its log names the place")));
        self.failure =
            result.as_ref().err().map(|error| format!("{} was not checked: {error:#}", self.root.display()));
        self.session = result.ok();
    }

    pub fn update(&mut self, documents: &Documents, changes: Changes) {
        self.uses = None;
        self.run(|session, root| match session {
            Some(session) => session.updated(root, &documents.texts, changes),
            None => Session::open(root, &documents.texts),
        });
    }

    pub fn hover(&mut self, documents: &Documents, path: &Path, mut position: Position) -> Option<Hover> {
        let file = self.id_of(path)?;
        if self.uses.as_ref().is_none_or(|(own, _)| *own != file) {
            let mut heard = Vec::new();
            self.run(|session, _| {
                let (session, uses) = session.expect("it knows the file").with_uses(file)?;
                heard = uses;
                Ok(session)
            });
            self.uses = Some((file, heard));
        }
        let (outcome, (_, uses)) = self.outcome().zip(self.uses.as_ref())?;
        let source = outcome.source(file);
        if position.line == 0 {
            position.character = position.character.saturating_sub(documents.leading_units(path));
        }
        // Of a very large log only a digest is held, whose lines are not the file's.
        let offset = position.offset_in(&source.text).filter(|_| source.omissions.is_none())?;
        let (span, value) = hover::at(outcome, &source, offset, uses)?;
        Some(Hover {
            contents: Markup { kind: "plaintext", value },
            range: documents.locate(outcome, span).1.range,
        })
    }
}
