//! POSIX shell and bash. What does not parse is skipped, so templates and half-typed scripts still give a tree.

#[cfg(test)]
mod tests;
mod tree;
mod word;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub use tree::*;

use super::{is_name, name_length, placeholder_length};
use crate::limits;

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

struct Opening {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    /// Whether its last line may be indented. That is forgiven where the whole script may be, as in YAML.
    may_indent: bool,
    body: Rc<OnceCell<Word>>,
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

    /// The commands up to `closer`, which a broken script may lack.
    fn block(&mut self, closer: &str) -> List {
        let list = self.list();
        self.eat_keyword(closer);
        list
    }

    fn compound(&mut self) -> Option<Kind> {
        Some(match () {
            () if self.eat_keyword("if") => self.conditional(),
            () if self.eat_keyword("for") || self.eat_keyword("select") => self.for_loop(),
            () if self.is_at("while") || self.is_at("until") => {
                let is_until = self.eat("until") || !self.eat("while");
                Kind::While { is_until, test: self.block("do"), body: self.block("done") }
            }
            () if self.eat_keyword("case") => self.case(),
            () if self.eat_keyword("{") => Kind::Group(self.block("}")),
            () if self.eat_keyword("[[") => Kind::Test(self.test_words()),
            () if self.rest().starts_with("((") => Kind::Arithmetic(self.arithmetic()),
            () if self.eat("(") => {
                let list = self.list();
                self.eat(")");
                Kind::Subshell(list)
            }
            () => return self.function(),
        })
    }

    fn conditional(&mut self) -> Kind {
        let mut arms = vec![(self.block("then"), self.list())];
        while self.eat_keyword("elif") {
            arms.push((self.block("then"), self.list()));
        }
        let otherwise = if self.eat_keyword("else") { self.list() } else { Vec::new() };
        self.eat_keyword("fi");
        Kind::If { arms, otherwise }
    }

    fn loop_body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.block("}");
        }
        self.eat_keyword("do");
        self.block("done")
    }

    fn for_loop(&mut self) -> Kind {
        self.skip_blanks();
        if self.rest().starts_with("((") {
            return Kind::Counted { header: self.arithmetic(), body: self.loop_body() };
        }
        let name = self.word().range;
        self.skip_lines();
        let items = self.eat_keyword("in").then(|| std::iter::from_fn(|| self.next_word()).collect());
        Kind::For { name, items, body: self.loop_body() }
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        Some(self.word()).filter(|word| !word.range.is_empty())
    }

    fn case(&mut self) -> Kind {
        self.skip_blanks();
        let (subject, mut arms) = (self.word(), Vec::new());
        self.skip_lines();
        self.eat_keyword("in");
        loop {
            self.skip_lines();
            self.eat("(");
            let mut patterns = Vec::new();
            while let Some(pattern) = if self.is_at("esac") { None } else { self.next_word() } {
                patterns.push(pattern);
                self.skip_blanks();
                self.eat("|");
            }
            if patterns.is_empty() || !self.eat(")") {
                self.eat_keyword("esac");
                return Kind::Case { subject, arms };
            }
            let body = self.list();
            let ending = match () {
                () if self.eat(";;&") => CaseEnding::TestsNext,
                () if self.eat(";&") => CaseEnding::FallsThrough,
                () => CaseEnding::Leaves,
            };
            self.eat(";;");
            arms.push(CaseArm { patterns, body, ending });
        }
    }

    /// The words of `[[ … ]]`, in which the shell's operators are words too.
    fn test_words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat_keyword("]]") || self.rest().is_empty() || self.rest().starts_with(';') {
                return words;
            }
            let start = self.at;
            match self.next_word() {
                Some(word) => words.push(word),
                None if self.rest().starts_with('\n') => self.skip_lines(),
                None => {
                    let _ = self.eat("&&")
                        || self.eat("||")
                        || ["(", ")", "<", ">", "|", "&"].iter().any(|sign| self.eat(sign));
                    words.push(Word::literal(start..self.at));
                }
            }
        }
    }

    fn function(&mut self) -> Option<Kind> {
        let start = self.at;
        let has_keyword = self.eat_keyword("function");
        self.skip_blanks();
        let length = self.rest().find(|c: char| ends_word(c) || "=$'\"`".contains(c)).unwrap_or(0);
        let name = self.at..self.at + length;
        self.at += length;
        self.skip_blanks();
        let has_brackets = self.eat("(") && {
            self.skip_blanks();
            self.eat(")")
        };
        if length == 0 || !(has_keyword || has_brackets) {
            self.at = start;
            return None;
        }
        self.skip_lines();
        let body = self.nested(|parser| Some(Rc::new(parser.command())))?;
        Some(Kind::Function { name, body })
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

    fn redirection(&mut self) -> Option<Redirection> {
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

    fn here_document(&mut self, Opening { delimiter, expands, strips_tabs, may_indent, body }: Opening) {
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
