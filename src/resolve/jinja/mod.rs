//! Jinja as Ansible runs it, evaluated over minijinja's tree so that values keep their origins.
//!
//! An expression gives `None` where it is undefined, which `default` can mend. Nothing mends an unknown.

mod collections;
mod expression;
mod filters;
mod network;
mod operators;
mod print;
mod statement;
mod strings;

use std::collections::HashMap;

use minijinja::machinery::{self, ast::Stmt};
use minijinja::syntax::SyntaxConfig;

use super::run::Run;
use super::value::Value;
use crate::limits;
use crate::source::{Span, Text, Why};

pub use collections::dict_item;
pub use operators::truth;
pub use print::printed;

/// Where a template's variables come from.
pub trait Scope {
    /// Fully templated, or `None` if it is undefined. `at` is the place of the use.
    fn variable(&mut self, run: &mut Run, name: &str, at: Span) -> Option<Value>;
    /// `hostvars[host][name]`
    fn host_variable(&mut self, run: &mut Run, host: &str, name: &str, at: Span) -> Option<Value>;
    /// The text of the file that `include` or a look-up names.
    fn file(&mut self, run: &mut Run, path: &Text) -> Option<Text>;
}

/// A template file. One that does not parse is given back as it is.
pub fn render(run: &mut Run, scope: &mut dyn Scope, template: &Text) -> Text {
    let header = template.lines().next().filter(|line| line.starts_with("#jinja2:")).unwrap_or_default();
    let body =
        template.slice((header.len() + usize::from(!header.is_empty())).min(template.len())..template.len());
    let options = header.to_lowercase().replace([' ', '"', '\''], "");
    let mode = Mode::File {
        trims: !options.contains("trim_blocks:false"),
        strips: options.contains("lstrip_blocks:true"),
    };
    evaluate(run, scope, &body, mode, Locals::default(), |evaluator, statements| {
        evaluator.rendered(statements)
    })
    .unwrap_or(body)
}

pub fn is_template(text: &Text) -> bool {
    text.contains("{{") || text.contains("{%")
}

/// A playbook's value with its `{{ }}` filled in. A string that is one expression keeps that one's type.
pub fn interpolate(run: &mut Run, scope: &mut dyn Scope, value: &Value) -> Value {
    match value {
        Value::String(text) if is_template(text) => {
            let native = |evaluator: &mut Evaluator, statements: &[Stmt]| match statements {
                [Stmt::EmitExpr(only)] => evaluator.defined(&only.expr).used_at(evaluator.place(only.span())),
                _ => evaluator.rendered(statements).into(),
            };
            evaluate(run, scope, text, Mode::Playbook, Locals::default(), native)
                .unwrap_or_else(|| Value::unknown(text.place(), Why::Unsupported))
        }
        Value::List(items) => items.iter().map(|item| interpolate(run, scope, item)).collect(),
        Value::Map(entries) => {
            Value::map(entries.iter().map(|(key, item)| (key.clone(), interpolate(run, scope, item))))
        }
        _ => value.clone(),
    }
}

/// Whether a `when` holds, if that can be told.
pub fn condition(run: &mut Run, scope: &mut dyn Scope, expression: &Text) -> Option<bool> {
    let wrapped = Text::join([&Text::glue("{{"), expression, &Text::glue("}}")], " ");
    truth(&interpolate(
        run,
        scope,
        &if expression.contains("{{") { expression.clone() } else { wrapped }.into(),
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    File {
        trims: bool,
        strips: bool,
    },
    /// A backslash in a string is itself.
    Playbook,
}

/// What `set` and `for` have named, the innermost last.
type Locals = Vec<HashMap<String, Option<Value>>>;

struct Evaluator<'e, 'a> {
    run: &'e mut Run<'a>,
    scope: &'e mut dyn Scope,
    source: &'e Text,
    /// The same with its backslashes hidden, as it was parsed.
    parsed: &'e str,
    mode: Mode,
    locals: Locals,
    depth: usize,
}

fn evaluate<T>(
    run: &mut Run,
    scope: &mut dyn Scope,
    source: &Text,
    mode: Mode,
    mut locals: Locals,
    use_tree: impl FnOnce(&mut Evaluator, &[Stmt]) -> T,
) -> Option<T> {
    // minijinja refuses escapes that Python leaves alone, so strings are taken from the source instead.
    let parsed = source.replace("\\\\", "__").replace("\\'", "__").replace("\\\"", "__").replace('\\', "_");
    let (trims, strips) =
        if let Mode::File { trims, strips } = mode { (trims, strips) } else { (true, false) };
    let syntax = SyntaxConfig::builder()
        .trim_blocks(trims)
        .lstrip_blocks(strips)
        .keep_trailing_newline(true)
        .build()
        .ok()?;
    let Stmt::Template(template) = machinery::parse(&parsed, "", syntax).ok()? else { return None };
    locals.push(HashMap::new());
    run.depth += 2;
    let result = use_tree(
        &mut Evaluator { run, scope, source, parsed: &parsed, mode, locals, depth: 0 },
        &template.children,
    );
    run.depth -= 2;
    Some(result)
}

impl Evaluator<'_, '_> {
    fn written(&self, span: machinery::Span) -> Text {
        let end = self.source.floor_char_boundary(span.end_offset as usize);
        self.source.slice(self.source.floor_char_boundary(span.start_offset as usize).min(end)..end)
    }

    fn place(&self, span: machinery::Span) -> Span {
        self.written(span).place()
    }

    /// The limit that one more step would pass.
    fn passed_limit(&mut self, at: Span) -> Option<Why> {
        if self.depth + self.run.depth + 2 >= limits::DEPTH {
            return Some(Why::Limit("nesting"));
        }
        (!self.run.spend(1, || at)).then_some(Why::Limit("steps"))
    }

    /// Another template, which sees this one's variables.
    fn include(&mut self, template: &Text) -> Text {
        let mode = Mode::File { trims: true, strips: false };
        let render = |evaluator: &mut Evaluator, statements: &[Stmt]| evaluator.rendered(statements);
        self.run.depth += self.depth;
        let text = evaluate(self.run, self.scope, template, mode, self.locals.clone(), render);
        self.run.depth -= self.depth;
        text.unwrap_or_else(|| template.clone())
    }
}
