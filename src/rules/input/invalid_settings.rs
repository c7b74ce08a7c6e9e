use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "input/invalid-settings",
    severity: Severity::Error,
    summary: "A settings file or a `# kubeplumb:` comment cannot be read.",
    symptom: "It has no effect, so the findings that it should silence or group are reported as they are.",
    explanation: "Each change of a rule's level needs the rule's name and a reason. The errors among the \
        `spec` rules cannot be changed: a spec that breaks one has no meaning to render.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[file(
            ".kubeplumb.yaml",
            "rules:\n  - {rule: cidr/hostbits, level: ignore, reason: generated file}",
        )],
        wrong: "hostbits",
        right: "host-bits",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    found.extend(model.written().load_failures(Defect::InvalidSettings).cloned());
}
