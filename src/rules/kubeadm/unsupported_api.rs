use crate::rules::prelude::*;
use kubernetes::KubeadmApi;

pub const RULE: Rule = Rule {
    name: "kubeadm/unsupported-api",
    severity: Severity::Error,
    summary: "No kubeadm that can install this Kubernetes version reads this file.",
    symptom: "kubeadm stops with \"your configuration file uses an old API spec\", or an unknown kind.",
    explanation: "kubeadm installs its own minor version and the one before. It reads v1beta1 from 1.13 to \
        1.21, v1beta2 from 1.15 to 1.26, v1beta3 from 1.22 to 1.36, and v1beta4 from 1.31. From 1.25 \
        it refuses the gate IPv6DualStack.",
    evidence: Evidence::Read("kubeadm's validateSupportedVersion"),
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
        if let Some(gate) = config.dual_stack_gate.claim().filter(|_| version.value.release >= Release(1, 25))
        {
            let finding =
                Finding::error(format!("kubeadm {} has no gate IPv6DualStack", version.value.release))
                    .label(gate, "this gate has been removed");
            found.push(
                finding
                    .label(version, "this version")
                    .symptom("kubeadm stops with \"not a valid feature name\".")
                    .help("remove it: dual-stack is always on"),
            );
        }
    }
    Ok(())
}
