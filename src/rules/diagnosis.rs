//! Joins the logs to the findings, so that one cause gives one finding, with its symptoms as labels.

use itertools::Itertools;

use super::rule::{Check, Differential, Rule};
use crate::catalogue::{Meaning, WhenHealthy};
use crate::claims::Sighting;
use crate::finding::{Finding, Severity, Sought, listed};
use crate::model::{Model, Weight};

const MOST_LABELS: usize = 8;

/// Causes come first, and then the symptoms in their family's order, so that each can join an earlier finding.
pub fn add_logs(model: &Model, findings: &mut Vec<Finding>) {
    let sightings = model.sightings().filter(|(_, weight)| *weight > Weight::Nothing);
    let by_rule = sightings.sorted_by_key(|(line, weight)| (std::cmp::Reverse(*weight), vagueness(line)));
    let mut by_rule = by_rule.into_group_map_by(|(sighting, _)| sighting.signature.rule());
    if by_rule.is_empty() {
        return;
    }
    for rule in super::all() {
        let Some(own) = by_rule.remove(&Some(rule.name)) else { continue };
        let is_found = findings.iter().any(|finding| finding.rule == rule.name);
        for (sighting, weight) in own {
            add(model, findings, rule, sighting, weight, is_found);
        }
    }
}

fn add(
    model: &Model,
    findings: &mut Vec<Finding>,
    rule: &Rule,
    sighting: &Sighting,
    weight: Weight,
    is_found: bool,
) {
    let touches = |finding: &Finding| {
        let mut spans = finding.labels.iter().map(|label| label.span);
        spans.any(|span| {
            span.file == sighting.at.file && span.start < sighting.at.end && sighting.at.start < span.end
        })
    };
    let cites = |finding: &Finding| {
        finding.severity > Severity::Note && finding.labels.iter().any(|label| label.span == sighting.at)
    };
    // A check has weighed this line already: the rule's own, or one that found what lies behind it.
    let may_claim = |finding: &Finding| finding.rule == rule.name || finding.is_borne_out;
    let is_weighed = |finding: &Finding| (may_claim(finding) && touches(finding)) || cites(finding);
    if let Some(finding) = findings.iter_mut().find(|finding| is_weighed(finding)) {
        finding.is_borne_out = finding.severity > Severity::Note;
        return;
    }
    let Some(own) = finding_of(model, rule, sighting, weight) else { return };
    let is_grave = |finding: &&mut Finding| finding.severity > Severity::Note;
    let is_same = |finding: &Finding| {
        finding.rule == rule.name && (is_found || finding.message == own.message || narrows(finding, &own))
    };
    let explains = |finding: &Finding| match &rule.check {
        Check::Symptom(differential) => {
            finding.rule == rule.name || differential.is_explained_by(finding.rule)
        }
        _ => is_same(finding),
    };
    let is_repeat = findings.iter().any(|finding| finding.message == own.message);
    let causes = findings.iter_mut().filter(is_grave).filter(|finding| explains(finding));
    match causes.min_by_key(|finding| (!finding.is_borne_out, std::cmp::Reverse(finding.severity))) {
        Some(cause) if weight >= Weight::Doubtful => {
            cause.is_borne_out = true;
            let label =
                if cause.rule == rule.name && !is_symptom(rule) { "the log shows it" } else { &own.message };
            let label = label.split(" (").next().unwrap_or(label);
            if cause.labels.len() < MOST_LABELS && cause.labels.iter().all(|known| known.message != label) {
                *cause = cause.clone().label(sighting.at, label);
            }
        }
        Some(_) => {}
        None if is_repeat => {}
        None => findings.push(rule.signed(own)),
    }
}

/// A line that leaves more settings in question, or names no value, says less.
fn vagueness(line: &Sighting) -> (usize, bool) {
    match line.signature.meaning {
        Meaning::Cause { settings, .. } => (settings.len(), line.values.is_empty()),
        _ => (0, false),
    }
}

/// Whether one line says what another does, and more.
fn narrows(exact: &Finding, vague: &Finding) -> bool {
    exact.sought.as_ref().zip(vague.sought.as_ref()).is_some_and(|(exact, vague)| {
        let is_within = !exact.keys.is_empty() && exact.keys.iter().all(|key| vague.keys.contains(key));
        is_within
            && vague.values.is_empty()
            && (exact.keys.len() < vague.keys.len() || !exact.values.is_empty())
    })
}

fn is_symptom(rule: &Rule) -> bool {
    matches!(rule.check, Check::Symptom(_))
}

/// What the line says by itself.
pub(super) fn finding_of(model: &Model, rule: &Rule, sighting: &Sighting, weight: Weight) -> Option<Finding> {
    let finding = match (&sighting.signature.meaning, &rule.check) {
        (Meaning::Cause { says, cure, settings, .. }, _) => {
            let values = sighting.values.iter().map(|(_, value)| value.value.clone()).collect();
            let is_sure = !matches!(sighting.signature.when_healthy, WhenHealthy::Often { .. });
            let severity = if is_sure { rule.severity } else { rule.severity.min(Severity::Warning) };
            let finding = Finding::new(severity, sighting.fill(says)).help(sighting.fill(cure));
            Finding { sought: Some(Sought { keys: settings, values }), ..finding }
        }
        (Meaning::Symptom { says, .. }, Check::Symptom(differential)) => {
            Finding::warning(sighting.fill(says)).help(differential.advice(model))
        }
        (Meaning::Harmless(why), _) => {
            Finding::note(format!("this line is harmless: {}", sighting.fill(why)))
        }
        _ => return None,
    };
    let doubt = match weight {
        _ if finding.severity == Severity::Note => None,
        Weight::Past => Some("the log shows that it has ended"),
        Weight::Doubtful => {
            Some("a healthy cluster prints this while it starts, so it counts only if it goes on")
        }
        _ => None,
    };
    let finding = finding.label(sighting.at, "logged here");
    Some(match doubt {
        Some(doubt) => {
            Finding { severity: Severity::Note, message: format!("{} ({doubt})", finding.message), ..finding }
        }
        None => Finding { is_borne_out: finding.severity > Severity::Note, ..finding },
    })
}

impl Differential {
    /// A name that ends in a slash stands for its whole family.
    pub fn is_explained_by(&self, rule: &str) -> bool {
        let mut names = self.causes.iter().flat_map(|cause| cause.rules);
        names.any(|name| *name == rule || (name.ends_with('/') && rule.starts_with(name)))
    }

    /// The causes that are left, those that the evidence rules out, and the command that decides.
    pub fn advice(&self, model: &Model) -> String {
        let (ruled_out, left): (Vec<_>, Vec<_>) = self
            .causes
            .iter()
            .partition(|cause| cause.is_ruled_out.is_some_and(|is_ruled_out| is_ruled_out(model)));
        let left =
            left.iter().zip(1..).map(|(cause, number)| format!("({number}) {}", cause.what)).join("; ");
        let ruled_out = match ruled_out.is_empty() {
            true => String::new(),
            false => {
                format!(" The evidence rules out that {}.", listed(ruled_out.iter().map(|cause| cause.what)))
            }
        };
        format!(
            "to decide, run `{}`, and lint its output too. The cause may be that {left}.{ruled_out}",
            self.decided_by
        )
    }
}
