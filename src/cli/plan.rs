//! `kubeplumb plan`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::spec_file::SpecFile;
use super::{Verdict, output};
use crate::atomic::Staged;
use crate::finding::Severity;
use crate::model::Model;
use crate::overview::{self, Overview};
use crate::report;

/// Show a spec's address plan, certificate names and firewall openings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb plan
  kubeplumb plan prod.yaml --html prod.html

A spec with lint errors, such as overlapping ranges, is still shown, and gives exit status 1.")]
pub struct Arguments {
    #[command(flatten)]
    spec: SpecFile,
    /// Also write the plan as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let target = arguments.html.as_deref().map(|path| page_target(path, &arguments.spec.path)).transpose()?;
    arguments.spec.with_plan(|plan, outcome| {
        let model = Model::new(outcome.project.readings().map(|reading| &reading.claims).collect());
        let overview = Overview::new(plan, &model);
        if let Some(target) = &target {
            let page = overview::page(&overview, outcome)?;
            Staged::new(target, page.as_bytes(), false)
                .and_then(Staged::commit)
                .with_context(|| format!("cannot write {}", target.display()))?;
        }
        output::print(&format!(
            "{}{}{}\n",
            overview::text(&overview),
            report::human(outcome, output::is_coloured()),
            report::summary(outcome)
        ))?;
        arguments.html.iter().for_each(|path| output::tell(&format!("Wrote {}.", path.display())));
        Ok(if outcome.reaches(Severity::Error) { Verdict::Failed } else { Verdict::Passed })
    })
}

/// The file to replace, past any links. `plan --html prod.yaml` is an easy slip, and must cost no spec.
fn page_target(path: &Path, spec: &Path) -> Result<PathBuf> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let is_yaml = target.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    if is_yaml || fs::canonicalize(spec).is_ok_and(|spec| spec == target) {
        bail!(
            "--html takes the page to write, not a spec: try `kubeplumb plan {} --html plan.html`",
            path.display()
        );
    }
    if target.metadata().is_ok_and(|existing| !existing.is_file()) {
        bail!("cannot write {}: it is not a regular file", path.display());
    }
    Ok(target)
}
