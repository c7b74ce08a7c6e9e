//! Make: its variables, and each target's recipe after those of its prerequisites.

use std::collections::{HashMap, HashSet};

use super::run::{self, Run};
use super::shell::Shell;
use super::{Setup, has_extension};
use crate::limits;
use crate::source::{Source, Text, Why};
use crate::syntax::group_length;
use crate::syntax::make::{self, Line, Operator};
use crate::workspace::Workspace;

const MOST_TARGETS: usize = 200;

/// Each target that no other needs is an entry point of its own.
pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    let name = source.file_name();
    if !["Makefile", "makefile", "GNUmakefile"].contains(&name) && !has_extension(name, &["mk"]) {
        return None;
    }
    let goals = std::cell::RefCell::new(Vec::new());
    let read = run::follow(workspace, source.id, |run| {
        *goals.borrow_mut() = Makefile::read(run, &source.whole()).goals()
    });
    let make = |goal: String| {
        run::follow(workspace, source.id, |run| {
            Makefile::read(run, &source.whole()).make(run, &goal, &mut HashSet::new())
        })
    };
    Some(goals.into_inner().into_iter().take(MOST_TARGETS).map(make).chain([read]).collect())
}

#[derive(Clone)]
struct Variable {
    value: Text,
    is_expanded: bool,
}

#[derive(Default)]
struct Rule {
    targets: Vec<String>,
    prerequisites: Vec<String>,
    recipe: Vec<Text>,
}

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, Variable>,
    exported: HashSet<String>,
    exports_all: bool,
    rules: Vec<Rule>,
}

impl Makefile {
    fn read(run: &mut Run, text: &Text) -> Self {
        let mut makefile = Self::default();
        makefile.add(run, text);
        makefile
    }

    fn add(&mut self, run: &mut Run, text: &Text) {
        // Whether each enclosing condition holds, where that is known.
        let mut conditions: Vec<Option<bool>> = Vec::new();
        for line in make::parse(text) {
            match line {
                Line::If { keyword, test } => conditions.push(self.holds(run, keyword, &text.part(test))),
                Line::Else => {
                    conditions.last_mut().into_iter().for_each(|last| *last = last.map(|holds| !holds))
                }
                Line::EndIf => drop(conditions.pop()),
                _ if conditions.contains(&Some(false)) || !run.spend(1, || text.place()) => {}
                Line::Assignment { name, operator, value, is_exported } => {
                    let doubt = conditions
                        .contains(&None)
                        .then(|| Text::unknown(text.part(value).place(), Why::Branch));
                    self.assign(run, name, operator, doubt.unwrap_or_else(|| joined(&text.part(value))));
                    self.exported.extend(is_exported.then(|| name.to_owned()));
                }
                Line::Export("") => self.exports_all = true,
                Line::Export(names) => self.exported.extend(names.split_whitespace().map(str::to_owned)),
                Line::Include(paths) => self.include(run, &text.part(paths)),
                Line::Rule { targets, prerequisites } => {
                    let [targets, prerequisites] = [targets, prerequisites].map(|names| {
                        self.expand(run, &text.part(names)).split_whitespace().map(str::to_owned).collect()
                    });
                    self.rules.push(Rule { targets, prerequisites, recipe: Vec::new() });
                }
                Line::Recipe(command) => {
                    self.rules.last_mut().into_iter().for_each(|rule| rule.recipe.push(text.part(command)))
                }
            }
        }
    }

    fn include(&mut self, run: &mut Run, paths: &Text) {
        let paths = self.expand(run, paths);
        run.depth += limits::DEPTH / 8;
        for path in paths.split_whitespace().filter(|_| run.spend(100, || paths.place())).collect::<Vec<_>>()
        {
            let file = run.read(run.entry.folder(), &paths.part(path));
            run.use_up(&file);
            self.add(run, &file.text);
        }
        run.depth -= limits::DEPTH / 8;
    }

    fn assign(&mut self, run: &mut Run, name: &str, operator: Operator, value: Text) {
        let old = self.variables.get(name).cloned();
        let is_expanded = operator == Operator::Simple
            || (operator == Operator::Append && old.as_ref().is_some_and(|old| old.is_expanded));
        let value = if is_expanded { self.expand(run, &value) } else { value };
        let value = match (operator, old) {
            (Operator::Default, Some(_)) => return,
            (Operator::Append, Some(old)) => Text::join([&old.value, &value], " "),
            (Operator::Shell, _) => Text::unknown(value.place(), Why::Command),
            _ => value,
        };
        self.variables.insert(name.to_owned(), Variable { value, is_expanded });
    }

    fn holds(&self, run: &mut Run, keyword: &str, test: &Text) -> Option<bool> {
        let holds = if keyword.ends_with("def") {
            self.variables.contains_key(test.as_str())
        } else {
            let (left, right) = test.strip_prefix('(')?.strip_suffix(')')?.rsplit_once(',')?;
            let [left, right] = [left, right].map(|side| self.expand(run, &test.part(side.trim())));
            left.known()? == right.known()?
        };
        Some(holds != keyword.starts_with("ifn"))
    }

    fn expand(&self, run: &mut Run, text: &Text) -> Text {
        let (mut replacements, mut at) = (Vec::new(), 0);
        while let Some(start) = text[at..].find('$').map(|found| at + found) {
            let after = &text[start + 1..];
            let length = match after.chars().next() {
                Some('(') => group_length(after, '(', ')'),
                Some('{') => group_length(after, '{', '}'),
                other => other.map_or(0, char::len_utf8),
            };
            at = start + 1 + length;
            let name = after[..length]
                .strip_prefix(['(', '{'])
                .map_or(&after[..length], |inner| inner.strip_suffix([')', '}']).unwrap_or(inner));
            replacements.push((start..at, self.reference(run, &text.part(name), &text.slice(start..at))));
        }
        run.bounded(text.spliced(replacements), || text.place())
    }

    fn reference(&self, run: &mut Run, name: &Text, written: &Text) -> Text {
        let at = written.place();
        if run.depth >= limits::DEPTH || !run.spend(1, || at) {
            return Text::unknown(at, Why::Limit("nesting"));
        }
        run.depth += 1;
        let name = if name.len() > 1 { self.expand(run, name) } else { name.clone() };
        let value = match (name.split_once(' '), self.variables.get(name.as_str())) {
            (_, Some(Variable { value, is_expanded: true })) => value.clone().used_at(at),
            (_, Some(Variable { value, .. })) => self.expand(run, value).used_at(at),
            _ if name.as_str() == "$" => name,
            _ if ["CURDIR", "PWD"].contains(&name.as_str()) => {
                Text::computed(&run.entry.folder().to_string_lossy(), at)
            }
            (Some(("strip", value)), _) => name.part(value.trim()),
            (Some(("shell", command)), _) => Shell::new(run).output_of(&name.part(command)),
            (Some(_), _) => Text::unknown(at, Why::Unsupported),
            _ => Text::unknown(at, Why::Input),
        };
        run.depth -= 1;
        value
    }

    fn goals(&self) -> Vec<String> {
        let real =
            || self.rules.iter().filter(|rule| !rule.targets.iter().any(|target| target.starts_with('.')));
        let needed: HashSet<&String> = real().flat_map(|rule| &rule.prerequisites).collect();
        let targets =
            real().filter_map(|rule| rule.targets.first()).filter(|target| !needed.contains(target));
        itertools::Itertools::unique(targets).cloned().collect()
    }

    fn make(&self, run: &mut Run, target: &str, made: &mut HashSet<String>) {
        if made.len() > MOST_TARGETS || !made.insert(target.to_owned()) {
            return;
        }
        for rule in self.rules.iter().filter(|rule| rule.targets.iter().any(|own| own == target)) {
            rule.prerequisites.iter().for_each(|prerequisite| self.make(run, prerequisite, made));
            let names =
                self.variables.keys().filter(|name| self.exports_all || self.exported.contains(*name));
            let environment: Vec<(String, Text)> =
                names.map(|name| (name.clone(), self.expand(run, &self.variables[name].value))).collect();
            let mut commands: Vec<Text> = Vec::new();
            for command in &rule.recipe {
                let command = command.part(command.trim_start_matches(['@', '-', '+', ' ', '\t']));
                let own_target = command.match_indices("$@").map(|(at, _)| (at..at + 2, Text::glue(target)));
                commands.push(self.expand(run, &command.spliced(own_target)));
            }
            if self.rules.iter().any(|rule| rule.targets == [".ONESHELL"]) {
                commands = vec![Text::join(&commands, "\n")];
            }
            commands
                .iter()
                .for_each(|command| Shell::new(run).exporting(environment.clone()).run_inline(command));
        }
    }
}

/// A value on one line: each continuation, with the blanks around it, is one space.
fn joined(value: &Text) -> Text {
    let lines: Vec<Text> =
        value.lines().map(|line| value.part(line.trim().trim_end_matches('\\').trim_end())).collect();
    if value.contains("\\\n") || value.contains("\\\r\n") { Text::join(&lines, " ") } else { value.clone() }
}
