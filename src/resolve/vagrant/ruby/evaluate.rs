//! Expressions, variables and assignments.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::memory::{Cell, Stored};
use super::value::{Closure, Value, not_followed};
use super::{Invocation, Outcome, Ruby, Stop, hashes};
use crate::limits;
use crate::source::{Span, Text, Why};
use crate::syntax::regex;
use crate::syntax::ruby::{Expression, Kind};

/// A variable that is assigned, appended to, or given a key.
static CHANGED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"([$@]?\w+)(?:\[.*\]|(?:, *\*?\w+)+)? *(?:<<|(?:\|\||&&|[-+*])?=[^=~>])"));

impl Ruby<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Outcome {
        let at = self.place(&expression.range);
        self.nesting += 1;
        let outcome = match self.nesting > limits::NESTING {
            true => Err(self.past_limit("nesting", at)),
            false => self.afford(1, at).and_then(|()| self.compound(expression, at)),
        };
        self.nesting -= 1;
        match outcome {
            Ok(value) => Ok(self.current(value)),
            Err(Stop::Unknown(gap)) => Ok(Value::Unknown(gap)),
            jump => jump,
        }
    }

    fn compound(&mut self, expression: &Expression, at: Span) -> Outcome {
        match &*expression.kind {
            Kind::Call(call) => self.call(call, at),
            Kind::Sequence(steps) => steps.iter().try_fold(Value::Nil, |_, step| self.evaluate(step)),
            Kind::If { test, then, otherwise } => {
                let (truth, test) = (self.evaluate(test)?.truth(), self.place(&test.range));
                self.choose(truth, test, [&|ruby| ruby.evaluate(then), &|ruby| ruby.evaluate(otherwise)])
            }
            Kind::And(left, right) => self.and(left, right),
            Kind::Or(left, right) => self.or(left, right),
            Kind::While { test, body } => self.while_loop(test, body),
            Kind::Rescue { body, handler } => self.rescue(body, handler),
            Kind::Jump(jump, value) => Err(Stop::Jump(*jump, self.evaluate(value)?)),
            _ => self.simple(expression, at),
        }
    }

    fn simple(&mut self, expression: &Expression, at: Span) -> Outcome {
        Ok(match &*expression.kind {
            Kind::Nil => Value::Nil,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Integer(number) => Value::Integer(*number),
            Kind::Float(number) => Value::Float(*number),
            Kind::String(value) => self.string(unescaped(&self.written(&expression.range), value), at),
            Kind::Interpolation(parts) => self.interpolate(parts, at)?,
            Kind::Symbol(name) => Value::Symbol(self.evaluate(name)?.text(at)),
            Kind::Regex(pattern, flags) => {
                let pattern = self.evaluate(pattern)?;
                Value::Regex(self.regex(&pattern.text(at), flags, at)?)
            }
            Kind::Backticks => Value::unknown(at, Why::Command),
            Kind::OwnPath => Value::String(Text::computed(&self.scope.script.path.to_string_lossy(), at)),
            Kind::List(items) => self.spread(items).map(|items| self.list(items))?,
            Kind::Hash(entries) => self.hash_literal(entries, at)?,
            Kind::Range { first, last, excludes_last } => match (self.evaluate(first)?, self.evaluate(last)?)
            {
                (Value::Integer(first), Value::Integer(last)) => {
                    Value::Range { first, last, excludes_last: *excludes_last }
                }
                (Value::Integer(_), other) | (other, _) => return Err(not_followed(&other, at)),
            },
            Kind::Variable(name) => self.variable(name, at),
            Kind::Assign(target, value) => {
                let value = self.evaluate(value)?;
                self.assign(target, value.clone()).map(|()| value)?
            }
            Kind::Yield(arguments) => self.yield_to_block(arguments, at)?,
            Kind::Defined(subject) => self.is_defined(subject, at),
            Kind::Define(name, body) => {
                let method = Closure { body: body.clone(), scope: self.scope.without_locals() };
                self.methods.insert(name.clone(), Rc::new(method));
                Value::Nil
            }
            Kind::Block(body) => {
                Value::Block(Rc::new(Closure { body: body.clone(), scope: self.scope.clone() }))
            }
            Kind::TooDeep => return Err(self.past_limit("nesting", at)),
            _ => self.skip(expression, at),
        })
    }

    fn and(&mut self, left: &Expression, right: &Expression) -> Outcome {
        let (value, test) = (self.evaluate(left)?, self.place(&left.range));
        self.choose(value.truth(), test, [&|ruby| ruby.evaluate(right), &|_| Ok(value.clone())])
    }

    fn or(&mut self, left: &Expression, right: &Expression) -> Outcome {
        let (value, test) = (self.evaluate(left)?, self.place(&left.range));
        if let Value::Unset(_) = value {
            return Ok(self.evaluate(right)?.map_text(Text::overridable));
        }
        self.choose(value.truth(), test, [&|_| Ok(value.clone()), &|ruby| ruby.evaluate(right)])
    }

    fn interpolate(&mut self, parts: &[Expression], at: Span) -> Outcome {
        let mut whole = Text::default();
        for part in parts {
            whole.push(&self.evaluate(part)?.text(self.place(&part.range)));
            if whole.weight() > limits::VALUE_BYTES {
                break;
            }
        }
        Ok(self.string(whole, at))
    }

    /// The values of a list of expressions, among which `*list` stands for its items.
    pub(super) fn spread(&mut self, expressions: &[Expression]) -> Outcome<Vec<Value>> {
        let mut values = Vec::new();
        for expression in expressions {
            match &*expression.kind {
                Kind::Splat(list) => {
                    let list = self.evaluate(list)?;
                    values.extend(self.items(&list, self.place(&expression.range))?);
                }
                _ => values.push(self.evaluate(expression)?),
            }
        }
        Ok(values)
    }

    fn hash_literal(&mut self, written: &[(Option<Expression>, Expression)], at: Span) -> Outcome {
        let mut entries = Vec::new();
        self.afford(written.len() * written.len() / 256, at)?;
        for (key, value) in written {
            let added = match key {
                Some(key) => vec![(self.evaluate(key)?, self.evaluate(value)?)],
                None => self.evaluate(value).and_then(|other| self.entries(&other, at))?,
            };
            for (key, value) in added {
                hashes::insert(&mut entries, key, value, at)?;
            }
        }
        Ok(self.hash(entries))
    }

    fn cell_of(&self, name: &str) -> Option<Cell> {
        let mut scopes = std::iter::successors(Some(&self.scope), |scope| scope.outer.as_ref());
        scopes.find_map(|scope| scope.locals.get(name).copied()).or_else(|| self.memory.global(name))
    }

    fn variable(&mut self, name: &str, at: Span) -> Value {
        match self.cell_of(name).map(|cell| self.memory.get(cell).clone()) {
            Some(Stored::Value(Value::String(text))) => self.string(text.used_at(at), at),
            Some(Stored::Value(value)) => value,
            _ if name.starts_with(['$', '@']) => Value::Unset(Text::unknown(at, Why::Input)),
            _ if name == "ENV" => Value::Hash(self.environment),
            _ if name == self.library.name => self.recorded_object(),
            _ => Value::Module(name.into(), at),
        }
    }

    pub(super) fn set_variable(&mut self, name: &str, value: Value) {
        let cell = self.cell_of(name).unwrap_or_else(|| self.memory.add_global(name));
        self.store(cell, Stored::Value(value));
    }

    fn is_defined(&self, subject: &Expression, at: Span) -> Value {
        match &*subject.kind {
            Kind::Variable(name) if self.cell_of(name).is_none() && name != self.library.name => Value::Nil,
            Kind::Variable(_) => Value::String(Text::unknown(at, Why::Unsupported)),
            _ => Value::unknown(at, Why::Unsupported),
        }
    }

    pub(super) fn assign(&mut self, target: &Expression, value: Value) -> Outcome<()> {
        let at = self.place(&target.range);
        match &*target.kind {
            Kind::Variable(name) => self.set_variable(name, value),
            Kind::List(targets) => self.assign_each(targets, &value, at)?,
            Kind::Call(call) => {
                let Some(receiver) = &call.receiver else { return Ok(()) };
                let receiver = self.evaluate(receiver)?;
                let arguments = [self.spread(&call.arguments)?, vec![value]].concat();
                let name = format!("{}=", call.name);
                self.send(&receiver, Invocation { name: &name, arguments: &arguments, block: None, at })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn assign_each(&mut self, targets: &[Expression], value: &Value, at: Span) -> Outcome<()> {
        let value = self.current(value.clone());
        let missing = if value.is_opaque() { value.clone() } else { Value::Nil };
        let items = if let Value::List(_) = value { self.items(&value, at)? } else { vec![value] };
        let mut items = items.into_iter();
        for target in targets {
            match &*target.kind {
                Kind::Splat(rest) if missing.is_opaque() => self.assign(rest, missing.clone())?,
                Kind::Splat(rest) => {
                    let others = self.list(items.by_ref());
                    self.assign(rest, others)?;
                }
                _ => self.assign(target, items.next().unwrap_or_else(|| missing.clone()))?,
            }
        }
        Ok(())
    }

    /// Code that is not modelled. Each variable that it seems to change becomes unknown.
    fn skip(&mut self, expression: &Expression, at: Span) -> Value {
        let (code, unknown) = (self.written(&expression.range), Value::unknown(at, Why::Unsupported));
        self.run.spend(code.len() / 64, || at);
        for found in CHANGED.captures_iter(&code) {
            for name in
                found[0].split('[').next().unwrap_or_default().split([',', ' ', '*', '=', '<', '+', '|'])
            {
                if name.starts_with('$') || self.cell_of(name).is_some() {
                    self.set_variable(name, unknown.clone());
                }
            }
        }
        unknown
    }
}

/// The value of a string literal, with each character in the place where it is spelt.
fn unescaped(spelling: &Text, value: &str) -> Text {
    if let Some(start) = spelling.strip_suffix(value).map(str::len) {
        return spelling.slice(start..spelling.len());
    }
    let (mut result, mut raw, mut rest) = (Text::default(), spelling.as_str(), value);
    while let Some(wanted) = rest.chars().next() {
        let same =
            rest.floor_char_boundary(raw.bytes().zip(rest.bytes()).take_while(|(a, b)| a == b).count());
        let (taken, spelt) = match raw.as_bytes() {
            _ if same > 0 => (same, same),
            [b'\\', b'\n', ..] => (0, 2),
            [b'\\', letter, ..] if letter.is_ascii_alphanumeric() && wanted != char::from(*letter) => {
                (wanted.len_utf8(), 2)
            }
            [] => (rest.len(), 0),
            _ => (0, raw.ceil_char_boundary(1)),
        };
        let place = spelling.part(&raw[..spelt]);
        if taken > 0 {
            result.push(&if same > 0 { place } else { place.derive(&rest[..taken]) });
        }
        (raw, rest) = (&raw[spelt..], &rest[taken..]);
    }
    result
}
