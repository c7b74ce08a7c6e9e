use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "kubeadm/newer-version",
    severity: Severity::Note,
    summary: "The Kubernetes version is newer than this kubeplumb knows.",
    symptom: "It is treated as the newest known release, so a changed default or limit goes unnoticed.",
    explanation: "kubeadm's API version, the CNI's release and every limit are taken from the newest release \
        that this kubeplumb knows.",
    evidence: Evidence::OwnFormat,
    example: Example { files: &[kubeadm("kubernetesVersion: v1.99.0")], wrong: "1.99.0", right: "1.34.3" },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let version = model.version.as_ref().ok_or(MissingFact::Version)?;
    if version.value.release > kubernetes::NEWEST {
        let finding = Finding::note(format!(
            "Kubernetes {} is treated as {}, the newest that kubeplumb knows",
            version.value,
            kubernetes::NEWEST
        ));
        found.push(finding.label(version, "this version").help("upgrade kubeplumb"));
    }
    Ok(())
}
