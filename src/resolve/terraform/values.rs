//! Terraform's view of values: conversions, equality, and looking into lists and maps.

use std::rc::Rc;

use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

/// Up to here every whole number is exact.
const LARGEST_NUMBER: f64 = 9e15;

/// A map in the order of its keys.
pub fn object(entries: impl IntoIterator<Item = (Text, Value)>) -> Value {
    let mut map = Value::map(entries);
    if let Value::Map(entries) = &mut map {
        Rc::make_mut(entries).sort_by(|one, other| one.0.as_str().cmp(other.0.as_str()));
    }
    map
}

/// The entry that stands for whatever else a provider puts into a map.
pub fn open_entry(at: Span) -> (Text, Value) {
    (Text::unknown(at, Why::Provider), Value::unknown(at, Why::Provider))
}

/// The unknown that keeps us from telling a value's type, or which keys it has.
pub fn unknown_shape(value: &Value) -> Option<Value> {
    match value {
        Value::Unknown(_) => Some(value.clone()),
        _ => value.entries().iter().find(|(key, _)| key.known().is_none()).map(|(key, _)| gap_in(key)),
    }
}

fn gap_in(text: &Text) -> Value {
    Value::Unknown(text.derive(""))
}

/// What is worked out from a value that is not of the kind that was needed.
pub fn lost(value: &Value, at: Span) -> Value {
    let unknown = unknown_shape(value).or_else(|| value.first_unknown());
    unknown.unwrap_or_else(|| Value::unknown(at, Why::Unsupported))
}

/// Whether Terraform surely fails to work it out.
pub fn is_failure(value: &Value) -> bool {
    value.any_text(&|text| text.gaps().any(|(_, why)| why == Why::Absent))
}

pub fn as_text(value: &Value, at: Span) -> Text {
    match value {
        Value::Bool(flag) => Text::computed(&flag.to_string(), at),
        _ => value.text().cloned().unwrap_or_else(|| Text::unknown(at, Why::Unsupported)),
    }
}

pub fn as_bool(value: &Value) -> Option<bool> {
    if let Value::Bool(flag) = value { Some(*flag) } else { value.known()?.parse().ok() }
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.known()?.parse().ok().filter(|number: &f64| number.abs() < LARGEST_NUMBER)
}

pub fn number(number: f64, at: Span) -> Option<Value> {
    // Adding zero turns a negative zero into the plain one.
    (number.abs() < LARGEST_NUMBER).then(|| Value::Number(Text::computed(&(number + 0.0).to_string(), at)))
}

pub fn count(count: usize, at: Span) -> Value {
    Value::number(count as i64, at)
}

pub fn equal(one: &Value, other: &Value) -> Option<bool> {
    let is_blank = |value: &Value| value.known() == Some("");
    let has_text = |value: &Value| value.text().is_some_and(|text| !text.is_empty() && !text.is_gap());
    match (one, other) {
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) => None,
        (Value::Null, _) | (_, Value::Null) => Some(one == other),
        _ if (is_blank(one) && has_text(other)) || (has_text(one) && is_blank(other)) => Some(false),
        _ if one.first_unknown().or_else(|| other.first_unknown()).is_some() => None,
        (Value::Number(_), Value::Number(_)) => Some(as_number(one)? == as_number(other)?),
        // A list never equals a tuple, nor a map an object, and values here do not tell those apart.
        (Value::List(_) | Value::Map(_), _) if one == other => None,
        _ => Some(one == other),
    }
}

/// `value[key]` and `value.key`.
pub fn index(value: &Value, key: &Value, at: Span) -> Value {
    let absent = || Value::unknown(at, Why::Absent);
    let key = as_text(key, at);
    match (value, key.known()) {
        (Value::Unknown(_), _) => value.clone(),
        (_, None) => gap_in(&key),
        (Value::Map(_), Some(key)) => {
            value.get(key).cloned().or_else(|| unknown_shape(value)).unwrap_or_else(absent)
        }
        (Value::List(items), Some(key)) => {
            key.parse().ok().and_then(|position: usize| items.get(position)).cloned().unwrap_or_else(absent)
        }
        _ => absent(),
    }
}

/// The same value with each of its maps in the order of its keys.
pub fn sorted(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(sorted).collect(),
        Value::Map(entries) => object(entries.iter().map(|(key, value)| (key.clone(), sorted(value)))),
        _ => value.clone(),
    }
}

/// Each string at any depth, with the key that it stands under.
pub fn strings<'v>(value: &'v Value, key: &'v str) -> Vec<(&'v str, &'v Text)> {
    let of_items = value.items().iter().flat_map(|item| strings(item, key));
    let of_entries = value.entries().iter().flat_map(|(key, value)| strings(value, key));
    value.text().map(|text| (key, text)).into_iter().chain(of_items).chain(of_entries).collect()
}
