//! Templates: quoted strings, here-documents and template files.

use std::collections::HashMap;

use hcl_edit::template::{Directive, Element, ForDirective, Strip, Template};

use super::config::span_of;
use super::evaluator::{Evaluator, Scope};
use super::expression::spelling;
use super::values::as_text;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Quoted,
    /// A file, or `<<`.
    Lines,
    /// `<<-`, whose common indentation goes.
    Flush,
}

/// White space is stripped from the template as it is written, a line at a time, before any loop runs.
enum Token {
    /// One line of the literal at that place.
    Line(Span, Text),
    Tag(Strip),
}

/// The text of each literal, by its place.
type Literals = HashMap<Span, Text>;

fn tokenise(scope: &Scope, template: &Template, form: Form, tokens: &mut Vec<Token>) {
    for element in template.iter() {
        let parts = match element {
            Element::Literal(literal) => {
                tokens.extend(lines(scope, span_of(&scope.source, literal), literal.value(), form));
                continue;
            }
            Element::Interpolation(interpolation) => vec![(interpolation.strip, None)],
            Element::Directive(directive) => tags(directive),
        };
        for (strip, body) in parts {
            tokens.push(Token::Tag(strip));
            body.into_iter().for_each(|body| tokenise(scope, body, form, tokens));
        }
    }
}

/// Each tag of a directive, with what follows it.
fn tags(directive: &Directive) -> Vec<(Strip, Option<&Template>)> {
    match directive {
        Directive::For(own) => {
            vec![(own.for_expr.strip, Some(&own.for_expr.template)), (own.endfor_expr.strip, None)]
        }
        Directive::If(own) => {
            let otherwise = own.else_expr.as_ref().map(|arm| (arm.strip, Some(&arm.template)));
            let all = [
                Some((own.if_expr.strip, Some(&own.if_expr.template))),
                otherwise,
                Some((own.endif_expr.strip, None)),
            ];
            all.into_iter().flatten().collect()
        }
    }
}

fn lines(scope: &Scope, at: Span, value: &str, form: Form) -> Vec<Token> {
    let spelt = spelling(scope, at);
    if form == Form::Quoted {
        return vec![Token::Line(at, Text::join([&Text::glue("\""), &spelt], "").unquoted(value))];
    }
    let is_escape = |brace: &usize| spelt[..*brace].ends_with("$$") || spelt[..*brace].ends_with("%%");
    let escapes = spelt.match_indices('{').map(|(brace, _)| brace).filter(is_escape);
    let text = spelt.spliced(escapes.map(|brace| (brace - 2..brace - 1, Text::default())));
    text.split_inclusive('\n').map(|line| Token::Line(at, text.part(line))).collect()
}

fn strip(tokens: &mut [Token]) {
    for position in 1..tokens.len() {
        match &mut tokens[position - 1..=position] {
            [Token::Line(_, line), Token::Tag(strip)] if strip.strip_start() => {
                *line = line.part(line.trim_end())
            }
            [Token::Tag(strip), Token::Line(_, line)] if strip.strip_end() => {
                *line = line.part(line.trim_start())
            }
            _ => {}
        }
    }
}

fn dedent(tokens: &mut [Token]) {
    let (mut starts_line, mut least, mut indented) = (true, usize::MAX, Vec::new());
    for token in tokens {
        let ends_line = matches!(token, Token::Line(_, line) if line.ends_with('\n'));
        match token {
            _ if !starts_line => {}
            Token::Tag(_) => least = 0,
            Token::Line(_, line) if ends_line && line.trim().is_empty() => {}
            Token::Line(_, line) => {
                least = least.min(line.len() - line.trim_start_matches([' ', '\t']).len());
                indented.push(line);
            }
        }
        starts_line = ends_line;
    }
    indented.into_iter().for_each(|line| *line = line.slice(least..line.len()));
}

fn literals(scope: &Scope, template: &Template, form: Form) -> Literals {
    let mut tokens = Vec::new();
    tokenise(scope, template, form, &mut tokens);
    strip(&mut tokens);
    if form == Form::Flush {
        dedent(&mut tokens);
    }
    let mut literals = Literals::new();
    for token in tokens {
        if let Token::Line(at, line) = token {
            literals.entry(at).or_default().push(&line);
        }
    }
    literals
}

impl Evaluator<'_, '_> {
    pub fn template(&mut self, scope: &Scope, template: &Template, form: Form) -> Value {
        match template.get(0) {
            // A lone interpolation keeps its type.
            Some(Element::Interpolation(only)) if template.len() == 1 => self.evaluate(scope, &only.expr),
            _ => self.render(scope, template, &literals(scope, template, form)),
        }
    }

    fn render(&mut self, scope: &Scope, template: &Template, literals: &Literals) -> Value {
        let mut text = Text::default();
        for element in template.iter() {
            let at = span_of(&scope.source, element);
            let value = self.nested(at, |this| match element {
                Element::Literal(_) => literals.get(&at).cloned().unwrap_or_default().into(),
                Element::Interpolation(interpolation) => this.evaluate(scope, &interpolation.expr),
                Element::Directive(directive) => this.directive(scope, directive, literals, at),
            });
            // `"api.${var.zone}"` with an empty zone is a blank that the user is meant to fill in.
            let is_blank = element.is_interpolation() && value.known() == Some("") && text.ends_with('.');
            let part = if is_blank { Text::unknown(at, Why::Input) } else { as_text(&value, at) };
            text.push(&self.run.bounded(part, || at));
        }
        text.into()
    }

    fn directive(&mut self, scope: &Scope, directive: &Directive, literals: &Literals, at: Span) -> Value {
        match directive {
            Directive::For(own) => self.repeat(scope, own, literals, at),
            Directive::If(own) => self.choose(scope, &own.if_expr.cond_expr, |this, holds| {
                let otherwise = own.else_expr.as_ref().map(|arm| &arm.template);
                let arm = if holds { Some(&own.if_expr.template) } else { otherwise };
                arm.map_or_else(|| Text::default().into(), |arm| this.render(scope, arm, literals))
            }),
        }
    }

    fn repeat(&mut self, scope: &Scope, directive: &ForDirective, literals: &Literals, at: Span) -> Value {
        let header = &directive.for_expr;
        let names = (header.key_var.as_ref().map(|name| name.value()), header.value_var.value());
        let mut text = Text::default();
        match self.rounds(scope, names, &header.collection_expr) {
            Ok(rounds) => rounds
                .iter()
                .for_each(|round| text.push(&as_text(&self.render(round, &header.template, literals), at))),
            Err(unknown) => {
                text = as_text(&unknown, at);
                // What follows a loop over whole lines starts a line, however often the loop runs.
                let last = header.template.iter().last().map(|last| span_of(&scope.source, last));
                if last.and_then(|last| literals.get(&last)).is_some_and(|last| last.ends_with('\n')) {
                    text.push_glue("\n");
                }
            }
        }
        text.into()
    }
}
