//! Jinja's and Ansible's filters: those that need the evaluator, and the way to the others.

use super::expression::or_unknown;
use super::print::{Notation, literal};
use super::{Evaluator, collections, network, operators, strings, truth};
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};
use crate::syntax::yaml;

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Text, Value)>,
    /// `a | default(b) | default(c)` goes on where `b` is undefined too.
    pub is_first_undefined: bool,
}

impl Arguments {
    pub fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(own, _)| own.as_str() == name).map(|(_, value)| value)
    }

    pub fn get(&self, index: usize, name: &str) -> Option<&Value> {
        self.positional.get(index).or_else(|| self.named(name))
    }

    fn after(&self, count: usize) -> Self {
        Self {
            positional: self.positional.iter().skip(count).cloned().collect(),
            named: self.named.clone(),
            is_first_undefined: false,
        }
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn filter(
        &mut self,
        name: &str,
        input: Option<Value>,
        arguments: &Arguments,
        at: Span,
    ) -> Option<Value> {
        let name = name.rsplit('.').next()?;
        if name == "default" || name == "d" {
            return default(input, arguments, at);
        }
        let input = input?;
        let result = match name {
            "mandatory" | "safe" => Some(input.clone()),
            "ternary" => {
                truth(&input).and_then(|holds| arguments.positional.get(usize::from(!holds)).cloned())
            }
            "extract" => return self.extract(&input, arguments, at),
            "map" => self.map(&input, arguments, at),
            "select" | "reject" | "selectattr" | "rejectattr" => self.select(name, &input, arguments, at),
            "to_json" | "tojson" | "to_nice_json" => Some(literal(&input, Notation::Json).into()),
            // PyYAML writes a list or map of plain values on one line.
            "to_yaml" if is_flat(&input) => Some(literal(&input, Notation::Json).with_line_end().into()),
            "to_yaml" | "to_nice_yaml" => {
                Some(yaml::write(self.run.sources, &input.to_node(self.run.sources, at)).into())
            }
            "from_yaml_all" => input.text().and_then(|text| {
                let documents =
                    Some(yaml::Yaml::parse(self.run.sources, text, false)).filter(yaml::Yaml::is_whole)?;
                Some(documents.roots().map(|root| Value::of_node(self.run.sources, root)).collect())
            }),
            "from_yaml" | "from_json" => match &input {
                Value::String(text) => yaml::first_root(self.run.sources, text)
                    .map(|root| Value::of_node(self.run.sources, &root)),
                other => Some(other.clone()),
            },
            _ => strings::filter(&input, name, arguments)
                .or_else(|| collections::filter(&input, name, arguments, at))
                .or_else(|| network::filter(&input, name, arguments)),
        };
        Some(or_unknown(result, [&input].into_iter().chain(&arguments.positional), at))
    }

    /// `key | extract(container, further keys)`
    fn extract(&mut self, key: &Value, arguments: &Arguments, at: Span) -> Option<Value> {
        let further = match arguments.positional.get(1) {
            Some(Value::List(keys)) => keys.to_vec(),
            other => other.cloned().into_iter().collect(),
        };
        [key]
            .into_iter()
            .chain(&further)
            .try_fold(arguments.positional.first()?.clone(), |parent, key| self.member(&parent, key, at))
    }

    /// The value at a dotted path.
    fn attribute(&mut self, item: &Value, path: &str, at: Span) -> Option<Value> {
        path.split('.')
            .try_fold(item.clone(), |parent, key| self.member(&parent, &Text::glue(key).into(), at))
    }

    fn map(&mut self, input: &Value, arguments: &Arguments, at: Span) -> Option<Value> {
        let (path, rest) = (arguments.named("attribute").and_then(Value::known), arguments.after(1));
        let mapped = |item: Value| {
            let result = match path {
                _ if self.passed_limit(at).is_some() => return None,
                Some(path) => self.attribute(&item, path, at).or_else(|| arguments.named("default").cloned()),
                None => self.filter(
                    arguments.positional.first()?.known().filter(|name| *name != "map")?,
                    Some(item),
                    &rest,
                    at,
                ),
            };
            Some(result.unwrap_or_else(|| Value::unknown(at, Why::Undefined)))
        };
        collections::members(input)?.into_iter().map(mapped).collect()
    }

    fn select(&mut self, name: &str, input: &Value, arguments: &Arguments, at: Span) -> Option<Value> {
        let has_path = name.ends_with("attr");
        let (test, rest) =
            (arguments.positional.get(usize::from(has_path)), arguments.after(1 + usize::from(has_path)));
        let mut kept = Vec::new();
        for item in collections::members(input)? {
            let subject = if has_path {
                self.attribute(&item, arguments.positional.first()?.known()?, at)
            } else {
                Some(item.clone())
            };
            let holds = match test {
                Some(test) => operators::test(test.known()?, subject.as_ref(), &rest)?,
                None => subject.as_ref().map_or(Some(false), truth)?,
            };
            kept.extend((holds == name.starts_with("select")).then_some(item));
        }
        Some(kept.into_iter().collect())
    }
}

fn default(input: Option<Value>, arguments: &Arguments, at: Span) -> Option<Value> {
    let fallback = arguments.positional.first().cloned().unwrap_or_else(|| Text::default().into());
    let fallback = Some(fallback).filter(|_| !arguments.is_first_undefined);
    match input {
        Some(value) if arguments.get(1, "boolean") == Some(&Value::Bool(true)) => match truth(&value) {
            Some(holds) => {
                if holds {
                    Some(value)
                } else {
                    fallback
                }
            }
            // `lookup('env', …) | default(…, true)`
            None if value.text().is_some_and(|text| text.gaps().all(|(_, why)| why == Why::Input)) => {
                fallback
            }
            None => Some(or_unknown(None, [&value], at)),
        },
        input => input.or(fallback),
    }
}

fn is_flat(value: &Value) -> bool {
    value.children().all(|member| !matches!(member, Value::List(_) | Value::Map(_)))
}
