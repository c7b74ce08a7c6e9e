//! Where a command's input comes from, and where its output goes.

use std::rc::Rc;

use super::Shell;
use super::control::Flow;
use super::test::Truth;
use crate::resolve::disk::{self, Stream};
use crate::source::{Span, Text, Why};

impl Shell<'_, '_> {
    pub(super) fn take_input(&mut self) -> Option<Stream> {
        self.state.input.take().map(Rc::unwrap_or_clone)
    }

    pub(super) fn input_or_gap(&mut self, at: Span) -> Stream {
        self.take_input().unwrap_or_else(|| Stream::unchanged(Text::unknown(at, Why::Input)))
    }

    pub(super) fn print(&mut self, stream: &Stream) {
        if let Some(output) = self.state.output.as_mut().map(Rc::make_mut) {
            output.push(stream);
            if output.text.weight() > crate::limits::VALUE_BYTES {
                output.text = Text::unknown(stream.text.place(), Why::Limit("a value's length"));
            }
            self.run.spend(stream.text.weight() / 1024, || stream.text.place());
        }
    }

    pub(super) fn print_line(&mut self, text: &Text) {
        self.print(&text.with_line_end().into());
    }

    pub(super) fn write(&mut self, path: &Text, content: Stream, appends: bool) {
        let path = disk::path_in(&self.state.folder, path);
        if appends { self.run.append(path, &content) } else { self.run.write(path, content) }
    }

    /// Runs commands with their output going to a stream of its own.
    pub(super) fn collected(&mut self, commands: impl FnOnce(&mut Self) -> Flow) -> (Flow, Stream) {
        let outer = self.state.output.replace(Rc::default());
        let pending = self.pending.len();
        let flow = commands(self);
        // An arm that has left is no longer writing here.
        self.pending[pending..].iter_mut().for_each(|left| left.state.output.clone_from(&outer));
        (flow, Rc::unwrap_or_clone(std::mem::replace(&mut self.state.output, outer).unwrap_or_default()))
    }

    /// `$( … )`
    pub(super) fn captured(&mut self, commands: impl FnOnce(&mut Self)) -> Text {
        let (_, output) = self.collected(|shell| {
            shell.isolated(|shell| {
                commands(shell);
                Flow::Next(Truth::Yes)
            })
        });
        output.text.slice(0..output.text.trim_end_matches(['\n', '\r']).len())
    }
}
