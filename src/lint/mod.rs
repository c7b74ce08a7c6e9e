//! The lint run: finds files, reads them, groups them into clusters and runs the rules on each.

mod connect;
mod discover;
mod edits;
mod file;
mod group;
mod host;
mod silence;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

pub use file::{File, load_source};
pub use group::{Cluster, group};

use crate::claims::{Claims, HelmLayer};
use crate::finding::{Finding, Severity};
use crate::model::{MissingFact, Model};
use crate::progress::Progress;
use crate::read::FileKind;
use crate::read::cni::helm;
use crate::source::{Encoding, FileId, Source};
use crate::{rules, settings};
use discover::Found;

/// Below this many items, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 16;
const MOST_ALIKE: usize = 200;

pub struct Outcome {
    /// The files that were ours, in the order of their ids.
    pub files: Vec<File>,
    pub findings: Vec<Finding>,
    /// For each missing fact, the rules that it kept from running on some cluster.
    pub skipped: BTreeMap<MissingFact, BTreeSet<&'static str>>,
    /// How many findings a comment or the settings turned off.
    pub silenced: usize,
}

impl Outcome {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[self.files.partition_point(|file| file.source.id < id)]
    }

    pub fn source(&self, id: FileId) -> &Source {
        &self.file(id).source
    }

    /// Whether any file was read that says something about a cluster.
    pub fn has_checked(&self) -> bool {
        self.files.iter().any(|file| file.read_as() != FileKind::Settings)
    }

    pub fn reaches(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= severity)
    }
}

fn map_all<T: Sync, U: Send>(
    stage: &'static str,
    items: &[T],
    work: impl Fn(&T) -> U + Send + Sync,
) -> Vec<U> {
    let progress = Progress::new(stage, items.len());
    let work = |item| progress.step(work(item));
    if items.len() < PARALLEL_FROM {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

fn open_all(found: &[(FileId, Found)]) -> Result<Vec<File>> {
    let files = map_all("Reading files", found, |(id, found)| File::open(*id, found));
    files.into_iter().filter_map(Result::transpose).collect()
}

/// Reads the files at and below `paths`, leaving out those that are none of ours or are excluded.
pub fn read_paths(paths: &[PathBuf], adds_host: bool) -> Result<Vec<File>> {
    let found = discover::find(paths)?;
    let host_id = FileId(found.len() as u32);
    let (own, mut others): (Vec<_>, Vec<_>) =
        (0..).map(FileId).zip(found).partition(|(_, found)| settings::is_settings(&found.path));
    let mut files = open_all(&own)?;
    let excluded: Vec<_> =
        files.iter().filter_map(|file| Some(file.settings.as_ref()?.excluded.clone())).collect();
    let is_wanted = |path: &Path, is_named| is_named || !excluded.iter().any(|paths| paths.hold(path));
    files.retain(|file| is_wanted(&file.source.path, file.is_named));
    others.retain(|(_, found)| is_wanted(&found.path, found.is_named));
    files.extend(open_all(&others)?);
    if adds_host {
        files.extend(File::read(
            Source::new(host_id, host::NAME.into(), host::describe()?, Encoding::Utf8),
            false,
        )?);
    }
    files.sort_by_key(|file| file.source.id);
    Ok(files)
}

/// Checks one spec, under the settings files above it.
pub fn check_spec(spec: File) -> Result<Outcome> {
    let settings = discover::settings_above(std::slice::from_ref(&spec.source.path));
    let settings: Vec<_> = (spec.source.id.0 + 1..).map(FileId).zip(settings).collect();
    Ok(check(std::iter::once(spec).chain(open_all(&settings)?).collect()))
}

pub fn check(files: Vec<File>) -> Outcome {
    let mut clusters = group(&files);
    let mut findings = connect::connect(&mut clusters, &files);
    let results = map_all("Checking clusters", &clusters, check_cluster);
    let mut skipped: BTreeMap<MissingFact, BTreeSet<_>> = BTreeMap::new();
    for (found, lacks) in results {
        findings.extend(found);
        for (lack, rule) in lacks {
            skipped.entry(lack).or_default().insert(rule);
        }
    }
    let settings = files.iter().filter(|file| file.kinds.contains(&FileKind::Settings));
    findings.extend(settings.flat_map(|file| rules::run(&Model::new(vec![&file.claims])).0));
    let mut outcome = Outcome { files, findings, skipped, silenced: 0 };
    silence::apply(&mut outcome);
    outcome.findings.sort_by_key(|finding| (finding.labels.first().map(|label| label.span), finding.rule));
    // A file in several clusters has its own faults once.
    outcome.findings.dedup_by(|one, other| (&one.message, &one.labels) == (&other.message, &other.labels));
    outcome.findings = abridged(outcome.findings);
    outcome
}

/// Leaves out what one rule says of one file past its first findings, and says so in the last that is kept.
fn abridged(findings: Vec<Finding>) -> Vec<Finding> {
    let kind = |finding: &Finding| {
        (finding.rule, finding.severity, finding.labels.first().map(|label| label.span.file))
    };
    let totals = findings.iter().counts_by(kind);
    let mut seen: HashMap<_, usize> = HashMap::new();
    let keep = |mut finding: Finding| {
        let (total, number) = (totals[&kind(&finding)], seen.entry(kind(&finding)).or_default());
        *number += 1;
        if *number == MOST_ALIKE && total > MOST_ALIKE {
            finding.message += &format!(" (and {} more of this rule in this file)", total - MOST_ALIKE);
        }
        (*number <= MOST_ALIKE).then_some(finding)
    };
    findings.into_iter().filter_map(keep).collect()
}

impl Cluster<'_> {
    /// Calls `use_model` with the cluster's settled facts.
    pub fn with_model<T>(&self, use_model: impl FnOnce(&Model) -> T) -> T {
        let layers: Vec<&HelmLayer> = self.files.iter().flat_map(|file| &file.claims.helm_layers).collect();
        let installed = helm::settle(&layers);
        let claims: Vec<&Claims> =
            self.files.iter().map(|file| &file.claims).chain([&installed, &self.notes]).collect();
        use_model(&Model::new(claims))
    }
}

fn check_cluster(cluster: &Cluster) -> (Vec<Finding>, Vec<(MissingFact, &'static str)>) {
    let (mut found, skipped) = cluster.with_model(rules::run);
    edits::soften(&mut found, &cluster.files);
    // A spec and its rendered files, or the files of many nodes, make the same mistake once.
    let mut positions = HashMap::new();
    let mut findings: Vec<Finding> = Vec::new();
    for finding in found {
        let place = finding.is_local.then(|| finding.labels.first().map(|label| label.span));
        let at = *positions.entry((finding.rule, finding.message.clone(), place)).or_insert(findings.len());
        match findings.get_mut(at) {
            // It goes away only when every copy of the mistake is mended.
            Some(first)
                if first.fixes.is_empty() || finding.fixes.is_empty() || cluster.is_guess(&finding) =>
            {
                first.fixes.clear()
            }
            Some(first) => first.fixes.extend(finding.fixes),
            None => findings.push(finding),
        }
    }
    for finding in
        findings.iter_mut().filter(|finding| finding.severity == Severity::Error && cluster.is_guess(finding))
    {
        finding.severity = Severity::Warning;
        finding.message.push_str(" (if these files are applied together, as they stand)");
        finding.fixes.clear();
    }
    (findings, skipped)
}
