//! The values of the languages that have lists and maps: Jinja, HCL and Ruby. Each string keeps its origin.

use std::rc::Rc;

use crate::source::{Sources, Span, Text, Why};
use crate::syntax::yaml;
use crate::tree::{self, Entry, Node, ScalarKind};

/// Lists and maps are shared, so a copy is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// As it is written.
    Number(Text),
    /// Parts of it may be unknown.
    String(Text),
    List(Rc<Vec<Value>>),
    /// In the order in which it was written.
    Map(Rc<Vec<(Text, Value)>>),
    /// It could be of any type. The text is the gap that says why.
    Unknown(Text),
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::String(text)
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(Rc::new(items.into_iter().collect()))
    }
}

impl Value {
    pub fn unknown(at: Span, why: Why) -> Self {
        Self::Unknown(Text::unknown(at, why))
    }

    /// A number that was worked out at `at`.
    pub fn number(number: i64, at: Span) -> Self {
        Self::Number(Text::computed(&number.to_string(), at))
    }

    /// Of a repeated key, the last value counts, in the place of the first.
    pub fn map(entries: impl IntoIterator<Item = (Text, Self)>) -> Self {
        let (mut map, mut positions) = (Vec::<(Text, Self)>::new(), std::collections::HashMap::new());
        for (key, value) in entries {
            let position = *positions.entry(key.to_string()).or_insert(map.len());
            match map.get_mut(position) {
                Some(earlier) => earlier.1 = value,
                None => map.push((key, value)),
            }
        }
        Self::Map(Rc::new(map))
    }

    pub fn of_node(sources: &Sources, node: &Node) -> Self {
        let text = || yaml::text_of(sources, node).unwrap_or_default();
        match &node.value {
            tree::Value::Null => Self::Null,
            tree::Value::Scalar(_, ScalarKind::Bool(flag)) => Self::Bool(*flag),
            tree::Value::Scalar(_, ScalarKind::Number) => Self::Number(text()),
            tree::Value::Scalar(..) | tree::Value::Unknown(_) => Self::String(text()),
            tree::Value::List(items) => items.iter().map(|item| Self::of_node(sources, item)).collect(),
            tree::Value::Map(entries) => {
                let key = |entry: &Entry| yaml::text_of(sources, &Node::string(&entry.key, entry.key_span));
                let entry =
                    |entry: &Entry| (key(entry).unwrap_or_default(), Self::of_node(sources, &entry.node));
                Self::Map(Rc::new(entries.iter().map(entry).collect()))
            }
        }
    }

    /// The same as a tree. What has no text of its own stands at `at`.
    pub fn to_node(&self, sources: &Sources, at: Span) -> Node {
        let place = |text: &Text| if text.has_place() { sources.place(text) } else { at };
        match self {
            Self::Null => Node::new(tree::Value::Null, at),
            Self::Bool(flag) => Node::from_json(*flag, at),
            Self::Number(text) if text.known().is_some() => {
                Node::new(tree::Value::Scalar(text.to_string(), ScalarKind::Number), place(text))
            }
            Self::Number(text) | Self::String(text) | Self::Unknown(text) => Node::string(text, place(text)),
            Self::List(items) => {
                Node::new(tree::Value::List(items.iter().map(|item| item.to_node(sources, at)).collect()), at)
            }
            Self::Map(entries) => {
                let entry = |(key, value): &(Text, Self)| {
                    let key_span = place(key);
                    Entry { key: key.to_string(), key_span, node: value.to_node(sources, key_span) }
                };
                let known = entries.iter().filter(|(key, _)| key.known().is_some());
                let mut map = Node::new(tree::Value::Map(known.map(entry).collect()), at);
                map.mark.open = map.entries().len() < entries.len();
                map
            }
        }
    }

    /// The same value, put in at `at`.
    pub fn used_at(self, at: Span) -> Self {
        match self {
            Self::String(text) => Self::String(text.used_at(at)),
            Self::Number(text) => Self::Number(text.used_at(at)),
            other => other,
        }
    }

    /// How many values it holds, counted no further than `most`. Shared lists can hold very many.
    pub fn size(&self, most: usize) -> usize {
        self.children()
            .try_fold(1, |size, member| (size < most).then(|| size + member.size(most - size)))
            .unwrap_or(most)
    }

    /// The text of a string, a number or an unknown.
    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Number(text) | Self::String(text) | Self::Unknown(text) => Some(text),
            _ => None,
        }
    }

    /// A string or a number that is wholly known.
    pub fn known(&self) -> Option<&str> {
        self.text()?.known()
    }

    /// A number, or a string that spells one.
    pub fn integer(&self) -> Option<i64> {
        self.known()?.trim().parse().ok()
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Text, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// A list's items, or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    /// Whether the test holds for some text at any depth, other than a key.
    pub fn any_text(&self, test: &impl Fn(&Text) -> bool) -> bool {
        self.text().is_some_and(test) || self.children().any(|child| child.any_text(test))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(own, _)| own.as_str() == key).map(|(_, value)| value)
    }

    /// The first thing in it that is unknown, as a value. What is worked out from it is that.
    pub fn first_unknown(&self) -> Option<Self> {
        let own =
            self.text().filter(|text| text.known().is_none()).map(|text| Self::Unknown(text.derive("")));
        own.or_else(|| self.children().find_map(Self::first_unknown))
    }
}
