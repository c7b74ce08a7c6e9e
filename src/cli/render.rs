//! `kubeplumb render`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::spec_file::SpecFile;
use super::{Verdict, output};
use crate::change::{self, Earlier};
use crate::lint::Outcome;
use crate::plan::Plan;
use crate::render::{self, Folder, Lock};
use crate::report::{self, printable};
use crate::values::count;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb render
  kubeplumb render prod.yaml --out clusters/prod
  kubeplumb render --check")]
pub struct Arguments {
    #[command(flatten)]
    spec: SpecFile,
    /// The folder to write [default: `rendered` beside the spec]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing; show a diff and fail if the folder is out of date
    #[arg(long)]
    check: bool,
    /// Discard hand edits to rendered files
    #[arg(long, conflicts_with = "check")]
    force: bool,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let out = arguments.out.unwrap_or_else(|| arguments.spec.path.with_file_name("rendered"));
    arguments.spec.with_sound_plan(|plan, outcome| {
        output::print(&report::human(outcome, output::is_coloured()))?;
        let files = render::files(plan, &outcome.model())?;
        let lock = Lock::new(plan, &files);
        let _turn = if arguments.check { None } else { Folder::reserve(&out)? };
        let folder = Folder::open(&out, &lock.cluster)?;
        let update = folder.update(&files, &lock)?;
        let (changed, shown) = (update.changed_files(), printable(&out.display().to_string()));
        if changed == 0 {
            return output::finish(&format!("{shown} is up to date.\n"));
        }
        let has_history = folder.lock.is_some();
        if has_history {
            tell_impacts(&out, &arguments.spec.path, plan, outcome);
        }
        if arguments.check {
            output::print(&format!(
                "{}{shown} differs from the spec; run `kubeplumb render`.\n",
                printable(&update.diff()?)
            ))?;
            return Ok(Verdict::Failed);
        }
        update.apply(arguments.force)?;
        let summary = if has_history { printable(&update.summary()) } else { String::new() };
        output::finish(&format!(
            "{summary}Updated {} in {shown}. Its README.md says what to run.\n",
            count(changed, "file")
        ))
    })
}

/// A folder that cannot be compared is still rendered.
fn tell_impacts(folder: &Path, spec: &Path, plan: &Plan, outcome: &Outcome) {
    let earlier =
        Earlier::of_spec(folder).ok().flatten().map_or_else(|| Earlier::of_files(folder, plan, spec), Ok);
    match earlier.and_then(|earlier| change::changes(&earlier, plan, &outcome.model())) {
        Err(error) => {
            output::tell(&format!("warning: what this changes in a running cluster is unknown: {error:#}"))
        }
        Ok(changes) => {
            for change in &changes {
                let kind = if change.deserves_warning() { "warning" } else { "change" };
                output::tell(&format!("{kind}: {}", change::line(change)));
            }
            if !changes.is_empty() {
                output::tell(
                    "For a running cluster, `kubeplumb diff` gives the steps from the old spec or folder.",
                );
            }
        }
    }
}
