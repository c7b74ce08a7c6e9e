//! Calls: of the program's own methods and blocks, and of those that every object has.

use std::collections::HashMap;
use std::rc::Rc;

use super::memory::Stored;
use super::value::{Closure, Value, not_followed};
use super::{Invocation, Outcome, Ruby, Scope, Stop, numbers};
use crate::document::Arm;
use crate::source::{Span, Text, Why};
use crate::syntax::ruby::{Call, Expression, Jump, Kind, Parameters};

/// Methods that change their receiver, besides those whose names end in `!` or `=`.
const CHANGING: [&str; 16] = [
    "<<",
    "push",
    "append",
    "prepend",
    "unshift",
    "insert",
    "concat",
    "pop",
    "shift",
    "delete",
    "delete_at",
    "delete_if",
    "keep_if",
    "clear",
    "replace",
    "update",
];

fn changes_receiver(name: &str) -> bool {
    let is_word = name.starts_with(char::is_alphabetic);
    CHANGING.contains(&name) || ["[]=", "store"].contains(&name) || (is_word && name.ends_with(['!', '=']))
}

impl Scope {
    pub(super) fn without_locals(&self) -> Rc<Self> {
        Rc::new(Self { script: self.script.clone(), locals: HashMap::new(), outer: None, block: None })
    }
}

impl Ruby<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, at: Span) -> Outcome {
        let receiver = call.receiver.as_ref().map(|receiver| self.evaluate(receiver)).transpose()?;
        if let Some(nil) = receiver.as_ref().filter(|receiver| call.skips_nil && receiver.is_nil()) {
            return Ok(nil.clone());
        }
        let arguments = self.spread(&call.arguments)?;
        let block = call.block.as_ref().map(|block| self.evaluate(block)).transpose()?;
        let invocation = Invocation { name: &call.name, arguments: &arguments, block: block.as_ref(), at };
        match (receiver, &call.receiver) {
            (Some(Value::String(text)), Some(holder)) if changes_receiver(&call.name) => {
                self.change_string(holder, text, invocation)
            }
            (Some(receiver), _) if block.is_none() => self.send(&receiver, invocation),
            (Some(receiver), _) => self.landing(Jump::Break, |ruby| ruby.send(&receiver, invocation)),
            (None, _) => self.landing(Jump::Break, |ruby| match ruby.methods.get(&call.name).cloned() {
                Some(method) => ruby.call_method(&method, invocation),
                None => ruby.kernel_function(invocation).or_else(|stop| ruby.give_up(stop, invocation)),
            }),
        }
    }

    /// Strings are values here, so the changed one is put back where it was read.
    fn change_string(&mut self, holder: &Expression, text: Text, call: Invocation) -> Outcome {
        let name = if ["<<", "concat"].contains(&call.name) { "+" } else { call.name.trim_end_matches('!') };
        let changed = match self.string_method(&text, Invocation { name, ..call }) {
            Ok(changed @ Value::String(_)) if name != "slice" => changed,
            _ => Value::String(Text::unknown(call.at, Why::Unsupported)),
        };
        let mut holder = holder;
        while let Kind::Call(Call { receiver: Some(inner), name, .. }) = &*holder.kind
            && changes_receiver(name)
        {
            holder = inner;
        }
        self.assign(holder, changed.clone())?;
        Ok(if name == "+" { changed } else { Value::unknown(call.at, Why::Unsupported) })
    }

    pub(super) fn send(&mut self, receiver: &Value, call: Invocation) -> Outcome {
        let receiver = &self.current(receiver.clone());
        if let Some(answer) = self.universal_method(receiver, call) {
            return Ok(answer);
        }
        let outcome = match receiver {
            Value::Recorded(object, path) => return self.record(*object, path, call),
            Value::Unknown(gap) | Value::Unset(gap) => Err(Stop::Unknown(gap.clone())),
            Value::String(text) => self.string_method(text, call),
            Value::Integer(number) => self.integer_method(*number, call),
            Value::Hash(cell) => self.hash_method(*cell, call),
            Value::List(_) | Value::Range { .. } => self.list_method(receiver, call),
            Value::Regex(_) | Value::Match(_) => self.pattern_method(receiver, call),
            Value::Address(address, origin) => self.address_method(*address, origin, call),
            Value::Module(name, _) => self.module_function(name, call),
            Value::Block(_) if call.name == "call" => {
                self.landing(Jump::Return, |ruby| ruby.call_block(receiver, call.arguments, call.at))
            }
            _ => numbers::conversion(receiver, call),
        };
        if let (Err(Stop::Unknown(gap)), Value::List(cell) | Value::Hash(cell)) = (&outcome, receiver)
            && changes_receiver(call.name)
        {
            self.store(*cell, Stored::Value(Value::Unknown(gap.clone())));
        }
        outcome.or_else(|stop| self.give_up(stop, call))
    }

    /// A method that is not followed may run its block any number of times.
    fn give_up(&mut self, stop: Stop, call: Invocation) -> Outcome {
        let (Stop::Unknown(gap), Some(block @ Value::Block(closure))) = (&stop, call.block) else {
            return Err(stop);
        };
        let arguments = vec![Value::Unknown(gap.clone()); closure.body.parameters.positional.len()];
        let each_round = |ruby: &mut Self| {
            ruby.doubt(call.at, Arm::Holds, Jump::Break);
            ruby.call_block(block, &arguments, call.at)
        };
        self.landing(Jump::Break, each_round).and(Err(stop))
    }

    fn universal_method(&mut self, receiver: &Value, call: Invocation) -> Option<Value> {
        let class = |name: &str| match (receiver, name) {
            _ if receiver.is_opaque() => None,
            (Value::String(_), "String") | (Value::List(_), "Array") | (Value::Hash(_), "Hash") => Some(true),
            (Value::Integer(_), "Integer") => Some(true),
            _ => ["String", "Array", "Hash", "Integer"].contains(&name).then_some(false),
        };
        Some(match (call.name, call.arguments, receiver) {
            ("freeze", [], _) => receiver.clone(),
            ("dup" | "clone", [], Value::List(cell)) => {
                Value::List(self.memory.allocate(self.memory.get(*cell).clone()))
            }
            ("dup" | "clone", [], Value::Hash(cell)) => {
                Value::Hash(self.memory.allocate(self.memory.get(*cell).clone()))
            }
            ("dup" | "clone", [], _) => receiver.clone(),
            ("to_s", [], _) => Value::String(receiver.text(call.at)),
            ("to_sym", [], Value::String(text) | Value::Symbol(text)) => Value::Symbol(text.clone()),
            ("!", [], _) => Value::Bool(!receiver.truth()?),
            ("nil?", [], _) if !receiver.is_opaque() => Value::Bool(receiver.is_nil()),
            ("===", _, Value::Range { .. } | Value::Regex(_)) => return None,
            ("==" | "===" | "eql?", [other], _) => Value::Bool(receiver.equals(other)?),
            ("!=", [other], _) => Value::Bool(!receiver.equals(other)?),
            ("is_a?" | "kind_of?", [Value::Module(name, _)], _) => Value::Bool(class(name)?),
            _ => return None,
        })
    }

    pub(super) fn call_method(&mut self, method: &Closure, call: Invocation) -> Outcome {
        self.landing(Jump::Return, |ruby| ruby.enter(method, call.arguments, call.block.cloned(), call.at))
    }

    pub(super) fn call_block(&mut self, block: &Value, arguments: &[Value], at: Span) -> Outcome {
        let closure = match (block, arguments) {
            (Value::Block(closure), _) => closure,
            (Value::Symbol(name), [receiver, arguments @ ..]) => {
                return self.send(receiver, Invocation { name, arguments, block: None, at });
            }
            _ => return Err(not_followed(block, at)),
        };
        let wanted = closure.body.parameters.positional.len();
        let arguments = match arguments {
            [only] if wanted > 1 => match self.current(only.clone()) {
                Value::List(_) => self.items(only, at)?,
                unknown @ Value::Unknown(_) => vec![unknown; wanted],
                other => vec![other],
            },
            _ => arguments.to_vec(),
        };
        self.landing(Jump::Next, |ruby| ruby.enter(closure, &arguments, closure.scope.block.clone(), at))
    }

    pub(super) fn yield_to_block(&mut self, arguments: &[Expression], at: Span) -> Outcome {
        let arguments = self.spread(arguments)?;
        self.call_block(&self.scope.block.clone().unwrap_or(Value::Nil), &arguments, at)
    }

    fn enter(&mut self, closure: &Closure, arguments: &[Value], block: Option<Value>, at: Span) -> Outcome {
        let Closure { body, scope } = closure;
        self.afford(1 + body.locals.len() / 8, at)?;
        let unset =
            if body.parameters.has_others { Value::unknown(at, Why::Unsupported) } else { Value::Nil };
        let local = |name: &String| (name.clone(), self.memory.allocate(Stored::Value(unset.clone())));
        let locals = body.locals.iter().map(local).collect();
        let inner = Scope { script: scope.script.clone(), locals, outer: Some(scope.clone()), block };
        let caller = std::mem::replace(&mut self.scope, Rc::new(inner));
        let outcome = self.bind(&body.parameters, arguments, at).and_then(|()| self.evaluate(&body.code));
        self.scope = caller;
        outcome
    }

    fn bind(&mut self, parameters: &Parameters, arguments: &[Value], at: Span) -> Outcome<()> {
        let (arguments, options) = match arguments {
            [others @ .., last @ Value::Hash(_)] if !parameters.keywords.is_empty() => {
                (others, self.entries(last, at)?)
            }
            _ => (arguments, Vec::new()),
        };
        for (index, (target, default)) in parameters.positional.iter().enumerate() {
            let value = self.given_or(arguments.get(index), default)?;
            self.assign(target, value)?;
        }
        for (name, default) in &parameters.keywords {
            let given = options.iter().find(|(key, _)| key.known() == Some(name));
            let value = self.given_or(given.map(|(_, value)| value), default)?;
            self.set_variable(name, value);
        }
        if let Some(name) = &parameters.block {
            self.set_variable(name, self.scope.block.clone().unwrap_or(Value::Nil));
        }
        Ok(())
    }

    fn given_or(&mut self, given: Option<&Value>, default: &Option<Expression>) -> Outcome {
        match (given, default) {
            (None, Some(default)) => self.evaluate(default),
            _ => Ok(given.cloned().unwrap_or(Value::Nil)),
        }
    }
}
