//! Functions on lists and maps.

use itertools::Itertools;

use crate::resolve::terraform::values::{self, as_bool, as_text, equal, object, unknown_shape};
use crate::resolve::value::Value;
use crate::source::{Span, Why};

/// Terraform's own limit on `range`.
const LONGEST_RANGE: usize = 1024;
/// For functions whose work grows faster than their arguments.
const MOST_PAIRS: usize = 20_000;

pub fn call(name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    match (name, arguments) {
        ("coalesce", _) => coalesce(arguments),
        ("coalescelist", _) => {
            arguments.iter().find(|own| !matches!(own, Value::List(items) if items.is_empty())).cloned()
        }
        ("merge", _) => merge(arguments),
        ("concat", _) => Some(lists(arguments)?.into_iter().flatten().cloned().collect()),
        ("setproduct", _) => product(&lists(arguments)?),
        ("range", _) => range(&arguments.iter().map(Value::integer).collect::<Option<Vec<_>>>()?, at),
        (_, [Value::List(items), rest @ ..]) => of_list(name, items, rest, at),
        (_, [map @ Value::Map(_), rest @ ..]) => of_map(name, map, rest, at),
        _ => None,
    }
}

fn lists(arguments: &[Value]) -> Option<Vec<&[Value]>> {
    arguments.iter().map(|own| matches!(own, Value::List(_)).then(|| own.items())).collect()
}

fn of_list(name: &str, items: &[Value], rest: &[Value], at: Span) -> Option<Value> {
    let position = |value: &Value| usize::try_from(value.integer()?).ok();
    let truths = || items.iter().map(as_bool).collect::<Option<Vec<_>>>();
    Some(match (name, rest) {
        ("length", []) => values::count(items.len(), at),
        ("element", [index]) => items[position(index)?.checked_rem(items.len())?].clone(),
        ("slice", [start, end]) => items.get(position(start)?..position(end)?)?.iter().cloned().collect(),
        ("reverse", []) => items.iter().rev().cloned().collect(),
        ("one", []) => items.iter().at_most_one().ok()?.cloned().unwrap_or(Value::Null),
        ("flatten", []) => flatten(items)?.into_iter().collect(),
        ("compact", []) => {
            let kept = items.iter().map(|item| Some((!is_empty(item)?).then(|| as_text(item, at).into())));
            kept.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()
        }
        ("distinct", []) => all_known(items)?.iter().unique_by(|item| item.known()).cloned().collect(),
        ("sort", []) => all_known(items)?
            .iter()
            .sorted_by_key(|item| item.known())
            .map(|item| as_text(item, at).into())
            .collect(),
        ("contains", [wanted]) => Value::Bool(find(items, wanted)?.is_some()),
        ("index", [wanted]) => {
            find(items, wanted)?.map_or(Value::unknown(at, Why::Absent), |found| values::count(found, at))
        }
        ("zipmap", [Value::List(own)]) if own.len() == items.len() => {
            object(items.iter().map(|key| as_text(key, at)).zip(own.iter().cloned()))
        }
        ("sum", []) => values::number(items.iter().map(values::as_number).sum::<Option<f64>>()?, at)?,
        ("alltrue", []) => Value::Bool(!truths()?.contains(&false)),
        ("anytrue", []) => Value::Bool(truths()?.contains(&true)),
        _ => return None,
    })
}

fn of_map(name: &str, map: &Value, rest: &[Value], at: Span) -> Option<Value> {
    let entries = || unknown_shape(map).is_none().then(|| map.entries().iter());
    Some(match (name, rest) {
        ("length", []) => values::count(entries()?.len(), at),
        ("keys", []) => entries()?.map(|(key, _)| key.clone().into()).collect(),
        ("values", []) => entries()?.map(|(_, value)| value.clone()).collect(),
        ("lookup", [key]) => values::index(map, key, at),
        ("lookup", [key, default]) => Some(values::index(map, key, at))
            .filter(|found| !values::is_failure(found))
            .unwrap_or_else(|| default.clone()),
        _ => return None,
    })
}

fn all_known(items: &[Value]) -> Option<&[Value]> {
    items.iter().all(|item| item.known().is_some()).then_some(items)
}

/// The position of the first equal item, if that can be told.
fn find(items: &[Value], wanted: &Value) -> Option<Option<usize>> {
    for (position, item) in items.iter().enumerate() {
        if equal(item, wanted)? {
            return Some(Some(position));
        }
    }
    Some(None)
}

fn is_empty(value: &Value) -> Option<bool> {
    match value.text() {
        Some(text) => (!text.is_gap()).then(|| text.is_empty()),
        None => Some(*value == Value::Null),
    }
}

fn coalesce(arguments: &[Value]) -> Option<Value> {
    arguments.iter().find(|argument| is_empty(argument) != Some(true)).cloned()
}

/// An unknown map may replace any key of those before it.
fn merge(maps: &[Value]) -> Option<Value> {
    let mut entries = Vec::new();
    for map in maps {
        if let Some(unknown) = unknown_shape(map) {
            entries = vec![(unknown.text()?.clone(), unknown)];
        }
        entries.extend(map.entries().iter().cloned());
    }
    Some(object(entries))
}

fn flatten(items: &[Value]) -> Option<Vec<Value>> {
    let of_item = |item: &Value| match item {
        Value::Unknown(_) => None,
        Value::List(inner) => flatten(inner),
        _ => Some(vec![item.clone()]),
    };
    Some(items.iter().map(of_item).collect::<Option<Vec<_>>>()?.concat())
}

fn product(lists: &[&[Value]]) -> Option<Value> {
    lists
        .iter()
        .try_fold(lists.len(), |size, list| size.checked_mul(list.len()))
        .filter(|size| *size <= MOST_PAIRS)?;
    let rows = lists.iter().map(|list| list.iter()).multi_cartesian_product();
    Some(rows.map(|row| row.into_iter().cloned().collect::<Value>()).collect())
}

fn range(bounds: &[i64], at: Span) -> Option<Value> {
    let direction = |start: i64, end: i64| if end < start { -1 } else { 1 };
    let (start, end, step) = match *bounds {
        [end] => (0, end, direction(0, end)),
        [start, end] => (start, end, direction(start, end)),
        [start, end, step] => (start, end, step),
        _ => return None,
    };
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let numbers = numbers.take_while(|number| if step < 0 { *number > end } else { *number < end });
    let numbers = numbers.take(LONGEST_RANGE + 1).map(|number| Value::number(number, at)).collect_vec();
    Some(match numbers.len() > LONGEST_RANGE {
        true => Value::unknown(at, Why::Limit("a range")),
        false => numbers.into_iter().collect(),
    })
}
