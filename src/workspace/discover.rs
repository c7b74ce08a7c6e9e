//! Finds the files to read.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result};
use ignore::{DirEntry, WalkBuilder, WalkState};
use itertools::Itertools;

use crate::{settings, source};

/// Prose and program source quote configuration without being it. They are read only when named.
const QUOTING_EXTENSIONS: [&str; 27] = [
    "mdx", "rst", "adoc", "html", "htm", "tex", "org", "ipynb", "go", "rs", "py", "rb", "js", "ts", "tsx",
    "java", "c", "h", "cpp", "cs", "php", "patch", "diff", "snap", "svg", "css", "po",
];
/// What editors and people put after the name of a copy that is no longer in use.
const BACKUP_ENDINGS: [&str; 8] = ["~", ".bak", ".backup", ".orig", ".old", ".save", ".swp", ".rej"];
const FOREIGN_FOLDERS: [&str; 5] = [".git", ".terraform", ".terragrunt-cache", "node_modules", "vendor"];
pub const STANDARD_INPUT: &str = "-";

#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    /// Whether the user named this very file.
    pub is_named: bool,
    /// Whether the walk came upon a symbolic link, which may lead out of the folder.
    pub is_link: bool,
}

impl Found {
    /// A file at an absolute path that something other than the user or the walk has led to.
    pub fn reached(path: &Path) -> Self {
        Self { path: source::from_current(path), is_named: false, is_link: false }
    }

    pub fn named(path: PathBuf) -> Self {
        Self { path, is_named: true, is_link: false }
    }
}

/// The files at and below `paths`, in a stable order. Folders follow `.gitignore`.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for path in paths {
        if path == Path::new(STANDARD_INPUT)
            || !path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir()
        {
            found.push(Found::named(path.clone()));
            continue;
        }
        found.extend(walk(path));
    }
    let key = |file: &Found| source::absolute(&file.path);
    found.sort_by_cached_key(|file| (key(file), !file.is_named));
    Ok(found.into_iter().chain(settings_above(paths)).unique_by(key).collect())
}

fn walk(folder: &Path) -> Vec<Found> {
    let is_own = |entry: &DirEntry| !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == OsStr::new(name));
    let (sender, receiver) = mpsc::channel();
    WalkBuilder::new(folder).hidden(false).filter_entry(is_own).build_parallel().run(|| {
        Box::new(|entry| {
            // What cannot be listed holds nothing that we could check.
            if let Some(file) = entry.ok().filter(is_candidate) {
                let _ = sender.send(Found {
                    is_link: file.path_is_symlink(),
                    path: file.into_path(),
                    is_named: false,
                });
            }
            WalkState::Continue
        })
    });
    receiver.try_iter().collect()
}

/// The settings files in the folders that hold `paths`, up to the root of their repository.
pub fn settings_above(paths: &[PathBuf]) -> Vec<Found> {
    let mut visited = HashSet::new();
    let mut found = Vec::new();
    for path in paths.iter().map(|path| source::absolute(path)) {
        let folders = path.ancestors().take_while(|folder| visited.insert(folder.to_path_buf()));
        for folder in folders.take_while_inclusive(|folder| !folder.join(".git").exists()) {
            let files =
                settings::FILE_NAMES.iter().map(|name| folder.join(name)).filter(|file| file.is_file());
            found.extend(files.map(|file| Found::named(source::from_current(&file))));
        }
    }
    found
}

/// Regular files and links to them. A FIFO would block, and links to folders can loop.
fn is_candidate(entry: &DirEntry) -> bool {
    let is_file =
        entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && entry.path().is_file()));
    is_file && has_wanted_name(entry.path())
}

pub fn has_wanted_name(path: &Path) -> bool {
    !BACKUP_ENDINGS.iter().any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
        && !crate::atomic::is_leftover(path)
        && !path.extension().is_some_and(|extension| {
            QUOTING_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
}
