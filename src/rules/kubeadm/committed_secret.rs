use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "kubeadm/committed-secret",
    severity: Severity::Warning,
    summary: "A file holds a bootstrap token or a certificate key.",
    symptom: "Whoever reads the file can join a node. With the key, they can download the cluster's CA.",
    explanation: "A token lasts a day by default, and a certificate key two hours after each upload. A file \
        that sets them makes the same secrets valid each time that it is used. Reports never show \
        them.",
    evidence: Evidence::Read("kubeadm's documentation of bootstrap tokens and uploaded certificates"),
    example: Example {
        files: &[script("kubeadm join 192.168.1.10:6443 --token 9a08jv.c0izixklcxtmnze7")],
        wrong: "9a08jv.c0izixklcxtmnze7",
        right: "\"$TOKEN\"",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let kinds = [(Secret::Token, "bootstrap token"), (Secret::CertificateKey, "certificate key")];
    for (secret, what) in
        kinds.into_iter().flat_map(|(kind, what)| model.secrets(kind).map(move |secret| (secret, what)))
    {
        let finding = Finding::warning(format!(
            "this file holds a {what}, which is a breach if the file is shared before that expires"
        ))
        .label(secret, "a secret");
        found.push(Finding {
            is_local: true,
            ..finding.help("let kubeadm generate it, and pass it to joins at run time")
        });
    }
    Ok(())
}
