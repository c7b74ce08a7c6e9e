use crate::model::lookup::{Client, Pod};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "dns/windows-partial-name",
    severity: Severity::Warning,
    summary: "`service.namespace` does not resolve in Windows pods.",
    symptom: "The name resolves in Linux pods and with nslookup, and fails in Windows programs.",
    explanation: "Windows sends a name that holds a dot as it is, and tries no suffix. So only the bare name \
        of a Service in the pod's own namespace works, and the full name. No search list changes \
        that. A spec with a Windows node gets this as a note, and a Windows workload that uses such \
        a name gets a warning.",
    evidence: Evidence::Read("Kubernetes' documentation of DNS on Windows"),
    example: Example {
        files: &[file(
            "web.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  nodeSelector: {kubernetes.io/os: windows}\n  containers: [{name: web, image: web, args: [\"http://orders.shop.svc:80\"]}]",
        )],
        wrong: "orders.shop.svc",
        right: "orders.shop.svc.cluster.local",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let domain = model.likely_domain();
    if let Some(os) = model.nodes().declared().find_map(NodeClaim::windows) {
        let finding = Finding::note("names of the form service.namespace will not resolve in Windows pods")
            .label(os, "a Windows node");
        found.push(
            finding
                .help(format!("in Windows workloads, write the full name: service.namespace.svc.{domain}")),
        );
    }
    for (workload, os) in model.windows_workloads() {
        let pod = Pod::of(model, workload);
        for name in model.dialled(workload).filter(|name| name.value.contains('.') && !workload.has_own_names)
        {
            let Some(full) = model
                .full_name(&name.value, workload)
                .filter(|full| !pod.queries(Client::Windows, &name.value).contains(full))
            else {
                continue;
            };
            let finding = Finding::warning(format!(
                "{} uses {}, which does not resolve on Windows",
                workload.title(),
                name.value
            ));
            found.push(
                finding
                    .label(name, "sent without a suffix")
                    .label(os, "runs on Windows")
                    .help(format!("write {full}")),
            );
        }
    }
    Ok(())
}
