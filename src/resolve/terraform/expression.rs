//! HCL's expressions.

use hcl_edit::Decorated;
use hcl_edit::Ident;
use hcl_edit::expr::{
    BinaryOp, BinaryOperator, Conditional, Expression, ForExpr, ObjectKey, TraversalOperator, UnaryOperator,
};
use itertools::Itertools;

use super::config::span_of;
use super::evaluator::{Evaluator, Scope};
use super::template::Form;
use super::values::{self, as_bool, as_number, as_text, lost, object};
use crate::resolve::branch::Branch;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

pub type Step = Decorated<TraversalOperator>;

impl Evaluator<'_, '_> {
    pub fn evaluate(&mut self, scope: &Scope, expression: &Expression) -> Value {
        let at = span_of(&scope.source, expression);
        self.nested(at, |this| match expression {
            Expression::Variable(name) => this.traverse(scope, name.as_str(), &[], at),
            Expression::Traversal(traversal) => match &traversal.expr {
                Expression::Variable(name) => this.traverse(scope, name.as_str(), &traversal.operators, at),
                start => {
                    let start = this.evaluate(scope, start);
                    this.descend(scope, start, &traversal.operators, at)
                }
            },
            Expression::Parenthesis(inner) => this.evaluate(scope, inner.inner()),
            Expression::Conditional(conditional) => this.conditional(scope, conditional),
            Expression::BinaryOp(operation) => this.binary(scope, operation, at),
            _ => {
                let value = this.build(scope, expression, at);
                this.bounded(value, at)
            }
        })
    }

    fn build(&mut self, scope: &Scope, expression: &Expression, at: Span) -> Value {
        match expression {
            Expression::Bool(flag) => Value::Bool(*flag.value()),
            Expression::Number(number) => literal_number(&number.value().to_string(), spelling(scope, at)),
            Expression::String(string) => spelling(scope, at).unquoted(string.value()).into(),
            Expression::Array(items) => items.iter().map(|item| self.evaluate(scope, item)).collect(),
            Expression::Object(entries) => {
                object(entries.iter().map(|(key, value)| self.entry(scope, key, value.expr())))
            }
            Expression::StringTemplate(template) => self.template(scope, template, Form::Quoted),
            Expression::HeredocTemplate(heredoc) => {
                let is_flush = scope.source.text[at.range()].starts_with("<<-");
                self.template(scope, &heredoc.template, if is_flush { Form::Flush } else { Form::Lines })
            }
            Expression::FuncCall(call) => self.call(scope, call, at),
            Expression::ForExpr(comprehension) => self.comprehension(scope, comprehension, at),
            Expression::UnaryOp(operation) => {
                let operand = self.evaluate(scope, &operation.expr);
                unary(*operation.operator.value(), &operand, at).unwrap_or_else(|| lost(&operand, at))
            }
            _ => Value::Null,
        }
    }

    fn entry(&mut self, scope: &Scope, key: &ObjectKey, value: &Expression) -> (Text, Value) {
        let at = span_of(&scope.source, value);
        let key = match key {
            ObjectKey::Ident(name) => Text::computed(name.as_str(), at),
            ObjectKey::Expression(key) => as_text(&self.evaluate(scope, key), at),
        };
        (key, self.evaluate(scope, value))
    }

    fn traverse(&mut self, scope: &Scope, name: &str, steps: &[Step], at: Span) -> Value {
        let (start, rest) = match scope.get(name) {
            Some(bound) => (bound.clone(), steps),
            None if scope.is_closed => return Value::unknown(at, Why::Template),
            None => self.reference(scope.instance, name, steps, at),
        };
        let value = self.descend(scope, start, rest, at);
        self.afford(value.text().map_or(0, |text| text.weight() / 256), at);
        value.used_at(at)
    }

    fn descend(&mut self, scope: &Scope, mut value: Value, steps: &[Step], at: Span) -> Value {
        let mut rest = steps;
        while let [step, after @ ..] = rest {
            rest = after;
            let key = match step.value() {
                TraversalOperator::GetAttr(name) => Text::glue(name.as_str()).into(),
                TraversalOperator::Index(key) => self.evaluate(scope, key),
                TraversalOperator::LegacyIndex(position) => Text::glue(&position.value().to_string()).into(),
                TraversalOperator::FullSplat(_) => return self.splat(scope, value, after, at),
                TraversalOperator::AttrSplat(_) => {
                    let is_dotted = |step: &&Step| {
                        matches!(
                            step.value(),
                            TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                        )
                    };
                    let (inner, outer) = after.split_at(after.iter().take_while(is_dotted).count());
                    (value, rest) = (self.splat(scope, value, inner, at), outer);
                    continue;
                }
            };
            value = values::index(&value, &key, at);
        }
        value
    }

    fn splat(&mut self, scope: &Scope, value: Value, steps: &[Step], at: Span) -> Value {
        let items = match value {
            Value::Unknown(_) => return value,
            Value::Null => Vec::new(),
            Value::List(items) => items.to_vec(),
            single => vec![single],
        };
        items.into_iter().map(|item| self.nested(at, |this| this.descend(scope, item, steps, at))).collect()
    }

    fn conditional(&mut self, scope: &Scope, conditional: &Conditional) -> Value {
        self.choose(scope, &conditional.cond_expr, |this, holds| {
            this.evaluate(scope, if holds { &conditional.true_expr } else { &conditional.false_expr })
        })
    }

    /// The arm that a test picks, or what two strings have in common if it cannot be decided.
    pub fn choose(
        &mut self,
        scope: &Scope,
        test: &Expression,
        arm: impl Fn(&mut Self, bool) -> Value,
    ) -> Value {
        let branch = Branch::either(span_of(&scope.source, test));
        let verdict = self.evaluate(scope, test);
        if let Some(holds) = as_bool(&verdict).or_else(|| Some(self.run.forced_arm(&branch)? == 0)) {
            return arm(self, holds);
        }
        if values::is_failure(&verdict) {
            return verdict;
        }
        match (arm(self, true), arm(self, false)) {
            (Value::String(one), Value::String(other)) => self.run.merge(&branch, &one, &other).into(),
            _ => Value::unknown(branch.test, Why::Branch),
        }
    }

    fn binary(&mut self, scope: &Scope, operation: &BinaryOp, at: Span) -> Value {
        let [left, right] = [&operation.lhs_expr, &operation.rhs_expr].map(|side| self.evaluate(scope, side));
        binary(*operation.operator.value(), &left, &right, at)
            .unwrap_or_else(|| left.first_unknown().unwrap_or_else(|| lost(&right, at)))
    }

    /// The keys and values that a loop goes through, or the unknown that hides them.
    pub fn pairs(&self, collection: &Value, at: Span) -> Result<Vec<(Value, Value)>, Value> {
        if let Some(unknown) = values::unknown_shape(collection) {
            return Err(unknown);
        }
        let is_set = self.is_set(collection);
        let of_item = |(position, item): (usize, &Value)| {
            (if is_set { item.clone() } else { values::count(position, at) }, item.clone())
        };
        match collection {
            Value::List(items) => Ok(items.iter().enumerate().map(of_item).collect()),
            Value::Map(entries) => {
                Ok(entries.iter().map(|(key, value)| (key.clone().into(), value.clone())).collect())
            }
            Value::Null => Err(Value::unknown(at, Why::Absent)),
            other => Err(lost(other, at)),
        }
    }

    /// The scope of each round of a loop.
    pub fn rounds(
        &mut self,
        scope: &Scope,
        (key_name, value_name): (Option<&Ident>, &Ident),
        collection: &Expression,
    ) -> Result<Vec<Scope>, Value> {
        let (at, collection) = (span_of(&scope.source, collection), self.evaluate(scope, collection));
        let pairs = self.pairs(&collection, at)?;
        if !self.afford(pairs.len(), at) {
            return Err(Value::unknown(at, Why::Limit("steps")));
        }
        let round = |(key, value)| {
            let scope = scope.clone().with(value_name.as_str(), value);
            if let Some(name) = key_name { scope.with(name.as_str(), key) } else { scope }
        };
        Ok(pairs.into_iter().map(round).collect())
    }

    fn comprehension(&mut self, scope: &Scope, comprehension: &ForExpr, at: Span) -> Value {
        let intro = &comprehension.intro;
        let names = (intro.key_var.as_ref().map(|name| name.value()), intro.value_var.value());
        let rounds = match self.rounds(scope, names, &intro.collection_expr) {
            Ok(rounds) => rounds,
            Err(unknown) => return unknown,
        };
        let mut entries = Vec::new();
        for round in &rounds {
            let test = comprehension
                .cond
                .as_ref()
                .map_or(Value::Bool(true), |test| self.evaluate(round, &test.expr));
            match as_bool(&test) {
                Some(true) => {}
                Some(false) => continue,
                None => return lost(&test, at),
            }
            let key = comprehension.key_expr.as_ref().map(|key| as_text(&self.evaluate(round, key), at));
            entries.push((key.unwrap_or_default(), self.evaluate(round, &comprehension.value_expr)));
        }
        match comprehension.key_expr {
            None => entries.into_iter().map(|(_, value)| value).collect(),
            Some(_) if comprehension.grouping => grouped(entries),
            Some(_) => object(entries),
        }
    }
}

fn grouped(entries: Vec<(Text, Value)>) -> Value {
    if let Some((key, _)) = entries.iter().find(|(key, _)| key.known().is_none()) {
        return Value::Unknown(key.derive(""));
    }
    let groups = entries.into_iter().into_group_map_by(|(key, _)| key.to_string()).into_values();
    object(groups.map(|group| (group[0].0.clone(), group.into_iter().map(|(_, value)| value).collect())))
}

pub fn spelling(scope: &Scope, at: Span) -> Text {
    Text::verbatim(&scope.source.text[at.range()], at.file, at.start as usize)
}

/// `1.30` is the number 1.3.
fn literal_number(value: &str, spelt: Text) -> Value {
    let value = value.strip_suffix(".0").unwrap_or(value);
    Value::Number(if spelt.as_str() == value { spelt } else { spelt.derive(value) })
}

fn unary(operator: UnaryOperator, operand: &Value, at: Span) -> Option<Value> {
    match operator {
        UnaryOperator::Neg => values::number(-as_number(operand)?, at),
        UnaryOperator::Not => Some(Value::Bool(!as_bool(operand)?)),
    }
}

fn binary(operator: BinaryOperator, left: &Value, right: &Value, at: Span) -> Option<Value> {
    let numbers = as_number(left).zip(as_number(right));
    let compare = |holds: fn(&f64, &f64) -> bool| numbers.map(|(a, b)| Value::Bool(holds(&a, &b)));
    let work_out = |result: fn(f64, f64) -> f64| numbers.and_then(|(a, b)| values::number(result(a, b), at));
    let decided_by = |decisive: bool| match (as_bool(left), as_bool(right)) {
        (a, b) if a == Some(decisive) || b == Some(decisive) => Some(Value::Bool(decisive)),
        (a, b) => a.and(b).map(Value::Bool),
    };
    match operator {
        BinaryOperator::Eq => values::equal(left, right).map(Value::Bool),
        BinaryOperator::NotEq => values::equal(left, right).map(|is_equal| Value::Bool(!is_equal)),
        BinaryOperator::And => decided_by(false),
        BinaryOperator::Or => decided_by(true),
        BinaryOperator::Less => compare(f64::lt),
        BinaryOperator::LessEq => compare(f64::le),
        BinaryOperator::Greater => compare(f64::gt),
        BinaryOperator::GreaterEq => compare(f64::ge),
        BinaryOperator::Plus => work_out(|a, b| a + b),
        BinaryOperator::Minus => work_out(|a, b| a - b),
        BinaryOperator::Mul => work_out(|a, b| a * b),
        BinaryOperator::Div => work_out(|a, b| a / b),
        BinaryOperator::Mod => work_out(|a, b| a % b),
    }
}
