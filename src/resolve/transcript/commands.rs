//! Finds the command lines in pasted text, with a prompt or without.

use crate::document::Told;
use crate::resolve::told;
use crate::source::{Sources, Text};
use crate::syntax::{is_name, prose};

/// How a line without a prompt shows that it is a command.
const STARTS: &[&str] = &[
    "kubeadm ",
    "kube-vip manifest ",
    "ctr run ",
    "sudo ",
    "helm ",
    "cilium install",
    "calicoctl ",
    "kubectl ",
    "sed ",
    "curl ",
    "wget ",
    "export ",
    "RUN ",
    "/usr/bin/kubeadm ",
];

/// As a unit file or `ps` shows them.
const COMPONENTS: [&str; 4] = ["kubelet ", "kube-proxy ", "kube-apiserver ", "kube-controller-manager "];

const LONGEST_COMMAND: usize = 100;

/// The command lines of a text, joined into one script for each shell so that variables carry over.
#[derive(Default)]
pub struct Commands {
    pub shell: Text,
    pub powershell: Text,
    /// Where the last command ends, so that a line that continues it is not taken again.
    end: usize,
    is_post: bool,
    /// Whether a web page may have broken a command's line.
    may_be_damaged: bool,
    has_init: bool,
    /// A `kubeadm init` with no prompt and no flag, which may only be short for one that the post shows in full.
    plain_init: Option<Text>,
}

impl Commands {
    pub fn new(is_post: bool, may_be_damaged: bool) -> Self {
        Self { is_post, may_be_damaged, ..Self::default() }
    }

    /// Adds the commands in a post's sentences, and gives what else they say.
    pub fn add_told(&mut self, sources: &Sources, text: &Text) -> Told {
        let has_document = text.lines().any(|line| line.trim_start().starts_with("podSubnet:"));
        let mut script = told::commands(text, self.has_init || has_document);
        let has_init = self.has_init || has_document || script.lines().any(told::spells_init);
        let has_flags =
            ["--cluster-cidr", "--service-cluster-ip-range"].iter().any(|flag| text.contains(flag));
        let facts = told::facts(sources, text, has_init || has_flags);
        if let Some(init) = self.plain_init.as_ref().filter(|_| !has_init && facts.pods.is_none()) {
            script.push(init);
            script.push_glue("\n");
        }
        self.shell.push(&script);
        facts
    }

    /// Adds the command that begins with `start`, a slice of the text, and the lines that continue it.
    pub fn add(&mut self, text: &Text, start: &str, is_powershell: bool) {
        // A quote that never closes would swallow every later command, and so would a here-document or a block.
        let is_open =
            ['\'', '"'].iter().any(|quote| start.matches(*quote).count() % 2 == 1) && !is_continued(start);
        let is_cut = !is_powershell
            && (start.contains("<<")
                || start.trim_end().ends_with(['|', '{'])
                || ["for ", "if ", "while ", "exit"].iter().any(|keyword| start.starts_with(keyword)));
        if is_open || is_cut || text.offset_of(start) < self.end {
            return;
        }
        let script = if is_powershell { &mut self.powershell } else { &mut self.shell };
        self.has_init |= told::spells_init(start);
        let mut lines = text[text.offset_of(start)..].lines().take(LONGEST_COMMAND).peekable();
        while let Some(line) = lines.next() {
            let line = line.trim_start_matches('>');
            let seam = lines.peek().and_then(|next| seam(line, next)).filter(|_| self.may_be_damaged);
            script.push(&text.part(if self.is_post { line.trim() } else { line }));
            script.push_glue(seam.unwrap_or(if self.is_post && is_continued(line) { "\n " } else { "\n" }));
            self.end = text.offset_of(line) + line.len();
            if !is_continued(line) && seam.is_none() {
                break;
            }
        }
    }

    /// Adds the lines of `body`, a slice of the text, that are commands without a prompt.
    pub fn add_bare(&mut self, text: &Text, body: &str) {
        for line in body.lines() {
            // `history` numbers its lines.
            let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>".contains(c));
            let line = if self.is_post { line.trim_start_matches(['.', ')', '-', ' ']) } else { line };
            let program = line.split(' ').next().unwrap_or_default();
            let is_assignment = program.split_once('=').is_some_and(|(name, _)| {
                is_name(name) && !name.contains(char::is_lowercase) && !name.starts_with("KUBELET_")
            });
            let is_launcher = program.starts_with("powershell") && line.contains(".ps1");
            if self.is_post && prose::runs_on(line) {
                continue;
            } else if self.is_post
                && told::spells_init(line)
                && !line.contains(['-', '\\', '$', '–', '—'])
                && !has_flags_below(text, line)
            {
                let is_alone = line.trim().trim_start_matches("sudo ") == "kubeadm init";
                self.plain_init = is_alone.then(|| text.part(line.trim())).or(self.plain_init.take());
            } else if program.ends_with(".ps1") || is_launcher {
                self.add(text, line, true);
            } else if is_assignment || STARTS.iter().any(|start| line.starts_with(start)) {
                self.add(text, line, false);
            } else if let Some(command) =
                component(line).filter(|_| !self.is_post || !prose::is_sentence(line))
            {
                self.add(text, command, false);
            }
        }
    }
}

/// What joins two lines of a command whose backslash a page has taken, or which it has wrapped.
fn seam(line: &str, next: &str) -> Option<&'static str> {
    let (line, next) = (line.trim_end(), next.trim_start());
    match () {
        _ if is_continued(line) => None,
        _ if line.ends_with(['-', '=']) && next.starts_with(|c: char| c.is_ascii_alphanumeric()) => Some(""),
        _ if starts_with_flag(next) || (line.ends_with(" -f") && next.starts_with("http")) => Some(" "),
        _ => None,
    }
}

fn starts_with_flag(line: &str) -> bool {
    line.trim_start()
        .strip_prefix("--")
        .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
}

fn has_flags_below(text: &Text, line: &str) -> bool {
    text[text.offset_of(line)..].lines().nth(1).is_some_and(starts_with_flag)
}

fn is_continued(line: &str) -> bool {
    line.trim_end().ends_with(['\\', '`'])
}

fn component(line: &str) -> Option<&str> {
    let (at, name) = COMPONENTS.iter().find_map(|name| Some((line.find(name)?, name)))?;
    let has_flags = line[at + name.len()..].trim_start().starts_with(['-', '\\']);
    (has_flags && !line.starts_with('#')).then(|| &line[at..])
}
