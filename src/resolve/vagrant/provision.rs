//! Synced folders and provisioners, followed on one machine of each kind.

use std::path::Path;

use itertools::Itertools;

use super::machine::Machine;
use super::playbook;
use super::ruby::Message;
use crate::claims::Role;

use crate::resolve::disk::{self, Stream};
use crate::resolve::has_extension;
use crate::resolve::run::Run;
use crate::resolve::shell::Shell;
use crate::resolve::value::Value;
use crate::source::{Text, Why};

const HOME: &str = "/home/vagrant";
const MOST_MACHINES: usize = 6;

pub fn all(run: &mut Run, machines: &[Machine]) {
    let control_plane_first =
        machines.iter().sorted_by_key(|machine| machine.role() != Some(Role::ControlPlane));
    for machine in control_plane_first.unique_by(|machine| likeness(machine)).take(MOST_MACHINES) {
        let (earlier_inits, earlier) = (inits(run), run.setup.documents.clone());
        provision(run, machine, machines);
        // Only one machine starts the cluster, so this one was followed down a branch that is not for it.
        if earlier_inits > 0 && inits(run) > earlier_inits {
            run.setup.documents = earlier;
        }
    }
    Shell::new(run).run_written_scripts();
}

/// How many times the run has reached `kubeadm init`.
pub fn inits(run: &Run) -> usize {
    run.setup.documents.iter().filter(|document| document.is_init()).count()
}

/// It is the same for machines that run the same scripts, with values that differ only in their numbers.
fn likeness(machine: &Machine) -> Vec<String> {
    let described = |call: &Message| {
        let values = ["inline", "args", "env"]
            .into_iter()
            .filter_map(|name| call.option(name))
            .flat_map(|value| [value].into_iter().chain(value.children()));
        let words =
            values.filter_map(Value::text).flat_map(|text| text.chars()).filter(|c| !c.is_ascii_digit());
        let files = ["path", "playbook"].into_iter().filter_map(|name| call.text_option(name));
        files.flat_map(|path| path.chars()).chain(words).collect::<String>()
    };
    machine.calls("vm.provision").map(described).chain([format!("{:?}", machine.role())]).collect()
}

/// A provisioner that has a name replaces an earlier one of that name.
fn provisioners(machine: &Machine) -> Vec<&Message> {
    let all = machine.calls("vm.provision").collect_vec();
    let name = |call: &Message| call.option("type").and(call.word(0)).map(str::to_owned);
    let identity =
        |(index, call): &(usize, &&Message)| name(call).filter(|_| call.conditions.is_empty()).ok_or(*index);
    let mut kept = all.iter().enumerate().rev().unique_by(identity).map(|(_, call)| *call).collect_vec();
    kept.reverse();
    kept
}

fn provision(run: &mut Run, machine: &Machine, all: &[Machine]) {
    let folder = run.entry.folder().to_owned();
    run.mounts = vec![("/vagrant".into(), folder.clone())];
    for call in
        machine.calls("vm.synced_folder").filter(|call| call.option("disabled") != Some(&Value::Bool(true)))
    {
        let paths = call.word(0).zip(call.word(1));
        run.mounts.extend(paths.map(|(host, guest)| (guest.into(), disk::path_in(&folder, host))));
    }
    for call in provisioners(machine) {
        run.conditions.clone_from(&call.conditions);
        match call.option("type").and_then(Value::known).or(call.word(0)) {
            Some("shell") => shell(run, machine, call),
            Some("file") => upload(run, call),
            Some("ansible" | "ansible_local") => playbook::run(run, call, machine, all),
            _ => None,
        };
    }
    run.conditions.clear();
}

fn upload(run: &mut Run, call: &Message) -> Option<()> {
    let (source, destination) = (call.text_option("source")?, call.text_option("destination")?);
    let from = disk::path_in(run.entry.folder(), source.known()?);
    let to =
        disk::path_in(Path::new(HOME), destination.trim_start_matches("~/").trim_start_matches("$HOME/"));
    let to = if destination.ends_with('/') { to.join(from.file_name()?) } else { to };
    match run.workspace.find(&from) {
        Some(file) => run.write(to, Stream::of_file(run.text_of(file)?, file)),
        None => run.mounts.push((to, from)),
    }
    Some(())
}

fn shell(run: &mut Run, machine: &Machine, call: &Message) -> Option<()> {
    let (script, path) = match call.text_option("path") {
        Some(path) if has_extension(path, &["ps1", "bat", "cmd"]) => return None,
        Some(path) => {
            let path = disk::path_in(run.entry.folder(), path);
            let file = run.workspace.find(&path)?;
            run.setup.used.insert(file);
            (run.text_of(file)?, Some(path))
        }
        None => (call.text_option("inline")?.clone(), None),
    };
    let mut shell = Shell::new(run).on_machine(machine.hostname().cloned(), Path::new(HOME));
    shell.run_with_prelude(&prelude(call), &script, path);
    Some(())
}

/// The commands that set a script's environment and arguments. Vagrant leaves both to the machine's shell to expand.
fn prelude(call: &Message) -> Text {
    let mut prelude = Text::default();
    for (name, value) in call.option("env").map(Value::entries).unwrap_or_default() {
        // What Vagrant's own environment lacks is left unset, so that the script's default holds.
        let is_unset = matches!(value, Value::Unknown(gap) if gap.gaps().all(|(_, why)| why == Why::Input));
        if !is_unset {
            prelude.push(&Text::join(
                [&Text::glue("export "), name, &Text::glue("="), &quoted(value, call)],
                "",
            ));
            prelude.push_glue("\n");
        }
    }
    prelude.push_glue("set -- ");
    match call.option("args") {
        Some(Value::List(items)) => {
            prelude.push(&Text::join(&items.iter().map(|item| quoted(item, call)).collect_vec(), " "))
        }
        line => prelude.push(&line.and_then(Value::text).cloned().unwrap_or_default()),
    }
    prelude
}

fn quoted(value: &Value, call: &Message) -> Text {
    let text = match value {
        Value::Null => Text::default(),
        Value::Bool(flag) => Text::computed(&flag.to_string(), call.at),
        other => other.text().cloned().unwrap_or_else(|| Text::unknown(call.at, Why::Unsupported)),
    };
    let escaped = text.spliced(text.match_indices('"').map(|(at, _)| (at..at, Text::glue("\\"))));
    escaped.between("\"", "\"")
}
