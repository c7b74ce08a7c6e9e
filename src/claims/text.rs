//! How a document is saved, and the parts of it that do not parse.

use super::Claim;
use crate::source::{Encoding, Span};

#[derive(Clone, Copy)]
pub struct SavedText {
    pub reader: TextReader,
    pub encoding: Encoding,
    pub at: Span,
    /// The first text that is not ASCII, among what its reader looks at.
    pub non_ascii: Option<Span>,
}

/// The program that decodes a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextReader {
    Kubeadm {
        documents: usize,
    },
    /// The kubelet or kube-proxy.
    Component,
    GoJson,
    WindowsPowerShell,
    Kubeplumb,
}

pub enum SyntaxFault {
    EmptyFile(Span),
    Invalid {
        format: &'static str,
        reason: String,
        at: Span,
        line: String,
    },
    /// The key, with its first and its second place.
    DuplicateKey((String, Span, Span)),
    /// The two `apiVersion` keys of documents that have no `---` between them.
    RunTogether {
        first: Span,
        second: Span,
    },
}

/// A value that its consumer cannot parse.
pub struct RefusedValue {
    pub consumer: Consumer,
    pub reason: Claim<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    /// Any program that wants a range, an address, a name or a number.
    General,
    /// kubeadm's parser of endpoints.
    Endpoint,
    /// A CNI that wants one of its own keywords.
    Cni,
    WindowsScript,
}

/// A flag in which a web page or a word processor replaced a dash or a space.
pub struct LookalikeFlag {
    pub program: String,
    /// The name of the foreign character.
    pub character: String,
    /// The flag with plain dashes and spaces.
    pub plain: Claim<String>,
}
