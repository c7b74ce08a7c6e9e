//! An object or a release that is applied again replaces the earlier one.

use crate::document::{Content, Document, Usage};
use crate::syntax::yaml::Parsed;
use crate::tree::Node;

/// A script that applies more than this is not searched, to keep its time linear.
const MOST_SEARCHED: usize = 200;

fn identity(object: &Node) -> Option<[&str; 3]> {
    let namespace = object.at("metadata.namespace").text().unwrap_or_default();
    Some([object.at("kind").text()?, object.at("metadata.name").text()?, namespace])
}

/// Takes out of `documents` what `later` surely replaces.
pub fn earlier(documents: &mut [Document], later: &Document) {
    let is_surely_before = |earlier: &&mut Document| {
        earlier.usage == Usage::Applied && later.conditions.iter().all(|own| earlier.conditions.contains(own))
    };
    let candidates = documents.iter_mut().rev().take(MOST_SEARCHED).filter(is_surely_before);
    for earlier in candidates.filter(|_| later.usage == Usage::Applied) {
        match (&mut earlier.content, &later.content) {
            (Content::Yaml(old), Content::Yaml(new)) if new.parts.len() < MOST_SEARCHED => {
                let is_replaced = |old: &Node| {
                    identity(old).is_some_and(|old| new.roots().any(|new| identity(new) == Some(old)))
                };
                old.parts.retain(|part| !matches!(&part.parsed, Parsed::Tree(root, _) if is_replaced(root)));
            }
            (Content::Release(old), Content::Release(new)) if old.chart == new.chart && !new.is_partial => {
                earlier.content = Content::Plain(Vec::new());
            }
            _ => {}
        }
    }
}
