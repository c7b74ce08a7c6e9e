use crate::releases::gates::{self, Gate, KUBEADM_GATES};
use crate::rules::prelude::*;
use kubernetes::KubeadmApi;

pub const RULE: Rule = Rule {
    name: "kubeadm/unsupported-api",
    severity: Severity::Error,
    summary: "No kubeadm that can install this Kubernetes version reads this file.",
    symptom: "kubeadm stops with \"your configuration file uses an old API spec\", or an unknown kind.",
    explanation: "kubeadm installs its own minor version and the one before. It reads v1beta1 from 1.13 to \
        1.21, v1beta2 from 1.15 to 1.26, v1beta3 from 1.22 to 1.36, and v1beta4 from 1.31. It refuses \
        a feature gate that it does not have yet, or has no longer, such as IPv6DualStack from 1.24. The \
        gates of the other components are not kubeadm's, so it refuses those too.",
    evidence: Evidence::Lab("kubeadm-files"),
    example: Example {
        files: &[kubeadm("apiVersion: kubeadm.k8s.io/v1beta2")],
        wrong: "v1beta2",
        right: "v1beta4",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for config in &model.configs {
        let Some(version) = config.version.claim() else { continue };
        let minor = version.value.minor();
        let is_read = |api: &Claim<KubeadmApi>| {
            api.value.read_by().contains(&minor) || api.value.read_by().contains(&minor.saturating_add(1))
        };
        if let Some(api) = config.api.as_ref().filter(|api| !is_read(api) && config.form != Form::Spec) {
            let finding = Finding::error(format!(
                "the kubeadm for Kubernetes {} does not read {}",
                version.value.release, api.value
            ));
            let right = KubeadmApi::for_release(version.value.release);
            found.push(
                finding
                    .label(api, "this API")
                    .label(version, "this version")
                    .help(format!("write the file in {right}; `kubeadm config migrate` converts older ones")),
            );
        }
        for name in &config.gates {
            found.extend(refused_gate(config, name, version.value.release).map(|finding| {
                finding
                    .label(version, "this version")
                    .symptom("kubeadm stops with \"not a valid feature name\".")
            }));
        }
    }
    Ok(())
}

fn refused_gate(config: &ClusterConfig, name: &Claim<String>, release: Release) -> Option<Finding> {
    let message = format!("kubeadm {release} has no gate {}", name.value);
    let Some(Gate { minors, afterwards, .. }) = KUBEADM_GATES.iter().find(|gate| gate.name == name.value)
    else {
        let is_sure = (gates::ALL_LISTED..=kubernetes::NEWEST).contains(&release);
        return is_sure.then(|| foreign_gate(message, name));
    };
    if release.1 > *minors.end() {
        let finding = Finding::error(message).label(name, "this gate has been removed");
        return Some(finding.help(format!("remove it: {afterwards}")));
    }
    let first = Release(1, *minors.start());
    // Two families before their time are cidr/family-mismatch's to report.
    let is_for_two_families = name.value == gates::DUAL_STACK
        && config.pod_subnet.value().is_some_and(|ranges| ranges.iter().count() > 1);
    if release >= first || is_for_two_families {
        return None;
    }
    let finding = if release.1.saturating_add(1) == first.1 {
        Finding::warning(format!("{message}, which breaks unless kubeadm {first} installs the cluster"))
    } else {
        Finding::error(message)
    };
    Some(
        finding
            .label(name, format!("this gate came in {first}"))
            .help("remove it, or use a newer Kubernetes"),
    )
}

fn foreign_gate(message: String, name: &Claim<String>) -> Finding {
    let help = closest(&name.value, KUBEADM_GATES.iter().map(|gate| gate.name)).map_or_else(
        || {
            "remove it; another component's gate goes in that component's own flags or configuration"
                .to_owned()
        },
        |meant| format!("did you mean `{meant}`?"),
    );
    Finding::error(message).label(name, "not one of kubeadm's own gates").help(help)
}
