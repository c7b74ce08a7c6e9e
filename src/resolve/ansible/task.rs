//! The module that a task calls, and its arguments as they are written.

use strum::EnumString;

use crate::resolve::value::Value;
use crate::source::{Span, Text};
use crate::syntax::{inventory, range_of};

/// The options that stand among the words of a command.
const COMMAND_OPTIONS: [&str; 6] = ["chdir", "creates", "removes", "executable", "warn", "stdin"];
/// The key of what is written in free form and is no `key=value`.
pub const FREE_FORM: &str = "_raw_params";

#[derive(Clone, Copy, PartialEq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Module {
    ImportPlaybook,
    #[strum(serialize = "include_tasks", serialize = "include")]
    IncludeTasks,
    ImportTasks,
    IncludeRole,
    ImportRole,
    IncludeVars,
    SetFact,
    AddHost,
    GroupBy,
    Template,
    Copy,
    GetUrl,
    Uri,
    #[strum(serialize = "shell", serialize = "raw")]
    Shell,
    Command,
    Script,
    Replace,
    Lineinfile,
    Blockinfile,
    #[strum(serialize = "k8s")]
    K8s,
    #[strum(serialize = "k8s_json_patch")]
    K8sJsonPatch,
    Helm,
}

pub struct Call {
    pub module: Module,
    pub at: Span,
    /// Maps, or expressions that give maps. A later one beats an earlier one.
    pub arguments: Value,
}

impl Call {
    /// `None` for a module that we do not follow.
    pub fn of(task: &Value) -> Option<Self> {
        task.entries().iter().find_map(|(key, written)| {
            let (name, written) = match (key.as_str(), written) {
                ("action" | "local_action", Value::String(text)) => {
                    let (name, rest) = text.split_once(char::is_whitespace)?;
                    (name, text.part(rest).into())
                }
                ("action" | "local_action", _) => (written.get("module")?.known()?, written.clone()),
                (name, _) => (name, written.clone()),
            };
            let module: Module = name.rsplit('.').next()?.parse().ok()?;
            let own = match &written {
                Value::String(text) => free_form(module, text),
                _ => written,
            };
            Some(Self {
                module,
                at: key.place(),
                arguments: task.get("args").cloned().into_iter().chain([own]).collect(),
            })
        })
    }

    /// An argument as it is written.
    pub fn written(&self, name: &str) -> Option<&Value> {
        self.arguments.items().iter().rev().find_map(|arguments| arguments.get(name))
    }
}

fn free_form(module: Module, text: &Text) -> Value {
    let is_command = matches!(module, Module::Shell | Module::Command | Module::Script);
    let (mut arguments, mut cuts) = (Vec::new(), Vec::new());
    for word in inventory::words(text) {
        let option =
            inventory::assignment(word).filter(|(name, _)| !is_command || COMMAND_OPTIONS.contains(name));
        if let Some((name, value)) = option {
            arguments.push((text.part(name), text.part(value).into()));
            cuts.push((range_of(text, word), Text::glue("")));
        }
    }
    let rest = text.spliced(cuts);
    if !rest.trim().is_empty() {
        arguments.push((
            Text::glue(FREE_FORM),
            if is_command { as_rejoined(&rest) } else { rest.part(rest.trim()) }.into(),
        ));
    }
    Value::map(arguments)
}

/// Ansible splits a command into words and joins them again, which loses a single blank that starts a line.
fn as_rejoined(command: &Text) -> Text {
    let blanks = command.match_indices("\n ").filter(|(at, _)| !command[at + 2..].starts_with(' '));
    command.spliced(blanks.map(|(at, _)| (at + 1..at + 2, Text::glue(""))))
}

/// A list's items, or the one value.
pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

/// The first of an argument's names that is given.
pub fn argument<'v>(arguments: &'v Value, names: &[&str]) -> Option<&'v Value> {
    names.iter().find_map(|name| arguments.get(name).filter(|value| **value != Value::Null))
}

pub fn text<'v>(arguments: &'v Value, names: &[&str]) -> Option<&'v Text> {
    argument(arguments, names)?.text()
}

pub fn is_on(arguments: &Value, name: &str) -> bool {
    let is_yes = |word: &str| ["yes", "true", "on", "1"].contains(&word.to_lowercase().as_str());
    arguments.get(name).is_some_and(|value| *value == Value::Bool(true) || value.known().is_some_and(is_yes))
}

pub fn is_removal(arguments: &Value) -> bool {
    text(arguments, &["state", "release_state"]).is_some_and(|state| state.as_str() == "absent")
}
