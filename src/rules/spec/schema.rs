use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/schema",
    severity: Severity::Error,
    summary: "The spec has an unknown key, lacks a required one, or has a value of the wrong form.",
    symptom: "Nothing else in the spec is checked, and nothing is rendered.",
    explanation: "`kubeplumb schema` prints the schema, with a description of every key. Letter case and stray \
        spaces in a value are forgiven. A version is always read as text, so 1.30 is never 1.3.",
    evidence: Evidence::OwnFormat,
    example: Example { files: &[spec("network: {pod: 10.244.0.0/16}")], wrong: "pod:", right: "pods:" },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    found.extend(model.written().load_failures(Defect::SpecSchema).cloned());
}
