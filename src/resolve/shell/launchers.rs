//! Programs that run other commands: `sudo`, `ssh`, `bash -c`, a script by its path.

use std::path::PathBuf;
use std::rc::Rc;

use super::control::Flow;
use super::programs::CLUSTER_PROGRAMS;
use super::state::{State, Variable};
use super::test::Truth;
use super::{Shell, has_keyword, is_script};
use crate::document::program_name;
use crate::source::{Span, Text};
use crate::syntax::flags::Options;
use crate::syntax::is_name;

const SHELLS: [&str; 4] = ["bash", "sh", "zsh", "dash"];
/// Programs that run the rest of the line, each with its options that take a value and its own operands.
const PREFIXES: [(&str, &[&str], usize); 11] = [
    ("sudo", &["u", "g", "p", "D"], 0),
    ("doas", &["u"], 0),
    ("env", &["u", "C"], 0),
    ("time", &[], 0),
    ("nohup", &[], 0),
    ("exec", &[], 0),
    ("command", &[], 0),
    ("RUN", &[], 0),
    ("sshpass", &["p", "f"], 0),
    ("timeout", &["s", "k"], 1),
    ("chroot", &[], 1),
];
const SSH_VALUED: [&str; 13] = ["i", "o", "p", "l", "F", "J", "L", "R", "D", "b", "c", "E", "S"];
/// Programs that run a command on another machine, or as another user, after arguments of their own.
const REMOTES: [&str; 11] = [
    "su",
    "runuser",
    "retry",
    "nsenter",
    "multipass",
    "vagrant",
    "lxc",
    "incus",
    "docker",
    "limactl",
    "gcloud",
];

const REMOTE_HOME: &str = "/home/remote";

impl Shell<'_, '_> {
    /// Tells whether this is such a program.
    pub(super) fn launch(&mut self, words: &[Text], at: Span) -> bool {
        let (name, arguments) = (program_name(&words[0]), &words[1..]);
        if let Some((_, valued, own)) = PREFIXES.iter().find(|(known, ..)| *known == name) {
            let options = Options::parse(arguments, valued, true);
            match options.operands.get(*own..).unwrap_or_default() {
                _ if name == "command" && options.has(&["v", "V"]) => return false,
                [] if options.has(&["i", "s"]) => self.run_input(),
                command => self.run_prefixed(command, at),
            }
        } else if SHELLS.contains(&name) {
            let options = Options::parse(arguments, &["o"], true);
            match options.operands.split_first() {
                Some((script, rest)) if options.has(&["c"]) => {
                    self.child(script, None, rest.get(1..).unwrap_or_default(), true)
                }
                Some((path, rest)) if !options.has(&["s"]) && path.as_str() != "-" => {
                    return self.run_file(path, rest, true);
                }
                _ => self
                    .take_input()
                    .into_iter()
                    .for_each(|script| self.run_stream(&script, None, &options.operands)),
            }
        } else if name == "ssh" {
            let after_host = Options::parse(arguments, &SSH_VALUED, true).operands;
            self.run_remote(
                &Options::parse(after_host.get(1..).unwrap_or_default(), &SSH_VALUED, true).operands,
                at,
            );
        } else if REMOTES.contains(&name) || words[0].is_gap() {
            return self.run_remote_guess(arguments, at);
        } else {
            return words[0].contains(['/', '.']) && self.run_file(&words[0], arguments, false);
        }
        true
    }

    /// The command after `sudo` or `env`, with the variables that are set before it.
    fn run_prefixed(&mut self, words: &[Text], at: Span) {
        let assignment = |word: &Text| {
            word.split_once('=')
                .filter(|(name, _)| is_name(name))
                .map(|(name, value)| (name.to_owned(), word.part(value)))
        };
        let environment: Vec<_> = words.iter().map_while(assignment).collect();
        self.isolated(|shell| {
            for (name, value) in &environment {
                shell.state.set(name, value.clone());
                shell.state.export(name);
            }
            shell.execute(&words[environment.len()..], at)
        });
    }

    /// `ssh` joins its words, and a shell on the other side splits them again.
    fn run_remote(&mut self, words: &[Text], at: Span) {
        // Options from a variable that is unknown may have hidden the host.
        match words.iter().position(|word| !word.is_gap() && !word.contains('@') || word.contains(' ')) {
            Some(start) => {
                // What it writes there must not replace this host's file of the same name.
                let folder = std::mem::replace(&mut self.state.folder, REMOTE_HOME.into());
                self.child(&Text::join(&words[start..], " "), None, &[], false);
                self.state.folder = folder;
            }
            None if self.state.input.is_some() => self.run_input(),
            None => self.unknown_program(&[], at),
        }
    }

    /// Where we do not know a program's own arguments, the command begins at the first word that we do know.
    fn run_remote_guess(&mut self, words: &[Text], at: Span) -> bool {
        let is_known = |name: &str| {
            CLUSTER_PROGRAMS.contains(&name) || SHELLS.contains(&name) || ["sudo", "ssh"].contains(&name)
        };
        let is_quoting = |word: &&Text| {
            ["echo", "grep", "install", "hold", "remove", "pull", "rm", "enable", "restart"]
                .contains(&word.as_str())
        };
        let own = words.iter().take_while(|word| !is_quoting(word));
        match own
            .enumerate()
            .find(|(_, word)| is_known(program_name(word)) || (word.contains(' ') && has_keyword(word)))
        {
            Some((_, line)) if line.contains(' ') => self.child(line, None, &[], false),
            Some((start, _)) => drop(self.isolated(|shell| shell.execute(&words[start..], at))),
            None if self.state.input.as_ref().is_some_and(|input| input.text.contains("kubeadm ")) => {
                self.run_input()
            }
            None => return false,
        }
        true
    }

    fn run_input(&mut self) {
        self.take_input().into_iter().for_each(|script| self.run_stream(&script, None, &[]));
    }

    fn run_file(&mut self, path: &Text, arguments: &[Text], is_for_shell: bool) -> bool {
        let Some(found) = self.run.locate(&self.state.folder, path) else { return false };
        let file = self.run.read(&self.state.folder, path);
        let is_ours = !file.text.is_gap() && (is_for_shell || is_script(path, &file.text));
        is_ours.then(|| self.run_stream(&file, Some(found), arguments)).is_some()
    }

    fn run_stream(
        &mut self,
        script: &crate::resolve::disk::Stream,
        path: Option<PathBuf>,
        arguments: &[Text],
    ) {
        self.run.use_up(script);
        self.child(&script.text, path, arguments, true);
    }

    /// Runs text in a new shell, which has only the exported variables, and on another host not even those.
    fn child(&mut self, text: &Text, path: Option<PathBuf>, arguments: &[Text], inherits: bool) {
        let name = path.as_ref().map(|path| path.display().to_string());
        if self.frames.iter().any(|frame| Some(&frame.name) == name.as_ref()) {
            return;
        }
        let is_inherited = |(_, variable): &(&String, &Rc<Variable>)| inherits && variable.is_exported;
        let variables = self
            .state
            .variables
            .iter()
            .filter(is_inherited)
            .map(|(name, variable)| (name.clone(), variable.clone()))
            .collect();
        let main = path.clone().or_else(|| self.main.clone());
        let outer = (std::mem::take(&mut self.functions), std::mem::replace(&mut self.main, main));
        let hostname = self.hostname.take_if(|_| !inherits);
        self.isolated(|shell| {
            shell.state = State {
                variables: Rc::new(variables),
                arguments: Some(Rc::from(arguments)),
                exports_all: false,
                ..shell.state.clone()
            };
            shell.enter(name.unwrap_or_default());
            shell.evaluate(text, path);
            shell.frames.pop();
            Flow::Next(Truth::Likely)
        });
        (self.functions, self.main) = outer;
        self.hostname = hostname.or(self.hostname.take());
    }
}
