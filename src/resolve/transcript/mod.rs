//! Plain text, such as a terminal's: the commands in it, the YAML in it, and what the commands printed.

mod commands;

use std::path::PathBuf;

use super::file::NOTE_EXTENSIONS;
use super::run::Run;
use super::shell::{self, Shell};
use super::{Setup, damaged, described, has_extension, post, powershell, run, template};
use crate::claims::Standing;
use crate::document::{Content, Document, Section, Usage};
use crate::source::{Source, Sources, Text};
use crate::syntax::template::Dollars;
use crate::syntax::transcript::{self, Prompt};
use crate::syntax::{blocks, prose};
use crate::tree::Node;
use crate::workspace::Workspace;
use commands::Commands;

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
    let mut commands = Commands::new(is_post, may_be_damaged);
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
