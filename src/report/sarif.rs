//! `--format sarif`: SARIF 2.1.0, as GitHub's code scanning takes it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::display::{Placed, Texts, from_here};
use crate::finding::Finding;
use crate::lint::Outcome;
use crate::rules::{self, Rule};

/// What a URI's path must escape.
pub const OUTSIDE_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn sarif(outcome: &Outcome) -> Json {
    let texts = Texts::new(outcome);
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "kubeplumb",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules::all().map(descriptor).collect::<Json>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": outcome.findings.iter().map(|finding| result(finding, &texts)).collect::<Json>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Json {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": format!("{} {}", rule.summary, rule.symptom)},
        "help": {"text": rule.explanation, "markdown": rule.page()},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(finding: &Finding, texts: &Texts) -> Json {
    let mut locations = finding.labels.iter().map(|label| texts.place(label)).enumerate().map(location);
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules::all().position(|rule| rule.name == finding.rule),
        "level": finding.severity,
        "message": {"text": texts.prose(finding)},
        "locations": locations.next().into_iter().collect::<Json>(),
        "relatedLocations": locations.collect::<Json>(),
    })
}

fn location((id, at): (usize, Placed)) -> Json {
    let path = from_here(&at.file);
    let scheme = match std::path::Path::new(&path).is_absolute() {
        true if path.starts_with('/') => "file://",
        true => "file:///",
        false => "",
    };
    json!({
        "id": id,
        "message": {"text": at.message},
        "physicalLocation": {
            "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&path, OUTSIDE_PATHS))},
            "region": {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column},
        },
    })
}
