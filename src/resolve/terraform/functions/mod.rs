//! Terraform's functions. Each gives `None` for what it does not model, which makes its result unknown.

mod collections;
mod encoding;
mod files;
mod format;
mod network;
mod strings;

use hcl_edit::expr::FuncCall;

use super::evaluator::{Evaluator, Scope};
use super::values::{self, as_bool, as_number, as_text};
use crate::resolve::value::Value;
use crate::source::{Span, Why};

pub use encoding::{decode, to_yaml};

impl Evaluator<'_, '_> {
    pub fn call(&mut self, scope: &Scope, call: &FuncCall, at: Span) -> Value {
        let name = if call.name.namespace.is_empty() { call.name.name.as_str() } else { "" };
        if name == "try" {
            let mut tries = call.args.iter().map(|argument| self.evaluate(scope, argument));
            return tries.find(|value| !values::is_failure(value)).unwrap_or(Value::unknown(at, Why::Absent));
        }
        let mut arguments: Vec<Value> = call.args.iter().map(|own| self.evaluate(scope, own)).collect();
        match arguments.pop_if(|_| call.args.expand_final()) {
            Some(Value::List(items)) => arguments.extend(items.iter().cloned()),
            Some(other) => return values::lost(&other, at),
            None => {}
        }
        let all = self.bounded(arguments.into_iter().collect(), at);
        let arguments = all.items();
        if values::is_failure(&all) {
            return if name == "can" { Value::Bool(false) } else { Value::unknown(at, Why::Absent) };
        }
        conversion(name, arguments, at)
            .or_else(|| arithmetic(name, arguments, at))
            .or_else(|| collections::call(name, arguments, at))
            .or_else(|| strings::call(name, arguments, at))
            .or_else(|| format::call(name, arguments, at))
            .or_else(|| network::call(name, arguments))
            .or_else(|| self.set_function(name, arguments, at))
            .or_else(|| encoding::call(self.run, name, arguments, at))
            .or_else(|| self.file_function(scope.instance, name, arguments, at))
            .unwrap_or_else(|| values::lost(&all, at))
    }

    fn set_function(&mut self, name: &str, arguments: &[Value], at: Span) -> Option<Value> {
        arguments.iter().all(|argument| matches!(argument, Value::List(_))).then_some(())?;
        let items = arguments.iter().flat_map(Value::items).cloned();
        matches!(name, "toset" | "setunion").then(|| self.set_of(&items.collect::<Vec<_>>(), at))
    }
}

fn conversion(name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    let [value] = arguments else { return None };
    match (name, value) {
        ("sensitive" | "nonsensitive" | "tomap", _)
        | ("tostring" | "tonumber" | "tobool" | "tolist", Value::Null) => Some(value.clone()),
        ("tolist", Value::List(items)) => Some(items.iter().cloned().collect()),
        ("tostring", Value::String(_) | Value::Number(_) | Value::Bool(_)) => Some(as_text(value, at).into()),
        ("tonumber", _) => values::number(as_number(value)?, at),
        ("tobool", _) => as_bool(value).map(Value::Bool),
        ("can", _) => value.first_unknown().is_none().then_some(Value::Bool(true)),
        _ => None,
    }
}

fn arithmetic(name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    if let ("parseint", [digits, base]) = (name, arguments) {
        let base = u32::try_from(base.integer()?).ok().filter(|base| (2..=36).contains(base))?;
        return Some(Value::number(i64::from_str_radix(digits.known()?, base).ok()?, at));
    }
    let numbers: Vec<f64> = arguments.iter().map(as_number).collect::<Option<_>>()?;
    let result = match (name, numbers.as_slice()) {
        ("min", _) => numbers.into_iter().reduce(f64::min)?,
        ("max", _) => numbers.into_iter().reduce(f64::max)?,
        ("abs", [number]) => number.abs(),
        ("ceil", [number]) => number.ceil(),
        ("floor", [number]) => number.floor(),
        ("pow", [base, power]) => base.powf(*power),
        _ => return None,
    };
    values::number(result, at)
}
