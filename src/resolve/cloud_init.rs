//! cloud-init's user data: `bootcmd`, `write_files` and `runcmd`, in that order.

use std::path::Path;

use super::disk::{self, Stream};
use super::run::{self, Run};
use super::shell::{self, Shell};
use super::{Setup, template};
use crate::source::{Source, Text, Why};
use crate::syntax::template::Dollars;
use crate::syntax::yaml;
use crate::tree::{Field, Node};
use crate::workspace::Workspace;

fn is_cloud_config(text: &str) -> bool {
    text.lines().take(3).any(|line| line.starts_with("#cloud-config"))
        || ["\nruncmd:", "\nwrite_files:"].iter().any(|key| text.starts_with(&key[1..]) || text.contains(key))
}

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    is_cloud_config(&source.text)
        .then(|| vec![run::follow(workspace, source.id, |run| boot(run, &source.whole()))])
}

/// Follows user data of either kind: a cloud-config, or a script.
pub fn boot(run: &mut Run, user_data: &Text) {
    if !is_cloud_config(user_data) {
        return Shell::new(run).run_script(user_data, None);
    }
    let yaml = template::parse_yaml_with(run.sources, user_data, Dollars::AreText);
    if !yaml.is_whole() {
        run.note_unparsed(user_data);
    }
    for root in yaml.roots() {
        run_commands(run, root.at("bootcmd"));
        root.at("write_files").items().for_each(|file| _ = write_file(run, file));
        run_commands(run, root.at("runcmd"));
    }
    Shell::new(run).run_written_scripts();
}

fn write_file(run: &mut Run, file: Field) -> Option<()> {
    let path = disk::path_in(Path::new("/"), file.get("path").outline()?);
    let content = yaml::text_of(run.sources, file.get("content").node()?)?;
    let is_encoded = file.get("encoding").text().is_some_and(|encoding| encoding != "text/plain");
    let decoded =
        || run.decoded(&content).unwrap_or_else(|| Text::unknown(content.place(), Why::Unsupported));
    let content = if is_encoded { decoded() } else { content };
    run.setup.used.extend(content.files().filter(|_| is_encoded));
    let content = Stream::from(content);
    match file.get("append").node().map(Node::to_json) {
        Some(serde_json::Value::Bool(true)) => run.append(path, &content),
        _ => run.write(path, content),
    }
    Some(())
}

/// The items make one script. An item that is a list is a command's words.
fn run_commands(run: &mut Run, commands: Field) {
    let line = |item: &Node| {
        let words = item.items().iter().filter_map(|word| yaml::text_of(run.sources, word));
        yaml::text_of(run.sources, item)
            .unwrap_or_else(|| Text::join(&words.map(|word| shell::quoted(&word)).collect::<Vec<_>>(), " "))
    };
    let lines: Vec<Text> = commands.one_or_many().filter_map(Field::node).map(line).collect();
    Shell::new(run).run_inline(&Text::join(&lines, "\n"));
}
