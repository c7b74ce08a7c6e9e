//! Opening and linting the spec that a command works on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Verdict, output};
use crate::claims::Claims;
use crate::finding::Severity;
use crate::lint::{self, Outcome, Project};
use crate::plan::{self, Plan};
use crate::report;
use crate::source::FileId;
use crate::spec::{self, Unloadable};
use crate::workspace::{self, Workspace};

pub const DEFAULT_SPEC: &str = "cluster.yaml";

#[derive(clap::Args)]
pub struct SpecFile {
    /// The cluster spec
    #[arg(default_value = DEFAULT_SPEC, value_name = "SPEC")]
    pub path: PathBuf,
}

impl SpecFile {
    pub fn is_missing_default(&self) -> bool {
        self.path == Path::new(DEFAULT_SPEC) && !self.path.exists()
    }

    /// Calls `proceed` with the plan and its findings. A spec that does not load is reported instead.
    pub fn with_plan(&self, proceed: impl FnOnce(&Plan, &Outcome) -> Result<Verdict>) -> Result<Verdict> {
        self.with_outcome(|plan, outcome| plan.map_or_else(|| refuse(outcome), |plan| proceed(plan, outcome)))
    }

    /// Calls `proceed` with the findings, and with the plan if the spec loads.
    pub fn with_outcome(
        &self,
        proceed: impl FnOnce(Option<&Plan>, &Outcome) -> Result<Verdict>,
    ) -> Result<Verdict> {
        let path = &self.path;
        if self.is_missing_default() {
            bail!("there is no cluster.yaml here; name a spec, or write one with `kubeplumb init`");
        }
        let workspace = Workspace::around(workspace::load(FileId(0), path).map_err(|why| why.of(path))?);
        let (source, mut bases) = (workspace.load(FileId(0)).map_err(|why| why.of(path))?, Vec::new());
        let loaded = spec::load_with_bases(&workspace, &source, &mut bases);
        let check = |claims| Project::of_spec(workspace, &bases, claims).map(lint::check);
        match loaded {
            Ok(loaded) => {
                let (plan, claims) = plan::plan(&loaded);
                proceed(Some(&plan), &check(claims)?)
            }
            Err(Unloadable::Invalid(defects)) => {
                proceed(None, &check(Claims { defects, ..Claims::default() })?)
            }
            Err(Unloadable::PastLimit(limit)) => bail!("{} {limit}", path.display()),
        }
    }

    /// Like `with_plan`, but a spec with errors is reported instead too.
    pub fn with_sound_plan(
        &self,
        proceed: impl FnOnce(&Plan, &Outcome) -> Result<Verdict>,
    ) -> Result<Verdict> {
        self.with_plan(|plan, outcome| {
            if outcome.reaches(Severity::Error) { refuse(outcome) } else { proceed(plan, outcome) }
        })
    }
}

pub fn refuse(outcome: &Outcome) -> Result<Verdict> {
    output::print(&report::human(outcome, output::is_coloured()))?;
    output::tell("The spec has errors, so nothing was written.");
    Ok(Verdict::Failed)
}
