//! Kubespray: each inventory is a cluster. Its roles are modelled and not followed, so they need not be there.

mod defaults;
mod objects;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::files::{Files, variables_home};
use super::hosts::{HostId, Hosts};
use super::inventory::{self, Inventory};
use super::nodes;
use super::variables::{Context, Site};
use crate::resolve::{self, Entry, has_extension, run};
use crate::source::{FileId, Source, Span, Text};
use crate::workspace::{File, Memo, Workspace};

const DEFAULTS_ROLES: [&str; 2] = ["roles/kubespray_defaults", "roles/kubespray-defaults"];
/// What a copy of Kubespray holds besides the user's inventories.
const UPSTREAM_PARTS: [&str; 13] = [
    "roles",
    "playbooks",
    "extra_playbooks",
    "contrib",
    "tests",
    "test-infra",
    "scripts",
    "docs",
    ".gitlab-ci",
    "inventory/local",
    "Vagrantfile",
    "Makefile",
    ".gitlab-ci.yml",
];
const TELLING_VARIABLES: [&str; 3] = ["kube_network_plugin", "kube_pods_subnet", "kube_service_addresses"];
const CONTROL_PLANE: &str = "kube_control_plane";
/// Kubespray puts the members of each second group into the first.
const IMPLIED_GROUPS: [(&str, &str); 4] = [
    (CONTROL_PLANE, "kube-master"),
    ("kube_node", "kube-node"),
    ("k8s_cluster", CONTROL_PLANE),
    ("k8s_cluster", "kube_node"),
];

#[derive(Default)]
pub struct Memory {
    signs: Memo<FileId, bool>,
}

pub fn resolve(workspace: &Workspace, memory: &resolve::Memory, taken: &HashSet<FileId>) -> Vec<Entry> {
    let memory = &memory.ansible;
    let copies = copies(workspace);
    let upstream: HashSet<FileId> = copies.iter().flat_map(|copy| upstream_files(workspace, copy)).collect();
    let left = || workspace.files().filter(|file| !upstream.contains(&file.id) && !taken.contains(&file.id));
    let signs = left()
        .filter(|file| memory.kubespray.signs.recall(workspace, || file.id, || has_sign(workspace, file)))
        .collect_vec();
    // Other playbooks have borrowed its names, and have defaults of their own.
    if signs.is_empty() || (copies.is_empty() && left().any(|file| has_init_task(workspace, file))) {
        return Vec::new();
    }

    let files = Files::with(workspace, memory.parsed.clone());
    let mut homes: BTreeMap<&Path, &File> = BTreeMap::new();
    for file in signs.iter().sorted_by_key(|file| variables_home(file).is_none()) {
        homes.entry(variables_home(file).unwrap_or(file.folder())).or_insert(file);
    }
    let mut found = inventory::find(&files, &upstream.union(taken).copied().collect());
    let mut inventories = Vec::new();
    for (home, sign) in &homes {
        let is_own = |own: &mut Rc<Inventory>| {
            own.hosts.folder.as_deref() == Some(home) && has_control_plane(&own.hosts)
        };
        let mut own = found.extract_if(.., is_own).map(Rc::unwrap_or_clone).collect_vec();
        if own.is_empty() && variables_home(sign).is_some() {
            own.push(Inventory { path: home.to_path_buf(), hosts: Hosts::new(Some(home.to_path_buf())) });
        }
        inventories.extend(own.into_iter().map(|inventory| (inventory, *sign)));
    }

    let root = |sign: &File| workspace.root_of(sign.folder()).to_owned();
    let has_real = inventories.iter().any(|(own, sign)| !own.is_example(&root(sign)));
    let mut used = BTreeSet::new();
    let mut setups = Vec::new();
    for (inventory, sign) in inventories {
        let home = inventory.hosts.folder.clone().unwrap_or_default();
        used.extend(
            workspace
                .below(&home.join("group_vars"))
                .map(|file| file.id)
                .chain(inventory.hosts.files.clone()),
        );
        if has_real && inventory.is_example(&root(sign)) {
            continue;
        }
        let name = Some(inventory.name(&root(sign))).filter(|name| !name.is_empty());
        let hosts = Rc::new(with_implied_groups(inventory.hosts));
        let mut setup = run::follow(workspace, sign.id, |run| {
            let Ok(source) = workspace.load(sign.id) else { return };
            let mut site = Site::new(run, &files, hosts.clone(), &home);
            let at = anchor(&source);
            site.defaults = defaults::layer(&files, copies.first().map(PathBuf::as_path), at);
            nodes::give(run, &site);
            let Some(host) = first_control_plane(&hosts) else { return };
            let context = Context::default();
            objects::Variables { run, scope: &mut site.variables(&context, host), at }.give_objects();
        });
        setup.is_manifest = true;
        setup.name = Some(name.unwrap_or_else(|| "Kubespray".to_owned()));
        setups.push((sign.id, setup));
    }
    if let Some((_, first)) = setups.iter_mut().min_by_key(|(file, _)| *file) {
        first.used.extend(used);
        first.passed_over = upstream;
    }
    super::entries_of(setups.into_iter().map(|(file, setup)| (file, Arc::new(setup))))
}

/// The folders that hold Kubespray's own source.
fn copies(workspace: &Workspace) -> Vec<PathBuf> {
    let copy = |file: &File| {
        let role = file
            .folder()
            .ancestors()
            .find(|above| DEFAULTS_ROLES.iter().any(|role| above.ends_with(role)))?;
        Some(role.parent()?.parent()?.to_owned())
    };
    workspace.files().filter(|file| file.name().starts_with("main.")).filter_map(copy).unique().collect()
}

fn upstream_files(workspace: &Workspace, copy: &Path) -> Vec<FileId> {
    let is_upstream = |file: &&File| {
        let own = file.absolute.strip_prefix(copy).unwrap_or(&file.absolute);
        let imports_playbook = || workspace.load(file.id).is_ok_and(|own| own.text.contains(" playbooks/"));
        UPSTREAM_PARTS.iter().any(|part| own.starts_with(part))
            || (file.folder() == copy && imports_playbook())
    };
    workspace.below(copy).filter(is_upstream).map(|file| file.id).collect()
}

/// Whether a file sets Kubespray's variables, or is an inventory with its groups.
fn has_sign(workspace: &Workspace, file: &File) -> bool {
    let may_be_inventory =
        ["hosts", "inventor"].iter().any(|word| file.path.to_string_lossy().contains(word));
    let has_variables = variables_home(file).is_some();
    // Behind a link, an inventory's variables are out of sight, and the defaults would be a guess.
    (has_variables || (may_be_inventory && !file.folder().join("group_vars").is_symlink()))
        && workspace.load(file.id).is_ok_and(|source| {
            let sets = |name: &&str| source.text.lines().any(|line| line.split(':').next() == Some(name));
            match has_variables {
                true => TELLING_VARIABLES.iter().any(sets),
                false => [CONTROL_PLANE, "kube_node", "etcd"].iter().all(|group| source.text.contains(group)),
            }
        })
}

/// The place that stands for the defaults: the choice of plugin, which nearly every inventory makes.
fn anchor(source: &Source) -> Span {
    let [name, ..] = TELLING_VARIABLES;
    let start = source.text.find(&format!("\n{name}:")).map(|at| at + 1);
    start.map_or_else(|| source.first_line(), |start| Span::new(source.id, start..start + name.len()))
}

fn has_init_task(workspace: &Workspace, file: &File) -> bool {
    let is_command = |line: &str| {
        !line.trim_start().starts_with('#')
            && line.split_once("kubeadm").is_some_and(|(_, rest)| {
                let mut words = rest.split_whitespace().skip_while(|word| *word == "}}");
                words.next() == Some("init") && words.next() != Some("phase")
            })
    };
    has_extension(file.name(), &["yml", "yaml"])
        && variables_home(file).is_none()
        && workspace
            .load(file.id)
            .is_ok_and(|source| source.text.contains("kubeadm") && source.text.lines().any(is_command))
}

fn has_control_plane(hosts: &Hosts) -> bool {
    let groups = [CONTROL_PLANE, "kube-master"].into_iter().filter_map(|name| hosts.group_named(name));
    groups.flat_map(|group| hosts.members(group)).next().is_some()
}

fn first_control_plane(hosts: &Hosts) -> Option<HostId> {
    hosts.members(hosts.group_named(CONTROL_PLANE)?).first().copied()
}

/// Where the inventory is dynamic or kept elsewhere, one host of no address stands for the control plane.
fn with_implied_groups(mut hosts: Hosts) -> Hosts {
    if hosts.all().is_empty() {
        let host = hosts.add_host(&Text::glue("control-plane"));
        [CONTROL_PLANE, "k8s-cluster"].into_iter().for_each(|group| hosts.join(host, &Text::glue(group)));
    }
    for (parent, child) in IMPLIED_GROUPS {
        hosts.add_child(&Text::glue(parent), &Text::glue(child));
    }
    hosts
}
