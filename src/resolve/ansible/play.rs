//! Playbooks and their plays: which hosts each is followed for, and with which variables.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use itertools::Itertools;

use super::files::{Layer, layer_of};
use super::hosts::{HostId, Hosts};
use super::task::{self, Call, FREE_FORM, Module};
use super::variables::{Context, Site};
use super::{nodes, pattern};
use crate::claims::Role;
use crate::resolve::Unparsed;
use crate::resolve::disk::Disk;
use crate::resolve::machines;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{FileId, Span, Text, Why};

const MOST_HOSTS_FOLLOWED: usize = 6;

pub struct Player<'r, 'a, 'f> {
    pub run: &'r mut Run<'a>,
    pub site: Site<'f>,
    /// With no inventory, the groups that have variables and that the host may be in.
    pub possible_groups: Vec<String>,
    /// The task that ran `kubeadm init`.
    pub init: Option<Span>,
    /// Whether only the way to that task matters, so that manifests and their edits are passed over.
    pub is_trial: bool,
    /// The tasks that were reached, and that write files or run commands.
    pub calls: HashSet<Span>,
    /// Each role that was run, and those that are not to be run again.
    pub roles: HashSet<PathBuf>,
    pub finished_roles: HashSet<PathBuf>,
    /// The templates that were chosen in place of a fact.
    pub(super) guessed: HashSet<FileId>,
    pub(super) play: Play,
    /// The files and roles that are being followed, one inside the other.
    pub(super) open_files: Vec<FileId>,
    /// Each host's files, and the host whose files the run has now.
    disks: HashMap<HostId, Disk>,
    disk_owner: Option<HostId>,
    pub(super) written: HashSet<(HostId, PathBuf)>,
    pub(super) cluster_commands: HashSet<(Span, String)>,
}

#[derive(Default)]
pub(super) struct Play {
    pub hosts: Vec<HostId>,
    /// Those for which its tasks are not followed.
    pub passed_over: Rc<HashSet<HostId>>,
    /// What roles lend to the rest of the play.
    pub lent_defaults: Vec<Layer>,
    pub lent_variables: Vec<Layer>,
    /// A role without parameters runs once in a play.
    pub plain_roles: HashSet<PathBuf>,
}

/// A host for which a task is followed.
#[derive(Clone)]
pub(super) struct Turn {
    pub host: HostId,
    /// The innermost `when` that could not be decided, and is taken to hold.
    pub guard: Option<Span>,
    /// The undecided ones that rest on no fact, and so choose between set-ups.
    pub choices: Vec<Span>,
}

impl<'r, 'a, 'f> Player<'r, 'a, 'f> {
    pub fn new(run: &'r mut Run<'a>, site: Site<'f>) -> Self {
        Self {
            run,
            site,
            possible_groups: Vec::new(),
            is_trial: false,
            init: None,
            calls: HashSet::new(),
            roles: HashSet::new(),
            finished_roles: HashSet::new(),
            guessed: HashSet::new(),
            play: Play::default(),
            open_files: Vec::new(),
            disks: HashMap::new(),
            disk_owner: None,
            written: HashSet::new(),
            cluster_commands: HashSet::new(),
        }
    }

    pub fn playbook(&mut self, id: FileId) {
        self.playbook_within(id, &Context::default());
    }

    /// Follows the items of a file, unless it is being followed already.
    pub(super) fn inside(&mut self, id: FileId, follow: impl FnOnce(&mut Self, &[Value])) {
        self.run.setup.used.insert(id);
        if !self.open_files.contains(&id) {
            let items = self.site.files.parse(id).unwrap_or_else(|| {
                self.run.setup.unparsed.insert(Unparsed::Ansible(id));
                Value::Null
            });
            self.open_files.push(id);
            self.run.depth += 1;
            if self.run.spend(1, || Span::new(id, 0..0)) {
                follow(self, items.items());
            }
            self.run.depth -= 1;
            self.open_files.pop();
        }
    }

    fn playbook_within(&mut self, id: FileId, outer: &Context) {
        let folder = self.run.workspace.file(id).folder().to_owned();
        self.inside(id, |player, plays| {
            for play in plays {
                player.site.playbook_folder.clone_from(&folder);
                let mut context = Context { folders: vec![folder.clone()], ..outer.clone() };
                context.variables.extend(play.get("vars").map(layer_of));
                match play.get("hosts") {
                    Some(hosts) => player.follow_play(play, hosts, context),
                    None => _ = player.import(play, &context),
                }
            }
        });
    }

    fn import(&mut self, entry: &Value, context: &Context) -> Option<()> {
        let call = Call::of(entry)
            .filter(|call| matches!(call.module, Module::ImportPlaybook | Module::IncludeTasks))?;
        let host = self.site.hosts.all().first().copied().unwrap_or_else(|| self.localhost());
        let path = self.fill(context, host, call.written(FREE_FORM)?);
        let id = self.run.workspace.find(&self.site.playbook_folder.join(path.known()?))?;
        self.run.setup.used.insert(id);
        self.admit(entry, context, &Turn { host, guard: None, choices: Vec::new() })?;
        self.playbook_within(id, context);
        Some(())
    }

    fn follow_play(&mut self, play: &Value, pattern: &Value, mut context: Context) {
        let hosts = self.hosts_of(pattern, &context);
        let followed = self.representatives(&hosts);
        let passed_over = Rc::new(hosts.iter().copied().filter(|host| !followed.contains(host)).collect());
        context.play_hosts = Some(self.site.hosts.names(&hosts));
        self.play = Play { hosts, passed_over, ..Play::default() };
        context.variables.push(prompted(play));
        context.environment.extend(play.get("environment").cloned());
        if let Some(first) = followed.first() {
            for choices in play.get("vars_files").into_iter().flat_map(task::one_or_many) {
                let paths = self.fill(&context, *first, choices);
                let layer = task::one_or_many(&paths)
                    .iter()
                    .find_map(|path| self.variables_in(&context, path.known()?));
                context.variables.extend(layer);
            }
        }
        let turns =
            followed.into_iter().map(|host| Turn { host, guard: None, choices: Vec::new() }).collect_vec();
        let list = |key: &str| play.get(key).map_or(&[][..], Value::items);
        list("roles").iter().for_each(|entry| self.lend(entry, &context));
        self.tasks(list("pre_tasks"), &context, &turns);
        for entry in list("roles") {
            self.role_entry(entry, &self.with_lent(&context), &turns);
        }
        for key in ["tasks", "post_tasks"] {
            self.tasks(list(key), &context, &turns);
        }
    }

    /// The variables of a file that a play or a task names.
    pub(super) fn variables_in(&mut self, context: &Context, path: &str) -> Option<Layer> {
        let path = context.locate(self.run, "vars", path)?;
        self.run.setup.used.extend(self.run.workspace.find(&path));
        Some(self.site.files.load_variables(self.run, &path))
    }

    pub(super) fn fill(&mut self, context: &Context, host: HostId, value: &Value) -> Value {
        self.site.variables(context, host).fill(self.run, value)
    }

    pub(super) fn localhost(&mut self) -> HostId {
        let known = self.site.hosts.host_named("localhost");
        known.unwrap_or_else(|| Rc::make_mut(&mut self.site.hosts).add_host(&Text::glue("localhost")))
    }

    fn hosts_of(&mut self, written: &Value, context: &Context) -> Vec<HostId> {
        let localhost = self.localhost();
        let filled = self.fill(context, localhost, written);
        let pattern = task::one_or_many(&filled).iter().map(|term| term.known().unwrap_or("all")).join(",");
        if self.site.lacks_inventory {
            let at = task::one_or_many(written).iter().find_map(Value::text).map(Text::place);
            return at.map(|at| self.stand_in(&pattern, at)).into_iter().collect();
        }
        pattern::select(&self.site.hosts, &pattern.replace("127.0.0.1", "localhost"))
    }

    /// One unknown host serves every play, in the groups that the play names.
    fn stand_in(&mut self, pattern: &str, at: Span) -> HostId {
        let mut hosts = Hosts::new(self.site.hosts.folder.clone());
        let host = hosts.add_host(&Text::unknown(at, Why::Inventory));
        let named = pattern::terms(pattern).filter(|term| !term.starts_with('!'));
        let named = named.filter_map(|term| term.trim_start_matches('&').split('[').next()).collect_vec();
        let role = named.iter().find_map(|name| machines::role_of(name));
        let fits = |group: &&String| {
            let is_narrow = !group.contains("k8s") && !group.contains("kube") || !group.contains("node");
            !is_narrow || role.zip(machines::role_of(group)).is_none_or(|(own, other)| own == other)
        };
        for group in self.possible_groups.iter().filter(fits).filter(|group| !named.contains(&group.as_str()))
        {
            hosts.join(host, &Text::glue(group));
            hosts.set_on_group(&Text::glue(group), "ansible_group_priority", Value::number(0, at));
        }
        named.iter().for_each(|group| hosts.join(host, &Text::glue(group)));
        self.site.hosts = Rc::new(hosts);
        host
    }

    /// The first host of each set of groups, and the second control plane, which joins where the first does not.
    fn representatives(&self, hosts: &[HostId]) -> Vec<HostId> {
        let inventory = &self.site.hosts;
        let is_control = |host: &HostId| nodes::role(inventory, *host) == Some(Role::ControlPlane);
        let kinds = hosts.iter().copied().unique_by(|host| &inventory.host(*host).groups);
        let control_planes = hosts.iter().copied().filter(is_control).take(2);
        let nodes_first = kinds.sorted_by_cached_key(|host| !nodes::is_named_as_node(inventory, *host));
        control_planes
            .chain(hosts.first().copied())
            .chain(nodes_first)
            .unique()
            .take(MOST_HOSTS_FOLLOWED)
            .collect()
    }

    /// Gives the run a host's own files. Where it has none at a path, it sees the other hosts'.
    pub(super) fn mount(&mut self, host: HostId) {
        if let Some(owner) = self.disk_owner.replace(host).filter(|owner| *owner != host) {
            let others = std::mem::replace(&mut self.run.disk, self.disks.remove(&host).unwrap_or_default());
            self.run.disk.add_missing(others.clone());
            self.disks.insert(owner, others);
        }
    }
}

/// The answers to `vars_prompt`, which are its defaults.
fn prompted(play: &Value) -> Layer {
    let answer = |prompt: &Value| {
        let name = prompt.get("name")?.text()?;
        Some((
            name.to_string(),
            prompt.get("default").cloned().unwrap_or_else(|| Value::unknown(name.place(), Why::Input)),
        ))
    };
    Rc::new(play.get("vars_prompt").into_iter().flat_map(Value::items).filter_map(answer).collect())
}
