//! Branches and loops, decided where their tests are known.

use super::Shell;
use super::state::State;
use super::test::Truth;
use crate::document::{Arm, Doubt};
use crate::resolve::branch::Branch;
use crate::resolve::disk::Disk;
use crate::source::{Span, Text, Why};
use crate::syntax::shell::{CaseArm, CaseEnding, Chain, Link, List, Pipeline, Range, Word};

/// A loop that is still going after this many rounds is taken to run an unknown number of times.
const MOST_ROUNDS: usize = 256;

/// How a command ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next(Truth),
    /// Each with the number of loops that it leaves.
    Break(u8),
    Continue(u8),
    Return(Truth),
    Exit,
}

impl Flow {
    fn outside_loop(self) -> Self {
        match self {
            Self::Break(loops @ 2..) => Self::Break(loops - 1),
            Self::Continue(loops @ 2..) => Self::Continue(loops - 1),
            other => other,
        }
    }
}

/// An arm that left its loop or its function, to be joined with the others where that ends.
pub struct Pending {
    pub state: State,
    disk: Disk,
    flow: Flow,
    branch: Branch,
}

impl Shell<'_, '_> {
    /// The end of an arm that has got this far.
    fn arm_end(&self, flow: Flow, branch: Branch) -> Pending {
        Pending { state: self.state.clone(), disk: self.run.disk.clone(), flow, branch }
    }

    /// Follows every arm that may be taken. `default` is the one that the script takes if it is given nothing.
    fn branch(
        &mut self,
        branch: &Branch,
        default: Option<usize>,
        mut arm: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        if let Some(forced) = self.run.forced_arm(branch) {
            return arm(self, forced);
        }
        self.run.spend(self.state.variables.len() / 16 + self.run.disk.len() / 4, || branch.test);
        let (state, disk, waiting) = (self.state.clone(), self.run.disk.clone(), self.pending.len());
        let mut ends: Vec<Pending> = Vec::new();
        // The default comes first, and is the only arm whose documents are unconditional.
        let others = (0..branch.arms.len()).filter(|index| Some(*index) != default);
        let (mut doubt, mut kept) = (Doubt::Open, waiting);
        for index in default.into_iter().chain(others) {
            (self.state, self.run.disk) = (state.clone(), disk.clone());
            let flow = if Some(index) == default {
                arm(self, index)
            } else {
                self.run.enter(branch, index, doubt);
                let flow = arm(self, index);
                self.run.leave();
                flow
            };
            if Some(index) == default && flow != Flow::Exit {
                (doubt, kept) = (Doubt::NotDefault, self.pending.len());
            }
            ends.push(self.arm_end(flow, branch.clone()));
        }
        if doubt == Doubt::NotDefault {
            self.pending.truncate(kept);
            return self.keep_default(ends);
        }
        self.join(ends)
    }

    fn keep_default(&mut self, mut ends: Vec<Pending>) -> Flow {
        let goes_on = ends.iter().any(|end| matches!(end.flow, Flow::Next(_))) && self.state.output.is_none();
        match ends[0].flow {
            // A default that only fails, as after printing the usage, is not how the script is meant to run.
            Flow::Return(Truth::No) if goes_on => return self.join(ends.split_off(1)),
            // One that succeeds may be, and the rest of the function is still worth reading.
            Flow::Return(_) if goes_on => return self.join(ends),
            _ => {}
        }
        let Pending { state, disk, flow, .. } = ends.remove(0);
        (self.state, self.run.disk) = (state, disk);
        for end in ends {
            self.state.mark_overridable(&end.state);
            self.run.disk.add_missing(end.disk);
        }
        match flow {
            Flow::Next(truth) => Flow::Next(truth.by_default()),
            Flow::Return(truth) => Flow::Return(truth.by_default()),
            flow => flow,
        }
    }

    /// Goes on from the arms that do. Those that left early wait for the end of what they left.
    fn join(&mut self, ends: Vec<Pending>) -> Flow {
        let (exits, ends): (Vec<_>, Vec<_>) = ends.into_iter().partition(|end| end.flow == Flow::Exit);
        let (mut going_on, mut left): (Vec<_>, Vec<_>) =
            ends.into_iter().partition(|end| matches!(end.flow, Flow::Next(_)));
        let first = going_on.pop().or_else(|| left.pop());
        let mut flow = first.as_ref().map_or(Flow::Exit, |first| first.flow);
        if let Some(first) = first {
            (self.state, self.run.disk) = (first.state, first.disk);
        }
        for other in going_on {
            flow = if other.flow == flow { flow } else { Flow::Next(Truth::Maybe) };
            self.absorb(other);
        }
        exits.into_iter().for_each(|exit| self.run.disk.add_missing(exit.disk));
        self.pending.extend(left);
        flow
    }

    fn absorb(&mut self, other: Pending) {
        self.state = self.state.clone().merge(&other.state, &other.branch, self.run);
        let own = std::mem::take(&mut self.run.disk);
        self.run.disk = self.run.merge_disks(&other.branch, own, other.disk);
    }

    /// Ends a loop's round, a loop or a function, and joins the arms since `start` that left just that.
    pub(super) fn catch(&mut self, start: usize, flow: Flow, ends_here: impl Fn(Flow) -> bool) -> Flow {
        let (caught, others): (Vec<_>, Vec<_>) = self
            .pending
            .split_off(start.min(self.pending.len()))
            .into_iter()
            .partition(|left| ends_here(left.flow));
        self.pending.extend(others);
        let resumed = |flow| match flow {
            Flow::Return(truth) if ends_here(flow) => Flow::Next(truth),
            Flow::Break(_) | Flow::Continue(_) if ends_here(flow) => Flow::Next(Truth::Yes),
            flow => flow,
        };
        let Some(branch) = caught.first().map(|left| left.branch.clone()) else { return resumed(flow) };
        let own = self.arm_end(flow, branch);
        self.join(
            caught.into_iter().chain([own]).map(|end| Pending { flow: resumed(end.flow), ..end }).collect(),
        )
    }

    /// Runs `arm` for each answer that the test may give.
    fn either(&mut self, truth: Truth, test: Span, mut arm: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        let default = match truth {
            Truth::Yes | Truth::No => return arm(self, truth == Truth::Yes),
            Truth::ByDefault(holds) => Some(usize::from(!holds)),
            Truth::Likely | Truth::Maybe => None,
        };
        self.branch(&Branch::either(test), default, |shell, index| arm(shell, index == 0))
    }

    pub(super) fn chain(&mut self, chain: &Chain) -> Flow {
        let (mut flow, mut test) = (self.pipeline(&chain.first), chain.first.range.clone());
        for (link, next) in &chain.rest {
            let Flow::Next(truth) = flow else { return flow };
            // After `&&`, a command that is no test is taken to have worked.
            let sure = if truth == Truth::Likely && *link == Link::And { Truth::Yes } else { truth };
            flow = self.either(sure, self.place(&test), |shell, holds| match (holds, link) {
                (true, Link::And) | (false, Link::Or) => shell.pipeline(next),
                _ => Flow::Next(holds.into()),
            });
            if let (Flow::Next(Truth::Yes), Truth::Likely) = (flow, truth) {
                flow = Flow::Next(Truth::Likely);
            }
            test.end = next.range.end;
        }
        flow
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Flow {
        match self.pipe(&pipeline.commands) {
            Flow::Next(truth) if pipeline.is_negated => Flow::Next(!truth),
            flow => flow,
        }
    }

    fn test_place(&self, test: &List) -> Span {
        let range = |chain: &Chain| {
            chain.first.range.start..chain.rest.last().map_or(&chain.first, |(_, last)| last).range.end
        };
        self.place(&test.last().map_or(0..0, range))
    }

    pub(super) fn conditional(&mut self, arms: &[(List, List)], otherwise: &List) -> Flow {
        let Some(((test, then), later)) = arms.split_first() else { return self.list(otherwise) };
        let flow = self.list(test);
        let Flow::Next(truth) = flow else { return flow };
        self.run.depth += 1;
        let flow = self.either(truth, self.test_place(test), |shell, holds| {
            if holds { shell.list(then) } else { shell.conditional(later, otherwise) }
        });
        self.run.depth -= 1;
        flow
    }

    pub(super) fn case(&mut self, subject: &Word, arms: &[CaseArm]) -> Flow {
        let value = self.string(subject);
        self.choose_arm(&value, self.place(&subject.range), arms)
    }

    /// `None` if that cannot be told.
    fn arm_matches(&mut self, arm: &CaseArm, value: &Text) -> Option<bool> {
        let each: Vec<_> = arm.patterns.iter().map(|pattern| self.pattern(pattern).matches(value)).collect();
        if each.contains(&Some(true)) { Some(true) } else { (!each.contains(&None)).then_some(false) }
    }

    /// Runs the first of these arms, and those that its ending leads to.
    fn take_arm(&mut self, value: &Text, arms: &[CaseArm]) -> Flow {
        let mut flow = Flow::Next(Truth::Yes);
        for (index, arm) in arms.iter().enumerate() {
            flow = self.list(&arm.body);
            match (flow, arm.ending, &arms[index + 1..]) {
                (Flow::Next(_), CaseEnding::FallsThrough, _) => {}
                (Flow::Next(_), CaseEnding::TestsNext, later @ [next, ..]) => {
                    self.run.depth += 1;
                    flow = self.choose_arm(value, self.place(&next.patterns[0].range), later);
                    self.run.depth -= 1;
                    break;
                }
                _ => break,
            }
        }
        flow
    }

    fn choose_arm(&mut self, value: &Text, test: Span, arms: &[CaseArm]) -> Flow {
        if !self.run.spend(arms.len(), || test) {
            return Flow::Exit;
        }
        let matches: Vec<_> = arms.iter().map(|arm| self.arm_matches(arm, value)).collect();
        let take = |shell: &mut Self, index: usize| shell.take_arm(value, &arms[index..]);
        let first = matches.iter().position(|is_match| *is_match != Some(false)).unwrap_or(arms.len());
        let is_decided = matches.get(first) != Some(&None);
        if is_decided && !value.is_overridable() {
            return take(self, first);
        }
        let is_possible = |index: &usize| value.is_overridable() || matches.get(*index) != Some(&Some(false));
        let has_last_resort = !is_decided && matches.contains(&Some(true));
        let possible: Vec<usize> =
            (0..arms.len() + usize::from(!has_last_resort)).filter(is_possible).collect();
        let arm = |index: &usize| {
            arms.get(*index).map_or(Arm::Fails, |arm| Arm::Matches(self.place(&arm.patterns[0].range)))
        };
        let branch = Branch { test, arms: possible.iter().map(arm).collect() };
        let default = possible.iter().position(|index| is_decided && *index == first);
        self.branch(&branch, default, |shell, index| take(shell, possible[index]))
    }

    /// Runs rounds for as long as `test` holds. Once that is in doubt, one more stands for all the others.
    fn repeat(&mut self, at: Span, mut test: impl FnMut(&mut Self) -> Flow, body: &List) -> Flow {
        let start = self.pending.len();
        let round = |shell: &mut Self| {
            let start = shell.pending.len();
            let flow = shell.list(body);
            shell.catch(start, flow, |left| left == Flow::Continue(1))
        };
        let mut flow = Flow::Next(Truth::Yes);
        for number in 0.. {
            let truth = match test(self) {
                Flow::Next(Truth::No) => break,
                Flow::Next(Truth::Yes)
                    if number >= MOST_ROUNDS || self.pending.len() > start && number >= 8 =>
                {
                    Truth::Maybe
                }
                Flow::Next(truth) => truth,
                other => return other,
            };
            flow = match truth {
                Truth::Yes => round(self),
                Truth::ByDefault(true) if number < MOST_ROUNDS => round(self),
                Truth::ByDefault(false) if number > 0 => break,
                Truth::ByDefault(false) => {
                    self.either(
                        truth,
                        at,
                        |shell, holds| if holds { round(shell) } else { Flow::Next(Truth::Yes) },
                    );
                    break;
                }
                _ => {
                    self.any_rounds(at, number >= MOST_ROUNDS, round);
                    break;
                }
            };
            if !matches!(flow, Flow::Next(_)) {
                break;
            }
        }
        let flow = self.catch(start, flow, |left| left == Flow::Break(1));
        self.pending.iter_mut().skip(start).for_each(|left| left.flow = left.flow.outside_loop());
        flow.outside_loop()
    }

    fn any_rounds(&mut self, at: Span, is_past_limit: bool, round: impl Fn(&mut Self) -> Flow) {
        let before = self.arm_end(Flow::Next(Truth::Yes), Branch::repeated(at));
        let earlier = before.state.variables.clone();
        let flow = round(self);
        let after = self.arm_end(flow, Branch::repeated(at));
        self.join(vec![after, before]);
        if is_past_limit {
            // What one round changes, the next may change again.
            self.state.forget_changes(&earlier, &Text::unknown(at, Why::Limit("a loop's rounds")));
        }
    }

    pub(super) fn while_loop(&mut self, is_until: bool, test: &List, body: &List) -> Flow {
        let holds = |shell: &mut Self| match shell.list(test) {
            Flow::Next(truth) if is_until => Flow::Next(!truth),
            flow => flow,
        };
        self.repeat(self.test_place(test), holds, body)
    }

    pub(super) fn for_loop(&mut self, name: &Range, words: Option<&[Word]>, body: &List) -> Flow {
        let (at, name) = (self.place(name), self.script.text[name.clone()].to_owned());
        let items: Vec<Text> = match words {
            Some(words) => words.iter().flat_map(|word| self.fields(word)).collect(),
            None => self
                .state
                .arguments
                .as_deref()
                .map_or_else(|| vec![Text::unknown(at, Why::Input)], <[_]>::to_vec),
        };
        let mut items = items.into_iter();
        let next = |shell: &mut Self| {
            let Some(item) = items.next() else { return Flow::Next(Truth::No) };
            let truth = match item.gaps().next() {
                Some((_, Why::Input))
                    if item.is_gap() && shell.state.arguments.is_none() && words.is_none() =>
                {
                    Truth::ByDefault(false)
                }
                _ if item.is_gap() && items.len() == 0 => Truth::Maybe,
                _ => Truth::Yes,
            };
            shell.state.set(&name, item);
            Flow::Next(truth)
        };
        self.repeat(at, next, body)
    }

    pub(super) fn counted_loop(&mut self, header: &Word, body: &List) -> Flow {
        let (at, header) = (self.place(&header.range), self.string(header));
        let parts: Vec<Text> = header.split(';').map(|part| header.part(part)).collect();
        let [first, test, step] = parts.as_slice() else { return Flow::Next(Truth::Maybe) };
        let mut before = first;
        let holds = |shell: &mut Self| {
            shell.calculate(std::mem::replace(&mut before, step));
            Flow::Next(shell.arithmetic_test(test))
        };
        self.repeat(at, holds, body)
    }
}
