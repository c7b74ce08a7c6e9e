use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "input/invalid-value",
    severity: Severity::Error,
    summary: "A range, address, name or number cannot be read.",
    symptom: "The program that reads it stops with an error.",
    explanation: "Common causes are a netmask for a prefix length, a space after a comma, and quotes or dashes \
        copied from a web page. A value that looks like a placeholder, such as POD_CIDR or \
        <address>, is unknown and draws no finding.",
    evidence: Evidence::Read("kubeadm's validation.go"),
    example: Example {
        files: &[script("kubeadm init --pod-network-cidr 10.244.0.0/255.255.0.0")],
        wrong: "255.255.0.0",
        right: "16",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    let written = model.written();
    found.extend(refused_values(model, Consumer::General));
    found.extend(written.lookalike_flags().map(lookalike_flag));
    found.extend(written.kubeadm_documents().filter_map(two_etcds));
    for flags in written.kubeadm_flags() {
        found.extend(flags.near_misses.iter().map(misspelt_flag).chain(flag_beside_config(flags)));
    }
}

fn lookalike_flag(LookalikeFlag { program, character, plain }: &LookalikeFlag) -> Finding {
    let name = plain.value.trim().trim_start_matches('-');
    let dashes = if name.split('=').next().is_some_and(|name| name.len() == 1) { "-" } else { "--" };
    Finding::error(format!("this flag holds {character}"))
        .label(plain, format!("{program} does not understand this"))
        .help(format!("type it again: {dashes}{name}"))
}

fn two_etcds(document: &KubeadmDocument) -> Option<Finding> {
    let local = document.root.at("etcd.local");
    let has_both = local.is_present() && document.root.at("etcd.external.endpoints").is_present();
    let is_cluster =
        matches!(document.kind, KubeadmKind::ClusterConfiguration | KubeadmKind::MasterConfiguration);
    let place = local.place().filter(|_| has_both && is_cluster && !document.has_branches)?;
    let finding = Finding::error("kubeadm refuses etcd.local beside etcd.external");
    Some(finding.label(place, "one or the other").help("remove etcd.local"))
}

fn misspelt_flag((flag, meant): &(Claim<String>, &str)) -> Finding {
    Finding::error(format!("kubeadm has no flag --{}", flag.value))
        .label(flag, "kubeadm stops here")
        .help(format!("did you mean --{meant}?"))
}

fn flag_beside_config(flags: &KubeadmFlags) -> Option<Finding> {
    let (flag, config) = flags.keyed.first().zip(flags.config)?;
    let finding = Finding::error(format!("kubeadm refuses --{} beside --config", flag.value))
        .label(flag, "not allowed with a configuration file")
        .label(config, "the configuration file");
    Some(finding.help("move the setting into the file"))
}
