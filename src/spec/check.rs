//! Holds a tree to a generated schema, and puts what is wrong in the user's terms, on its line.
//!
//! It knows only the keywords that our types generate. A general validator was a sixth of the build.

use serde_json::Value as Json;

use super::scalars::FORMATS;
use super::schema::{allows, choices};
use crate::finding::Finding;
use crate::rules::rename;
use crate::source::Span;
use crate::tree::{self, Field, Node};
use crate::values::{closest, count, lookalike};

/// Past this many errors, the rest add nothing.
pub const MOST_ERRORS: usize = 100;

type Fits = fn(&Json) -> bool;

const TYPES: [(&str, &str, Fits); 5] = [
    ("object", "a map", Json::is_object),
    ("string", "text", Json::is_string),
    ("integer", "a whole number", |json| json.is_i64() || json.is_u64()),
    ("boolean", "true or false", Json::is_boolean),
    ("array", "a list", Json::is_array),
];

/// `json` is the content of `root`, and `whole` is what messages call it.
pub fn faults(root: &Node, json: &Json, schema: &Json, whole: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    Place { field: root.field(), json, schema, step: Step::Root(root.span, whole) }.check(&mut found);
    found.truncate(MOST_ERRORS);
    found
}

/// One value, with the schema that holds for it.
struct Place<'a> {
    field: Field<'a>,
    json: &'a Json,
    schema: &'a Json,
    step: Step<'a>,
}

enum Step<'a> {
    Root(Span, &'a str),
    Key(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl Place<'_> {
    fn path(&self) -> String {
        match self.step {
            Step::Root(_, whole) => whole.to_owned(),
            Step::Key(Place { step: Step::Root(..), .. }, key) => key.to_owned(),
            Step::Key(parent, key) => format!("{}.{key}", parent.path()),
            Step::Item(parent, index) => format!("{}[{index}]", parent.path()),
        }
    }

    fn key_span(&self) -> Span {
        self.field.place().unwrap_or_else(|| match self.step {
            Step::Root(span, _) => span,
            Step::Key(parent, _) | Step::Item(parent, _) => parent.key_span(),
        })
    }

    fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str())
    }

    /// A finding on the value, with the key's description as its help.
    fn described(&self, message: String, label: impl Into<String>) -> Finding {
        let value = self.field.node().map_or_else(|| self.key_span(), |node| node.span);
        let help = self.schema["description"].as_str().map(str::to_owned);
        Finding { help, ..Finding::error(message).label(value, label) }
    }

    fn check(&self, found: &mut Vec<Finding>) {
        if found.len() >= MOST_ERRORS {
            return;
        }
        if let Some(wrong) = self.wrong_type() {
            return found.push(wrong);
        }
        found.extend(self.out_of_range().or_else(|| self.no_choice()));
        match self.json {
            Json::String(text) => found.extend(self.wrong_text(text)),
            Json::Array(items) => {
                for (index, json) in items.iter().enumerate() {
                    let (field, schema) = (self.field.item(index), &self.schema["items"]);
                    Place { field, json, schema, step: Step::Item(self, index) }.check(found);
                }
            }
            Json::Object(map) => {
                for (key, json) in map {
                    if let Some(schema) = self.schema["properties"].get(key) {
                        Place { field: self.field.get(key), json, schema, step: Step::Key(self, key) }
                            .check(found);
                    }
                }
                let is_unknown = |key: &String| self.schema["properties"].get(key).is_none();
                if self.schema["additionalProperties"] == false && map.keys().any(is_unknown) {
                    found.extend(unknown_keys(self.field, &self.path(), &self.keys().collect::<Vec<_>>()));
                }
                let required =
                    self.schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
                found
                    .extend(required.filter(|key| !map.contains_key(*key)).filter_map(|key| self.lacks(key)));
            }
            _ => {}
        }
    }

    fn wrong_type(&self) -> Option<Finding> {
        let allowed = || TYPES.iter().filter(|(name, ..)| allows(self.schema, name));
        (self.schema.get("type").is_some() && !allowed().any(|(.., fits)| fits(self.json))).then(|| {
            let wanted = itertools::join(allowed().map(|(_, words, _)| words), " or ");
            let found = self.field.node().map_or("empty", Node::type_name);
            self.described(
                format!("{} must be {wanted}, and is {found}", self.path()),
                format!("{wanted} is wanted here"),
            )
        })
    }

    fn out_of_range(&self) -> Option<Finding> {
        let (size, [least, most], unit) = match self.json {
            Json::Number(number) => (number.as_f64()?, ["minimum", "maximum"], None),
            Json::Array(items) => (items.len() as f64, ["minItems", "maxItems"], Some("item")),
            Json::String(text) => {
                (text.chars().count() as f64, ["minLength", "maxLength"], Some("character"))
            }
            _ => return None,
        };
        let bound = |key: &str| self.schema[key].as_f64();
        let problem =
            match (bound(least).filter(|least| size < *least), bound(most).filter(|most| size > *most), unit)
            {
                (Some(least), _, None) => format!("{size} is less than the minimum of {least}"),
                (_, Some(most), None) => format!("{size} is greater than the maximum of {most}"),
                (Some(least), _, Some(unit)) => format!("it needs at least {}", count(least, unit)),
                (_, Some(most), Some(unit)) => format!("it takes at most {}", count(most, unit)),
                (None, None, _) => return None,
            };
        Some(self.described(format!("{}: {problem}", self.path()), "out of range"))
    }

    /// The CNI is a map of one key, or the one word that the pattern spells.
    fn no_choice(&self) -> Option<Finding> {
        let word = self.schema["pattern"].as_str()?.trim_matches(['^', '$']);
        (*self.json != word && self.json.as_object().is_none_or(|map| map.len() != 1)).then(|| {
            let example = closest(self.json.as_str().unwrap_or_default(), self.keys()).unwrap_or("flannel");
            let keys = itertools::join(self.keys(), ", ");
            Finding::error(format!("{} must hold exactly one of {keys}, or be `{word}`", self.path()))
                .label(self.key_span(), "one is wanted here")
                .help(format!("write `cni: {{{example}: {{}}}}`"))
        })
    }

    fn wrong_text(&self, text: &str) -> Option<Finding> {
        if let Some((_, check)) = FORMATS.iter().find(|(name, _)| self.schema["format"] == *name) {
            return Some(self.described(check(text).err()?, self.path()));
        }
        let choices = choices(self.schema);
        (self.schema.get("enum").is_some() && !choices.clone().any(|choice| choice == text)).then(|| {
            let help = match (lookalike(text), closest(text, choices.clone())) {
                (Some(slip), _) => format!("it holds {slip}; type it again"),
                (_, Some(meant)) => format!("did you mean `{meant}`?"),
                _ => format!("write one of: {}", itertools::join(choices, ", ")),
            };
            self.described(format!("{} cannot be `{text}`", self.path()), "unknown value").help(help)
        })
    }

    /// Nothing where the key is only misspelt, since that is the one mistake.
    fn lacks(&self, key: &str) -> Option<Finding> {
        self.field.entries().iter().all(|entry| closest(&entry.key, self.keys()) != Some(key)).then(|| {
            let help = self.schema["properties"][key]["description"].as_str().unwrap_or_default();
            Finding::error(format!("{} lacks the key `{key}`", self.path()))
                .label(self.key_span(), format!("needs `{key}`"))
                .help(format!("add `{key}`. {help}"))
        })
    }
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

#[cfg(test)]
pub fn assert_knows(schema: &Json) {
    const KNOWN: &str = "$schema title description default contentMediaType type enum format items properties \
        additionalProperties required minimum maximum minItems maxItems minLength maxLength";
    let is_choice =
        schema["pattern"] == "^none$" && schema["minProperties"] == 1 && schema["maxProperties"] == 1;
    for keyword in schema.as_object().unwrap().keys() {
        let is_of_choice =
            is_choice && ["pattern", "minProperties", "maxProperties"].contains(&keyword.as_str());
        assert!(is_of_choice || KNOWN.split(' ').any(|known| known == keyword), "{keyword} is not checked");
    }
    assert!(
        !schema["additionalProperties"].is_object() && !allows(schema, "number"),
        "{schema} is not checked"
    );
    let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    properties.chain(schema.get("items")).for_each(assert_knows);
}
