//! The changes, for people and for programs.

use std::collections::HashSet;
use std::fmt::Write;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::step::{Procedure, export_kubeconfig};
use super::{Change, Impact};
use crate::finding::listed;
use crate::values::count;

const HOW: &str = "Render the new spec, and copy its folder to each node. Run the steps in this order, as root, from \
inside it.\nStop at any error, and repeat each check until it passes. Back up /etc/kubernetes and etcd first.\n";

/// `unknown` names what the evidence does not show.
pub fn json(changes: &[Change], unknown: &[&str]) -> Json {
    let of = |change: &Change| {
        let steps = change.procedures.iter().flat_map(|procedure| &procedure.steps).collect_vec();
        let Change { key, impact, summary, effect, files, nodes, .. } = change;
        json!({"key": key, "impact": impact, "summary": summary, "effect": effect, "files": files, "nodes": nodes, "steps": steps})
    };
    json!({"version": 1, "changes": changes.iter().map(of).collect_vec(), "unknown": unknown})
}

pub fn line(change: &Change) -> String {
    format!("{} ({}): {}. {}", change.key, change.impact, change.summary, change.effect)
}

pub fn human(changes: &[Change], unknown: &[&str]) -> String {
    let mut text = String::new();
    for change in changes {
        _ = writeln!(text, "{:<10}  {}: {}", change.impact.to_string(), change.key, change.summary);
    }
    if changes.iter().any(|change| !change.procedures.is_empty()) {
        _ = write!(text, "\n{HOW}");
    }
    let mut shown: Vec<&Procedure> = Vec::new();
    for change in changes {
        _ = writeln!(text, "\n== {}: {}\n{}", change.key, change.summary, change.effect);
        for (name, list) in [("Files", &change.files), ("Nodes", &change.nodes)] {
            list.first().inspect(|_| _ = writeln!(text, "{name}: {}", list.join(", ")));
        }
        for procedure in &change.procedures {
            match shown.iter().position(|known| *known == procedure) {
                Some(index) => _ = writeln!(text, "\n{}: done in {}.", procedure.title, index + 1),
                None => {
                    shown.push(procedure);
                    text += &steps(shown.len(), procedure);
                }
            }
        }
    }
    text + &ending(changes, unknown)
}

fn steps(number: usize, procedure: &Procedure) -> String {
    let mut text = format!("\n{number}. {}\n", procedure.title);
    let (export, mut with_kubeconfig) = (export_kubeconfig(), HashSet::new());
    for (each, steps) in &procedure.steps.iter().chunk_by(|step| &step.each) {
        let (mut last, indent) = (None, if each.is_some() { "      " } else { "   " });
        for (index, step) in steps.enumerate() {
            if let Some(each) = each.as_ref().filter(|_| index == 0 || !step.nodes.is_empty()) {
                let names = step.nodes.first().map(|_| format!(" ({})", listed(&step.nodes)));
                _ = writeln!(
                    text,
                    "   For {each}{} in turn, with its name in NODE:",
                    names.unwrap_or_default()
                );
                last = None;
            }
            if last.replace(&step.on) != Some(&step.on) {
                let on = if Some(&step.on) == each.as_ref() { "$NODE" } else { &step.on };
                _ = writeln!(text, "{indent}# On {on}");
            }
            let lines = step.run.lines().filter(|line| *line != export || with_kubeconfig.insert(&step.on));
            lines.for_each(|line| _ = writeln!(text, "{indent}{line}"));
            _ = writeln!(text, "{indent}{}  # check", step.check);
        }
    }
    text
}

fn ending(changes: &[Change], unknown: &[&str]) -> String {
    let counts = changes.iter().counts_by(|change| change.impact).into_iter().sorted().rev();
    let counts = counts.map(|(impact, number)| match impact {
        Impact::None => format!("{number} with no impact"),
        _ => format!("{number} {impact}"),
    });
    let total = match changes.len() {
        0 => "No changes.".to_owned(),
        number => format!("\n{}: {}.", count(number, "change"), counts.format(", ")),
    };
    let blocked = changes
        .iter()
        .any(Change::is_blocking)
        .then_some(" No steps are given while one is refused or needs a rebuild.");
    let unknown = unknown.first().map(|_| format!(" The evidence does not show {}.", unknown.join(", ")));
    format!("{total}{}{}\n", blocked.unwrap_or_default(), unknown.unwrap_or_default())
}
