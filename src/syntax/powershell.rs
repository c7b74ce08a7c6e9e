//! PowerShell, as far as its commands and plain assignments. Ranges are bytes of the script's text.

use std::ops::Range;

use super::{group_length, name_length, placeholder_length};

const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
const DOUBLE_QUOTES: [char; 4] = ['"', '\u{201c}', '\u{201d}', '\u{201e}'];
const DASHES: [char; 4] = ['-', '\u{2013}', '\u{2014}', '\u{2015}'];

pub enum Statement<'a> {
    Command(Vec<Argument<'a>>),
    Assignment { name: &'a str, is_environment: bool, value: Assigned<'a> },
}

pub enum Assigned<'a> {
    String(Argument<'a>),
    /// A hash table, as the arguments that splatting it gives.
    Table(Vec<Argument<'a>>),
    /// The strings that an array begins with.
    Array(Vec<Argument<'a>>),
    Other,
}

pub struct Argument<'a> {
    pub range: Range<usize>,
    /// Whether it names a parameter. Its parts then lack the dash.
    pub is_name: bool,
    pub parts: Vec<Part<'a>>,
}

pub enum Part<'a> {
    Literal(Range<usize>),
    /// `$name`, or `@name` to splat it.
    Variable(&'a str, Range<usize>),
    /// An expression or a `<placeholder>`.
    Opaque(Range<usize>),
}

pub fn parse(text: &str) -> Vec<Statement<'_>> {
    let (mut parser, mut statements) = (Parser { text, at: 0 }, Vec::new());
    while !parser.rest().is_empty() {
        statements.push(parser.assignment().unwrap_or_else(|| Statement::Command(parser.command())));
    }
    statements
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_to(&mut self, rest: &str) {
        self.at = self.text.len() - rest.len();
    }

    fn is_at_quote(&self) -> bool {
        self.rest().starts_with(SINGLE_QUOTES) || self.rest().starts_with(DOUBLE_QUOTES)
    }

    /// Skips blanks, comments and line continuations, but no line end.
    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if let Some(next_line) =
                rest.strip_prefix('`').and_then(|after| after.trim_start_matches('\r').strip_prefix('\n'))
            {
                self.skip_to(next_line);
            } else if rest.starts_with("<#") {
                self.skip_to(rest.split_once("#>").map_or("", |(_, after)| after));
            } else {
                let comment = if rest.starts_with('#') { rest.find('\n').unwrap_or(rest.len()) } else { 0 };
                return self.skip_to(&rest[comment..]);
            }
        }
    }

    /// Skips to the next member of a table or an array.
    fn skip_separators(&mut self) {
        self.skip_blanks();
        while self.rest().starts_with(['\n', ';', ',']) {
            self.at += 1;
            self.skip_blanks();
        }
    }

    /// Reads `$name = …`, if that comes next.
    fn assignment(&mut self) -> Option<Statement<'a>> {
        self.skip_blanks();
        let after_dollar = self.rest().strip_prefix('$')?;
        let is_environment = after_dollar.get(..4).is_some_and(|drive| drive.eq_ignore_ascii_case("env:"));
        let named = &after_dollar[if is_environment { 4 } else { 0 }..];
        let (name, after) = named.split_at(name_length(named));
        self.skip_to(after.trim_start_matches([' ', '\t']).strip_prefix('=')?);
        self.skip_blanks();
        let value = if let Some(table) = self.rest().strip_prefix("@{") {
            self.skip_to(table);
            Assigned::Table(self.table())
        } else if let Some(items) = self.rest().strip_prefix("@(") {
            self.skip_to(items);
            let item = || {
                self.skip_separators();
                self.is_at_quote().then(|| self.argument(","))
            };
            Assigned::Array(std::iter::from_fn(item).collect())
        } else {
            let is_string = self.is_at_quote() || self.rest().starts_with('$');
            let mut arguments = self.command();
            arguments
                .pop()
                .filter(|_| is_string && arguments.is_empty())
                .map_or(Assigned::Other, Assigned::String)
        };
        Some(Statement::Assignment { name, is_environment, value })
    }

    fn table(&mut self) -> Vec<Argument<'a>> {
        let mut arguments = Vec::new();
        loop {
            self.skip_separators();
            let key = self.at..self.at + name_length(self.rest());
            let Some(value) = self.text[key.end..].trim_start().strip_prefix('=').filter(|_| !key.is_empty())
            else {
                return arguments;
            };
            arguments.push(Argument { range: key.clone(), is_name: true, parts: vec![Part::Literal(key)] });
            self.skip_to(value);
            self.skip_blanks();
            arguments.push(Argument { is_name: false, ..self.argument("") });
        }
    }

    fn command(&mut self) -> Vec<Argument<'a>> {
        let mut arguments = Vec::new();
        loop {
            self.skip_blanks();
            match self.rest().chars().next() {
                None => return arguments,
                Some('\n' | ';' | '|' | '{' | '}' | ')') => {
                    self.at += 1;
                    return arguments;
                }
                Some(_) => arguments.push(self.argument("")),
            }
        }
    }

    /// Outside quotes, the characters of `ends` end it too.
    fn argument(&mut self, ends: &str) -> Argument<'a> {
        let start = self.at;
        let after_dash =
            self.rest().strip_prefix(DASHES).filter(|rest| rest.starts_with(char::is_alphabetic));
        self.skip_to(after_dash.unwrap_or(self.rest()));
        let mut parts = Vec::new();
        let mut quotes: &[char] = &[];
        while let Some(c) = self.rest().chars().next() {
            let (at, rest) = (self.at, self.rest());
            let after = &rest[c.len_utf8()..];
            let next = at + c.len_utf8()..at + c.len_utf8() + after.chars().next().map_or(0, char::len_utf8);
            let expands = quotes != SINGLE_QUOTES;
            let part = match c {
                _ if quotes.contains(&c) && after.starts_with(quotes) => Part::Literal(next),
                _ if quotes.is_empty() && (c.is_whitespace() || ";|{})".contains(c) || ends.contains(c)) => {
                    break;
                }
                _ if quotes.contains(&c) || (quotes.is_empty() && self.is_at_quote()) => {
                    let opened: &[char] =
                        if SINGLE_QUOTES.contains(&c) { &SINGLE_QUOTES } else { &DOUBLE_QUOTES };
                    quotes = if quotes.is_empty() { opened } else { &[] };
                    Part::Literal(next.start..next.start)
                }
                '`' if quotes.is_empty() && after.starts_with(['\r', '\n']) && at > start => break,
                '`' if expands => Part::Literal(next),
                '<' if let Some(length) = placeholder_length(rest) => Part::Opaque(at..at + length),
                '(' if quotes.is_empty() => Part::Opaque(at..at + group_length(rest, '(', ')')),
                '$' if expands && after.starts_with('(') => {
                    Part::Opaque(at..at + 1 + group_length(after, '(', ')'))
                }
                '$' | '@' if expands && (c == '$' || quotes.is_empty()) => {
                    Part::Variable(&after[..name_length(after)], at..at + 1 + name_length(after))
                }
                _ => Part::Literal(at..next.start),
            };
            let (Part::Literal(range) | Part::Variable(_, range) | Part::Opaque(range)) = &part;
            self.at = range.end;
            parts.push(part);
        }
        Argument { range: start..self.at, is_name: after_dash.is_some(), parts }
    }
}
