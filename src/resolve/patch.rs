//! Changes to trees: merge patches, JSON patches and paths.

use crate::source::Span;
use crate::tree::{Node, Value};

/// Lists that a strategic merge pairs by name, on built-in kinds.
const NAMED_LISTS: [&str; 5] = ["containers", "initContainers", "env", "volumes", "imagePullSecrets"];

#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    Replace,
    MergeByName,
}

impl Lists {
    /// How a strategic merge treats this object's lists. A custom resource's are replaced.
    pub fn of(object: &Node) -> Self {
        let group =
            object.at("apiVersion").text().and_then(|api| api.split_once('/')).map_or("", |(group, _)| group);
        if group.contains('.') { Self::Replace } else { Self::MergeByName }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
    /// After the last item.
    End,
    /// The item whose key has this value.
    Where(String, String),
}

pub fn is_deletion(patch: &Node) -> bool {
    patch.at("$patch").text() == Some("delete")
}

/// Maps merge, a null deletes, and anything else replaces.
pub fn merge(target: &mut Node, patch: &Node, lists: Lists) {
    if !target.is_map() || !patch.is_map() || patch.at("$patch").text() == Some("replace") {
        *target = patch.clone();
        return drop(target.remove("$patch"));
    }
    for entry in patch.entries().iter().filter(|entry| !entry.key.starts_with('$')) {
        let merges_items = lists == Lists::MergeByName && NAMED_LISTS.contains(&entry.key.as_str());
        let own = target.child_mut(&entry.key, entry.key_span);
        match &mut own.value {
            _ if is_deletion(&entry.node) => own.value = Value::Null,
            Value::List(items) if merges_items && entry.node.is_list() => {
                merge_by_name(items, entry.node.items())
            }
            _ => merge(own, &entry.node, lists),
        }
    }
    if patch.mark.open {
        // Its hidden lines may set anything that it does not show.
        let hidden =
            target.entries().iter().map(|entry| patch.entry(&entry.key).is_none()).collect::<Vec<_>>();
        target
            .children_mut()
            .zip(hidden)
            .filter(|(_, is_hidden)| *is_hidden)
            .for_each(|(child, _)| forget(child));
        target.mark.open = true;
    }
}

/// The patch's items come first, in its order.
fn merge_by_name(items: &mut Vec<Node>, patches: &[Node]) {
    let replaces = |patch: &Node| patch.entries().len() == 1 && patch.at("$patch").text() == Some("replace");
    if patches.iter().any(replaces) {
        items.clear();
    }
    let mut merged = Vec::new();
    for patch in patches.iter().filter(|patch| !replaces(patch)) {
        let same = items.iter().position(|item| item.at("name").text() == patch.at("name").text());
        let mut item = same.map_or_else(|| Node::empty_map(patch.span), |index| items.remove(index));
        if !is_deletion(patch) {
            merge(&mut item, patch, Lists::MergeByName);
            merged.push(item);
        }
    }
    items.splice(..0, merged);
}

pub fn forget(node: &mut Node) {
    (node.value, node.mark.open) = (Value::Null, true);
}

/// Makes all of an object unknown but what identifies it. `gap` is the span of the reason.
pub fn lose(object: &mut Node, gap: Span) {
    for key in ["data", "spec"] {
        if let Some(body) = object.get_mut(key) {
            *body = Node::string(&crate::source::GAP.to_string(), gap);
        }
    }
}

/// The node at a path, made if need be. An index past the end of a list leads nowhere.
pub fn descend<'a>(root: &'a mut Node, path: &[Step], at: Span) -> Option<&'a mut Node> {
    path.iter().try_fold(root, |node, step| {
        let index = match step {
            Step::Index(index) if node.is_map() => return Some(node.child_mut(&index.to_string(), at)),
            Step::Key(key) => return (!node.is_list()).then(|| node.child_mut(key, at)),
            Step::Index(index) => *index,
            Step::End => node.items().len(),
            Step::Where(key, value) => {
                node.items().iter().position(|item| item.field().get(key).text() == Some(value))?
            }
        };
        if index == node.items().len() {
            node.push(Node::new(Value::Null, at));
        }
        node.children_mut().nth(index)
    })
}

pub fn remove(root: &mut Node, path: &[Step]) -> Option<()> {
    let ((last, parents), at) = (path.split_last()?, root.span);
    match (&mut descend(root, parents, at)?.value, last) {
        (Value::Map(entries), Step::Key(key)) => entries.retain(|entry| entry.key != *key),
        (Value::List(items), Step::Index(index)) if *index < items.len() => drop(items.remove(*index)),
        _ => {}
    }
    Some(())
}

/// Applies RFC 6902 operations. `None` if one cannot be followed.
pub fn apply_operations(target: &mut Node, operations: &Node) -> Option<()> {
    for operation in operations.items() {
        let (pointer, at) = (operation.at("path").text()?, operation.at("path").node()?.span);
        let step = |part: &str| match (part, part.parse()) {
            ("-", _) => Step::End,
            (_, Ok(index)) => Step::Index(index),
            _ => Step::Key(part.replace("~1", "/").replace("~0", "~")),
        };
        let path: Vec<Step> = pointer.split('/').skip(1).take(crate::limits::NESTING).map(step).collect();
        let value = || operation.entry("value").map(|entry| entry.node.clone());
        match (operation.at("op").text()?, path.split_last()?) {
            ("test", _) => {}
            ("remove", _) => remove(target, &path)?,
            ("add", (Step::Index(index), parents)) => match &mut descend(target, parents, at)?.value {
                Value::List(items) if *index <= items.len() => items.insert(*index, value()?),
                _ => return None,
            },
            ("add" | "replace", _) => *descend(target, &path, at)? = value()?,
            _ => return None,
        }
    }
    Some(())
}
