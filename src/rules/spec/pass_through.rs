use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/pass-through",
    severity: Severity::Error,
    summary: "A pass-through contradicts a typed key, holds a secret, or has no document to go into.",
    symptom: "One rendered file would disagree with the others.",
    explanation: "A typed key decides every file that repeats it, and a pass-through reaches one file only. So \
        a pass-through may repeat a typed value, and may not change it.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[spec("passThrough:\n  cluster:\n    networking: {podSubnet: 10.32.0.0/16}")],
        wrong: "passThrough:\n  cluster:\n    networking: {podSubnet: 10.32.0.0/16}",
        right: "network: {pods: 10.32.0.0/16}",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs() {
        found.extend(spec.merge_conflicts.iter().map(conflict));
        for PassThrough { key, .. } in spec.pass_throughs.iter().filter(|passed| !passed.has_document) {
            found.push(
                Finding::error(format!("this spec renders no document for the pass-through `{}`", key.value))
                    .label(key, "would be lost")
                    .help("remove it; `kubeplumb schema` says what each pass-through is for"),
            );
        }
        if let Some(values) =
            spec.cni.as_ref().map(|cni| &cni.chart_only).filter(|values| !values.value.is_empty())
        {
            found.push(
                Finding::note(format!("only Cilium's chart can install {}", listed(&values.value)))
                    .label(values, "passed through here")
                    .symptom("No manifest is rendered for Cilium.")
                    .help("install with Helm and cilium-values.yaml, as the rendered README shows"),
            );
        }
    }
}

fn conflict(MergeConflict { at, kind }: &MergeConflict) -> Finding {
    match kind {
        ConflictKind::Typed { path, value } => {
            Finding::error(format!("the pass-through changes {path}, which the spec decides"))
                .label(*at, "this would change one file only")
                .label(value, format!("this makes it {}", value.value))
                .help("remove it from the pass-through, and change the typed key instead")
        }
        ConflictKind::RepeatedFlag { earlier, api } => {
            Finding::error(format!("kubeadm {api} cannot give the flag {} twice", earlier.value))
                .label(*at, "again")
                .label(earlier, "first given here")
                .help("join the values with commas")
        }
        ConflictKind::Secret => Finding::error("a pass-through holds a secret, and no rendered file may")
            .label(*at, "a secret")
            .help("remove it: `kubeadm init` makes one, and join.sh asks for it at run time"),
    }
}
