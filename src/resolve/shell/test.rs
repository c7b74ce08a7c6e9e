//! `test`, `[` and `[[`.

use super::Shell;
use super::pattern::Pattern;
use crate::resolve::disk;
use crate::source::{Text, Why};
use crate::syntax::shell::Word;

const MOST_WORDS: usize = 60;

/// Whether a command succeeds.
#[derive(Clone, Copy, PartialEq)]
pub enum Truth {
    Yes,
    No,
    /// Unless the caller gives other values.
    ByDefault(bool),
    /// It does work, and is meant to succeed.
    Likely,
    Maybe,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::ByDefault(holds) => Self::ByDefault(!holds),
            Self::Likely | Self::Maybe => Self::Maybe,
        }
    }
}

impl Truth {
    pub fn of(holds: bool, is_default: bool) -> Self {
        if is_default { Self::ByDefault(holds) } else { holds.into() }
    }

    pub fn by_default(self) -> Self {
        match self {
            Self::Yes | Self::No => Self::ByDefault(self == Self::Yes),
            other => other,
        }
    }

    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::No, _) | (_, Self::No) => Self::No,
            (Self::Yes, rest) | (rest, Self::Yes) => rest,
            (Self::ByDefault(false), _) | (_, Self::ByDefault(false)) => Self::ByDefault(false),
            (Self::ByDefault(true), Self::ByDefault(true)) => self,
            _ => Self::Maybe,
        }
    }
}

/// A word of a test, and within `[[` the pattern that it is after `==`.
type Operand = (Text, Option<Pattern>);

impl Shell<'_, '_> {
    pub(super) fn test(&self, arguments: &[Text]) -> Truth {
        self.expression(&arguments.iter().map(|argument| (argument.clone(), None)).collect::<Vec<_>>())
    }

    pub(super) fn extended_test(&mut self, words: &[Word]) -> Truth {
        let mut operands: Vec<Operand> = Vec::new();
        for word in words {
            let is_pattern =
                operands.last().is_some_and(|(sign, _)| ["=", "==", "!="].contains(&sign.as_str()));
            operands.push((self.string(word), is_pattern.then(|| self.pattern(word))));
        }
        self.expression(&operands)
    }

    fn expression(&self, words: &[Operand]) -> Truth {
        let outside_brackets = |signs: [&str; 2]| {
            let mut depth = 0;
            words.iter().enumerate().position(|(index, (word, _))| {
                depth += i32::from(word.as_str() == "(") - i32::from(word.as_str() == ")");
                depth == 0 && index > 0 && signs.contains(&word.as_str())
            })
        };
        match words {
            _ if words.len() > MOST_WORDS => Truth::Maybe,
            _ if let Some(at) = outside_brackets(["||", "-o"]) => {
                !(!self.expression(&words[..at])).and(!self.expression(&words[at + 1..]))
            }
            _ if let Some(at) = outside_brackets(["&&", "-a"]) => {
                self.expression(&words[..at]).and(self.expression(&words[at + 1..]))
            }
            [(first, _), rest @ ..] if first.as_str() == "!" && !rest.is_empty() => !self.expression(rest),
            [(first, _), inner @ .., _] if first.as_str() == "(" => self.expression(inner),
            [] => Truth::ByDefault(false),
            // An empty default that stood without quotes has left no word.
            [(text, _)] if ["-z", "-n"].contains(&text.as_str()) => Truth::ByDefault(true),
            [(text, _)] => is_set(text),
            [(sign, _), (operand, _)] => self.unary(sign, operand),
            [(left, _), (sign, _), right] => compare(left, sign, right).unwrap_or(Truth::Maybe),
            _ => Truth::Maybe,
        }
    }

    fn unary(&self, sign: &str, operand: &Text) -> Truth {
        match sign {
            "-n" => is_set(operand),
            "-z" => !is_set(operand),
            // A file that is not here may be on the host.
            "-f" | "-e" | "-r"
                if self.run.exists(&disk::path_in(&self.state.folder, operand))
                    && !self.run.is_in_doubt() =>
            {
                Truth::ByDefault(true)
            }
            _ => Truth::Maybe,
        }
    }
}

fn is_set(text: &Text) -> Truth {
    match text.gaps().next() {
        Some((_, Why::Input)) if text.is_gap() => Truth::ByDefault(false),
        _ if text.is_gap() => Truth::Maybe,
        _ => Truth::of(!text.is_empty(), text.is_overridable()),
    }
}

fn compare(left: &Text, sign: &str, (right, pattern): &Operand) -> Option<Truth> {
    let numbers = || Some((left.trim().parse::<i64>().ok()?, right.trim().parse::<i64>().ok()?));
    let holds = match sign {
        "=" | "==" | "!=" if right.is_empty() && left.is_gap() => {
            return Some(if sign == "!=" { is_set(left) } else { !is_set(left) });
        }
        "=" | "==" | "!=" => {
            let is_equal = pattern
                .as_ref()
                .map_or_else(|| Some(left.known()? == right.known()?), |pattern| pattern.matches(left))?;
            is_equal == (sign != "!=")
        }
        "-eq" => numbers().map(|(left, right)| left == right)?,
        "-ne" => numbers().map(|(left, right)| left != right)?,
        "-lt" => numbers().map(|(left, right)| left < right)?,
        "-le" => numbers().map(|(left, right)| left <= right)?,
        "-gt" => numbers().map(|(left, right)| left > right)?,
        "-ge" => numbers().map(|(left, right)| left >= right)?,
        _ => return None,
    };
    Some(Truth::of(holds, left.is_overridable() || right.is_overridable()))
}
