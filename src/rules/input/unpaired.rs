use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "input/unpaired",
    severity: Severity::Note,
    summary: "Files stand beside several clusters, and cannot be paired with one.",
    symptom: "They are checked among themselves, and against no cluster's ranges.",
    explanation: "A cluster is the largest folder that holds exactly one spec or kubeadm definition. Where a \
        folder holds several, each is checked alone. Cilium values are paired by their cluster.name.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[
            file("a.sh", "kubeadm init --pod-network-cidr 10.32.0.0/16"),
            file("b.sh", "kubeadm init --pod-network-cidr 10.33.0.0/16"),
            file("net-conf.json", r#"{"Network": "10.32.0.0/16", "Backend": {"Type": "vxlan"}}"#),
        ],
        wrong: "init --pod-network-cidr 10.33.0.0/16",
        right: "version",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    let Some(first) = model.written().unpaired_files().next() else { return };
    let names = listed(model.written().unpaired_files().map(|file| &file.value).dedup());
    found.push(
        Finding::note(format!("cannot tell which cluster these files belong to: {names}"))
            .label(first, "checked without a cluster")
            .help("move them into one cluster's folder, or group them under `clusters` in .kubeplumb.yaml"),
    );
}
