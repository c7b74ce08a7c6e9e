//! Readers: each knows one format, and turns it into claims.

pub mod cni;
mod corefile;
mod dns;
mod flags;
mod fragments;
mod host_names;
mod hosts;
pub mod kubeadm;
mod objects;
mod pasted;
mod reader;
mod script;
mod structured;
mod tls;
mod typo;
mod workload;

use std::collections::BTreeSet;

pub use flags::NamedValues;
pub use hosts::assignments;
pub use pasted::find_documents;
pub use reader::{Reader, origin};
pub use script::here_documents;
pub use structured::{duplicate_finding, line_at, looks_ours, syntax_finding};
pub use typo::rename;

use crate::claims::Claims;
use crate::limits::{self, Limit};
use crate::releases::cni::CniKind;
use crate::source::{Excerpt, Source};
use crate::tree::template;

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
    CommandOutput,
    ResolvConf,
    Corefile,
    HostConfig,
    LoadBalancer,
    Workload,
    /// A file with values or lines that are filled in later.
    Template,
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

pub struct Reading {
    pub kinds: BTreeSet<FileKind>,
    pub claims: Claims,
}

/// Reads any file but a spec. One that is none of ours has no kinds.
pub fn read(source: &Source) -> Result<Reading, Limit> {
    let has_extension = |wanted: &[&str]| {
        source.file_name().split('.').skip(1).any(|part| wanted.iter().any(|w| w.eq_ignore_ascii_case(part)))
    };
    let first_line = source.text.trim_start().lines().next().unwrap_or_default();
    let is_powershell =
        has_extension(&["ps1", "psm1"]) || (first_line.starts_with("#!") && first_line.contains("pwsh"));
    let is_shell =
        has_extension(&["sh", "bash"]) || (first_line.starts_with("#!") && first_line.contains("sh"));
    let masked = template::mask(&source.text, is_shell || is_powershell);
    let text = masked.text.clone();
    let excerpt = Excerpt::verbatim(&text, source.id, 0);
    let mut reader = Reader::for_file(source, masked);
    if is_powershell {
        script::read_powershell(&mut reader, &excerpt);
    } else if is_shell {
        script::read_shell(&mut reader, &excerpt);
    } else if has_extension(&["yaml", "yml", "json", "conflist"]) && !pasted::has_prompt(&text) {
        reader.documents(&excerpt);
        // A log in JSON has one object to a line.
        if reader.kinds.is_empty() && first_line.starts_with('{') && first_line.trim_end().ends_with('}') {
            tls::read_text(&mut reader, &excerpt);
        }
    } else if !first_line.starts_with("#!") {
        pasted::read(&mut reader, &excerpt, has_extension(&["txt", "log", "out", "md"]));
    }
    script::settle_edits(&mut reader);
    if reader.kinds.contains(&FileKind::Kubeadm) && *text != source.text {
        reader.saw(FileKind::Template);
    }
    if reader.claims.clusters.len() > limits::DEFINITIONS {
        return Err(Limit::Definitions);
    }
    reader.past_limit.map_or(Ok(Reading { kinds: reader.kinds, claims: reader.claims }), Err)
}
