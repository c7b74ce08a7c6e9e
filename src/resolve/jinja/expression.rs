//! Jinja's expressions: names, look-ups, calls and tests.

use minijinja::machinery::ast::{
    BinOpKind, Call, CallArg, CompareOpKind, Const, Expr, IfExpr, Slice, Spanned, UnaryOpKind,
};

use super::filters::Arguments;
use super::{Evaluator, Mode, collections, operators, printed, strings, truth};
use crate::limits;
use crate::resolve::branch::Branch;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

/// `hostvars` is looked up on demand. It, and each host in it, is a map with one of these keys.
const ALL_HOSTS: &str = "\0hostvars";
const ONE_HOST: &str = "\0host";
const LONGEST_RANGE: i64 = 20_000;

pub fn is_host_reference(value: &Value) -> bool {
    value.entries().first().is_some_and(|(key, _)| key.starts_with('\0'))
}

impl Evaluator<'_, '_> {
    /// A value that must be defined, as Ansible stops at one that is not.
    pub(super) fn defined(&mut self, expression: &Expr) -> Value {
        self.value(expression)
            .unwrap_or_else(|| Value::unknown(self.place(expression.span()), Why::Undefined))
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Option<Value> {
        let at = self.place(expression.span());
        if let Some(why) = self.passed_limit(at) {
            return Some(Value::unknown(at, why));
        }
        self.depth += 1;
        let value = self.dispatch(expression, at);
        self.depth -= 1;
        value
    }

    fn dispatch(&mut self, expression: &Expr, at: Span) -> Option<Value> {
        Some(match expression {
            Expr::Var(name) => self.variable(name.id, at)?,
            Expr::Const(constant) => self.constant(constant),
            Expr::List(list) => list.items.iter().map(|item| self.defined(item)).collect(),
            Expr::Tuple(tuple) => tuple.items.iter().map(|item| self.defined(item)).collect(),
            Expr::Map(map) => Value::map(
                map.keys
                    .iter()
                    .zip(&map.values)
                    .map(|(key, value)| (printed(&self.defined(key)), self.defined(value))),
            ),
            Expr::GetAttr(access) => {
                let parent = self.value(&access.expr)?;
                self.member(&parent, &Text::glue(access.name).into(), at)?
            }
            Expr::GetItem(access) => {
                let (parent, key) = (self.value(&access.expr)?, self.defined(&access.subscript_expr));
                self.member(&parent, &key, at)?
            }
            Expr::IfExpr(choice) => self.choice(choice)?,
            Expr::Filter(filter) => {
                let input = match &filter.expr {
                    Some(input) => self.value(input),
                    None => self.variable(super::statement::BLOCK_TEXT, at),
                };
                let arguments = self.arguments(&filter.args);
                let output = self.filter(filter.name, input, &arguments, at)?;
                self.bounded(output, at)
            }
            Expr::Test(test) => {
                let (input, arguments) = (self.value(&test.expr), self.arguments(&test.args));
                let verdict = operators::test(test.name, input.as_ref(), &arguments).map(Value::Bool);
                or_unknown(verdict, input.iter().chain(&arguments.positional), at)
            }
            Expr::Call(call) => self.call(call, at)?,
            Expr::Slice(slice) => self.slice(slice, at),
            Expr::UnaryOp(_) | Expr::BinOp(_) | Expr::Compare(_) => self.operation(expression, at)?,
        })
    }

    pub(super) fn bounded(&mut self, value: Value, at: Span) -> Value {
        let size = value.size(limits::STEPS);
        self.run.spend(size / 64, || at);
        match value {
            Value::String(text) => self.run.bounded(text, || at).into(),
            _ if size >= limits::STEPS => Value::unknown(at, Why::Limit("a list's length")),
            value => value,
        }
    }

    pub(super) fn variable(&mut self, name: &str, at: Span) -> Option<Value> {
        if let Some(local) = self.locals.iter().rev().find_map(|frame| frame.get(name)) {
            return local.clone();
        }
        if name == "hostvars" {
            return Some(Value::map([(Text::glue(ALL_HOSTS), Value::Null)]));
        }
        // The variable's own template is evaluated on top of this one.
        self.run.depth += self.depth / 2;
        let value = self.scope.variable(self.run, name, at);
        self.run.depth -= self.depth / 2;
        value
    }

    fn constant(&self, constant: &Spanned<Const>) -> Value {
        let written = self.written(constant.span());
        match written.get(1..written.len().saturating_sub(1)) {
            Some(inside) if constant.value.as_str().is_some() && self.mode == Mode::Playbook => {
                written.part(inside).into()
            }
            Some(inside) if constant.value.as_str().is_some() => {
                strings::unescaped(&written.part(inside)).into()
            }
            _ if constant.value.is_number() => Value::Number(written),
            _ if constant.value.is_none() => Value::Null,
            _ => Value::Bool(constant.value.is_true()),
        }
    }

    pub(super) fn member(&mut self, parent: &Value, key: &Value, at: Span) -> Option<Value> {
        if let Some(unknown) =
            key.first_unknown().or_else(|| matches!(parent, Value::Unknown(_)).then(|| parent.clone()))
        {
            return Some(unknown);
        }
        match parent {
            Value::Map(entries) if is_host_reference(parent) => match entries[0].1.known() {
                Some(host) => self.scope.host_variable(self.run, host, key.known()?, at),
                None => Some(Value::map([(Text::glue(ONE_HOST), key.clone())])),
            },
            Value::Map(_) => parent.get(key.known()?).cloned(),
            Value::List(items) => items.get(collections::position(key.integer()?, items.len())?).cloned(),
            Value::String(_) if key.integer().is_some() || parent.known().is_none() => {
                Some(or_unknown(None, [parent], at))
            }
            _ => None,
        }
    }

    fn choice(&mut self, choice: &IfExpr) -> Option<Value> {
        let branch = Branch::either(self.place(choice.test_expr.span()));
        let holds = self.value(&choice.test_expr).map_or(Some(false), |test| truth(&test));
        let holds = holds.or_else(|| Some(self.run.forced_arm(&branch)? == 0));
        let mut arm = |holds: bool| match (holds, &choice.false_expr) {
            (true, _) => self.value(&choice.true_expr),
            (false, Some(otherwise)) => self.value(otherwise),
            (false, None) => Some(Text::default().into()),
        };
        if let Some(holds) = holds {
            return arm(holds);
        }
        let (one, other) = (arm(true), arm(false));
        if one == other {
            return one;
        }
        let [one, other] = [one, other].map(|value| value.as_ref().map(printed).unwrap_or_default());
        self.run.merge(&branch, &one, &other);
        Some(Value::unknown(branch.test, Why::Branch))
    }

    fn operation(&mut self, expression: &Expr, at: Span) -> Option<Value> {
        let (left, kind, right, is_negated) = match expression {
            Expr::UnaryOp(unary) => {
                let operand = self.value(&unary.expr);
                let result = match unary.op {
                    UnaryOpKind::Not => {
                        operand.as_ref().map_or(Some(false), truth).map(|holds| Value::Bool(!holds))
                    }
                    UnaryOpKind::Neg => operand
                        .as_ref()
                        .and_then(Value::integer)
                        .and_then(i64::checked_neg)
                        .map(|number| Value::number(number, at)),
                };
                return Some(or_unknown(result, &operand, at));
            }
            Expr::BinOp(binary) if matches!(binary.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                return self.logic(&binary.left, matches!(binary.op, BinOpKind::ScOr), &binary.right, at);
            }
            Expr::BinOp(binary) => (&binary.left, binary.op, &binary.right, false),
            Expr::Compare(compare) if let [only] = compare.ops.as_slice() => {
                (&compare.expr, comparison(only.op), &only.expr, matches!(only.op, CompareOpKind::NotIn))
            }
            _ => return Some(Value::unknown(at, Why::Unsupported)),
        };
        let (left, right) = (self.defined(left), self.defined(right));
        let result = operators::apply(&left, kind, &right, at)
            .map(|result| if is_negated { Value::Bool(result == Value::Bool(false)) } else { result });
        Some(self.bounded(or_unknown(result, [&left, &right], at), at))
    }

    /// `and` and `or` give one of their operands. With the first in doubt, the second may still settle a test.
    fn logic(&mut self, left: &Expr, is_or: bool, right: &Expr, at: Span) -> Option<Value> {
        let first = self.value(left);
        match first.as_ref().map_or(Some(false), truth) {
            Some(holds) if holds == is_or => first,
            Some(_) => self.value(right),
            None => {
                Some(or_unknown(self.value(right).filter(|second| *second == Value::Bool(is_or)), &first, at))
            }
        }
    }

    fn slice(&mut self, slice: &Slice, at: Span) -> Value {
        let whole = self.defined(&slice.expr);
        let mut bound = |bound: &Option<Expr>| {
            bound.as_ref().map_or(Some(None), |bound| self.defined(bound).integer().map(Some))
        };
        let bounds = bound(&slice.start).zip(bound(&slice.stop)).filter(|_| slice.step.is_none());
        or_unknown(bounds.and_then(|(start, stop)| collections::sliced(&whole, start, stop)), [&whole], at)
    }

    fn arguments(&mut self, written: &[CallArg]) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in written {
            match argument {
                CallArg::Pos(value) => {
                    let own = self.value(value);
                    arguments.is_first_undefined |= own.is_none() && arguments.positional.is_empty();
                    arguments.positional.push(
                        own.unwrap_or_else(|| Value::unknown(self.place(value.span()), Why::Undefined)),
                    );
                }
                CallArg::Kwarg(name, value) => arguments.named.push((Text::glue(name), self.defined(value))),
                CallArg::PosSplat(value) | CallArg::KwargSplat(value) => {
                    arguments.positional.push(Value::unknown(self.place(value.span()), Why::Unsupported));
                }
            }
        }
        arguments
    }

    pub(super) fn call(&mut self, call: &Call, at: Span) -> Option<Value> {
        let arguments = self.arguments(&call.args);
        let result = match &call.expr {
            Expr::Var(function) => self.function(function.id, &arguments, at),
            Expr::GetAttr(method)
                if ["append", "extend", "update", "insert", "pop", "remove"].contains(&method.name) =>
            {
                self.mutate(&method.expr, |old| {
                    collections::mutated(old, method.name, arguments.positional.first()?)
                });
                (method.name != "pop").then_some(Value::Null)
            }
            Expr::GetAttr(method) => {
                let receiver = self.value(&method.expr)?;
                if let ("get", [key, fallback @ ..]) = (method.name, arguments.positional.as_slice()) {
                    return self
                        .member(&receiver, key, at)
                        .or(fallback.first().cloned())
                        .or(Some(Value::Null));
                }
                let result = strings::method(&receiver, method.name, &arguments)
                    .or_else(|| collections::method(&receiver, method.name, &arguments, at));
                Some(self.bounded(
                    or_unknown(result, [&receiver].into_iter().chain(&arguments.positional), at),
                    at,
                ))
            }
            _ => None,
        };
        Some(or_unknown(result, &arguments.positional, at))
    }

    fn function(&mut self, name: &str, arguments: &Arguments, at: Span) -> Option<Value> {
        match (name, arguments.positional.as_slice()) {
            ("namespace" | "dict", []) => Some(Value::map(arguments.named.iter().cloned())),
            ("range", bounds) => {
                let (start, stop) = match bounds {
                    [stop] => (0, stop.integer()?),
                    [start, stop] => (start.integer()?, stop.integer()?),
                    _ => return None,
                };
                (stop.checked_sub(start)? <= LONGEST_RANGE)
                    .then(|| (start..stop).map(|number| Value::number(number, at)).collect())
            }
            ("lookup", [plugin, subject]) => match plugin.known()?.rsplit('.').next()? {
                // A playbook is taken to run with an empty environment, so that its defaults hold.
                "env" => Some(Value::unknown(at, Why::Input)),
                "vars" => self.variable(subject.known()?, at),
                "file" => {
                    self.scope.file(self.run, subject.text()?).map(|text| text.part(text.trim_end()).into())
                }
                "template" if arguments.named.is_empty() => {
                    self.scope.file(self.run, subject.text()?).map(|text| self.include(&text).into())
                }
                _ => None,
            },
            _ => None,
        }
    }
}

fn comparison(kind: CompareOpKind) -> BinOpKind {
    match kind {
        CompareOpKind::Eq => BinOpKind::Eq,
        CompareOpKind::Ne => BinOpKind::Ne,
        CompareOpKind::Lt => BinOpKind::Lt,
        CompareOpKind::Lte => BinOpKind::Lte,
        CompareOpKind::Gt => BinOpKind::Gt,
        CompareOpKind::Gte => BinOpKind::Gte,
        CompareOpKind::In | CompareOpKind::NotIn => BinOpKind::In,
    }
}

/// A result, or else an unknown: for the reason of an operand, or as what is not modelled.
pub fn or_unknown<'v>(
    result: Option<Value>,
    operands: impl IntoIterator<Item = &'v Value>,
    at: Span,
) -> Value {
    result
        .or_else(|| operands.into_iter().find_map(Value::first_unknown))
        .unwrap_or_else(|| Value::unknown(at, Why::Unsupported))
}
