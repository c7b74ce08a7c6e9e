//! JSON Schemas, generated from types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value as Json;

pub fn of<T: JsonSchema>() -> Json {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>().into()
}

pub fn allows(schema: &Json, wanted: &str) -> bool {
    schema["type"] == wanted
        || schema["type"].as_array().is_some_and(|types| types.iter().any(|one| one == wanted))
}

pub fn choices(schema: &Json) -> impl Iterator<Item = &str> + Clone {
    schema["enum"].as_array().into_iter().flatten().filter_map(Json::as_str)
}

/// Drops `null`, which the loader takes for an absent key, and the formats that only name Rust's numbers.
fn simplify(schema: &mut Schema) {
    for key in ["type", "enum"] {
        if let Some(Json::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !choice.is_null() && choice != "null");
            if let ([only], "type") = (choices.as_slice(), key) {
                let only = only.clone();
                schema.insert(key.into(), only);
            }
        }
    }
    if schema.get("format").and_then(Json::as_str).is_some_and(|format| format.starts_with("uint")) {
        schema.remove("format");
    }
}
