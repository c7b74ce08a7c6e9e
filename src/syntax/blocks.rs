//! Finds the YAML and JSON among the other lines of pasted text.

use super::group_length;

/// The runs of lines that have the shape of a document.
pub fn find(text: &str) -> Vec<&str> {
    let mut blocks = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let start = rest.trim_start_matches([' ', '\t']);
        let length = if opens_json(start) {
            rest.len() - start.len() + group_length(start, '{', '}')
        } else if rest.lines().next().is_some_and(|line| opens_yaml(line.trim_start())) {
            rest.split_inclusive('\n').take_while(|line| continues_yaml(line)).map(str::len).sum()
        } else {
            0
        };
        blocks.extend((length > 0).then(|| &rest[..length]));
        let skipped = if length > 0 { length } else { rest.find('\n').map_or(rest.len(), |end| end + 1) };
        rest = &rest[skipped..];
    }
    blocks
}

/// A web page may have curled the first key's quote.
pub fn opens_json(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '\u{201c}']))
}

/// The headings of `kubectl describe` begin with a capital, and our keys do not.
fn opens_yaml(line: &str) -> bool {
    let Some((key, value)) = line.trim_start_matches("- ").split_once(':') else { return false };
    // Such as "edit: I tried again".
    let mut words = value.split(" #").next().unwrap_or_default().split_whitespace();
    let is_prose = !line.starts_with('-')
        && words.next().is_some_and(|first| first.starts_with(char::is_alphabetic))
        && words.next().is_some();
    (key.starts_with(|c: char| c.is_ascii_lowercase()) || key == "MTU")
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
        && !is_prose
        && (value.is_empty() || value.starts_with(char::is_whitespace))
}

fn continues_yaml(line: &str) -> bool {
    matches!(line.trim(), "" | "---")
        || line.starts_with([' ', '\t', '#'])
        || line.starts_with("- ")
        || opens_yaml(line)
}
