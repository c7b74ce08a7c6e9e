//! POSIX shell and bash. What does not parse is skipped, so templates and half-typed scripts still give a tree.

mod compound;
mod redirection;
#[cfg(test)]
mod tests;
mod tree;
mod word;

use std::cell::Cell;

pub use tree::*;

use super::{is_name, name_length};
use crate::limits;
use redirection::Opening;

pub struct Parsed {
    pub commands: List,
    /// Where nesting passed the limit, so that the text after it was given up.
    pub too_deep_at: Option<usize>,
}

pub fn parse(text: &str) -> Parsed {
    let too_deep_at = Cell::new(None);
    let commands = Parser { text, at: 0, depth: 0, too_deep_at: &too_deep_at, pending: Vec::new() }.whole();
    Parsed { commands, too_deep_at: too_deep_at.get() }
}

/// Words that end a list of commands.
const CLOSERS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    too_deep_at: &'a Cell<Option<usize>>,
    /// The here-documents that start on the next line.
    pending: Vec<Opening>,
}

/// The length of the line continuation that `text` starts with. Blanks after the backslash are forgiven.
fn continuation(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('\\')?.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - rest.len())
}

fn ends_word(c: char) -> bool {
    " \t\r\n;&|()<>".contains(c)
}

impl<'a> Parser<'a> {
    /// A parser for a part of the text.
    fn within(&self, range: Range) -> Self {
        Self { text: &self.text[..range.end], at: range.start, pending: Vec::new(), ..*self }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_there = self.rest().starts_with(token);
        self.at += if is_there { token.len() } else { 0 };
        is_there
    }

    fn is_at(&self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|after| after.chars().next().is_none_or(ends_word))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.is_at(keyword) && self.eat(keyword)
    }

    /// Skips blanks, comments and line continuations, but no line end.
    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches([' ', '\t', '\r']);
            self.at = self.text.len() - rest.len();
            match continuation(rest) {
                Some(length) => self.at += length,
                None if rest.starts_with('#') && word::tag_length(rest).is_none() => {
                    return self.at += rest.find('\n').unwrap_or(rest.len());
                }
                None => return,
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            std::mem::take(&mut self.pending).into_iter().for_each(|opening| self.here_document(opening));
            self.skip_blanks();
        }
    }

    /// Runs `parse` one level deeper. Past the limit, the rest of the text is given up.
    fn nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= limits::DEPTH {
            self.too_deep_at.set(self.too_deep_at.get().or(Some(self.at)));
            self.at = self.text.len();
            return T::default();
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// All the commands, past any closer that nothing opened.
    fn whole(&mut self) -> List {
        let mut list = self.list();
        while let Some(stray) = self.rest().chars().next() {
            self.at += name_length(self.rest()).max(stray.len_utf8());
            list.extend(self.list());
        }
        list
    }

    fn list(&mut self) -> List {
        self.nested(|parser| {
            let mut list = Vec::new();
            loop {
                parser.skip_lines();
                let rest = parser.rest();
                let is_closed = rest.starts_with(')') || rest.starts_with(";;") || rest.starts_with(";&");
                if rest.is_empty() || is_closed || CLOSERS.iter().any(|closer| parser.is_at(closer)) {
                    return list;
                }
                let start = parser.at;
                if !(parser.eat(";") || (!rest.starts_with("&>") && parser.eat("&"))) {
                    list.push(parser.chain());
                }
                if parser.at == start {
                    parser.at += rest.chars().next().map_or(0, char::len_utf8);
                }
            }
        })
    }

    fn chain(&mut self) -> Chain {
        let mut chain = Chain { first: self.pipeline(), rest: Vec::new() };
        loop {
            self.skip_blanks();
            let link = match () {
                () if self.eat("&&") => Link::And,
                () if self.eat("||") => Link::Or,
                () => return chain,
            };
            self.skip_lines();
            chain.rest.push((link, self.pipeline()));
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        self.skip_blanks();
        let start = self.at;
        let is_negated = self.eat_keyword("!");
        let mut commands = vec![self.command()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            commands.push(self.command());
        }
        let written = &self.text[start..self.at];
        Pipeline { range: start..start + written.trim_end().len(), is_negated, commands }
    }

    fn command(&mut self) -> Command {
        self.skip_blanks();
        let (start, mut redirections) = (self.at, Vec::new());
        let kind = self.compound().unwrap_or_else(|| self.simple(&mut redirections));
        self.skip_blanks();
        while let Some(redirection) = self.redirection() {
            redirections.push(redirection);
            self.skip_blanks();
        }
        Command { range: start..start + self.text[start..self.at].trim_end().len(), kind, redirections }
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        Some(self.word()).filter(|word| !word.range.is_empty())
    }

    fn simple(&mut self, redirections: &mut Vec<Redirection>) -> Kind {
        let (mut assignments, mut words) = (Vec::new(), Vec::<Word>::new());
        loop {
            self.skip_blanks();
            let declares =
                words.first().is_none_or(|first| DECLARERS.contains(&&self.text[first.range.clone()]));
            if let Some(redirection) = self.redirection() {
                redirections.push(redirection);
            } else if let Some(assignment) = if declares { self.assignment() } else { None } {
                assignments.push(assignment);
            } else if let Some(word) = self.next_word() {
                words.push(word);
            } else {
                return Kind::Simple { assignments, words };
            }
        }
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let (start, rest) = (self.at, self.rest());
        let name = Some(&rest[..name_length(rest)]).filter(|name| is_name(name))?;
        let after = &rest[name.len()..];
        let brackets = if after.starts_with('[') { after.lines().next()?.find(']')? + 1 } else { 0 };
        let operator = ["=", "+="].into_iter().find(|operator| after[brackets..].starts_with(operator))?;
        let index = start + name.len();
        let index = (brackets > 0).then(|| self.word_within(index + 1..index + brackets - 1));
        self.at += name.len() + brackets + operator.len();
        let value = if self.eat("(") {
            let item = || {
                self.skip_lines();
                self.next_word()
            };
            let items = std::iter::from_fn(item).collect();
            self.eat(")");
            Assigned::Array(items)
        } else {
            Assigned::Scalar(self.word())
        };
        Some(Assignment { name: start..start + name.len(), index, appends: operator == "+=", value })
    }
}
