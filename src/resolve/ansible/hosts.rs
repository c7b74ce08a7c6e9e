//! An inventory's hosts and groups.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use itertools::Itertools;

use super::files::Layer;
use crate::limits;
use crate::resolve::value::Value;
use crate::source::{FileId, Span, Text, Why};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(usize);

const ALL: GroupId = GroupId(0);
const UNGROUPED: GroupId = GroupId(1);

#[derive(Clone)]
pub struct Host {
    pub name: Text,
    pub variables: Layer,
    /// Those that list it, without their parents.
    pub groups: Vec<GroupId>,
}

#[derive(Clone)]
pub struct Group {
    pub name: Text,
    pub variables: Layer,
    hosts: Vec<HostId>,
    children: Vec<GroupId>,
    parents: Vec<GroupId>,
}

#[derive(Clone, Default)]
pub struct Hosts {
    pub files: Vec<FileId>,
    /// The folder whose `group_vars` and `host_vars` are the inventory's.
    pub folder: Option<PathBuf>,
    /// The range that has too many hosts.
    pub cut_short: Option<(Span, Why)>,
    hosts: Vec<Host>,
    groups: Vec<Group>,
    host_ids: HashMap<String, HostId>,
    group_ids: HashMap<String, GroupId>,
    depths: OnceCell<Vec<usize>>,
    listing: OnceCell<Value>,
}

impl Hosts {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let mut hosts = Self { folder, ..Self::default() };
        hosts.add_group(&Text::glue("all"));
        hosts.add_group(&Text::glue("ungrouped"));
        hosts
    }

    pub fn host(&self, id: HostId) -> &Host {
        &self.hosts[id.0]
    }

    pub fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.0]
    }

    pub fn host_named(&self, name: &str) -> Option<HostId> {
        self.host_ids.get(name).copied()
    }

    pub fn group_named(&self, name: &str) -> Option<GroupId> {
        self.group_ids.get(name).copied()
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len()).map(GroupId)
    }

    /// How many more hosts it may take.
    pub fn room(&self) -> usize {
        limits::NODES.saturating_sub(self.hosts.len())
    }

    pub fn add_group(&mut self, name: &Text) -> GroupId {
        (self.depths, self.listing) = Default::default();
        *self.group_ids.entry(name.to_string()).or_insert_with(|| {
            let (hosts, children, parents) = Default::default();
            self.groups.push(Group {
                name: name.clone(),
                variables: Layer::default(),
                hosts,
                children,
                parents,
            });
            GroupId(self.groups.len() - 1)
        })
    }

    /// A host that is in no group is not in `all` either, as the implicit `localhost` is not.
    pub fn add_host(&mut self, name: &Text) -> HostId {
        *self.host_ids.entry(name.to_string()).or_insert_with(|| {
            self.hosts.push(Host { name: name.clone(), variables: Layer::default(), groups: Vec::new() });
            HostId(self.hosts.len() - 1)
        })
    }

    pub fn join(&mut self, host: HostId, group: &Text) {
        let group = self.add_group(group);
        if !self.hosts[host.0].groups.contains(&group) {
            self.hosts[host.0].groups.push(group);
            self.groups[group.0].hosts.push(host);
        }
    }

    pub fn add_child(&mut self, parent: &Text, child: &Text) {
        let (parent, child) = (self.add_group(parent), self.add_group(child));
        if child != ALL && !self.groups[child.0].parents.contains(&parent) {
            self.groups[child.0].parents.push(parent);
            self.groups[parent.0].children.push(child);
        }
    }

    pub fn set_on_host(&mut self, host: HostId, name: &str, value: Value) {
        Rc::make_mut(&mut self.hosts[host.0].variables).insert(name.to_owned(), value);
    }

    pub fn set_on_group(&mut self, group: &Text, name: &str, value: Value) {
        let group = self.add_group(group);
        Rc::make_mut(&mut self.groups[group.0].variables).insert(name.to_owned(), value);
    }

    fn children(&self, group: GroupId) -> Vec<GroupId> {
        let own = self.group(group).children.iter().copied();
        if group != ALL {
            return own.collect();
        }
        let tops = self.groups().skip(2).filter(|other| self.group(*other).parents.is_empty());
        [UNGROUPED].into_iter().chain(own).chain(tops).collect()
    }

    /// A group's hosts and those of its children, in Ansible's order.
    pub fn members(&self, group: GroupId) -> Vec<HostId> {
        if group == UNGROUPED {
            let listed = self.group(UNGROUPED).hosts.iter().chain(&self.group(ALL).hosts).copied().unique();
            return listed
                .filter(|host| self.host(*host).groups.iter().all(|own| own.0 <= UNGROUPED.0))
                .collect();
        }
        let own =
            |group| if group == UNGROUPED { self.members(group) } else { self.group(group).hosts.clone() };
        reachable(vec![group], |group| self.children(group)).into_iter().flat_map(own).unique().collect()
    }

    pub fn all(&self) -> Vec<HostId> {
        self.members(ALL)
    }

    /// The groups that hold a host, other than `all`, from the one whose variables rank lowest.
    pub fn groups_of(&self, host: HostId) -> Vec<&Group> {
        let depths = self.depths.get_or_init(|| self.measure_depths());
        let above = reachable(self.host(host).groups.clone(), |group| self.group(group).parents.clone());
        let rank = |id: &GroupId| {
            let group = self.group(*id);
            let priority = group.variables.get("ansible_group_priority").and_then(Value::integer);
            (depths[id.0], priority.unwrap_or(1), group.name.as_str())
        };
        let named = above.into_iter().filter(|group| group.0 > UNGROUPED.0).sorted_by_key(rank).collect_vec();
        let is_ungrouped = named.is_empty() && !self.host(host).groups.is_empty();
        named.into_iter().chain(is_ungrouped.then_some(UNGROUPED)).map(|group| self.group(group)).collect()
    }

    pub fn shared_variables(&self) -> &Layer {
        &self.group(ALL).variables
    }

    fn measure_depths(&self) -> Vec<usize> {
        let mut depths = vec![1; self.groups.len()];
        depths[ALL.0] = 0;
        // The bound ends a cycle of groups.
        for _ in 0..limits::DEPTH {
            let depth = |group: &Group| group.parents.iter().map(|parent| depths[parent.0] + 1).max();
            let next = self
                .groups
                .iter()
                .zip(&depths)
                .map(|(group, old)| depth(group).unwrap_or(*old))
                .collect_vec();
            if std::mem::replace(&mut depths, next) == depths {
                break;
            }
        }
        depths
    }

    pub fn names(&self, hosts: &[HostId]) -> Value {
        hosts.iter().map(|host| Value::String(self.host(*host).name.clone())).collect()
    }

    /// The variable `groups`.
    pub fn listing(&self) -> Value {
        let entry = |group| (self.group(group).name.clone(), self.names(&self.members(group)));
        self.listing.get_or_init(|| Value::map(self.groups().map(entry))).clone()
    }
}

/// The groups that `next` leads to, level by level.
fn reachable(mut groups: Vec<GroupId>, next: impl Fn(GroupId) -> Vec<GroupId>) -> Vec<GroupId> {
    let (mut seen, mut done): (HashSet<GroupId>, _) = (groups.iter().copied().collect(), 0);
    while let Some(group) = groups.get(done).copied() {
        groups.extend(next(group).into_iter().filter(|other| seen.insert(*other)));
        done += 1;
    }
    groups
}
