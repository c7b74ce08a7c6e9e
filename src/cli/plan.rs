//! `kubeplumb plan`

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::spec_file::SpecFile;
use super::{Verdict, output};
use crate::atomic;
use crate::finding::Severity;
use crate::import::{self, Fate, Given};
use crate::lint::{self, Outcome, Project};
use crate::model::Model;
use crate::overview::{self, Overview};
use crate::report::{self, printable};
use crate::workspace::Workspace;
use crate::{plan, spec};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb plan
  kubeplumb plan prod.yaml --html prod.html
  kubeplumb plan infra/

Given a folder, or where there is no cluster.yaml, it shows what the files there amount to.
A cluster with lint errors, such as overlapping ranges, is still shown, and gives exit status 1.")]
pub struct Arguments {
    #[command(flatten)]
    spec: SpecFile,
    /// Also write the plan as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let target = arguments.html.as_deref().map(|path| page_target(path, &arguments.spec.path)).transpose()?;
    let show = |overviews: &[(String, Overview)], outcome: &Outcome| {
        if let Some(target) = &target {
            let [(_, overview)] = overviews else { bail!("a page shows one cluster; name that one's files") };
            atomic::write(target, &overview::page(overview, outcome)?)?;
        }
        let text: String = overviews
            .iter()
            .map(|(preface, overview)| printable(preface) + &overview::text(overview))
            .collect();
        output::print(&format!(
            "{text}{}{}\n",
            report::human(outcome, output::is_coloured()),
            report::summary(outcome)
        ))?;
        arguments.html.iter().for_each(|path| output::tell(&format!("Wrote {}.", path.display())));
        Ok(if outcome.reaches(Severity::Error) { Verdict::Failed } else { Verdict::Passed })
    };
    let path = &arguments.spec.path;
    if path.is_dir() || arguments.spec.is_missing_default() {
        return of_repository(if path.is_dir() { path } else { Path::new(".") }, show);
    }
    arguments.spec.with_plan(|plan, outcome| {
        let model = outcome.model();
        show(&[(String::new(), Overview::new(plan, &model))], outcome)
    })
}

/// Shows the spec that each cluster's files amount to, with the findings of the files themselves.
fn of_repository(
    folder: &Path,
    show: impl Fn(&[(String, Overview)], &Outcome) -> Result<Verdict>,
) -> Result<Verdict> {
    let project = Project::read_with_documents(Workspace::open(&[folder.to_owned()], false)?)?;
    let given = Given { name: None, version: None, cni: None, may_assume: true };
    let mut overviews = Vec::new();
    for cluster in lint::group(&project).iter().filter(|cluster| cluster.is_defined()) {
        let mut preface = format!("From {}:\n", cluster.title());
        let spec = match cluster.readings[0] {
            own if own.is_spec() => (*own.source).clone(),
            _ => {
                let imported = import::import_cluster(&project, cluster, &given, Default::default())?;
                let assumed = imported.remarks.iter().filter(|remark| remark.fate == Fate::Assumed);
                assumed.for_each(|remark| preface += &format!("  assumed: {}\n", remark.what));
                imported.spec
            }
        };
        let Ok(loaded) = spec::load(&project.workspace, &spec) else { continue };
        let (plan, claims) = plan::plan(&loaded);
        overviews.push((preface + "\n", Overview::new(&plan, &Model::new(vec![&claims]))));
    }
    if overviews.is_empty() {
        bail!(
            "there is no cluster.yaml here, and no other file defines a cluster; name a spec, or write one with `kubeplumb init`"
        );
    }
    show(&overviews, &lint::check(project))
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
    if target.exists()
        && !is_replaceable(&target).with_context(|| format!("cannot read {}", path.display()))?
    {
        bail!("{} exists, and is not a page that kubeplumb wrote; name another file", path.display());
    }
    Ok(target)
}

/// Whether the file is empty, as `mktemp` leaves it, or has the head that every release gives its page.
fn is_replaceable(file: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    fs::File::open(file)?.take(1024).read_to_end(&mut head)?;
    let head = String::from_utf8_lossy(&head);
    let marks = ["content=\"default-src 'none';", ": network plan</title>"];
    Ok(head.is_empty()
        || (head.starts_with("<!doctype html>") && marks.iter().all(|mark| head.contains(mark))))
}
