//! The methods of numbers.

use super::value::Value;
use super::{Invocation, Outcome, Ruby};

impl Ruby<'_, '_> {
    pub(super) fn integer_method(&mut self, own: i64, call: Invocation) -> Outcome {
        let range = match (call.name, call.arguments) {
            ("times", []) => Value::Range { first: 0, last: own, excludes_last: true },
            ("upto", [Value::Integer(last)]) => {
                Value::Range { first: own, last: *last, excludes_last: false }
            }
            ("downto", [Value::Integer(first)]) => {
                Value::Range { first: *first, last: own, excludes_last: false }
            }
            (name, [Value::Integer(other)]) => return call.need(binary(own, name, *other)),
            (name, []) => return call.need(unary(own, name)),
            _ => return Err(call.unsupported()),
        };
        let name = match (call.name, call.block) {
            ("downto", Some(_)) => "reverse_each",
            ("downto", None) => "reverse",
            _ => "each",
        };
        self.list_method(&range, Invocation { name, arguments: &[], ..call })
    }
}

fn unary(own: i64, name: &str) -> Option<Value> {
    Some(match name {
        "to_i" | "floor" | "ceil" | "round" => Value::Integer(own),
        "succ" | "next" => Value::Integer(own.checked_add(1)?),
        "pred" => Value::Integer(own.checked_sub(1)?),
        "-@" => Value::Integer(own.checked_neg()?),
        "abs" => Value::Integer(own.checked_abs()?),
        "zero?" => Value::Bool(own == 0),
        "positive?" => Value::Bool(own > 0),
        "even?" => Value::Bool(own % 2 == 0),
        "odd?" => Value::Bool(own % 2 != 0),
        _ => return None,
    })
}

fn binary(own: i64, operator: &str, other: i64) -> Option<Value> {
    // Ruby rounds a quotient down, and Rust towards zero.
    let quotient = || Some(own.checked_div(other)? - i64::from(own % other != 0 && (own < 0) != (other < 0)));
    Some(match operator {
        "+" => Value::Integer(own.checked_add(other)?),
        "-" => Value::Integer(own.checked_sub(other)?),
        "*" => Value::Integer(own.checked_mul(other)?),
        "/" => Value::Integer(quotient()?),
        "%" => Value::Integer(own.checked_sub(quotient()?.checked_mul(other)?)?),
        "**" => Value::Integer(own.checked_pow(other.try_into().ok()?)?),
        "<" => Value::Bool(own < other),
        "<=" => Value::Bool(own <= other),
        ">" => Value::Bool(own > other),
        ">=" => Value::Bool(own >= other),
        _ => return None,
    })
}

/// `to_i` of what is neither a string nor an integer.
pub(super) fn conversion(own: &Value, call: Invocation) -> Outcome {
    match (own, call.name) {
        (Value::Nil, "to_i") => Ok(Value::Integer(0)),
        (Value::Float(number), "to_i") if number.abs() < 1e15 => Ok(Value::Integer(*number as i64)),
        _ => Err(call.unsupported()),
    }
}
