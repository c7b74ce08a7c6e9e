//! Finds inventories, and reads them in either format.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;

use super::files::Files;
use super::hosts::Hosts;
use crate::resolve::has_extension;
use crate::resolve::value::Value;
use crate::source::{FileId, Sources, Text, Why};
use crate::syntax::inventory::{self, Line};
use crate::syntax::yaml;
use crate::workspace::File;

const EXAMPLE_WORDS: [&str; 5] = ["example", "sample", "template", "dist", "default"];
const EXTENSIONS: [&str; 5] = ["ini", "yml", "yaml", "cfg", "txt"];
/// A folder of a role, a test or variables holds no inventory of a cluster.
const OTHER_FOLDERS: [&str; 8] =
    ["roles", "group_vars", "host_vars", "tasks", "templates", "molecule", "vars", "collections"];

#[derive(Clone)]
pub struct Inventory {
    /// A file, or a folder whose files are read together.
    pub path: PathBuf,
    pub hosts: Hosts,
}

impl Inventory {
    /// The file at an absolute path, or all those in the folder.
    pub fn at(files: &Files, path: &Path) -> Rc<Self> {
        files.parsed.inventories.recall(
            files.workspace,
            || path.to_owned(),
            || Rc::new(Self::read(files, path)),
        )
    }

    fn read(files: &Files, path: &Path) -> Self {
        let file = files.workspace.find(path);
        let inside =
            files.workspace.below(path).filter(|file| may_be_inventory(file, path)).map(|file| file.id);
        let mut hosts = Hosts::new(path.ancestors().nth(usize::from(file.is_some())).map(Path::to_owned));
        for id in inside.chain(file) {
            if read(files, id, &mut hosts).is_some() {
                hosts.files.push(id);
            }
        }
        Self { path: path.to_owned(), hosts }
    }

    /// What its cluster is called: its path below `base`, without the parts that every inventory has.
    pub fn name(&self, base: &Path) -> String {
        let own = self.path.strip_prefix(base).unwrap_or(&self.path);
        let is_telling = |part: &&str| {
            let stem = part
                .split_once('.')
                .filter(|(_, end)| EXTENSIONS.contains(end))
                .map_or(*part, |(stem, _)| stem);
            !["hosts", "inventory", "inventories", "environments", "ansible"].contains(&stem)
        };
        let parts = own.iter().filter_map(|part| part.to_str()).collect_vec();
        let telling = parts.iter().copied().filter(is_telling).join("/");
        if telling.is_empty() { parts.join("/") } else { telling }
    }

    pub fn is_example(&self, base: &Path) -> bool {
        let own = self.path.strip_prefix(base).unwrap_or(&self.path).to_string_lossy().to_lowercase();
        own.split(|c: char| !c.is_alphabetic())
            .any(|word| EXAMPLE_WORDS.contains(&word.trim_end_matches('s')))
    }
}

/// Every inventory that has a host.
pub fn find(files: &Files, taken: &HashSet<FileId>) -> Vec<Rc<Inventory>> {
    let workspace = files.workspace;
    let is_candidate = |file: &&File| {
        let looks_so = || may_be_inventory(file, workspace.root_of(file.folder())) && has_marks(files, file);
        !taken.contains(&file.id) && files.parsed.inventory_marks.recall(workspace, || file.id, looks_so)
    };
    let mut by_folder: BTreeMap<&Path, Vec<Rc<Inventory>>> = BTreeMap::new();
    for file in workspace.files().filter(is_candidate) {
        let own = Some(Inventory::at(files, &file.absolute)).filter(|own| !own.hosts.files.is_empty());
        by_folder.entry(file.folder()).or_default().extend(own);
    }
    let join = |(folder, parts): (&Path, Vec<Rc<Inventory>>)| {
        let is_configured = || files.configured_paths(folder, "inventory").iter().any(|path| path == folder);
        let is_whole = parts.len() > 1 && (is_configured() || are_parts(&parts, folder));
        if is_whole { vec![Inventory::at(files, folder)] } else { parts }
    };
    by_folder.into_iter().flat_map(join).filter(|own| !own.hosts.all().is_empty()).collect()
}

/// Files that each fill other groups are one inventory. Two that fill the same group are two.
fn are_parts(parts: &[Rc<Inventory>], folder: &Path) -> bool {
    let filled = |part: &Rc<Inventory>| {
        let groups = part.hosts.groups().skip(2).filter(|group| !part.hosts.members(*group).is_empty());
        groups.map(|group| part.hosts.group(group).name.to_string()).collect_vec()
    };
    folder.to_string_lossy().contains("inventor")
        && !parts.iter().any(|part| part.is_example(folder))
        && parts.iter().flat_map(filled).all_unique()
}

fn may_be_inventory(file: &File, root: &Path) -> bool {
    let name = file.name();
    let mut folders = file.folder().strip_prefix(root).into_iter().flatten();
    let has_name = !name.contains('.')
        || has_extension(name, &EXTENSIONS[..3])
        || has_extension(name, &EXAMPLE_WORDS)
        || name.contains("hosts")
        || name.contains("inventory");
    has_name
        && !name.starts_with('.')
        && !has_extension(
            name,
            &["j2", "tpl", "tftpl", "tmpl", "md", "py", "sh", "tf", "bak", "orig", "retry"],
        )
        && !folders.any(|folder| OTHER_FOLDERS.iter().any(|other| folder == *other))
}

/// Whether its place or its text tells it from other INI and YAML files.
fn has_marks(files: &Files, file: &File) -> bool {
    let Ok(source) = files.workspace.load(file.id) else { return false };
    let has_key =
        |key: &str| source.text.lines().any(|line| line.starts_with(' ') && line.trim().starts_with(key));
    let has_header = source.text.lines().any(|line| line.starts_with('['));
    let is_placed = file.name().contains("hosts") || file.path.to_string_lossy().contains("inventor");
    let has_yaml_groups = source.text.lines().any(|line| line.starts_with("all:"))
        || ((has_key("hosts:") || has_key("children:")) && source.text.contains("ansible_"));
    (is_placed || has_header || has_yaml_groups) && !source.text.contains("apiVersion:")
}

/// Adds a file's hosts, unless it is no inventory.
fn read(files: &Files, id: FileId, hosts: &mut Hosts) -> Option<()> {
    let source = files.workspace.load(id).ok()?;
    let is_group = |group: &Value| {
        let is_section = |(key, value): &(Text, Value)| {
            ["hosts", "children", "vars"].contains(&key.as_str())
                && matches!(value, Value::Map(_) | Value::Null)
        };
        matches!(group, Value::Map(_) | Value::Null) && group.entries().iter().all(is_section)
    };
    let groups = if source.text.contains("hosts:") || source.text.contains("children:") {
        files.value(id)
    } else {
        Value::Null
    };
    if !groups.entries().is_empty() && groups.entries().iter().all(|(_, group)| is_group(group)) {
        groups.entries().iter().for_each(|(name, group)| read_group(hosts, name, group));
        return Some(());
    }
    let text = source.whole();
    let lines = Some(inventory::parse(&text)).filter(|lines| !lines.contains(&Line::Invalid))?;
    let is_yaml = has_extension(source.file_name(), &["yml", "yaml"]) && !text.contains('[');
    (!is_yaml).then(|| lines.iter().for_each(|line| read_line(&files.workspace.sources, &text, line, hosts)))
}

fn read_group(hosts: &mut Hosts, name: &Text, group: &Value) {
    hosts.add_group(name);
    for (section, content) in group.entries() {
        for (key, value) in content.entries() {
            match section.as_str() {
                "vars" => hosts.set_on_group(name, key, value.clone()),
                "hosts" => add_hosts(hosts, name, key, value.entries()),
                _ => {
                    read_group(hosts, key, value);
                    hosts.add_child(name, key);
                }
            }
        }
    }
}

fn read_line(sources: &Sources, text: &Text, line: &Line, hosts: &mut Hosts) {
    match line {
        Line::Group(group) => _ = hosts.add_group(&text.part(group)),
        Line::Child { group, child } => hosts.add_child(&text.part(group), &text.part(child)),
        Line::Variable { group, name, value } => {
            hosts.set_on_group(&text.part(group), name, literal(sources, text.part(value)));
        }
        Line::Host { group, pattern, variables } => {
            let variable =
                |(name, value): &(&str, &str)| (text.part(name), literal(sources, text.part(value)));
            let group = group.map_or_else(|| Text::glue("ungrouped"), |group| text.part(group));
            add_hosts(hosts, &group, &text.part(pattern), &variables.iter().map(variable).collect_vec());
        }
        Line::Invalid => {}
    }
}

fn add_hosts(hosts: &mut Hosts, group: &Text, pattern: &Text, variables: &[(Text, Value)]) {
    let pattern = pattern.part(inventory::without_port(pattern));
    let names = match inventory::expand(&pattern, hosts.room()) {
        _ if !pattern.contains('[') => vec![pattern],
        Some(names) => names.iter().map(|name| pattern.derive(name)).collect(),
        None => {
            let (at, why) = *hosts.cut_short.insert((pattern.place(), Why::Limit("hosts")));
            vec![Text::unknown(at, why)]
        }
    };
    for name in names {
        let host = hosts.add_host(&name);
        hosts.join(host, group);
        variables.iter().for_each(|(name, value)| hosts.set_on_host(host, name, value.clone()));
    }
}

/// An INI value is a Python literal where it parses as one, and else a string.
fn literal(sources: &Sources, text: Text) -> Value {
    let code = text.split_once('#').map_or(text.as_str(), |(code, _)| code).trim_end();
    let digits = code.trim_start_matches('-');
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit())
        && code.parse::<f64>().is_ok()
        && (!digits.starts_with('0') || digits == "0" || digits.contains('.'));
    let is_collection = (code.starts_with('[')
        || code.starts_with('{') && !code.starts_with("{{") && !code.starts_with("{%"))
        && (code.contains(['"', '\'']) || !code.contains(|c: char| c.is_alphabetic() || c == '.'));
    match (code, inventory::unquoted(&text).or(inventory::unquoted(code))) {
        (_, Some(inside)) => Value::String(text.part(inside)),
        ("True" | "False", _) => Value::Bool(code == "True"),
        ("None", _) => Value::Null,
        // Python prints `1.30` as `1.3`.
        _ if is_number && code.contains('.') && code.ends_with('0') => {
            Value::Number(text.derive(&format!("{:?}", code.parse::<f64>().unwrap_or_default())))
        }
        _ if is_number => Value::Number(text.part(code)),
        _ => match is_collection.then(|| yaml::first_root(sources, &text)).flatten() {
            Some(root) => Value::of_node(sources, &root),
            None => Value::String(text),
        },
    }
}
