//! Values as text: as Python prints them, and as JSON.

use crate::resolve::value::Value;
use crate::source::Text;

/// What `{{ value }}` writes.
pub fn printed(value: &Value) -> Text {
    match value {
        Value::Null => Text::default(),
        _ => value.text().cloned().unwrap_or_else(|| literal(value, Notation::Python)),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Python,
    Json,
}

pub fn literal(value: &Value, notation: Notation) -> Text {
    let word = |python, json| Text::glue(if notation == Notation::Python { python } else { json });

    let string = |text: &Text| {
        let quote = word("'", "\"");
        let special = text.match_indices(|c| c == '\\' || c == '\n' || quote.starts_with(c));
        let escaped = text.spliced(
            special.map(|(at, found)| (at..at + 1, Text::glue(&format!("\\{}", found.replace('\n', "n"))))),
        );
        escaped.between(&quote, &quote)
    };
    match value {
        Value::Null => word("None", "null"),
        Value::Bool(true) => word("True", "true"),
        Value::Bool(false) => word("False", "false"),
        Value::Number(text) | Value::Unknown(text) => text.clone(),
        Value::String(text) => string(text),
        Value::List(items) => {
            let items: Vec<Text> = items.iter().map(|item| literal(item, notation)).collect();
            Text::join(&items, ", ").between("[", "]")
        }
        Value::Map(entries) => {
            let entry =
                |(key, value): &(Text, Value)| Text::join([&string(key), &literal(value, notation)], ": ");
            Text::join(&entries.iter().map(entry).collect::<Vec<_>>(), ", ").between("{", "}")
        }
    }
}
