//! sed's scripts.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::posix;

pub struct Instruction {
    pub first: Option<Address>,
    pub last: Option<Address>,
    pub is_negated: bool,
    pub action: Action,
}

pub enum Address {
    Line(usize),
    End,
    Pattern(Regex),
    /// `,+N`
    After(usize),
}

pub enum Action {
    Substitute {
        pattern: Regex,
        /// The pattern for a whole text, if it has alternatives. sed takes the longest, and `Regex` the first.
        whole: Option<Regex>,
        replacement: Vec<Replacement>,
        occurrence: usize,
        is_global: bool,
        prints: bool,
    },
    Delete,
    Print,
    /// Moves on to the next line.
    Next,
    Append(Vec<Replacement>),
    Insert(Vec<Replacement>),
    Change(Vec<Replacement>),
    /// Appends the file that these bytes of the script name.
    Read(Range<usize>),
    Block(Vec<Instruction>),
}

pub enum Replacement {
    /// These bytes of the script.
    Literal(Range<usize>),
    Escape(&'static str),
    Group(usize),
}

/// `None` if the script has a command that is not modelled, or a pattern that is not known.
pub fn parse(script: &str, is_extended: bool) -> Option<Vec<Instruction>> {
    let mut parser = Parser { script, at: 0, is_extended, last_pattern: None };
    parser.block(0).filter(|_| parser.rest().is_empty())
}

struct Parser<'a> {
    script: &'a str,
    at: usize,
    is_extended: bool,
    /// An empty pattern repeats it.
    last_pattern: Option<Regex>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.script[self.at..]
    }

    fn skip(&mut self, characters: &[char]) {
        self.at = self.script.len() - self.rest().trim_start_matches(characters).len();
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_there = self.rest().starts_with(wanted);
        self.at += usize::from(is_there);
        is_there
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn number(&mut self) -> Option<usize> {
        let digits = &self.rest()[..self.rest().bytes().take_while(u8::is_ascii_digit).count()];
        self.at += digits.len();
        digits.parse().ok()
    }

    fn block(&mut self, depth: usize) -> Option<Vec<Instruction>> {
        let mut instructions = Vec::new();
        loop {
            self.skip(&[' ', '\t', '\r', '\n', ';']);
            if self.rest().is_empty() || (depth > 0 && self.eat('}')) {
                return Some(instructions);
            }
            let first = self.address()?;
            let last = if self.eat(',') { Some(self.address()??) } else { None };
            self.skip(&[' ']);
            let is_negated = self.eat('!');
            self.skip(&[' ']);
            let action = match self.next()? {
                's' => self.substitution()?,
                'd' => Action::Delete,
                'p' => Action::Print,
                'n' => Action::Next,
                'a' => Action::Append(self.lines()?),
                'i' => Action::Insert(self.lines()?),
                'c' if last.is_none() => Action::Change(self.lines()?),
                'r' => Action::Read(self.path()),
                '{' if depth < 8 => Action::Block(self.block(depth + 1)?),
                _ => return None,
            };
            instructions.push(Instruction { first, last, is_negated, action });
        }
    }

    /// A path takes the rest of its line.
    fn path(&mut self) -> Range<usize> {
        self.skip(&[' ']);
        let start = self.at;
        self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        start..self.at
    }

    /// `Some(None)` where there is no address.
    fn address(&mut self) -> Option<Option<Address>> {
        self.skip(&[' ']);
        Some(Some(match () {
            () if self.eat('$') => Address::End,
            () if self.eat('+') => Address::After(self.number()?),
            () if self.rest().starts_with('/') || self.eat('\\') => {
                let delimiter = self.next()?;
                let pattern = self.pattern(delimiter)?;
                let ignores_case = self.eat('I');
                Address::Pattern(self.compile(&pattern, ignores_case)?)
            }
            () => return Some(self.number().map(Address::Line)),
        }))
    }

    fn pattern(&mut self, delimiter: char) -> Option<String> {
        let (mut pattern, mut is_in_bracket) = (String::new(), false);
        loop {
            match self.next()? {
                c if c == delimiter && !is_in_bracket => return Some(pattern),
                '\\' if !is_in_bracket => match self.next()? {
                    next if next == delimiter && !(self.is_extended && next == '|') => pattern.push(next),
                    next => pattern.extend(['\\', next]),
                },
                c => {
                    is_in_bracket = c == '[' || (is_in_bracket && c != ']');
                    pattern.push(c);
                }
            }
        }
    }

    fn compile(&mut self, pattern: &str, ignores_case: bool) -> Option<Regex> {
        if !pattern.is_empty() {
            self.last_pattern = posix::regex(pattern, self.is_extended, ignores_case);
        }
        self.last_pattern.clone()
    }

    fn substitution(&mut self) -> Option<Action> {
        let delimiter = self.next()?;
        let pattern = self.pattern(delimiter)?;
        let replacement = self.text(delimiter, true)?;
        let (mut occurrence, mut is_global, mut prints, mut ignores_case) = (1, false, false, false);
        loop {
            match () {
                () if self.eat('g') => is_global = true,
                () if self.eat('p') => prints = true,
                () if self.eat('I') || self.eat('i') => ignores_case = true,
                () if let Some(number) = self.number() => occurrence = number,
                () => break,
            }
        }
        self.skip(&[' ']);
        self.rest().chars().next().is_none_or(|next| ";\n}".contains(next)).then_some(())?;
        let pattern = self.compile(&pattern, ignores_case)?;
        let whole = pattern.as_str().contains('|').then(|| {
            let anchored = format!("^(?:{pattern})$");
            RegexBuilder::new(&anchored).case_insensitive(ignores_case).build().ok()
        });
        let has_group =
            |part: &Replacement| !matches!(part, Replacement::Group(n) if *n >= pattern.captures_len());
        replacement.iter().all(has_group).then_some(Action::Substitute {
            pattern,
            whole: whole.flatten(),
            replacement,
            occurrence,
            is_global,
            prints,
        })
    }

    /// The text of `a`, `i` or `c`. A backslash before it keeps its indentation.
    fn lines(&mut self) -> Option<Vec<Replacement>> {
        self.skip(&[' ', '\t']);
        if self.eat('\\') {
            self.eat('\n');
        }
        self.text('\n', false)
    }

    fn text(&mut self, delimiter: char, has_groups: bool) -> Option<Vec<Replacement>> {
        let mut parts = Vec::new();
        loop {
            let start = self.at;
            parts.push(match self.next() {
                None if has_groups => return None,
                None => return Some(parts),
                Some(c) if c == delimiter => return Some(parts),
                Some('\n') => return None,
                Some('&') if has_groups => Replacement::Group(0),
                Some('\\') => match self.next()? {
                    'n' => Replacement::Escape("\n"),
                    't' => Replacement::Escape("\t"),
                    digit @ '0'..='9' if has_groups => Replacement::Group(digit as usize - '0' as usize),
                    letter if letter.is_ascii_alphabetic() => return None,
                    _ => Replacement::Literal(start + 1..self.at),
                },
                Some(_) => Replacement::Literal(start..self.at),
            });
        }
    }
}
