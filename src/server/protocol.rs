//! The parts of the protocol's messages that the server reads or writes.
//!
//! A crate of all the protocol's types would lengthen the build, which every user of the hook waits for.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::report;
use crate::source::{self, Source, Span};

/// A Windows drive keeps its colon.
const OUTSIDE_PATHS: &AsciiSet = &report::OUTSIDE_PATHS.remove(b':');

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Uri(String);

impl Uri {
    pub fn of(path: &Path) -> Self {
        let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let path = utf8_percent_encode(&path, OUTSIDE_PATHS).to_string();
        // A Windows path starts with its drive, or with two slashes and its server.
        Self(match path.strip_prefix("//") {
            Some(on_server) => format!("file://{on_server}"),
            None => format!("file:///{}", path.trim_start_matches('/')),
        })
    }

    /// `None` for a text that is no file, such as an untitled one.
    pub fn path(&self) -> Option<PathBuf> {
        let rest = percent_decode_str(self.0.strip_prefix("file:")?).decode_utf8().ok()?;
        let local = ["//localhost/", "///"].iter().find_map(|lead| rest.strip_prefix(lead));
        let path = match local {
            Some(drive) if cfg!(windows) => drive.to_owned(),
            Some(path) => format!("/{path}"),
            None => rest.into_owned(),
        };
        Some(source::absolute(Path::new(&path)))
    }
}

/// A line, and a column in UTF-16 code units. Both count from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

impl Position {
    fn of(source: &Source, offset: u32) -> Self {
        let end = source.text.floor_char_boundary(offset as usize);
        let before = &source.text[source.line_start(end)..end];
        Self {
            line: source.position(offset).line - 1,
            character: before.trim_end_matches('\r').encode_utf16().count(),
        }
    }

    /// A position past the end of its line means the end.
    pub fn offset_in(self, text: &str) -> Option<usize> {
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let (line, mut units) = (text[start..].lines().next()?, 0);
        let reached = line.char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > self.character
        });
        Some(start + reached.map_or(line.len(), |(at, _)| at))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    pub fn of(source: &Source, span: Span) -> Self {
        Self { start: Position::of(source, span.start), end: Position::of(source, span.end) }
    }

    pub fn shares_a_line(self, other: Self) -> bool {
        self.start.line <= other.end.line && other.start.line <= self.end.line
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Location {
    pub uri: Uri,
    pub range: Range,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Range,
    pub severity: u8,
    pub code: &'static str,
    pub source: &'static str,
    pub message: String,
    pub related_information: Vec<Related>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeAction {
    pub title: String,
    pub kind: &'static str,
    pub diagnostics: Vec<Diagnostic>,
    pub is_preferred: bool,
    pub edit: WorkspaceEdit,
}

#[derive(Default, Serialize)]
pub struct WorkspaceEdit {
    pub changes: BTreeMap<Uri, Vec<TextEdit>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

#[derive(Serialize)]
pub struct Hover {
    pub contents: Markup,
    pub range: Range,
}

#[derive(Serialize)]
pub struct Markup {
    pub kind: &'static str,
    pub value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub workspace_folders: Option<Vec<Identifier>>,
    pub root_uri: Option<Uri>,
}

/// A document or a folder.
#[derive(Deserialize)]
pub struct Identifier {
    pub uri: Uri,
}

#[derive(Deserialize)]
pub struct Document {
    pub uri: Uri,
    pub version: Option<i64>,
    pub text: Option<String>,
}

/// A notice that a document was opened, changed or closed. Each change holds the whole text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentEvent {
    pub text_document: Document,
    #[serde(default)]
    pub content_changes: Vec<WholeText>,
}

#[derive(Deserialize)]
pub struct WholeText {
    pub text: String,
}

#[derive(Deserialize)]
pub struct FoldersEvent {
    pub event: FolderChanges,
}

#[derive(Deserialize)]
pub struct FolderChanges {
    pub added: Vec<Identifier>,
    pub removed: Vec<Identifier>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HoverRequest {
    pub text_document: Identifier,
    pub position: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionRequest {
    pub text_document: Identifier,
    pub range: Range,
    #[serde(default)]
    pub context: ActionContext,
}

#[derive(Default, Deserialize)]
pub struct ActionContext {
    pub only: Option<Vec<String>>,
}
