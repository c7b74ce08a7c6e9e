//! The output folder: what must change in it, and changing it without losing anything of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::content::Content;
use super::lock::{self, Lock, hash};
use super::{RenderedFile, split_node_path};
use crate::atomic::{self, Staged};
use crate::finding::listed;

pub struct Folder {
    path: PathBuf,
    /// The lock that the last render left.
    pub lock: Option<Lock>,
}

/// One file that is not as it should be.
struct Change<'a> {
    path: &'a str,
    /// The hash of what is there now.
    on_disk: Option<String>,
    /// `None` for a file that the spec no longer renders.
    wanted: Option<&'a Content>,
}

pub struct Update<'a> {
    folder: &'a Folder,
    lock: &'a Lock,
    changes: Vec<Change<'a>>,
}

fn is_script(path: &str) -> bool {
    path.ends_with(".sh")
}

impl Folder {
    /// Waits for any other render into this folder, and keeps the next waiting until the result is dropped.
    /// A system that cannot lock a folder gives `None`.
    pub fn reserve(path: &Path) -> Result<Option<fs::File>> {
        fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))?;
        Ok(fs::File::open(path).ok().filter(|folder| folder.lock().is_ok()))
    }

    /// Refuses a folder that is locked to another cluster.
    pub fn open(path: &Path, cluster: &str) -> Result<Self> {
        let mut folder = Self { path: path.to_owned(), lock: None };
        let Some(bytes) = folder.read(lock::FILE_NAME)? else { return Ok(folder) };
        let shown = path.join(lock::FILE_NAME).display().to_string();
        let text = crate::source::decode(bytes).map(|(text, _)| text).unwrap_or_default();
        let lock: Lock = serde_json::from_str(&text)
            .with_context(|| format!("{shown} is damaged; restore it, or render into another folder"))?;
        if lock.version > lock::VERSION {
            bail!("{shown} was written by a newer kubeplumb");
        }
        if lock.cluster != cluster {
            bail!(
                "{} is locked to the cluster `{}`, not `{cluster}`; choose another folder with --out",
                path.display(),
                lock.cluster
            );
        }
        folder.lock = Some(lock);
        Ok(folder)
    }

    /// A file's content, if it exists. A path that could lead out of the folder is refused.
    fn read(&self, relative: &str) -> Result<Option<Vec<u8>>> {
        let mut path = self.path.clone();
        for part in Path::new(relative).components() {
            path.push(part);
            match fs::symlink_metadata(&path) {
                _ if !matches!(part, Component::Normal(_)) => {
                    bail!("the lock names `{relative}`, which is outside {}", self.path.display())
                }
                Ok(found) if !found.is_file() && !found.is_dir() => {
                    bail!("{} is a link or a special file; render does not write through one", path.display())
                }
                _ => {}
            }
        }
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// Whether a file for bash has gained CRLF line ends, or lost its right to run.
    fn cannot_run(&self, path: &str, content: &[u8]) -> bool {
        let is_for_bash = is_script(path) || path.ends_with(".env");
        (is_for_bash && content.contains(&b'\r'))
            || (is_script(path) && !atomic::is_executable(&self.path.join(path)))
    }

    pub fn update<'a>(&'a self, files: &'a [RenderedFile], lock: &'a Lock) -> Result<Update<'a>> {
        let earlier = self.lock.iter().flat_map(|old| old.files.keys().chain(old.pending.keys())).unique();
        let stale = earlier.filter(|path| !lock.files.contains_key(*path)).map(|path| (path, None));
        let mut changes = Vec::new();
        for (path, wanted) in files.iter().map(|file| (&file.path, Some(&file.content))).chain(stale) {
            let on_disk = self.read(path)?;
            let is_spoilt = on_disk.as_deref().is_some_and(|content| self.cannot_run(path, content));
            let on_disk = on_disk.as_deref().map(hash);
            if is_spoilt || on_disk.as_ref() != lock.files.get(path) {
                changes.push(Change { path, on_disk, wanted });
            }
        }
        Ok(Update { folder: self, lock, changes })
    }
}

impl Update<'_> {
    fn old_lock_text(&self) -> String {
        self.folder.lock.as_ref().map(Lock::text).unwrap_or_default()
    }

    pub fn changed_files(&self) -> usize {
        // A key from which no file follows leaves the folder up to date.
        let is_lock_kept = self.changes.is_empty()
            && self.folder.lock.as_ref().is_some_and(|old| {
                old.spec.is_some()
                    && Lock { spec: old.spec.clone(), ..self.lock.clone() }.text() == old.text()
            });
        self.changes.len() + usize::from(!is_lock_kept && self.old_lock_text() != self.lock.text())
    }

    /// A line for each of the cluster's files that changes, and for each set of nodes whose files change alike.
    pub fn summary(&self) -> String {
        let verb = |change: &Change| match (&change.on_disk, change.wanted) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        let mut lines = Vec::new();
        let mut of_nodes: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
        for change in &self.changes {
            match split_node_path(change.path) {
                Some((node, name)) => of_nodes.entry((verb(change), node)).or_default().push(name),
                None => lines.push(format!("  {:<8} {}\n", verb(change), change.path)),
            }
        }
        let alike = of_nodes.into_iter().map(|((verb, node), names)| ((verb, names), node)).into_group_map();
        for ((verb, names), nodes) in alike.into_iter().sorted() {
            lines.push(format!("  {verb:<8} {} for {}\n", names.join(", "), listed(nodes)));
        }
        lines.concat()
    }

    pub fn diff(&self) -> Result<String> {
        let one = |path: &str, old: &str, new: &str| {
            let shown = self.folder.path.join(path).display().to_string();
            match old == new {
                true => format!("{shown} is not executable.\n"),
                false => crate::report::patch(&shown, old, new),
            }
        };
        let files = self.changes.iter().map(|change| {
            let old = self.folder.read(change.path)?.unwrap_or_default();
            Ok(one(
                change.path,
                &String::from_utf8_lossy(&old),
                &change.wanted.map(Content::text).unwrap_or_default(),
            ))
        });
        // The lock follows the files, so its own difference is news only when they have none.
        let lock =
            self.changes.is_empty().then(|| one(lock::FILE_NAME, &self.old_lock_text(), &self.lock.text()));
        files.chain(lock.map(Ok)).collect()
    }

    fn refuse_losses(&self, overwrites_edits: bool) -> Result<()> {
        let old = self.folder.lock.as_ref();
        let at_risk = self.changes.iter().filter(|change| {
            change.on_disk.as_ref().is_some_and(|hash| !old.is_some_and(|old| old.wrote(change.path, hash)))
        });
        let (edited, foreign): (Vec<&Change>, Vec<&Change>) =
            at_risk.partition(|change| old.is_some_and(|old| old.lists(change.path)));
        let names = |changes: &[&Change]| {
            listed(changes.iter().map(|change| self.folder.path.join(change.path).display().to_string()))
        };
        if !foreign.is_empty() {
            bail!(
                "kubeplumb did not write {}, and will not overwrite it; move it away, or choose another folder with --out",
                names(&foreign)
            );
        }
        if !edited.is_empty() && !overwrites_edits {
            bail!(
                "{} was edited by hand; move the edit into the spec's passThrough, then give --force to discard it",
                names(&edited)
            );
        }
        Ok(())
    }

    /// Stages every file before it replaces any, so that a full disk changes nothing.
    pub fn apply(&self, overwrites_edits: bool) -> Result<()> {
        self.refuse_losses(overwrites_edits)?;
        if self.changed_files() == 0 {
            return Ok(());
        }
        let root = &self.folder.path;
        let paths = self.changes.iter().map(|change| root.join(change.path));
        let folders: BTreeSet<PathBuf> =
            paths.filter_map(|path| Some(path.parent()?.to_owned())).chain([root.clone()]).collect();
        folders.iter().for_each(|folder| atomic::remove_leftovers(folder));
        let stage = |path: &str, text: &str| {
            let target = root.join(path);
            Staged::new(&target, text.as_bytes(), is_script(path))
                .with_context(|| format!("cannot write {}", target.display()))
        };
        // An interim lock owns the old content and the new, so a run that is killed can be repeated.
        let mut interim = self
            .folder
            .lock
            .clone()
            .unwrap_or_else(|| Lock { files: Default::default(), ..self.lock.clone() });
        let mut staged = Vec::new();
        for (path, content) in self.changes.iter().filter_map(|change| Some((change.path, change.wanted?))) {
            interim.pending.entry(path.to_owned()).or_default().push(self.lock.files[path].clone());
            staged.push(stage(path, &content.text())?);
        }
        let (first, last) =
            (stage(lock::FILE_NAME, &interim.text())?, stage(lock::FILE_NAME, &self.lock.text())?);
        let failed = || format!("cannot update {}", root.display());
        std::iter::once(first).chain(staged).try_for_each(Staged::commit).with_context(failed)?;
        for change in self.changes.iter().filter(|change| change.wanted.is_none()) {
            let path = root.join(change.path);
            fs::remove_file(&path).with_context(failed)?;
            // This stops at the first folder that still holds something.
            let _ =
                path.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir);
        }
        last.commit().with_context(failed)
    }
}
