//! The scripts and edits in a YAML list of steps, such as a CI job's, taken in their order.

use super::run::{self, Run};
use super::shell::{self, Shell};
use super::value::Value;
use super::{Setup, ansible, has_extension, template};
use crate::source::Source;
use crate::syntax::template::Dollars;
use crate::syntax::yaml;
use crate::tree::Node;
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
            "replace" | "lineinfile" | "blockinfile" => {
                _ = ansible::edit_file(run, &Value::of_node(run.sources, node))
            }
            _ => {}
        }
        walk(run, &entry.node);
    }
}
