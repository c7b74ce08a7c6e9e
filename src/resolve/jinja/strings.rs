//! Filters and methods on strings. `None` is one that is not modelled, or a result that cannot be told.

use regex::{Regex, RegexBuilder};

use super::filters::Arguments;
use super::printed;
use crate::resolve::value::Value;
use crate::source::Text;

const MOST_REPLACEMENTS: usize = 256;

/// Python's patterns are the `regex` crate's, but for look-around and back-references, which give `None`.
pub fn regex(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).size_limit(1 << 20).build().ok()
}

/// A string in a template file. Python leaves an escape that it does not know as it is.
pub fn unescaped(text: &Text) -> Text {
    text.with_escapes(|escape| match &escape[1..] {
        "n" => Some(Text::glue("\n")),
        "t" => Some(Text::glue("\t")),
        same @ ("\\" | "'" | "\"") => Some(Text::glue(same)),
        _ => None,
    })
}

/// `"%s:%d" % values`
pub fn formatted(format: &Text, values: &[Value]) -> Option<Value> {
    let marks: Vec<usize> = format.match_indices('%').map(|(at, _)| at).collect();
    let is_plain =
        marks.len() == values.len() && marks.iter().all(|at| format[at + 1..].starts_with(['s', 'd']));
    is_plain.then(|| {
        format.spliced(marks.iter().zip(values).map(|(at, value)| (*at..at + 2, printed(value)))).into()
    })
}

pub fn method(receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
    let Value::String(text) = receiver else { return None };
    let first = arguments.positional.first();
    Some(match name {
        "startswith" => Value::Bool(text.known()?.starts_with(first?.known()?)),
        "endswith" => Value::Bool(text.known()?.ends_with(first?.known()?)),
        "strip" | "lstrip" | "rstrip" => {
            let set = first.map_or(Some(" \t\r\n"), Value::known)?;
            let kept =
                if name == "rstrip" { text.as_str() } else { text.trim_start_matches(|c| set.contains(c)) };
            text.part(if name == "lstrip" { kept } else { kept.trim_end_matches(|c| set.contains(c)) }).into()
        }
        "rsplit" => {
            let parts =
                text.known()?.rsplitn(most_parts(arguments)?, first?.known().filter(|own| !own.is_empty())?);
            parts.map(|part| text.part(part).into()).collect::<Vec<Value>>().into_iter().rev().collect()
        }
        "splitlines" => text.known()?.lines().map(|line| Value::from(text.part(line))).collect(),
        "join" if matches!(first?, Value::List(_)) => joined(first?.items(), text)?,
        "format"
            if text.matches("{}").count() == arguments.positional.len()
                && text.matches('{').count() == arguments.positional.len() =>
        {
            let marks = text.match_indices("{}").zip(&arguments.positional);
            text.spliced(marks.map(|((at, _), value)| (at..at + 2, printed(value)))).into()
        }
        "split" | "lower" | "upper" | "replace" => filter(receiver, name, arguments)?,
        _ => return None,
    })
}

fn most_parts(arguments: &Arguments) -> Option<usize> {
    arguments
        .get(1, "maxsplit")
        .map_or(Some(usize::MAX), |most| usize::try_from(most.integer()?).ok()?.checked_add(1))
}

pub fn joined(items: &[Value], separator: &str) -> Option<Value> {
    let is_bounded = items.len().saturating_mul(separator.len()) <= crate::limits::VALUE_BYTES;
    is_bounded.then(|| Text::join(&items.iter().map(printed).collect::<Vec<_>>(), separator).into())
}

pub fn filter(input: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
    let (text, first) = (&printed(input), arguments.positional.first());

    Some(match name {
        "string" => text.clone().into(),
        "lower" => text.rewritten(&text.to_lowercase()).into(),
        "upper" => text.rewritten(&text.to_uppercase()).into(),
        "trim" => text.part(text.trim()).into(),
        "quote" if text.contains([' ', '\'', '"', '$', ';']) => crate::resolve::shell::quoted(text).into(),
        "quote" => text.clone().into(),
        "bool" => Value::Bool(["true", "yes", "on", "1"].contains(&text.known()?.to_lowercase().as_str())),
        "int" => Value::Number(text.rewritten(&input.integer()?.to_string())),
        "basename" => text.part(text.known()?.rsplit('/').next()?).into(),
        "realpath" | "normpath" if text.starts_with('/') => {
            text.rewritten(&crate::source::normalised(text.known()?.as_ref()).to_string_lossy()).into()
        }
        "dirname" => text.slice(0..text.known()?.rfind('/').filter(|at| *at > 0)?).into(),
        "format" => formatted(text, &arguments.positional)?,
        "split" => match first {
            Some(separator) => {
                let parts = text
                    .known()?
                    .splitn(most_parts(arguments)?, separator.known().filter(|own| !own.is_empty())?);
                parts.map(|part| Value::from(text.part(part))).collect()
            }
            None => text.known()?.split_whitespace().map(|part| Value::from(text.part(part))).collect(),
        },
        "replace" if arguments.positional.len() == 2 => {
            let (old, new) =
                (first?.known().filter(|old| !old.is_empty())?, printed(&arguments.positional[1]));
            (text.matches(old).count() <= MOST_REPLACEMENTS).then_some(())?;
            text.spliced(text.match_indices(old).map(|(at, _)| (at..at + old.len(), new.clone()))).into()
        }
        "indent" => {
            let width = usize::try_from(arguments.get(0, "width").map_or(Some(4), Value::integer)?)
                .ok()
                .filter(|width| *width < 100)?;
            let indents_first =
                arguments.get(1, "first").or(arguments.named("indentfirst")) == Some(&Value::Bool(true));
            let lines = text
                .lines()
                .filter(|line| !line.is_empty())
                .map(|line| text.offset_of(line))
                .filter(|at| *at > 0 || indents_first);
            text.spliced(lines.map(|at| (at..at, Text::glue(&" ".repeat(width))))).into()
        }
        "regex_replace" if arguments.named.is_empty() => {
            replaced(text, first?.known()?, &arguments.positional.get(1).map(printed).unwrap_or_default())?
                .into()
        }
        "regex_search" if arguments.named.is_empty() && arguments.positional.len() == 1 => {
            regex(first?.known()?)?
                .find(text.known()?)
                .map_or(Value::Null, |found| text.slice(found.range()).into())
        }
        _ => return None,
    })
}

fn replaced(text: &Text, pattern: &str, replacement: &Text) -> Option<Text> {
    let pattern = regex(pattern)?;
    let expanded = |groups: regex::Captures| {
        let group = |(at, _): (usize, &str)| {
            let number = replacement[at + 1..].chars().next()?.to_digit(10)? as usize;
            Some((at..at + 2, groups.get(number).map(|group| text.slice(group.range())).unwrap_or_default()))
        };
        let references: Option<Vec<_>> = replacement.match_indices('\\').map(group).collect();
        Some((groups.get_match().range(), replacement.spliced(references?)))
    };
    let found: Vec<_> =
        pattern.captures_iter(text.known()?).take(MOST_REPLACEMENTS).map(expanded).collect::<Option<_>>()?;
    // Python also replaces the empty match after one that reaches the end, as `(.*)` has.
    let has_empty_tail = found.last().is_some_and(|(range, _)| !range.is_empty() && range.end == text.len())
        && pattern.is_match_at(text, text.len());
    (found.len() < MOST_REPLACEMENTS && !has_empty_tail).then(|| text.spliced(found))
}
