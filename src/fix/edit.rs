//! A fix as bytes to replace.

use super::insert::{self, Addition};
use crate::finding::Fix;
use crate::lint::Outcome;
use crate::source::{Source, Span};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    /// `None` where the file is written in a way that no small edit is sure to change as meant.
    pub fn of(fix: &Fix, outcome: &Outcome) -> Option<Self> {
        let (span, source) = (&fix.span(), &outcome.source(fix.span().file));
        match fix {
            Fix::Replace { text, .. } => Some(Self { span: bare_word(source, *span)?, text: text.clone() }),
            Fix::Arguments { text, .. } => {
                let is_literal =
                    source.text.get(span.range())?.ends_with(|c: char| c.is_ascii_alphanumeric());
                is_literal.then(|| Self { span: Span { start: span.end, ..*span }, text: format!(" {text}") })
            }
            Fix::Put { path, value, .. } => insert::edit(source, *span, path, Addition::Value(value)),
            Fix::Append { path, items, .. } => insert::edit(source, *span, path, Addition::Items(items)),
        }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.span.file == other.span.file
            && self.span.start <= other.span.end
            && other.span.start <= self.span.end
    }
}

/// The one literal word in a span, without its quotes or the list around it.
fn bare_word(source: &Source, span: Span) -> Option<Span> {
    let raw = source.text.get(span.range())?;
    let is_wrapping = |c: char| c.is_whitespace() || "[]\"'\\,".contains(c);
    let opened = raw.strip_prefix("- ").unwrap_or(raw).trim_start_matches(is_wrapping);
    let word = opened.trim_end_matches(is_wrapping);
    let is_literal = word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:".contains(c));
    let start = span.range().end - opened.len();
    (is_literal && !word.is_empty() && !word.starts_with('-'))
        .then(|| Span::new(span.file, start..start + word.len()))
}

/// The text with the edits made. Insertions at one place keep their order.
pub fn applied(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.span);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        let range = edit.span.range();
        if let Some(kept) = text.get(done..range.start) {
            result.extend([kept, &edit.text]);
            done = range.end;
        }
    }
    result + &text[done..]
}
