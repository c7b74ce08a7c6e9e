//! Evaluates shell scripts without running anything.
//!
//! A script is taken as it runs with no arguments and an empty environment, so its defaults hold. What it
//! would get from either is unknown, and so is the output of every program that is not modelled here.

mod arithmetic;
mod braces;
mod builtins;
mod control;
mod expand;
mod files;
mod filters;
mod launchers;
mod parameter;
mod pattern;
mod programs;
mod state;
mod test;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::{self, Stream};
use super::run::{self, Run};
use super::{Setup, has_extension, template};
use crate::document::{Content, Document};
use crate::source::{Source, Span, Text, Why};
use crate::syntax::shell::{self as syntax, Assignment, Command, Kind, List, Range, Redirection, Word};
use crate::syntax::template::Dollars;
use crate::tree::Node;
use crate::workspace::Workspace;
use control::{Flow, Pending};
use state::{State, Variable};
use test::Truth;

/// Text that holds none of these gives no document, unless it leads to other text.
const KEYWORDS: &[&str] = &[
    "kubeadm",
    "kube-vip",
    "vrrp_instance",
    "default_backend",
    "helm ",
    "cilium",
    "calico",
    "flannel",
    "kubectl",
    "KUBELET_",
    "kubelet ",
    "kube-proxy ",
    "kube-apiserver ",
    "kube-controller-manager ",
    "apiVersion:",
];
const TEMPLATE_EXTENSIONS: [&str; 5] = ["j2", "jinja", "erb", "tftpl", "tmpl"];

pub fn has_keyword(text: &str) -> bool {
    KEYWORDS.iter().any(|keyword| text.contains(keyword))
}

fn is_kubelet_variable(name: &str) -> bool {
    name.starts_with("KUBELET_")
}

fn is_script(name: &str, text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    has_extension(name, &["sh", "bash"]) || (first_line.starts_with("#!") && first_line.contains("sh"))
}

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    is_script(source.file_name(), &source.text).then_some(())?;
    let is_template =
        has_extension(source.file_name(), &TEMPLATE_EXTENSIONS) || source.text.contains("{% if");
    let text =
        if is_template { template::outline(&source.whole(), Dollars::AreText).text } else { source.whole() };
    let evaluate = |run: &mut Run| {
        let path = run.entry.absolute.clone();
        Shell::new(run).run_script(&text, Some(path));
    };
    Some(vec![run::follow(workspace, source.id, evaluate)])
}

/// Text as one word of a command.
pub fn quoted(text: &Text) -> Text {
    let escaped = text.spliced(text.match_indices('\'').map(|(at, _)| (at..at + 1, Text::glue("'\\''"))));
    escaped.between("'", "'")
}

/// A script's text, which its tree's ranges point into.
struct Script {
    text: Text,
    path: Option<PathBuf>,
}

#[derive(Clone)]
struct Function {
    script: Rc<Script>,
    body: Rc<Command>,
}

pub struct Shell<'r, 'a> {
    run: &'r mut Run<'a>,
    state: State,
    script: Rc<Script>,
    /// The script that `$0` names.
    main: Option<PathBuf>,
    functions: BTreeMap<String, Function>,
    called: HashSet<String>,
    /// Whether a command that the script's arguments name was run, which may have been any function.
    has_dispatched: bool,
    hostname: Option<Text>,
    /// The functions and files that are running, each with the variables that it began with.
    frames: Vec<Frame>,
    /// Arms of undecided branches that have left their loop or function early.
    pending: Vec<Pending>,
}

struct Frame {
    name: String,
    variables: state::Variables,
    /// What its `local`s hide.
    hidden: Vec<(String, Option<Rc<Variable>>)>,
}

impl<'r, 'a> Shell<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self {
            state: State::in_folder(run.entry.folder()),
            run,
            script: Rc::new(Script { text: Text::default(), path: None }),
            main: None,
            functions: BTreeMap::new(),
            called: HashSet::new(),
            has_dispatched: false,
            hostname: None,
            frames: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub fn exporting(mut self, environment: impl IntoIterator<Item = (String, Text)>) -> Self {
        for (name, value) in environment {
            self.state.set(&name, value);
            self.state.export(&name);
        }
        self
    }

    /// A shell that starts in `folder`, on a machine whose name may be known.
    pub fn on_machine(mut self, hostname: Option<Text>, folder: &Path) -> Self {
        self.state.folder = folder.to_owned();
        Self { hostname, ..self }
    }

    /// Runs a script whose caller is in view. `prelude` sets its arguments and its environment.
    pub fn run_with_prelude(&mut self, prelude: &Text, script: &Text, path: Option<PathBuf>) {
        self.evaluate(prelude, None);
        self.run_main(script, path);
        self.give_environment(is_kubelet_variable);
    }

    fn run_main(&mut self, script: &Text, path: Option<PathBuf>) {
        self.main.clone_from(&path);
        self.enter(path.as_ref().map_or_else(String::new, |path| path.display().to_string()));
        self.evaluate(script, path);
    }

    /// Runs commands that are one step of something longer.
    pub fn run_inline(&mut self, text: &Text) {
        self.evaluate(text, None);
        self.give_environment(is_kubelet_variable);
    }

    /// Runs a whole script, and then whatever of it nothing has reached.
    pub fn run_script(&mut self, text: &Text, path: Option<PathBuf>) {
        self.run_main(text, path);
        // They may be called by a name that the caller gives, or from a script that we cannot see.
        for (name, function) in self.functions.clone() {
            let is_reachable = self.has_dispatched || function.script.path == self.main;
            if is_reachable && !self.called.contains(&name) && self.is_worth_calling(&function) {
                self.isolated(|shell| shell.call(&name, &function, None));
            }
        }
        self.run_written_scripts();
        self.give_environment(is_kubelet_variable);
    }

    /// Whether a function that nothing called has anything of ours, other than a second `kubeadm init`.
    fn is_worth_calling(&self, function: &Function) -> bool {
        let body = &function.script.text[function.body.range.clone()];

        has_keyword(body) && (self.has_dispatched || !self.run.setup.documents.iter().any(Document::is_init))
    }

    /// Notes a command whose name is `$1`, `$@` or the like, of arguments that are not known.
    fn note_dispatch(&mut self, name: &Text) {
        let is_argument = |(at, why): (Span, Why)| {
            let spelling = self.run.sources.text(at);
            let parameter = spelling.trim_start_matches(['"', '$', '{']);
            why == Why::Input && parameter.starts_with(|c: char| c.is_ascii_digit() || "@*".contains(c))
        };
        self.has_dispatched |= name.is_gap() && name.gaps().any(is_argument);
    }

    /// Runs each script that was written and not seen to run.
    pub fn run_written_scripts(&mut self) {
        for (path, file) in self.run.disk.final_files() {
            if !self.run.spent.contains(&path) && is_script(&path.to_string_lossy(), &file.text) {
                self.run.spent.insert(path.clone());
                self.run.use_up(&file);
                Shell::new(self.run).evaluate(&file.text, Some(path));
            }
        }
    }

    /// What commands print, without the last line end.
    pub fn output_of(&mut self, text: &Text) -> Text {
        self.captured(|shell| _ = shell.evaluate(text, None))
    }

    /// Makes a document of the variables that say something of the host.
    fn give_environment(&mut self, is_wanted: fn(&str) -> bool) {
        let mut variables: Option<Node> = None;
        for (name, value) in self.state.scalars().filter(|(name, _)| is_wanted(name)) {
            let value = template::blanked(value);
            let value = Node::of_text(self.run.sources, &value);
            *variables.get_or_insert(Node::empty_map(value.span)).child_mut(name, value.span) = value.clone();
        }
        if let Some(variables) = variables {
            let at = variables.span;
            self.run.give(Content::Environment(variables), at);
        }
    }

    /// Counts work, and tells whether to go on. Passing a limit is dear, so that it is not done over and over.
    fn afford(&mut self, steps: usize, at: impl Fn() -> Span) -> bool {
        let may_go_on = self.run.spend(steps, &at);
        if !may_go_on {
            self.run.spend(crate::limits::STEPS / 50, at);
        }
        may_go_on
    }

    fn enter(&mut self, name: String) {
        self.frames.push(Frame { name, variables: self.state.variables.clone(), hidden: Vec::new() });
    }

    /// Parses text, and runs it in this shell.
    fn evaluate(&mut self, text: &Text, path: Option<PathBuf>) -> Flow {
        if !self.run.spend(text.len() / 64, || text.place()) {
            return Flow::Exit;
        }
        let script = Rc::new(Script { text: text.clone(), path: path.or_else(|| self.script.path.clone()) });
        let outer = std::mem::replace(&mut self.script, script);
        let parsed = syntax::parse(text);
        if let Some(at) = parsed.too_deep_at {
            self.run.setup.cut_short.get_or_insert((text.slice(at..at).place(), Why::Limit("nesting")));
        }
        let flow = self.list(&parsed.commands);
        if !outer.text.is_empty() {
            self.script = outer;
        }
        flow
    }

    fn place(&self, range: &Range) -> Span {
        self.script.text.slice(range.clone()).place()
    }

    fn list(&mut self, list: &List) -> Flow {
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
    fn isolated(&mut self, commands: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (outer, pending) = (self.state.clone(), self.pending.len());
        let flow = commands(self);
        let flow = self.catch(pending, flow, |_| true);
        self.state = State { output: self.state.output.take(), ..outer };
        Flow::Next(if let Flow::Next(truth) = flow { truth } else { Truth::Maybe })
    }

    /// Runs commands with their output going to a stream of its own.
    fn collected(&mut self, commands: impl FnOnce(&mut Self) -> Flow) -> (Flow, Stream) {
        let outer = self.state.output.replace(Rc::default());
        let pending = self.pending.len();
        let flow = commands(self);
        // An arm that has left is no longer writing here.
        self.pending[pending..].iter_mut().for_each(|left| left.state.output.clone_from(&outer));
        (flow, Rc::unwrap_or_clone(std::mem::replace(&mut self.state.output, outer).unwrap_or_default()))
    }

    /// `$( … )`
    fn captured(&mut self, commands: impl FnOnce(&mut Self)) -> Text {
        let (_, output) = self.collected(|shell| {
            shell.isolated(|shell| {
                commands(shell);
                Flow::Next(Truth::Yes)
            })
        });
        output.text.slice(0..output.text.trim_end_matches(['\n', '\r']).len())
    }

    fn print(&mut self, stream: &Stream) {
        if let Some(output) = self.state.output.as_mut().map(Rc::make_mut) {
            output.push(stream);
            if output.text.weight() > crate::limits::VALUE_BYTES {
                output.text = Text::unknown(stream.text.place(), Why::Limit("a value's length"));
            }
            self.run.spend(stream.text.weight() / 1024, || stream.text.place());
        }
    }

    fn print_line(&mut self, text: &Text) {
        self.print(&text.with_line_end().into());
    }

    fn take_input(&mut self) -> Option<Stream> {
        self.state.input.take().map(Rc::unwrap_or_clone)
    }

    fn pipe(&mut self, commands: &[Command]) -> Flow {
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

    fn command(&mut self, command: &Command) -> Flow {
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

    fn write(&mut self, path: &Text, content: Stream, appends: bool) {
        let path = disk::path_in(&self.state.folder, path);
        if appends { self.run.append(path, &content) } else { self.run.write(path, content) }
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
        if syntax::DECLARERS.contains(&program.as_str()) {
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

    fn call(&mut self, name: &str, function: &Function, arguments: Option<&[Text]>) -> Flow {
        self.called.insert(name.to_owned());
        let outer = std::mem::replace(&mut self.script, function.script.clone());
        let at = self.place(&function.body.range);
        let flow = self.in_frame(name, Some(arguments), at, |shell| shell.command(&function.body));
        self.script = outer;
        flow
    }

    /// Runs a function or a sourced file, with new arguments if it is given any. `return` ends it.
    fn in_frame(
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
}
