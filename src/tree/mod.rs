//! YAML and JSON as a tree in which every value knows its place.
//!
//! Files parse into it, and the plan builds its documents in it with places in the spec. So one reader
//! serves both.

mod difference;
mod emit;
mod field;
mod merge;
mod parse;

use serde_json::Value as Json;

pub use emit::{scalar_to_yaml, to_yaml};
pub use field::Field;
pub use merge::Clash;
pub use parse::{Parser, SyntaxError, split_documents};

use crate::source::{Sources, Span, Text};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
    pub mark: Mark,
    /// A comment to write beside the value.
    pub note: Option<Box<str>>,
}

/// What is known about a node besides its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// A template may add to it, so what is absent from it is unknown.
    pub open: bool,
    /// The spec's typed keys decide it, so a pass-through must not change it.
    pub fixed: bool,
    /// Whose default it is, for a key that the user omits.
    pub default_of: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Scalar(String, ScalarKind),
    /// A scalar that is not wholly known. The string is what is known of it, around its gaps.
    Unknown(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

/// The type that Kubernetes' YAML 1.1 reader gives a scalar. The text is kept, so `1.30` stays `1.30`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    Text,
    Number,
    Bool(bool),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { span, value, mark: Mark::default(), note: None }
    }

    /// A tree whose values all stand at `span`.
    pub fn from_json(json: impl Into<Json>, span: Span) -> Self {
        let entry = |(key, json)| Entry { key, key_span: span, node: Self::from_json(json, span) };
        let value = match json.into() {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Scalar(flag.to_string(), ScalarKind::Bool(flag)),
            Json::Number(number) => Value::Scalar(number.to_string(), ScalarKind::Number),
            Json::String(text) => Value::Scalar(text, ScalarKind::Text),
            Json::Array(items) => {
                Value::List(items.into_iter().map(|item| Self::from_json(item, span)).collect())
            }
            Json::Object(map) => Value::Map(map.into_iter().map(entry).collect()),
        };
        Self::new(value, span)
    }

    /// A string, which is unknown if it has a gap.
    pub fn string(text: &str, span: Span) -> Self {
        Self::new(parse::scalar(text.to_owned(), true), span)
    }

    /// A string that keeps the origins of its text.
    pub fn of_text(sources: &Sources, text: &Text) -> Self {
        Self::string(text, sources.place(text))
    }

    pub fn empty_map(span: Span) -> Self {
        Self::new(Value::Map(Vec::new()), span)
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null | Value::Unknown(_) => Json::Null,
            Value::Scalar(_, ScalarKind::Bool(flag)) => Json::Bool(*flag),
            Value::Scalar(text, ScalarKind::Number) => {
                parse::number(text).map_or_else(|| text.as_str().into(), Json::Number)
            }
            Value::Scalar(text, ScalarKind::Text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.node.to_json())).collect()
            }
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// A scalar's text, also where parts of it are unknown.
    pub fn outline(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) | Value::Unknown(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.value, Value::Unknown(_))
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|entry| &entry.node))
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (items, entries) = match &mut self.value {
            Value::List(items) => (items.as_mut_slice(), &mut [][..]),
            Value::Map(entries) => (&mut [][..], entries.as_mut_slice()),
            _ => (&mut [][..], &mut [][..]),
        };
        items.iter_mut().chain(entries.iter_mut().map(|entry: &mut Entry| &mut entry.node))
    }

    /// The child under `key`, if there is one.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Value::Map(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// Makes whatever the maps omit unknown. Lists replace each other whole, so they stay as they are.
    pub fn open_maps(&mut self) {
        if self.is_map() {
            self.mark.open = true;
            self.children_mut().for_each(Self::open_maps);
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_empty_map(&self) -> bool {
        self.is_map() && self.entries().is_empty()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// "a list", "a number" and so on, for messages.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Unknown(_) => "unknown",
            Value::Scalar(_, ScalarKind::Text) => "text",
            Value::Scalar(_, ScalarKind::Number) => "a number",
            Value::Scalar(_, ScalarKind::Bool(_)) => "true or false",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }

    /// The child under `key`, made if need be. A node that is no map becomes one.
    pub fn child_mut(&mut self, key: &str, key_span: Span) -> &mut Self {
        if !self.is_map() {
            self.value = Value::Map(Vec::new());
        }
        let Value::Map(entries) = &mut self.value else { unreachable!("made a map above") };
        let index = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            entries.push(Entry { key: key.to_owned(), key_span, node: Self::new(Value::Null, key_span) });
            entries.len() - 1
        });
        &mut entries[index].node
    }

    /// The node at a dotted path, made if need be.
    pub fn path_mut(&mut self, path: &str, span: Span) -> &mut Self {
        path.split('.').fold(self, |parent, key| parent.child_mut(key, span))
    }

    /// Puts `node` at a dotted path.
    pub fn put(&mut self, path: &str, node: Self) {
        let span = node.span;
        *self.path_mut(path, span) = node;
    }

    /// Appends an item. A node that is no list becomes one.
    pub fn push(&mut self, item: Self) {
        match &mut self.value {
            Value::List(items) => items.push(item),
            other => *other = Value::List(vec![item]),
        }
    }

    /// Takes out the node at a dotted path.
    pub fn remove(&mut self, path: &str) -> Option<Self> {
        let Value::Map(entries) = &mut self.value else { return None };
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let index = entries.iter().position(|entry| entry.key == key)?;
        match rest {
            Some(rest) => entries[index].node.remove(rest),
            None => Some(entries.remove(index).node),
        }
    }

    /// Text that spells a whole number, `true` or `false` as that value, as Helm's `--set` takes it.
    pub fn retyped(self) -> Self {
        let spelt = self.text().and_then(|text| serde_json::from_str::<Json>(text).ok());
        spelt
            .filter(|json| json.is_boolean() || json.is_i64())
            .map_or(self.clone(), |json| Self::from_json(json, self.span))
    }

    pub fn noted(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into().into()), ..self }
    }
}
