use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/node-name",
    severity: Severity::Error,
    summary: "kube-proxy and the kubelet of one Windows node are given different names for it.",
    symptom: "kube-proxy takes the node's own pods for remote ones, and their HNS endpoints vanish.",
    explanation: "kube-proxy finds its node, and the endpoints on it, by name. Both programs lower-case \
                  --hostname-override, so letter case makes no difference. Only commands in one file are compared.",
    evidence: Evidence::Read("Microsoft's common-problems.md"),
    example: Example {
        files: &[file(
            "node.ps1",
            "kubelet.exe --hostname-override=win1\nkube-proxy.exe --hostname-override=win-1",
        )],
        wrong: "win-1",
        right: "win1",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for (kubelet, proxy) in model.windows_setup().node_name_pairs() {
        let (right, given) = (&kubelet.claim, &proxy.claim);
        if !right.value.eq_ignore_ascii_case(&given.value) {
            let finding = Finding::error(format!(
                "{} is {}, and the node's name is {}",
                proxy.setting, given.value, right.value
            ))
            .label(given, "no such node")
            .label(right, "the node's name");
            found.push(finding.help(format!("write {}", right.value)));
        }
    }
    Ok(())
}
