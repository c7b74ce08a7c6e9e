//! Plain text, such as a terminal's: the commands in it, the YAML in it, and what the commands printed.

use std::path::PathBuf;

use super::file::NOTE_EXTENSIONS;
use super::run::Run;
use super::shell::{self, Shell};
use super::{Setup, has_extension, powershell, run, template};
use crate::claims::Standing;
use crate::document::{Content, Document, Section, Usage};
use crate::source::{Source, Sources, Text};
use crate::syntax::template::Dollars;
use crate::syntax::transcript::{self, Prompt};
use crate::syntax::{blocks, is_name};
use crate::workspace::Workspace;

/// How a line without a prompt shows that it is a command.
const STARTS: [&str; 12] = [
    "kubeadm ",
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

fn section(sources: &Sources, text: &Text) -> Section {
    let text = template::outline(text, Dollars::AreExpressions).text;
    let (span, host) = (sources.place(&text), String::new());
    Section {
        text: text.to_string(),
        span,
        host,
        command: None,
        path: None,
        is_in_pod: false,
        has_yaml_corefile: false,
    }
}

/// Text without prompts.
pub fn plain(sources: &Sources, text: &Text) -> Content {
    Content::Plain(vec![section(sources, text)])
}

pub fn resolve(workspace: &Workspace, source: &Source) -> Setup {
    let (sources, whole) = (&workspace.sources, source.whole());
    let decorations = transcript::decorations(&whole).into_iter();
    let text = whole.spliced(decorations.map(|(range, meaning)| (range, Text::glue(meaning))));
    let is_evidence = transcript::has_prompts(&text)
        || has_extension(source.file_name(), &NOTE_EXTENSIONS)
        || source.is_stream();
    let document = |content, path: Option<PathBuf>| Document {
        path: path.or_else(|| Some(source.path.clone())),
        standing: if is_evidence { Standing::Observed } else { Standing::Configured },
        ..Document::new(content, source.id, Usage::Loose)
    };
    let has_commands = shell::has_keyword(&text) || text.contains(".ps1");
    let (mut commands, mut sections, mut documents) = (Commands::default(), Vec::new(), Vec::new());
    for (prompt, body) in transcript::sections(&text) {
        if has_commands {
            prompt.iter().for_each(|prompt| commands.add(&text, prompt.command, prompt.is_powershell));
            commands.add_bare(&text, body);
        }
        let host = prompt.as_ref().map_or("", |prompt| prompt.host);
        let shown = prompt.as_ref().and_then(Prompt::shown_path);
        let path =
            shown.map(|path| source.path.join(host).join(path.replace('\\', "/").trim_start_matches('/')));
        let blocks: Vec<&str> = if may_hold_settings(body) { blocks::find(body) } else { Vec::new() };
        for block in blocks.iter().filter(|block| may_hold_settings(block)) {
            documents.push(document(
                Content::Yaml(template::parse_yaml(sources, &text.part(block))),
                path.clone(),
            ));
        }
        sections.push(Section {
            host: host.to_owned(),
            command: prompt.as_ref().map(|prompt| prompt.command.to_owned()),
            path,
            is_in_pod: prompt.as_ref().is_some_and(Prompt::is_in_pod),
            has_yaml_corefile: blocks.iter().any(|block| block.contains("Corefile:")),
            ..section(sources, &text.part(body))
        });
    }
    documents.push(document(Content::Plain(sections), None));
    let mut setup = run::follow(workspace, source.id, |run| {
        Shell::new(run).run_script(&commands.shell, None);
        powershell::run_script(run, &commands.powershell);
    });
    setup.documents.splice(0..0, documents);
    setup.is_evidence = is_evidence;
    setup
}

/// Follows the commands in the notes that a run writes, where it leaves `kubeadm init` to whoever logs in.
pub fn follow_written_notes(run: &mut Run) {
    if run.setup.documents.iter().any(Document::is_init) {
        return;
    }
    let before = run.setup.documents.len();
    for (path, note) in run.disk.final_files() {
        if path.extension().is_some_and(|own| own == "txt") && shell::has_keyword(&note.text) {
            let mut commands = Commands::default();
            commands.add_bare(&note.text, &note.text);
            Shell::new(run).run_inline(&commands.shell);
        }
    }
    for document in &mut run.setup.documents[before..] {
        document.assumption = Some("someone runs the commands in this note");
    }
}

/// Whether a piece of other text is worth parsing, as it may be one of our documents or a part of one.
fn may_hold_settings(text: &str) -> bool {
    const SIGNS: [&str; 12] = [
        "apiVersion",
        "Configuration",
        "networking:",
        "certSANs:",
        "clusterDNS:",
        "resolvConf:",
        "Corefile:",
        "ipam",
        "podCidr:",
        "\"plugins\"",
        "\"Network\"",
        "ethernets:",
    ];
    text.contains(':') && SIGNS.iter().chain(&crate::document::TELLING_KEYS).any(|sign| text.contains(sign))
}

/// The command lines of a text, joined into one script for each shell so that variables carry over.
#[derive(Default)]
struct Commands {
    shell: Text,
    powershell: Text,
    /// Where the last command ends, so that a line that continues it is not taken again.
    end: usize,
}

impl Commands {
    /// Adds the command that begins with `start`, a slice of the text, and the lines that continue it.
    fn add(&mut self, text: &Text, start: &str, is_powershell: bool) {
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
        for line in text[text.offset_of(start)..].lines().take(LONGEST_COMMAND) {
            let line = line.trim_start_matches('>');
            script.push(&text.part(line));
            script.push_glue("\n");
            self.end = text.offset_of(line) + line.len();
            if !is_continued(line) {
                break;
            }
        }
    }

    /// Adds the lines of `body`, a slice of the text, that are commands without a prompt.
    fn add_bare(&mut self, text: &Text, body: &str) {
        for line in body.lines() {
            // `history` numbers its lines.
            let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>".contains(c));
            let program = line.split(' ').next().unwrap_or_default();
            let is_assignment = program.split_once('=').is_some_and(|(name, _)| {
                is_name(name) && !name.contains(char::is_lowercase) && !name.starts_with("KUBELET_")
            });
            let is_launcher = program.starts_with("powershell") && line.contains(".ps1");
            if program.ends_with(".ps1") || is_launcher {
                self.add(text, line, true);
            } else if is_assignment || STARTS.iter().any(|start| line.starts_with(start)) {
                self.add(text, line, false);
            } else if let Some(command) = component(line) {
                self.add(text, command, false);
            }
        }
    }
}

fn is_continued(line: &str) -> bool {
    line.trim_end().ends_with(['\\', '`'])
}

fn component(line: &str) -> Option<&str> {
    let (at, name) = COMPONENTS.iter().find_map(|name| Some((line.find(name)?, name)))?;
    let has_flags = line[at + name.len()..].trim_start().starts_with(['-', '\\']);
    (has_flags && !line.starts_with('#')).then(|| &line[at..])
}
