//! Commands, each with its node and its check.

use serde::Serialize;

use crate::releases::kubernetes::ADMIN_CONF;

/// The first line of a step that uses kubectl.
pub fn export_kubeconfig() -> String {
    format!("export KUBECONFIG={ADMIN_CONF}")
}

/// Steps that belong together. Several changes may need the same, which is then run once.
#[derive(Clone, PartialEq)]
pub struct Procedure {
    pub title: String,
    pub steps: Vec<Step>,
}

impl Procedure {
    pub fn new(title: impl Into<String>, steps: impl IntoIterator<Item = Step>) -> Self {
        Self { title: title.into(), steps: steps.into_iter().collect() }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Step {
    pub on: String,
    pub shell: Shell,
    pub run: String,
    /// One command for the same node, which succeeds once the step has worked.
    pub check: String,
    /// Neighbouring steps with the same group are run for one of its nodes after another, with its name in `NODE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<String>,
    /// On a group's first step, its nodes, unless it is all of a kind.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    Bash,
    PowerShell,
}

pub fn powershell(on: &str, run: impl Into<String>, check: &str) -> Step {
    Step { shell: Shell::PowerShell, ..step(on, run, check) }
}

pub fn step(on: &str, run: impl Into<String>, check: impl Into<String>) -> Step {
    let (mut run, check): (String, String) = (run.into(), check.into());
    if run.contains("kubectl ") || check.contains("kubectl ") {
        run = format!("{}\n{run}", export_kubeconfig());
    }
    Step { on: on.to_owned(), shell: Shell::Bash, run, check, each: None, nodes: Vec::new() }
}
