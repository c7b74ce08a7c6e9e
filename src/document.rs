//! What the resolvers give and the readers take: documents, as the cluster would receive them.

use std::ops::Range;
use std::path::PathBuf;

use crate::claims::{Role, Standing};
use crate::source::{FileId, GAP, Span};
use crate::syntax::range_of;
use crate::syntax::yaml::Yaml;
use crate::tree::Node;

/// Text that shows, without parsing, that YAML or JSON is of a kind that we read.
pub const TELLING_KEYS: [&str; 14] = [
    "routingMode:",
    "ipv4NativeRoutingCIDR:",
    "name: CALICO_IPV4POOL_",
    "/opt/bin/flanneld",
    "\"default-address-pools\"",
    "\"cniVersion\"",
    "\"Backend\"",
    "net-conf.json:",
    "name: cilium-config",
    "name: calico-config",
    "clusterPoolIPv4",
    "kubeProxyReplacement:",
    "calicoNetwork:",
    "\"bip\"",
];

#[derive(Clone)]
pub struct Document {
    pub content: Content,
    /// The real file that gives most of it.
    pub file: FileId,
    /// The path that it has where it is used, if it is a file there.
    pub path: Option<PathBuf>,
    pub usage: Usage,
    pub standing: Standing,
    /// What must hold for the cluster to receive it.
    pub conditions: Vec<Condition>,
    /// What had to be assumed for it to say what it does, worded to follow "if".
    pub assumption: Option<&'static str>,
    /// Edits that were meant for one of its addresses, and changed no setting.
    pub idle_edits: Vec<Span>,
}

impl Document {
    pub fn new(content: Content, file: FileId, usage: Usage) -> Self {
        let standing = Standing::Configured;
        Self {
            content,
            file,
            path: None,
            usage,
            standing,
            conditions: Vec::new(),
            assumption: None,
            idle_edits: Vec::new(),
        }
    }

    /// Whether it is a `kubeadm init` that builds a cluster, as a single phase or a dry run does not.
    pub fn is_init(&self) -> bool {
        let Content::Command(words) = &self.content else { return false };
        let has = |wanted: &str| words.iter().any(|word| word.text == wanted);
        words.first().is_some_and(|word| word.program() == "kubeadm")
            && has("init")
            && !has("phase")
            && !has("--dry-run")
    }
}

#[derive(Clone)]
pub enum Content {
    /// YAML or JSON.
    Yaml(Yaml),
    /// Any other text: what commands printed, a resolver file, a systemd unit.
    Plain(Vec<Section>),
    /// A program and its arguments.
    Command(Vec<Word>),
    PowerShell(Vec<Argument>),
    /// The environment variables that a script sets, as a map.
    Environment(Node),
    Release(Box<Release>),
    Machines(Machines),
    Told(Box<Told>),
    /// A file that a command is given, and whose text is unknown. The span holds the gap that says why.
    Missing(Span),
}

/// How sure it is that the cluster receives a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is a file among the others, and nothing names it.
    Loose,
    /// A script writes or edits it, and is not seen to use it.
    Written,
    /// A command is run, or is given it.
    Applied,
    /// `kubeadm init` is given it, so kubeadm's defaults hold for what it lacks.
    InitConfig,
    /// A tool makes it from the user's file, for a cluster that the tool builds.
    Generated(Maker),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    Kind,
    ClusterApi,
}

/// One arm of a branch that could not be decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// The test, in a real file. It tells one branch from another.
    pub test: Span,
    pub arm: Arm,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// Any arm may be taken.
    Open,
    /// The same, and an address depends on it, so each arm was followed by itself.
    DecidesValue,
    /// With the defaults another arm is taken, and the caller can choose this one.
    NotDefault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arm {
    Holds,
    Fails,
    /// The tested value matches the pattern there.
    Matches(Span),
}

/// Plain text, with the prompt before it if it is part of a transcript.
#[derive(Clone)]
pub struct Section {
    pub text: String,
    pub span: Span,
    /// Empty where no prompt names one.
    pub host: String,
    /// The command that printed it, and the file that this shows.
    pub command: Option<String>,
    pub path: Option<PathBuf>,
    pub is_in_pod: bool,
    /// Whether a Corefile in it is read already, as part of a YAML document.
    pub has_yaml_corefile: bool,
}

/// What a post says in its sentences.
#[derive(Clone)]
pub struct Told {
    /// The line that says that something is wrong.
    pub complaint: Option<Span>,
    pub pods: Option<Word>,
    pub services: Option<Word>,
    /// The networks that the machines are on, and the machines' addresses.
    pub networks: Vec<Word>,
    pub nodes: Vec<Word>,
    pub version: Option<Word>,
}

/// One install of a Helm chart, with its layers of values merged.
#[derive(Clone)]
pub struct Release {
    /// The chart's name, path or archive.
    pub chart: String,
    pub version: Option<Node>,
    pub values: Node,
    /// Whether some layer could not be followed.
    pub is_partial: bool,
    /// `cilium install` fills in the API's address and kube-proxy replacement by itself.
    pub detects_cluster: bool,
}

/// What an inventory or a provisioning tool says of the machines and their networks.
#[derive(Clone, Default)]
pub struct Machines {
    pub hosts: Vec<Machine>,
    /// Each range with what it is, such as "the subnet nodes".
    pub networks: Vec<(Word, String)>,
    /// The address on the default route that every machine has, and a node's own address beside it.
    pub behind_nat: Option<(Word, Word)>,
}

#[derive(Clone)]
pub struct Machine {
    pub name: Option<Word>,
    pub address: Word,
    /// What its group or its name suggests.
    pub role: Option<Role>,
}

/// One argument of a command. Its span has as many bytes as its text, unless it is a quoted YAML value.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Clone)]
pub struct Argument {
    pub word: Word,
    /// Whether it names a parameter. Its text then starts with one plain dash.
    pub is_name: bool,
}

impl Word {
    pub fn of(node: &Node) -> Option<Self> {
        Some(Self { text: node.outline()?.to_owned(), span: node.span })
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(GAP)
    }

    /// The bytes of `range`, placed as closely as the spelling allows.
    pub fn part(&self, range: Range<usize>) -> Self {
        let span = match self.span.range().len().checked_sub(self.text.len()) {
            // With two spare bytes the word is in quotes.
            Some(spare @ (0 | 2)) => {
                let offset = self.span.start as usize + spare / 2;
                Span::new(self.span.file, offset + range.start..offset + range.end)
            }
            _ => self.span,
        };
        Self { text: self.text[range].to_owned(), span }
    }

    pub fn after(&self, start: usize) -> Self {
        self.part(start..self.text.len())
    }

    /// The parts before and after the first `separator`.
    pub fn split_once(&self, separator: char) -> Option<(Self, Self)> {
        self.text.find(separator).map(|at| (self.part(0..at), self.after(at + 1)))
    }

    pub fn comma_separated(&self) -> impl Iterator<Item = Self> {
        self.text.split(',').map(|item| self.part(range_of(&self.text, item)))
    }

    /// The name of the program that this word would run.
    pub fn program(&self) -> &str {
        program_name(&self.text)
    }

    pub fn node(&self) -> Node {
        Node::string(&self.text, self.after(0).span)
    }
}

pub fn program_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe")
}
