//! A workspace that an editor keeps open: the unsaved text, and what has changed when.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use anyhow::Result;
use itertools::Itertools;

use super::discover::{self, Found};
use super::{POISONED, Unreadable, Workspace, load, memo};
use crate::limits;
use crate::source::{self, Encoding, FileId, Source};

/// Stands for every file among those that a computation has read.
const ANY_FILE: FileId = FileId(u32::MAX);

/// The text of each file that is open in the editor, by its absolute path.
pub type OpenTexts = HashMap<PathBuf, Arc<str>>;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Revision(u64);

/// When a file was last written, and its length. It is `None` for one that is not there.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Live {
    /// The folder or the lone file that is linted.
    root: PathBuf,
    revision: Revision,
    changed_at: HashMap<FileId, Revision>,
    all_changed_at: Revision,
    open: OpenTexts,
    stamps: Mutex<HashMap<FileId, Stamp>>,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// What `lint` would find in a folder if the editor's files were saved. A lone file is no cause to walk its folder.
fn find(root: &Path, open: &OpenTexts) -> Result<Vec<Found>> {
    if !root.is_dir() {
        return Ok(discover::settings_above(&[root.to_owned()])
            .into_iter()
            .chain([Found::reached(root)])
            .collect());
    }
    let mut files = discover::find(&[Path::new(".").join(source::from_current(root))])?;
    let is_new =
        |path: &&PathBuf| path.starts_with(root) && !path.exists() && discover::has_wanted_name(path);
    files.extend(open.keys().filter(is_new).sorted().map(|path| Found::reached(path)));
    Ok(files)
}

impl Live {
    pub(super) fn load(&self, id: FileId, path: &Path) -> Result<Source, Unreadable> {
        self.stamps.lock().expect(POISONED).insert(id, stamp(path));
        let saved = load(id, path);
        let open = self.open.get(&source::absolute(path));
        // A log that is too large to hold is read from the disk, as a stream.
        let Some(text) = open.filter(|text| text.len() as u64 <= limits::STREAMED_BYTES) else {
            return saved;
        };
        let encoding = saved.map_or(Encoding::Utf8, |saved| saved.encoding);
        let (text, _) = source::decode(text.as_bytes().to_vec()).ok_or(Unreadable::Binary)?;
        Ok(Source::new(id, path.to_owned(), text, encoding))
    }
}

impl Workspace {
    /// The files of a folder, or a lone file, with the editor's text in place of the disk's. `root` is absolute.
    pub fn live(root: &Path, open: &OpenTexts) -> Result<Self> {
        let live = Live { root: root.to_owned(), open: open.clone(), ..Live::default() };
        let folder = root.ancestors().nth(usize::from(!root.is_dir())).map(Path::to_owned);
        let mut workspace = Self { live: Some(live), roots: folder.into_iter().collect(), ..Self::default() };
        find(root, open)?.into_iter().for_each(|found| _ = workspace.add(found));
        Ok(workspace)
    }

    /// Whether a walk would still give these files. Ids, and all that is remembered, hold only while it would.
    pub fn has_same_files(&self, open: &OpenTexts) -> bool {
        let found = self.live.as_ref().and_then(|live| find(&live.root, open).ok()).unwrap_or_default();
        found.iter().map(|file| &file.path).eq(self.files.iter().map(|file| &file.path))
    }

    /// Whether the file has been written since it was read.
    pub fn is_stale(&self, id: FileId) -> bool {
        let read = self.live.as_ref().and_then(|live| live.stamps.lock().expect(POISONED).get(&id).copied());
        read.is_some_and(|read| read != stamp(&self.file(id).path))
    }

    pub fn stale_files(&self) -> Vec<FileId> {
        let read = |live: &Live| live.stamps.lock().expect(POISONED).keys().copied().collect_vec();
        self.live.iter().flat_map(read).filter(|id| self.is_stale(*id)).collect()
    }

    /// Takes over the editor's texts, and gives the files whose text is another now.
    pub fn take_texts(&mut self, open: &OpenTexts) -> Vec<FileId> {
        let Some(live) = &mut self.live else { return Vec::new() };
        let old = std::mem::replace(&mut live.open, open.clone());
        let changed = old.keys().chain(open.keys()).unique().filter(|path| old.get(*path) != open.get(*path));
        changed.filter_map(|path| self.id_of(path)).collect()
    }

    /// Begins a revision in which these files are read again, and with them all that they went into.
    pub fn revise(&mut self, files: &[FileId]) {
        let Some(live) = &mut self.live else { return };
        live.revision.0 += 1;
        live.changed_at.extend(files.iter().chain([&ANY_FILE]).map(|id| (*id, live.revision)));
        files.iter().for_each(|id| self.sources.forget(*id));
        // An empty text may stand in for a file that could not be read.
        self.sources.forget_empty();
    }

    /// Begins a revision in which nothing that is remembered holds.
    pub fn revise_all(&mut self) {
        self.revise(&[]);
        self.object_names = OnceLock::new();
        self.live.iter_mut().for_each(|live| live.all_changed_at = live.revision);
    }

    /// Says that the running computation has looked at every file.
    pub fn note_reading_all(&self) {
        memo::note_reads(&[ANY_FILE]);
    }

    pub(super) fn revision(&self) -> Revision {
        self.live.as_ref().map_or_else(Revision::default, |live| live.revision)
    }

    pub(super) fn is_unchanged_since(&self, then: Revision, files: &[FileId]) -> bool {
        self.live.as_ref().filter(|live| live.revision != then).is_none_or(|live| {
            live.all_changed_at <= then
                && files.iter().all(|id| live.changed_at.get(id).is_none_or(|changed| *changed <= then))
        })
    }
}
