//! The `ansible` and `ansible_local` provisioners.

use std::path::PathBuf;

use super::machine::Machine;
use super::ruby::Message;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::resolve::{ansible, disk};
use crate::source::Text;
use crate::syntax::yaml;

pub fn run(run: &mut Run, call: &Message, machine: &Machine, all: &[Machine]) -> Option<()> {
    let playbook = locate(run, call, call.text_option("playbook")?)?;
    let inventory = call.text_option("inventory_path").and_then(|path| locate(run, call, path));
    let groups: Vec<_> =
        call.option("groups").map(Value::entries).unwrap_or_default().iter().map(group).collect();
    // Vagrant limits a play to its own machine, but the playbook may look the others up through their groups.
    let is_alone = call.option("limit").is_none() && groups.is_empty();
    let machines = if is_alone { std::slice::from_ref(machine) } else { all };
    let host = |machine: &Machine| {
        let variables = call.option("host_vars").and_then(|all| all.get(&machine.name));
        (machine.name.to_string(), variables.map(host_variables).unwrap_or_default())
    };
    let extra_vars = extra_vars(run, call)?;
    ansible::provision(
        run,
        &playbook,
        machines.iter().map(host).collect(),
        groups,
        inventory.as_deref(),
        extra_vars,
    );
    Some(())
}

fn locate(run: &Run, call: &Message, path: &Text) -> Option<PathBuf> {
    let folder =
        disk::path_in(run.entry.folder(), call.text_option("provisioning_path").map_or("", Text::as_str));
    run.locate(&folder, path.known()?)
}

/// A group's name with its lines in an inventory: members, or for `NAME:vars` assignments.
fn group((name, members): &(Text, Value)) -> (String, Vec<String>) {
    let named = members.items().iter().chain([members]).filter_map(Value::known).map(str::to_owned);
    let assignment = |(key, value): &(Text, Value)| {
        let value = if let Value::Bool(flag) = value { flag.to_string() } else { value.text()?.to_string() };
        Some(format!("{}={value}", key.as_str()))
    };
    (name.to_string(), named.chain(members.entries().iter().filter_map(assignment)).collect())
}

/// They are a hash, or `key=value` words in a string or a list.
fn host_variables(given: &Value) -> Vec<(Text, Value)> {
    let lines = given.items().iter().chain([given]).filter_map(Value::text);
    let assignments = lines.flat_map(|line| {
        let pairs = line.split_whitespace().filter_map(|word| word.split_once('='));
        pairs.map(|(key, value)| (line.part(key), line.part(value.trim_matches(['\'', '"'])).into()))
    });
    given.entries().iter().cloned().chain(assignments).collect()
}

/// They are a hash, or the path of a file. `None` if they are unknown, as they could then replace any variable.
fn extra_vars(run: &Run, call: &Message) -> Option<Vec<(Text, Value)>> {
    match call.option("extra_vars") {
        None => Some(Vec::new()),
        Some(Value::Map(entries)) => Some(entries.to_vec()),
        Some(path) => {
            let path = path.text()?;
            let file = run.workspace.find(&locate(run, call, &path.part(path.trim_start_matches('@')))?)?;
            let root = yaml::first_root(run.sources, &run.text_of(file)?)?;
            Some(Value::of_node(run.sources, &root).entries().to_vec())
        }
    }
}
