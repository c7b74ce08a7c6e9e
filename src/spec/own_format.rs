//! A YAML file of kubeplumb's own, held to the schema of its type.

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::check::{self, MOST_ERRORS};
use super::schema::{self, allows, choices};
use crate::claims::Defect;
use crate::finding::Finding;
use crate::limits::Limit;
use crate::read::line_at;
use crate::rules::{duplicate_finding, syntax_finding};
use crate::source::{Excerpt, Source};
use crate::tree::{self, Node, Parser, ScalarKind, SyntaxError, Value};

pub enum Unloadable {
    Invalid(Vec<(Defect, Finding)>),
    PastLimit(Limit),
}

pub struct OwnFormat<T> {
    pub schema: Json,
    /// What messages call the whole file.
    name: &'static str,
    defect: Defect,
    loaded: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned + JsonSchema> OwnFormat<T> {
    pub fn new(name: &'static str, defect: Defect) -> Self {
        let schema = schema::of::<T>();
        #[cfg(test)]
        check::assert_knows(&schema);
        Self { schema, name, defect, loaded: PhantomData }
    }

    /// The typed content. It leaves the tree normalised, so that the two agree.
    pub fn read(&self, root: &mut Node) -> Result<T, Unloadable> {
        normalise(root, &self.schema);
        let json = root.to_json();
        let findings = check::faults(root, &json, &self.schema, self.name);
        if !findings.is_empty() {
            return Err(Unloadable::Invalid(
                findings.into_iter().map(|finding| (self.defect, finding)).collect(),
            ));
        }
        serde_json::from_value(json).map_err(|error| {
            let finding = Finding::error(error.to_string()).label(root.span, format!("in {}", self.name));
            Unloadable::Invalid(vec![(self.defect, finding)])
        })
    }
}

/// The file's one document, unless it is empty.
pub fn parse(source: &Source) -> Result<Option<Node>, Unloadable> {
    let malformed = |findings: Vec<Finding>| {
        Unloadable::Invalid(findings.into_iter().map(|finding| (Defect::Malformed, finding)).collect())
    };
    let excerpt = Excerpt::verbatim(&source.text, source.id, 0);
    let mut parser = Parser::default();
    let mut roots = Vec::new();
    for range in tree::split_documents(&source.text) {
        match parser.document(&excerpt, range) {
            Ok(Some(document)) if document.duplicates.is_empty() => roots.push(document.root),
            Ok(Some(document)) => {
                return Err(malformed(
                    document.duplicates.iter().take(MOST_ERRORS).map(duplicate_finding).collect(),
                ));
            }
            Ok(None) => {}
            Err(SyntaxError::PastLimit(limit)) => return Err(Unloadable::PastLimit(limit)),
            Err(SyntaxError::Invalid { reason, span }) => {
                return Err(malformed(vec![syntax_finding(
                    "YAML",
                    &reason,
                    span,
                    line_at(&source.text, span.start as usize),
                )]));
            }
        }
    }
    let Some(second) = roots.get(1) else { return Ok(roots.pop()) };
    let finding = Finding::error("this file takes one YAML document")
        .label(second.field().place().unwrap_or(second.span), "a second document")
        .help("give it a file of its own");
    Err(malformed(vec![finding]))
}

/// Forgives what cannot mislead: stray blanks, letter case, quoted numbers, and keys left empty.
fn normalise(node: &mut Node, schema: &Json) {
    match &mut node.value {
        Value::Null if allows(schema, "object") => node.value = Value::Map(Vec::new()),
        Value::Map(entries) if schema["properties"].is_object() => {
            let is_choice = schema["maxProperties"] == 1;
            entries.retain(|entry| {
                is_choice || !entry.node.is_null() || schema["properties"][&entry.key].is_null()
            });
            entries
                .iter_mut()
                .for_each(|entry| normalise(&mut entry.node, &schema["properties"][&entry.key]));
        }
        Value::List(items) => items.iter_mut().for_each(|item| normalise(item, &schema["items"])),
        Value::Scalar(_, kind) if schema["contentMediaType"].is_string() => *kind = ScalarKind::Text,
        Value::Scalar(text, kind) if schema.is_object() => {
            let trimmed = text.trim();
            let spelling =
                choices(schema).chain(schema["pattern"].as_str().map(|word| word.trim_matches(['^', '$'])));
            *text = spelling
                .into_iter()
                .find(|choice| choice.eq_ignore_ascii_case(trimmed))
                .unwrap_or(trimmed)
                .to_owned();
            if allows(schema, "string") {
                *kind = ScalarKind::Text;
            } else if let Ok(number) = text.trim_start_matches('/').parse::<u32>() {
                (*text, *kind) = (number.to_string(), ScalarKind::Number);
            } else if let Ok(flag) = text.to_lowercase().parse() {
                *kind = ScalarKind::Bool(flag);
            }
        }
        _ => {}
    }
}
