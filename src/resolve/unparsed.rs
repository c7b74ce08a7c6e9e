//! Files that a tool would refuse. A resolver only notes that one did not parse, and this says where and why.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::{ansible, has_extension, has_keyword, objects, template, terraform};
use crate::document::{Content, Document};
use crate::source::{FileId, GAP, Source, Span};
use crate::syntax::template::{Dollars, tags};
use crate::syntax::yaml::{Parsed, Yaml};
use crate::syntax::{range_of, toml};
use crate::tree::split_documents;
use crate::values::{is_placeholder, lookalike};
use crate::workspace::Workspace;

pub(super) const HARD_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
const CLUSTER_WORDS: [&str; 19] = [
    "kubeadm",
    "kubelet",
    "kube_",
    "kube-vip",
    "kube-proxy",
    "k8s_",
    "x-k8s.io",
    "control_plane",
    "control-plane",
    "pod_cidr",
    "pod_subnet",
    "pod_network",
    "containerd",
    "calico",
    "tigera",
    "cilium",
    "flannel",
    "metallb",
    "coredns",
];
/// A file in one of these may be broken on purpose.
const TEST_FOLDERS: [&str; 6] = ["test", "tests", "testdata", "test-data", "fixtures", "__fixtures__"];
/// Our parsers refuse these, and libyaml and Terraform do not.
const PEDANTRIES: [&str; 5] = [
    "comments must be separated",
    "plain scalar cannot start with '-'",
    "an alias refers to the value",
    "redefined object key",
    "invalid nesting depth",
];
const TAG_OPENINGS: [&str; 6] = ["{{", "{%", "{#", "%{", "${", "<%"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unparsed {
    /// YAML that Ansible parses before it fills in any expression.
    Ansible(FileId),
    /// YAML that may be a template.
    Yaml(FileId),
    Hcl(FileId),
    Toml(FileId),
    /// A command whose name holds a no-break space.
    Command(Span),
}

pub struct Fault {
    pub at: Span,
    /// What follows the file's name in a sentence.
    pub why: String,
}

impl Unparsed {
    /// A file that no resolver has noted, and that is plainly meant for a tool. It may turn out to parse.
    pub fn suspect(document: &Document, source: &Source) -> Option<Self> {
        let (name, text) = (source.file_name(), &source.text);
        match &document.content {
            Content::Yaml(yaml) if ansible::is_own(source, yaml.is_whole()) => Some(Self::Ansible(source.id)),
            Content::Yaml(yaml) if !yaml.is_whole() && objects::names_group(text) => {
                Some(Self::Yaml(source.id))
            }
            Content::Plain(_) if name.ends_with("config.toml") && text.contains("io.containerd.") => {
                Some(Self::Toml(source.id))
            }
            _ => None,
        }
    }

    pub fn file(self) -> FileId {
        match self {
            Self::Ansible(id) | Self::Yaml(id) | Self::Hcl(id) | Self::Toml(id) => id,
            Self::Command(at) => at.file,
        }
    }

    /// Nothing for a template, or for what the tool's own parser accepts.
    pub fn fault(self, workspace: &Workspace) -> Option<Fault> {
        let source = workspace.load(self.file()).ok()?;
        let text = source.text.as_str();
        let (what, (offset, reason)) = match self {
            Self::Ansible(_) => ("does not parse as YAML", yaml_fault(workspace, &source)?),
            Self::Yaml(_) => {
                let is_sure =
                    |(offset, _): &(usize, String)| is_broken_however_filled(workspace, &source, *offset);
                ("does not parse as YAML", yaml_fault(workspace, &source).filter(is_sure)?)
            }
            Self::Hcl(_) => match terraform::syntax_fault(text)? {
                fault if !is_pedantic(&fault.1) => ("does not parse as HCL", fault),
                fault => has_keyword(text).then_some(("could not be followed", fault))?,
            },
            Self::Toml(_) if tags(text, Dollars::AreExpressions).is_empty() => {
                ("does not parse as TOML", toml::fault(text)?)
            }
            Self::Command(at) => (
                "runs a command that no shell finds",
                (at.start as usize, "its name holds a no-break space".to_owned()),
            ),
            Self::Toml(_) => return None,
        };
        let nearby = lines_around(text, offset);
        let slip = nearby.iter().find_map(|line| Some((*line, slip_in(line, self)?)));
        if slip.is_none() && nearby.iter().take(2).any(|line| awaits_filling(line)) {
            return None;
        }
        let (line, reason) = slip.or_else(|| Some((*nearby.first()?, reason)))?;
        let at = Span::new(source.id, range_of(text, line.trim()));
        let number = source.position(at.start).line;
        Some(Fault { at, why: format!("{what} at line {number}: {reason}") })
    }

    /// Whether it, or a file that it names, speaks of a cluster's network.
    pub fn bears_on_cluster(self, workspace: &Workspace) -> bool {
        let (file, source) = (workspace.file(self.file()), workspace.load_or_empty(self.file()));
        let folders = file.folder().strip_prefix(workspace.root_of(file.folder())).unwrap_or(Path::new(""));
        let is_for_show = |folder: &str| TEST_FOLDERS.contains(&folder) || folder.contains("{{");
        if folders.iter().any(|folder| is_for_show(&folder.to_string_lossy())) {
            return false;
        }
        let words = source.text.split(|c: char| c.is_whitespace() || ",[]{}\"'".contains(c));
        let names =
            words.filter(|word| word.contains(char::is_alphabetic) && !word.starts_with('/')).unique();
        let paths: BTreeSet<_> = match self {
            Self::Hcl(_) => [file.folder().to_owned()].into(),
            _ => itertools::iproduct!(names, ["", "roles"])
                .map(|(name, folder)| crate::source::normalised(&file.folder().join(folder).join(name)))
                .collect(),
        };
        let mut named = paths
            .iter()
            .flat_map(|path| workspace.below(path).map(|own| own.id).chain(workspace.id_of(path)));
        speaks_of_cluster(&source.text)
            || named.any(|id| workspace.load(id).is_ok_and(|own| speaks_of_cluster(&own.text)))
    }
}

pub(super) fn speaks_of_cluster(text: &str) -> bool {
    CLUSTER_WORDS.iter().any(|word| text.contains(word))
        || (text.contains("master") && text.contains("worker"))
}

fn is_pedantic(reason: &str) -> bool {
    PEDANTRIES.iter().any(|known| reason.contains(known))
}

fn first_invalid(yaml: &Yaml) -> Option<(Span, &str)> {
    yaml.parts.iter().find_map(|part| match &part.parsed {
        Parsed::Invalid { reason, span } => Some((*span, reason.as_str())),
        // The whole document has become one string.
        Parsed::Tree(root, _) if root.text().is_some_and(has_hard_separator) => {
            Some((root.span, "it is no map"))
        }
        _ => None,
    })
}

fn yaml_fault(workspace: &Workspace, source: &Source) -> Option<(usize, String)> {
    let yaml = Yaml::parse(&workspace.sources, &source.whole(), false);
    let (at, reason) = first_invalid(&yaml)?;
    let before = source.text.get(..at.start as usize)?;
    let is_in_brackets = before.matches(['[', '{']).count() > before.matches([']', '}']).count();
    let is_tolerated = is_pedantic(reason)
        || (is_in_brackets && reason.contains("tab"))
        || source.text.contains(['\u{85}', '\u{2028}', '\u{2029}']);
    (!is_tolerated).then(|| (before.len(), reason.to_owned()))
}

/// Whether it is a file of YAML, and none of a template's expressions can cause the fault at this offset.
fn is_broken_however_filled(workspace: &Workspace, source: &Source, offset: usize) -> bool {
    let document = split_documents(&source.text).into_iter().find(|range| range.contains(&offset));
    let document = source.whole().slice(document.unwrap_or_default());
    let (name, sources) = (source.file_name(), &workspace.sources);
    let is_yaml = has_extension(name, &["yaml", "yml", "json"])
        || name == "Kustomization"
        || source.text.starts_with("#cloud-config");
    is_yaml
        && first_invalid(&template::parse_yaml(sources, &document)).is_some_and(|(at, _)| {
            let outline = sources.text(Span { start: 0, end: u32::MAX, ..at });
            let nearby = lines_around(&outline, at.start as usize);
            nearby.iter().any(|line| has_hard_separator(line))
                || !nearby.iter().any(|line| line.contains(GAP))
        })
}

/// The line at an offset, the one before and the one after. A parser often stops a line off the mistake.
fn lines_around(text: &str, offset: usize) -> Vec<&str> {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    let has_content =
        |line: &&str| !line.trim_matches([' ', '\t']).is_empty() && !line.trim().starts_with('#');
    let mut after = text[start..].lines().filter(has_content);
    [after.next(), text[..start].lines().rfind(has_content), after.next()].into_iter().flatten().collect()
}

fn has_hard_separator(line: &str) -> bool {
    let after_key = line.split_once(':').map_or("", |(_, rest)| rest);
    [line.trim_start_matches([' ', '-']), after_key].iter().any(|part| part.starts_with(HARD_SPACES))
}

/// What is wrong with a line, where the eye does not see it or the parser does not name it.
fn slip_in(line: &str, file: Unparsed) -> Option<String> {
    let is_yaml = matches!(file, Unparsed::Ansible(_) | Unparsed::Yaml(_));
    let slip = match () {
        () if line.starts_with("```") => "a Markdown fence".to_owned(),
        () if is_yaml && line.trim_start_matches(' ').starts_with('\t') => {
            "a tab in its indentation".to_owned()
        }
        () if is_yaml && !has_hard_separator(line) => return None,
        () => lookalike(line)?,
    };
    Some(format!("the line holds {slip}"))
}

fn awaits_filling(line: &str) -> bool {
    let value = line.split_once([':', '=']).map_or(line, |(_, value)| value).trim();
    TAG_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening))
        || (!value.starts_with(['{', '"', '\'']) && is_placeholder(value))
}
