//! Opening and linting the spec that a command works on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Verdict, output};
use crate::claims::Claims;
use crate::finding::Severity;
use crate::lint::{self, Outcome, Project};
use crate::plan::{self, Plan};
use crate::workspace;

use crate::report;
use crate::source::FileId;
use crate::spec::{self, Unloadable};

#[derive(clap::Args)]
pub struct SpecFile {
    /// The cluster spec
    #[arg(default_value = "cluster.yaml", value_name = "SPEC")]
    pub path: PathBuf,
}

impl SpecFile {
    /// Calls `proceed` with the plan and its findings. A spec that does not load is reported instead.
    pub fn with_plan(&self, proceed: impl FnOnce(&Plan, &Outcome) -> Result<Verdict>) -> Result<Verdict> {
        let path = &self.path;
        if path == Path::new("cluster.yaml") && !path.exists() {
            bail!("there is no cluster.yaml here; name a spec, or write one with `kubeplumb init`");
        }
        let source = workspace::load(FileId(0), path).map_err(|why| why.of(path))?;
        let loaded = spec::load(&source);
        let check = |claims| Project::of_spec(source, claims).map(lint::check);
        match loaded {
            Ok(loaded) => {
                let (plan, claims) = plan::plan(&loaded);
                proceed(&plan, &check(claims)?)
            }
            Err(Unloadable::Invalid(defects)) => refuse(&check(Claims { defects, ..Claims::default() })?),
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
