//! Ansible's INI inventories, its host ranges and its `key=value` words.

use std::ops::Range;

/// Every string is a slice of the file's text.
#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    /// A header, which declares its group.
    Group(&'a str),
    Host {
        group: Option<&'a str>,
        pattern: &'a str,
        variables: Vec<(&'a str, &'a str)>,
    },
    Child {
        group: &'a str,
        child: &'a str,
    },
    Variable {
        group: &'a str,
        name: &'a str,
        value: &'a str,
    },
    /// Ansible refuses a file with such a line.
    Invalid,
}

#[derive(Clone, Copy)]
enum Section<'a> {
    Hosts(Option<&'a str>),
    Children(&'a str),
    Variables(&'a str),
}

pub fn parse(text: &str) -> Vec<Line<'_>> {
    let mut section = Section::Hosts(None);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    let parse_line = |line| match header(line) {
        Some((group, next)) => {
            section = next;
            Line::Group(group)
        }
        None => entry(section, line).unwrap_or(Line::Invalid),
    };
    lines.map(parse_line).collect()
}

fn header(line: &str) -> Option<(&str, Section<'_>)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    if !(rest.is_empty() || rest.trim_start().starts_with('#')) || inside.contains(char::is_whitespace) {
        return None;
    }
    match inside.split_once(':') {
        None => Some((inside, Section::Hosts(Some(inside)))),
        Some((group, "children")) => Some((group, Section::Children(group))),
        Some((group, "vars")) => Some((group, Section::Variables(group))),
        Some(_) => None,
    }
}

fn entry<'a>(section: Section<'a>, line: &'a str) -> Option<Line<'a>> {
    let mut words = words(line).into_iter().take_while(|word| !word.starts_with('#'));
    Some(match section {
        Section::Variables(group) => {
            let (name, value) = line.split_once('=')?;
            Line::Variable { group, name: name.trim(), value: value.trim() }
        }
        Section::Children(group) => Line::Child { group, child: words.next()? },
        Section::Hosts(group) => {
            let pattern = words.next().filter(|word| !word.contains('=') && !word.ends_with(':'))?;
            Line::Host { group, pattern, variables: words.map(assignment).collect::<Option<_>>()? }
        }
    })
}

/// The name and the value of `name=value`, without the value's quotes.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=').filter(|(name, _)| super::is_name(name))?;
    Some((name, unquoted(value).unwrap_or(value)))
}

pub fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// Splits at the blanks that are outside quotes and outside Jinja's tags.
pub fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut quote, mut depth) = (Vec::new(), 0, None, 0usize);
    for (at, character) in text.char_indices() {
        let starts_with = |marks: [&str; 2]| marks.iter().any(|mark| text[at..].starts_with(mark));
        match character {
            _ if starts_with(["{{", "{%"]) => depth += 1,
            _ if starts_with(["}}", "%}"]) => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ if quote.is_none() && character.is_whitespace() => {
                words.push(&text[start..at]);
                start = at + character.len_utf8();
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// A host's pattern without the SSH port after it.
pub fn without_port(pattern: &str) -> &str {
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let Some((host, _)) = pattern.rsplit_once(':').filter(|(_, port)| is_port(port)) else { return pattern };
    match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(address) if address.parse::<std::net::Ipv6Addr>().is_ok() => address,
        _ if host.contains(':') && !host.contains('[') => pattern,
        _ => host,
    }
}

/// The names that `web[01:03]` stands for. `None` if a range is malformed, or they are more than `most`.
pub fn expand(pattern: &str, most: usize) -> Option<Vec<String>> {
    const LONGEST_NAME: usize = 253;
    let (mut names, mut rest) = (vec![String::new()], Some(pattern).filter(|own| own.len() <= LONGEST_NAME)?);
    while let Some((head, tail)) = rest.split_once('[') {
        let (range, tail) = tail.split_once(']')?;
        let steps = steps(range, most / names.len().max(1))?;
        names =
            itertools::iproduct!(&names, &steps).map(|(name, step)| format!("{name}{head}{step}")).collect();
        rest = tail;
    }
    (names.len() <= most).then(|| names.into_iter().map(|name| name + rest).collect())
}

fn steps(range: &str, most: usize) -> Option<Vec<String>> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let (first, rest) = range.split_once(':')?;
    let (last, stride) = rest.split_once(':').unwrap_or((rest, "1"));
    let stride = stride.parse::<usize>().ok().filter(|stride| *stride > 0)?;
    let indices = |range: Range<usize>| Some(range.step_by(stride)).filter(|steps| steps.len() <= most);
    let letter = |end: &str| LETTERS.find(end).filter(|_| end.len() == 1);
    if let Some((first, last)) = letter(first).zip(letter(last)) {
        return Some(indices(first..last + 1)?.map(|index| LETTERS[index..=index].to_owned()).collect());
    }
    let width = if first.starts_with('0') { first.len() } else { 0 };
    let first = if first.is_empty() { 0 } else { first.parse().ok()? };
    let end = last.parse::<usize>().ok()?.checked_add(1)?;
    Some(indices(first..end)?.map(|number| format!("{number:0width$}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_include_both_ends() {
        let names = |pattern| expand(without_port(pattern), 100).map(|names| names.join(" "));
        assert_eq!(names("n[08:10]:2222").unwrap(), "n08 n09 n10");
        assert_eq!(names("10.0.0.[8:12:2]").unwrap(), "10.0.0.8 10.0.0.10 10.0.0.12");
        assert_eq!(names("[a:b][:1]").unwrap(), "a0 a1 b0 b1");
        assert_eq!(names("[2001:db8::1]:22").unwrap(), "2001:db8::1");
        assert_eq!(names("2001:db8::1").unwrap(), "2001:db8::1");
        assert_eq!(names("n[0:99][0:99]"), None);
    }
}
