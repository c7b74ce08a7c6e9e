//! Calls of functions and sourced files, and the functions that nothing calls.

use std::rc::Rc;

use super::control::Flow;
use super::state::{Variable, Variables};
use super::test::Truth;
use super::{Script, Shell, has_keyword};
use crate::document::Document;
use crate::source::{Span, Text, Why};
use crate::syntax::shell::Command;

#[derive(Clone)]
pub(super) struct Function {
    pub script: Rc<Script>,
    pub body: Rc<Command>,
}

pub(super) struct Frame {
    pub name: String,
    variables: Variables,
    /// What its `local`s hide.
    pub hidden: Vec<(String, Option<Rc<Variable>>)>,
}

impl Shell<'_, '_> {
    pub(super) fn enter(&mut self, name: String) {
        self.frames.push(Frame { name, variables: self.state.variables.clone(), hidden: Vec::new() });
    }

    pub(super) fn call(&mut self, name: &str, function: &Function, arguments: Option<&[Text]>) -> Flow {
        self.called.insert(name.to_owned());
        let outer = std::mem::replace(&mut self.script, function.script.clone());
        let at = self.place(&function.body.range);
        let flow = self.in_frame(name, Some(arguments), at, |shell| shell.command(&function.body));
        self.script = outer;
        flow
    }

    /// Runs a function or a sourced file, with new arguments if it is given any. `return` ends it.
    pub(super) fn in_frame(
        &mut self,
        name: &str,
        arguments: Option<Option<&[Text]>>,
        at: Span,
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if self.is_runaway(name, at) {
            return Flow::Next(Truth::Maybe);
        }
        let outer = arguments.map(|own| std::mem::replace(&mut self.state.arguments, own.map(Rc::from)));
        let pending = self.pending.len();
        self.enter(name.to_owned());
        let flow = body(self);
        let flow = self.catch(pending, flow, |left| matches!(left, Flow::Return(_)));
        for (name, old) in self.frames.pop().into_iter().flat_map(|frame| frame.hidden).rev() {
            self.state.restore(name, old);
        }
        outer.into_iter().for_each(|outer| self.state.arguments = outer);
        flow
    }

    /// Stops recursion that does not end. All that it has changed so far is then unknown.
    fn is_runaway(&mut self, name: &str, at: Span) -> bool {
        // Under an undecided branch, as when a question is asked again, no further round would tell more.
        let most = if self.run.is_in_doubt() { 1 } else { 6 };
        let mut own = self.frames.iter().filter(|frame| frame.name == name);
        let Some(first) = own.next().filter(|_| own.count() + 1 >= most) else { return false };
        let gap = Text::unknown(at, Why::Limit("recursion"));
        self.state.forget_changes(&first.variables.clone(), &gap);
        if !self.run.is_in_doubt() {
            self.run.setup.cut_short.get_or_insert((at, Why::Limit("recursion")));
        }
        self.print(&gap.into());
        true
    }

    /// They may be called by a name that the caller gives, or from a script that we cannot see.
    pub(super) fn call_uncalled(&mut self) {
        for (name, function) in self.functions.clone() {
            let is_reachable = self.has_dispatched || function.script.path == self.main;
            if is_reachable && !self.called.contains(&name) && self.is_worth_calling(&function) {
                self.isolated(|shell| shell.call(&name, &function, None));
            }
        }
    }

    /// Whether a function that nothing called has anything of ours, other than a second `kubeadm init`.
    fn is_worth_calling(&self, function: &Function) -> bool {
        let body = &function.script.text[function.body.range.clone()];

        has_keyword(body) && (self.has_dispatched || !self.run.setup.documents.iter().any(Document::is_init))
    }

    /// Notes a command whose name is `$1`, `$@` or the like, of arguments that are not known.
    pub(super) fn note_dispatch(&mut self, name: &Text) {
        let is_argument = |(at, why): (Span, Why)| {
            let spelling = self.run.sources.text(at);
            let parameter = spelling.trim_start_matches(['"', '$', '{']);
            why == Why::Input && parameter.starts_with(|c: char| c.is_ascii_digit() || "@*".contains(c))
        };
        self.has_dispatched |= name.is_gap() && name.gaps().any(is_argument);
    }
}
