use crate::model::Certainty;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "san/api-missing",
    severity: Severity::Error,
    summary: "The API is reached by a name or address that its certificate will lack.",
    symptom: "Clients stop with \"x509: certificate is valid for …, not …\".",
    explanation: "kubeadm puts in the certificate the node's name and advertise address, the endpoint's host, \
        the first service address and the in-cluster names. It adds neither localhost nor a public \
        address. A wildcard covers one label. Where a control-plane node's own name or address is \
        not in the files, the finding is a warning. Editing the list does not reissue a certificate \
        that exists.",
    evidence: Evidence::Lab("api-sans"),
    example: Example {
        files: &[
            script("kubeadm init --apiserver-advertise-address 10.0.0.4"),
            file(
                "kubeconfig",
                "apiVersion: v1\nkind: Config\nclusters: [{name: lab, cluster: {server: \"https://203.0.113.9:6443\"}}]",
            ),
        ],
        wrong: "10.0.0.4",
        right: "10.0.0.4 --apiserver-cert-extra-sans 203.0.113.9",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let dials = || model.api_dials().unique_by(|dial| (&dial.host.value, dial.was_refused));
    if model.config().is_none() {
        for dial in dials().filter(|dial| dial.was_refused) {
            let finding = Finding::error(format!("the API server's certificate lacks {}", dial.host.value))
                .label(&dial.host, "refused here");
            found.push(finding.help(format!(
                "add {} to apiServer.certSANs, and issue the certificate again",
                dial.host.value
            )));
        }
        return Err(MissingFact::Kubeadm);
    }
    for config in model.definitions() {
        let is_readable = config.endpoint.place().is_some() && config.service_subnet.place().is_some();
        let Some(list) = config.api_sans.complete_at.filter(|_| is_readable) else { continue };
        let certificate = model.api_certificate(config);
        let is_promised = |host: &Host| {
            certificate.shared.cover(host)
                || config.advertise.value().is_some_and(|own| host.address() == Some(*own))
        };
        for dial in dials().filter(|dial| dial.was_refused && is_promised(&dial.host.value)) {
            let finding = Finding::note(format!(
                "the certificate that was in use lacks {}, which the configuration now gives it",
                dial.host.value
            ));
            found.push(
                finding
                    .label(&dial.host, "refused here")
                    .help(super::stale_certificate::reissue("apiserver", "apiserver")),
            );
        }
        // A certificate on disk keeps its names through renewals and upgrades.
        let is_issued =
            |host: &Host| model.issued(CertificateKind::ApiServer).any(|issued| issued.sans.cover(host));
        let judge = |dial: &Dial| match &dial.host.value {
            host if dial.was_refused => (!is_promised(host)).then_some(Certainty::Certain),
            host if is_issued(host) => None,
            host => certificate.omits(host),
        };
        let missing: Vec<(&Dial, Certainty)> =
            dials().filter_map(|dial| Some((dial, judge(dial)?))).collect();
        let hosts = || missing.iter().map(|(dial, _)| &dial.host.value).unique();
        let message = format!("the API server's certificate will lack {}", listed(hosts()));
        let finding = match missing.iter().map(|(_, certainty)| *certainty).max() {
            None => continue,
            Some(Certainty::Certain) => Finding::error(message),
            Some(Certainty::Likely) => Finding::warning(format!(
                "{message}, unless that is a control-plane node's own name or address"
            )),
        };
        let certain = missing
            .iter()
            .filter(|(_, certainty)| *certainty == Certainty::Certain)
            .map(|(dial, _)| &dial.host.value)
            .unique()
            .collect_vec();
        let finding = finding
            .label(list, "not among these SANs")
            .labels(
                missing.iter().map(|(dial, _)| (&dial.host, format!("{} reaches the API here", dial.client))),
            )
            .help(format!("add {} to {}", listed(hosts()), config.api_sans.key))
            .fix(adding(config, &certain));
        found.push(finding);
    }
    Ok(())
}

fn adding(config: &ClusterConfig, hosts: &[&Host]) -> Option<Fix> {
    let (list, joined) = (&config.api_sans, hosts.iter().join(","));
    match (config.form, list.entries.last()) {
        _ if hosts.is_empty() => None,
        (Form::File, _) => list.adding(hosts),
        (Form::Command, Some(last)) => last.replaced_by(format!("{},{joined}", last.value)),
        (Form::Command, None) => {
            Some(Fix::Arguments { span: config.at, text: format!("{}={joined}", list.key) })
        }
        _ => None,
    }
}
