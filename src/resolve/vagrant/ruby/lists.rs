//! The methods of lists and ranges that take no block.

use std::ops::Range;
use std::rc::Rc;

use super::memory::Stored;
use super::value::Value;
use super::{Invocation, Outcome, Ruby, Stop};
use crate::limits;
use crate::source::Text;

/// The positions that `[first..last]` or `[start, count]` picks out of `length`.
pub fn picked(arguments: &[Value], length: usize) -> Option<Range<usize>> {
    let from_start = |index: i64| if index < 0 { index + length as i64 } else { index };
    let (start, end) = match *arguments {
        [Value::Range { first, last, excludes_last }] => {
            (from_start(first), from_start(last).saturating_add(i64::from(!excludes_last)))
        }
        [Value::Integer(start), Value::Integer(count @ 0..)] => {
            (from_start(start), from_start(start).saturating_add(count))
        }
        _ => return None,
    };
    let start = usize::try_from(start).ok().filter(|start| *start <= length)?;
    Some(start..(end.max(0) as usize).clamp(start, length))
}

pub fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|at| *at < length)
}

impl Ruby<'_, '_> {
    pub(super) fn list_method(&mut self, own: &Value, call: Invocation) -> Outcome {
        if let Some(value) = self.item_at(own, call) {
            return Ok(value.map_text(|text| text.used_at(call.at)));
        }
        let items = self.items(own, call.at)?;
        if let Some(block) = call.block {
            return self.iterate(own, items, block, call);
        }
        let length = items.len();
        let item = |index: Option<usize>| index.map_or(Value::Nil, |index| items[index].clone());
        Ok(match (call.name, call.arguments) {
            ("length" | "size" | "count", []) => Value::Integer(length as i64),
            ("empty?", []) => Value::Bool(length == 0),
            ("first", []) => item(position(0, length)),
            ("last", []) if !matches!(own, Value::Range { .. }) => item(position(-1, length)),
            ("fetch", [Value::Integer(index)]) => item(Some(call.need(position(*index, length))?)),
            ("include?" | "member?" | "===", [wanted]) => {
                Value::Bool(index_of(&items, wanted, call)?.is_some())
            }
            ("index", [wanted]) => {
                index_of(&items, wanted, call)?.map_or(Value::Nil, |at| Value::Integer(at as i64))
            }
            ("any?", []) => {
                let truths: Option<Vec<bool>> = items.iter().map(Value::truth).collect();
                Value::Bool(call.need(truths)?.contains(&true))
            }
            ("min" | "max", []) => {
                let sorted = sorted(items.clone(), &items, call)?;
                if call.name == "min" { sorted.first() } else { sorted.last() }.cloned().unwrap_or(Value::Nil)
            }
            ("join", [] | [Value::String(_)]) => self.join(items, call)?,
            ("to_h", []) => self.hash_of_pairs(&items, call)?,
            ("<<" | "push" | "append" | "unshift" | "concat" | "shift" | "pop", _) => {
                self.change(own, items, call)?
            }
            _ => self.derived_list(items, call).map(|items| self.list(items))?,
        })
    }

    /// Indexing is common enough not to pay for a copy of the list.
    fn item_at(&self, own: &Value, call: Invocation) -> Option<Value> {
        let (Value::List(cell), "[]" | "at" | "dig", [Value::Integer(index)]) =
            (own, call.name, call.arguments)
        else {
            return None;
        };
        let Stored::Items(items) = self.memory.get(*cell) else { return None };
        Some(position(*index, items.len()).map_or(Value::Nil, |index| items[index].clone()))
    }

    fn derived_list(&mut self, mut items: Vec<Value>, call: Invocation) -> Outcome<Vec<Value>> {
        let length = items.len();
        Ok(match (call.name, call.arguments) {
            // An enumerator is taken as the list that it would give.
            ("to_a" | "each" | "map", []) => items,
            ("each_with_index", []) => items
                .into_iter()
                .zip(0..)
                .map(|(item, index)| self.list([item, Value::Integer(index)]))
                .collect(),
            ("[]" | "slice", range) => items[call.need(picked(range, length))?].to_vec(),
            ("first" | "take", [Value::Integer(count @ 0..)]) => {
                items.into_iter().take(*count as usize).collect()
            }
            ("last", [Value::Integer(count @ 0..)]) => {
                items.split_off(length.saturating_sub(*count as usize))
            }
            ("drop", [Value::Integer(count @ 0..)]) => items.into_iter().skip(*count as usize).collect(),
            ("step", [Value::Integer(step @ 1..)]) => items.into_iter().step_by(*step as usize).collect(),
            ("reverse", []) => items.into_iter().rev().collect(),
            ("sort", []) => sorted(items.clone(), &items, call)?,
            ("flatten", []) => self.flattened(items, call, 0)?,
            ("+", [other]) => [items, self.items(other, call.at)?].concat(),
            ("compact", []) if !items.iter().any(Value::is_opaque) => {
                items.into_iter().filter(|item| !item.is_nil()).collect()
            }
            ("-", [_]) | ("uniq", []) => {
                let mut unwanted =
                    call.arguments.first().map_or(Ok(Vec::new()), |other| self.items(other, call.at))?;
                self.afford(length * (length + unwanted.len()) / 256, call.at)?;
                let mut kept = Vec::new();
                for item in items {
                    if index_of(&unwanted, &item, call)?.is_none() {
                        unwanted.extend((call.name == "uniq").then(|| item.clone()));
                        kept.push(item);
                    }
                }
                kept
            }
            ("zip", [other]) => {
                let others = self.items(other, call.at)?.into_iter().chain(std::iter::repeat(Value::Nil));
                items.into_iter().zip(others).map(|(item, other)| self.list([item, other])).collect()
            }
            _ => return Err(call.unsupported()),
        })
    }

    fn change(&mut self, own: &Value, mut items: Vec<Value>, call: Invocation) -> Outcome {
        let Value::List(cell) = own else { return Err(call.unsupported()) };
        let mut result = own.clone();
        match (call.name, call.arguments) {
            ("<<" | "push" | "append", added) => items.extend_from_slice(added),
            ("unshift", added) => items = [added, &items].concat(),
            ("concat", [other]) => items.extend(self.items(other, call.at)?),
            ("shift", []) if !items.is_empty() => result = items.remove(0),
            ("pop", []) => result = items.pop().unwrap_or(Value::Nil),
            _ => return Err(call.unsupported()),
        }
        self.store(*cell, Stored::Items(Rc::new(items)));
        Ok(result)
    }

    fn flattened(&mut self, items: Vec<Value>, call: Invocation, depth: usize) -> Outcome<Vec<Value>> {
        if depth > limits::DEPTH / 4 {
            return Err(self.past_limit("nesting", call.at));
        }
        let mut flat = Vec::new();
        for item in items {
            self.afford(usize::from(depth > 0), call.at)?;
            match item {
                Value::List(_) => {
                    let inner = self.items(&item, call.at)?;
                    flat.extend(self.flattened(inner, call, depth + 1)?);
                }
                Value::Unknown(gap) if call.name != "join" => return Err(Stop::Unknown(gap)),
                _ => flat.push(item),
            }
        }
        Ok(flat)
    }

    fn join(&mut self, items: Vec<Value>, call: Invocation) -> Outcome {
        let separator = call.arguments.first().map(|separator| separator.text(call.at)).unwrap_or_default();
        let mut whole = Text::default();
        for (index, item) in self.flattened(items, call, 0)?.iter().enumerate() {
            if whole.weight() > limits::VALUE_BYTES {
                break;
            } else if index > 0 {
                whole.push(&separator);
            }
            whole.push(&item.text(call.at));
        }
        Ok(self.string(whole, call.at))
    }
}

fn index_of(items: &[Value], wanted: &Value, call: Invocation) -> Outcome<Option<usize>> {
    for (index, item) in items.iter().enumerate() {
        if call.need(item.equals(wanted))? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The items in the order of their keys, which are numbers or strings.
pub(super) fn sorted(items: Vec<Value>, keys: &[Value], call: Invocation) -> Outcome<Vec<Value>> {
    let order = |key: &Value| match key {
        Value::Integer(number) => Some((*number, String::new())),
        _ => Some((0, key.known()?.to_owned())),
    };
    let keys: Vec<_> = call.need(keys.iter().map(order).collect())?;
    let mut keyed: Vec<_> = keys.into_iter().zip(items).collect();
    keyed.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}
