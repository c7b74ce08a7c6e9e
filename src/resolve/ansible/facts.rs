//! The modules that change variables and the inventory.

use std::rc::Rc;

use super::control::Step;
use super::files::Layer;
use super::hosts::HostId;
use super::play::Player;
use super::task::{self, FREE_FORM};
use crate::resolve::branch::Branch;
use crate::resolve::jinja::Scope;
use crate::resolve::stock;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};
use itertools::Itertools;

const RESPONSE_KEYS: [&str; 4] = ["status", "changed", "failed", "skipped"];
const HOST_KEYS: [&str; 3] = ["name", "host", "hostname"];
const GROUP_KEYS: [&str; 3] = ["groups", "group", "groupname"];

impl Player<'_, '_, '_> {
    pub(super) fn set_facts(&mut self, step: &Step, learners: &[HostId]) {
        for (name, value) in step.arguments.entries() {
            let value = self.guarded(step, name, value.clone());
            self.site.facts.pass_over(name, &self.play.passed_over);
            learners.iter().for_each(|host| self.site.facts.set(*host, name, value.clone()));
        }
    }

    /// What `uri` registers. Upstream's manifests are known.
    pub(super) fn register_response(&mut self, step: &Step, name: &str) -> Option<()> {
        let content = stock::download(task::text(&step.arguments, &["url"])?).text;
        let content = Some(content).filter(Text::is_stock)?;
        let others = RESPONSE_KEYS.map(|key| (Text::glue(key), Value::unknown(step.call.at, Why::Fact)));
        let response = Value::map(others.into_iter().chain([(Text::glue("content"), content.into())]));
        self.site.facts.set(step.turn.host, name, response);
        Some(())
    }

    fn guarded(&mut self, step: &Step, name: &str, value: Value) -> Value {
        let Some(test) = step.turn.guard else { return value };
        let old = self.site.variables(step.context, step.turn.host).variable(self.run, name, test);
        self.either(test, value, old)
    }

    /// What is known of a variable that a task may or may not have changed.
    fn either(&mut self, test: Span, new: Value, old: Option<Value>) -> Value {
        match (&new, &old) {
            (_, None) => new,
            (_, Some(old)) if *old == new => new,
            (Value::String(new), Some(Value::String(old))) => {
                self.run.merge(&Branch::either(test), new, old).into()
            }
            _ => Value::unknown(test, Why::Fact),
        }
    }

    pub(super) fn include_variables(&mut self, step: &Step, learners: &[HostId]) {
        let Some(path) = task::text(&step.arguments, &[FREE_FORM, "file", "dir"]) else { return };
        let mut layer = match path.known() {
            Some(path) => self.variables_in(step.context, path).unwrap_or_default(),
            None => self.possible_variables(step),
        };
        if let Some(name) = task::text(&step.arguments, &["name"]) {
            let entries = layer.iter().map(|(key, value)| (Text::glue(key), value.clone()));
            let entries = entries.sorted_by_key(|(key, _)| key.to_string());
            layer = Rc::new([(name.to_string(), Value::map(entries))].into());
        }
        for (name, value) in layer.iter() {
            let value = self.guarded(step, name, value.clone());
            self.site.included.pass_over(name, &self.play.passed_over);
            learners.iter().for_each(|host| self.site.included.set(*host, name, value.clone()));
        }
    }

    /// A file that a fact chooses may be any of those in `vars`, so what they set is unknown.
    fn possible_variables(&self, step: &Step) -> Layer {
        let folder = step.context.role.as_ref().unwrap_or(&self.site.playbook_folder).join("vars");
        let files = self.site.files.variables_by_name(&folder);
        let names = files.iter().filter(|(file, _)| *file != "main").flat_map(|(_, layer)| layer.keys());
        Rc::new(names.map(|name| (name.clone(), Value::unknown(step.call.at, Why::Fact))).collect())
    }

    pub(super) fn add_host(&mut self, step: &Step) -> Option<()> {
        let hosts = Rc::make_mut(&mut self.site.hosts);
        let host = hosts.add_host(task::text(&step.arguments, &HOST_KEYS)?);
        hosts.join(host, &Text::glue("all"));
        let groups = task::argument(&step.arguments, &GROUP_KEYS).into_iter().flat_map(task::one_or_many);
        for groups in groups.filter_map(Value::text) {
            groups.split(',').for_each(|group| hosts.join(host, &groups.part(group.trim())));
        }
        let is_variable = |name: &str| !HOST_KEYS.contains(&name) && !GROUP_KEYS.contains(&name);
        for (name, value) in step.arguments.entries().iter().filter(|(name, _)| is_variable(name)) {
            hosts.set_on_host(host, name, value.clone());
        }
        Some(())
    }

    pub(super) fn group_by(&mut self, step: &Step) -> Option<()> {
        let group = task::text(&step.arguments, &["key"]).filter(|key| key.known().is_some())?;
        Rc::make_mut(&mut self.site.hosts).join(step.turn.host, group);
        Some(())
    }
}
