//! Words: quotes, expansions and the bodies of here-documents.

use super::tree::{Operation, Parameter, Part, PartKind, Range, Word};
use super::{Parser, continuation, ends_word};
use crate::syntax::{group_length, name_length, placeholder_length};

/// The length of a template's tag at the start of the text. Its blanks do not end a word.
pub(super) fn tag_length(text: &str) -> Option<usize> {
    let (_, close) =
        [("{{", "}}"), ("#{", "}"), ("<%", "%>")].into_iter().find(|(open, _)| text.starts_with(open))?;
    let line = text[..text.floor_char_boundary(400)].lines().next()?;
    Some(line.find(close)? + close.len())
}

/// The parts of a word so far. Literal text that runs on is one part.
#[derive(Default)]
struct Parts(Vec<Part>);

impl Parts {
    fn literal(&mut self, range: Range, is_quoted: bool) {
        match self.0.last_mut() {
            Some(Part { range: last, is_quoted: was_quoted, kind: PartKind::Literal })
                if last.end == range.start && *was_quoted == is_quoted =>
            {
                last.end = range.end;
            }
            _ => self.0.push(Part { range, is_quoted, kind: PartKind::Literal }),
        }
    }
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Word {
        self.word_until(false, ends_word)
    }

    /// The text of `range` as one word, blanks and all.
    pub(super) fn word_within(&self, range: Range) -> Word {
        self.within(range).nested(|parser| parser.word_until(false, |_| false))
    }

    fn word_until(&mut self, is_quoted: bool, ends: impl Fn(char) -> bool) -> Word {
        let (start, mut parts) = (self.at, Parts::default());
        while let Some(c) = self.rest().chars().next() {
            let (at, rest) = (self.at, self.rest());
            match c {
                '<' if let Some(length) = placeholder_length(rest) => {
                    self.at += length;
                    parts.0.push(Part { range: at..self.at, is_quoted, kind: PartKind::Opaque });
                }
                '<' | '>' if !is_quoted && (self.eat("<(") || self.eat(">(")) => {
                    let kind = PartKind::Process(self.list());
                    self.eat(")");
                    parts.0.push(Part { range: at..self.at, is_quoted, kind });
                }
                '{' | '#' | '<' if let Some(length) = tag_length(rest) => self.take(length, true, &mut parts),
                _ if ends(c) => break,
                '\'' if !is_quoted => {
                    self.at += 1;
                    self.take(self.rest().find('\'').unwrap_or(self.rest().len()), true, &mut parts);
                    self.eat("'");
                }
                '"' => self.double_quoted(&mut parts),
                '$' if !is_quoted && self.eat("$'") => self.escaped_string(&mut parts),
                '\\' => self.backslash(|next| !is_quoted || "$`\"\\}/".contains(next), &mut parts),
                '$' | '`' => self.expansion(is_quoted, &mut parts),
                _ => self.take(c.len_utf8(), is_quoted, &mut parts),
            }
        }
        Word { range: start..self.at, parts: parts.0 }
    }

    fn take(&mut self, length: usize, is_quoted: bool, parts: &mut Parts) {
        parts.literal(self.at..self.at + length, is_quoted);
        self.at += length;
    }

    fn backslash(&mut self, escapes: impl Fn(char) -> bool, parts: &mut Parts) {
        match (continuation(self.rest()), self.rest()[1..].chars().next()) {
            (Some(length), _) => self.at += length,
            (_, Some(next)) if escapes(next) => {
                self.at += 1;
                self.take(next.len_utf8(), true, parts);
            }
            _ => self.take(1, true, parts),
        }
    }

    fn double_quoted(&mut self, parts: &mut Parts) {
        self.at += 1;
        if self.rest().starts_with('"') {
            self.take(0, true, parts);
        }
        while let Some(c) = self.rest().chars().next().filter(|c| *c != '"') {
            match c {
                '\\' => self.backslash(|next| "$`\"\\".contains(next), parts),
                '$' | '`' => self.expansion(true, parts),
                _ => self.take(c.len_utf8(), true, parts),
            }
        }
        self.eat("\"");
    }

    /// The rest of `$'…'`.
    fn escaped_string(&mut self, parts: &mut Parts) {
        self.take(0, true, parts);
        while let Some(c) = self.rest().chars().next().filter(|c| *c != '\'') {
            let Some(next) = self.rest()[c.len_utf8()..].chars().next().filter(|_| c == '\\') else {
                self.take(c.len_utf8(), true, parts);
                continue;
            };
            let kind = match next {
                'n' => PartKind::Escape('\n'),
                't' => PartKind::Escape('\t'),
                'r' => PartKind::Escape('\r'),
                '\\' | '\'' | '"' => PartKind::Escape(next),
                _ => PartKind::Opaque,
            };
            parts.0.push(Part { range: self.at..self.at + 1 + next.len_utf8(), is_quoted: true, kind });
            self.at += 1 + next.len_utf8();
        }
        self.eat("'");
    }

    /// All the remaining text, as the body of a here-document.
    pub(super) fn document(&mut self, expands: bool, strips_tabs: bool) -> Word {
        let (start, mut parts) = (self.at, Parts::default());
        while let Some(c) = self.rest().chars().next() {
            let rest = self.rest();
            match c {
                '\t' if strips_tabs && self.text[..self.at].ends_with('\n') => {
                    self.at += rest.len() - rest.trim_start_matches('\t').len();
                }
                '\\' if expands => self.backslash(|next| "$`\\".contains(next), &mut parts),
                '$' | '`' if expands => self.expansion(true, &mut parts),
                _ => self.take(c.len_utf8(), true, &mut parts),
            }
        }
        Word { range: start..self.at, parts: parts.0 }
    }

    /// The expression between `((` and `))`.
    pub(super) fn arithmetic(&mut self) -> Word {
        let (start, length) = (self.at, group_length(self.rest(), '(', ')'));
        self.at += length;
        let inside = self.text[start + 2..self.at].strip_suffix("))").unwrap_or_default();
        self.nested(|parser| parser.within(start + 2..start + 2 + inside.len()).document(true, false))
    }

    /// What a `$` or a backtick begins.
    fn expansion(&mut self, is_quoted: bool, parts: &mut Parts) {
        let (start, after) = (self.at, &self.rest()[1..]);
        let name = parameter_length(after).min(if after.starts_with(|c: char| c.is_ascii_digit()) {
            1
        } else {
            usize::MAX
        });
        let kind = if self.eat("`") {
            let end = self.at + after.find('`').unwrap_or(after.len());
            let list = self.within(self.at..end).whole();
            self.at = end;
            self.eat("`");
            PartKind::Commands(list)
        } else if after.starts_with("((") {
            self.at += 1;
            PartKind::Arithmetic(self.arithmetic())
        } else if self.eat("$(") {
            let list = self.list();
            self.eat(")");
            PartKind::Commands(list)
        } else if self.eat("${") {
            let parameter = self.nested(|parser| parser.parameter(is_quoted)).filter(|_| self.eat("}"));
            if parameter.is_none() {
                self.at = self.at.max(
                    start + 1 + group_length(after, '{', '}').min(after.find('\n').unwrap_or(after.len())),
                );
            }
            parameter.map_or(PartKind::Opaque, |parameter| PartKind::Parameter(Box::new(parameter)))
        } else if name > 0 {
            self.at += 1 + name;
            PartKind::Parameter(Box::new(Parameter {
                name: start + 1..self.at,
                index: None,
                operation: Operation::Value,
            }))
        } else {
            return self.take(1, is_quoted, parts);
        };
        parts.0.push(Part { range: start..self.at, is_quoted, kind });
    }

    /// What stands between `${` and `}`.
    fn parameter(&mut self, is_quoted: bool) -> Option<Parameter> {
        let has_name = |rest: &str| rest.get(1..).is_some_and(|after| parameter_length(after) > 0);
        let prefix = match () {
            () if has_name(self.rest()) && self.eat("#") => Some(Operation::Length),
            () if has_name(self.rest()) && self.eat("!") => Some(Operation::Indirect),
            () => None,
        };
        let name = Some(self.at..self.at + parameter_length(self.rest())).filter(|name| !name.is_empty())?;
        self.at = name.end;
        let index = self.eat("[").then(|| self.word_until(false, |c| c == ']' || c == '\n'));
        if index.is_some() && !self.eat("]") {
            return None;
        }
        let operation = match prefix {
            Some(operation) => operation,
            None => self.operation(is_quoted)?,
        };
        Some(Parameter { name, index, operation })
    }

    fn operation(&mut self, is_quoted: bool) -> Option<Operation> {
        let closes = |c: char| c == '}';
        let has_colon = self.eat(":");
        let sign = self.rest().chars().next()?;
        let is_doubled = self.rest()[sign.len_utf8()..].starts_with(sign);
        Some(match sign {
            '-' | '=' | '+' | '?' => {
                self.at += 1;
                Operation::IfUnset { sign, has_colon, word: self.word_until(is_quoted, closes) }
            }
            _ if has_colon => Operation::Substring {
                offset: self.word_until(false, |c| c == ':' || c == '}'),
                length: self.eat(":").then(|| self.word_until(false, closes)),
            },
            '}' => Operation::Value,
            '#' | '%' => {
                self.at += 1 + usize::from(is_doubled);
                Operation::Trim {
                    is_suffix: sign == '%',
                    is_longest: is_doubled,
                    pattern: self.word_until(false, closes),
                }
            }
            '/' if !self.rest()[1..].starts_with(['#', '%']) => {
                self.at += 1 + usize::from(is_doubled);
                let pattern = self.word_until(false, |c| c == '/' || c == '}');
                self.eat("/");
                Operation::Replace {
                    is_global: is_doubled,
                    pattern,
                    replacement: self.word_until(false, closes),
                }
            }
            '^' | ',' if is_doubled => {
                self.at += 2;
                Operation::Case { is_upper: sign == '^' }
            }
            _ => return None,
        })
    }
}

fn parameter_length(text: &str) -> usize {
    name_length(text).max(usize::from(text.starts_with(['@', '*', '#', '?', '$', '!', '-'])))
}
