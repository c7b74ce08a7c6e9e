//! JSON, YAML and Base64.

use crate::resolve::run::Run;
use crate::resolve::template;
use crate::resolve::terraform::values::{self, as_text};
use crate::resolve::value::Value;
use crate::source::{Sources, Span, Text};
use crate::syntax::template::Dollars;
use crate::syntax::yaml;

pub fn call(run: &mut Run, name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    let [value] = arguments else { return None };
    Some(match (name, value) {
        (_, Value::Unknown(_)) => return None,
        ("jsonencode", _) => to_json(value, at).into(),
        ("yamlencode", Value::List(_) | Value::Map(_)) => to_yaml(run.sources, value, at).into(),
        ("jsondecode" | "yamldecode", Value::String(text)) => {
            run.spend(text.len() / 256, || at).then(|| decode(run.sources, text))??
        }
        // Only the decoder at the other end ever looks into compressed text, so it is left uncompressed.
        ("base64encode" | "base64gzip", Value::String(text)) => run.encode(text, at).into(),
        ("base64decode", Value::String(text)) => run.decoded(text)?.into(),
        _ => return None,
    })
}

pub fn decode(sources: &Sources, text: &Text) -> Option<Value> {
    // A line that is unknown may hold any key.
    text.lines().all(|line| !text.part(line).is_gap()).then_some(())?;
    let yaml = template::parse_yaml_with(sources, text, Dollars::AreText);
    let root = yaml.roots().next().filter(|_| yaml.is_whole())?;
    Some(values::sorted(&Value::of_node(sources, root)))
}

/// It means what Terraform's does, though that one quotes more.
pub fn to_yaml(sources: &Sources, value: &Value, at: Span) -> Text {
    yaml::write(sources, &value.to_node(sources, at))
}

fn to_json(value: &Value, at: Span) -> Text {
    let enclosed = |open, parts: Vec<Text>, close| Text::join(&parts, ",").between(open, close);
    match value {
        Value::Null => Text::glue("null"),
        Value::String(text) => json_string(text),
        Value::List(items) => enclosed("[", items.iter().map(|item| to_json(item, at)).collect(), "]"),
        Value::Map(entries) => {
            let entry =
                |(key, value): &(Text, Value)| Text::join([&json_string(key), &to_json(value, at)], ":");
            enclosed("{", entries.iter().map(entry).collect(), "}")
        }
        _ => as_text(value, at),
    }
}

pub fn json_string(text: &Text) -> Text {
    let escape = |(at, c): (usize, char)| {
        let escaped = match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".to_owned(),
            '\r' => "\\r".to_owned(),
            '\t' => "\\t".to_owned(),
            '\0'..='\x1f' | '<' | '>' | '&' => format!("\\u{:04x}", u32::from(c)),
            _ => return None,
        };
        Some((at..at + 1, Text::glue(&escaped)))
    };
    text.spliced(text.char_indices().filter_map(escape)).between("\"", "\"")
}
