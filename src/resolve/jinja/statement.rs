//! Jinja's statements: output, conditions, loops and assignments.

use std::collections::HashMap;

use minijinja::machinery::ast::{Expr, ForLoop, IfCond, Stmt};

use super::{Evaluator, Locals, printed, truth};
use crate::limits;
use crate::resolve::branch::Branch;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

/// The local that holds the input of a block's first filter. No template can spell it.
pub(super) const BLOCK_TEXT: &str = "";

impl Evaluator<'_, '_> {
    pub(super) fn rendered(&mut self, statements: &[Stmt]) -> Text {
        let mut text = Text::default();
        self.depth += 1;
        for statement in statements {
            text.push(&self.statement(statement));
            if text.weight() > limits::VALUE_BYTES {
                text = Text::unknown(self.source.place(), Why::Limit("a value's length"));
                break;
            }
        }
        self.depth -= 1;
        text
    }

    fn statement(&mut self, statement: &Stmt) -> Text {
        match statement {
            Stmt::EmitRaw(emit) => {
                let start = emit.raw.as_ptr() as usize - self.parsed.as_ptr() as usize;
                return self.source.slice(start..start + emit.raw.len());
            }
            Stmt::EmitExpr(emit) => {
                return printed(&self.defined(&emit.expr)).used_at(self.place(emit.expr.span()));
            }
            Stmt::IfCond(condition) => return self.conditional(condition),
            Stmt::ForLoop(for_loop) => return self.for_loop(for_loop),
            Stmt::Block(block) => return self.rendered(&block.body),
            Stmt::Set(set) => {
                let value = self.value(&set.expr);
                self.bind(&set.target, value);
            }
            Stmt::SetBlock(set) => {
                let text = self.rendered(&set.body);
                let value = match &set.filter {
                    Some(filter) => self.filtered(filter, text),
                    None => text.into(),
                };
                self.bind(&set.target, Some(value));
            }
            Stmt::FilterBlock(block) => {
                let text = self.rendered(&block.body);
                return match self.filtered(&block.filter, text.clone()) {
                    Value::Unknown(gap) => lines_like(&[&text], gap),
                    value => printed(&value),
                };
            }
            Stmt::Do(call) => drop(self.call(&call.call, self.place(call.span()))),
            Stmt::Include(include) => {
                let path = printed(&self.defined(&include.name));
                let template = self.scope.file(self.run, &path);
                return template.map_or_else(
                    || Text::unknown(path.place(), Why::MissingFile),
                    |template| self.include(&template),
                );
            }
            // A call of a macro is unknown in its turn.
            Stmt::Macro(_) | Stmt::Import(_) | Stmt::FromImport(_) => {}
            _ => {
                return hole(self.source.place(), Why::Unsupported);
            }
        }
        Text::default()
    }

    /// What the filters of a block make of its text.
    fn filtered(&mut self, filter: &Expr, text: Text) -> Value {
        self.locals.push(HashMap::from([(BLOCK_TEXT.to_owned(), Some(text.into()))]));
        let value = self.defined(filter);
        self.locals.pop();
        value
    }

    fn bind(&mut self, target: &Expr, value: Option<Value>) {
        let parts = match target {
            Expr::Var(name) => {
                return self
                    .locals
                    .last_mut()
                    .into_iter()
                    .for_each(|frame| drop(frame.insert(name.id.to_owned(), value.clone())));
            }
            // `ns.total = …`
            Expr::GetAttr(attribute) => {
                let entry = (Text::glue(attribute.name), value.unwrap_or(Value::Null));
                return self.mutate(&attribute.expr, |old| {
                    Some(Value::map(old.entries().iter().cloned().chain([entry])))
                });
            }
            Expr::List(list) => &list.items,
            Expr::Tuple(tuple) => &tuple.items,
            _ => return,
        };
        for (index, part) in parts.iter().enumerate() {
            self.bind(
                part,
                value
                    .as_ref()
                    .and_then(|value| value.items().get(index).cloned().or_else(|| value.first_unknown())),
            );
        }
    }

    /// Changes the list or map that a local name holds. An unknown one stays so.
    pub(super) fn mutate(&mut self, target: &Expr, change: impl FnOnce(&Value) -> Option<Value>) {
        let at = self.place(target.span());
        let (name, is_direct) = match target {
            Expr::Var(name) => (name.id, true),
            Expr::GetAttr(inner) if let Expr::Var(name) = &inner.expr => (name.id, false),
            _ => return,
        };
        let frame = self.locals.iter().rposition(|frame| frame.contains_key(name)).unwrap_or(0);
        let old = self.variable(name, at).filter(|old| !matches!(old, Value::Unknown(_)));
        if let Some(old) = old {
            let new = is_direct
                .then(|| change(&old))
                .flatten()
                .unwrap_or_else(|| Value::unknown(at, Why::Unsupported));
            let new = self.bounded(new, at);
            self.locals[frame].insert(name.to_owned(), Some(new));
        }
    }

    fn conditional(&mut self, condition: &IfCond) -> Text {
        let branch = Branch::either(self.place(condition.expr.span()));
        let holds = self.value(&condition.expr).map_or(Some(false), |value| truth(&value));
        if let Some(holds) = holds.or_else(|| Some(self.run.forced_arm(&branch)? == 0)) {
            return self.rendered(if holds { &condition.true_body } else { &condition.false_body });
        }
        let before = self.locals.clone();
        let one = self.rendered(&condition.true_body);
        let after_one = std::mem::replace(&mut self.locals, before);
        let other = self.rendered(&condition.false_body);
        self.forget_changes(&after_one, branch.test);
        let merged = self.run.merge(&branch, &one, &other);
        if one != other && [&one, &other].iter().any(|arm| ends_line(arm) || arm.starts_with('\n')) {
            lines_like(&[&one, &other], Text::unknown(branch.test, Why::Branch))
        } else {
            merged
        }
    }

    /// Makes each local unknown that is not as it is among `others`.
    fn forget_changes(&mut self, others: &Locals, at: Span) {
        for (own, other) in self.locals.iter_mut().zip(others) {
            let names = own.keys().chain(other.keys()).filter(|name| own.get(*name) != other.get(*name));
            let unknown: Vec<_> =
                names.map(|name| (name.clone(), Some(Value::unknown(at, Why::Branch)))).collect();
            own.extend(unknown);
        }
    }

    fn for_loop(&mut self, for_loop: &ForLoop) -> Text {
        let (collection, at) = (self.defined(&for_loop.iter), self.place(for_loop.iter.span()));
        let items = super::collections::members(&collection).and_then(|items| self.kept(for_loop, items));
        let Some(items) = items else {
            let (before, unknown) = (
                self.locals.clone(),
                collection.first_unknown().unwrap_or_else(|| Value::unknown(at, Why::Unsupported)),
            );
            let round = self.round(for_loop, &unknown, unknown.clone());
            self.forget_changes(&before, at);
            let (at, why) = printed(&unknown).gaps().next().unwrap_or((at, Why::Unsupported));
            return if round.is_empty() { round } else { lines_like(&[&round], Text::unknown(at, why)) };
        };
        let mut text = if items.is_empty() { self.rendered(&for_loop.else_body) } else { Text::default() };
        for (index, item) in items.iter().enumerate() {
            if let Some(why) = self
                .passed_limit(at)
                .or((text.weight() > limits::VALUE_BYTES).then_some(Why::Limit("a value's length")))
            {
                return hole(at, why);
            }
            text.push(&self.round(for_loop, item, loop_state(index, items.len(), at)));
        }
        text
    }

    /// The items that pass the loop's own `if`, unless that is in doubt for one.
    fn kept(&mut self, for_loop: &ForLoop, items: Vec<Value>) -> Option<Vec<Value>> {
        let Some(test) = &for_loop.filter_expr else { return Some(items) };
        self.locals.push(HashMap::new());
        let verdict = |item: Value| {
            self.bind(&for_loop.target, Some(item.clone()));
            Some(self.value(test).map_or(Some(false), |value| truth(&value))?.then_some(item))
        };
        let kept: Option<Vec<Option<Value>>> = items.into_iter().map(verdict).collect();
        self.locals.pop();
        Some(kept?.into_iter().flatten().collect())
    }

    fn round(&mut self, for_loop: &ForLoop, item: &Value, state: Value) -> Text {
        self.locals.push(HashMap::from([("loop".to_owned(), Some(state))]));
        self.bind(&for_loop.target, Some(item.clone()));
        let text = self.rendered(&for_loop.body);
        self.locals.pop();
        text
    }
}

fn ends_line(text: &str) -> bool {
    text.trim_end_matches([' ', '\t']).ends_with('\n')
}

/// A gap that starts and ends lines where one of these texts does.
fn lines_like(texts: &[&Text], gap: Text) -> Text {
    let line_end = |is_there: fn(&str) -> bool| {
        Text::glue(if texts.iter().any(|text| is_there(text)) { "\n" } else { "" })
    };
    Text::join([&line_end(|text| text.starts_with('\n')), &gap, &line_end(ends_line)], "")
}

/// Any lines.
fn hole(at: Span, why: Why) -> Text {
    Text::unknown(at, why).with_line_end()
}

fn loop_state(index: usize, length: usize, at: Span) -> Value {
    let number = |number: usize| Value::number(number as i64, at);
    let entries = [
        ("index", number(index + 1)),
        ("index0", number(index)),
        ("length", number(length)),
        ("first", Value::Bool(index == 0)),
        ("last", Value::Bool(index + 1 == length)),
    ];
    Value::Map(std::rc::Rc::new(entries.map(|(name, value)| (Text::glue(name), value)).into()))
}
