//! Applies a sed script to text, keeping the origin of what it leaves and of what it puts in.

use std::path::Path;

use regex::{Captures, Regex};

use super::disk::Stream;
use super::run::Run;
use crate::limits;
use crate::source::{Span, Text, Why};
use crate::syntax::sed::{self, Action, Address, Instruction, Replacement};

/// Trying every end of a match takes quadratic time.
const LONGEST_TRIED: usize = 400;

pub struct Edit {
    pub script: Text,
    pub is_extended: bool,
    /// `-n`
    pub is_quiet: bool,
    pub at: Span,
}

impl Edit {
    /// An edit that cannot be followed makes the stream unknown. The files that it reads are named from `folder`.
    pub fn apply(&self, run: &mut Run, folder: &Path, input: Stream) -> Stream {
        let is_affordable = run.spend(input.text.len() / 512, || self.at);
        let instructions =
            sed::parse(&self.script, self.is_extended).filter(|_| is_affordable && !input.text.is_gap());
        // Our copy of an upstream file has only some of its lines, so their numbers mean nothing.
        let Some(instructions) = instructions.filter(|all| !(input.text.is_stock() && counts_lines(all)))
        else {
            return input.lost(self.at, Why::Edit);
        };
        let read = |path: &Text| run.read(folder, path).text;
        let mut editor = Editor::new(self, &input.text, &read);
        while editor.next_line() {
            if editor.execute(&instructions) {
                editor.flush(!self.is_quiet);
            }
            if editor.output.weight() > limits::VALUE_BYTES {
                return input.lost(self.at, Why::Limit("a value's length"));
            }
        }
        let mut text = editor.output;
        if !input.text.ends_with('\n') && text.ends_with('\n') {
            text = text.slice(0..text.len() - 1);
        }
        edited(input, text, &self.script, self.at)
    }
}

/// The stream with the text that an edit has made of it. One that missed its address is remembered.
pub fn edited(input: Stream, text: Text, script: &str, at: Span) -> Stream {
    let is_idle = names_address(script) && settings(&text).eq(settings(&input.text));
    let mut output = input.with_text(text);
    output.idle_edits.extend(is_idle.then_some(at));
    output
}

fn names_address(script: &str) -> bool {
    let plain = script.replace('\\', "");
    plain
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .any(|word| word.parse::<std::net::Ipv4Addr>().is_ok())
        || ["cidr", "subnet", "network"].iter().any(|word| plain.to_lowercase().contains(word))
}

/// The lines that are more than a comment.
fn settings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
}

fn counts_lines(instructions: &[Instruction]) -> bool {
    instructions.iter().any(|instruction| {
        matches!(instruction.first, Some(Address::Line(1..)))
            || matches!(&instruction.action, Action::Block(inner) if counts_lines(inner))
    })
}

struct Editor<'a> {
    script: &'a Text,
    is_quiet: bool,
    input: &'a Text,
    read: &'a dyn Fn(&Text) -> Text,
    lines: std::iter::Peekable<std::str::SplitInclusive<'a, char>>,
    number: usize,
    line: Text,
    appended: Vec<Text>,
    /// The ranges that the line is in, each with the number of the line that began it.
    ranges: Vec<(*const Instruction, usize)>,
    output: Text,
}

impl<'a> Editor<'a> {
    fn new(edit: &'a Edit, input: &'a Text, read: &'a dyn Fn(&Text) -> Text) -> Self {
        Self {
            script: &edit.script,
            is_quiet: edit.is_quiet,
            input,
            read,
            lines: input.split_inclusive('\n').peekable(),
            number: 0,
            line: Text::default(),
            appended: Vec::new(),
            ranges: Vec::new(),
            output: input.slice(0..0),
        }
    }

    fn next_line(&mut self) -> bool {
        let Some(line) = self.lines.next() else { return false };
        // A file from Windows is edited as its clean copy would be.
        self.line = self.input.part(line.trim_end_matches(['\r', '\n']));
        self.number += 1;
        true
    }

    fn print(&mut self, line: &Text) {
        self.output.push(line);
        self.output.push_glue("\n");
    }

    fn flush(&mut self, prints_line: bool) {
        let own = prints_line.then(|| self.line.clone());
        own.into_iter().chain(std::mem::take(&mut self.appended)).for_each(|line| self.print(&line));
    }

    fn matches(&mut self, address: &Address, began: usize) -> bool {
        match address {
            Address::Line(number) => self.number >= *number,
            Address::End => self.lines.peek().is_none(),
            Address::Pattern(pattern) => pattern.is_match(&self.line),
            Address::After(count) => self.number >= began.saturating_add(*count),
        }
    }

    fn selects(&mut self, instruction: &Instruction) -> bool {
        let Some(first) = &instruction.first else { return true };
        let starts = match first {
            Address::Line(number) => self.number == (*number).max(1),
            _ => self.matches(first, 0),
        };
        let Some(last) = &instruction.last else { return starts };
        let active = self.ranges.iter().position(|(own, _)| std::ptr::eq(*own, instruction));
        let began = active.map_or(self.number, |index| self.ranges.remove(index).1);
        if active.is_none() && !starts {
            return false;
        }
        // A pattern is not tried on the line that begins the range, unless that is "line 0".
        let may_end =
            active.is_some() || !matches!(last, Address::Pattern(_)) || matches!(first, Address::Line(0));
        if !(may_end && self.matches(last, began)) {
            self.ranges.push((instruction, began));
        }
        true
    }

    /// Tells whether the line is still to be printed.
    fn execute(&mut self, instructions: &[Instruction]) -> bool {
        for instruction in instructions {
            if self.selects(instruction) == instruction.is_negated {
                continue;
            }
            match &instruction.action {
                Action::Substitute { pattern, whole, replacement, occurrence, is_global, prints } => {
                    let skipped = occurrence.saturating_sub(1);
                    let wanted = if *is_global { usize::MAX } else { skipped + 1 };
                    let found = pattern.captures_iter(&self.line).take(wanted);
                    let Some(line) = self.substituted(found, skipped, whole.as_ref(), replacement) else {
                        continue;
                    };
                    self.line = line;
                    prints.then(|| self.print(&self.line.clone()));
                }
                Action::Print => self.print(&self.line.clone()),
                Action::Next if self.lines.peek().is_none() => {
                    self.flush(!self.is_quiet);
                    return false;
                }
                Action::Next => {
                    self.flush(!self.is_quiet);
                    self.next_line();
                }
                Action::Append(text) => self.appended.push(self.text(text, None)),
                Action::Read(path) => {
                    let file = (self.read)(&self.script.slice(path.clone()));
                    self.appended.extend(file.lines().map(|line| file.part(line)));
                }
                Action::Insert(text) => self.print(&self.text(text, None)),
                Action::Block(inner) if self.execute(inner) => {}
                Action::Block(_) => return false,
                Action::Change(_) | Action::Delete => {
                    if let Action::Change(text) = &instruction.action {
                        self.print(&self.text(text, None));
                    }
                    self.flush(false);
                    return false;
                }
            }
        }
        true
    }

    /// The line with the matches after the first `skipped` replaced, if there are any.
    fn substituted<'m>(
        &self,
        found: impl Iterator<Item = Captures<'m>>,
        skipped: usize,
        whole: Option<&Regex>,
        replacement: &[Replacement],
    ) -> Option<Text> {
        let (mut replacements, mut weight) = (Vec::new(), 0);
        for (index, groups) in found.enumerate() {
            let range = groups.get_match().range();
            let longer_ends = (range.end + 1..=self.line.len()).take(LONGEST_TRIED);
            let mut longer = longer_ends.filter_map(|end| self.line.get(range.start..end));
            if whole.is_some_and(|whole| longer.any(|text| whole.is_match(text))) {
                return Some(Text::unknown(self.script.place(), Why::Edit));
            }
            if index >= skipped {
                let text = self.text(replacement, Some(&groups));
                weight += text.weight();
                replacements.push((range, text));
            }
            if weight > limits::VALUE_BYTES {
                return Some(Text::unknown(self.script.place(), Why::Limit("a value's length")));
            }
        }
        (!replacements.is_empty()).then(|| self.line.spliced(replacements))
    }

    /// The text that a command puts in, marked as used at the place that it changes.
    fn text(&self, parts: &[Replacement], groups: Option<&Captures>) -> Text {
        let target =
            groups.map_or(self.line.place(), |groups| self.line.slice(groups.get_match().range()).place());
        let mut text = Text::default();
        for part in parts {
            match part {
                Replacement::Literal(range) => text.push(&self.script.slice(range.clone()).used_at(target)),
                Replacement::Escape(character) => text.push_glue(character),
                Replacement::Group(number) => {
                    let group = groups.and_then(|groups| groups.get(*number));
                    group.into_iter().for_each(|group| text.push(&self.line.slice(group.range())));
                }
            }
        }
        text
    }
}
