//! The shell's patterns, as in `case`, `${name%pattern}` and file names.

use crate::source::GAP;

#[derive(PartialEq)]
enum Token {
    Literal(char),
    AnyCharacter,
    AnyText,
    Class { is_negated: bool, ranges: Vec<(char, char)> },
}

#[derive(Default)]
pub struct Pattern {
    tokens: Vec<Token>,
    is_unknown: bool,
}

impl Pattern {
    pub fn of(text: &str) -> Self {
        let mut pattern = Self::default();
        pattern.push(text, false);
        pattern
    }

    pub fn push(&mut self, text: &str, is_quoted: bool) {
        self.is_unknown |=
            text.contains(GAP) || (!is_quoted && text.contains(['(', '\\'])) || text.len() > 1024;
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            rest = &rest[c.len_utf8()..];
            let token = match c {
                '*' if !is_quoted => Token::AnyText,
                '?' if !is_quoted => Token::AnyCharacter,
                '[' if !is_quoted && let Some((inside, after)) = rest.split_once(']') => {
                    self.is_unknown |= inside.is_empty() || inside.contains("[:");
                    rest = after;
                    class(inside)
                }
                _ => Token::Literal(c),
            };
            self.tokens.push(token);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// `None` if the text or the pattern is not known well enough to tell.
    pub fn matches(&self, text: &str) -> Option<bool> {
        if self.tokens == [Token::AnyText] {
            return Some(true);
        }
        if self.is_unknown || text.contains(GAP) {
            return None;
        }
        let text: Vec<char> = text.chars().collect();
        let (mut token, mut at, mut last_star) = (0, 0, None);
        while at < text.len() {
            let fits = match self.tokens.get(token) {
                Some(Token::AnyText) => {
                    (token, last_star) = (token + 1, Some((token + 1, at)));
                    continue;
                }
                Some(Token::Literal(c)) => *c == text[at],
                Some(Token::AnyCharacter) => true,
                Some(Token::Class { is_negated, ranges }) => {
                    ranges.iter().any(|(low, high)| (*low..=*high).contains(&text[at])) != *is_negated
                }
                None => false,
            };
            (token, at) = match last_star {
                _ if fits => (token + 1, at + 1),
                Some((after_star, start)) => *last_star.insert((after_star, start + 1)),
                None => return Some(false),
            };
        }
        Some(self.tokens[token..].iter().all(|token| *token == Token::AnyText))
    }
}

fn class(inside: &str) -> Token {
    let members: Vec<char> = inside.strip_prefix(['!', '^']).unwrap_or(inside).chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), members.as_slice());
    while let [low, after @ ..] = rest {
        let (high, after) = if let ['-', high, after @ ..] = after { (high, after) } else { (low, after) };
        ranges.push((*low, *high));
        rest = after;
    }
    Token::Class { is_negated: inside.starts_with(['!', '^']), ranges }
}
