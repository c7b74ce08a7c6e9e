//! `format` and `formatlist`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use super::encoding::json_string;
use crate::limits;
use crate::resolve::terraform::values::as_text;
use crate::resolve::value::Value;
use crate::source::{Span, Text};
use crate::syntax::regex;

static VERB: LazyLock<Regex> =
    LazyLock::new(|| regex(r"%(?<flag>[-0]?)(?<width>[0-9]{0,2})(?:\[(?<index>[0-9]+)\])?(?<verb>.)"));

pub fn call(name: &str, arguments: &[Value], at: Span) -> Option<Value> {
    let [Value::String(layout), rest @ ..] = arguments else { return None };
    match name {
        "format" => format(layout, rest, at, &mut 0),
        "formatlist" if !rest.iter().any(|argument| matches!(argument, Value::Unknown(_))) => {
            let lengths =
                rest.iter().filter(|own| matches!(own, Value::List(_))).map(|list| list.items().len());
            let rows = lengths.dedup().at_most_one().ok()?.unwrap_or(1);
            let row =
                |row: usize| rest.iter().map(|own| own.items().get(row).unwrap_or(own).clone()).collect_vec();
            let mut bytes = 0;
            (0..rows).map(|position| format(layout, &row(position), at, &mut bytes)).collect()
        }
        _ => None,
    }
}

/// `bytes` counts all that one call makes.
fn format(layout: &Text, arguments: &[Value], at: Span, bytes: &mut usize) -> Option<Value> {
    let (mut next, mut replacements) = (0, Vec::new());
    *bytes += layout.len();
    for verb in VERB.captures_iter(layout) {
        let text = if &verb[0] == "%%" {
            Text::glue("%")
        } else {
            next = verb.name("index").map_or(Some(next + 1), |index| index.as_str().parse::<usize>().ok())?;
            formatted(&verb, arguments.get(next.checked_sub(1)?)?, at)?
        };
        *bytes += text.weight();
        (*bytes <= limits::VALUE_BYTES).then_some(())?;
        replacements.push((verb.get_match().range(), text));
    }
    (*bytes <= limits::VALUE_BYTES).then(|| layout.spliced(replacements).into())
}

fn formatted(verb: &Captures, argument: &Value, at: Span) -> Option<Text> {
    let own = as_text(argument, at);
    let natural = || u64::try_from(argument.integer()?).ok();
    let text = match &verb["verb"] {
        "s" | "v" | "t" => own,
        "d" | "x" if own.known().is_none() => own,
        "q" => json_string(&own),
        "d" => own.derive(&natural()?.to_string()),
        "x" => own.derive(&format!("{:x}", natural()?)),
        _ => return None,
    };
    let missing = verb["width"].parse().unwrap_or(0usize).saturating_sub(text.chars().count());
    let padding = Text::glue(&if &verb["flag"] == "0" { "0" } else { " " }.repeat(missing));
    Some(match &verb["flag"] {
        _ if missing == 0 || text.known().is_none() => text,
        "-" => Text::join([&text, &padding], ""),
        _ => Text::join([&padding, &text], ""),
    })
}
