use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/pod-dns",
    severity: Severity::Warning,
    summary: "A Windows pod gets no nameserver, or has DNS settings that Windows ignores.",
    symptom: "Names do not resolve in the pod, or resolve otherwise than the settings say.",
    explanation: "The kubelet's DNS settings reach a Windows pod only if the CNI conf has the dns capability. \
        Without it, the conf's own nameservers are all there is. Windows has no ndots and no \
        ClusterFirstWithHostNet, and under the policy Default a pod is left with 127.0.0.1.",
    evidence: Evidence::Read("the kubelet's dns_windows.go, and containerd's sandbox_run.go"),
    example: Example {
        files: &[file(
            "web.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  nodeSelector: {kubernetes.io/os: windows}\n  dnsPolicy: Default\n  containers: [{name: web, image: web}]",
        )],
        wrong: "Default",
        right: "ClusterFirst",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for conf in model.windows_setup().confs_with_own_dns() {
        if conf.nameservers.omitted().is_some() {
            let finding = Finding::warning(
                "this conf has neither nameservers nor the dns capability, which breaks unless the HNS network supplies DNS",
            );
            found.push(
                finding
                    .label(&conf.plugin, "pods get no nameserver from here")
                    .help("add \"capabilities\": {\"dns\": true} beside the outer plugin's type"),
            );
        }
    }
    // HostProcess pods use the node's own resolver.
    for (workload, os) in model.windows_workloads().filter(|(workload, _)| workload.host_network.is_none()) {
        if let Some(policy) = workload.dns_policy.as_ref().filter(|policy| policy.value == DnsPolicy::Default)
        {
            let finding = Finding::warning(format!(
                "{} gets no nameserver on Windows, unless the kubelet's resolvConf is Host",
                workload.title()
            ));
            found.push(
                finding
                    .label(policy, "inherits an empty list")
                    .label(os, "runs on Windows")
                    .help("use ClusterFirst, or None with a dnsConfig"),
            );
        }
        if let Some(ndots) = &workload.ndots {
            found.push(
                Finding::note(format!("ndots has no effect on {}", workload.title()))
                    .label(ndots, "Windows ignores this")
                    .label(os, "runs on Windows")
                    .help("use full names"),
            );
        }
    }
    Ok(())
}
