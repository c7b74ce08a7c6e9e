//! Vagrant: the machines of a Vagrantfile, their networks, and what their provisioners run.

mod addresses;
mod machine;
mod playbook;
mod provision;
mod ruby;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::sync::Arc;

use super::run::{self, Run};
use super::{Entry, Memory};
use crate::source::FileId;
use crate::workspace::Workspace;

pub fn resolve(workspace: &Workspace, memory: &Memory, taken: &HashSet<FileId>) -> Vec<Entry> {
    let files = ["Vagrantfile", "vagrantfile"].into_iter().flat_map(|name| workspace.named(OsStr::new(name)));
    let follow = |id| memory.vagrant.recall(workspace, || id, || Arc::new(run::follow(workspace, id, up)));
    files
        .filter(|file| !taken.contains(&file.id))
        .map(|file| Entry { file: file.id, setups: vec![follow(file.id)] })
        .filter(|entry| {
            entry.setups.iter().any(|setup| {
                !setup.documents.is_empty() || setup.cut_short.is_some() || !setup.unparsed.is_empty()
            })
        })
        .collect()
}

/// Follows `vagrant up`.
fn up(run: &mut Run) {
    let machines = machine::all(run);
    addresses::give(run, &machines);
    provision::all(run, &machines);
    if provision::inits(run) > 0 && run.setup.name.is_none() {
        run.setup.name = run.workspace.load(run.entry.id).ok().map(|source| source.name());
    }
}
