//! Make: its variables, and each target's recipe after those of its prerequisites.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::run::{self, Run};
use super::shell::Shell;
use super::{Setup, has_extension};
use crate::limits;
use crate::source::{Source, Span, Text, Why};
use crate::syntax::group_length;
use crate::syntax::make::{self, Assignment, Line, Operator};
use crate::workspace::Workspace;

const MOST_TARGETS: usize = 200;

/// Each target that no other needs is an entry point of its own.
pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    let name = source.file_name();
    if !["Makefile", "makefile", "GNUmakefile"].contains(&name) && !has_extension(name, &["mk"]) {
        return None;
    }
    let goals = RefCell::new(Vec::new());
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
    overrides: bool,
}

/// An assignment whose name is expanded.
#[derive(Clone)]
struct Setting {
    name: String,
    operator: Operator,
    value: Text,
    overrides: bool,
}

/// One `if` … `endif`. `None` is what cannot be told.
struct Conditional {
    is_taken: Option<bool>,
    /// Whether this arm or an earlier one is taken.
    is_settled: Option<bool>,
}

impl Conditional {
    fn next_arm(&mut self, holds: Option<bool>) {
        (self.is_taken, self.is_settled) = match (self.is_settled, holds) {
            (Some(true), _) | (_, Some(false)) => (Some(false), self.is_settled),
            (Some(false), _) => (holds, holds),
            (None, _) => (None, holds),
        };
    }
}

#[derive(Clone, Default)]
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
    target_settings: HashMap<String, Vec<Setting>>,
    /// The variables that are being expanded.
    expanding: RefCell<Vec<String>>,
}

impl Makefile {
    fn read(run: &mut Run, text: &Text) -> Self {
        let mut makefile = Self::default();
        makefile.add(run, text);
        makefile
    }

    fn add(&mut self, run: &mut Run, text: &Text) {
        let mut conditionals: Vec<Conditional> = Vec::new();
        for line in make::parse(text) {
            let is_any = |state| conditionals.iter().any(|conditional| conditional.is_taken == state);
            let (is_skipped, is_in_doubt) = (is_any(Some(false)), is_any(None));
            match line {
                _ if !run.spend(1 + conditionals.len() / 8, || text.place()) => return,
                Line::If { keyword, test } => {
                    let holds = self.holds(run, keyword, &text.part(test));
                    conditionals.push(Conditional { is_taken: holds, is_settled: holds });
                }
                Line::Else(test) => {
                    let holds = test.map_or(Some(true), |(keyword, test)| {
                        self.holds(run, keyword, &text.part(test.trim()))
                    });
                    conditionals.last_mut().into_iter().for_each(|last| last.next_arm(holds));
                }
                Line::EndIf => drop(conditionals.pop()),
                _ if is_skipped => {}
                Line::Assignment(assignment) => {
                    let setting = self.setting(run, text, &assignment, is_in_doubt);
                    self.assign(run, setting);
                }
                Line::TargetAssignment { targets, assignment } => {
                    let mut setting = self.setting(run, text, &assignment, is_in_doubt);
                    if setting.operator == Operator::Simple {
                        setting.value = self.expand(run, &setting.value);
                    }
                    for target in self.expand(run, &text.part(targets)).split_whitespace() {
                        self.target_settings.entry(target.to_owned()).or_default().push(setting.clone());
                    }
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

    fn setting(&mut self, run: &mut Run, text: &Text, assignment: &Assignment, is_in_doubt: bool) -> Setting {
        let name = self.expand(run, &text.part(assignment.name)).to_string();
        self.exported.extend(assignment.is_exported.then(|| name.clone()));
        let value = text.part(assignment.value);
        let value = if is_in_doubt { Text::unknown(value.place(), Why::Branch) } else { joined(&value) };
        Setting { name, operator: assignment.operator, value, overrides: assignment.overrides }
    }

    fn assign(&mut self, run: &mut Run, Setting { name, operator, value, overrides }: Setting) {
        let old = self.variables.get(&name).cloned();
        if !overrides && old.as_ref().is_some_and(|old| old.overrides) {
            return;
        }
        let is_expanded = operator == Operator::Simple
            || (operator == Operator::Append && old.as_ref().is_some_and(|old| old.is_expanded));
        let value = if is_expanded { self.expand(run, &value) } else { value };
        let value = match (operator, old) {
            (Operator::Default, Some(_)) => return,
            (Operator::Append, Some(old)) if !old.value.is_empty() => Text::join([&old.value, &value], " "),
            (Operator::Shell, _) => Text::unknown(value.place(), Why::Command),
            _ => value,
        };
        self.variables.insert(name, Variable { value, is_expanded, overrides });
    }

    fn holds(&self, run: &mut Run, keyword: &str, test: &Text) -> Option<bool> {
        let holds = if keyword.ends_with("def") {
            self.variables
                .get(test.as_str())
                .map_or(Some(false), |own| (!own.value.is_gap()).then(|| !own.value.is_empty()))?
        } else {
            let (left, right) = match test.strip_prefix('"') {
                Some(quoted) => quoted.strip_suffix('"')?.split_once("\" \"")?,
                None => test.strip_prefix('(')?.strip_suffix(')')?.rsplit_once(',')?,
            };
            let [left, right] = [left, right].map(|side| self.expand(run, &test.part(side.trim())));
            left.known()? == right.known()?
        };
        Some(holds != keyword.starts_with("ifn"))
    }

    fn expand(&self, run: &mut Run, text: &Text) -> Text {
        let (mut replacements, mut at) = (Vec::new(), 0);
        let mut weight = 0;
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
            let value = self.reference(run, &text.part(name), &text.slice(start..at));
            weight += value.weight();
            replacements.push((start..at, value));
            if weight > limits::VALUE_BYTES {
                break;
            }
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
            (_, Some(variable)) => self.value(run, &name, variable, at).used_at(at),
            _ if name.as_str() == "$" => name,
            _ if ["CURDIR", "PWD"].contains(&name.as_str()) => {
                Text::computed(&run.entry.folder().to_string_lossy(), at)
            }
            (Some(("strip", value)), _) => name.part(value.trim()),
            (Some(("shell", command)), _) => Shell::new(run).output_of(&name.part(command)),
            _ if name.known().is_none() => name.derive(""),
            (Some(_), _) => Text::unknown(at, Why::Unsupported),
            _ if name.contains(':') => Text::unknown(at, Why::Unsupported),
            _ => Text::unknown(at, Why::Input),
        };
        run.depth -= 1;
        value
    }

    fn value(&self, run: &mut Run, name: &str, variable: &Variable, at: Span) -> Text {
        if variable.is_expanded {
            return variable.value.clone();
        }
        if self.expanding.borrow().iter().any(|own| own == name) {
            return Text::unknown(at, Why::Limit("recursion"));
        }
        self.expanding.borrow_mut().push(name.to_owned());
        let value = self.expand(run, &variable.value);
        self.expanding.borrow_mut().pop();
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

    fn make(&mut self, run: &mut Run, target: &str, made: &mut HashSet<String>) {
        if made.len() > MOST_TARGETS || !made.insert(target.to_owned()) {
            return;
        }
        let settings = self.target_settings.get(target).cloned().unwrap_or_default();
        let outer = (!settings.is_empty()).then(|| self.variables.clone());
        for setting in settings {
            // A target's own value also hides one that was set with `override`.
            self.assign(run, Setting { overrides: true, ..setting });
        }
        let is_own = |rule: &&Rule| rule.targets.iter().any(|own| own == target);
        let rules: Vec<Rule> = self.rules.iter().filter(is_own).cloned().collect();
        rules.iter().flat_map(|rule| &rule.prerequisites).for_each(|needed| self.make(run, needed, made));
        let name = Variable { value: Text::glue(target), is_expanded: true, overrides: false };
        self.variables.insert("@".to_owned(), name);
        rules.iter().for_each(|rule| self.run_recipe(run, &rule.recipe));
        outer.into_iter().for_each(|outer| self.variables = outer);
    }

    fn run_recipe(&self, run: &mut Run, recipe: &[Text]) {
        let exported =
            self.variables.iter().filter(|(name, _)| self.exports_all || self.exported.contains(*name));
        let environment: Vec<(String, Text)> = exported
            .map(|(name, variable)| (name.clone(), self.value(run, name, variable, variable.value.place())))
            .collect();
        let unprefixed =
            |command: &Text| command.part(command.trim_start_matches(['@', '-', '+', ' ', '\t']));
        let mut commands: Vec<Text> =
            recipe.iter().map(|command| self.expand(run, &unprefixed(command))).collect();
        if self.rules.iter().any(|rule| rule.targets == [".ONESHELL"]) {
            commands = vec![Text::join(&commands, "\n")];
        }
        for command in commands {
            Shell::new(run).exporting(environment.clone()).run_inline(&command);
        }
    }
}

/// A value on one line: each continuation, with the blanks around it, is one space.
fn joined(value: &Text) -> Text {
    let lines: Vec<Text> =
        value.lines().map(|line| value.part(line.trim().trim_end_matches('\\').trim_end())).collect();
    if value.contains("\\\n") || value.contains("\\\r\n") { Text::join(&lines, " ") } else { value.clone() }
}
