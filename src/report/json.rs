//! `--format json`.

use serde_json::{Value as Json, json};

use super::display::{Texts, one_line};
use crate::finding::Finding;
use crate::fix;
use crate::lint::{Outcome, Summary};
use crate::model::Fact;
use crate::source::Span;

pub fn json(outcome: &Outcome) -> Json {
    let texts = Texts::new(outcome);
    let finding = |finding: &Finding| {
        json!({
            "rule": finding.rule,
            "severity": finding.severity,
            "message": one_line(&finding.message),
            "symptom": finding.symptom,
            "help": one_line(finding.help.as_deref().unwrap_or_default()),
            "fixable": fix::is_possible(finding, outcome),
            "labels": finding.labels.iter().map(|label| texts.place(label)).collect::<Vec<_>>(),
        })
    };
    let files = outcome
        .project
        .files
        .iter()
        .map(|file| json!({"path": file.source.name(), "readAs": file.read_as.to_string()}));
    let unread = outcome
        .project
        .unread
        .iter()
        .map(|unread| json!({"path": outcome.source(unread.at.file).name(), "why": unread.why}));
    let skipped =
        outcome.skipped.iter().map(|(lack, rules)| json!({"lacking": lack.to_string(), "rules": rules}));
    json!({
        "version": 1,
        "findings": outcome.findings.iter().map(finding).collect::<Json>(),
        "files": files.collect::<Json>(),
        "skipped": skipped.collect::<Json>(),
        "silenced": outcome.silenced,
        "clusters": outcome.clusters.iter().map(|summary| cluster(summary, outcome)).collect::<Json>(),
        "unread": unread.collect::<Json>(),
    })
}

fn cluster(summary: &Summary, outcome: &Outcome) -> Json {
    let place = |span: &Span| {
        let source = outcome.source(span.file);
        json!({"file": source.name(), "line": source.position(span.start).line})
    };
    let fact = |fact: &Fact| {
        let values: Vec<String> = fact.values.iter().map(|value| one_line(value)).collect();
        let mut json = json!({"state": fact.state.to_string(), "values": values, "places": fact.places.iter().map(place).collect::<Json>()});
        fact.why.iter().for_each(|why| json["why"] = why.as_ref().into());
        (fact.name.to_string(), json)
    };
    json!({"name": summary.name, "facts": summary.facts.iter().map(fact).collect::<Json>()})
}
