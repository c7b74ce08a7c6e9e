//! Readers: each knows one kind of document, and turns it into claims. None knows where a document came from.

mod api_path;
mod balancer_pools;
mod cgroups;
pub mod cni;
mod command;
mod corefile;
mod dns;
mod environment;
mod excerpt;
mod fragments;
mod host_names;
mod host_state;
mod hosts;
pub mod kubeadm;
mod libvirt;
mod logs;
mod machines;
mod named_values;
mod node;
mod objects;
mod pasted;
mod reader;
mod status;
mod structured;
mod tls;
mod told;
mod workload;

use std::collections::BTreeSet;

pub use environment::assignments;
pub use named_values::NamedValues;
pub use reader::{Reader, origin};
pub use structured::{line_at, looks_ours};

use crate::claims::Claims;
use crate::document::{Content, Document};
use crate::limits::{self, Limit};
use crate::releases::cni::CniKind;
use crate::source::{FileId, Source, Sources, Span};

/// What a file was read as. A file that is several is named after the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum FileKind {
    Spec,
    Settings,
    Script,
    #[strum(to_string = "powershell")]
    PowerShell,
    Kubeadm,
    Kubelet,
    KubeProxy,
    Flannel,
    Calico,
    Cilium,
    CniConf,
    Kubeconfig,
    Certificate,
    Log,
    /// Someone's own words about a cluster.
    Report,
    CommandOutput,
    ResolvConf,
    Corefile,
    HostConfig,
    /// A list of machines, or a file that makes them.
    Inventory,
    LoadBalancer,
    Workload,
    /// A file with values or lines that are filled in later.
    Template,
    /// A file that only gives values to another.
    Variables,
    Malformed,
}

impl FileKind {
    pub fn of_cni(cni: CniKind) -> Self {
        match cni {
            CniKind::Flannel => Self::Flannel,
            CniKind::Calico => Self::Calico,
            CniKind::Cilium => Self::Cilium,
        }
    }
}

/// What one document says. One that is none of ours has no kinds.
#[derive(Default)]
pub struct Statements {
    pub kinds: BTreeSet<FileKind>,
    pub claims: Claims,
    /// A part that is ours and could not be read, as it is a template.
    pub incomplete: Option<Span>,
    /// The texts of the documents within it.
    pub inner_texts: Vec<FileId>,
}

/// `file` is the document's real file.
pub fn read(sources: &Sources, document: &Document, file: &Source) -> Result<Statements, Limit> {
    let mut reader =
        Reader { sources, path: document.path.as_deref(), usage: document.usage, ..Reader::for_trees(false) };
    (reader.claims.standing, reader.claims.file) = (document.standing, Some(document.file));
    match &document.content {
        Content::Yaml(yaml) => {
            let is_whole_file = document.path.as_ref() == Some(&file.path)
                && sources.trace(yaml.span).place.range().len() == file.text.len();
            reader.encoding = is_whole_file.then_some(file.encoding);
            reader.documents(yaml);
        }
        Content::Plain(sections) => pasted::read(&mut reader, sections),
        Content::Command(words) => {
            command::read(&mut reader, words);
            host_state::read_preparation(&mut reader, file);
        }
        Content::PowerShell(arguments) => command::read_powershell(&mut reader, arguments, file),
        Content::Environment(variables) => environment::read(&mut reader, variables),
        Content::Release(release) => cni::helm::read_release(&mut reader, release),
        Content::Machines(machines) => machines::read(&mut reader, machines),
        Content::Told(told) => told::read(&mut reader, told),
        Content::Missing(_) => {}
    }
    if reader.claims.clusters.len() > limits::DEFINITIONS {
        return Err(Limit::Definitions);
    }
    let Reader { kinds, claims, incomplete, inner_texts, past_limit, .. } = reader;
    past_limit.map_or(Ok(Statements { kinds, claims, incomplete, inner_texts }), Err)
}
