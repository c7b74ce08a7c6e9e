//! `kubeplumb import`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Verdict, output, parsed};
use crate::finding::Severity;
use crate::import::{self, Given, Imported};
use crate::lint::{self, Project, Reading};
use crate::read::FileKind;
use crate::spec::{CniChoice, FullVersion};
use crate::values::count;
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb import kubeadm.yaml kube-flannel.yml > cluster.yaml
  kubeplumb import old/ --kubernetes 1.34.3 --cni calico > cluster.yaml

Standard error lists each secret that was dropped, what was not carried and what was assumed.")]
pub struct Arguments {
    /// One cluster's files and folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The cluster's name; among several clusters, the one to import
    #[arg(long)]
    name: Option<String>,
    /// The Kubernetes version, in place of the files' own
    #[arg(long, alias = "kubernetes-version", value_name = "VERSION", value_parser = parsed::<FullVersion>)]
    kubernetes: Option<FullVersion>,
    /// The CNI, in place of the files' own: flannel, calico, cilium or none
    #[arg(long, value_parser = parsed::<CniChoice>)]
    cni: Option<CniChoice>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let mut project = Project::read_with_documents(Workspace::open(&arguments.paths, false)?)?;
    // With `> cluster.yaml` the shell has already made that file, empty.
    let is_broken = |reading: &&Reading| {
        reading.kinds.contains(&FileKind::Malformed) && !reading.source.text.trim().is_empty()
    };
    if let Some(broken) = project.readings().find(is_broken) {
        bail!("{0} does not parse; `kubeplumb lint {0}` shows where", broken.source.name());
    }
    if let Some(configuration) = import::of_static_pods(&project) {
        project.add(configuration)?;
    }
    let given = Given {
        name: arguments.name,
        version: arguments.kubernetes.map(|version| version.0),
        cni: arguments.cni,
        may_assume: false,
    };
    let Imported { spec, remarks } = import::import(&project, &given)?;
    output::print(&spec.text)?;
    for remark in remarks {
        let at = remark.at.map(|at| project.workspace.sources.trace(at).definition());
        let place = at
            .map(|at| (project.source(at.file), at))
            .map(|(source, at)| format!("{}: ", source.cite(at.start)));
        output::tell(&format!("{}{}: {}", place.unwrap_or_default(), remark.fate, remark.what));
    }
    let outcome = lint::check(Project::read(Workspace::of_texts([(spec.path, spec.text)]))?);
    if let errors @ 1.. =
        outcome.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
    {
        output::tell(&format!(
            "note: the spec has {}; save it and run `kubeplumb lint`",
            count(errors, "error")
        ));
    }
    Ok(Verdict::Passed)
}
