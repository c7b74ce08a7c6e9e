//! Records the calls on a library's objects, without knowing what they mean.

use std::rc::Rc;

use itertools::Itertools;

use super::memory::{Cell, Stored};
use super::value::Value;
use super::{Invocation, Outcome, Ruby, hashes};
use crate::document::Condition;
use crate::resolve::value::Value as Data;
use crate::source::{Span, Text};
use crate::syntax::ruby::Jump;

pub struct Library {
    /// The constant through which a program reaches it.
    pub name: &'static str,
    /// The methods that keep their block for later. Any other runs it at once, on a new object.
    pub deferring: &'static [&'static str],
}

#[derive(Clone)]
pub struct Message {
    /// The method, after the attributes that lead to its receiver: `vm.network`, `vm.hostname=`.
    pub name: String,
    pub arguments: Vec<Data>,
    /// The attributes that its block set, if that was run at once.
    pub settings: Data,
    /// What must hold for the call to be made.
    pub conditions: Vec<Condition>,
    pub at: Span,
    deferred: Option<Value>,
}

impl Ruby<'_, '_> {
    /// Runs the block that a call kept, on new objects, and gives the calls that it makes.
    pub fn run_deferred(&mut self, message: &Message) -> Vec<Message> {
        if let Some(block) = &message.deferred {
            let outer = std::mem::replace(&mut self.run.conditions, message.conditions.clone());
            let objects = [self.recorded_object(), self.recorded_object()];
            _ = self.landing(Jump::Raise, |ruby| ruby.call_block(block, &objects, message.at));
            self.run.conditions = outer;
        }
        std::mem::take(&mut self.messages)
    }

    pub(super) fn recorded_object(&mut self) -> Value {
        Value::Recorded(self.memory.allocate(Stored::Entries(Rc::default())), "".into())
    }

    pub(super) fn record(&mut self, object: Cell, path: &str, call: Invocation) -> Outcome {
        let name = if path.is_empty() { call.name.to_owned() } else { format!("{path}.{}", call.name) };
        self.afford((name.len() + self.uncertainties.len()) / 16, call.at)?;
        let key = Value::String(Text::computed(name.trim_end_matches('='), call.at));
        let mut attributes = self.entries(&Value::Hash(object), call.at)?;
        match (call.arguments, call.block) {
            _ if !call.name.starts_with(char::is_alphabetic) || call.name.ends_with('?') => {
                return Err(call.unsupported());
            }
            ([], None) => {
                let set = hashes::find(&attributes, &key, call.at)?;
                return Ok(set.unwrap_or_else(|| Value::Recorded(object, name.into())));
            }
            ([value], None) if name.ends_with('=') => {
                hashes::insert(&mut attributes, key, value.clone(), call.at)?;
                self.store(object, Stored::Entries(Rc::new(attributes)));
            }
            _ => {}
        }
        let deferred = call.block.filter(|_| self.library.deferring.contains(&call.name)).cloned();
        let settings = match call.block.filter(|_| deferred.is_none()) {
            Some(block) => self.settings_from(block, call.at)?,
            None => Data::Null,
        };
        let arguments = call.arguments.iter().map(|argument| self.export(argument, call.at, 0)).collect();
        let doubts = self.uncertainties.iter().map(|uncertainty| &uncertainty.condition);
        let conditions = self.run.conditions.iter().chain(doubts).copied().unique().collect();
        self.messages.push(Message { name, arguments, settings, conditions, at: call.at, deferred });
        Ok(Value::Nil)
    }

    fn settings_from(&mut self, block: &Value, at: Span) -> Outcome<Data> {
        let attributes = self.memory.allocate(Stored::Entries(Rc::default()));
        self.call_block(block, &[Value::Recorded(attributes, "".into())], at)?;
        Ok(self.export(&Value::Hash(attributes), at, 0))
    }
}
