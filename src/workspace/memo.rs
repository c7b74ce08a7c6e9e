//! Results that are kept for as long as the files that went into them stay the same.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard};

use super::Workspace;
use super::live::Revision;
use crate::source::FileId;

thread_local! {
    /// The files that each unfinished computation of this thread has read, the innermost last.
    static READS: RefCell<Vec<Vec<FileId>>> = const { RefCell::new(Vec::new()) };
}

/// Makes the running computation depend on these files.
pub(super) fn note_reads(files: &[FileId]) {
    READS.with_borrow_mut(|reads| reads.last_mut().into_iter().for_each(|own| own.extend(files)));
}

/// A computation may depend only on its key and on what it loads from the workspace, in its own thread.
pub struct Memo<K, V>(Mutex<HashMap<K, Kept<V>>>);

struct Kept<V> {
    value: V,
    reads: Vec<FileId>,
    /// When it was last seen to hold.
    valid_at: Revision,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn kept(&self) -> MutexGuard<'_, HashMap<K, Kept<V>>> {
        self.0.lock().expect("no computation runs while the table is held")
    }

    /// For what is asked once in a run, and so is worth keeping only for an editor's next run.
    pub fn recall(&self, workspace: &Workspace, key: impl FnOnce() -> K, compute: impl FnOnce() -> V) -> V {
        if workspace.live.is_some() { self.get(workspace, key(), compute) } else { compute() }
    }

    /// The same, where a failure is not kept.
    pub fn try_recall<E>(
        &self,
        workspace: &Workspace,
        key: impl FnOnce() -> K,
        compute: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        if workspace.live.is_some() { self.try_get(workspace, key(), compute) } else { compute() }
    }

    /// For what is asked many times in a run.
    pub fn get(&self, workspace: &Workspace, key: K, compute: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get(workspace, key, || Ok::<V, Infallible>(compute()));
        value
    }

    fn try_get<E>(
        &self,
        workspace: &Workspace,
        key: K,
        compute: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        let now = workspace.revision();
        if let Some(kept) = self.kept().get_mut(&key)
            && workspace.is_unchanged_since(kept.valid_at, &kept.reads)
        {
            kept.valid_at = now;
            note_reads(&kept.reads);
            return Ok(kept.value.clone());
        }
        READS.with_borrow_mut(|reads| reads.push(Vec::new()));
        let result = compute();
        let mut reads = READS.with_borrow_mut(Vec::pop).unwrap_or_default();
        reads.sort_unstable();
        reads.dedup();
        note_reads(&reads);
        let value = result?;
        self.kept().insert(key, Kept { value: value.clone(), reads, valid_at: now });
        Ok(value)
    }

    /// Drops what this revision has not asked for.
    pub fn sweep(&self, workspace: &Workspace) {
        self.kept().retain(|_, kept| kept.valid_at == workspace.revision());
    }
}
