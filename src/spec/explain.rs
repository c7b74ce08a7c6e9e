//! Schema errors in the user's terms, placed on their lines.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::scalars::FORMATS;
use super::schema::{allows, choices};
use crate::finding::Finding;
use crate::rules::rename;
use crate::tree::{self, Field, Node};
use crate::values::{closest, lookalike};

/// Past this many errors, the rest add nothing.
pub const MOST_ERRORS: usize = 100;

pub fn explain(error: &ValidationError, root: &Node, schema: &Json, whole: &str) -> Vec<Finding> {
    let (mut field, mut schema, mut path) = (root.field(), schema, String::new());
    for step in error.instance_path().as_str().split('/').skip(1) {
        (field, schema, path) = match step.parse() {
            Ok(index) => (field.item(index), &schema["items"], format!("{path}[{index}]")),
            Err(_) => (field.get(step), &schema["properties"][step], format!("{path}.{step}")),
        };
    }
    let path = if path.is_empty() { whole } else { &path[1..] };
    let place = field.place().unwrap_or(root.span);
    let value = field.node().map_or(place, |node| node.span);
    let text = field.text().unwrap_or_default();
    let keys = || schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let described =
        |finding: Finding| Finding { help: schema["description"].as_str().map(str::to_owned), ..finding };
    vec![match error.kind() {
        Kind::AdditionalProperties { .. } => return unknown_keys(field, path, &keys().collect::<Vec<_>>()),
        Kind::Required { property } => {
            let key = property.as_str().unwrap_or_default();
            // The misspelt key is the one mistake.
            if field.entries().iter().any(|entry| closest(&entry.key, keys()) == Some(key)) {
                return Vec::new();
            }
            let help = schema["properties"][key]["description"].as_str().unwrap_or_default();
            Finding::error(format!("{path} lacks the key `{key}`"))
                .label(place, format!("needs `{key}`"))
                .help(format!("add `{key}`. {help}"))
        }
        Kind::Enum { .. } if field.text().is_some() => {
            let help = match (lookalike(text), closest(text, choices(schema))) {
                (Some(slip), _) => format!("it holds {slip}; type it again"),
                (_, Some(meant)) => format!("did you mean `{meant}`?"),
                _ => format!("write one of: {}", itertools::join(choices(schema), ", ")),
            };
            Finding::error(format!("{path} cannot be `{text}`")).label(value, "unknown value").help(help)
        }
        Kind::Enum { .. } => return Vec::new(),
        Kind::Format { format } => {
            let reason =
                FORMATS.iter().find(|(name, _)| name == format).and_then(|(_, check)| check(text).err());
            described(Finding::error(reason.unwrap_or_else(|| error.to_string())).label(value, path))
        }
        Kind::Pattern { .. } | Kind::MinProperties { .. } | Kind::MaxProperties { .. } => {
            let example = closest(text, keys()).unwrap_or("flannel");
            Finding::error(format!(
                "{path} must hold exactly one of {}, or be `none`",
                itertools::join(keys(), ", ")
            ))
            .label(place, "one is wanted here")
            .help(format!("write `cni: {{{example}: {{}}}}`"))
        }
        Kind::Type { .. } => {
            let names = [
                ("object", "a map"),
                ("string", "text"),
                ("integer", "a whole number"),
                ("boolean", "true or false"),
                ("array", "a list"),
            ];
            let wanted = itertools::join(
                names.iter().filter(|(name, _)| allows(schema, name)).map(|(_, words)| words),
                " or ",
            );
            let found = field.node().map_or("empty", Node::type_name);
            described(
                Finding::error(format!("{path} must be {wanted}, and is {found}"))
                    .label(value, format!("{wanted} is wanted here")),
            )
        }
        _ => described(Finding::error(format!("{path}: {error}")).label(value, "out of range")),
    }]
}

fn unknown_keys(map: Field, path: &str, known: &[&str]) -> Vec<Finding> {
    let unknown = map.entries().iter().filter(|entry| !known.contains(&entry.key.as_str()));
    let finding = |entry: &tree::Entry| {
        let meant = closest(&entry.key, known.iter().copied());
        let help = meant.map_or_else(
            || format!("the keys here are: {}", known.join(", ")),
            |meant| format!("did you mean `{meant}`?"),
        );

        Finding::error(format!("{path} has no key `{}`", entry.key))
            .label(entry.key_span, "unknown key")
            .help(help)
            .fix(meant.and_then(|meant| rename(entry, meant, map.entries())))
    };
    unknown.take(MOST_ERRORS).map(finding).collect()
}
