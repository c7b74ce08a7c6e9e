//! Plain text, such as a terminal's: the commands in it, the YAML in it, and what the commands printed.

use std::path::PathBuf;

use super::file::NOTE_EXTENSIONS;
use super::run::Run;
use super::shell::{self, Shell};
use super::{Setup, damaged, described, has_extension, post, powershell, run, template, told};
use crate::claims::Standing;
use crate::document::{Content, Document, Section, Told, Usage};
use crate::source::{Source, Sources, Text};
use crate::syntax::template::Dollars;
use crate::syntax::transcript::{self, Prompt};
use crate::syntax::{blocks, is_name, prose};
use crate::tree::Node;
use crate::workspace::Workspace;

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

pub fn resolve(workspace: &Workspace, source: &Source, is_post: bool) -> Setup {
    let (sources, text) = (&workspace.sources, post::restored(source, is_post));
    let may_be_damaged = is_post && !post::is_literal(&text);
    let is_evidence = is_post
        || transcript::has_prompts(&text)
        || has_extension(source.file_name(), &NOTE_EXTENSIONS)
        || source.is_stream();
    let document = |content, path: Option<PathBuf>| Document {
        path: path.or_else(|| Some(source.path.clone())),
        standing: if is_evidence { Standing::Observed } else { Standing::Configured },
        ..Document::new(content, source.id, Usage::Loose)
    };
    let has_commands = shell::has_keyword(&text) || text.contains(".ps1");
    let mut commands = Commands { is_post, may_be_damaged, ..Commands::default() };
    let (mut sections, mut documents, mut caption) = (Vec::new(), Vec::new(), "");
    for (prompt, body) in transcript::sections(&text) {
        if has_commands {
            prompt.iter().for_each(|prompt| commands.add(&text, prompt.command, prompt.is_powershell));
            commands.add_bare(&text, body);
        }
        let host = prompt.as_ref().map_or("", |prompt| prompt.host);
        let shown = prompt.as_ref().map_or_else(|| prose::captioned_path(caption), Prompt::shown_path);
        let path =
            shown.map(|path| source.path.join(host).join(path.replace('\\', "/").trim_start_matches('/')));
        let blocks: Vec<&str> = if may_hold_settings(body) { blocks::find(body) } else { Vec::new() };
        let described = described::objects(sources, &text, body);
        let is_described = |block: &str| described.iter().any(|described| described.holds(block));
        let mut has_yaml_corefile =
            described.iter().filter_map(|own| own.data).any(|data| data.contains("Corefile:"));
        for block in blocks.iter().filter(|block| may_hold_settings(block) && !is_described(block)) {
            let parse = if may_be_damaged { damaged::parse } else { template::parse_yaml };
            let yaml = parse(sources, &text.part(block));
            has_yaml_corefile |=
                block.contains("Corefile:") && (!may_be_damaged || yaml.roots().any(holds_corefile));
            documents.push(document(Content::Yaml(yaml), path.clone()));
        }
        let objects = described.into_iter().filter_map(|described| described.object);
        documents.extend(objects.map(|object| document(Content::Yaml(object), None)));
        let line_before = text[..text.offset_of(body)].lines().next_back().unwrap_or_default();
        sections.push(Section {
            host: host.to_owned(),
            command: prompt.as_ref().map(|prompt| prompt.command.to_owned()),
            path,
            is_in_pod: prompt.as_ref().is_some_and(Prompt::is_in_pod)
                || prose::captions_pod(caption)
                || line_before.starts_with(transcript::LOG_START),
            has_yaml_corefile,
            ..section(sources, &text.part(body))
        });
        if is_post && (prompt.is_some() || !body.trim().is_empty()) {
            caption = body
                .trim()
                .lines()
                .next_back()
                .filter(|line| prompt.is_none() || prose::is_sentence(line))
                .unwrap_or_default();
        }
    }
    documents.push(document(Content::Plain(sections), None));
    let told = is_post.then(|| commands.add_told(sources, &text));
    let mut setup = run::follow(workspace, source.id, |run| {
        Shell::new(run).run_script(&commands.shell, None);
        powershell::run_script(run, &commands.powershell);
    });
    setup.documents.splice(0..0, documents);
    setup.documents.extend(told.map(|told| document(Content::Told(Box::new(told)), None)));
    setup.is_evidence = is_evidence;
    setup
}

fn holds_corefile(root: &Node) -> bool {
    let own = root.at("data").or(root.field()).get("Corefile").outline();
    own.is_some_and(|text| text.contains('{')) || root.at("items").is_present()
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
    const SIGNS: [&str; 13] = [
        "apiVersion",
        "Configuration",
        "networking:",
        "podSubnet:",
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
    is_post: bool,
    /// Whether a web page may have broken a command's line.
    may_be_damaged: bool,
    has_init: bool,
    /// A `kubeadm init` with no prompt and no flag, which may only be short for one that the post shows in full.
    plain_init: Option<Text>,
}

impl Commands {
    /// Adds the commands in a post's sentences, and gives what else they say.
    fn add_told(&mut self, sources: &Sources, text: &Text) -> Told {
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
    fn add_bare(&mut self, text: &Text, body: &str) {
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
