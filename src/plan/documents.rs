//! Building documents from the spec, and merging pass-through into them.

use std::collections::HashSet;

use serde_json::Value as Json;

use crate::claims::{Claim, ConflictKind, MergeConflict};
use crate::finding::Origin;
use crate::read::origin;
use crate::releases::kubernetes::KubeadmApi;
use crate::source::Span;
use crate::tree::{Clash, Entry, Field, Mark, Node, ScalarKind, Value};

const FLAG_LISTS: [&str; 2] = ["extraArgs", "kubeletExtraArgs"];

/// A value that a pass-through may change.
pub fn soft(value: impl Into<Json>, origin: impl Into<Origin>) -> Node {
    let origin = origin.into();
    Node {
        mark: Mark { default_of: origin.default_of.map(|_| "kubeplumb"), ..Mark::default() },
        ..Node::from_json(value, origin.span)
    }
}

/// A value that other files are derived from too, so that a pass-through may not change it.
pub fn fixed(value: impl Into<Json>, origin: impl Into<Origin>) -> Node {
    let mut node = soft(value, origin);
    node.mark.fixed = true;
    node
}

pub fn fixed_text<T: ToString>(claim: &Claim<T>) -> Node {
    fixed(claim.value.to_string(), claim)
}

/// An empty Kubernetes object.
pub fn object(api_version: &str, kind: &str, at: Span) -> Node {
    let mut object = Node::empty_map(at);
    object.put("apiVersion", fixed(api_version, at));
    object.put("kind", fixed(kind, at));
    object
}

pub fn of_kind<'a>(documents: &'a [Node], kind: &str) -> Option<&'a Node> {
    documents.iter().find(|document| document.at("kind").text() == Some(kind))
}

/// A value in the rendered kubeadm document of this kind.
pub fn kubeadm_field<'a>(documents: &'a [Node], kind: &str, path: &str) -> Field<'a> {
    of_kind(documents, kind).map_or(Field::Unknown, |document| document.at(path))
}

/// Adds a flag to the `extraArgs` at `path`.
pub fn add_flag(document: &mut Node, path: &str, name: &str, value: Node) {
    let span = value.span;
    document.path_mut(path, span).push(flag(name, span, value));
}

fn flag(name: &str, name_span: Span, mut value: Node) -> Node {
    if let Value::Scalar(_, kind) = &mut value.value {
        *kind = ScalarKind::Text;
    }
    let mut flag = Node::empty_map(value.span);
    flag.put("name", Node::from_json(name.trim_start_matches('-'), name_span));
    flag.put("value", value);
    flag
}

/// Calls `change` on each list of flags in a kubeadm document.
pub fn for_each_flag_list(node: &mut Node, change: &mut impl FnMut(&mut Node)) {
    let Value::Map(entries) = &mut node.value else { return };
    for entry in entries {
        if FLAG_LISTS.contains(&entry.key.as_str()) {
            change(&mut entry.node)
        } else {
            for_each_flag_list(&mut entry.node, change)
        }
    }
}

/// Brings flags in either of kubeadm's forms into the list form, with text values.
pub fn to_list_form(flags: &mut Node) {
    let from_item = |item: &Node| match (item.at("name").node(), item.entry("value")) {
        (Some(name), Some(value)) => flag(name.text().unwrap_or_default(), name.span, value.node.clone()),
        _ => item.clone(),
    };
    let from_entry = |entry: &Entry| flag(&entry.key, entry.key_span, entry.node.clone());
    if flags.is_map() || flags.is_list() {
        flags.value = Value::List(
            flags.items().iter().map(from_item).chain(flags.entries().iter().map(from_entry)).collect(),
        );
    }
}

pub struct Merger {
    api: KubeadmApi,
    conflicts: Vec<MergeConflict>,
    /// A pass-through for every node is merged many times, and recorded once.
    recorded: HashSet<Span>,
}

impl Merger {
    pub fn new(api: KubeadmApi) -> Self {
        Self { api, conflicts: Vec::new(), recorded: HashSet::new() }
    }

    pub fn into_conflicts(self) -> Vec<MergeConflict> {
        self.conflicts
    }

    fn record(&mut self, at: Span, kind: ConflictKind) {
        if self.recorded.insert(at) {
            self.conflicts.push(MergeConflict { at, kind });
        }
    }

    pub fn merge(&mut self, document: &mut Node, passed: Field) {
        let Some(passed) = passed.node() else { return };
        let mut clashes = Vec::new();
        document.merge(passed, "", &mut clashes);
        for Clash { path, typed, passed } in clashes {
            let value = typed.text().map_or_else(|| typed.to_json().to_string(), str::to_owned);
            self.record(passed, ConflictKind::Typed { path, value: Claim::new(value, origin(&typed)) });
        }
    }

    /// Merges each pass-through in turn, then gives the flags the form that the API version wants.
    pub fn finish_kubeadm(&mut self, mut document: Node, passed: &[Field]) -> Node {
        for mut passed in passed.iter().filter_map(|field| field.node()).cloned() {
            self.refuse_secrets(&passed);
            for_each_flag_list(&mut passed, &mut to_list_form);
            self.merge(&mut document, passed.field());
        }
        for_each_flag_list(&mut document, &mut |flags| self.shape_flags(flags));
        document
    }

    fn shape_flags(&mut self, flags: &mut Node) {
        let Value::List(items) = &mut flags.value else { return };
        // A flag passed through as null is taken away.
        items.retain(|item| !item.at("value").is_absent());
        if self.api >= KubeadmApi::V1beta4 || items.iter().any(|item| item.at("name").text().is_none()) {
            return;
        }
        let mut map = Node::empty_map(flags.span);
        for item in flags.items() {
            let (Some(name), Some(value)) = (item.at("name").node(), item.at("value").node()) else {
                continue;
            };
            let key = name.text().unwrap_or_default();
            if let Some(earlier) = map.entry(key) {
                let earlier = Claim::new(key.to_owned(), earlier.key_span);
                self.record(name.span, ConflictKind::RepeatedFlag { earlier, api: self.api });
            }
            *map.child_mut(key, name.span) = value.clone();
        }
        *flags = map;
    }

    fn refuse_secrets(&mut self, passed: &Node) {
        let tokens = passed.at("bootstrapTokens").items().map(|entry| entry.get("token"));
        let secrets =
            tokens.chain(["certificateKey", "discovery.tlsBootstrapToken"].map(|path| passed.at(path)));
        for secret in secrets.filter_map(Field::node) {
            self.record(secret.span, ConflictKind::Secret);
        }
    }
}
