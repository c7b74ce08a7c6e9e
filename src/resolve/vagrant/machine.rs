//! The machines that a Vagrantfile defines, each with the calls that configure it.

use itertools::Itertools;

use super::ruby::{Library, Message, Ruby};
use crate::claims::Role;
use crate::resolve::machines::role_of;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::Text;

const VAGRANT: Library = Library { name: "Vagrant", deferring: &["configure", "define", "provider"] };
const VIRTUALBOX: &str = "virtualbox";

pub struct Machine {
    pub name: Text,
    /// In Vagrant's order: those for every machine, its own, and then its provider's.
    calls: Vec<Message>,
    pub is_virtualbox: bool,
}

impl Message {
    /// The argument at `index`, if it is a string or a symbol.
    pub fn word(&self, index: usize) -> Option<&str> {
        self.arguments.get(index)?.known()
    }

    /// An option, set in the call's block or among its arguments.
    pub fn option(&self, name: &str) -> Option<&Value> {
        let value = self.settings.get(name).or_else(|| self.arguments.last()?.get(name));
        value.filter(|value| **value != Value::Null)
    }

    pub fn text_option(&self, name: &str) -> Option<&Text> {
        self.option(name)?.text()
    }
}

impl Machine {
    pub fn calls(&self, name: &'static str) -> impl Iterator<Item = &Message> {
        self.calls.iter().filter(move |call| call.name == name)
    }

    pub fn hostname(&self) -> Option<&Text> {
        let (earlier, last) = self.calls("vm.hostname=").enumerate().last()?;
        last.arguments.first()?.text().filter(|_| earlier == 0 || last.conditions.is_empty())
    }

    pub fn role(&self) -> Option<Role> {
        role_of(&self.name).or_else(|| role_of(self.hostname()?))
    }
}

pub fn all(run: &mut Run) -> Vec<Machine> {
    let (text, path) = (run.text_of(run.entry.id), run.entry.absolute.clone());
    let mut ruby = Ruby::new(run, VAGRANT);
    let top = text.and_then(|text| ruby.run_file(text, path)).unwrap_or_default();
    let configured =
        top.iter().filter(|call| call.name == "configure").flat_map(|call| ruby.run_deferred(call));
    let (definitions, shared): (Vec<_>, Vec<_>) = configured.partition(|call| call.name == "vm.define");

    let mut machines: Vec<Machine> = Vec::new();
    let named = |name: Text| Machine { name, calls: shared.clone(), is_virtualbox: false };
    for definition in &definitions {
        // Past the budget no block is run, so a further machine would seem to have no settings.
        if !ruby.run.spend(shared.len() / 4 + machines.len() / 64, || definition.at) {
            break;
        }
        let name = definition.arguments.first().and_then(Value::text).cloned().unwrap_or_default();
        let earlier = machines.iter().position(|machine| name.known() == Some(&machine.name));
        let index = earlier.unwrap_or(machines.len());
        machines.extend(earlier.is_none().then(|| named(name)));
        machines[index].calls.extend(ruby.run_deferred(definition));
    }
    if definitions.is_empty() {
        machines.push(named(Text::glue("default")));
    }
    machines.iter_mut().for_each(|machine| apply_provider(&mut ruby, machine));
    machines
}

fn apply_provider(ruby: &mut Ruby, machine: &mut Machine) {
    let blocks = machine.calls("vm.provider").cloned().collect_vec();
    let named = blocks.iter().map(|block| block.word(0).unwrap_or_default()).collect_vec();
    let preferred = named.first().copied().filter(|_| !named.contains(&VIRTUALBOX)).unwrap_or(VIRTUALBOX);
    let provider =
        ruby.environment_variable("VAGRANT_DEFAULT_PROVIDER").unwrap_or_else(|| preferred.to_owned());
    machine.is_virtualbox = provider == VIRTUALBOX;
    for block in blocks.iter().filter(|block| block.word(0) == Some(&provider)) {
        machine.calls.extend(ruby.run_deferred(block));
    }
}
