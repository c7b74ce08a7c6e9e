//! `$(( … ))`: whole numbers, comparisons and assignments.

use super::Shell;
use super::state::State;
use super::test::Truth;
use crate::source::{Span, Text, Why};
use crate::syntax::{is_name, name_length};

/// From the loosest binding to the tightest. Longer signs come before those that they begin with.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
const LONGEST_EXPRESSION: usize = 200;

impl Shell<'_, '_> {
    /// The number, and whether it rests on a default. If it is unknown, so are the variables that it may set.
    pub(super) fn calculate(&mut self, expression: &Text) -> Option<(i64, bool)> {
        let (at, before) = (expression.place(), self.state.variables.clone());
        let mut calculator = Calculator {
            rest: expression,
            state: &mut self.state,
            at,
            is_default: expression.is_overridable(),
        };
        let number = (expression.len() <= LONGEST_EXPRESSION).then(|| calculator.assignment()).flatten();
        let result = number
            .filter(|_| calculator.rest.trim().is_empty())
            .map(|number| (number, calculator.is_default));
        let may_assign = ["++", "--"].iter().any(|sign| expression.contains(sign))
            || expression.replace("==", "").replace("<=", "").replace(">=", "").contains('=');
        if result.is_none() && may_assign {
            self.state.variables = before;
            let names = expression
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .filter(|word| is_name(word));
            names.take(1).for_each(|name| self.state.set(name, Text::unknown(at, Why::Unsupported)));
        }
        result
    }

    pub(super) fn arithmetic_test(&mut self, expression: &Text) -> Truth {
        self.calculate(expression)
            .map_or(Truth::Maybe, |(number, is_default)| Truth::of(number != 0, is_default))
    }
}

struct Calculator<'a> {
    rest: &'a str,
    state: &'a mut State,
    at: Span,
    is_default: bool,
}

impl<'a> Calculator<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let word;
        (word, self.rest) = self.rest.trim_start().split_at(name_length(self.rest.trim_start()));
        word
    }

    fn variable(&mut self, name: &str) -> Option<i64> {
        let value = self.state.scalar(name)?;
        self.is_default |= value.is_overridable();
        number(value.trim())
    }

    fn store(&mut self, name: &str, number: i64) -> i64 {
        self.state.set(name, Text::computed(&number.to_string(), self.at));
        number
    }

    fn assignment(&mut self) -> Option<i64> {
        let (start, name) = (self.rest, self.word());
        let sign = ["+=", "-=", "*=", "="]
            .into_iter()
            .find(|sign| is_name(name) && !self.rest.trim_start().starts_with("==") && self.eat(sign));
        let Some(sign) = sign else {
            self.rest = start;
            return self.binary(0);
        };
        let value = self.assignment()?;
        let value = if sign == "=" { value } else { apply(self.variable(name)?, &sign[..1], value)? };
        Some(self.store(name, value))
    }

    fn binary(&mut self, level: usize) -> Option<i64> {
        let Some(signs) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            left = apply(left, sign, self.binary(level + 1)?)?;
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<i64> {
        if self.eat("(") {
            return self.assignment().filter(|_| self.eat(")"));
        }
        let before = self.step();
        if before == 0 && self.eat("-") {
            return self.unary()?.checked_neg();
        }
        if self.eat("!") {
            return Some((self.unary()? == 0).into());
        }
        let word = self.word();
        if !is_name(word) {
            return number(word);
        }
        let (old, after) = (self.variable(word)?, self.step());
        if before != 0 || after != 0 {
            self.store(word, old.checked_add(before + after)?);
        }
        old.checked_add(before)
    }

    fn step(&mut self) -> i64 {
        i64::from(self.eat("++")) - i64::from(self.eat("--"))
    }
}

/// A leading zero would make it octal.
fn number(word: &str) -> Option<i64> {
    word.parse().ok().filter(|_| word == "0" || !word.starts_with('0'))
}

fn apply(left: i64, sign: &str, right: i64) -> Option<i64> {
    Some(match sign {
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<" => (left < right).into(),
        _ => (left > right).into(),
    })
}
