//! The methods of strings.

use std::sync::LazyLock;

use regex::Regex;

use super::value::Value;
use super::{Invocation, Outcome, Ruby, Stop, lists};
use crate::limits;
use crate::source::{Text, Why};
use crate::syntax::regex;

static LEADING_NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*([-+]?[0-9]+(?:_[0-9]+)*)"));
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| regex(r"%(?:\{(\w+)\}|(0?)([0-9]{0,2})(.?))"));

impl Ruby<'_, '_> {
    pub(super) fn string_method(&mut self, own: &Text, call: Invocation) -> Outcome {
        self.afford(own.len() / 256, call.at)?;
        let text = match (call.name, call.arguments) {
            ("+", [other @ (Value::String(_) | Value::Unknown(_) | Value::Unset(_))]) => {
                Text::join([own, &other.text(call.at)], "")
            }
            ("+@" | "-@", []) => own.clone(),
            ("strip", []) => own.part(own.trim_ascii()),
            ("lstrip", []) => own.part(own.trim_ascii_start()),
            ("rstrip", []) => own.part(own.trim_ascii_end()),
            ("chomp", []) => {
                let line = own.strip_suffix('\n').unwrap_or(own);
                own.part(line.strip_suffix('\r').unwrap_or(line))
            }
            _ if own.known().is_none() => return Err(Stop::Unknown(own.derive(""))),
            ("%", [list @ Value::List(_)]) => formatted(own, &self.items(list, call.at)?, &[], call)?,
            ("%", [hash @ Value::Hash(_)]) => formatted(own, &[], &self.entries(hash, call.at)?, call)?,
            ("%", values) => formatted(own, values, &[], call)?,
            ("*", [Value::Integer(count @ 0..)]) => match own.weight().saturating_mul(*count as usize) {
                ..limits::VALUE_BYTES => own.derive(&own.repeat(*count as usize)),
                _ => Text::unknown(call.at, Why::Limit("a value's length")),
            },
            ("lines" | "each_line", []) => {
                let lines = self.list(own.split_inclusive('\n').map(|line| Value::String(own.part(line))));
                return self.list_method(&lines, Invocation { name: "each", ..call });
            }
            ("split" | "sub" | "gsub" | "scan" | "match" | "match?" | "=~" | "!~", _)
            | ("[]", [Value::Regex(_), ..]) => return self.search(own, call),
            _ => return call.need(cut(own, call).map(Value::String).or_else(|| question(own, call))),
        };
        Ok(self.string(text, call.at))
    }

    pub(super) fn pieces(&mut self, own: &Text, parts: &[&str], call: Invocation) -> Outcome {
        self.afford(parts.len() / 4, call.at)?;
        Ok(self.list(parts.iter().map(|part| Value::String(own.part(part)))))
    }
}

/// The methods that give another string.
fn cut(own: &Text, call: Invocation) -> Option<Text> {
    let argument = || call.arguments.first()?.known().filter(|_| call.arguments.len() == 1);
    own.is_ascii().then_some(())?;
    Some(match (call.name, call.arguments) {
        ("downcase", []) => own.derive(&own.to_lowercase()),
        ("upcase", []) => own.derive(&own.to_uppercase()),
        ("chop", []) if !own.ends_with("\r\n") => own.slice(0..own.len().saturating_sub(1)),
        ("chomp" | "delete_suffix", _) => own.part(own.strip_suffix(argument()?).unwrap_or(own)),
        ("delete_prefix", _) => own.part(own.strip_prefix(argument()?).unwrap_or(own)),
        ("[]" | "slice", [Value::Integer(index)]) => {
            lists::position(*index, own.len()).map(|at| own.slice(at..at + 1))?
        }
        ("[]" | "slice", range) => own.slice(lists::picked(range, own.len())?),
        ("tr", [from, to]) if from.known()?.len() == 1 && to.known()?.len() <= 1 => {
            own.derive(&own.replace(from.known()?, to.known()?))
        }
        ("rjust", [Value::Integer(width @ 0..100), pad]) if pad.known()?.len() == 1 => {
            let padding = pad.known()?.repeat((*width as usize).saturating_sub(own.len()));
            Text::join([&own.derive(&padding), own], "")
        }
        _ => return None,
    })
}

/// The methods that give a number or a truth.
fn question(own: &Text, call: Invocation) -> Option<Value> {
    let arguments: Vec<&str> = call.arguments.iter().map(Value::known).collect::<Option<_>>()?;
    Some(match (call.name, arguments.as_slice()) {
        ("to_i", []) => Value::Integer(
            LEADING_NUMBER.captures(own).map_or(Ok(0), |found| found[1].replace('_', "").parse()).ok()?,
        ),
        ("length" | "size", []) => Value::Integer(own.chars().count() as i64),
        ("empty?", []) => Value::Bool(own.is_empty()),
        ("include?", [part]) => Value::Bool(own.contains(part)),
        ("start_with?", starts) => Value::Bool(starts.iter().any(|start| own.starts_with(start))),
        ("end_with?", ends) => Value::Bool(ends.iter().any(|end| own.ends_with(end))),
        _ => return None,
    })
}

/// `format`, with `%s`, `%d`, `%x` and `%{name}`.
pub(super) fn formatted(
    template: &Text,
    values: &[Value],
    named: &[(Value, Value)],
    call: Invocation,
) -> Outcome<Text> {
    let mut values = values.iter();
    let mut fill = |found: &regex::Captures| {
        if let Some(name) = found.get(1) {
            return Some(named.iter().find(|(key, _)| key.known() == Some(name.as_str()))?.1.text(call.at));
        }
        let width = found[3].parse().unwrap_or(0);
        let digits = match (&found[4], &found[2]) {
            ("%", _) => "%".to_owned(),
            ("s", _) if width == 0 => return Some(values.next()?.text(call.at)),
            (letter, padding) => match (letter, padding, values.next()?) {
                (_, _, Value::Unknown(gap) | Value::Unset(gap)) => return Some(gap.clone()),
                ("d" | "i", "0", Value::Integer(number)) => format!("{number:0width$}"),
                ("d" | "i", _, Value::Integer(number)) => format!("{number:width$}"),
                ("x", "0", Value::Integer(number @ 0..)) => format!("{number:0width$x}"),
                ("x", _, Value::Integer(number @ 0..)) => format!("{number:width$x}"),
                _ => return None,
            },
        };
        Some(Text::computed(&digits, call.at))
    };
    let mut room = limits::VALUE_BYTES;
    let filled = DIRECTIVE.captures_iter(template).map(|found| {
        let text = fill(&found)?;
        room = room.checked_sub(text.weight())?;
        Some((found.get_match().range(), text))
    });
    Ok(template.spliced(call.need(filled.collect::<Option<Vec<_>>>())?))
}
