//! The methods of hashes, and so of `ENV`.

use std::rc::Rc;

use super::memory::{Cell, Entries, Stored};
use super::value::{Value, not_followed};
use super::{Invocation, Outcome, Ruby};
use crate::source::{Span, Text, Why};

fn position(entries: &Entries, key: &Value, at: Span) -> Outcome<Option<usize>> {
    let is_comparable =
        key.equals(key).is_some() && !matches!(key, Value::Unset(_) | Value::List(_) | Value::Hash(_));
    is_comparable.then_some(()).ok_or_else(|| not_followed(key, at))?;
    Ok(entries.iter().position(|(own, _)| own.equals(key) == Some(true)))
}

pub(super) fn find(entries: &Entries, key: &Value, at: Span) -> Outcome<Option<Value>> {
    Ok(position(entries, key, at)?.map(|index| entries[index].1.clone().map_text(|text| text.used_at(at))))
}

pub(super) fn insert(entries: &mut Entries, key: Value, value: Value, at: Span) -> Outcome<()> {
    match position(entries, &key, at)? {
        Some(index) => entries[index].1 = value,
        None => entries.push((key, value)),
    }
    Ok(())
}

impl Ruby<'_, '_> {
    pub(super) fn hash_method(&mut self, cell: Cell, call: Invocation) -> Outcome {
        let (own, at) = (Value::Hash(cell), call.at);
        let mut entries = self.entries(&own, at)?;
        let is_environment = cell == self.environment;
        let missing = if is_environment { Value::Unset(Text::unknown(at, Why::Input)) } else { Value::Nil };
        Ok(match (call.name, call.arguments, call.block) {
            ("[]" | "dig", [key], None) => find(&entries, key, at)?.unwrap_or(missing),
            ("dig", [key, rest @ ..], None) => match find(&entries, key, at)? {
                None | Some(Value::Nil) => Value::Nil,
                Some(inner) => self.send(&inner, Invocation { arguments: rest, ..call })?,
            },
            ("fetch", [key, default @ ..], block) => match (find(&entries, key, at)?, default, block) {
                (Some(value), ..) => value,
                (None, _, Some(block)) => self.call_block(block, std::slice::from_ref(key), at)?,
                (None, [default], _) if is_environment => default.clone().map_text(Text::overridable),
                (None, [default], _) => default.clone(),
                (None, ..) => self.raise(at)?,
            },
            ("key?" | "has_key?" | "include?" | "member?", [key], None) => {
                Value::Bool(position(&entries, key, at)?.is_some())
            }
            ("[]=" | "store", [key, value], None) => {
                insert(&mut entries, key.clone(), value.clone(), at)?;
                self.store(cell, Stored::Entries(Rc::new(entries)));
                value.clone()
            }
            ("delete", [key], None) => {
                let removed = position(&entries, key, at)?.map(|index| entries.remove(index).1);
                self.store(cell, Stored::Entries(Rc::new(entries)));
                removed.unwrap_or(missing)
            }
            ("merge", others, None) => self.merged(entries, others, at).map(|entries| self.hash(entries))?,
            ("merge!" | "update", others, None) => {
                let merged = self.merged(entries, others, at)?;
                self.store(cell, Stored::Entries(Rc::new(merged)));
                own
            }
            ("to_h", [], None) => own,
            ("keys" | "each_key" | "values" | "each_value", [], _) => {
                let part = |(key, value)| if call.name.contains("key") { key } else { value };
                let list = self.list(entries.into_iter().map(part));
                self.list_method(&list, Invocation { name: "each", ..call })?
            }
            ("transform_values" | "transform_keys", [], Some(block)) => {
                let mut changed = Vec::new();
                for (key, value) in entries {
                    match call.name {
                        "transform_keys" => {
                            insert(&mut changed, self.call_block(block, &[key], at)?, value, at)?
                        }
                        _ => changed.push((key, self.call_block(block, &[value], at)?)),
                    }
                }
                self.hash(changed)
            }
            ("select" | "filter" | "reject", [], Some(_)) => {
                let kept = self.list_method(&own, call)?;
                self.list_method(&kept, Invocation { name: "to_h", block: None, ..call })?
            }
            ("each_pair", ..) => self.list_method(&own, Invocation { name: "each", ..call })?,
            ("compact" | "slice" | "shift" | "[]", ..) => return Err(call.unsupported()),
            _ => self.list_method(&own, call)?,
        })
    }

    fn merged(&mut self, mut entries: Entries, others: &[Value], at: Span) -> Outcome<Entries> {
        for other in others {
            let added = self.entries(other, at)?;
            self.afford(entries.len() * added.len() / 256, at)?;
            added.into_iter().try_for_each(|(key, value)| insert(&mut entries, key, value, at))?;
        }
        Ok(entries)
    }

    pub(super) fn hash_of_pairs(&mut self, pairs: &[Value], call: Invocation) -> Outcome {
        let mut entries = Vec::new();
        self.afford(pairs.len() * pairs.len() / 256, call.at)?;
        for pair in pairs {
            let [key, value] = call.need(self.items(pair, call.at)?.try_into().ok())?;
            insert(&mut entries, key, value, call.at)?;
        }
        Ok(self.hash(entries))
    }
}
