//! The lint run: reads a workspace, groups its documents into clusters and runs the rules on each.

mod alternatives;
mod connect;
mod fixable;
mod group;
mod judge;
mod memory;
mod pages;
mod project;
mod reading;
mod session;
mod setting_behind;
mod setup;
mod silence;
mod stage;
mod summary;
mod trace;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use itertools::Itertools;

pub use group::{Cluster, group};
pub use project::Project;
pub use reading::Reading;
pub use session::{Changes, Session};
pub use summary::Summary;

use crate::finding::{Finding, Severity};
use crate::model::{MissingFact, Model};
use crate::parallel::map_all;
use crate::rules::{self, NOTHING_CHECKED, UNREAD};
use crate::source::{FileId, Source};
use memory::Memory;

const MOST_ALIKE: usize = 200;

pub struct Outcome {
    pub project: Project,
    pub clusters: Vec<Summary>,
    pub findings: Vec<Finding>,
    /// For each missing fact, the rules that it kept from running on some cluster.
    pub skipped: BTreeMap<MissingFact, BTreeSet<&'static str>>,
    /// How many findings a comment or the settings turned off.
    pub silenced: usize,
}

impl Outcome {
    pub fn source(&self, id: FileId) -> Arc<Source> {
        self.project.source(id)
    }

    pub fn model(&self) -> Model<'_> {
        self.project.model()
    }

    pub fn reaches(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= severity)
    }
}

/// What the run did not check.
fn omissions(project: &Project) -> Vec<Finding> {
    let unread = project.unread.iter().map(|unread| {
        let finding = Finding::new(
            unread.severity,
            format!("{} {}", project.source(unread.at.file).name(), unread.why),
        );
        UNREAD.signed(
            finding
                .label(unread.at, "not checked")
                .help("mend it, check it in another way, or leave it out with `exclude` in .kubeplumb.yaml"),
        )
    });
    let nothing = (!project.has_checked()).then(|| {
        let finding = Finding::warning("nothing was checked: no file here is a spec, or a kubeadm, CNI, DNS or host file that kubeplumb reads");
        NOTHING_CHECKED.signed(finding.help("name the folder that holds the cluster's files"))
    });
    unread.chain(nothing).collect()
}

pub fn check(project: Project) -> Outcome {
    check_with(project, &Memory::default())
}

fn check_with(project: Project, Memory { verdicts: remembered, .. }: &Memory) -> Outcome {
    let mut clusters = group(&project);
    let mut findings = connect::connect(&mut clusters, &project);
    let judge = |cluster: &Cluster| {
        remembered.recall(&project.workspace, || cluster.key(), || judge::judge(&project, cluster))
    };
    let mut verdicts = map_all("Checking clusters", &clusters, judge);
    fixable::drop_contested(
        &clusters,
        &mut verdicts.iter_mut().map(|verdict| &mut verdict.findings).collect_vec(),
    );
    let (mut skipped, mut summaries) = (BTreeMap::<MissingFact, BTreeSet<_>>::new(), Vec::new());
    for verdict in verdicts {
        findings.extend(verdict.findings);
        summaries.extend(verdict.summary);
        verdict
            .skipped
            .into_iter()
            .for_each(|(missing, rule)| _ = skipped.entry(missing).or_default().insert(rule));
    }
    findings
        .extend(project.broken_settings.iter().flat_map(|claims| rules::run(&Model::new(vec![claims])).0));
    findings.extend(omissions(&project));
    let mut outcome = Outcome { project, clusters: summaries, findings, skipped, silenced: 0 };
    silence::apply(&mut outcome);
    outcome.findings.sort_by_cached_key(|finding| {
        // A cause that the logs bear out comes first, and a symptom with no known cause last.
        let rank = (finding.rule.starts_with("symptom/"), !finding.is_borne_out);
        (rank, finding.labels.first().map(|label| label.span), finding.rule, finding.message.clone())
    });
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
