use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/no-outgoing-nat",
    severity: Severity::Warning,
    summary: "A tunnelled Calico pool of private addresses has no outgoing NAT.",
    symptom: "Pods reach each other and nothing outside the cluster. Outside names do not resolve.",
    explanation: "The pools that Calico makes by itself have natOutgoing on, but in an IPPool object it is off \
        unless it is set. Packets then leave with the pod's address, to which the network around an \
        overlay seldom has a route. The rule is silent beside a BGPPeer, which may announce one.",
    evidence: Evidence::Read("Calico's IPPool resource"),
    example: Example {
        files: &[file(
            "pool.yaml",
            "apiVersion: projectcalico.org/v3\nkind: IPPool\nmetadata: {name: pods}\nspec:\n  cidr: 10.244.0.0/16\n  vxlanMode: Always",
        )],
        wrong: "vxlanMode: Always",
        right: "vxlanMode: Always\n  natOutgoing: true",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    if model.calico().has(CalicoFeature::BgpPeer) {
        return Ok(());
    }
    for off in model.calico().uses(CalicoFeature::OverlayWithoutNat) {
        let finding = Finding::warning(
            "this pool has natOutgoing off, which breaks unless your network routes the pool",
        );
        // One who writes `false` has made a choice.
        let severity = if off.is_default() { Severity::Warning } else { Severity::Note };
        found.push(
            Finding { severity, ..finding }
                .label(off, "packets leave with the pod's own address")
                .help("set natOutgoing to true"),
        );
    }
    Ok(())
}
