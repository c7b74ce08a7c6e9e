//! Ruby's values. Lists and hashes are references into memory, as a program can change them in place.

use std::rc::Rc;
use std::sync::Arc;

use ipnet::IpNet;

use super::memory::{Cell, Entries, Stored};
use super::{Outcome, Ruby, Scope, Stop};
use crate::limits;
use crate::resolve::value::Value as Data;
use crate::source::{Span, Text, Why};
use crate::syntax::ruby::Body;

#[derive(Clone)]
pub enum Value {
    Nil,
    /// An environment variable that is not set. It tests as `nil`, and is unknown wherever it is used.
    Unset(Text),
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(Text),
    Symbol(Text),
    Range {
        first: i64,
        last: i64,
        excludes_last: bool,
    },
    List(Cell),
    Hash(Cell),
    Regex(Rc<regex::Regex>),
    /// Each group of a match, with its name if it has one.
    Match(Rc<Vec<(Option<String>, Value)>>),
    /// An `IPAddr`, with the text from which it was made.
    Address(IpNet, Text),
    Block(Rc<Closure>),
    /// A constant that the program has not defined, such as `File`.
    Module(Rc<str>, Span),
    /// An object of the recorded library: the hash of its attributes, and the path from there, such as `vm`.
    Recorded(Cell, Rc<str>),
    Unknown(Text),
}

pub struct Closure {
    pub(super) body: Arc<Body>,
    pub(super) scope: Rc<Scope>,
}

impl Value {
    pub fn unknown(at: Span, why: Why) -> Self {
        Self::Unknown(Text::unknown(at, why))
    }

    /// The first part of it that is unknown.
    pub fn gap(&self) -> Option<Text> {
        match self {
            Self::Unknown(gap) | Self::Unset(gap) => Some(gap.clone()),
            Self::String(text) | Self::Symbol(text) if text.known().is_none() => Some(text.derive("")),
            Self::Module(_, at) => Some(Text::unknown(*at, Why::Unsupported)),
            _ => None,
        }
    }

    /// A string or a symbol that is wholly known.
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Symbol(text) => text.known(),
            _ => None,
        }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil | Self::Unset(_))
    }

    /// Whether even its class is unknown.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Module(..) | Self::Recorded(..))
    }

    pub fn truth(&self) -> Option<bool> {
        (!self.is_opaque()).then(|| !self.is_nil() && !matches!(self, Self::Bool(false)))
    }

    /// The same value, with a change to its text if it is a string.
    pub fn map_text(self, change: impl FnOnce(Text) -> Text) -> Self {
        if let Self::String(text) = self { Self::String(change(text)) } else { self }
    }

    /// What `to_s` gives.
    pub fn text(&self, at: Span) -> Text {
        match self {
            Self::Nil => Text::computed("", at),
            Self::Bool(flag) => Text::computed(&flag.to_string(), at),
            Self::Integer(number) => Text::computed(&number.to_string(), at),
            Self::Float(number) if (1e-3..1e15).contains(&number.abs()) => {
                Text::computed(&format!("{number:?}"), at)
            }
            Self::String(text) | Self::Symbol(text) | Self::Unknown(text) | Self::Unset(text) => text.clone(),
            Self::Address(address, origin) => origin.derive(&address.addr().to_string()),
            Self::Match(groups) => groups[0].1.text(at),
            _ => Text::unknown(at, Why::Unsupported),
        }
    }

    /// `==` for all but lists and hashes. `None` where it cannot be told.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            _ if self.is_opaque() || other.is_opaque() => None,
            _ if self.is_nil() || other.is_nil() => Some(self.is_nil() && other.is_nil()),
            (Self::String(one), Self::String(other)) | (Self::Symbol(one), Self::Symbol(other)) => {
                Some(one.known()? == other.known()?)
            }
            (Self::Bool(one), Self::Bool(other)) => Some(one == other),
            (Self::Integer(one), Self::Integer(other)) => Some(one == other),
            (Self::List(one), Self::List(other)) | (Self::Hash(one), Self::Hash(other)) => {
                (one == other).then_some(true)
            }
            (Self::Float(_) | Self::Address(..), _) | (_, Self::Float(_) | Self::Address(..)) => None,
            _ => (std::mem::discriminant(self) != std::mem::discriminant(other)).then_some(false),
        }
    }
}

impl Ruby<'_, '_> {
    pub(super) fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(self.memory.allocate(Stored::Items(Rc::new(items.into_iter().collect()))))
    }

    pub(super) fn hash(&mut self, entries: Entries) -> Value {
        Value::Hash(self.memory.allocate(Stored::Entries(Rc::new(entries))))
    }

    pub(super) fn string(&mut self, text: Text, at: Span) -> Value {
        Value::String(self.run.bounded(text, || at))
    }

    /// The same value, unless it is a list or a hash whose content has become unknown.
    pub(super) fn current(&self, value: Value) -> Value {
        match &value {
            Value::List(cell) | Value::Hash(cell) => match self.memory.get(*cell) {
                Stored::Value(lost) => lost.clone(),
                _ => value,
            },
            _ => value,
        }
    }

    /// What iterating over it gives.
    pub(super) fn items(&mut self, value: &Value, at: Span) -> Outcome<Vec<Value>> {
        let items: Vec<Value> = match self.current(value.clone()) {
            Value::Range { first, last, .. } if last.saturating_sub(first) > limits::NODES as i64 => {
                return Err(self.past_limit("a list's length", at));
            }
            Value::Range { first, last, excludes_last } => {
                (first..=last).filter(|item| !excludes_last || *item != last).map(Value::Integer).collect()
            }
            Value::List(cell) | Value::Hash(cell) => match self.memory.get(cell).clone() {
                Stored::Items(items) => items.to_vec(),
                Stored::Entries(entries) => entries.iter().cloned().map(|(k, v)| self.list([k, v])).collect(),
                Stored::Value(_) => Vec::new(),
            },
            other => return Err(not_followed(&other, at)),
        };
        let bytes: usize = items.iter().map(weight).sum();
        self.afford(items.len() / 8 + bytes / 1024, at)?;
        Ok(items)
    }

    pub(super) fn entries(&mut self, value: &Value, at: Span) -> Outcome<Entries> {
        let value = self.current(value.clone());
        let Value::Hash(cell) = value else { return Err(not_followed(&value, at)) };
        let Stored::Entries(entries) = self.memory.get(cell).clone() else { return Ok(Vec::new()) };
        let bytes: usize = entries.iter().map(|(key, value)| weight(key) + weight(value)).sum();
        self.afford(entries.len() / 8 + bytes / 4096, at)?;
        Ok(entries.to_vec())
    }

    /// The value as the other resolvers know values. A symbol becomes a string.
    pub(super) fn export(&mut self, value: &Value, at: Span, depth: usize) -> Data {
        let export = |ruby: &mut Self| {
            ruby.afford(1, at)?;
            Ok(match value {
                Value::List(_) | Value::Hash(_) if depth > limits::DEPTH / 4 => {
                    return Err(ruby.past_limit("nesting", at));
                }
                Value::Nil => Data::Null,
                Value::Bool(flag) => Data::Bool(*flag),
                Value::Integer(_) | Value::Float(_) => Data::Number(value.text(at)),
                Value::String(_) | Value::Symbol(_) | Value::Address(..) => {
                    Data::String(ruby.run.bounded(value.text(at), || at))
                }
                Value::List(_) => {
                    ruby.items(value, at)?.iter().map(|item| ruby.export(item, at, depth + 1)).collect()
                }
                Value::Hash(_) => {
                    let entries = ruby.entries(value, at)?;
                    Data::map(
                        entries.iter().map(|(key, own)| (key.text(at), ruby.export(own, at, depth + 1))),
                    )
                }
                other => return Err(not_followed(other, at)),
            })
        };
        export(self).unwrap_or_else(|stop| match stop {
            Stop::Unknown(gap) => Data::Unknown(gap),
            Stop::Jump(..) => Data::unknown(at, Why::Unsupported),
        })
    }
}

fn weight(value: &Value) -> usize {
    if let Value::String(text) = value { text.weight() } else { 0 }
}

pub(super) fn not_followed(value: &Value, at: Span) -> Stop {
    Stop::Unknown(value.gap().unwrap_or_else(|| Text::unknown(at, Why::Unsupported)))
}
