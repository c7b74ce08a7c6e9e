//! The files that a run has written, over those of the repository.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;

use super::branch::Branch;
use super::run::Run;
use crate::document::Word;
use crate::source::{self, FileId, GAP, Span, Text, Why};

/// A host's own files stand here, so one of the same name in the repository is another.
const HOST_PATHS: [&str; 6] =
    ["/var/lib", "/run", "/proc", "/sys", "/etc/kubernetes/manifests", "/etc/resolv.conf"];

/// The text of a file or a pipe, with what it was made from.
#[derive(Clone, Default)]
pub struct Stream {
    pub text: Text,
    /// The repository's files, and the written ones.
    pub files: Vec<FileId>,
    pub paths: Vec<PathBuf>,
    /// Whether it is more than a copy of a file or a download.
    pub is_changed: bool,
    /// Edits that were meant for an address in it, and changed no setting.
    pub idle_edits: Vec<Span>,
    is_removed: bool,
}

impl From<Text> for Stream {
    fn from(text: Text) -> Self {
        Self { text, is_changed: true, ..Self::default() }
    }
}

impl Stream {
    pub fn unchanged(text: Text) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn of_file(text: Text, file: FileId) -> Self {
        Self { text, files: vec![file], ..Self::default() }
    }

    /// What an edit makes of it.
    pub fn with_text(self, text: Text) -> Self {
        Self { is_changed: self.is_changed || text != self.text, text, ..self }
    }

    /// What an edit that cannot be followed makes of it.
    pub fn lost(self, at: Span, why: Why) -> Self {
        let gap = if self.text.is_gap() { self.text.clone() } else { Text::unknown(at, why) };
        self.with_text(gap)
    }

    pub fn push(&mut self, other: &Self) {
        self.is_changed |= other.is_changed || !self.text.is_empty();
        self.text.push(&other.text);
        self.files = self.files.iter().chain(&other.files).copied().unique().collect();
        self.paths = self.paths.iter().chain(&other.paths).cloned().unique().collect();
        self.idle_edits.extend(&other.idle_edits);
    }
}

#[derive(Clone, Default)]
pub struct Disk(BTreeMap<PathBuf, Rc<Stream>>);

impl Disk {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The changed files from which no other was made.
    pub fn final_files(&self) -> Vec<(PathBuf, Rc<Stream>)> {
        let leads_on =
            self.0.iter().flat_map(|(own, stream)| stream.paths.iter().filter(move |path| *path != own));
        let intermediate: std::collections::HashSet<_> = leads_on.collect();
        let files = self.0.iter().filter(|(path, stream)| stream.is_changed && !intermediate.contains(path));
        files.map(|(path, stream)| (path.clone(), stream.clone())).collect()
    }

    pub fn remove(&mut self, path: &Path) {
        // It stays to be read at the end, as a use of it may have gone unseen.
        self.0.get_mut(path).into_iter().for_each(|stream| Rc::make_mut(stream).is_removed = true);
    }

    /// Takes over the files that only `other` has.
    pub fn add_missing(&mut self, other: Self) {
        other.0.into_iter().for_each(|(path, stream)| _ = self.0.entry(path).or_insert(stream));
    }
}

/// A path as a command in `folder` means it. An unknown start stands for some folder of its own.
pub fn path_in(folder: &Path, path: &str) -> PathBuf {
    let path = path.strip_prefix('~').map_or_else(|| path.to_owned(), |rest| format!("{GAP}{rest}"));
    source::normalised(&if path.starts_with(GAP) { Path::new("/") } else { folder }.join(path))
}

/// How many components two paths begin with alike.
pub fn shared_start(one: &Path, other: &Path) -> usize {
    one.components().zip(other.components()).take_while(|(a, b)| a == b).count()
}

impl Run<'_> {
    fn file_at(&self, path: &Path) -> Option<Stream> {
        if let Some(written) = self.disk.0.get(path) {
            let paths = written
                .paths
                .iter()
                .map(PathBuf::as_path)
                .chain([path])
                .unique()
                .map(Path::to_owned)
                .collect();
            return Some(Stream { paths, is_removed: false, ..(**written).clone() });
        }
        self.repository_file(path)
    }

    fn repository_file(&self, path: &Path) -> Option<Stream> {
        let id = self.workspace.find(path)?;
        Some(Stream::of_file(self.text_of(id)?, id))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.disk.0.contains_key(path)
            || self.workspace.find(path).is_some()
            || self.workspace.below(path).next().is_some()
    }

    /// Where the file is that a command in `folder` names.
    ///
    /// Scripts run from any folder above their own, and on hosts to which their files were copied. So a path that
    /// leads nowhere is looked for there, and then by its end.
    pub fn locate(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        let own = path_in(folder, written);
        let root = self.workspace.root_of(self.entry.folder());
        let is_relative = !written.starts_with(['/', '~', GAP]);
        let above =
            self.entry.folder().ancestors().take_while(|above| is_relative && above.starts_with(root));
        let mounted =
            self.mounts.iter().rev().filter_map(|(at, shown)| Some(shown.join(own.strip_prefix(at).ok()?)));
        let mut exact =
            std::iter::once(own.clone()).chain(mounted).chain(above.map(|above| path_in(above, written)));
        exact.find(|path| self.exists(path)).or_else(|| self.namesake(&own, is_relative.then_some(written)))
    }

    fn namesake(&self, path: &Path, relative: Option<&str>) -> Option<PathBuf> {
        let name = path.file_name().filter(|name| !name.to_string_lossy().contains(GAP))?;
        let is_telling = path.extension().is_some() || name.to_string_lossy().starts_with('.');
        if !is_telling
            || HOST_PATHS.iter().any(|own| path.starts_with(own))
            || relative.is_some_and(|path| path.starts_with("../.."))
        {
            return None;
        }
        let named_end = |part: &Component| matches!(part, Component::Normal(name) if !name.to_string_lossy().contains(GAP));
        let needed =
            relative.map_or(1, |path| Path::new(path).components().rev().take_while(named_end).count());
        let shared_end = |other: &Path| {
            other.components().rev().zip(path.components().rev()).take_while(|(a, b)| a == b).count()
        };

        let written = self
            .disk
            .0
            .keys()
            .filter(|other| shared_end(other) >= needed)
            .max_by_key(|other| shared_end(other));
        let own = self.workspace.named(name).filter(|file| shared_end(&file.absolute) >= needed);
        let best = || {
            own.max_set_by_key(|file| {
                (shared_end(&file.absolute), shared_start(&file.absolute, &self.entry.absolute))
            })
            .into_iter()
            .exactly_one()
            .ok()
        };
        written.cloned().or_else(|| Some(best()?.absolute.clone()))
    }

    /// The text of the file that a command in `folder` names, or a gap that says that it is missing.
    pub fn read(&self, folder: &Path, path: &Text) -> Stream {
        let missing = || Stream {
            text: path.gaps().next().filter(|_| path.is_gap()).map_or_else(
                || Text::unknown(path.place(), Why::MissingFile),
                |(at, why)| Text::unknown(at, why),
            ),
            ..Stream::default()
        };
        self.locate(folder, path).and_then(|path| self.file_at(&path)).unwrap_or_else(missing)
    }

    /// The file that an argument names. `-` and `/dev/stdin` name the command's input, if it has any.
    pub fn read_argument(&self, folder: &Path, path: &Word, input: Option<Stream>) -> Stream {
        let input = input.filter(|_| ["-", "/dev/stdin"].contains(&path.text.as_str()));
        input.unwrap_or_else(|| self.read(folder, &self.sources.text(path.span)))
    }

    /// The file at a path that no text spells, as one from a listing.
    pub fn read_path(&self, folder: &Path, path: &Path) -> Stream {
        self.read(folder, &Text::glue(&path.to_string_lossy()))
    }

    /// The files that stand directly in a folder, or at any depth.
    pub fn list(&self, folder: &Path, is_recursive: bool) -> Vec<PathBuf> {
        let own = self.workspace.below(folder).map(|file| &file.absolute);
        let all = own.chain(self.disk.0.keys().filter(|path| path.starts_with(folder) && *path != folder));
        all.filter(|path| is_recursive || path.parent() == Some(folder)).sorted().dedup().cloned().collect()
    }

    pub fn write(&mut self, path: PathBuf, stream: Stream) {
        if !path.starts_with("/dev") {
            let place = stream.text.place();
            let text = self.bounded(stream.text, || place);
            self.disk.0.insert(path, Rc::new(Stream { text, ..stream }));
        }
    }

    /// A file that the run has not seen may have lines already.
    pub fn append(&mut self, path: PathBuf, stream: &Stream) {
        let is_removed = self.disk.0.get(&path).is_some_and(|old| old.is_removed);
        let unseen = || Text::unknown(stream.text.place(), Why::MissingFile).with_line_end().into();
        let mut whole =
            if is_removed { Stream::default() } else { self.file_at(&path).unwrap_or_else(unseen) };
        whole.push(stream);
        self.write(path, whole);
    }

    /// Changes a file where it stands.
    pub fn edit(&mut self, folder: &Path, path: &Text, change: impl FnOnce(&mut Self, Stream) -> Stream) {
        let Some((path, old)) =
            self.locate(folder, path).and_then(|path| Some((path.clone(), self.file_at(&path)?)))
        else {
            return;
        };
        let new = change(self, old);
        if new.is_changed {
            self.setup.edited.extend(self.workspace.find(&path));
        }
        self.write(path, new);
    }

    /// The files after either of two arms.
    pub fn merge_disks(&mut self, branch: &Branch, mut one: Disk, other: Disk) -> Disk {
        for path in one.0.keys().chain(other.0.keys()).unique().cloned().collect_vec() {
            let pristine = || self.repository_file(&path).map(Rc::new);
            let [own, others] = [&one, &other].map(|disk| disk.0.get(&path).cloned().or_else(pristine));
            let merged = match (own, others) {
                (Some(own), Some(others)) if !Rc::ptr_eq(&own, &others) => {
                    let text = self.merge(branch, &own.text, &others.text);
                    let mut both = (*own).clone();
                    both.push(&Stream { text: Text::default(), ..(*others).clone() });
                    Some(Rc::new(Stream { text, is_changed: own.is_changed || others.is_changed, ..both }))
                }
                (own, others) => own.or(others),
            };
            one.0.extend(merged.map(|stream| (path, stream)));
        }
        one
    }
}
