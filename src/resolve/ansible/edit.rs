//! `replace`, `lineinfile` and `blockinfile`.

use std::ops::Range;
use std::path::Path;

use regex::{Captures, Regex, RegexBuilder};

use super::task::{self, Module};
use crate::limits;
use crate::resolve::disk;
use crate::resolve::run::Run;
use crate::resolve::sed;
use crate::resolve::shell::has_keyword;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};
use crate::syntax::range_of;

pub fn apply(run: &mut Run, folder: &Path, module: Module, arguments: &Value, at: Span) -> Option<()> {
    let path = task::text(arguments, &["path", "dest", "destfile", "name"])?;
    let added = task::text(arguments, &["line", "value", "block", "content"])
        .filter(|_| !task::is_removal(arguments));
    if run.locate(folder, path).is_none() {
        let added = added.filter(|added| has_keyword(added) && !task::is_on(arguments, "backrefs"))?;
        run.append(disk::path_in(folder, path), &as_lines(added).into());
        return Some(());
    }
    run.edit(folder, path, |run, file| {
        let edited = match module {
            _ if file.text.is_gap() || !run.spend(file.text.len() / 512, || at) => None,
            Module::Replace => replace(&file.text, arguments),
            Module::Lineinfile => set_line(&file.text, arguments, added),
            _ => insert(&file.text, arguments, added),
        };
        let script =
            Text::join(["regexp", "replace"].iter().filter_map(|name| arguments.get(name)?.text()), " ");
        match edited {
            Some(text) => sed::edited(file, text, &script, at),
            None => file.lost(at, Why::Edit),
        }
    });
    Some(())
}

/// `None` for what only Python's expressions have, such as a look-behind.
fn expression(pattern: &Text) -> Option<Regex> {
    let pattern = pattern.known()?.replace("\\<", "<").replace("\\>", ">").replace("\\Z", "\\z");
    RegexBuilder::new(&pattern).multi_line(true).crlf(true).build().ok()
}

fn as_lines(text: &Text) -> Text {
    text.part(text.trim_end_matches('\n')).with_line_end()
}

fn replace(text: &Text, arguments: &Value) -> Option<Text> {
    let pattern = expression(task::text(arguments, &["regexp"])?)?;
    let mut section = 0..text.len();
    for bound in ["after", "before"] {
        let Some(written) = task::text(arguments, &[bound]) else { continue };
        match expression(written)?.find_at(text, section.start) {
            Some(found) if bound == "after" => section.start = found.end(),
            Some(found) => section.end = found.start(),
            // Our copy of an upstream file has only some of its lines.
            None => return (!text.is_stock()).then(|| text.clone()),
        }
    }
    let (inside, replacement) =
        (text.slice(section.clone()), task::text(arguments, &["replace"]).cloned().unwrap_or_default());
    let (mut changes, mut weight) = (Vec::new(), 0);
    for groups in pattern.captures_iter(&inside) {
        let new = expanded(&replacement, &inside, &groups)?;
        weight += new.weight();
        (weight <= limits::VALUE_BYTES).then_some(())?;
        changes.push((groups.get_match().range(), new));
    }
    Some(text.spliced([(section, inside.spliced(changes))]))
}

/// A replacement with its groups and escapes filled in.
fn expanded(replacement: &Text, subject: &Text, groups: &Captures) -> Option<Text> {
    let target = subject.slice(groups.get_match().range()).place();
    let (mut result, mut rest) = (Text::default(), replacement.as_str());
    while let Some((literal, escape)) = rest.split_once('\\') {
        result.push(&replacement.part(literal).used_at(target));
        let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit).count();
        let reference = match escape.strip_prefix("g<") {
            Some(named) => Some(named.split_once('>')?),
            None => (digits > 0).then(|| escape.split_at(digits)),
        };
        if let Some((name, after)) = reference {
            let number = name.parse::<usize>().ok();
            number.is_none_or(|number| number < groups.len()).then_some(())?;
            let group = number.map_or_else(|| groups.name(name), |number| groups.get(number));
            group.into_iter().for_each(|group| result.push(&subject.slice(group.range())));
            rest = after;
            continue;
        }
        let known = [("n", "\n"), ("t", "\t"), ("\\", "\\")]
            .into_iter()
            .find(|(letter, _)| escape.starts_with(letter));
        result.push_glue(known.map_or("\\", |(_, character)| character));
        rest = &escape[usize::from(known.is_some())..];
    }
    result.push(&replacement.part(rest).used_at(target));
    Some(result)
}

/// Each line's range, with its line end.
fn lines(text: &Text) -> impl DoubleEndedIterator<Item = (Range<usize>, &str)> {
    text.split_inclusive('\n').map(|line| (range_of(text, line), line))
}

/// The line that an edit takes among those that match.
fn chosen<'t>(text: &'t Text, arguments: &Value, pattern: &Regex) -> Option<(Range<usize>, &'t str)> {
    let mut matching = lines(text).filter(|(_, line)| pattern.is_match(line.trim_end_matches(['\r', '\n'])));
    if task::is_on(arguments, "firstmatch") { matching.next() } else { matching.next_back() }
}

fn set_line(text: &Text, arguments: &Value, line: Option<&Text>) -> Option<Text> {
    let literal =
        |text: &Text, form: fn(String) -> String| Regex::new(&form(regex::escape(text.known()?))).ok();
    let pattern =
        match (task::text(arguments, &["regexp", "regex"]), task::text(arguments, &["search_string"])) {
            (Some(pattern), _) => expression(pattern)?,
            (_, Some(string)) => literal(string, |string| string)?,
            _ if line.is_some_and(|line| line.known().is_none()) => return insert(text, arguments, line),
            _ => literal(task::text(arguments, &["line"])?, |line| format!("^{line}$"))?,
        };
    let Some(line) = line else {
        let removed = lines(text).filter(|(_, line)| pattern.is_match(line.trim_end_matches(['\r', '\n'])));
        return Some(text.spliced(removed.map(|(range, _)| (range, Text::glue("")))));
    };
    let has_groups = task::is_on(arguments, "backrefs");
    match chosen(text, arguments, &pattern) {
        Some((range, old)) => {
            let old = text.part(old.trim_end_matches(['\r', '\n']));
            let new = if has_groups {
                expanded(line, &old, &pattern.captures(&old)?)?
            } else {
                line.clone().used_at(old.place())
            };
            Some(text.spliced([(range, as_lines(&new))]))
        }
        None if has_groups || text.lines().any(|own| own == line.as_str()) => Some(text.clone()),
        None => insert(text, arguments, Some(line)),
    }
}

fn insert(text: &Text, arguments: &Value, added: Option<&Text>) -> Option<Text> {
    let Some(added) = added else { return Some(text.clone()) };
    let found = match (task::text(arguments, &["insertbefore"]), task::text(arguments, &["insertafter"])) {
        (Some(before), _) if before.as_str() == "BOF" => Some(0),
        (Some(before), _) => chosen(text, arguments, &expression(before)?).map(|(line, _)| line.start),
        (_, Some(after)) if after.as_str() != "EOF" => {
            chosen(text, arguments, &expression(after)?).map(|(line, _)| line.end)
        }
        _ => None,
    };
    let at = found.or((!text.is_stock()).then_some(text.len()))?;
    let line_end = Text::glue(if at == 0 || text[..at].ends_with('\n') { "" } else { "\n" });
    Some(text.spliced([(at..at, Text::join([&line_end, &as_lines(added)], ""))]))
}
