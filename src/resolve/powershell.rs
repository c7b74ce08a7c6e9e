//! Fills a PowerShell script's variables into its commands.

use std::collections::HashMap;

use super::run::{self, Run};
use super::{Setup, has_extension};
use crate::document::{self, Content};
use crate::source::{Source, Text, Why};
use crate::syntax::powershell::{self, Argument, Assigned, Part, Statement};
use crate::tree::Node;
use crate::workspace::Workspace;

const MOST_SPLATTED: usize = 64;

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    let first_line = source.text.lines().next().unwrap_or_default();
    let is_script = has_extension(source.file_name(), &["ps1", "psm1"])
        || (first_line.starts_with("#!") && first_line.contains("pwsh"));
    is_script.then(|| vec![run::follow(workspace, source.id, |run| run_script(run, &source.whole()))])
}

pub fn run_script(run: &mut Run, script: &Text) {
    let mut session = Session {
        run,
        script,
        variables: HashMap::new(),
        environment: HashMap::new(),
        tables: HashMap::new(),
    };
    for statement in powershell::parse(script) {
        match statement {
            Statement::Command(arguments) => session.command(&arguments),
            Statement::Assignment { name, is_environment, value } => {
                session.assign(name, is_environment, &value)
            }
        }
    }
    let Session { run, environment, .. } = session;
    let mut variables = Node::empty_map(script.place());
    for (name, value) in &environment {
        let value = Node::of_text(run.sources, value);
        *variables.child_mut(name, value.span) = value.clone();
    }
    if !environment.is_empty() {
        run.give(Content::Environment(variables), script.place());
    }
}

struct Session<'r, 'a> {
    run: &'r mut Run<'a>,
    script: &'r Text,
    variables: HashMap<String, Text>,
    environment: HashMap<String, Text>,
    /// Hash tables and arrays, as the arguments that splatting them gives: whether each is a name, and its text.
    tables: HashMap<String, Vec<(bool, Text)>>,
}

impl Session<'_, '_> {
    fn expand(&mut self, argument: &Argument) -> (bool, Text) {
        let place = |range: &std::ops::Range<usize>| self.script.slice(range.clone()).place();
        let mut text = Text::default();
        if let Some(dash) = self.script[argument.range.clone()].chars().next().filter(|_| argument.is_name) {
            let written = self.script.slice(argument.range.start..argument.range.start + dash.len_utf8());
            text = if dash == '-' { written } else { written.derive("-") };
        }
        for part in &argument.parts {
            text.push(&match part {
                Part::Literal(range) if range.is_empty() && !text.is_empty() => continue,
                Part::Literal(range) => self.script.slice(range.clone()),
                Part::Variable(name, range) => match self.variables.get(&name.to_lowercase()) {
                    Some(value) => value.clone().used_at(place(range)),
                    None => Text::unknown(place(range), Why::Input),
                },
                Part::Opaque(range) => Text::unknown(place(range), Why::Command),
            });
        }
        (argument.is_name, self.run.bounded(text, || place(&argument.range)))
    }

    fn assign(&mut self, name: &str, is_environment: bool, value: &Assigned) {
        let unknown = Text::unknown(self.script.part(name).place(), Why::Unsupported);
        let value = match value {
            Assigned::String(argument) => self.expand(argument).1,
            Assigned::Table(arguments) | Assigned::Array(arguments) => {
                let mut table: Vec<_> =
                    arguments.iter().take(MOST_SPLATTED).map(|argument| self.expand(argument)).collect();
                // More may be added to an array later.
                table.extend(matches!(value, Assigned::Array(_)).then_some((false, unknown)));
                return drop(self.tables.insert(name.to_lowercase(), table));
            }
            Assigned::Other => unknown.clone(),
        };
        let (scope, name) = match is_environment {
            true => (&mut self.environment, name.to_uppercase()),
            false => (&mut self.variables, name.to_lowercase()),
        };
        // Blocks are not followed, so a second, different value may stand in another branch.
        let is_changed = scope.get(&name).is_some_and(|earlier| *earlier != value);
        scope.insert(name, if is_changed { unknown } else { value });
    }

    fn command(&mut self, arguments: &[Argument]) {
        let mut expanded = Vec::new();
        for argument in arguments {
            match argument.parts.as_slice() {
                [Part::Variable(name, _)] if let Some(table) = self.tables.get(&name.to_lowercase()) => {
                    expanded.extend(table.iter().cloned());
                }
                _ => expanded.push(self.expand(argument)),
            }
        }
        let (are_names, texts): (Vec<bool>, Vec<Text>) = expanded.into_iter().unzip();
        let is_of_interest =
            |text: &Text| ["kube", ".ps1"].iter().any(|sign| text.to_lowercase().contains(sign));
        if texts.iter().any(is_of_interest) && self.run.spend(1, || texts[0].place()) {
            let words = self.run.words(&texts);
            let at = words[0].span;
            let argument = |(word, is_name)| document::Argument { word, is_name };
            self.run.give(Content::PowerShell(words.into_iter().zip(are_names).map(argument).collect()), at);
        }
    }
}
