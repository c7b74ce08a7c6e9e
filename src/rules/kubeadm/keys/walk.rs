//! Holds a document to the table.

use super::{Schema, Type, join};
use crate::model::Model;
use crate::releases::kubernetes::KubeadmApi;
use crate::source::{GAP, Span};
use crate::tree::{Entry, Node, ScalarKind, Value};

pub enum Mismatch<'a> {
    UnknownKey { map: &'a Node, entry: &'a Entry, parent: String },
    DashedFlag { name: &'a str, span: Span },
    WrongType { node: &'a Node, wanted: Type, path: String },
}

/// Each place where a kubeadm document departs from its schema.
pub fn mismatches<'a>(model: &Model<'a>) -> Vec<(Schema, Mismatch<'a>)> {
    let mut all = Vec::new();
    for document in model.written().kubeadm_documents() {
        let Some(schema) = Schema::of(document) else { continue };
        let mut walk = Walk { schema, found: Vec::new() };
        walk.map(&document.root, "");
        all.extend(walk.found.into_iter().map(|mismatch| (schema, mismatch)));
    }
    all
}

struct Walk<'a> {
    schema: Schema,
    found: Vec<Mismatch<'a>>,
}

impl<'a> Walk<'a> {
    fn map(&mut self, map: &'a Node, path: &str) {
        for entry in map.entries() {
            // The oldest API took its keys in any case.
            let ignores_case = self.schema.api == KubeadmApi::V1alpha1;
            let known = self.schema.keys_under(path).find(|key| {
                key.name == entry.key || (ignores_case && key.name.eq_ignore_ascii_case(&entry.key))
            });
            match known {
                Some(key) => self.value(&entry.node, key.of_type, &key.path()),
                None if path.is_empty() && entry.key == "metadata" => {}
                None => self.found.push(Mismatch::UnknownKey { map, entry, parent: path.to_owned() }),
            }
        }
    }

    fn value(&mut self, node: &'a Node, of_type: Type, path: &str) {
        let as_list = self.schema.api >= KubeadmApi::V1beta4;
        match (of_type, &node.value) {
            (Type::Any, _) | (_, Value::Null | Value::Unknown(_)) => {}
            (Type::Text, Value::Scalar(_, ScalarKind::Text))
            | (Type::Number, Value::Scalar(_, ScalarKind::Number))
            | (Type::Bool, Value::Scalar(_, ScalarKind::Bool(_))) => {}
            (Type::Map, Value::Map(_)) => self.map(node, path),
            (Type::Maps, Value::List(items)) => {
                items.iter().for_each(|item| self.value(item, Type::Map, path))
            }
            (Type::Texts, Value::List(items)) => {
                items.iter().for_each(|item| self.value(item, Type::Text, path))
            }
            (Type::Flags, Value::Map(entries)) if !as_list => {
                for entry in entries {
                    self.flag_name(&entry.key, entry.key_span);
                    self.value(&entry.node, Type::Text, &join(path, &entry.key));
                }
            }
            (Type::Flags, Value::List(items)) if as_list => {
                for item in items {
                    if let Some(name) = item.at("name").node() {
                        self.flag_name(name.outline().unwrap_or_default(), name.span);
                    }
                    match (
                        item.at("name").outline().filter(|name| !name.contains(GAP)),
                        item.at("value").node(),
                    ) {
                        (Some(name), Some(value)) => self.value(value, Type::Text, &join(path, name)),
                        (None, _)
                            if !item.mark.open && !item.is_unknown() && !item.at("name").is_present() =>
                        {
                            self.wrong_type(item, Type::Flags, path);
                        }
                        _ => {}
                    }
                }
            }
            _ => self.wrong_type(node, of_type, path),
        }
    }

    /// kubeadm puts the dashes in front of a flag's name, whatever that begins with.
    fn flag_name(&mut self, name: &'a str, span: Span) {
        if name.starts_with('-') {
            self.found.push(Mismatch::DashedFlag { name, span });
        }
    }

    fn wrong_type(&mut self, node: &'a Node, wanted: Type, path: &str) {
        self.found.push(Mismatch::WrongType { node, wanted, path: path.to_owned() });
    }
}
