use super::reissue::since_mended;
use crate::catalogue::Slot;
use crate::model::{API_SERVICE_NAMES, Certainty, Refusal};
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

const MOST_OFFERED: usize = 3;

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let refusals =
        model.refusals(Slot::ApiHost).unique_by(|refusal| refusal.host.value.clone()).collect_vec();
    let is_readable =
        |config: &ClusterConfig| config.endpoint.place().is_some() && config.service_subnet.place().is_some();
    let lists = model
        .definitions()
        .filter_map(|config| Some((config, config.api_sans.complete_at.filter(|_| is_readable(config))?)))
        .collect_vec();
    if lists.is_empty() {
        found.extend(refusals.iter().map(from_log_alone));
    }
    for (config, list) in lists {
        let certificate = model.api_certificate(config);
        let is_promised = |host: &Host| {
            certificate.shared.cover(host)
                || config.advertise.value().is_some_and(|own| host.address() == Some(*own))
        };
        let (mended, refused): (Vec<_>, Vec<_>) =
            refusals.iter().partition(|refusal| is_promised(&refusal.host.value));
        found.extend(
            mended.into_iter().map(|refusal| since_mended(&refusal.host, CertificateKind::ApiServer)),
        );
        // A certificate on disk keeps its names through renewals and upgrades.
        let is_issued =
            |host: &Host| model.issued(CertificateKind::ApiServer).any(|issued| issued.sans.cover(host));
        let dials = model.configured_api_dials().unique_by(|dial| &dial.host.value);
        let missing = dials
            .filter(|dial| !is_issued(&dial.host.value))
            .filter_map(|dial| Some((&dial.host, dial.client, certificate.omits(&dial.host.value)?)))
            .chain(refused.iter().map(|refusal| (&refusal.host, "this client", Certainty::Certain)))
            .collect_vec();
        let hosts = || missing.iter().map(|(host, ..)| &host.value).unique();
        let message = format!("the API server's certificate will lack {}", listed(hosts()));
        let finding = match missing.iter().map(|(.., certainty)| *certainty).max() {
            None => continue,
            Some(Certainty::Certain) => Finding::error(message),
            Some(Certainty::Likely) => Finding::warning(format!(
                "{message}, unless that is a control-plane node's own name or address"
            )),
        };
        let certain = missing.iter().filter(|(.., certainty)| *certainty == Certainty::Certain);
        let certain = certain.map(|(host, ..)| &host.value).unique().collect_vec();
        let add = format!("add {} to {}", listed(hosts()), config.api_sans.key);
        let finding = finding
            .label(list, "not among these SANs")
            .labels(missing.iter().map(|(host, client, _)| (*host, format!("{client} reaches the API here"))))
            .help(refused.first().map_or(add.clone(), |refusal| cure(refusal, &add)))
            .fix(adding(config, &certain));
        found.push(finding);
    }
    model.config().map(drop).ok_or(MissingFact::Kubeadm)
}

fn from_log_alone(refusal: &Refusal) -> Finding {
    let host = &refusal.host.value;
    let is_api_name = |held: &Host| API_SERVICE_NAMES.contains(&held.to_string().as_str());
    let lists_other_names =
        refusal.held.iter().any(|held| held.name().is_some()) && !refusal.held.iter().any(is_api_name);
    let finding = if lists_other_names {
        Finding::error(format!(
            "the certificate at {host} is for {}, and is not one that kubeadm gives an API server",
            listed(&refusal.held)
        ))
        .help("check the address and the port, and have any balancer or proxy on the way pass TCP through")
    } else {
        Finding::error(format!("the API server's certificate lacks {host}"))
            .help(cure(refusal, &format!("add {host} to apiServer.certSANs")))
    };
    finding.label(&refusal.host, "refused here")
}

/// A cluster that runs has its certificate already, so changing the client is cheaper than issuing another.
fn cure(refusal: &Refusal, add: &str) -> String {
    // kubeadm puts the Service's address first, and other tools put it after the loopback address.
    let held = refusal.held.iter().skip_while(|held| held.address().is_some_and(|own| own.is_loopback()));
    let held = held.skip(usize::from(refusal.host.value.address().is_some()));
    let is_outside = |held: &&Host| {
        let name = held.to_string();
        !held.is_loopback() && name != "kubernetes" && !name.starts_with("kubernetes.default")
    };
    let dial = match held.filter(is_outside).unique().take(MOST_OFFERED).join(" or ") {
        none if none.is_empty() => String::new(),
        hosts => format!("dial {hosts}, which the certificate has, or "),
    };
    format!(
        "{dial}put `tls-server-name: kubernetes` beside `server` in the client's kubeconfig. To cure every \
        client, {add}, move apiserver.crt and apiserver.key out of /etc/kubernetes/pki, and run `kubeadm init \
        phase certs apiserver` with those settings"
    )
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
