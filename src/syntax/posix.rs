//! The regular expressions of sed and grep, translated for the `regex` crate.

use regex::{Regex, RegexBuilder};

use crate::source::GAP;

/// A POSIX pattern, basic or extended, with GNU's additions.
pub fn regex(pattern: &str, is_extended: bool, ignores_case: bool) -> Option<Regex> {
    let mut translated = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(c) = characters.next() {
        let is_at_start =
            translated.is_empty() || (translated.ends_with(['(', '|']) && !translated.ends_with("\\("));
        match c {
            GAP => return None,
            '\\' => match characters.next()? {
                '1'..='9' => return None,
                '<' | '>' => translated.push_str("\\b"),
                next @ ('(' | ')' | '{' | '}' | '+' | '?' | '|') if !is_extended => translated.push(next),
                next @ ('n' | 't' | 'r' | 's' | 'S' | 'w' | 'W' | 'b' | 'B') => {
                    translated.extend(['\\', next])
                }
                next if next.is_ascii_alphanumeric() => return None,
                next => translated.push_str(&regex::escape(&next.to_string())),
            },
            '[' => translated.push_str(&bracket(&mut characters)?),
            '(' | ')' | '{' | '}' | '+' | '?' | '|' if !is_extended => translated.extend(['\\', c]),
            '*' if is_at_start || translated == "^" => translated.push_str("\\*"),
            '^' if !is_extended && !is_at_start => translated.push_str("\\^"),
            '$' if !is_extended && characters.peek().is_some_and(|next| *next != '\\') => {
                translated.push_str("\\$")
            }
            _ => translated.push(c),
        }
    }
    RegexBuilder::new(&translated)
        .case_insensitive(ignores_case)
        .dot_matches_new_line(true)
        .size_limit(1 << 20)
        .build()
        .ok()
}

/// The rest of a bracket expression, in which a backslash is itself.
fn bracket(characters: &mut std::iter::Peekable<std::str::Chars>) -> Option<String> {
    let mut class = String::from("[");
    class.extend(characters.next_if_eq(&'^'));
    if characters.next_if_eq(&']').is_some() {
        class.push_str("\\]");
    }
    loop {
        match characters.next()? {
            GAP => return None,
            ']' => return Some(class + "]"),
            '[' if characters.peek() == Some(&':') => {
                class.push('[');
                class.extend(characters.by_ref().take_while(|c| *c != ']').chain([']']));
            }
            '\\' if let Some(next) = characters.next_if(|next| "nt".contains(*next)) => {
                class.extend(['\\', next])
            }
            c @ ('\\' | '[' | '&' | '~') => class.extend(['\\', c]),
            c => class.push(c),
        }
    }
}
