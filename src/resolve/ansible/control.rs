//! Lists of tasks: blocks, includes, conditions and loops.

use itertools::Itertools;

use super::files::{Layer, layer_of};
use super::hosts::HostId;
use super::play::{Player, Turn};
use super::task::{self, Call, FREE_FORM, Module};
use super::variables::Context;
use crate::document::Doubt;
use crate::resolve::branch::Branch;
use crate::resolve::jinja;
use crate::resolve::value::Value;
use crate::source::{FileId, Text, Why};

/// The arguments of an include, and its round of a loop.
type Inclusion = (Value, Option<Layer>);

/// One call of a module, for one host and one item.
pub(super) struct Step<'s> {
    pub call: &'s Call,
    pub context: &'s Context,
    pub turn: Turn,
    /// A map, with its expressions filled in.
    pub arguments: Value,
}

impl Player<'_, '_, '_> {
    pub(super) fn task_file(&mut self, id: FileId, context: &Context, turns: &[Turn]) {
        let mut context = context.clone();
        context.folders.push(self.run.workspace.file(id).folder().to_owned());
        self.inside(id, |player, tasks| tasks.iter().for_each(|task| player.task(task, &context, turns)));
    }

    /// A play's own tasks.
    pub(super) fn tasks(&mut self, tasks: &[Value], context: &Context, turns: &[Turn]) {
        tasks.iter().for_each(|task| self.task(task, &self.with_lent(context), turns));
    }

    fn task(&mut self, task: &Value, outer: &Context, turns: &[Turn]) {
        let Some((first_key, _)) = task.entries().first() else { return };
        let tags = task.get("tags").map_or(&[][..], task::one_or_many);
        if !self.run.spend(1, || first_key.place()) || tags.iter().any(|tag| tag.known() == Some("never")) {
            return;
        }
        let result = task.get("register").and_then(Value::text);
        result.into_iter().for_each(|name| self.register(name, turns));
        let call = Call::of(task).filter(Call::may_matter);
        if call.is_some() || task.get("block").is_some() {
            let mut context = outer.clone();
            let is_include = call
                .as_ref()
                .is_some_and(|call| matches!(call.module, Module::IncludeTasks | Module::IncludeRole));
            let rank = if is_include { &mut context.parameters } else { &mut context.variables };
            rank.extend(task.get("vars").map(layer_of));
            context.environment.extend(task.get("environment").cloned());
            match call {
                Some(call) => self.call(task, &call, &context, turns),
                None => self.block(task, &context, turns),
            }
        }
    }

    fn register(&mut self, name: &Text, turns: &[Turn]) {
        self.site.facts.pass_over(name, &self.play.passed_over);
        for turn in turns {
            self.site.facts.set(turn.host, name, Value::unknown(name.place(), Why::Fact));
        }
    }

    fn block(&mut self, block: &Value, context: &Context, turns: &[Turn]) {
        let turns = turns.iter().filter_map(|turn| self.admit(block, context, turn)).collect_vec();
        self.run.depth += 1;
        for task in ["block", "always"].iter().filter_map(|key| block.get(key)).flat_map(Value::items) {
            self.task(task, context, &turns);
        }
        self.run.depth -= 1;
    }

    fn call(&mut self, task: &Value, call: &Call, context: &Context, turns: &[Turn]) {
        if matches!(
            call.module,
            Module::IncludeTasks | Module::ImportTasks | Module::IncludeRole | Module::ImportRole
        ) {
            return self.include(task, call, context, turns);
        }
        self.use_named_file(call, context);
        let only = self.play.hosts.iter().copied().find(|host| turns.iter().any(|turn| turn.host == *host));
        let only = only.filter(|_| task::is_on(task, "run_once"));
        for turn in turns.iter().filter(|turn| only.is_none_or(|only| only == turn.host)) {
            for item in self.items(task, context, turn.host) {
                let context = with_item(context, item);
                let Some(turn) = self.admit(task, &context, turn) else { continue };
                let step = Step {
                    arguments: self.arguments(call, &context, turn.host),
                    call,
                    context: &context,
                    turn,
                };
                // What one host learns in such a task, all do.
                let learners = turns
                    .iter()
                    .map(|turn| turn.host)
                    .filter(|host| only.is_some() || *host == step.turn.host);
                match call.module {
                    Module::SetFact => self.set_facts(&step, &learners.collect_vec()),
                    Module::IncludeVars => self.include_variables(&step, &learners.collect_vec()),
                    Module::Uri => {
                        _ = task.get("register").and_then(|name| self.register_response(&step, name.known()?))
                    }
                    _ => self.act_in_doubt(task, &step),
                }
            }
        }
    }

    fn act_in_doubt(&mut self, task: &Value, step: &Step) {
        let delegate = task.get("delegate_to").map(|name| self.fill(step.context, step.turn.host, name));
        let delegate = delegate.and_then(|name| self.site.hosts.host_named(name.known()?));
        self.mount(delegate.unwrap_or(step.turn.host));
        step.turn.choices.iter().for_each(|test| self.run.enter(&Branch::either(*test), 0, Doubt::Open));
        self.act(step);
        step.turn.choices.iter().for_each(|_| self.run.leave());
    }

    fn arguments(&mut self, call: &Call, context: &Context, host: HostId) -> Value {
        let filled = self.fill(context, host, &call.arguments);
        Value::map(filled.items().iter().flat_map(Value::entries).cloned())
    }

    /// Hosts that include the same thing go through it together, as a task may read what another host has learnt.
    fn include(&mut self, task: &Value, call: &Call, context: &Context, turns: &[Turn]) {
        let mut batches: Vec<(Inclusion, Vec<Turn>)> = Vec::new();
        for turn in turns {
            for item in self.items(task, context, turn.host) {
                let context = with_item(context, item.clone());
                let key = (self.arguments(call, &context, turn.host), item);
                let is_same = |(other, turns): &(_, Vec<Turn>)| {
                    *other == key && turns.iter().all(|own| own.host != turn.host)
                };
                let index = batches.iter().position(is_same).unwrap_or(batches.len());
                if index == batches.len() {
                    batches.push((key, Vec::new()));
                }
                batches[index].1.push(turn.clone());
            }
        }
        if batches.is_empty() {
            batches.push((
                (Value::map(call.arguments.items().iter().flat_map(Value::entries).cloned()), None),
                Vec::new(),
            ));
        }
        for ((arguments, item), turns) in batches {
            let context = with_item(context, item);
            match call.module {
                Module::IncludeRole | Module::ImportRole => {
                    self.include_role(task, call, &arguments, &context, &turns)
                }
                _ => self.include_tasks(task, &arguments, &context, &turns),
            };
        }
    }

    fn include_tasks(
        &mut self,
        task: &Value,
        arguments: &Value,
        context: &Context,
        turns: &[Turn],
    ) -> Option<()> {
        let path = task::text(arguments, &[FREE_FORM, "file"])?.known()?;
        let beside = context.folders.last().and_then(|folder| self.run.workspace.find(&folder.join(path)));
        let id = beside.or_else(|| self.run.workspace.find(&context.locate(self.run, "tasks", path)?))?;
        let turns = turns.iter().filter_map(|turn| self.admit(task, context, turn)).collect_vec();
        self.task_file(id, context, &turns);
        Some(())
    }

    fn include_role(
        &mut self,
        task: &Value,
        call: &Call,
        arguments: &Value,
        outer: &Context,
        turns: &[Turn],
    ) -> Option<()> {
        let role = self.find_role(task::text(arguments, &["name", "role"])?.known()?, outer)?;
        let mut context = self.enter_role(&role, arguments, outer);
        let is_static = call.module == Module::ImportRole;
        context.variables.extend(task.get("vars").map(layer_of));
        if is_static || task::is_on(arguments, "public") {
            self.lend_role(&role, outer);
        }
        let tested = if is_static { &context } else { outer };
        let turns = turns.iter().filter_map(|turn| self.admit(task, tested, turn)).collect_vec();
        let file = task::text(arguments, &["tasks_from"]).map_or("main", Text::as_str);
        self.role_tasks(&role, file, &context, &turns);
        Some(())
    }

    /// The host's turn inside something that may have a `when`. `None` if that surely fails.
    pub(super) fn admit(&mut self, task: &Value, context: &Context, turn: &Turn) -> Option<Turn> {
        let mut turn = turn.clone();
        for condition in task.get("when").into_iter().flat_map(task::one_or_many) {
            let Some(expression) = condition.text() else {
                (*condition != Value::Bool(false)).then_some(())?;
                continue;
            };
            let test = expression.place();
            let mut variables = self.site.variables(context, turn.host);
            let forced = self.run.forced_arm(&Branch::either(test)).map(|arm| arm == 0);
            match jinja::condition(self.run, &mut variables, expression).or(forced) {
                Some(holds) => holds.then_some(())?,
                None => {
                    turn.guard = Some(test);
                    turn.choices.extend((!variables.has_read_fact).then_some(test));
                }
            }
        }
        Some(turn)
    }
}

fn with_item(context: &Context, item: Option<Layer>) -> Context {
    let mut context = context.clone();
    context.parameters.extend(item);
    context
}
