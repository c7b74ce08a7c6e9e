//! What a variable is for one host at one task, in Ansible's order of precedence.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files::{Files, Layer};
use super::hosts::{HostId, Hosts};
use crate::resolve::jinja::{self, Scope};
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

/// Variables that name variables, one inside the other.
const LONGEST_CHAIN: usize = 24;

/// The variables that last from one play to the next.
pub struct Site<'f> {
    pub files: &'f Files<'f>,
    pub hosts: Rc<Hosts>,
    pub playbook_folder: PathBuf,
    /// These rank below all others, and `extra` above.
    pub defaults: Layer,
    pub extra: Layer,
    /// Whether no inventory says which hosts there are.
    pub lacks_inventory: bool,
    /// From `set_fact` and `register`, and from `include_vars`.
    pub(super) facts: Learnt,
    pub(super) included: Learnt,
}

/// Variables that tasks have set.
#[derive(Default)]
pub(super) struct Learnt {
    values: HashMap<HostId, HashMap<String, Value>>,
    /// The hosts on which a task would have set each name too, had it been followed for them.
    passed_over: HashMap<String, Vec<Rc<HashSet<HostId>>>>,
}

/// What the plays, roles, blocks and includes around a task add. In each list the last ranks highest.
#[derive(Clone, Default)]
pub struct Context {
    pub(super) defaults: Vec<Layer>,
    pub(super) variables: Vec<Layer>,
    /// Of roles, includes and loops. They beat facts.
    pub(super) parameters: Vec<Layer>,
    pub(super) environment: Vec<Value>,
    pub(super) play_hosts: Option<Value>,
    pub(super) role: Option<PathBuf>,
    /// Where relative paths are looked for.
    pub(super) folders: Vec<PathBuf>,
}

pub struct Variables<'s> {
    site: &'s Site<'s>,
    context: &'s Context,
    host: HostId,
    /// `None` while a variable is being worked out. The flag says whether it was reached through `hostvars`.
    memo: HashMap<(HostId, bool, String), Option<Value>>,
    depth: usize,
    /// Whether a gathered fact or a task's result was read.
    pub(super) has_read_fact: bool,
}

impl Learnt {
    pub fn set(&mut self, host: HostId, name: &str, value: Value) {
        self.values.entry(host).or_default().insert(name.to_owned(), value);
    }

    pub fn pass_over(&mut self, name: &str, hosts: &Rc<HashSet<HostId>>) {
        let sets = self.passed_over.entry(name.to_owned()).or_default();
        if !sets.last().is_some_and(|last| Rc::ptr_eq(last, hosts)) {
            sets.push(hosts.clone());
        }
        self.values
            .iter_mut()
            .filter(|(host, _)| hosts.contains(host))
            .for_each(|(_, own)| _ = own.remove(name));
    }

    fn get(&self, host: HostId, name: &str, at: Span) -> Option<Value> {
        let is_passed_over =
            || self.passed_over.get(name).into_iter().flatten().any(|hosts| hosts.contains(&host));
        let own = self.values.get(&host).and_then(|own| own.get(name)).cloned();
        own.or_else(|| is_passed_over().then(|| Value::unknown(at, Why::Fact)))
    }
}

impl<'f> Site<'f> {
    /// The inventory and its variables' files count as used from here on.
    pub fn new(run: &mut Run, files: &'f Files<'f>, hosts: Rc<Hosts>, playbook_folder: &Path) -> Self {
        run.setup.used.extend(&hosts.files);
        run.setup.cut_short = run.setup.cut_short.or(hosts.cut_short);
        for folder in hosts.folder.as_deref().into_iter().chain([playbook_folder]) {
            for kind in ["group_vars", "host_vars"] {
                let folder = folder.join(kind);
                run.setup.used.extend(files.below(&folder).iter());
                for name in files.variables_by_name(&folder).keys() {
                    if hosts.group_named(name).is_some() || hosts.host_named(name).is_some() {
                        files.load_variables(run, &folder.join(name));
                    }
                }
            }
        }
        let (defaults, extra, facts, included) = Default::default();
        let playbook_folder = playbook_folder.to_owned();
        Self { files, hosts, playbook_folder, defaults, extra, lacks_inventory: false, facts, included }
    }

    pub fn variables<'s>(&'s self, context: &'s Context, host: HostId) -> Variables<'s> {
        Variables { site: self, context, host, memo: HashMap::new(), depth: 0, has_read_fact: false }
    }

    /// A host's variable outside any play, templated.
    pub fn value(&self, run: &mut Run, host: HostId, name: &str) -> Option<Value> {
        let at = self.hosts.host(host).name.place();
        self.variables(&Context::default(), host).variable(run, name, at)
    }

    /// What the inventory, `group_vars` and `host_vars` give, as it is written.
    fn of_inventory(&self, id: HostId, name: &str) -> Option<Value> {
        let folders = |kind: &str| {
            let highest_first =
                [Some(&self.playbook_folder), self.hosts.folder.as_ref()].into_iter().flatten();
            highest_first.map(|folder| self.files.variables_by_name(&folder.join(kind))).collect::<Vec<_>>()
        };
        let host = self.hosts.host(id);
        let of_host =
            folders("host_vars").iter().find_map(|own| own.get(host.name.as_str())?.get(name).cloned());
        of_host.or_else(|| host.variables.get(name).cloned()).or_else(|| {
            let (folders, groups) = (folders("group_vars"), self.hosts.groups_of(id));
            let in_groups = itertools::iproduct!(&folders, groups.iter().rev())
                .filter_map(|(folder, group)| folder.get(group.name.as_str()));
            let mut layers = in_groups
                .chain(folders.iter().filter_map(|folder| folder.get("all")))
                .chain(groups.iter().rev().map(|group| &group.variables))
                .chain([self.hosts.shared_variables()]);
            layers.find_map(|layer| layer.get(name).cloned())
        })
    }
}

impl Context {
    /// The file that a task names. `kind` is the folder in which a role keeps such files.
    pub(super) fn locate(&self, run: &Run, kind: &str, path: &str) -> Option<PathBuf> {
        let folders = self.role.iter().chain(self.folders.iter().rev());
        let paths = folders.flat_map(|folder| [folder.join(kind).join(path), folder.join(path)]);
        paths.map(|path| crate::source::normalised(&path)).find(|path| run.exists(path))
    }
}

fn highest(layers: &[Layer], name: &str) -> Option<Value> {
    layers.iter().rev().find_map(|layer| layer.get(name).cloned())
}

impl Variables<'_> {
    /// A value with its expressions filled in.
    pub fn fill(&mut self, run: &mut Run, value: &Value) -> Value {
        match value {
            Value::String(text) if text.trim_start().starts_with("$ANSIBLE_VAULT") => {
                Value::unknown(text.place(), Why::Encrypted)
            }
            _ if value.any_text(&jinja::is_template) => jinja::interpolate(run, self, value),
            _ => value.clone(),
        }
    }

    fn look_up(
        &mut self,
        run: &mut Run,
        host: HostId,
        context: Option<&Context>,
        name: &str,
        at: Span,
    ) -> Option<Value> {
        let key = (host, context.is_none(), name.to_owned());
        match self.memo.get(&key) {
            Some(Some(value)) => return Some(value.clone()),
            None if self.depth < LONGEST_CHAIN => {}
            _ => return Some(Value::unknown(at, Why::Limit("variables that name each other"))),
        }
        let outside = Context::default();
        let context = context.unwrap_or(&outside);
        let value = match self.special(host, context, name, at) {
            Some(value) => return Some(value),
            None => match self.written(host, context, name, at) {
                Some(written) => {
                    self.memo.insert(key.clone(), None);
                    let memo = std::mem::take(&mut self.memo);
                    let mut inner = Variables {
                        site: self.site,
                        context,
                        host,
                        memo,
                        depth: self.depth + 1,
                        has_read_fact: false,
                    };
                    let value = inner.fill(run, &written);
                    self.memo = inner.memo;
                    self.has_read_fact |= inner.has_read_fact;
                    value
                }
                None => self.unwritten(host, name, at)?,
            },
        };
        self.has_read_fact |= value.text().is_some_and(|text| text.gaps().any(|(_, why)| why == Why::Fact));
        self.memo.insert(key, Some(value.clone()));
        Some(value)
    }

    fn written(&self, host: HostId, context: &Context, name: &str, at: Span) -> Option<Value> {
        let site = self.site;
        (site.extra.get(name).cloned())
            .or_else(|| highest(&context.parameters, name))
            .or_else(|| site.facts.get(host, name, at))
            .or_else(|| site.included.get(host, name, at))
            .or_else(|| highest(&context.variables, name))
            .or_else(|| site.of_inventory(host, name))
            .or_else(|| highest(&context.defaults, name))
            .or_else(|| site.defaults.get(name).cloned())
    }

    /// The variables that Ansible itself sets.
    fn special(&self, host: HostId, context: &Context, name: &str, at: Span) -> Option<Value> {
        let hosts = &self.site.hosts;
        let own_name = &hosts.host(host).name;
        let path = |path: &Path| Value::String(Text::computed(&path.to_string_lossy(), at));
        Some(match name {
            "groups"
            | "group_names"
            | "play_hosts"
            | "ansible_play_hosts"
            | "ansible_play_hosts_all"
            | "ansible_play_batch"
                if self.site.lacks_inventory || hosts.cut_short.is_some() =>
            {
                Value::unknown(at, Why::Fact)
            }
            "groups" => hosts.listing(),
            "group_names" => {
                let mut groups = hosts.groups_of(host);
                groups.sort_by_key(|group| group.name.as_str());
                groups.into_iter().map(|group| Value::String(group.name.clone())).collect()
            }
            "play_hosts" | "ansible_play_hosts" | "ansible_play_hosts_all" | "ansible_play_batch" => {
                context.play_hosts.clone()?
            }
            "inventory_hostname_short" if own_name.parse::<std::net::IpAddr>().is_err() => {
                own_name.part(own_name.split('.').next()?).into()
            }
            "inventory_hostname" | "inventory_hostname_short" => own_name.clone().into(),
            "playbook_dir" => path(&self.site.playbook_folder),
            "inventory_dir" => path(hosts.folder.as_ref()?),
            "role_path" => path(context.role.as_ref()?),
            "role_name" => path(context.role.as_ref()?.file_name()?.as_ref()),
            "ansible_check_mode" => Value::Bool(false),
            "omit" => Value::Null,
            _ => return None,
        })
    }

    /// What a variable is that no file sets. `None` if it is undefined.
    fn unwritten(&self, host: HostId, name: &str, at: Span) -> Option<Value> {
        match name {
            "ansible_host" | "ansible_ssh_host" => {
                let other = ["ansible_host", "ansible_ssh_host"]
                    .iter()
                    .find_map(|own| self.site.of_inventory(host, own));
                Some(other.unwrap_or_else(|| self.site.hosts.host(host).name.clone().into()))
            }
            "hostvars" | "vars" | "inventory_file" => Some(Value::unknown(at, Why::Unsupported)),
            _ if name.starts_with("ansible_") => Some(Value::unknown(at, Why::Fact)),
            _ if name.starts_with("vault_") => Some(Value::unknown(at, Why::Encrypted)),
            _ => None,
        }
    }
}

impl Scope for Variables<'_> {
    fn variable(&mut self, run: &mut Run, name: &str, at: Span) -> Option<Value> {
        self.has_read_fact |=
            self.site.lacks_inventory && (name.starts_with("group") || name == "inventory_hostname");
        self.look_up(run, self.host, Some(self.context), name, at)
    }

    fn host_variable(&mut self, run: &mut Run, host: &str, name: &str, at: Span) -> Option<Value> {
        match self.site.hosts.host_named(host) {
            Some(host) => self.look_up(run, host, None, name, at),
            None => Some(Value::unknown(at, Why::Fact)),
        }
    }

    fn file(&mut self, run: &mut Run, path: &Text) -> Option<Text> {
        let found = ["templates", "files"].iter().find_map(|kind| self.context.locate(run, kind, path))?;
        let file = run.read(&self.site.playbook_folder, &path.derive(&found.to_string_lossy()));
        run.use_up(&file);
        Some(file.text)
    }
}
