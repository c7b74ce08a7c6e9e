//! The scripts and edits in a YAML list of steps, such as a CI job's, taken in their order.

use super::run::{self, Run};
use super::sed::Edit;
use super::shell::{self, Shell};
use super::{Setup, has_extension, template};
use crate::source::{Source, Text, Why};
use crate::syntax::template::Dollars;
use crate::syntax::yaml;
use crate::tree::{Field, Node};
use crate::workspace::Workspace;

/// Keys whose values are shell.
const SHELL_KEYS: [&str; 7] = ["shell", "command", "cmd", "cmds", "raw", "run", "script"];

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    let text = &source.text;
    let has_steps = || SHELL_KEYS.iter().chain(&["replace"]).any(|key| text.contains(&format!("{key}:")));
    let is_object = || text.lines().any(|line| line.starts_with("kind:") || line.starts_with("apiVersion:"));
    if !has_extension(source.file_name(), &["yaml", "yml"])
        || !shell::has_keyword(text)
        || !has_steps()
        || is_object()
    {
        return None;
    }
    let yaml = template::parse_yaml_with(&workspace.sources, &source.whole(), Dollars::AreText);
    let setup = run::follow(workspace, source.id, |run| yaml.roots().for_each(|root| walk(run, root)));
    // A chart's values may have such keys too.
    (!setup.documents.is_empty()).then(|| vec![setup])
}

fn walk(run: &mut Run, node: &Node) {
    node.items().iter().for_each(|item| walk(run, item));
    for entry in node.entries() {
        match entry.key.rsplit('.').next().unwrap_or_default() {
            key if SHELL_KEYS.contains(&key) => {
                for script in entry
                    .field()
                    .one_or_many()
                    .filter_map(|script| yaml::text_of(run.sources, script.node()?))
                    .collect::<Vec<_>>()
                {
                    Shell::new(run).run_inline(&script);
                }
            }
            "replace" | "lineinfile" => drop(edit(run, entry.field())),
            _ => {}
        }
        walk(run, &entry.node);
    }
}

fn edit(run: &mut Run, task: Field) -> Option<()> {
    let text = |field: Field| yaml::text_of(run.sources, field.node()?);
    let (path, at) = (text(task.get("path").or(task.get("dest")))?, run.sources.trace(task.place()?).place);
    let parts = text(task.get("regexp")).zip(text(task.get("replace")));
    let script = parts.map(|(pattern, replacement)| {
        Text::join([&Text::glue("s"), &pattern, &replacement, &Text::glue("g")], "\u{1}")
    });
    let folder = run.entry.folder().to_owned();
    run.edit(&folder, &path, |run, file| match script {
        Some(script) => Edit { script, is_extended: true, is_quiet: false, at }.apply(run, file),
        None => file.lost(at, Why::Edit),
    });
    Some(())
}
