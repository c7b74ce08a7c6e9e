//! The files of one run, and their text. It knows no format.

mod discover;
mod host;
mod live;
mod load;
mod memo;

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use itertools::Itertools;

pub use live::OpenTexts;
pub use load::{Unreadable, load};
pub use memo::Memo;

use crate::source::{self, Encoding, FileId, Source, Sources};
use crate::syntax::markdown;
use discover::Found;
use live::Live;

#[derive(Clone)]
pub struct File {
    pub id: FileId,
    /// As the user gave it, and from the root of the file system.
    pub path: PathBuf,
    pub absolute: PathBuf,
    /// Whether it was asked for by itself, so that the run may lack the files around it.
    pub is_named: bool,
    /// Whether it is a Markdown file that the walk came upon. No tool reads one, and few are evidence.
    pub is_stray_page: bool,
    is_excluded: bool,
    is_link: bool,
}

impl File {
    fn new(id: FileId, Found { path, is_named, is_link }: Found) -> Self {
        let is_markdown =
            |own: &OsStr| markdown::EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known));
        let is_stray_page = !is_named && path.extension().is_some_and(is_markdown);
        Self {
            id,
            absolute: source::absolute(&path),
            path,
            is_named,
            is_stray_page,
            is_excluded: false,
            is_link,
        }
    }

    pub fn name(&self) -> &str {
        self.absolute.file_name().and_then(OsStr::to_str).unwrap_or_default()
    }

    pub fn folder(&self) -> &Path {
        self.absolute.parent().unwrap_or(&self.absolute)
    }
}

#[derive(Default)]
pub struct Workspace {
    pub sources: Sources,
    /// In the order of their ids.
    files: Vec<File>,
    by_path: BTreeMap<PathBuf, FileId>,
    by_name: HashMap<OsString, Vec<FileId>>,
    /// The linted folders. No file outside them is read because another names it.
    roots: Vec<PathBuf>,
    /// Files within the roots that the walk left out, as an ignored `.env`, and that a file has named.
    referenced: Mutex<Vec<File>>,
    /// Text that is not, or not yet, on the disk.
    unsaved: HashMap<FileId, Source>,
    live: Option<Live>,
    /// The files that may hold an object of each name. The first resolver that needs it fills it in.
    pub object_names: OnceLock<HashMap<String, Vec<FileId>>>,
}

/// An editor's session keeps texts up to this size that are none of ours, since each run glances at them.
const GLANCED_BYTES: usize = 256 << 10;
const POISONED: &str = "no thread panics while it holds the list";

impl Workspace {
    /// The files at and below `paths`, and the settings files above them.
    pub fn open(paths: &[PathBuf], adds_host: bool) -> Result<Self> {
        let mut workspace = Self::default();
        discover::find(paths)?.into_iter().for_each(|found| _ = workspace.add(found));
        for path in paths.iter().filter(|path| *path != Path::new(discover::STANDARD_INPUT)) {
            let absolute = source::absolute(path);
            workspace.roots.extend(absolute.ancestors().nth(usize::from(!path.is_dir())).map(Path::to_owned));
        }
        if adds_host {
            workspace.add_text(host::NAME.into(), host::describe()?, Encoding::Utf8);
        }
        Ok(workspace)
    }

    /// Files that exist only in memory, as names and texts.
    pub fn of_texts(texts: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let mut workspace = Self::default();
        texts.into_iter().for_each(|(path, text)| workspace.add_text(path, text, Encoding::Utf8));
        workspace
    }

    /// A file that is loaded already, as the first, and the settings files above it.
    pub fn around(source: Source) -> Self {
        let mut workspace = Self::default();
        let above = discover::settings_above(std::slice::from_ref(&source.path));
        workspace.add_text(source.path, source.text, source.encoding);
        above.into_iter().for_each(|found| _ = workspace.add(found));
        workspace
    }

    fn add(&mut self, found: Found) -> FileId {
        let id = FileId(self.files.len() as u32);
        let file = File::new(id, found);
        self.by_path.insert(file.absolute.clone(), id);
        self.by_name.entry(file.absolute.file_name().unwrap_or_default().to_owned()).or_default().push(id);
        self.files.push(file);
        id
    }

    fn add_text(&mut self, path: PathBuf, text: String, encoding: Encoding) {
        let id = self.add(Found::named(path.clone()));
        self.unsaved.insert(id, Source::new(id, path, text, encoding));
    }

    /// Leaves out the files that `is_excluded` holds, unless they are named.
    pub fn exclude(&mut self, is_excluded: impl Fn(&Path) -> bool) {
        let mut has_changed = false;
        for file in &mut self.files {
            let now = !file.is_named && is_excluded(&file.absolute);
            has_changed |= std::mem::replace(&mut file.is_excluded, now) != now;
        }
        if has_changed {
            self.revise_all();
        }
    }

    /// The same files, some with other text. Standard input, which can be read only once, keeps its own.
    pub fn with_texts(mut self, texts: BTreeMap<FileId, String>) -> Self {
        let streams = self
            .files
            .iter()
            .filter_map(|file| self.sources.get(file.id))
            .filter(|source| source.is_stream());
        let changed = texts.into_iter().filter_map(|(id, text)| Some(self.load(id).ok()?.with_text(text)));
        let unsaved = streams.map(|stream| (*stream).clone()).chain(changed).collect_vec();
        self.unsaved.extend(unsaved.into_iter().map(|source| (source.id, source)));
        Self { sources: Sources::default(), object_names: OnceLock::new(), ..self }
    }

    pub fn files(&self) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().filter(|file| !file.is_excluded && !file.is_stray_page)
    }

    pub fn stray_pages(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| !file.is_excluded && file.is_stray_page)
    }

    pub fn file(&self, id: FileId) -> File {
        let index = id.0 as usize;
        let referenced = || self.referenced.lock().expect(POISONED)[index - self.files.len()].clone();
        self.files.get(index).cloned().unwrap_or_else(referenced)
    }

    pub fn load(&self, id: FileId) -> Result<Arc<Source>, Unreadable> {
        if self.live.is_some() {
            memo::note_reads(&[id]);
        }
        if let Some(source) = self.sources.get(id) {
            return Ok(source);
        }
        let source = match (self.unsaved.get(&id), &self.live) {
            (Some(source), _) => source.clone(),
            (None, Some(live)) => live.load(id, &self.file(id).path)?,
            (None, None) => load(id, &self.file(id).path)?,
        };
        Ok(self.sources.keep(source))
    }

    /// A file's text, which is empty if it cannot be had.
    pub fn load_or_empty(&self, id: FileId) -> Arc<Source> {
        let empty = |_| self.sources.keep(Source::new(id, self.file(id).path, String::new(), Encoding::Utf8));
        self.load(id).unwrap_or_else(empty)
    }

    /// Frees the text of a file that is none of ours.
    pub fn release(&self, source: &Source) {
        if self.live.is_none() || source.text.len() > GLANCED_BYTES {
            self.sources.forget(source.id);
        }
    }

    /// The file at an absolute path, if the walk or another file has led to it.
    pub fn id_of(&self, path: &Path) -> Option<FileId> {
        let referenced = || {
            self.referenced
                .lock()
                .expect(POISONED)
                .iter()
                .find(|file| file.absolute == path)
                .map(|file| file.id)
        };
        self.by_path.get(path).copied().or_else(referenced)
    }

    /// The linted folder that holds a path, or else the path itself.
    pub fn root_of<'a>(&'a self, path: &'a Path) -> &'a Path {
        let holding = self.roots.iter().filter(|root| path.starts_with(root));
        holding.min_by_key(|root| root.as_os_str().len()).map_or(path, PathBuf::as_path)
    }

    /// Whether a path is a regular file within the linted folders, wherever its links lead.
    fn is_inside(&self, path: &Path) -> bool {
        let is_below = |real: PathBuf| {
            real.is_file()
                && self.roots.iter().any(|root| root.canonicalize().is_ok_and(|root| real.starts_with(root)))
        };
        self.roots.iter().any(|root| path.starts_with(root)) && path.canonicalize().is_ok_and(is_below)
    }

    fn may_follow(&self, id: &FileId) -> bool {
        let file = &self.files[id.0 as usize];
        !file.is_excluded
            && !file.is_stray_page
            && (file.is_named || !file.is_link || self.is_inside(&file.absolute))
    }

    /// The file at an absolute path that another file names.
    pub fn find(&self, path: &Path) -> Option<FileId> {
        let path = source::normalised(path);
        if let Some(id) = self.by_path.get(&path) {
            return Some(*id).filter(|id| self.may_follow(id));
        }
        self.is_inside(&path).then(|| self.attach(&path))
    }

    /// The file at a path that a spec names, wherever it lies.
    pub fn attach(&self, path: &Path) -> FileId {
        let path = source::normalised(&source::absolute(path));
        if let Some(id) = self.by_path.get(&path) {
            return *id;
        }
        let mut referenced = self.referenced.lock().expect(POISONED);
        let index = referenced.iter().position(|file| file.absolute == path).unwrap_or(referenced.len());
        let id = FileId((self.files.len() + index) as u32);
        if index == referenced.len() {
            referenced.push(File::new(id, Found::reached(&path)));
        }
        id
    }

    /// The files with such names that stand directly in a folder, sorted. The walk may have left them out.
    pub fn inside(&self, folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<File> {
        let on_disk = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let known = self.by_path.range(folder.to_owned()..).map(|(path, _)| path);
        let known = known.take_while(|path| path.starts_with(folder));
        let paths = on_disk.chain(known.filter(|path| path.parent() == Some(folder)).cloned());
        let wanted = paths.filter(|path| path.file_name().and_then(OsStr::to_str).is_some_and(is_wanted));
        wanted.sorted().dedup().filter_map(|path| self.find(&path)).map(|id| self.file(id)).collect()
    }

    /// The files that have this name, in any folder.
    pub fn named(&self, name: &OsStr) -> impl Iterator<Item = &File> {
        let ids = self.by_name.get(name).into_iter().flatten().filter(|id| self.may_follow(id));
        ids.map(|id| &self.files[id.0 as usize])
    }

    /// The files at any depth below an absolute path, in the order of their paths.
    pub fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a File> {
        let after =
            self.by_path.range(folder.to_owned()..).take_while(move |(path, _)| path.starts_with(folder));
        let ids = after.filter(move |(path, id)| *path != folder && self.may_follow(id));
        ids.map(|(_, id)| &self.files[id.0 as usize])
    }
}
