use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/untested-release",
    severity: Severity::Note,
    summary: "The CNI's release is not one that upstream tests with this Kubernetes.",
    symptom: "It often works. When it does not, upstream will ask you to upgrade first.",
    explanation: "Calico and Cilium each test a release with three or four Kubernetes minors.",
    evidence: Evidence::Read("the CNIs' documented requirements"),
    example: Example { files: &[spec("cni: {calico: {version: 3.29.7}}")], wrong: "3.29.7", right: "3.32.1" },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for release in model.cni_versions() {
        let CniVersion { kind, version } = release.value;
        let (Some(row), Some(kubernetes)) = (kind.release(version), &model.version) else { continue };
        if !row.fits.contains(&kubernetes.value.minor()) {
            let message = format!(
                "{kind} {} is tested with Kubernetes 1.{} to 1.{}, not {}",
                version.release,
                row.fits.start(),
                row.fits.end(),
                kubernetes.value.release
            );
            found.push(
                Finding::note(message)
                    .label(release, "this release")
                    .label(kubernetes, "this Kubernetes")
                    .help(format!("check {kind}'s requirements for a release that fits")),
            );
        }
    }
    Ok(())
}
