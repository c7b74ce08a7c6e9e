//! Branches and loops, decided or not.

use std::rc::Rc;

use itertools::Itertools;

use super::memory::{Cell, Entries, Stored, Writes};
use super::value::Value;
use super::{Outcome, Ruby, Stop};
use crate::document::{Arm, Condition, Doubt};
use crate::resolve::branch::Branch;
use crate::source::{Span, Text, Why};
use crate::syntax::ruby::{Expression, Jump};

/// Code that may be skipped or repeated, as after `next if unknown`. What it changes becomes unknown.
pub struct Uncertainty {
    pub condition: Condition,
    /// It lasts until this jump would have landed.
    until: Jump,
    /// Cells from this one on did not exist before it.
    first_own: Cell,
}

type Code<'c, R> = &'c dyn Fn(&mut R) -> Outcome;

impl Ruby<'_, '_> {
    pub(super) fn choose(&mut self, truth: Option<bool>, test: Span, arms: [Code<Self>; 2]) -> Outcome {
        let branch = Branch::either(test);
        if let Some(arm) = truth.map(|holds| usize::from(!holds)).or_else(|| self.run.forced_arm(&branch)) {
            return arms[arm](self);
        }
        let [(one, one_writes), (other, other_writes)] =
            [0, 1].map(|arm| self.try_arm(&branch, arm, arms[arm]));
        match (one, other) {
            (Err(Stop::Jump(Jump::Raise, _)), outcome) => self.keep(other_writes, outcome),
            (outcome, Err(Stop::Jump(Jump::Raise, _))) => self.keep(one_writes, outcome),
            (one, other) => {
                self.merge_writes(&branch, &one_writes, &other_writes);
                self.merge_outcomes(&branch, one, other)
            }
        }
    }

    fn try_arm(&mut self, branch: &Branch, arm: usize, code: Code<Self>) -> (Outcome, Writes) {
        self.run.enter(branch, arm, Doubt::Open);
        self.memory.begin_trial();
        self.catchers += 1;
        let outcome = code(self);
        self.catchers -= 1;
        self.run.leave();
        (outcome, self.memory.take_back())
    }

    fn keep(&mut self, writes: Writes, outcome: Outcome) -> Outcome {
        writes.into_iter().for_each(|(cell, stored)| self.memory.set(cell, stored));
        outcome
    }

    fn merge_writes(&mut self, branch: &Branch, one: &Writes, other: &Writes) {
        for cell in one.keys().merge(other.keys()).dedup() {
            let [own, others] =
                [one, other].map(|arm| arm.get(cell).unwrap_or(self.memory.get(*cell)).clone());
            let merged = self.merge_stored(branch, &own, &others);
            self.memory.set(*cell, merged);
        }
    }

    fn merge_outcomes(&mut self, branch: &Branch, one: Outcome, other: Outcome) -> Outcome {
        let [(one_jump, one), (other_jump, other)] = [one, other].map(|outcome| match outcome {
            Ok(value) => (None, value),
            Err(Stop::Unknown(gap)) => (None, Value::Unknown(gap)),
            Err(Stop::Jump(jump, value)) => (Some(jump), value),
        });
        if let Some(until) = one_jump.max(other_jump).filter(|_| one_jump != other_jump) {
            self.doubt(branch.test, if one_jump > other_jump { Arm::Fails } else { Arm::Holds }, until);
        }
        let value = self.merge_values(branch, &one, &other);
        one_jump.min(other_jump).map_or(Ok(value.clone()), |jump| Err(Stop::Jump(jump, value)))
    }

    fn merge_stored(&mut self, branch: &Branch, one: &Stored, other: &Stored) -> Stored {
        match (one, other) {
            (Stored::Value(one), Stored::Value(other)) => {
                Stored::Value(self.merge_values(branch, one, other))
            }
            (Stored::Entries(one), Stored::Entries(other)) => {
                Stored::Entries(Rc::new(self.merge_entries(branch, one, other)))
            }
            _ => Stored::Value(Value::unknown(branch.test, Why::Branch)),
        }
    }

    fn merge_entries(&mut self, branch: &Branch, one: &Entries, other: &Entries) -> Entries {
        self.run.spend(one.len() * other.len() / 64, || branch.test);
        let find = |entries: &Entries, key: &Value| {
            entries.iter().find(|(own, _)| own.equals(key) == Some(true)).map(|(_, value)| value.clone())
        };
        let keys = one.iter().chain(other.iter().filter(|(key, _)| find(one, key).is_none()));
        let merged = |(key, _): &(Value, Value)| {
            let [own, others] = [one, other].map(|entries| find(entries, key).unwrap_or(Value::Nil));
            (key.clone(), self.merge_values(branch, &own, &others))
        };
        keys.map(merged).collect()
    }

    fn merge_values(&mut self, branch: &Branch, one: &Value, other: &Value) -> Value {
        match (one, other) {
            _ if one.equals(other) == Some(true) => one.clone(),
            (Value::String(one), Value::String(other)) if one != other => {
                Value::String(self.run.merge(branch, one, other))
            }
            _ => Value::unknown(branch.test, Why::Branch),
        }
    }

    pub(super) fn store(&mut self, cell: Cell, stored: Stored) {
        let doubted = self.uncertainties.iter().rfind(|uncertainty| cell < uncertainty.first_own);
        let stored = match doubted.map(|uncertainty| Branch::repeated(uncertainty.condition.test)) {
            Some(branch) => self.merge_stored(&branch, &self.memory.get(cell).clone(), &stored),
            None => stored,
        };
        self.memory.set(cell, stored);
    }

    pub(super) fn doubt(&mut self, test: Span, arm: Arm, until: Jump) {
        self.run.spend(self.uncertainties.len() / 4, || test);
        let condition = Condition { test, arm, doubt: Doubt::Open };
        self.uncertainties.push(Uncertainty { condition, until, first_own: self.memory.next_cell() });
    }

    /// Runs code at whose end `jump` lands.
    pub(super) fn landing(&mut self, jump: Jump, code: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let earlier = self.uncertainties.len();
        let outcome = code(self);
        let ended = self.uncertainties.extract_if(earlier.., |uncertainty| uncertainty.until <= jump).last();
        match (outcome, ended) {
            (Err(Stop::Jump(own, value)), None) if own > jump => Err(Stop::Jump(own, value)),
            (Err(Stop::Jump(own, _)), Some(ended)) if own > jump => {
                self.doubt(ended.condition.test, ended.condition.arm, own);
                Ok(Value::unknown(ended.condition.test, Why::Branch))
            }
            (_, Some(ended)) => Ok(Value::unknown(ended.condition.test, Why::Branch)),
            (Err(Stop::Jump(_, value)), None) => Ok(value),
            (outcome, None) => outcome,
        }
    }

    pub(super) fn while_loop(&mut self, test: &Expression, body: &Expression) -> Outcome {
        let at = self.place(&test.range);
        self.landing(Jump::Break, |ruby| {
            loop {
                let truth = ruby.evaluate(test)?.truth();
                match truth {
                    Some(false) => return Ok(Value::Nil),
                    Some(true) => {}
                    None => ruby.doubt(at, Arm::Holds, Jump::Break),
                }
                let earlier = ruby.uncertainties.len();
                ruby.landing(Jump::Next, |ruby| ruby.evaluate(body))?;
                if ruby.uncertainties.len() > earlier {
                    // One more round makes unknown all that further rounds could change.
                    return ruby.landing(Jump::Next, |ruby| ruby.evaluate(body));
                } else if truth.is_none() {
                    return Ok(Value::Nil);
                }
            }
        })
    }

    pub(super) fn rescue(&mut self, body: &Expression, handler: &Expression) -> Outcome {
        self.catchers += 1;
        let outcome = self.evaluate(body);
        self.catchers -= 1;
        if let Err(Stop::Jump(Jump::Raise, _)) = outcome { self.evaluate(handler) } else { outcome }
    }

    /// A check that fails with the defaults asks the user for something, so what follows it is still read.
    pub(super) fn raise(&self, at: Span) -> Outcome {
        match self.catchers {
            0 => Err(Stop::Unknown(Text::unknown(at, Why::Input))),
            _ => Err(Stop::Jump(Jump::Raise, Value::Nil)),
        }
    }
}
