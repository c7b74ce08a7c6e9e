//! Decoded files, and places in them.

mod encoding;
mod excerpt;
mod store;
mod text;
mod uses;

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

pub use encoding::{Encoding, decode};
pub use excerpt::Excerpt;
pub use store::Sources;
pub use text::{GAP, Text, Why};
pub use uses::{Use, uses_during};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// Bytes of a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The file size limit keeps every offset within 32 bits.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end.max(range.start) as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `other`.
    pub fn through(self, other: Self) -> Self {
        Self { end: other.end.max(self.end), ..self }
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// What the text of a large file lacks.
#[derive(Clone)]
pub struct Omissions {
    /// Each line of the text that follows an omission, with its number in the file.
    pub resumptions: Vec<(usize, usize)>,
    /// Whether some of what is left out might have mattered.
    pub is_partial: bool,
}

#[derive(Clone)]
pub struct Source {
    pub id: FileId,
    /// The path as the user gave it.
    pub path: PathBuf,
    /// Decoded, without a BOM, with the line ends that the file has.
    pub text: String,
    pub encoding: Encoding,
    pub omissions: Option<Omissions>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(id: FileId, path: PathBuf, text: String, encoding: Encoding) -> Self {
        Self { id, path, text, encoding, omissions: None, line_starts: OnceLock::new() }
    }

    pub fn abridged(self, omissions: Omissions) -> Self {
        Self { omissions: Some(omissions), ..self }
    }

    /// The same file with other content.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(self.id, self.path.clone(), text, self.encoding)
    }

    /// The path with forward slashes and no leading `./`.
    pub fn name(&self) -> String {
        let path = self.path.strip_prefix(".").unwrap_or(&self.path).to_string_lossy();
        path.replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Whether it is standard input or this host, and so no file.
    pub fn is_stream(&self) -> bool {
        self.file_name().starts_with('<')
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// All of it.
    pub fn whole(&self) -> Text {
        Text::verbatim(&self.text, self.id, 0)
    }

    pub fn first_line(&self) -> Span {
        Span::new(self.id, 0..self.text.lines().next().map_or(0, str::len))
    }

    /// Where each line starts.
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_starts().partition_point(|start| *start <= offset);
        let resumptions = self.omissions.as_ref().map_or(&[][..], |omissions| &omissions.resumptions);
        let earlier = &resumptions[..resumptions.partition_point(|(own, _)| *own <= line)];
        Position {
            line: earlier.last().map_or(line, |(own, number)| number + line - own),
            column: self.text[self.line_starts()[line - 1]..offset].chars().count() + 1,
        }
    }

    /// `NAME:LINE`, as messages cite a place.
    pub fn cite(&self, offset: u32) -> String {
        format!("{}:{}", self.name(), self.position(offset).line)
    }

    /// Where the line around an offset starts.
    pub fn line_start(&self, offset: usize) -> usize {
        self.line_starts()[self.line_starts().partition_point(|start| *start <= offset) - 1]
    }
}

/// A path from the root, without `.` or `..`. Links are not followed.
pub fn absolute(path: &Path) -> PathBuf {
    static CURRENT: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    normalised(&CURRENT.join(path))
}

/// An absolute path as the user would type it: from the current folder, if it lies below that.
pub fn from_current(path: &Path) -> PathBuf {
    path.strip_prefix(absolute(Path::new(""))).unwrap_or(path).to_owned()
}

/// The path without its `.` and `..`.
pub fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            part => plain.push(part),
        }
    }
    plain
}
