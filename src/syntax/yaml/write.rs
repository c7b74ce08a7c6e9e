//! A tree as YAML text that keeps its origins and its gaps.

use std::ops::Range;

use super::text_of;
use crate::source::{Sources, Text, Why};
use crate::tree::{Node, ScalarKind, Value, scalar_to_yaml};

/// A tree as YAML in which each scalar keeps its origin.
pub fn write(sources: &Sources, root: &Node) -> Text {
    let mut text = Text::default();
    write_node(sources, root, 0, &mut text);
    let start = text.len() - text.trim_start().len();
    let mut text = text.slice(start..text.len());
    text.push_glue("\n");
    text
}

fn write_node(sources: &Sources, node: &Node, indent: usize, text: &mut Text) {
    let margin = format!("\n{:indent$}", "");
    match &node.value {
        Value::Map(entries) if !entries.is_empty() => {
            for entry in entries {
                text.push_glue(&margin);
                let key = text_of(sources, &Node::string(&entry.key, entry.key_span));
                write_string(&key.unwrap_or_default(), text);
                text.push_glue(":");
                write_node(sources, &entry.node, indent + 2, text);
            }
        }
        Value::List(items) if !items.is_empty() => {
            for item in items {
                text.push_glue(&format!("{margin}-"));
                write_node(sources, item, indent + 2, text);
            }
        }
        Value::Scalar(_, ScalarKind::Text) | Value::Unknown(_) => {
            text.push_glue(" ");
            write_string(&text_of(sources, node).unwrap_or_default(), text);
        }
        Value::Scalar(..) => {
            text.push_glue(" ");
            text.push(&text_of(sources, node).unwrap_or_default());
        }
        _ if node.mark.open => {}
        Value::Null => text.push_glue(" null"),
        Value::List(_) => text.push_glue(" []"),
        Value::Map(_) => text.push_glue(" {}"),
    }
    if node.mark.open {
        text.push_glue(&margin);
        text.push(&Text::unknown(sources.trace(node.span).place, Why::Template));
    }
}

fn write_string(string: &Text, text: &mut Text) {
    if scalar_to_yaml(string) == string.as_str() {
        return text.push(string);
    }
    let escape = |(at, c): (usize, char)| -> Option<(Range<usize>, Text)> {
        let escaped = match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".to_owned(),
            _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
            _ => return None,
        };
        Some((at..at + c.len_utf8(), Text::glue(&escaped)))
    };
    text.push_glue("\"");
    text.push(&string.spliced(string.char_indices().filter_map(escape)));
    text.push_glue("\"");
}
