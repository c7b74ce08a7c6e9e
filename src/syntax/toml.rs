//! TOML, as the tree that YAML gives.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike};

use crate::source::{Excerpt, Span};
use crate::tree::{Entry, Node, Value};

/// Nothing for text that is not wholly TOML, as a template often is not.
pub fn parse(excerpt: &Excerpt) -> Option<Node> {
    let document = Document::parse(excerpt.text).ok()?;
    Some(table(excerpt, document.as_table(), excerpt.span(0..excerpt.text.len())))
}

/// Where text is not TOML, and why.
pub fn fault(text: &str) -> Option<(usize, String)> {
    let error = Document::parse(text).err()?;
    Some((error.span()?.start, error.message().to_owned()))
}

fn place(excerpt: &Excerpt, range: Option<Range<usize>>, around: Span) -> Span {
    range.map_or(around, |range| excerpt.span(range))
}

fn table(excerpt: &Excerpt, table: &dyn TableLike, span: Span) -> Node {
    let entry = |(key, item): (&str, &Item)| {
        let key_span = place(excerpt, table.key(key).and_then(toml_edit::Key::span), span);
        let node = match item {
            Item::Table(inner) => self::table(excerpt, inner, key_span),
            Item::Value(inner) => value(excerpt, inner, key_span),
            Item::ArrayOfTables(all) => {
                let tables = all.iter().map(|inner| self::table(excerpt, inner, key_span));
                Node::new(Value::List(tables.collect()), key_span)
            }
            Item::None => Node::new(Value::Null, key_span),
        };
        Entry { key: key.to_owned(), key_span, node }
    };
    Node::new(Value::Map(table.iter().map(entry).collect()), span)
}

fn value(excerpt: &Excerpt, value: &toml_edit::Value, around: Span) -> Node {
    use toml_edit::Value as Toml;
    let span = place(excerpt, value.span(), around);
    match value {
        Toml::String(text) => Node::string(text.value(), span),
        Toml::Integer(number) => Node::from_json(*number.value(), span),
        Toml::Float(number) => Node::from_json(*number.value(), span),
        Toml::Boolean(flag) => Node::from_json(*flag.value(), span),
        Toml::Datetime(time) => Node::string(&time.value().to_string(), span),
        Toml::Array(items) => {
            Node::new(Value::List(items.iter().map(|item| self::value(excerpt, item, span)).collect()), span)
        }
        Toml::InlineTable(inner) => table(excerpt, inner, span),
    }
}
