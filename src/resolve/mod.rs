//! Resolvers: each knows how one tool moves values, and gives the documents that the cluster would receive.
//!
//! Nothing of the user's is run. A resolver models the common forms exactly, and calls the rest unknown.

mod ansible;
mod base64;
mod branch;
mod chart;
mod cloud_init;
mod damaged;
mod described;
mod disk;
mod file;
mod helm;
mod hosts_file;
mod jinja;
mod kubectl;
mod kustomize;
mod machines;
mod make;
mod objects;
mod patch;
mod post;
mod powershell;
mod run;
mod sed;
mod shell;
mod stock;
mod supersede;
mod tasks;
mod template;
mod terraform;
mod told;
mod transcript;
mod unparsed;
mod vagrant;
mod value;
mod yq;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

pub use file::documents as loose_documents;
pub use kubectl::LivePatch;
pub use objects::object_names;
pub use post::is_documentation;
pub use shell::has_keyword;
pub use template::outline;
pub use unparsed::{Fault, Unparsed};

use crate::document::Document;
use crate::source::{FileId, Source, Span, Why};
use crate::workspace::{File, Memo, Workspace};

/// All that one entry point leads to: a script with what it sources and applies, or a file by itself.
#[derive(Clone, Default)]
pub struct Setup {
    /// What its cluster is called, where the tool makes each such set-up a cluster of its own.
    pub name: Option<String>,
    pub documents: Vec<Document>,
    /// The other files whose meaning is in these documents, so that they are not read by themselves.
    pub used: BTreeSet<FileId>,
    /// The tool's own source, which says nothing of the user's cluster and is not read.
    passed_over: HashSet<FileId>,
    /// The used files that it changes where they stand.
    edited: BTreeSet<FileId>,
    /// Those that it applies as they stand.
    applied_unedited: BTreeSet<FileId>,
    /// Changes to objects that it did not itself put into the cluster.
    pub live_patches: Vec<LivePatch>,
    /// Where following it had to stop, and why.
    pub cut_short: Option<(Span, Why)>,
    /// The files that it led to, and that did not parse.
    pub unparsed: BTreeSet<Unparsed>,
    /// Whether it is a record of what happened, which an edit would only falsify.
    pub is_evidence: bool,
    /// Whether its entry point is a file of objects or variables, and no script.
    pub is_manifest: bool,
}

/// Follows a file that is an entry point of one tool, and gives nothing for any other.
type Resolver = fn(&Workspace, &Source) -> Option<Vec<Setup>>;

const RESOLVERS: [Resolver; 8] = [
    powershell::resolve,
    shell::resolve,
    make::resolve,
    kustomize::resolve,
    cloud_init::resolve,
    tasks::resolve,
    objects::resolve,
    hosts_file::resolve,
];

/// What the resolvers of whole projects keep from one run of an editor's session to the next.
#[derive(Default)]
pub struct Memory {
    ansible: ansible::Memory,
    terraform: terraform::Memory,
    vagrant: Memo<FileId, Arc<Setup>>,
}

/// Finds the entry points of a tool that spreads over many files. `taken` are those that others have used.
type ProjectResolver = fn(&Workspace, &Memory, taken: &HashSet<FileId>) -> Vec<Entry>;

/// A tool that drives another comes before it.
const PROJECT_RESOLVERS: [ProjectResolver; 4] =
    [ansible::kubespray::resolve, vagrant::resolve, terraform::resolve, ansible::resolve];

/// The entries of whole projects, and the files that they account for.
pub fn projects(workspace: &Workspace, memory: &Memory) -> (Vec<Entry>, HashSet<FileId>) {
    let (mut entries, mut taken) = (Vec::new(), HashSet::new());
    for resolve in PROJECT_RESOLVERS {
        let earlier: HashSet<FileId> = entries.iter().map(|entry: &Entry| entry.file).collect();
        for mut entry in resolve(workspace, memory, &taken) {
            // A playbook that reads a Kubespray inventory's variables does not replace its cluster.
            entry.setups.iter_mut().for_each(|setup| disuse(setup, &earlier));
            taken.extend(entry.setups.iter().flat_map(|setup| &setup.used).chain([&entry.file]));
            taken.extend(entry.setups.iter().flat_map(|setup| &setup.passed_over));
            entries.push(entry);
        }
    }
    (entries, taken)
}

/// Takes files out of those that a set-up uses. One that keeps them all stays the same object.
fn disuse(setup: &mut Arc<Setup>, files: &HashSet<FileId>) {
    if setup.used.iter().any(|id| files.contains(id)) {
        Arc::make_mut(setup).used.retain(|id| !files.contains(id));
    }
}

/// What a file leads to, if it is an entry point.
pub fn entry(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    (!terraform::is_own(source.file_name()) && !post::is_markdown(source.file_name())).then_some(())?;
    RESOLVERS.iter().find_map(|resolve| resolve(workspace, source))
}

pub struct Entry {
    pub file: FileId,
    pub setups: Vec<Arc<Setup>>,
}

/// Drops each entry that another leads to, and gives the files that are left to be read by themselves.
pub fn settle<'a>(workspace: &'a Workspace, entries: &mut Vec<Entry>) -> Vec<&'a File> {
    let own: HashSet<FileId> = entries.iter().map(|entry| entry.file).collect();
    let used_by = |entry: &Entry| -> BTreeSet<FileId> {
        entry.setups.iter().flat_map(|setup| &setup.used).copied().filter(|id| *id != entry.file).collect()
    };
    // In a cycle each leads to the other, and the one that leads furthest stays.
    entries.sort_by_cached_key(|entry| std::cmp::Reverse(used_by(entry).len()));
    let mut used = HashSet::new();
    entries.retain(|entry| {
        let is_outermost = !used.contains(&entry.file);
        used.extend(used_by(entry).into_iter().filter(|_| is_outermost));
        is_outermost
    });
    entries.sort_by_key(|entry| entry.file);

    // One script often prepares the file that another applies.
    let setups = || entries.iter().flat_map(|entry| &entry.setups);
    let edited: HashSet<FileId> = setups().flat_map(|setup| &setup.edited).copied().collect();
    for setup in entries.iter_mut().flat_map(|entry| &mut entry.setups) {
        let is_edited_elsewhere = |file| edited.contains(file) && !setup.edited.contains(file);
        let stale: Vec<FileId> =
            setup.applied_unedited.iter().filter(|file| is_edited_elsewhere(file)).copied().collect();
        if !stale.is_empty() {
            Arc::make_mut(setup).documents.retain(|document| !stale.contains(&document.file));
        }
    }
    used.extend(entries.iter().flat_map(|entry| &entry.setups).flat_map(|setup| &setup.passed_over));
    workspace.files().filter(|file| !used.contains(&file.id) && !own.contains(&file.id)).collect()
}

/// Whether one of the parts of a file's name, after the first, is among these.
fn has_extension(name: &str, wanted: &[&str]) -> bool {
    name.split('.').skip(1).any(|part| wanted.iter().any(|extension| extension.eq_ignore_ascii_case(part)))
}
