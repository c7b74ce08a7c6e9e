//! Looking things up in a tree, keeping "absent" apart from "unknown".

use super::{Entry, Node, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// `place` is what a report marks when something below is absent: the key, where there is one.
    Present { node: &'a Node, place: Span },
    /// Absent from the place that would set it.
    Absent(Span),
    /// Hidden by a template, or under a value of another shape.
    Unknown,
}

impl Node {
    pub fn field(&self) -> Field<'_> {
        let place = match (self.entry("kind"), self.entries().first()) {
            (Some(kind), _) => kind.key_span.through(kind.node.span),
            (None, Some(first)) => first.key_span,
            (None, None) => self.span,
        };
        Field::new(self, place)
    }

    pub fn at(&self, path: &str) -> Field<'_> {
        self.field().at(path)
    }
}

impl Entry {
    pub fn field(&self) -> Field<'_> {
        Field::new(&self.node, self.key_span)
    }
}

impl<'a> Field<'a> {
    fn new(node: &'a Node, place: Span) -> Self {
        match node.value {
            Value::Null if node.mark.open => Self::Unknown,
            Value::Null => Self::Absent(place),
            _ => Self::Present { node, place },
        }
    }

    fn find(self, matches: impl Fn(&str) -> bool) -> Self {
        let Self::Present { node, place } = self else { return self };
        match node.entries().iter().find(|entry| matches(&entry.key)) {
            Some(entry) => entry.field(),
            None if node.is_map() && !node.mark.open => Self::Absent(place),
            None => Self::Unknown,
        }
    }

    pub fn get(self, key: &str) -> Self {
        self.find(|candidate| candidate == key)
    }

    /// Follows a dotted path.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    /// Follows a dotted path in any letter case, as Go's JSON decoder does.
    pub fn at_any_case(self, path: &str) -> Self {
        path.split('.').fold(self, |field, key| field.find(|candidate| candidate.eq_ignore_ascii_case(key)))
    }

    pub fn item(self, index: usize) -> Self {
        self.node().and_then(|node| node.items().get(index)).map_or(self, Node::field)
    }

    /// This field, or `other` if this one is absent and that one is not.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Present { .. }, _) | (_, Self::Absent(_)) => self,
            _ => other,
        }
    }

    pub fn node(self) -> Option<&'a Node> {
        match self {
            Self::Present { node, .. } => Some(node),
            _ => None,
        }
    }

    pub fn is_present(self) -> bool {
        self.node().is_some()
    }

    pub fn is_absent(self) -> bool {
        matches!(self, Self::Absent(_))
    }

    pub fn text(self) -> Option<&'a str> {
        self.node()?.text()
    }

    /// The text, also where parts of it are unknown.
    pub fn outline(self) -> Option<&'a str> {
        self.node()?.outline()
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.node().map_or(&[][..], Node::items).iter().map(Node::field)
    }

    /// The items of a list, or a single value as a list of one.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> + Clone {
        self.items().chain(self.outline().map(|_| self))
    }

    pub fn entries(self) -> &'a [Entry] {
        self.node().map_or(&[], Node::entries)
    }

    /// Whether the file shows all that this list or map holds.
    pub fn is_complete(self) -> bool {
        match self {
            Self::Present { node, .. } => !node.mark.open && node.outline().is_none(),
            Self::Absent(_) => true,
            Self::Unknown => false,
        }
    }

    /// The key, or the place that omits it.
    pub fn place(self) -> Option<Span> {
        match self {
            Self::Present { place, .. } | Self::Absent(place) => Some(place),
            Self::Unknown => None,
        }
    }
}
