//! The methods that run a block for each item of a list, a range or a hash.

use super::value::{Value, not_followed};
use super::{Invocation, Outcome, Ruby, lists};

impl Ruby<'_, '_> {
    pub(super) fn iterate(
        &mut self,
        own: &Value,
        items: Vec<Value>,
        block: &Value,
        call: Invocation,
    ) -> Outcome {
        let at = call.at;
        // `second` gives the block's further argument, if it has one.
        let each = |ruby: &mut Self, second: &dyn Fn(i64) -> Option<Value>| -> Outcome<Vec<Value>> {
            let arguments =
                |(item, index): (&Value, i64)| [Some(item.clone()), second(index)].into_iter().flatten();
            items
                .iter()
                .zip(0..)
                .map(|item| ruby.call_block(block, &arguments(item).collect::<Vec<_>>(), at))
                .collect()
        };
        let results = |ruby: &mut Self| each(ruby, &|_| None);
        Ok(match (call.name, call.arguments) {
            ("each", []) => results(self).map(|_| own.clone())?,
            ("each_with_index", []) => {
                each(self, &|index| Some(Value::Integer(index))).map(|_| own.clone())?
            }
            ("each_with_object", [memo]) => each(self, &|_| Some(memo.clone())).map(|_| memo.clone())?,
            ("with_index", [] | [Value::Integer(_)]) => {
                let first = if let [Value::Integer(first)] = call.arguments { *first } else { 0 };
                each(self, &|index| Some(Value::Integer(first.saturating_add(index))))
                    .map(|all| self.list(all))?
            }
            ("map" | "collect", []) => results(self).map(|all| self.list(all))?,
            ("to_h", []) => results(self).and_then(|pairs| self.hash_of_pairs(&pairs, call))?,
            ("sort_by", []) => {
                let keys = results(self)?;
                self.list(lists::sorted(items, &keys, call)?)
            }
            ("flat_map", []) => {
                let mut all = Vec::new();
                for result in results(self)? {
                    let is_many = matches!(result, Value::List(_) | Value::Unknown(_));
                    all.extend(if is_many { self.items(&result, at)? } else { vec![result] });
                }
                self.list(all)
            }
            ("inject" | "reduce", [] | [_]) => {
                let mut all = call.arguments.iter().cloned().chain(items);
                let first = all.next().unwrap_or(Value::Nil);
                all.try_fold(first, |memo, item| self.call_block(block, &[memo, item], at))?
            }
            ("reverse_each" | "step", _) => {
                let name = call.name.trim_end_matches("_each");
                let list = self.list_method(own, Invocation { name, block: None, ..call })?;
                self.list_method(&list, Invocation { name: "each", arguments: &[], ..call })?
            }
            ("find" | "detect", []) => {
                self.matching(items, block, true, 1, call)?.pop().unwrap_or(Value::Nil)
            }
            ("any?", []) => Value::Bool(!self.matching(items, block, true, 1, call)?.is_empty()),
            ("all?", []) => Value::Bool(self.matching(items, block, false, 1, call)?.is_empty()),
            ("count", []) => {
                Value::Integer(self.matching(items, block, true, usize::MAX, call)?.len() as i64)
            }
            ("select" | "filter" | "find_all" | "reject", []) => self
                .matching(items, block, call.name != "reject", usize::MAX, call)
                .map(|kept| self.list(kept))?,
            _ => return Err(call.unsupported()),
        })
    }

    /// The first items, up to `most`, for which the block's answer is `wanted`.
    fn matching(
        &mut self,
        items: Vec<Value>,
        block: &Value,
        wanted: bool,
        most: usize,
        call: Invocation,
    ) -> Outcome<Vec<Value>> {
        let mut kept = Vec::new();
        for item in items {
            let answer = self.call_block(block, std::slice::from_ref(&item), call.at)?;
            if answer.truth().ok_or_else(|| not_followed(&answer, call.at))? == wanted {
                kept.push(item);
            }
            if kept.len() == most {
                break;
            }
        }
        Ok(kept)
    }
}
