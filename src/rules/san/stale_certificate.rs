use super::reissue;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "san/stale-certificate",
    severity: Severity::Error,
    summary: "A certificate on disk lacks a name that the configuration promises.",
    symptom: "Clients that use the name are refused, although the configuration lists it.",
    explanation: "kubeadm keeps a certificate that exists, and renewing or upgrading keeps its old names. So a \
        new SAN takes effect only once the old pair is moved away and the phase is run again. etcd \
        certificates that were all issued on one host hold that host's address.",
    evidence: Evidence::Lab("control-plane"),
    example: Example {
        files: &[
            kubeadm("apiServer: {certSANs: [198.51.100.45]}"),
            file(
                "apiserver.txt",
                "Subject: CN = kube-apiserver\nX509v3 Subject Alternative Name:\n    DNS:kubernetes.default.svc.cluster.local, IP Address:10.96.0.1",
            ),
        ],
        wrong: "IP Address:10.96.0.1",
        right: "IP Address:10.96.0.1, IP Address:198.51.100.45",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let kinds = [CertificateKind::ApiServer, CertificateKind::EtcdServer, CertificateKind::EtcdPeer];
    for certificate in kinds.into_iter().flat_map(|kind| model.issued(kind)) {
        let is_held = |san: &San| {
            certificate.sans.0.contains(san) || matches!(san, San::Host(host) if certificate.sans.cover(host))
        };
        let missing = promised(model, certificate)
            .into_iter()
            .filter(|san| !is_held(&san.value))
            .unique_by(|san| san.value.clone())
            .collect_vec();
        if !missing.is_empty() {
            let finding = Finding::error(format!(
                "the {} certificate lacks {}",
                reissue::file_of(certificate.kind),
                listed(missing.iter().map(|san| &san.value))
            ));
            let finding = finding
                .label(certificate.at, "issued without it")
                .labels(missing.iter().map(|san| (san, "the certificate must hold this".to_owned())));
            found.push(finding.help(reissue::help(certificate.kind)));
        }
    }
    found.extend(external_members(model));
    Ok(())
}

fn as_san(host: Claim<Host>) -> Claim<San> {
    Claim::new(San::Host(host.value), host.origin)
}

fn promised(model: &Model, certificate: &Certificate) -> Vec<Claim<San>> {
    match (certificate.kind, model.config()) {
        (CertificateKind::ApiServer, Some(config)) => promised_by_config(model, config, certificate),
        (CertificateKind::ApiServer, None) => needed_by_clients(model),
        _ => promised_for_etcd(model, certificate),
    }
}

fn api_service_address(model: &Model) -> Option<Claim<Host>> {
    model.api_service_address().map(|own| own.with(Host::Address(own.value)))
}

/// Each control-plane node has a certificate of its own, so clients are held only to a lone one.
fn needed_by_clients(model: &Model) -> Vec<Claim<San>> {
    let is_only_one = model.issued(CertificateKind::ApiServer).count() == 1;
    let dialled = model.configured_api_dials().filter(|_| is_only_one).map(|dial| dial.host.clone());
    dialled.chain(api_service_address(model).filter(|own| !own.is_default())).map(as_san).collect()
}

fn promised_by_config(model: &Model, config: &ClusterConfig, certificate: &Certificate) -> Vec<Claim<San>> {
    let endpoint = config.endpoint.claim().map(|endpoint| endpoint.with(endpoint.value.host.clone()));
    let domain = model.domain.as_ref().filter(|domain| !domain.is_default());
    let name = domain.map(|domain| domain.with(Host::Name(domain.value.child("kubernetes.default.svc"))));
    // Without an endpoint there is one control-plane node, so this is its certificate.
    let is_only_node = config.endpoint.omitted().is_some();
    let is_first_node = is_only_node
        || config.node_name.value().is_some_and(|own| certificate.sans.cover(&Host::Name(own.clone())));
    let advertised =
        config.advertise.claim().filter(|_| is_first_node).map(|own| own.with(Host::Address(own.value)));
    // What the configuration is known to leave out is another rule's.
    let configured = model.api_certificate(config);
    let dials = model
        .configured_api_dials()
        .filter(|dial| is_only_node && configured.omits(&dial.host.value).is_none());
    let own = [endpoint, api_service_address(model), name, advertised].into_iter().flatten();
    let hosts = own.chain(dials.map(|dial| dial.host.clone()));
    config.api_sans.entries.iter().cloned().chain(hosts.map(as_san)).collect()
}

fn promised_for_etcd(model: &Model, certificate: &Certificate) -> Vec<Claim<San>> {
    let is_peer = certificate.kind == CertificateKind::EtcdPeer;
    let is_its_own = |config: &&&ClusterConfig| {
        config.form != Form::EtcdHost
            || config.advertise.value().is_some_and(|own| certificate.sans.cover(&Host::Address(*own)))
    };
    let lists = model.configs.iter().filter(is_its_own).filter_map(|config| match &config.etcd {
        Etcd::Local(etcd) => Some(if is_peer { &etcd.peer_sans } else { &etcd.server_sans }),
        _ => None,
    });
    let members = model.etcd().members_named_in(&certificate.sans);
    let advertised = members.flat_map(|member| if is_peer { &member.for_peers } else { &member.for_clients });
    lists.flat_map(|list| list.entries.iter().cloned()).chain(advertised.cloned().map(as_san)).collect()
}

/// With a server certificate in view for each external member, every endpoint must be in one of them.
fn external_members(model: &Model) -> Option<Finding> {
    let Etcd::External(members) = &model.config()?.etcd else { return None };
    let certificates = model.issued(CertificateKind::EtcdServer).collect_vec();
    let missing = members
        .iter()
        .filter(|member| !certificates.iter().any(|certificate| certificate.sans.cover(&member.value.host)))
        .collect_vec();
    let last = certificates.last().filter(|_| certificates.len() >= members.len() && !missing.is_empty())?;
    let finding = Finding::error(format!(
        "no etcd server certificate holds {}",
        listed(missing.iter().map(|member| &member.value.host))
    ))
    .labels(missing.iter().map(|member| (*member, "the API server dials this".to_owned())))
    .label(last.at, "issued for other addresses");
    Some(finding.help(format!("on each member, {}", reissue::help(CertificateKind::EtcdServer))))
}
