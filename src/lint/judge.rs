//! Runs the rules on each alternative of one cluster, and weighs what they find.

use std::collections::HashMap;

use itertools::Itertools;

use super::alternatives::{Alternative, Assumption};
use super::{Cluster, Project, Reading, Summary, fixable, setting_behind, trace};
use crate::document::{Arm, Condition};
use crate::finding::{Finding, Severity};
use crate::model::MissingFact;
use crate::rules;

const LONGEST_CONDITION: usize = 60;

#[derive(Clone)]
pub struct Verdict {
    /// Their labels and fixes are in real files.
    pub findings: Vec<Finding>,
    pub skipped: Vec<(MissingFact, &'static str)>,
    pub summary: Option<Summary>,
}

pub fn judge(project: &Project, cluster: &Cluster) -> Verdict {
    let alternatives = cluster.alternatives();
    let (mut found, mut skipped, mut facts) = (Vec::new(), Vec::new(), Vec::new());
    let is_defined = alternatives.iter().any(Alternative::is_defined);
    for alternative in &alternatives {
        alternative.with_model(&cluster.notes, |model| {
            let (mut findings, missing) = rules::run(model);
            let sources = &project.workspace.sources;
            findings
                .iter_mut()
                .for_each(|finding| setting_behind::label(sources, &alternative.readings, finding));
            found.push(findings);
            skipped.extend(missing);
            // An arm that only joins the cluster says nothing of its settings.
            if !is_defined || alternative.is_defined() {
                facts.push(model.facts());
            }
        });
    }
    let is_everywhere = |finding: &Finding| {
        let is_alike = |other: &Finding| other.rule == finding.rule && other.severity >= finding.severity;
        found.len() == 1 || found.iter().all(|others| others.iter().any(is_alike))
    };
    let mut findings = Findings::default();
    for (alternative, own) in alternatives.iter().zip(&found) {
        for finding in own {
            let doubt = doubt(cluster, alternative, finding, is_everywhere(finding));
            findings.add(project, alternative, finding.clone(), doubt);
        }
    }
    let findings =
        findings.all.into_iter().map(|(finding, doubt)| qualified(project, finding, doubt)).collect();
    Verdict { findings, skipped, summary: Summary::new(project, cluster, facts) }
}

/// Why a finding may not hold.
#[derive(Clone, Copy)]
enum Doubt {
    Pairing,
    /// What a resolver had to assume.
    Stated(&'static str),
    Assumed(Assumption),
}

fn doubt(
    cluster: &Cluster,
    alternative: &Alternative,
    finding: &Finding,
    is_everywhere: bool,
) -> Option<Doubt> {
    // A fault in one file is there whichever CNI is installed.
    let counts = |assumption: &&Assumption| {
        !(is_everywhere || (finding.is_local && matches!(assumption, Assumption::Cni(_))))
    };
    let assumed = alternative.assumptions.iter().find(counts).copied();
    // A branch that nothing rivals, and that the cluster's definition does not stand in too.
    let definition = alternative.readings.first().filter(|first| first.defines_cluster());
    let is_settled = |condition: &Condition| {
        definition.is_none_or(|definition| definition.conditions.contains(condition))
            || alternative
                .assumptions
                .iter()
                .any(|assumption| matches!(assumption, Assumption::Arm(arm) if arm.test == condition.test))
    };
    let conditional =
        alternative.readings.iter().filter(|reading| !reading.conditions.is_empty() && !finding.is_local);
    let is_labelled =
        |reading: &Reading| finding.labels.iter().any(|label| reading.texts.contains(&label.span.file));
    let labelled = conditional.filter(|reading| is_labelled(reading));
    let unsettled =
        || labelled.flat_map(|reading| &reading.conditions).find(|condition| !is_settled(condition)).copied();
    // One network that surely clashes is enough, whatever others the finding lists beside it.
    let has_sure_network = alternative.readings.iter().any(|reading| {
        reading.assumption.is_none() && !reading.claims.networks.is_empty() && is_labelled(reading)
    });
    let matters =
        |reading: &Reading| is_labelled(reading) && (reading.claims.networks.is_empty() || !has_sure_network);
    assumed
        .or_else(|| unsettled().map(Assumption::Arm))
        .map(Doubt::Assumed)
        .or_else(|| {
            alternative
                .readings
                .iter()
                .find_map(|reading| reading.assumption.filter(|_| matters(reading)))
                .map(Doubt::Stated)
        })
        .or_else(|| cluster.is_guess(finding).then_some(Doubt::Pairing))
}

/// A spec and its rendered files, or the files of many nodes, make the same mistake once.
#[derive(Default)]
struct Findings {
    all: Vec<(Finding, Option<Doubt>)>,
    positions: HashMap<(&'static str, String, Option<crate::source::Span>), usize>,
}

impl Findings {
    fn add(
        &mut self,
        project: &Project,
        alternative: &Alternative,
        mut finding: Finding,
        doubt: Option<Doubt>,
    ) {
        finding.fixes = fixable::in_real_files(project, &alternative.readings, &finding.fixes)
            .filter(|_| doubt.is_none())
            .unwrap_or_default();
        let finding = trace::to_real_files(&project.workspace.sources, &alternative.readings, finding);
        let place = finding.labels.first().map(|label| label.span).filter(|_| finding.is_local);
        let at =
            *self.positions.entry((finding.rule, finding.message.clone(), place)).or_insert(self.all.len());
        match self.all.get_mut(at) {
            // It goes away only when every copy of the mistake is mended.
            Some((first, _)) if first.fixes.is_empty() || finding.fixes.is_empty() => first.fixes.clear(),
            Some((first, _)) => first.fixes.extend(finding.fixes),
            None => self.all.push((finding, doubt)),
        }
    }
}

/// A mistake that only may be there is a warning, which names its condition.
fn qualified(project: &Project, mut finding: Finding, doubt: Option<Doubt>) -> Finding {
    let quote = |span| {
        let text = project.workspace.sources.text(span).split_whitespace().join(" ");
        let end = text.floor_char_boundary(LONGEST_CONDITION);
        format!("`{}{}`", &text[..end], if end < text.len() { "…" } else { "" })
    };
    let condition = match doubt.filter(|_| finding.severity > Severity::Note) {
        Some(Doubt::Assumed(Assumption::Arm(Condition { test, arm, .. }))) => {
            finding = finding.label(test, "lint cannot decide this");
            match arm {
                Arm::Holds => format!("{} holds", quote(test)),
                Arm::Fails => format!("{} does not hold", quote(test)),
                Arm::Matches(pattern) => format!("{} matches {}", quote(test), quote(pattern)),
            }
        }
        Some(Doubt::Assumed(Assumption::Cni(cni))) => format!("{cni} is the CNI that is installed"),
        Some(Doubt::Stated(assumption)) => assumption.to_owned(),
        Some(Doubt::Pairing) if finding.severity == Severity::Error => {
            "these files are applied together, as they stand".to_owned()
        }
        _ => return finding,
    };
    Finding {
        severity: Severity::Warning,
        message: format!("{} (if {condition})", finding.message),
        ..finding
    }
}
