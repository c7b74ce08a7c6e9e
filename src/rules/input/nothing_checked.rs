use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "input/nothing-checked",
    severity: Severity::Warning,
    summary: "No file of the run says anything about a cluster.",
    symptom: "A hook that points at the wrong folder passes for ever.",
    explanation: "lint reads specs, kubeadm and CNI files, the scripts that use them, and pasted output. It \
                  leaves out what .gitignore or the settings exclude.",
    evidence: Evidence::OwnFormat,
    example: Example { files: &[script("kubeadm version")], wrong: "version", right: "init" },
    check: Check::AfterRules,
};
