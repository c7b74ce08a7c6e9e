//! Ansible: follows playbooks for a few hosts of each inventory, without running anything.

mod clusters;
mod control;
mod edit;
mod facts;
mod files;
mod hosts;
mod inventory;
mod kubernetes;
pub mod kubespray;
mod loops;
mod modules;
mod nodes;
mod pattern;
mod play;
mod playbooks;
mod role;
mod targets;
mod task;
mod variables;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::run::Run;
use super::value::Value;
use super::{Entry, Setup};
use crate::source::{FileId, Source, Text};
use crate::workspace::{Memo, Workspace};
use clusters::Project;
use files::Files;
use hosts::Hosts;
use inventory::Inventory;
use play::Player;
use task::{Call, Module};
use variables::Site;

/// A set-up, with the file at which it begins.
type Begun = (FileId, Arc<Setup>);

#[derive(Default)]
pub struct Memory {
    parsed: Rc<files::Parsed>,
    /// By their playbooks and their inventories.
    projects: Memo<(Vec<FileId>, Vec<PathBuf>), Vec<Begun>>,
    kubespray: kubespray::Memory,
}

pub fn resolve(workspace: &Workspace, memory: &super::Memory, taken: &HashSet<FileId>) -> Vec<Entry> {
    let memory = &memory.ansible;
    let files = Files::with(workspace, memory.parsed.clone());
    let playbooks = playbooks::find(&files, taken);
    if playbooks.is_empty() {
        return Vec::new();
    }
    let inventories = inventory::find(&files, taken);
    let mut projects: BTreeMap<&Path, Project> = BTreeMap::new();
    let below = inventories.iter().flat_map(|own| own.path.ancestors().map(|above| (above, own.as_ref())));
    let below = below.into_group_map();
    for playbook in playbooks {
        let shared = playbook.folder().ancestors().find(|above| below.contains_key(above));
        let base = shared.unwrap_or_else(|| workspace.root_of(playbook.folder()));
        let inventories = || below.get(base).cloned().unwrap_or_default();
        let project = || Project {
            files: &files,
            base: base.to_owned(),
            playbooks: Vec::new(),
            inventories: inventories(),
        };
        projects.entry(base).or_insert_with(project).playbooks.push(playbook);
    }
    let setups = |project: &Project| {
        let paths = project.inventories.iter().map(|own| own.path.clone());
        let key = || (project.playbooks.iter().map(|file| file.id).collect(), paths.collect());
        memory.projects.recall(workspace, key, || {
            // The result depends on the inventories' files, which were read when they were found.
            project
                .inventories
                .iter()
                .flat_map(|own| &own.hosts.files)
                .for_each(|id| _ = workspace.load(*id));
            // Done here, `entries_of` finds nothing to change, and the set-ups stay the same objects.
            let entries =
                entries_of(project.setups().into_iter().map(|(file, setup)| (file, Arc::new(setup))));
            entries
                .into_iter()
                .flat_map(|Entry { file, setups }| setups.into_iter().map(move |own| (file, own)))
                .collect()
        })
    };
    entries_of(projects.values().flat_map(setups))
}

/// Whether a file that nothing leads to is plainly Ansible's, and may not parse. `parses_as_template` rules that out
/// for all but a playbook, which is left over only if something is wrong with it.
pub fn is_own(source: &Source, parses_as_template: bool) -> bool {
    let (name, text) = (source.file_name(), &source.text);
    let is_in = |wanted: &[&str]| source.path.iter().any(|folder| wanted.iter().any(|own| folder == *own));
    let is_part = || {
        is_in(&["group_vars", "host_vars"])
            || (is_in(&["tasks", "handlers", "defaults", "vars"])
                && (is_in(&["roles"]) || name.starts_with("main.")))
            || (text.contains("hosts:") && (text.contains("ansible_host") || text.contains("children:")))
    };
    (name.ends_with(".yml") || name.ends_with(".yaml"))
        && (playbooks::has_plays(text) || (!parses_as_template && is_part()))
        && !is_in(&["templates"])
        && !super::has_extension(name, &super::file::TEMPLATE_EXTENSIONS)
}

/// Gathers set-ups by the file at which each begins. None uses another's, or that one would be dropped.
fn entries_of(setups: impl IntoIterator<Item = Begun>) -> Vec<Entry> {
    let setups = setups.into_iter().into_group_map();
    let own: HashSet<FileId> = setups.keys().copied().collect();
    let entry = |(file, mut setups): (FileId, Vec<Arc<Setup>>)| {
        setups.iter_mut().for_each(|setup| super::disuse(setup, &own));
        Entry { file, setups }
    };
    setups.into_iter().map(entry).sorted_by_key(|entry| entry.file).collect()
}

/// Runs a playbook for another tool, which gives the machines itself. Its `hosts` count unless it names an inventory.
pub fn provision(
    run: &mut Run,
    playbook: &Path,
    hosts: Vec<(String, Vec<(Text, Value)>)>,
    groups: Vec<(String, Vec<String>)>,
    inventory: Option<&Path>,
    extra_vars: Vec<(Text, Value)>,
) {
    let files = Files::new(run.workspace);
    let Some(playbook) = run.workspace.find(playbook).map(|id| run.workspace.file(id)) else { return };
    let named = inventory
        .map(|path| Inventory::at(&files, path).hosts.clone())
        .filter(|hosts| !hosts.all().is_empty());
    let hosts = named.unwrap_or_else(|| generated_inventory(hosts, &groups));
    let mut site = Site::new(run, &files, Rc::new(hosts), playbook.folder());
    site.extra = files::layer_of(&Value::map(extra_vars));
    let mut player = Player::new(run, site);
    player.playbook(playbook.id);
    player.finish();
}

/// A group named `NAME:children` lists groups, and one named `NAME:vars` lists `key=value`.
fn generated_inventory(
    machines: Vec<(String, Vec<(Text, Value)>)>,
    groups: &[(String, Vec<String>)],
) -> Hosts {
    let mut hosts = Hosts::new(None);
    for (name, variables) in machines {
        let host = hosts.add_host(&Text::glue(&name));
        hosts.join(host, &Text::glue("ungrouped"));
        variables.into_iter().for_each(|(name, value)| hosts.set_on_host(host, &name, value));
    }
    for (header, lines) in groups {
        let (group, kind) = header.split_once(':').unwrap_or((header, ""));
        let group = Text::glue(group);
        hosts.add_group(&group);
        for line in lines {
            match (kind, line.split_once('=')) {
                ("children", _) => hosts.add_child(&group, &Text::glue(line)),
                ("vars", Some((name, value))) => hosts.set_on_group(&group, name, Text::glue(value).into()),
                _ => {
                    let names =
                        crate::syntax::inventory::expand(line, crate::limits::NODES).unwrap_or_default();
                    let members = names.iter().filter_map(|name| hosts.host_named(name)).collect_vec();
                    members.into_iter().for_each(|host| hosts.join(host, &group));
                }
            }
        }
    }
    hosts
}

/// Makes the edit of a task that no playbook leads to, if it is one.
pub fn edit_file(run: &mut Run, task: &Value) -> Option<()> {
    let call = Call::of(task)
        .filter(|call| matches!(call.module, Module::Replace | Module::Lineinfile | Module::Blockinfile))?;
    let folder = run.entry.folder().to_owned();
    edit::apply(run, &folder, call.module, call.arguments.items().last()?, call.at)
}
