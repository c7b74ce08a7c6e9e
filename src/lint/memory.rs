//! What one run leaves for the next, so that an edit costs only the work that depends on its file.

use std::sync::Arc;

use by_address::ByAddress;

use super::group::ClusterKey;
use super::judge::Verdict;
use super::setup::Setup;
use crate::resolve;
use crate::source::FileId;
use crate::workspace::{Memo, Workspace};

/// A result that was remembered is the very same object in the next run.
pub type Resolved = ByAddress<Arc<resolve::Setup>>;

#[derive(Default)]
pub struct Memory {
    pub projects: resolve::Memory,
    pub entries: Memo<FileId, Option<Vec<Arc<resolve::Setup>>>>,
    pub read: ReadMemory,
    pub verdicts: Memo<ClusterKey, Verdict>,
}

#[derive(Default)]
pub struct ReadMemory {
    /// The set-ups whose patches were applied to all the documents here.
    pub patching: Vec<Resolved>,
    pub loose: Memo<FileId, Option<Arc<Setup>>>,
    pub resolved: Memo<Resolved, Arc<Setup>>,
}

impl Memory {
    /// Each edit gives new keys to these tables, so they would grow for ever.
    pub fn sweep(&self, workspace: &Workspace) {
        self.read.resolved.sweep(workspace);
        self.verdicts.sweep(workspace);
    }
}
