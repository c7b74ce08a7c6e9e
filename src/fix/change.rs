//! A fixed file: its diff, and saving it as it was saved before.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::atomic::{self, Staged};
use crate::report;
use crate::source::Source;

pub struct Change<'a> {
    pub(super) old: &'a str,
    pub(super) new: std::sync::Arc<Source>,
}

impl Change<'_> {
    pub fn diff(&self) -> String {
        report::patch(&self.new.name(), self.old, &self.new.text)
    }

    fn stage(&self) -> Result<Staged> {
        // A symbolic link stays a link, and the file behind it changes.
        let target = fs::canonicalize(&self.new.path)?;
        let metadata = fs::metadata(&target)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        // Writing in place would keep the link, but could leave the file half written.
        ensure!(
            !atomic::is_hard_linked(&metadata),
            "it has hard links, and its other names would keep the mistake: edit it by hand, as `--diff` shows"
        );
        ensure!(
            fs::read(&target)? == self.new.encoding.encode(self.old),
            "it has changed since it was read, or holds bytes that are not valid {}",
            self.new.encoding.name()
        );
        Ok(Staged::new(&target, &self.new.encoding.encode(&self.new.text), false)?.flushed()?)
    }

    /// Stages every file before it replaces any, so that a full disk changes nothing.
    pub fn save_all(changes: &[Self]) -> Result<()> {
        let failed = |change: &Self| format!("cannot fix {}", change.new.name());
        let folders = changes
            .iter()
            .filter_map(|change| Some(fs::canonicalize(&change.new.path).ok()?.parent()?.to_owned()));
        folders.for_each(|folder| atomic::remove_leftovers(&folder));
        let staged: Vec<Staged> = changes
            .iter()
            .map(|change| change.stage().with_context(|| failed(change)))
            .collect::<Result<_>>()?;
        staged
            .into_iter()
            .zip(changes)
            .try_for_each(|(staged, change)| staged.commit().with_context(|| failed(change)))
    }
}
