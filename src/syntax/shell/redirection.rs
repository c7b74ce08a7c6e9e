//! Redirections, and where each here-document ends.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parser;
use super::tree::{Redirection, Word};
use crate::syntax::placeholder_length;

/// A here-document whose body is still to come.
pub(super) struct Opening {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    /// Whether its last line may be indented. That is forgiven where the whole script may be, as in YAML.
    may_indent: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    pub(super) fn redirection(&mut self) -> Option<Redirection> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">"];
        let rest = self.rest();
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let descriptor = &rest[..rest.len() - after.len()];
        let operator = OPERATORS.into_iter().find(|operator| after.starts_with(operator))?;
        if placeholder_length(after).is_some()
            || ["<(", ">(", "<%"].iter().any(|other| after.starts_with(other))
        {
            return None;
        }
        self.at += descriptor.len() + operator.len();
        self.skip_blanks();
        let target = self.word();
        let written = &self.text[target.range.clone()];
        Some(match (descriptor, operator) {
            (_, "<<" | "<<-") if !written.is_empty() => {
                let body = Rc::new(OnceCell::new());
                let line_start = self.text[..self.at].rfind('\n').map_or(0, |end| end + 1);
                self.pending.push(Opening {
                    delimiter: written.replace(['\'', '"', '\\'], ""),
                    expands: !written.contains(['\'', '"', '\\']),
                    strips_tabs: operator == "<<-",
                    may_indent: operator == "<<-" || self.text[line_start..].starts_with([' ', '\t']),
                    body: body.clone(),
                });
                Redirection::HereDocument(body)
            }
            (_, "<<<") => Redirection::HereString(target),
            ("" | "0", "<") => Redirection::Input(target),
            ("" | "1", ">" | ">|" | "&>") => Redirection::Output { path: target, appends: false },
            ("" | "1", ">>" | "&>>") => Redirection::Output { path: target, appends: true },
            ("" | "1", ">&") if written != "1" => Redirection::OutputElsewhere,
            _ => Redirection::Other,
        })
    }

    pub(super) fn here_document(
        &mut self,
        Opening { delimiter, expands, strips_tabs, may_indent, body }: Opening,
    ) {
        let is_last =
            |line: &&str| closes(line, &delimiter) && (may_indent || !line.starts_with([' ', '\t']));
        let mut lines = self.rest().split_inclusive('\n');
        let length: usize = lines.clone().take_while(|line| !is_last(line)).map(str::len).sum();
        let end = self.at + length;
        let word = self.within(self.at..end).document(expands, strips_tabs);
        let _ = body.set(word);
        let closing = lines.find(is_last).unwrap_or_default();
        // Within `$( … )`, the bracket may follow the delimiter.
        self.at =
            end + if closing.trim() == delimiter { closing.len() } else { closing.rfind(')').unwrap_or(0) };
    }
}

fn closes(line: &str, delimiter: &str) -> bool {
    line.trim().strip_prefix(delimiter).is_some_and(|after| ["", ")", ")\""].contains(&after))
}
