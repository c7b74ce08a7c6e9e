//! kind: its network settings and its patches, as the kubeadm configuration that they amount to.

use super::{Object, kubeadm};
use crate::document::Maker;
use crate::resolve::patch::{self, Lists};
use crate::resolve::run::Run;
use crate::resolve::template;
use crate::source::Span;
use crate::syntax::yaml;
use crate::tree::{Field, Mark, Node};

/// Each key with its default for IPv4 and for IPv6.
const RANGES: [(&str, &str, &str); 2] = [
    ("podSubnet", "10.244.0.0/16", "fd00:10:244::/56"),
    ("serviceSubnet", "10.96.0.0/16", "fd00:10:96::/112"),
];
/// A patch that names a version applies only if kind generates that one, as it does this for most releases.
const USUAL_API: &str = "kubeadm.k8s.io/v1beta3";

pub fn cluster(run: &mut Run, object: &Object) -> Option<()> {
    let (root, networking) = (&object.root, object.root.at("networking"));
    let at = root.field().place()?;
    let mut cluster = kubeadm::document("ClusterConfiguration", at);
    kubeadm::copy(&mut cluster, "clusterName", root.at("name"));
    for (key, v4, v6) in RANGES {
        let default = networking.get(key).place().and_then(|at| default_range(networking, v4, v6, at));
        let own = match networking.get(key) {
            Field::Absent(_) => default.as_ref().map_or(Field::Unknown, Node::field),
            written => written,
        };
        kubeadm::copy(&mut cluster, &format!("networking.{key}"), own);
    }
    cluster.put("controllerManager", Node::empty_map(at));
    let first_node = root.at("nodes").items().find(|node| node.get("role").text() != Some("worker"));
    if let Some(version) = first_node.and_then(|node| version(run, node.get("image").node()?)) {
        cluster.put("kubernetesVersion", version);
    }
    let mut proxy = kubeadm::document("KubeProxyConfiguration", at);
    match networking.get("kubeProxyMode").node() {
        Some(mode) if mode.text() == Some("none") => {
            cluster.put("proxy.disabled", Node::from_json(true, mode.span))
        }
        Some(mode) => proxy.put("mode", mode.clone()),
        None => {}
    }
    let mut documents = [cluster, proxy, kubeadm::document("KubeletConfiguration", at)];
    for owner in std::iter::once(root.field()).chain(first_node) {
        apply_patches(run, owner, &mut documents);
    }
    let [cluster, others @ ..] = documents;
    let others = others.into_iter().filter(|document| document.entries().len() > 1).collect();
    kubeadm::give(run, object, Maker::Kind, &cluster, others);
    Some(())
}

fn default_range(networking: Field, v4: &str, v6: &str, at: Span) -> Option<Node> {
    let family = networking.get("ipFamily");
    let range = match if family.is_absent() { "ipv4" } else { family.text()? } {
        "ipv4" => v4.to_owned(),
        "ipv6" => v6.to_owned(),
        "dual" => format!("{v4},{v6}"),
        _ => return None,
    };
    Some(Node { mark: Mark { default_of: Some("kind"), ..Mark::default() }, ..Node::string(&range, at) })
}

/// The tag of `kindest/node:v1.34.0@sha256:…`.
fn version(run: &Run, image: &Node) -> Option<Node> {
    let image = yaml::text_of(run.sources, image)?;
    let tag = image.part(image.split_once("kindest/node:")?.1.split('@').next()?);
    Some(Node::of_text(run.sources, &tag))
}

fn apply_patches(run: &Run, owner: Field, documents: &mut [Node]) {
    let parse =
        |field: Field| Some(template::parse_yaml(run.sources, &yaml::text_of(run.sources, field.node()?)?));
    for patches in owner.get("kubeadmConfigPatches").items().map(parse) {
        let Some(patches) = patches.filter(|patches| patches.is_whole() && !patches.has_branches) else {
            documents.iter_mut().for_each(forget_settings);
            continue;
        };
        for patch in patches.roots() {
            target(documents, patch.at("kind")).into_iter().for_each(|document| merge(document, patch));
        }
    }
    for entry in owner.get("kubeadmConfigPatchesJSON6902").items() {
        let Some(document) = target(documents, entry.get("kind")) else { continue };
        let operations = parse(entry.get("patch")).and_then(|yaml| yaml.roots().next().cloned());
        if operations.and_then(|operations| patch::apply_operations(document, &operations)).is_none() {
            forget_settings(document);
        }
    }
}

fn target<'a>(documents: &'a mut [Node], kind: Field) -> Option<&'a mut Node> {
    documents.iter_mut().find(|document| document.at("kind").text() == kind.text())
}

fn merge(document: &mut Node, patch: &Node) {
    let mut change = patch.clone();
    ["apiVersion", "kind", "metadata"].iter().for_each(|key| drop(change.remove(key)));
    if patch.at("apiVersion").text().is_some_and(|api| api.starts_with("kubeadm.") && api != USUAL_API) {
        forget_leaves(&mut change);
    }
    patch::merge(document, &change, Lists::Replace);
}

fn forget_leaves(node: &mut Node) {
    if node.is_map() { node.children_mut().for_each(forget_leaves) } else { patch::forget(node) }
}

fn forget_settings(document: &mut Node) {
    // The first is its kind.
    document.children_mut().skip(1).for_each(patch::forget);
}
