//! Regular expressions, and the methods of strings that search.

use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::value::Value;
use super::{Invocation, Outcome, Ruby, Stop, lists};
use crate::limits;
use crate::source::{Span, Text, Why};

const COMPILED_BYTES: usize = 1 << 20;
const STEPS_TO_COMPILE: usize = 500;

fn groups(regex: &Regex, found: &Captures, subject: &Text) -> Value {
    let value = |group: Option<regex::Match>| {
        group.map_or(Value::Nil, |own| Value::String(subject.slice(own.range())))
    };
    let names = regex.capture_names().map(|name| name.map(str::to_owned));
    Value::Match(Rc::new(names.zip(found.iter().map(value)).collect()))
}

/// A replacement with its `\1` and the like filled in.
fn expanded(replacement: &Text, found: &Captures, subject: &Text) -> Option<Text> {
    let reference = |(at, _): (usize, &str)| {
        let group = found.get(replacement[at + 1..].chars().next()?.to_digit(10)? as usize);
        Some((at..at + 2, group.map(|group| subject.slice(group.range())).unwrap_or_default()))
    };
    let references: Vec<_> =
        replacement.match_indices('\\').take(limits::DEPTH).map(reference).collect::<Option<_>>()?;
    (references.len() < limits::DEPTH).then(|| replacement.spliced(references))
}

impl Ruby<'_, '_> {
    pub(super) fn regex(&mut self, pattern: &Text, flags: &str, at: Span) -> Outcome<Rc<Regex>> {
        let written = pattern.known().ok_or_else(|| Stop::Unknown(pattern.derive("")))?;
        let pattern = format!("(?{flags}){written}");
        if !self.regexes.contains_key(&pattern) {
            self.afford(STEPS_TO_COMPILE, at)?;
            // The `regex` crate accepts these, and means something else by them.
            let differs = ["\\<", "\\>", "++", "*+", "?+", "(?m"].iter().any(|form| written.contains(form));
            let regex =
                RegexBuilder::new(&pattern).size_limit(COMPILED_BYTES).build().ok().filter(|_| !differs);
            self.regexes.insert(pattern.clone(), regex.map(Rc::new));
        }
        self.regexes[&pattern].clone().ok_or_else(|| Stop::Unknown(Text::unknown(at, Why::Unsupported)))
    }

    pub(super) fn pattern_method(&mut self, own: &Value, call: Invocation) -> Outcome {
        match (own, call.name, call.arguments) {
            (Value::Regex(_), "match" | "match?" | "=~" | "===", [subject]) => {
                let name = if call.name == "===" { "=~" } else { call.name };
                self.send(subject, Invocation { name, arguments: std::slice::from_ref(own), ..call })
            }
            (Value::Match(groups), "[]", [Value::Integer(index)]) => {
                Ok(lists::position(*index, groups.len()).map_or(Value::Nil, |index| groups[index].1.clone()))
            }
            (Value::Match(groups), "[]", [name]) if name.known().is_some() => call.need(
                groups.iter().find(|(own, _)| own.as_deref() == name.known()).map(|(_, value)| value.clone()),
            ),
            (Value::Match(groups), "captures", []) => {
                Ok(self.list(groups[1..].iter().map(|(_, value)| value.clone())))
            }
            _ => Err(call.unsupported()),
        }
    }

    pub(super) fn search(&mut self, own: &Text, call: Invocation) -> Outcome {
        let (regex, rest) = match (call.name, call.arguments) {
            ("split", all) if all.len() < 2 && all.iter().all(|separator| separator.known() == Some(" ")) => {
                return self.pieces(own, &own.split_ascii_whitespace().collect::<Vec<_>>(), call);
            }
            (_, [Value::Regex(regex), rest @ ..]) => (regex.clone(), rest),
            ("match" | "match?", [Value::String(pattern)]) => (self.regex(pattern, "m", call.at)?, &[][..]),
            (_, [Value::String(plain), rest @ ..]) => {
                (self.regex(&plain.derive(&regex::escape(plain)), "m", call.at)?, rest)
            }
            _ => return Err(call.unsupported()),
        };
        let first = regex.captures(own);
        let matched = first.as_ref().map_or(Value::Nil, |found| groups(&regex, found, own));
        if ["match", "=~", "[]"].contains(&call.name) {
            self.set_variable("$~", matched.clone());
        }
        Ok(match (call.name, rest, call.block) {
            ("match", [], None) => matched,
            ("match?", [], None) => Value::Bool(first.is_some()),
            ("!~", [], None) => Value::Bool(first.is_none()),
            ("=~", [], None) => {
                first.map_or(Value::Nil, |found| Value::Integer(found.get_match().start() as i64))
            }
            ("[]", _, None) if first.is_none() => Value::Nil,
            ("[]", [], None) => Value::String(matched.text(call.at)),
            ("[]", group, None) => self.pattern_method(&matched, Invocation { arguments: group, ..call })?,
            ("scan", [], None) if regex.captures_len() == 1 => {
                self.pieces(own, &regex.find_iter(own).map(|found| found.as_str()).collect::<Vec<_>>(), call)?
            }
            ("split", limit, None) if regex.captures_len() == 1 && !regex.is_match("") => {
                self.pieces(own, &call.need(split(own, &regex, limit))?, call)?
            }
            ("sub" | "gsub", ..) => self.substitute(own, &regex, rest, call)?,
            _ => return Err(call.unsupported()),
        })
    }

    fn substitute(&mut self, own: &Text, regex: &Regex, rest: &[Value], call: Invocation) -> Outcome {
        let mut replacements = Vec::new();
        for found in regex.captures_iter(own).take(if call.name == "sub" { 1 } else { usize::MAX }) {
            let range = found.get_match().range();
            let replacement = match (rest, call.block) {
                ([Value::String(replacement)], None) => call.need(expanded(replacement, &found, own))?,
                ([], Some(block)) => {
                    self.set_variable("$~", groups(regex, &found, own));
                    self.call_block(block, &[Value::String(own.slice(range.clone()))], call.at)?.text(call.at)
                }
                _ => return Err(call.unsupported()),
            };
            // After a match, Ruby also finds an empty one at the same place, and the `regex` crate does not.
            call.need((call.name == "sub" || range.is_empty() || !regex.is_match("")).then_some(()))?;
            self.afford(1 + replacement.weight() / 256, call.at)?;
            replacements.push((range, replacement));
        }
        Ok(self.string(own.spliced(replacements), call.at))
    }
}

fn split<'t>(text: &'t str, separator: &Regex, limit: &[Value]) -> Option<Vec<&'t str>> {
    match limit {
        _ if text.is_empty() => Some(Vec::new()),
        [] => {
            let mut parts: Vec<&str> = separator.split(text).collect();
            parts.truncate(parts.iter().rposition(|part| !part.is_empty()).map_or(0, |last| last + 1));
            Some(parts)
        }
        _ if separator.as_str() == "(?m) " => None,
        [Value::Integer(most @ 1..)] => Some(separator.splitn(text, *most as usize).collect()),
        _ => None,
    }
}
