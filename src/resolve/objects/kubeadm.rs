//! The kubeadm configuration that kind or Cluster API generates, as far as the user's file decides it.

use super::Object;
use crate::document::{Content, Document, Maker, Usage};
use crate::resolve::patch;
use crate::resolve::run::Run;
use crate::source::{Span, Text, Why};
use crate::syntax::yaml::Yaml;
use crate::tree::{Field, Node};

/// The keys that bear on the network. The tools accept others that kubeadm does not, and fill in the rest.
const CLUSTER_KEYS: [&str; 8] = [
    "kind",
    "clusterName",
    "kubernetesVersion",
    "controlPlaneEndpoint",
    "networking",
    "apiServer",
    "controllerManager",
    "proxy",
];

/// A document without an API version, which the tool chooses. What it omits at the top is unknown.
pub fn document(kind: &str, at: Span) -> Node {
    let mut root = Node::empty_map(at);
    root.put("kind", Node::from_json(kind, at));
    root
}

/// Copies a value if it is set, and makes it unknown if it may be.
pub fn copy(target: &mut Node, path: &str, value: Field) {
    match value {
        Field::Present { node, place } => *target.path_mut(path, place) = node.clone(),
        Field::Unknown => patch::forget(target.path_mut(path, target.span)),
        Field::Absent(_) => {}
    }
}

/// `others` are the documents for the kubelet and kube-proxy.
pub fn give(run: &mut Run, object: &Object, maker: Maker, whole: &Node, others: Vec<Node>) {
    let mut cluster = Node::empty_map(whole.span);
    for entry in whole.entries().iter().filter(|entry| CLUSTER_KEYS.contains(&entry.key.as_str())) {
        *cluster.child_mut(&entry.key, entry.key_span) = entry.node.clone();
    }
    if let Some(sans) = cluster.get_mut("apiServer").map(|server| server.child_mut("certSANs", whole.span)) {
        // Both tools add names of their own.
        sans.mark.open = true;
    }
    let chosen = Text::unknown(run.sources.trace(whole.span).place, Why::Chosen);
    for key in
        ["kubernetesVersion", "controlPlaneEndpoint"].into_iter().filter(|key| !whole.at(key).is_present())
    {
        cluster.put(key, Node::of_text(run.sources, &chosen));
    }
    let roots = std::iter::once(cluster).chain(others);
    let yaml = Yaml { has_branches: object.has_branches, ..Yaml::of_roots(roots, whole.span) };
    run.add(Document::new(Content::Yaml(yaml), object.file, Usage::Generated(maker)));
    if object.file == run.entry.id && run.setup.documents[0].usage == Usage::Loose {
        let name = whole.at("clusterName").text().map(str::to_owned);
        run.setup.name = name.or_else(|| Some(run.workspace.load(object.file).ok()?.name()));
    }
}
