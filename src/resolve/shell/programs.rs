//! Tells which model a program has, and hands the cluster's own tools their documents.

use super::Shell;
use super::control::Flow;
use super::test::Truth;
use crate::document::{Content, Usage, Word, program_name};
use crate::resolve::{helm, kubectl, kustomize};
use crate::source::{Span, Text, Why};
use crate::syntax::flags::Flags;

/// Programs whose command lines are documents.
pub const CLUSTER_PROGRAMS: [&str; 10] = [
    "kubeadm",
    "kubectl",
    "calicoctl",
    "helm",
    "cilium",
    "kustomize",
    "kubelet",
    "kube-proxy",
    "kube-apiserver",
    "kube-controller-manager",
];
/// They print nothing.
const QUIET: [&str; 8] = ["mkdir", "chmod", "chown", "sleep", "systemctl", "modprobe", "swapoff", "apt-mark"];
/// They are run to ask a question, so neither answer is more likely.
const QUESTIONS: [&str; 9] = ["grep", "egrep", "which", "type", "hash", "pgrep", "ping", "dpkg", "rpm"];

/// kubeadm's commands that take a configuration and make no cluster.
const SIDE_JOBS: [&str; 2] = ["images", "kubeconfig"];

/// Where `kube-vip manifest` starts. It is mostly run in a container, by one of several programs.
fn kube_vip_manifest(words: &[Text]) -> Option<usize> {
    let is_start =
        |pair: &[Text]| program_name(&pair[0]).starts_with("kube-vip") && pair[1].as_str() == "manifest";
    words.windows(2).position(is_start)
}

impl Shell<'_, '_> {
    /// Runs a command that is no function.
    pub(super) fn execute(&mut self, words: &[Text], at: Span) -> Flow {
        let Some((program, arguments)) = words.split_first() else { return Flow::Next(Truth::Yes) };
        if !self.run.spend(1, || at) {
            return Flow::Exit;
        }
        self.run.depth += 1;
        let flow =
            self.builtin(program, arguments, at).unwrap_or_else(|| Flow::Next(self.program(words, at)));
        self.run.depth -= 1;
        flow
    }

    fn program(&mut self, words: &[Text], at: Span) -> Truth {
        let (name, arguments) = (program_name(&words[0]), &words[1..]);
        if CLUSTER_PROGRAMS.contains(&name) {
            self.cluster_program(name, words, at);
        } else if name == "kind" && arguments.first().is_some_and(|verb| verb.as_str() == "create") {
            self.create_kind_cluster(arguments, at);
        } else if let Some(start) = kube_vip_manifest(words) {
            let words = self.run.words(&words[start..]);
            let span = words[0].span;
            self.run.give(Content::Command(words), span);
            self.unknown_program(&[], at);
        } else if let Some(own) = self.own_name(name, arguments) {
            self.print_line(&own);
        } else if !(QUIET.contains(&name)
            || self.file_program(name, arguments, at)
            || self.filter(name, arguments, at)
            || self.launch(words, at))
        {
            self.note_dispatch(&words[0]);
            self.unknown_program(arguments, at);
        }
        let asks = QUESTIONS.contains(&name)
            || arguments.iter().any(|word| ["get", "status", "is-active", "-v"].contains(&word.as_str()));
        if asks { Truth::Maybe } else { Truth::Likely }
    }

    /// What `hostname` prints. Whether it adds the domain without `-s` depends on the machine's image.
    fn own_name(&self, program: &str, arguments: &[Text]) -> Option<Text> {
        let own = self.hostname.as_ref().filter(|_| program == "hostname")?;
        match arguments {
            [] if !own.contains('.') => Some(own.clone()),
            [flag] if flag.as_str() == "-s" => Some(own.part(own.split('.').next()?)),
            _ => None,
        }
    }

    /// Its output is unknown, and may be made from its input or from the files that it names.
    pub(super) fn unknown_program(&mut self, arguments: &[Text], at: Span) {
        let mut output = self.take_input().unwrap_or_default();
        if self.state.output.is_some() {
            let paths = arguments.iter().filter(|word| word.contains('.') && !word.contains([' ', ':']));
            paths.take(8).for_each(|path| output.push(&self.run.read(&self.state.folder, path)));
            output.text = Text::unknown(at, Why::Command).with_line_end();
            self.print(&output);
        }
    }

    fn create_kind_cluster(&mut self, arguments: &[Text], at: Span) {
        let (words, input) = (self.run.words(arguments), self.take_input());
        if let Some(path) = Flags::parse(&words, at, &["retain"]).all(&["config"]).last() {
            let config = self.run.read_argument(&self.state.folder, path, input);
            self.run.apply(&config, Usage::Applied);
        }
    }

    /// A configuration that is written only for such a job, and has no networks, is of no cluster.
    fn side_job(&mut self, words: &[Word], at: Span) {
        for path in Flags::parse(words, at, &[]).all(&["config"]) {
            let config = self.run.read_argument(&self.state.folder, path, None);
            if config.files.is_empty() && !config.text.contains("networking") {
                self.run.use_up(&config);
            }
        }
    }

    fn cluster_program(&mut self, name: &str, arguments: &[Text], at: Span) {
        let (words, input, folder) =
            (self.run.words(arguments), self.take_input(), self.state.folder.clone());
        let mut output = None;
        match name {
            "kubeadm" if words.iter().any(|word| SIDE_JOBS.contains(&word.text.as_str())) => {
                self.side_job(&words, at)
            }
            "kubeadm" if words.iter().any(|word| word.text == "phase" || word.text == "config") => {}
            "kubeadm" => {
                let usage = words.iter().find_map(|word| match word.text.as_str() {
                    "init" => Some(Usage::InitConfig),
                    "join" => Some(Usage::Applied),
                    _ => None,
                });
                if usage.is_some() {
                    self.give_environment(|name| name.to_lowercase().ends_with("_proxy"));
                }
                let flags = Flags::parse(&words[1..], at, &[]);
                if let Some((usage, path)) = usage.zip(flags.all(&["config"]).last()) {
                    // To kubeadm, `-` is a file's name.
                    let config = self.run.read_argument(&folder, path, input.filter(|_| path.text != "-"));
                    self.run.apply(&config, usage);
                }
            }
            "kubectl" | "calicoctl" => output = kubectl::command(self.run, &folder, &words, input),
            "helm" | "cilium" => helm::command(self.run, &folder, &words, input),
            "kustomize" if arguments.get(1).is_some_and(|verb| verb.as_str() == "build") => {
                let path = arguments[2..]
                    .iter()
                    .find(|word| !word.starts_with('-'))
                    .cloned()
                    .unwrap_or_else(|| Text::glue("."));
                output = kustomize::print(self.run, &folder, &path);
            }
            _ => {}
        }
        let span = words[0].span;
        self.run.give(Content::Command(words), span);
        match output {
            Some(output) => self.print(&output),
            None => self.unknown_program(&[], at),
        }
    }
}
