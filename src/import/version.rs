//! The Kubernetes version, where the files give less than all of it.

use itertools::Itertools;

use super::{Fate, Remarks};
use crate::model::Model;
use crate::source::{Excerpt, Span};
use crate::values::{FromText, Version};
use crate::workspace::Workspace;

/// What stands before the version of kubeadm's package, and before that of its repository.
const PACKAGE_MARKS: [&str; 3] = ["kubeadm=", "kubeadm-1.", "pkgs.k8s.io/core:/stable:/v"];

/// The version that kubeadm is given, or else that of the packages which are installed.
pub fn of_files(model: &Model, workspace: &Workspace, remarks: &mut Remarks) -> Option<Version> {
    let stated = model.version.as_ref().map(|version| (version.value, version.origin.span));
    if let Some((exact, _)) = stated.filter(|(version, _)| version.patch.is_some()) {
        return Some(exact);
    }
    let (found, at) = stated.or_else(|| of_packages(workspace))?;
    let version = Version { patch: found.patch.or(Some(0)), ..found };
    remarks.add(Fate::Assumed, at, format!("Kubernetes is at {version}; give the version that runs"));
    Some(version)
}

/// `None` unless all the files name one minor version.
fn of_packages(workspace: &Workspace) -> Option<(Version, Span)> {
    let mut found = Vec::new();
    for source in workspace.files().filter_map(|file| workspace.load(file.id).ok()) {
        for mark in PACKAGE_MARKS {
            for (at, _) in source.text.match_indices(mark) {
                let rest = &source.text[at + mark.trim_end_matches("1.").len()..];
                let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
                let version = Version::read(number.trim_end_matches('.')).ok();
                found.extend(
                    version.map(|version| {
                        (version, Excerpt::verbatim(&source.text, source.id, 0).span_of(number))
                    }),
                );
            }
        }
    }
    found.iter().map(|(version, _)| version.release).all_equal().then_some(())?;
    found.into_iter().max_by_key(|(version, _)| version.patch)
}
