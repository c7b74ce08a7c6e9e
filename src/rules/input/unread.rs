use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "input/unread",
    severity: Severity::Warning,
    summary: "A file that was named, or that looks like one of ours, was not read.",
    symptom: "A mistake in it goes unseen.",
    explanation: "A named file may be of no kind that kubeplumb reads. A file in a folder may be too large, or \
                  closed to this user. A script may pass a limit before its end. A file that a tool needs for the \
                  cluster may have a syntax error. A template that does not parse until it is filled in draws only a note.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[
            kubeadm("networking: {podSubnet: 10.244.0.0/16}"),
            file("routes.txt", "the office is behind 192.168.1.1"),
        ],
        wrong: "the office is behind 192.168.1.1",
        right: "172.30.0.0/16 via 192.168.1.1 dev eth0",
    },
    check: Check::AfterRules,
};
