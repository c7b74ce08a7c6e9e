//! Text from linted files, made safe to show: no secrets and no control characters.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path};
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use crate::finding::{Finding, Label};
use crate::lint::Outcome;
use crate::secrets;
use crate::source::{self, FileId, Source};

const LONGEST_QUOTE: usize = 2000;

fn steers_terminals(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Masks secrets, and overwrites what could steer a terminal. The length in bytes stays the same.
pub fn printable(text: &str) -> String {
    let masked = secrets::mask(text);
    let mut characters = masked.chars().peekable();
    let mut safe = String::with_capacity(masked.len());
    while let Some(c) = characters.next() {
        match c {
            '\n' | '\t' => safe.push(c),
            '\r' if characters.peek() == Some(&'\n') => safe.push(c),
            source::GAP => safe.push('…'),
            _ if steers_terminals(c) => safe.push_str(&"?".repeat(c.len_utf8())),
            _ => safe.push(c),
        }
    }
    safe
}

/// A message as one printable line of bounded length.
pub fn one_line(message: &str) -> String {
    printable(&message[..message.floor_char_boundary(LONGEST_QUOTE)]).replace(['\r', '\n'], " ")
}

/// Indented JSON in which what could steer a terminal is escaped, as in a file's name.
pub fn json_text(json: &serde_json::Value) -> String {
    let mut text = String::new();
    for c in format!("{json:#}\n").chars() {
        if c != '\n' && steers_terminals(c) {
            text += &format!("\\u{:04x}", u32::from(c))
        } else {
            text.push(c)
        }
    }
    text
}

/// A file's path from the current folder if it lies below it, which is how CI services look it up.
pub fn from_here(name: &str) -> String {
    source::from_current(&source::absolute(Path::new(name))).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The printable text of each file, made when a report first needs it.
pub struct Texts<'a> {
    outcome: &'a Outcome,
    made: RefCell<HashMap<FileId, Rc<str>>>,
}

/// A label with its place worked out. Lines and columns count from 1, and the end is past the last character.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placed {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub text: String,
    pub message: String,
}

impl<'a> Texts<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        Self { outcome, made: RefCell::default() }
    }

    pub fn of(&self, id: FileId) -> (Arc<Source>, Rc<str>) {
        let source = self.outcome.source(id);
        let text = self.made.borrow_mut().entry(id).or_insert_with(|| printable(&source.text).into()).clone();
        (source, text)
    }

    /// A finding as plain lines, for a viewer that shows its first place by itself.
    pub fn prose(&self, finding: &Finding) -> String {
        let others = finding.labels.iter().skip(1).map(|label| self.place(label));
        let lines = std::iter::once(finding.message.clone())
            .chain(others.map(|at| format!("{}:{}: {}", from_here(&at.file), at.line, at.message)))
            .chain(finding.help.iter().map(|help| format!("help: {help}")))
            .chain(finding.symptom.map(str::to_owned));
        itertools::join(lines.map(|line| one_line(&line)), "\n")
    }

    pub fn place(&self, label: &Label) -> Placed {
        let (source, text) = self.of(label.span.file);
        let (start, end) = (source.position(label.span.start), source.position(label.span.end));
        let from = text.floor_char_boundary(label.span.start as usize);
        let to = text.floor_char_boundary((label.span.end as usize).min(from + LONGEST_QUOTE));
        Placed {
            file: source.name(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            text: text[from..to].replace('\r', ""),
            message: one_line(&label.message),
        }
    }
}
