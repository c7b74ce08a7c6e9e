use crate::rules::prelude::*;
use std::collections::HashSet;

pub const RULE: Rule = Rule {
    name: "san/etcd-missing",
    severity: Severity::Error,
    summary: "An etcd member is reached at, or arrives from, an address that its certificate will lack.",
    symptom: "etcd logs \"rejected connection … does not match any of DNSNames\", and the next \
        control-plane node never joins.",
    explanation: "A member checks the source address of each peer against that peer's own certificate. Behind \
        a masquerading router, or on a second network, the source is not the address that kubeadm \
        put there. So peerCertSANs needs every source as the receiver sees it. Clients are not \
        checked this way: serverCertSANs needs only what they dial. kubeadm adds nothing from the \
        URLs in extraArgs.",
    evidence: Evidence::Lab("etcd-nat"),
    example: Example {
        files: &[
            kubeadm("etcd: {local: {peerCertSANs: [10.8.1.1]}}"),
            file(
                "etcd.log",
                "embed: rejected connection from \"10.7.0.1:48422\" (error \"tls: \\\"10.7.0.1\\\" does not match any of DNSNames\")",
            ),
        ],
        wrong: "[10.8.1.1]",
        right: "[10.8.1.1, 10.7.0.1]",
    },
    check: Check::Model(check),
};

/// A host that a certificate must hold, and why.
type Need = (Claim<Host>, String);

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let mut has_local = false;
    for config in &model.configs {
        let Etcd::Local(etcd) = &config.etcd else { continue };
        let has_own_hosts = model.configs.iter().any(|other| other.form == Form::EtcdHost);
        if config.form != Form::EtcdHost && has_own_hosts {
            continue;
        }
        has_local = true;
        let url_needs = |urls: &Setting<Vec<Endpoint>>, why: &str| -> Vec<Need> {
            // Without the member's own address, it cannot be told whether kubeadm adds this one.
            let listed: Vec<IpAddr> = (model.nodes.iter())
                .filter(|node| {
                    node.is(Role::ControlPlane)
                        && node.mention == Mention::Listing
                        && config.form != Form::EtcdHost
                        && config.advertise.claim().is_none()
                })
                .flat_map(|node| node.addresses.iter().map(|own| own.value))
                .collect();
            let urls = urls.claim().filter(|_| config.advertise.claim().is_some() || !listed.is_empty());
            let is_known = |host: &&Host| {
                host.address()
                    .map_or(config.node_name.claim().is_some(), |address| !listed.contains(&address))
            };
            urls.iter()
                .flat_map(|urls| {
                    urls.value
                        .iter()
                        .map(|url| &url.host)
                        .filter(is_known)
                        .map(|host| (urls.with(host.clone()), why.to_owned()))
                })
                .collect()
        };
        let mut peer_needs = url_needs(&etcd.advertise_peers, "other members dial this");
        if !etcd.may_skip_peer_check {
            peer_needs.extend(
                nat_sources(model, config)
                    .chain(other_networks(model, config, etcd))
                    .chain(rejections(model, config)),
            );
        }
        let mut server_needs = url_needs(&etcd.advertise_clients, "clients dial this");
        if config.form != Form::EtcdHost {
            server_needs.extend(url_needs(&config.api_server.etcd_servers, "the API server dials this"));
        }
        let refused = |server| {
            let dials = model.all(|claims| &claims.dials).filter(move |dial| dial.server == server);
            // With a file for each member, an address that is one member's is not needed in the others'.
            let is_anothers = |host: &Host| {
                model.configs.iter().any(|other| {
                    other.form == Form::EtcdHost
                        && other.advertise.value().is_some_and(|own| host.address() == Some(*own))
                })
            };
            dials
                .filter(move |dial| !is_anothers(&dial.host.value))
                .map(|dial| (dial.host.clone(), "a client was refused here".to_owned()))
        };
        server_needs.extend(refused(Server::Etcd));
        peer_needs.extend(refused(Server::EtcdPeer));
        found.extend(report(config, &etcd.peer_sans, "peer", peer_needs));
        found.extend(report(config, &etcd.server_sans, "server", server_needs));
    }
    if !has_local {
        let sources = model
            .all(|claims| &claims.peer_rejections)
            .map(|rejection| (rejection.source.with(Host::Address(rejection.source.value)), "peer"));
        let dials = model
            .all(|claims| &claims.dials)
            .filter(|dial| dial.server != Server::Api)
            .map(|dial| (dial.host.clone(), if dial.server == Server::Etcd { "server" } else { "peer" }));
        for (host, kind) in sources.chain(dials) {
            let finding = Finding::error(format!("etcd's {kind} certificate lacks {}", host.value))
                .label(&host, "refused here");
            found.push(finding.help(format!(
                "add {} to etcd.local.{kind}CertSANs, and issue the certificate again",
                host.value
            )));
        }
    }
    model.configs.first().map(drop).ok_or(MissingFact::Kubeadm)
}

fn report(config: &ClusterConfig, list: &SanList, kind: &str, needs: Vec<Need>) -> Option<Finding> {
    let place = list.complete_at.filter(|_| !needs.is_empty())?;
    let mut sans = list.sans();
    sans.add(
        config
            .advertise
            .value()
            .copied()
            .map(Host::Address)
            .into_iter()
            .chain(config.node_name.value().cloned().map(Host::Name)),
    );
    let missing: Vec<Need> = needs
        .into_iter()
        .filter(|(host, _)| !host.value.is_loopback() && !sans.cover(&host.value))
        .unique_by(|(host, _)| host.value.clone())
        .collect();
    let hosts = || missing.iter().map(|(host, _)| &host.value);
    hosts().next()?;
    // A member also accepts a source to which one of the peer's names resolves.
    let has_outside_name = list.entries.iter().any(
        |entry| !matches!(&entry.value, San::Host(host) if host.name().is_none_or(|name| !name.has_dot())),
    );
    let message = format!("etcd's {kind} certificate will lack {}", listed(hosts()));
    let finding = if kind == "peer" && has_outside_name {
        Finding::warning(format!("{message}, unless a name in it resolves to that"))
    } else {
        Finding::error(message)
    };
    let finding = finding
        .label(place, "not among these SANs")
        .labels(missing.iter().map(|(host, why)| (host, why.clone())));
    Some(finding.help(format!("add {} to {}", listed(hosts()), list.key)).fix(list.adding(hosts())))
}

/// The NAT sources from which this configuration's members reach the others.
fn nat_sources(model: &Model, config: &ClusterConfig) -> impl Iterator<Item = Need> {
    let is_own_host = config.form == Form::EtcdHost;
    let members = || {
        model
            .nodes
            .iter()
            .filter(move |node| node.is(if is_own_host { Role::Etcd } else { Role::ControlPlane }))
    };
    let is_covered = |node: &&NodeClaim| {
        !is_own_host || node.all_addresses().any(|own| Some(&own.value) == config.advertise.value())
    };
    let has_nat = model.all(|claims| &claims.nats).next().is_some();
    let sites: HashSet<&str> = members().filter(|_| has_nat).filter_map(|node| model.site_of(node)).collect();
    let own_sites: HashSet<&str> =
        members().filter(|_| has_nat).filter(is_covered).filter_map(|node| model.site_of(node)).collect();
    let between = model
        .all(|claims| &claims.nats)
        .filter(move |nat| own_sites.contains(nat.from.as_str()) && sites.contains(nat.to.as_str()));
    between.flat_map(|nat| {
        nat.sources.iter().map(|source| {
            (
                source.with(Host::Address(source.value)),
                format!("members in {} reach {} from here", nat.from, nat.to),
            )
        })
    })
}

/// The member's own addresses on the other networks on which its peers are.
fn other_networks(model: &Model, config: &ClusterConfig, etcd: &LocalEtcd) -> impl Iterator<Item = Need> {
    let peers: Vec<IpAddr> =
        etcd.initial_cluster.value().into_iter().flatten().filter_map(|peer| peer.host.address()).collect();
    let is_this_host = |host: &&HostView| {
        host.addresses().any(|(own, _)| Some(&own.value.addr()) == config.advertise.value())
    };
    let addresses = model
        .all(|claims| &claims.hosts)
        .filter(is_this_host)
        .flat_map(HostView::addresses)
        .map(|(own, _)| own);
    let faces_peer = move |own: &Claim<IpNet>| {
        peers.iter().any(|peer| own.value.contains(peer) && *peer != own.value.addr())
    };
    addresses.filter(faces_peer).map(|own| {
        (own.with(Host::Address(own.value.addr())), "the member reaches a peer from this address".to_owned())
    })
}

fn rejections(model: &Model, config: &ClusterConfig) -> impl Iterator<Item = Need> {
    let showed_ours =
        |rejection: &&PeerRejection| match config.advertise.value().filter(|_| config.form == Form::EtcdHost)
        {
            Some(own) => rejection.presented.0.is_empty() || rejection.presented.cover(&Host::Address(*own)),
            None => true,
        };
    let rejected = model.all(|claims| &claims.peer_rejections).filter(showed_ours);
    rejected.map(|rejection| {
        (
            rejection.source.with(Host::Address(rejection.source.value)),
            "a peer arrived from here, and was rejected".to_owned(),
        )
    })
}
