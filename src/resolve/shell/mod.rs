//! Evaluates shell scripts without running anything.
//!
//! A script is taken as it runs with no arguments and an empty environment, so its defaults hold. What it
//! would get from either is unknown, and so is the output of every program that is not modelled here.

mod arithmetic;
mod braces;
mod builtins;
mod commands;
mod control;
mod expand;
mod files;
mod filters;
mod functions;
mod launchers;
mod parameter;
mod pattern;
mod programs;
mod state;
mod streams;
mod test;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::run::{self, Run};
use super::{Setup, has_extension, template};
use crate::document::Content;
use crate::source::{Source, Span, Text, Why};
use crate::syntax::shell::{self as syntax, Range};
use crate::syntax::template::Dollars;
use crate::tree::Node;
use crate::workspace::Workspace;
use control::{Flow, Pending};
use functions::{Frame, Function};
use state::State;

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
        self.call_uncalled();
        self.run_written_scripts();
        self.give_environment(is_kubelet_variable);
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
}
