//! `loop` and the `with_*` keywords.

use std::rc::Rc;

use super::files::Layer;
use super::hosts::HostId;
use super::play::Player;
use super::task;
use super::variables::Context;
use crate::resolve::jinja;
use crate::resolve::value::Value;
use crate::source::{Text, Why};

/// The rest of a longer loop is one round with an unknown item.
const MOST_ROUNDS: usize = 128;

impl Player<'_, '_, '_> {
    /// The variables of each round of a task's loop. A task without one has a single round.
    pub(super) fn items(&mut self, task: &Value, context: &Context, host: HostId) -> Vec<Option<Layer>> {
        let is_loop = |(key, _): &&(Text, Value)| key.as_str() == "loop" || key.starts_with("with_");
        let Some((kind, written)) = task.entries().iter().find(is_loop) else { return vec![None] };
        let at = kind.place();
        let filled = self.fill(context, host, written);
        let mut items = self.rounds(kind, &filled, context).unwrap_or_else(|| {
            vec![filled.first_unknown().unwrap_or_else(|| Value::unknown(at, Why::Unsupported))]
        });
        if items.len() > MOST_ROUNDS {
            items.truncate(MOST_ROUNDS);
            items.push(Value::unknown(at, Why::Limit("a loop's rounds")));
        }
        if !self.run.spend(items.len(), || at) {
            return Vec::new();
        }
        let control = |key: &str| task.get("loop_control").and_then(|control| control.get(key)?.known());
        let round = |(index, item): (usize, Value)| {
            let index = control("index_var").map(|name| (name.to_owned(), Value::number(index as i64, at)));
            let item = (control("loop_var").unwrap_or("item").to_owned(), item);
            Some(Rc::new([item].into_iter().chain(index).collect()))
        };
        items.into_iter().enumerate().map(round).collect()
    }

    /// `None` if they are unknown.
    fn rounds(&self, kind: &Text, list: &Value, context: &Context) -> Option<Vec<Value>> {
        let items = Some(task::one_or_many(list)).filter(|_| !matches!(list, Value::Unknown(_)))?;
        let at = kind.place();
        Some(match kind.as_str() {
            "loop" | "with_list" => items.to_vec(),
            "with_items" | "with_flattened" => items.iter().flat_map(task::one_or_many).cloned().collect(),
            "with_dict" => items.iter().flat_map(Value::entries).map(jinja::dict_item).collect(),
            "with_indexed_items" => {
                let pair = |(index, item): (i64, &Value)| {
                    [Value::number(index, at), item.clone()].into_iter().collect()
                };
                (0..).zip(items).map(pair).collect()
            }
            "with_fileglob" => {
                items.iter().filter_map(Value::text).flat_map(|glob| self.glob(glob, context)).collect()
            }
            _ => return None,
        })
    }

    fn glob(&self, pattern: &Text, context: &Context) -> Vec<Value> {
        let (folder, name) = pattern.rsplit_once('/').unwrap_or((".", pattern));
        let (start, end) = name.split_once('*').unwrap_or((name, ""));
        let files = context.locate(self.run, "files", folder).map(|folder| self.run.list(&folder, false));
        let matches = |name: &str| name.starts_with(start) && name.ends_with(end);
        let found = files
            .into_iter()
            .flatten()
            .filter(|path| path.file_name().is_some_and(|name| matches(&name.to_string_lossy())));
        found.map(|path| pattern.derive(&path.to_string_lossy()).into()).collect()
    }
}
