//! Finds the object that another names: among the run's documents, or else in the nearest file.

use std::collections::HashMap;

use itertools::Itertools;

use super::Object;
use crate::document::Content;
use crate::resolve::run::Run;
use crate::resolve::{disk, has_extension, template};
use crate::source::FileId;
use crate::tree::{Field, Node};
use crate::workspace::Workspace;

/// A file without one of these holds nothing that is looked up.
const SIGNS: [&str; 4] =
    ["kind: ConfigMap", "kind: Secret", "source.toolkit.fluxcd.io/", "cluster.x-k8s.io/"];

/// The one object of this kind and name in the namespace of `from`.
pub fn find(run: &mut Run, from: &Object, kind: &str, name: Field) -> Option<Node> {
    let namespace = from.root.at("metadata.namespace").text();
    let spelling = |field: Field| Some(spelling(run, field.node()?));
    let wanted = spelling(name)?;
    let is_wanted = |root: &&Node| {
        root.at("kind").text() == Some(kind)
            && spelling(root.at("metadata.name")).as_ref() == Some(&wanted)
            && root.at("metadata.namespace").text().zip(namespace).is_none_or(|(own, other)| own == other)
    };
    let in_run = run.setup.documents.iter().filter_map(|document| match &document.content {
        Content::Yaml(yaml) => Some((document.file, yaml.roots().find(is_wanted)?.clone())),
        _ => None,
    });
    let mut found = in_run.collect_vec();
    if found.is_empty() {
        let files = run.workspace.object_names.get_or_init(|| index(run.workspace)).get(&wanted)?;
        let in_file = |file: &FileId| {
            let yaml = template::parse_yaml(run.sources, &run.text_of(*file)?);
            Some((*file, yaml.roots().find(is_wanted)?.clone()))
        };
        found = nearest_first(run, from.file, files).iter().filter_map(in_file).collect();
    }
    let nearest = found.into_iter().max_set_by_key(|(file, _)| closeness(run, from.file, *file));
    nearest.into_iter().exactly_one().ok().map(|(_, root)| root)
}

/// A name with its unfilled variables as they are written, since those are the same in both objects.
fn spelling(run: &Run, name: &Node) -> String {
    let written =
        || run.sources.text(run.sources.trace(name.span).place).trim_matches(['"', '\'']).to_owned();
    name.text().map_or_else(written, str::to_owned)
}

/// Only so many files are parsed for one name.
fn nearest_first(run: &Run, from: FileId, files: &[FileId]) -> Vec<FileId> {
    const MOST_PARSED: usize = 16;
    files.iter().copied().k_largest_by_key(MOST_PARSED, |file| closeness(run, from, *file)).collect()
}

fn closeness(run: &Run, one: FileId, other: FileId) -> usize {
    let [one, other] = [one, other].map(|id| run.workspace.file(id).absolute);
    disk::shared_start(&one, &other)
}

/// The files in which each word stands after `name:`.
fn index(workspace: &Workspace) -> HashMap<String, Vec<FileId>> {
    let mut index: HashMap<String, Vec<FileId>> = HashMap::new();
    let manifests = workspace.files().filter(|file| has_extension(file.name(), &["yaml", "yml"]));
    for source in manifests.filter_map(|file| workspace.load(file.id).ok()) {
        object_names(&source.text).for_each(|name| index.entry(name.to_owned()).or_default().push(source.id));
    }
    index
}

/// The names under which a file is in the index.
pub fn object_names(text: &str) -> impl Iterator<Item = &str> {
    let text = if SIGNS.iter().any(|sign| text.contains(sign)) { text } else { "" };
    let names =
        text.split("name: ").skip(1).filter_map(|rest| rest.split([',', '}', ' ', '\r', '\n']).next());
    names.map(|name| name.trim_matches(['"', '\''])).unique()
}
