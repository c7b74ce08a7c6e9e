//! What was read from one entry point.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Reading;
use crate::claims::Claims;
use crate::finding::Severity;
use crate::read::FileKind;
use crate::source::{FileId, Source, Span};

/// The documents of one entry point, which belong together by its references.
pub struct Setup {
    pub entry: Arc<Source>,
    /// What its cluster is called, if it is one of its own.
    pub name: Option<String>,
    pub readings: Vec<Reading>,
    /// The files that it takes its documents and values from.
    pub used: BTreeSet<FileId>,
    /// The gap that stands for the file that `kubeadm init` is given, if that is unknown.
    pub missing_config: Option<Span>,
    /// Whether it is a record of what happened, which an edit would only falsify.
    pub is_evidence: bool,
    pub unread: Vec<Unread>,
    pub is_script: bool,
}

/// A file that was named, or looked like ours, and was not read to its end.
#[derive(Clone)]
pub struct Unread {
    pub at: Span,
    /// What follows the file's name in a sentence.
    pub why: String,
    pub severity: Severity,
}

impl Unread {
    pub fn of(source: &Source, why: String) -> Self {
        Self { at: source.first_line(), why, severity: Severity::Warning }
    }
}

impl Setup {
    pub fn new(entry: Arc<Source>) -> Self {
        Self {
            entry,
            name: None,
            readings: Vec::new(),
            used: BTreeSet::new(),
            missing_config: None,
            is_evidence: false,
            unread: Vec::new(),
            is_script: false,
        }
    }

    pub fn of_spec(source: Arc<Source>, bases: &[FileId], claims: Claims) -> Self {
        let mut setup = Self::of_own_file(source, FileKind::Spec, claims);
        setup.used.extend(bases);
        setup.readings[0].texts.extend(bases);
        setup
    }

    pub fn spec(&self) -> Option<&Reading> {
        self.readings.first().filter(|reading| reading.is_spec())
    }

    pub fn of_own_file(source: Arc<Source>, kind: FileKind, claims: Claims) -> Self {
        Self { readings: vec![Reading::of_own_file(source.clone(), kind, claims)], ..Self::new(source) }
    }
}
