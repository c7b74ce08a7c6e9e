//! Finds the playbooks that a user runs, which are those that no other imports.

use std::collections::HashSet;

use itertools::Itertools;

use super::files::Files;
use super::task::{Call, FREE_FORM, Module};
use crate::parallel::map_all;
use crate::resolve::shell::has_keyword;
use crate::resolve::value::Value;
use crate::source::FileId;
use crate::workspace::File;

const LARGEST_PLAYBOOK: usize = 1 << 20;
/// A playbook with such a name changes or ends a cluster that another has built.
const UPKEEP_WORDS: [&str; 17] = [
    "reset",
    "upgrade",
    "update",
    "uninstall",
    "remove",
    "delete",
    "destroy",
    "teardown",
    "clean",
    "restore",
    "backup",
    "renew",
    "rotate",
    "migrate",
    "recover",
    "rollback",
    "test",
];
const MAIN_WORDS: [&str; 9] =
    ["site", "main", "playbook", "cluster", "init", "create", "bootstrap", "install", "setup"];

fn has_word(file: &File, wanted: &[&str]) -> bool {
    let name = file.name().to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).any(|word| wanted.iter().any(|wanted| word.starts_with(wanted)))
}

pub fn is_upkeep(file: &File) -> bool {
    has_word(file, &UPKEEP_WORDS) || file.folder().ends_with("tests")
}

pub fn has_plays(text: &str) -> bool {
    let mut lines = text
        .lines()
        .map(str::trim_start)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("---"));
    let starts_play = |line: &str| {
        line.trim_start_matches(['-', ' ', '{']).starts_with("hosts:") || line.contains("import_playbook:")
    };
    lines.clone().next().is_some_and(|first| first.starts_with('-')) && lines.any(starts_play)
}

/// The likeliest to build the cluster comes first. There are none where no file speaks of Kubernetes.
pub fn find<'w>(files: &Files<'w>, taken: &HashSet<FileId>) -> Vec<&'w File> {
    let workspace = files.workspace;
    let is_yaml = |file: &&File| file.name().ends_with(".yml") || file.name().ends_with(".yaml");
    let candidates = workspace.files().filter(is_yaml).filter(|file| !taken.contains(&file.id)).collect_vec();
    let glance = |file: &&'w File| {
        let source = workspace.load(file.id).ok()?;
        if source.text.len() > LARGEST_PLAYBOOK {
            workspace.release(&source);
            return None;
        }
        has_plays(&source.text).then_some(*file)
    };
    let mut playbooks: Vec<&File> =
        map_all("Looking for playbooks", &candidates, glance).into_iter().flatten().collect();
    let is_ours = |file: &File| {
        file.name().contains("kube") || workspace.load(file.id).is_ok_and(|source| has_keyword(&source.text))
    };
    if playbooks.is_empty()
        || !workspace
            .files()
            .filter(|file| is_yaml(file) || file.name().ends_with(".sh") || file.name().ends_with(".j2"))
            .any(is_ours)
    {
        return Vec::new();
    }
    let imports = |file: &&File| {
        let import =
            |entry| workspace.find(&file.folder().join(Call::of(entry)?.written(FREE_FORM)?.known()?));
        files.value(file.id).items().iter().filter_map(import).filter(|id| *id != file.id).collect_vec()
    };
    let imported: HashSet<FileId> =
        playbooks.iter().filter(|file| !is_upkeep(file)).flat_map(imports).collect();
    let is_play = |entry: &Value| {
        entry.get("hosts").is_some()
            || Call::of(entry).is_some_and(|call| call.module == Module::ImportPlaybook)
    };
    playbooks.retain(|file| !imported.contains(&file.id) && files.value(file.id).items().iter().any(is_play));
    playbooks.sort_by_cached_key(|file| {
        let plays = files.value(file.id).items().len();
        (is_upkeep(file), !has_word(file, &MAIN_WORDS), std::cmp::Reverse(plays), file.absolute.clone())
    });
    playbooks
}
