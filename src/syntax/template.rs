//! Finds the expressions and statements of a template, whatever its dialect.

use std::ops::Range;

use super::{group_length, name_length};

/// The opening and closing of each dialect's tags, and whether they yield text.
const TAGS: [(&str, &str, bool); 8] = [
    ("{{", "}}", true),
    ("{%", "%}", false),
    ("{#", "#}", false),
    ("%{", "}", false),
    ("<%=", "%>", true),
    ("<%", "%>", false),
    ("#{", "}", true),
    ("${", "}", true),
];
/// Pairs that fence a bare name, for `sed` and the like to replace.
const FENCES: [(&str, &str); 7] =
    [("@@", "@@"), ("@", "@"), ("%%", "%%"), ("%", "%"), ("__", "__"), ("[[", "]]"), ("((", "))")];
/// An opening whose closing is further off than this is ordinary text.
const LONGEST_TAG: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Dollars {
    /// `$NAME`, `${…}` and `$(…)` are expressions too.
    AreExpressions,
    /// They belong to the scripts in the text.
    AreText,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It yields text.
    Expression,
    /// It opens a loop or a condition.
    Opening,
    Closing,
    /// An `else`, an assignment or a comment.
    Silent,
}

#[derive(Debug, PartialEq)]
pub struct Tag {
    pub range: Range<usize>,
    pub role: Role,
}

pub fn tags(text: &str, dollars: Dollars) -> Vec<Tag> {
    let (mut tags, mut at) = (Vec::new(), 0);
    // Once a closing is known to be missing, later openings in that stretch need no search.
    let mut unclosed_until = [0; TAGS.len()];
    while let Some(skipped) = text.as_bytes()[at..].iter().position(|byte| b"{%<#$@_[(".contains(byte)) {
        at += skipped;
        let rest = &text[at..];
        let is_after_word = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let found = match TAGS.iter().position(|(open, ..)| rest.starts_with(open)) {
            _ if dollars == Dollars::AreText && rest.starts_with('$') => {
                at += usize::from(rest.starts_with("${") && !rest.starts_with("${{"));
                None
            }
            Some(dialect) if at >= unclosed_until[dialect] => {
                let found = bracketed(rest, TAGS[dialect]);
                unclosed_until[dialect] = if found.is_none() { at + LONGEST_TAG / 2 } else { 0 };
                found
            }
            _ => variable(rest)
                .or_else(|| fenced(rest, is_after_word))
                .map(|length| (length, Role::Expression)),
        };
        match found {
            Some((length, role)) => {
                tags.push(Tag { range: at..at + length, role });
                at += length;
            }
            None => at += 1,
        }
    }
    tags
}

fn bracketed(text: &str, (open, close, yields_text): (&str, &str, bool)) -> Option<(usize, Role)> {
    let window = &text[..text.floor_char_boundary(LONGEST_TAG)];
    let length = match close {
        "}" => Some(1 + group_length(&window[1..], '{', '}'))
            .filter(|length| window[..*length].ends_with('}'))?,
        _ => open.len() + window[open.len()..].find(close)? + close.len(),
    };
    let inside = text.get(open.len()..length - close.len())?.trim_matches(['-', '+', '~', ' ']);
    let role = match &inside[..name_length(inside)] {
        _ if open == "{#" || inside.starts_with("/*") => Role::Silent,
        _ if open == "#{" && inside.contains(['\n', '{', '%']) => return None,
        _ if open.starts_with(['$', '#']) => Role::Expression,
        "if" | "for" | "range" | "with" | "define" | "unless" | "macro" => Role::Opening,
        "end" | "endif" | "endfor" | "endwith" | "endmacro" => Role::Closing,
        "else" | "elif" => Role::Silent,
        "include" => Role::Expression,
        _ if open == "<%" && inside.contains(" do") => Role::Opening,
        _ if yields_text && !inside.contains(":=") => Role::Expression,
        _ => Role::Silent,
    };
    Some((length, role))
}

/// `$NAME`, `$1` or `$(…)`.
fn variable(text: &str) -> Option<usize> {
    let after = text.strip_prefix('$')?;
    let line = after[..after.floor_char_boundary(LONGEST_TAG)].lines().next()?;
    let length = if line.starts_with('(') { group_length(line, '(', ')') } else { name_length(line) };
    (length > 0).then_some(1 + length)
}

fn fenced(text: &str, is_after_word: bool) -> Option<usize> {
    let (open, close) = FENCES.iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..];
    let is_part = |b: &u8| b.is_ascii_alphanumeric() || b"_.-".contains(b) || (*b == b' ' && open != close);
    let run = &inside[..inside.bytes().take(80).take_while(is_part).count()];
    let name = if *close == "__" { &run[..run.rfind(close).filter(|_| !is_after_word)?] } else { run };
    let is_name = name.len() > 2 && name.trim_start_matches([' ', '.']).starts_with(char::is_alphabetic);
    (is_name && inside[name.len()..].starts_with(close)).then_some(open.len() + name.len() + close.len())
}

/// The lines that stand for lines left out. At the end of a document, `...` is YAML's own.
pub fn elisions(text: &str) -> Vec<Range<usize>> {
    const ELISIONS: [&str; 7] = ["...", "....", "…", "[...]", "(...)", "<snip>", "# ..."];
    if !["...", "…", "<snip>"].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    let mut end = 0;
    let elision = |line: &str| {
        let start = end;
        end += line.len();
        ELISIONS.contains(&line.trim()).then_some(())?;
        let mut later = text[end..].lines().map(str::trim).take(20);
        let next = later.find(|next| !next.is_empty() && !next.starts_with('#'));
        let ends_document = line.trim_end() == "..." && next.is_none_or(|next| next.starts_with("---"));
        (!ends_document).then(|| start + line.len() - line.trim_start().len()..start + line.trim_end().len())
    };
    text.split_inclusive('\n').filter_map(elision).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, dollars: Dollars) -> Vec<&str> {
        tags(text, dollars).into_iter().map(|tag| &text[tag.range]).collect()
    }

    #[test]
    fn each_dialect_is_found_and_plain_text_is_not() {
        let text = "{{ é }}:1 ${a:-${b}} $C @D_E@ __F__G__ <%= h %> my__host me@host [[{\"a\"}]] 5% a$";
        assert_eq!(
            found(text, Dollars::AreExpressions),
            ["{{ é }}", "${a:-${b}}", "$C", "@D_E@", "__F__G__", "<%= h %>"]
        );
        assert_eq!(found("${#a} $b {{ c }}", Dollars::AreText), ["{{ c }}"]);
    }
}
