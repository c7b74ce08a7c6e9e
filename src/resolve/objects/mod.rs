//! Objects that a controller or a tool turns into other documents: Argo CD's, Flux's, kind's and Cluster API's.
//!
//! They are followed at the end of a run, so it does not matter which tool wrote, patched or applied them.

mod argo;
mod catalog;
mod cluster_api;
mod flux;
mod kind;
mod kubeadm;
mod substitute;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use catalog::object_names;

use super::disk::path_in;
use super::run::{self, Run};
use super::{Setup, file};
use crate::document::{Content, Document};
use crate::source::{FileId, Source, Span};
use crate::tree::Node;
use crate::workspace::Workspace;

const GROUP_ENDINGS: [&str; 4] =
    ["argoproj.io/", "toolkit.fluxcd.io/", "kind.x-k8s.io/", "cluster.x-k8s.io/"];

#[derive(Clone, Copy)]
enum Sort {
    Application,
    ApplicationSet,
    HelmRelease,
    Kustomization,
    KindCluster,
    ApiCluster,
}

impl Sort {
    fn of(root: &Node) -> Option<Self> {
        Some(match (root.at("apiVersion").outline()?.split('/').next()?, root.at("kind").text()?) {
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Self::HelmRelease,
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Self::Kustomization,
            ("kind.x-k8s.io", "Cluster") => Self::KindCluster,
            ("cluster.x-k8s.io", "Cluster") => Self::ApiCluster,
            _ => return None,
        })
    }
}

struct Object {
    root: Node,
    file: FileId,
    /// Whether it holds the lines of every branch of a template.
    has_branches: bool,
}

/// Whether text holds such an object, judged without parsing it.
pub fn names_group(text: &str) -> bool {
    let has_group = |text: &str| GROUP_ENDINGS.iter().any(|group| text.contains(group));
    has_group(text) && text.lines().any(|line| line.contains("apiVersion") && has_group(line))
}

/// A file of such objects is an entry point, if they lead to anything.
pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    names_group(&source.text).then_some(())?;
    let own = file::documents(workspace, source).documents;
    let mut setup = run::follow(workspace, source.id, |run| run.setup.documents.clone_from(&own));
    (setup.documents.len() > own.len()).then_some(())?;
    setup.is_manifest = true;
    setup.used.insert(source.id);
    Some(vec![setup])
}

/// Adds what the objects among the run's documents lead to, and what those lead to in their turn.
pub fn follow(run: &mut Run) {
    let mut built = HashSet::new();
    let mut next = 0;
    while let Some(document) = run.setup.documents.get(next) {
        next += 1;
        let objects = objects_in(document);
        if objects.is_empty() {
            continue;
        }
        run.conditions = document.conditions.iter().skip(run.forced.len()).copied().collect();
        for (sort, object) in objects {
            if !run.spend(10, || Span::new(object.file, 0..0)) {
                return;
            }
            match sort {
                Sort::Application => argo::application(run, &object, object.root.at("spec")),
                Sort::ApplicationSet => argo::application(run, &object, object.root.at("spec.template.spec")),
                Sort::HelmRelease => _ = flux::release(run, &object),
                Sort::Kustomization => _ = flux::kustomization(run, &object, &mut built),
                Sort::KindCluster => _ = kind::cluster(run, &object),
                Sort::ApiCluster => _ = cluster_api::cluster(run, &object),
            }
        }
    }
}

fn objects_in(document: &Document) -> Vec<(Sort, Object)> {
    let Content::Yaml(yaml) = &document.content else { return Vec::new() };
    let object =
        |root: &Node| Object { root: root.clone(), file: document.file, has_branches: yaml.has_branches };
    yaml.roots().filter_map(|root| Some((Sort::of(root)?, object(root)))).collect()
}

/// Where a path leads that starts at the root of the object's repository, which need not be the linted folder.
fn in_repository(run: &Run, object: &Object, path: &str) -> Option<PathBuf> {
    let file = run.workspace.file(object.file);
    let linted = run.workspace.root_of(file.folder());
    let mut within: Vec<&Path> =
        file.folder().ancestors().take_while(|above| above.starts_with(linted)).collect();
    within.reverse();
    let roots = within.into_iter().chain(linted.ancestors().skip(1));
    roots.map(|root| path_in(root, path.trim_start_matches('/'))).find(|path| run.exists(path))
}
