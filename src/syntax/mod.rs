//! One parser for each language. A parser knows nothing of Kubernetes, and never fails on a whole file.

pub mod blocks;
pub mod braces;
pub mod flags;
pub mod inventory;
pub mod log;
pub mod make;
pub mod markdown;
pub mod posix;
pub mod powershell;
pub mod prose;
pub mod ruby;
pub mod sed;
pub mod shell;
pub mod template;
pub mod toml;
pub mod transcript;
pub mod yaml;

/// One of the program's own patterns.
pub fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("a valid pattern")
}

/// Where `part`, which must be a slice of `text`, stands in it.
pub fn range_of(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = (part.as_ptr() as usize).saturating_sub(text.as_ptr() as usize).min(text.len());
    start..(start + part.len()).min(text.len())
}

/// The length of the variable's name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count()
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len() && !text.starts_with(|c: char| c.is_ascii_digit())
}

/// The length of the group that `text` opens, through its closing bracket.
pub fn group_length(text: &str, open: char, close: char) -> usize {
    let mut depth = 0i32;
    let closes = |(_, c): &(usize, char)| {
        depth += i32::from(*c == open) - i32::from(*c == close);
        depth == 0
    };
    text.char_indices().find(closes).map_or(text.len(), |(at, c)| at + c.len_utf8())
}

/// The length of a `<placeholder>` at the start of a command's text. A redirection has a blank before its `>`.
fn placeholder_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let length = inside.find(|c: char| !c.is_alphanumeric() && !" _-./:".contains(c))?;
    (inside[length..].starts_with('>') && !inside[..length].ends_with(' ')).then_some(length + 2)
}
