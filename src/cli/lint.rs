//! `kubeplumb lint`

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::{Verdict, output};
use crate::finding::Severity;
use crate::fix::{self, Change};
use crate::lint::{self, Outcome, Project};
use crate::report::{self, printable};
use crate::values::count;
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb lint
  kubeplumb lint kubeadm.yaml kube-flannel.yml
  ip route | kubeplumb lint kubeadm.yaml -
  kubeplumb lint --fix

To silence a finding, write this on or above its line:
  # kubeplumb: ignore[RULE] REASON")]
pub struct Arguments {
    /// Files and folders; `-` is standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, default_value_t = Threshold::Error)]
    fail_on: Threshold,
    /// Make the edits that have one right answer, then report what is left
    #[arg(long)]
    fix: bool,
    /// Write nothing; show the edits that --fix would make
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// Also check against this machine's routes, addresses and resolver file
    #[arg(long)]
    host: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Error,
    Warning,
}

impl Threshold {
    fn judge(self, outcome: &Outcome) -> Verdict {
        let severity = match self {
            Self::Error => Severity::Error,
            Self::Warning => Severity::Warning,
        };
        if outcome.reaches(severity) { Verdict::Failed } else { Verdict::Passed }
    }
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let mut outcome = lint::check(Project::read(Workspace::open(&arguments.paths, arguments.host)?)?);
    if arguments.diff {
        let verdict = arguments.fail_on.judge(&outcome);
        let fixed = fix::all(outcome)?;
        output::print(&printable(&fixed.changes().iter().map(Change::diff).collect::<String>()))?;
        let (fixable, left) = (count(fixed.findings_fixed, "finding"), fixed.outcome.findings.len());
        output::tell(&format!("`--fix` would fix {fixable}, and leave {left}."));
        return Ok(verdict);
    }
    if arguments.fix {
        let fixed = fix::all(outcome)?;
        let changes = fixed.changes();
        Change::save_all(&changes)?;
        output::tell(&format!(
            "Fixed {} in {}.",
            count(fixed.findings_fixed, "finding"),
            count(changes.len(), "file")
        ));
        outcome = fixed.outcome;
    }
    output::print(&formatted(&outcome, arguments.format))?;
    let verdict = arguments.fail_on.judge(&outcome);
    // The process ends here, and freeing a large run piece by piece takes a tenth of its time.
    std::mem::forget(outcome);
    Ok(verdict)
}

fn formatted(outcome: &Outcome, format: Format) -> String {
    let summary = || {
        if outcome.project.has_checked() {
            report::clusters(outcome) + &report::summary(outcome) + "\n"
        } else {
            String::new()
        }
    };
    match format {
        Format::Human => report::human(outcome, output::is_coloured()) + &summary(),
        Format::Json => report::json_text(&report::json(outcome)),
        Format::Sarif => report::json_text(&report::sarif(outcome)),
        Format::Github => report::github(outcome) + &summary(),
    }
}
