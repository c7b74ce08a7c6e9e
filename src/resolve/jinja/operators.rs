//! Jinja's operators and tests. `None` is a result that cannot be told.

use std::cmp::Ordering;

use minijinja::machinery::ast::BinOpKind;

use super::expression::is_host_reference;
use super::filters::Arguments;
use super::{printed, strings};
use crate::resolve::value::Value;
use crate::source::{Span, Text};

/// Whether a value counts as true, if that is known.
pub fn truth(value: &Value) -> Option<bool> {
    Some(match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(text) => text.parse::<f64>().ok()? != 0.0,
        Value::String(text) if !text.is_gap() => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
        Value::String(_) | Value::Unknown(_) => return None,
    })
}

pub fn equal(left: &Value, right: &Value) -> Option<bool> {
    let is_number = |value: &Value| matches!(value, Value::Number(_));
    match (left.first_unknown(), right.first_unknown()) {
        (None, None) if is_number(left) && is_number(right) => Some(order(left, right)?.is_eq()),
        (None, None) => Some(left == right),
        _ => None,
    }
}

pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?)
        }
        (Value::String(left), Value::String(right)) => Some(left.known()?.cmp(right.known()?)),
        _ => None,
    }
}

fn contains(collection: &Value, item: &Value) -> Option<bool> {
    match collection {
        Value::String(text) if text.contains(item.known()?) => Some(true),
        Value::String(text) => text.known().map(|_| false),
        Value::List(items) if item.first_unknown().is_none() && items.contains(item) => Some(true),
        Value::List(items) => (items.is_empty()
            || (collection.first_unknown().is_none() && item.first_unknown().is_none()))
        .then_some(false),
        Value::Map(_) if !is_host_reference(collection) => Some(collection.get(item.known()?).is_some()),
        _ => None,
    }
}

pub fn apply(left: &Value, kind: BinOpKind, right: &Value, at: Span) -> Option<Value> {
    let holds = match (kind, left, right) {
        (BinOpKind::Eq, ..) => equal(left, right)?,
        (BinOpKind::Ne, ..) => !equal(left, right)?,
        (BinOpKind::Lt, ..) => order(left, right)?.is_lt(),
        (BinOpKind::Lte, ..) => order(left, right)?.is_le(),
        (BinOpKind::Gt, ..) => order(left, right)?.is_gt(),
        (BinOpKind::Gte, ..) => order(left, right)?.is_ge(),
        (BinOpKind::In, ..) => contains(right, left)?,
        (BinOpKind::Concat, ..)
        | (BinOpKind::Add, Value::String(_), Value::String(_) | Value::Unknown(_))
        | (BinOpKind::Add, Value::Unknown(_), Value::String(_)) => {
            return Some(Text::join([&printed(left), &printed(right)], "").into());
        }
        (BinOpKind::Add, Value::List(left), Value::List(right)) => {
            return Some(left.iter().chain(right.iter()).cloned().collect());
        }
        (BinOpKind::Rem, Value::String(format), Value::List(values)) => {
            return strings::formatted(format, values);
        }
        (BinOpKind::Rem, Value::String(format), value) => {
            return strings::formatted(format, std::slice::from_ref(value));
        }
        (_, Value::Number(_), Value::Number(_)) => {
            return Some(Value::number(arithmetic(left.integer()?, kind, right.integer()?)?, at));
        }
        _ => return None,
    };
    Some(Value::Bool(holds))
}

fn arithmetic(left: i64, kind: BinOpKind, right: i64) -> Option<i64> {
    match kind {
        BinOpKind::Add => left.checked_add(right),
        BinOpKind::Sub => left.checked_sub(right),
        BinOpKind::Mul => left.checked_mul(right),
        BinOpKind::FloorDiv if right > 0 => left.checked_div_euclid(right),
        BinOpKind::Rem if right > 0 => left.checked_rem_euclid(right),
        BinOpKind::Pow => left.checked_pow(right.try_into().ok()?),
        _ => None,
    }
}

/// `input is name(arguments)`
pub fn test(name: &str, input: Option<&Value>, arguments: &Arguments) -> Option<bool> {
    let name = name.rsplit('.').next()?;
    let Some(input) = input else {
        return ["defined", "undefined", "none"].contains(&name).then_some(name == "undefined");
    };
    // An unknown may be undefined, as a fact that a host lacks is.
    if matches!(input, Value::Unknown(_)) {
        return None;
    }
    let first = arguments.positional.first();
    Some(match name {
        "defined" | "undefined" => name == "defined",
        "none" => *input == Value::Null,
        "true" | "false" => *input == Value::Bool(name == "true"),
        "truthy" | "falsy" => truth(input)? == (name == "truthy"),
        "boolean" => matches!(input, Value::Bool(_)),
        "string" => matches!(input, Value::String(_)),
        "number" => matches!(input, Value::Number(_) | Value::Bool(_)),
        "mapping" => matches!(input, Value::Map(_)),
        "iterable" | "sequence" => matches!(input, Value::List(_) | Value::Map(_) | Value::String(_)),
        "eq" | "equalto" | "==" => equal(input, first?)?,
        "ne" | "!=" => !equal(input, first?)?,
        "in" => contains(first?, input)?,
        "contains" => contains(input, first?)?,
        "match" | "search" | "regex" if arguments.named.is_empty() => strings::regex(first?.known()?)?
            .find(input.known()?)
            .is_some_and(|found| name != "match" || found.start() == 0),
        "version" | "version_compare" => version(
            input.known()?,
            first?.known()?,
            arguments.get(1, "operator").map_or(Some("eq"), Value::known)?,
        )?,
        _ => return None,
    })
}

/// Only versions that are numbers alone, after the same prefix, are compared.
fn version(left: &str, right: &str, operator: &str) -> Option<bool> {
    (left.starts_with('v') == right.starts_with('v')).then_some(())?;
    let numbers = |text: &str| {
        text.trim_start_matches('v')
            .split('.')
            .map(|part| part.parse::<u32>().ok())
            .collect::<Option<Vec<_>>>()
    };
    let order = numbers(left)?.cmp(&numbers(right)?);
    Some(match operator {
        "<" | "lt" => order.is_lt(),
        "<=" | "le" => order.is_le(),
        ">" | "gt" => order.is_gt(),
        ">=" | "ge" => order.is_ge(),
        "==" | "=" | "eq" => order.is_eq(),
        "!=" | "<>" | "ne" => order.is_ne(),
        _ => return None,
    })
}
