//! Lists, pipes, subshells, and each command with its redirections.

use std::rc::Rc;

use super::Shell;
use super::control::Flow;
use super::functions::Function;
use super::state::State;
use super::test::Truth;
use crate::resolve::unparsed::{HARD_SPACES, Unparsed, speaks_of_cluster};
use crate::source::Text;
use crate::syntax::shell::{Assignment, Command, DECLARERS, Kind, List, Range, Redirection, Word};

impl Shell<'_, '_> {
    pub(super) fn list(&mut self, list: &List) -> Flow {
        self.run.depth += 1;
        let mut flow = Flow::Next(Truth::Yes);
        for chain in list {
            flow = self.chain(chain);
            if !matches!(flow, Flow::Next(_)) {
                break;
            }
        }
        self.run.depth -= 1;
        flow
    }

    /// Runs commands as a subshell does: only their output and their files last.
    pub(super) fn isolated(&mut self, commands: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (outer, pending) = (self.state.clone(), self.pending.len());
        let flow = commands(self);
        let flow = self.catch(pending, flow, |_| true);
        self.state = State { output: self.state.output.take(), ..outer };
        Flow::Next(if let Flow::Next(truth) = flow { truth } else { Truth::Maybe })
    }

    pub(super) fn pipe(&mut self, commands: &[Command]) -> Flow {
        let [first @ .., last] = commands else { return Flow::Next(Truth::Yes) };
        if first.is_empty() {
            return self.command(last);
        }
        let outer = self.state.input.clone();
        for command in first {
            let (_, output) = self.collected(|shell| shell.isolated(|shell| shell.command(command)));
            self.state.input = Some(Rc::new(output));
        }
        let flow = self.isolated(|shell| shell.command(last));
        self.state.input = outer;
        flow
    }

    pub(super) fn command(&mut self, command: &Command) -> Flow {
        let script = self.script.clone();
        if !self.afford(1, || script.text.slice(command.range.clone()).place()) {
            return Flow::Exit;
        }
        let (mut input, mut target) = (None, None);
        for redirection in &command.redirections {
            match redirection {
                Redirection::Input(path) => {
                    let path = self.string(path);
                    input = Some(self.run.read(&self.state.folder, &path));
                }
                Redirection::HereDocument(body) => input = body.get().map(|body| self.string(body).into()),
                Redirection::HereString(word) => input = Some(self.string(word).with_line_end().into()),
                Redirection::Output { path, appends } => target = Some(Some((self.string(path), *appends))),
                Redirection::OutputElsewhere => target = Some(None),
                Redirection::Other => {}
            }
        }
        let outer = input.map(|input| self.state.input.replace(Rc::new(input)));
        let flow = match target {
            None => self.kind(command),
            Some(target) => {
                let (flow, output) = self.collected(|shell| shell.kind(command));
                target.inspect(|(path, appends)| self.write(path, output, *appends));
                flow
            }
        };
        outer.into_iter().for_each(|outer| self.state.input = outer);
        flow
    }

    fn kind(&mut self, command: &Command) -> Flow {
        match &command.kind {
            Kind::Simple { assignments, words } => self.simple(assignments, words, &command.range),
            Kind::If { arms, otherwise } => self.conditional(arms, otherwise),
            Kind::For { name, items, body } => self.for_loop(name, items.as_deref(), body),
            Kind::Counted { header, body } => self.counted_loop(header, body),
            Kind::While { is_until, test, body } => self.while_loop(*is_until, test, body),
            Kind::Case { subject, arms } => self.case(subject, arms),
            Kind::Group(list) => self.list(list),
            Kind::Subshell(list) => self.isolated(|shell| shell.list(list)),
            Kind::Function { name, body } => {
                let function = Function { script: self.script.clone(), body: body.clone() };
                self.functions.insert(self.script.text[name.clone()].to_owned(), function);
                Flow::Next(Truth::Yes)
            }
            Kind::Test(words) => Flow::Next(self.extended_test(words)),
            Kind::Arithmetic(expression) => {
                let expression = self.string(expression);
                Flow::Next(self.arithmetic_test(&expression))
            }
        }
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], range: &Range) -> Flow {
        let arguments: Vec<Text> = words.iter().flat_map(|word| self.fields(word)).collect();
        let at = self.place(range);
        let Some(program) = arguments.first() else {
            assignments.iter().for_each(|assignment| self.assign(assignment));
            let has_command = self.script.text[range.clone()].contains(['(', '`']);
            return Flow::Next(if has_command { Truth::Likely } else { Truth::Yes });
        };
        if program.contains(HARD_SPACES) && arguments.iter().any(|word| speaks_of_cluster(word)) {
            self.run.setup.unparsed.insert(Unparsed::Command(program.place()));
        }
        if DECLARERS.contains(&program.as_str()) {
            return self.declare(&arguments, assignments);
        }
        // Assignments before a command hold for that command alone.
        let names: Vec<String> =
            assignments.iter().map(|own| self.script.text[own.name.clone()].to_owned()).collect();
        let outer: Vec<_> = names.iter().map(|name| self.state.variables.get(name).cloned()).collect();
        assignments.iter().for_each(|assignment| self.assign(assignment));
        names.iter().for_each(|name| self.state.export(name));
        let flow = match self.functions.get(program.as_str()).cloned() {
            Some(function) => self.call(program, &function, Some(&arguments[1..])),
            None => self.execute(&arguments, at),
        };
        names.into_iter().zip(outer).for_each(|(name, old)| self.state.restore(name, old));
        flow
    }
}
