//! Compound commands: conditions, loops, groups and the definitions of functions.

use std::rc::Rc;

use super::tree::{CaseArm, CaseEnding, Kind, List, Word};
use super::{Parser, ends_word};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Option<Kind> {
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

    /// The commands up to `closer`, which a broken script may lack.
    fn block(&mut self, closer: &str) -> List {
        let list = self.list();
        self.eat_keyword(closer);
        list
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
}
