//! Functions on strings. They cut and join where they can, so that each part keeps its origin.

use std::ops::Range;

use regex::{Captures, Regex, RegexBuilder};

use crate::limits;
use crate::resolve::terraform::values::{self, as_text, object};
use crate::resolve::value::Value;
use crate::source::{GAP, Span, Text, Why};

const PATTERN_BYTES: usize = 1 << 18;
const MOST_PARTS: usize = 10_000;

pub fn call(name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    let [Value::String(first) | Value::Number(first), rest @ ..] = arguments else { return None };
    match (name, rest) {
        ("join", [Value::List(items)]) => join(first, items, at),
        ("split", [text]) => split(first.known().filter(|separator| !separator.is_empty())?, text.text()?),
        ("indent", [text]) => {
            let margin = usize::try_from(arguments[0].integer()?).ok().filter(|margin| *margin < 1000)?;
            replace(text.text()?, "\n", &Text::glue(&format!("\n{:margin$}", "")))
        }
        ("replace", [old, new]) => replace(first, old.known()?, &as_text(new, at)),
        ("regex", [text]) => Some(
            matches(first.known()?, text.text()?)?
                .into_iter()
                .next()
                .unwrap_or(Value::unknown(at, Why::Absent)),
        ),
        ("regexall", [text]) => Some(matches(first.known()?, text.text()?)?.into_iter().collect()),
        ("substr", [start, length]) => {
            Some(first.slice(substring(first.known()?, start.integer()?, length.integer()?)?).into())
        }
        (_, []) => of_one(name, first, at),
        (_, [other]) => of_two(name, first, other.known()?),
        _ => None,
    }
}

fn of_one(name: &str, text: &Text, at: Span) -> Option<Value> {
    let result = match name {
        "length" => return Some(values::count(Some(text).filter(|text| text.is_ascii())?.len(), at)),
        "lower" => text.rewritten(&text.to_lowercase()),
        "upper" => text.rewritten(&text.to_uppercase()),
        "trimspace" => text.part(text.trim()),
        "chomp" => text.part(text.trim_end_matches(['\r', '\n'])),
        "abspath" | "pathexpand" => text.clone(),
        "basename" => {
            text.part(text.known()?.trim_end_matches('/').rsplit('/').next().filter(|name| *name != ".")?)
        }
        _ => return None,
    };
    Some(result.into())
}

fn of_two(name: &str, text: &Text, other: &str) -> Option<Value> {
    let whole = text.known()?;
    let part = match name {
        "startswith" => return Some(Value::Bool(whole.starts_with(other))),
        "endswith" => return Some(Value::Bool(whole.ends_with(other))),
        "strcontains" => return Some(Value::Bool(whole.contains(other))),
        "trim" => whole.trim_matches(|c| other.contains(c)),
        "trimprefix" => whole.strip_prefix(other).unwrap_or(whole),
        "trimsuffix" => whole.strip_suffix(other).unwrap_or(whole),
        _ => return None,
    };
    Some(text.part(part).into())
}

fn join(separator: &Text, items: &[Value], at: Span) -> Option<Value> {
    (separator.weight().saturating_mul(items.len()) <= limits::VALUE_BYTES).then_some(())?;
    let texts: Vec<Text> = items.iter().map(|item| as_text(item, at)).collect();
    Some(Text::join(&texts, separator.known()?).into())
}

/// A gap may hold the separator. A document is cut up all the same, since its gaps are single values.
fn split(separator: &str, text: &Text) -> Option<Value> {
    let can_tell = !text.contains(GAP) || text.trim().contains('\n');
    (can_tell && text.matches(separator).count() < MOST_PARTS)
        .then(|| text.split(separator).map(|part| text.part(part).into()).collect())
}

fn substring(text: &str, start: i64, length: i64) -> Option<Range<usize>> {
    let size = text.is_ascii().then_some(text.len() as i64)?;
    let start = usize::try_from(if start < 0 { size + start } else { start.min(size) }).ok()?;
    let end =
        usize::try_from(length).map_or(text.len(), |length| start.saturating_add(length).min(text.len()));
    Some(start..end)
}

fn pattern(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build().ok()
}

fn replace(text: &Text, old: &str, new: &Text) -> Option<Value> {
    let most = limits::VALUE_BYTES / new.weight().max(1);
    let replacements: Vec<(Range<usize>, Text)> = match old
        .strip_prefix('/')
        .and_then(|old| old.strip_suffix('/'))
    {
        Some(expression) => {
            let is_document = text.trim().contains('\n');
            let groups = new.matches('$').count();
            (is_document || text.known().is_some()).then_some(())?;
            (groups.saturating_mul(text.len()) <= limits::VALUE_BYTES).then_some(())?;
            let replacement = |found: Captures| {
                let (mut expanded, range) = (String::new(), found.get_match().range());
                found.expand(new, &mut expanded);
                (range.clone(), if groups == 0 { new.clone() } else { text.slice(range).derive(&expanded) })
            };
            pattern(expression)?.captures_iter(text).map(replacement).take(most + 1).collect()
        }
        None => {
            text.match_indices(old).map(|(at, _)| (at..at + old.len(), new.clone())).take(most + 1).collect()
        }
    };
    (replacements.len() <= most).then(|| text.spliced(replacements).into())
}

/// Each match is its text, a list of its groups, or a map of its named groups.
fn matches(expression: &str, text: &Text) -> Option<Vec<Value>> {
    let pattern = pattern(expression)?;
    let part =
        |found: Option<regex::Match>| found.map_or(Value::Null, |found| text.slice(found.range()).into());
    let names: Vec<&str> = pattern.capture_names().flatten().collect();
    let value = |found: Captures| match found.len() {
        1 => part(found.get(0)),
        _ if names.is_empty() => found.iter().skip(1).map(part).collect(),
        _ => object(names.iter().map(|name| (Text::glue(name), part(found.name(name))))),
    };
    let most = MOST_PARTS / pattern.captures_len();
    let all: Vec<Value> = pattern.captures_iter(text.known()?).map(value).take(most).collect();
    (all.len() < most).then_some(all)
}
