//! `kubeplumb diff`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Verdict;
use super::output::{self, Format};
use super::spec_file::SpecFile;
use crate::change::{self, Change, Earlier, Impact};
use crate::finding::{Finding, Severity};
use crate::lint::Outcome;
use crate::report::{json_text, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb diff rendered cluster.yaml       What changed since the last render
  kubeplumb diff old.yaml cluster.yaml
  kubeplumb diff cp-1.txt cluster.yaml       Drift, from the output of `kubeplumb collect`

It runs nothing. The exit status is 1 if a change needs a rebuild or is refused.")]
pub struct Arguments {
    /// The cluster as it is: a spec, a rendered folder, or a file or folder of evidence
    old: PathBuf,
    /// The spec of the cluster as it should be
    new: PathBuf,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Arguments { old, new, format }: Arguments) -> Result<Verdict> {
    if new.is_dir() {
        bail!("{} is a folder; NEW is a spec, and a rendered folder can only be OLD", new.display());
    }
    let spec = SpecFile { path: new };
    std::thread::scope(|scope| {
        let earlier = scope.spawn(|| Earlier::of_spec(&old));
        spec.with_outcome(|plan, outcome| {
            let earlier = earlier.join().expect("loading a spec does not panic")?;
            let mut changes = errors(outcome);
            let mut unknown = Vec::new();
            if let Some(plan) = plan {
                let earlier = earlier.map_or_else(|| Earlier::of_files(&old, plan, &spec.path), Ok)?;
                let found = change::changes(&earlier, plan, &outcome.model())?;
                changes = change::without_steps_if_blocked(changes.into_iter().chain(found).collect());
                changes.extend(change::outdated_files(&old, plan, &outcome.model(), &changes)?);
                unknown.extend(earlier.unknown());
            }
            output::print(&match format {
                Format::Human => printable(&change::human(&changes, &unknown)),
                Format::Json => json_text(&change::json(&changes, &unknown)),
            })?;
            Ok(if changes.iter().any(Change::is_blocking) { Verdict::Failed } else { Verdict::Passed })
        })
    })
}

/// A spec with errors is not rendered, so no cluster can be taken to it.
fn errors(outcome: &Outcome) -> Vec<Change> {
    let refusal = |finding: &Finding| {
        let place = finding.labels.first().map(|label| {
            let source = outcome.source(label.span.file);
            format!(" at {}:{}", source.name(), source.position(label.span.start).line)
        });
        let effect =
            format!("Mend it{}; `kubeplumb lint` shows {}.", place.unwrap_or_default(), finding.rule);
        Change::new("spec", Impact::Refused, printable(&finding.message), effect)
    };
    outcome.findings.iter().filter(|finding| finding.severity == Severity::Error).map(refusal).collect()
}
