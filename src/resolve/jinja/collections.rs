//! Filters and methods on lists and maps. `None` is one that is not modelled, or a result that cannot be told.

use itertools::Itertools;

use super::expression::is_host_reference;
use super::filters::Arguments;
use super::{printed, strings};
use crate::resolve::value::Value;
use crate::source::{Span, Text};

/// What a loop over the value gives.
pub fn members(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::List(items) => Some(items.to_vec()),
        Value::Map(entries) if !is_host_reference(value) => {
            Some(entries.iter().map(|(key, _)| key.clone().into()).collect())
        }
        _ => None,
    }
}

/// An index that may count from the end.
pub fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { length as i64 + index } else { index }).ok()
}

pub fn sliced(whole: &Value, start: Option<i64>, stop: Option<i64>) -> Option<Value> {
    let range = |length: usize| {
        let bound = |index: i64| position(index, length).unwrap_or(0).min(length);
        let start = start.map_or(0, bound);
        start..stop.map_or(length, bound).max(start)
    };
    match whole {
        Value::List(items) => Some(items[range(items.len())].iter().cloned().collect()),
        Value::String(text) if text.is_ascii() => Some(text.slice(range(text.len())).into()),
        _ => None,
    }
}

pub fn mutated(old: &Value, method: &str, argument: &Value) -> Option<Value> {
    match (method, old, argument) {
        ("append", Value::List(items), _) => Some(items.iter().chain([argument]).cloned().collect()),
        ("extend", Value::List(items), Value::List(more)) => {
            Some(items.iter().chain(more.iter()).cloned().collect())
        }
        ("update", Value::Map(_), Value::Map(_)) => combined(old, argument, false),
        _ => None,
    }
}

pub fn method(receiver: &Value, name: &str, arguments: &Arguments, at: Span) -> Option<Value> {
    match (name, receiver) {
        (_, Value::Map(_)) if is_host_reference(receiver) => None,
        ("keys", Value::Map(_)) => Some(members(receiver)?.into_iter().collect()),
        ("values", Value::Map(entries)) => Some(entries.iter().map(|(_, value)| value.clone()).collect()),
        ("items", Value::Map(entries)) => Some(entries.iter().map(pair).collect()),
        ("index", Value::List(items)) if receiver.first_unknown().is_none() => Some(Value::number(
            items.iter().position(|item| Some(item) == arguments.positional.first())? as i64,
            at,
        )),
        _ => None,
    }
}

fn pair((key, value): &(Text, Value)) -> Value {
    [key.clone().into(), value.clone()].into_iter().collect()
}

/// An entry as `dict2items` and `with_dict` give it.
pub fn dict_item((key, value): &(Text, Value)) -> Value {
    Value::map([(Text::glue("key"), key.clone().into()), (Text::glue("value"), value.clone())])
}

fn combined(base: &Value, over: &Value, is_recursive: bool) -> Option<Value> {
    let (Value::Map(own), Value::Map(others)) = (base, over) else { return None };
    let merged = |(key, value): &(Text, Value)| {
        let deep = base.get(key).filter(|_| is_recursive).and_then(|old| combined(old, value, true));
        (key.clone(), deep.unwrap_or_else(|| value.clone()))
    };
    Some(Value::map(own.iter().cloned().chain(others.iter().map(merged))))
}

fn flattened(items: &[Value]) -> Vec<Value> {
    items
        .iter()
        .flat_map(|item| if let Value::List(inner) = item { flattened(inner) } else { vec![item.clone()] })
        .filter(|item| *item != Value::Null)
        .collect()
}

pub fn filter(input: &Value, name: &str, arguments: &Arguments, at: Span) -> Option<Value> {
    let first = arguments.positional.first();
    if let (Value::String(text), "length" | "count") = (input, name) {
        return Some(Value::number(text.known()?.chars().count() as i64, at));
    }
    let items = members(input).filter(|_| arguments.named("attribute").is_none())?;
    let key = |item: &Value| printed(item).to_string();
    let others = || {
        Some(
            members(first?)?
                .iter()
                .map(|item| item.known().map(str::to_owned))
                .collect::<Option<std::collections::HashSet<_>>>()?,
        )
        .filter(|_| input.first_unknown().is_none())
    };
    // Unknown items may be alike or not, and leaving them all in loses no name or address.
    let unique = |items: Vec<Value>| {
        items
            .into_iter()
            .enumerate()
            .unique_by(|(index, item)| item.first_unknown().map(|_| *index).ok_or_else(|| key(item)))
            .map(|(_, item)| item)
            .collect()
    };
    Some(match name {
        "list" => items.into_iter().collect(),
        "length" | "count" => Value::number(items.len() as i64, at),
        "first" => items.first()?.clone(),
        "last" => items.last()?.clone(),
        "reverse" => items.into_iter().rev().collect(),
        "join" => strings::joined(&items, first.map_or(Some(""), Value::known)?)?,
        "flatten" if first.is_none() => flattened(&items).into_iter().collect(),
        "unique" => unique(items),
        "union" => unique([items, members(first?)?].concat()),
        "difference" | "intersect" => {
            let others = others()?;
            unique(
                items
                    .into_iter()
                    .filter(|item| others.contains(&key(item)) == (name == "intersect"))
                    .collect(),
            )
        }
        "sort" if arguments.named.is_empty() && items.iter().all(|item| matches!(item, Value::String(_))) => {
            input
                .first_unknown()
                .is_none()
                .then(|| items.into_iter().sorted_by_key(|item| key(item).to_lowercase()).collect())?
        }
        "zip" => items
            .into_iter()
            .zip(members(first?)?)
            .map(|(one, other)| [one, other].into_iter().collect::<Value>())
            .collect(),
        "dictsort" => input.entries().iter().sorted_by_key(|(key, _)| key.to_lowercase()).map(pair).collect(),
        "dict2items" => input.entries().iter().map(dict_item).collect(),
        "combine" if arguments.named("list_merge").is_none() => {
            let is_recursive = arguments.named("recursive") == Some(&Value::Bool(true));
            arguments
                .positional
                .iter()
                .try_fold(input.clone(), |base, over| combined(&base, over, is_recursive))?
        }
        _ => return None,
    })
}
