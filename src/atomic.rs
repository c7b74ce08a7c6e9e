//! Writing files so that none is ever half written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

const PREFIX: &str = ".kubeplumb-staged-";

/// A file's new content, complete on the same file system and waiting to take its place.
/// Dropping it removes it.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    /// An existing file keeps its permissions, unless it must run and cannot.
    pub fn new(target: &Path, content: &[u8], is_executable: bool) -> io::Result<Self> {
        let folder =
            target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable {
            0o777
        } else {
            0o666
        }));

        let mut file = builder.prefix(PREFIX).tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(target) {
            // Only root may give a file away, and only root would otherwise take it from its owner.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
            if !is_executable || self::is_executable(target) {
                file.as_file().set_permissions(old.permissions())?;
            }
        }
        file.write_all(content)?;
        Ok(Self { temporary: file.into_temp_path(), target: target.to_owned() })
    }

    /// Waits until the content is on the disk, for a file that could not be made again after a power cut.
    pub fn flushed(self) -> io::Result<Self> {
        fs::File::options().write(true).open(&self.temporary)?.sync_all().map(|()| self)
    }

    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.target).map_err(|failure| failure.error)
    }
}

/// Writes one plain file.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    Staged::new(path, text.as_bytes(), false)
        .and_then(Staged::commit)
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(_: &Path) -> bool {
    true
}

/// Whether the file has other names, which would keep the old content if this one were replaced.
#[cfg(unix)]
pub fn is_hard_linked(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
pub fn is_hard_linked(_: &fs::Metadata) -> bool {
    false
}

pub fn is_leftover(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
}

/// Removes what a killed run left staged in a folder.
pub fn remove_leftovers(folder: &Path) {
    for entry in
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| is_leftover(&entry.path()))
    {
        // A leftover that stays is harmless: lint passes over it.
        let _ = fs::remove_file(entry.path());
    }
}
