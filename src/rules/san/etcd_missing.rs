use crate::rules::prelude::*;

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
    for (config, etcd) in model.etcd().local_configs() {
        found.extend(report(config, &etcd.peer_sans, "peer", peer_needs(model, config, etcd)));
        found.extend(report(config, &etcd.server_sans, "server", server_needs(model, config, etcd)));
    }
    if model.etcd().local_configs().next().is_none() {
        found.extend(from_logs_alone(model));
    }
    model.configs.first().map(drop).ok_or(MissingFact::Kubeadm)
}

fn peer_needs(model: &Model, config: &ClusterConfig, etcd: &LocalEtcd) -> Vec<Need> {
    let mut needs = url_hosts(model, config, &etcd.advertise_peers, "other members dial this");
    if !etcd.may_skip_peer_check {
        needs.extend(nat_sources(model, config));
        needs.extend(other_networks(model, config, etcd));
        needs.extend(rejections(model, config));
    }
    needs.extend(refused(model, Server::EtcdPeer));
    needs
}

fn server_needs(model: &Model, config: &ClusterConfig, etcd: &LocalEtcd) -> Vec<Need> {
    let mut needs = url_hosts(model, config, &etcd.advertise_clients, "clients dial this");
    if config.form != Form::EtcdHost {
        needs.extend(url_hosts(model, config, &config.api_server.etcd_servers, "the API server dials this"));
    }
    needs.extend(refused(model, Server::Etcd));
    needs
}

/// Without the member's own address or name, it cannot be told whether kubeadm adds a URL's host by itself.
fn url_hosts(model: &Model, config: &ClusterConfig, urls: &Setting<Vec<Endpoint>>, why: &str) -> Vec<Need> {
    let has_address = config.advertise.claim().is_some();
    let is_any_node = config.form != Form::EtcdHost && !has_address;
    let nodes = model.nodes().control_plane().filter(|node| is_any_node && node.mention == Mention::Listing);
    let listed = nodes.flat_map(|node| &node.addresses).map(|own| own.value).collect_vec();
    let Some(urls) = urls.claim().filter(|_| has_address || !listed.is_empty()) else { return Vec::new() };
    let can_tell = |host: &&Host| {
        host.address().map_or(config.node_name.claim().is_some(), |address| !listed.contains(&address))
    };
    let hosts = urls.value.iter().map(|url| &url.host).filter(can_tell);
    hosts.map(|host| (urls.with(host.clone()), why.to_owned())).collect()
}

/// With a file for each member, an address that is one member's is not needed in the others'.
fn refused(model: &Model, server: Server) -> impl Iterator<Item = Need> {
    let dials = model.etcd().refused_dials(server).filter(|dial| !model.etcd().is_own_host(&dial.host.value));
    dials.map(|dial| (dial.host.clone(), "a client was refused here".to_owned()))
}

fn from_logs_alone(model: &Model) -> impl Iterator<Item = Finding> {
    let etcd = model.etcd();
    let sources =
        etcd.rejections(None).map(|peer| (peer.source.with(Host::Address(peer.source.value)), "peer"));
    let dials = move |server, kind| etcd.refused_dials(server).map(move |dial| (dial.host.clone(), kind));
    sources.chain(dials(Server::Etcd, "server")).chain(dials(Server::EtcdPeer, "peer")).map(|(host, kind)| {
        Finding::error(format!("etcd's {kind} certificate lacks {}", host.value))
            .label(&host, "refused here")
            .help(format!("add {} to etcd.local.{kind}CertSANs, and issue the certificate again", host.value))
    })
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
        Finding::warning(format!("{message}, unless one of its DNS names resolves to that address"))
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
    model.nats_between(members().filter(is_covered), members()).into_iter().flat_map(|nat| {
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
    let hosts = config.advertise.value().into_iter().flat_map(|own| model.hosts().with_address(*own));
    let addresses = hosts.flat_map(HostView::addresses).map(|(own, _)| own);
    let faces_peer = move |own: &Claim<IpNet>| {
        peers.iter().any(|peer| own.value.contains(peer) && *peer != own.value.addr())
    };
    addresses.filter(faces_peer).map(|own| {
        (own.with(Host::Address(own.value.addr())), "the member reaches a peer from this address".to_owned())
    })
}

fn rejections(model: &Model, config: &ClusterConfig) -> impl Iterator<Item = Need> {
    let member = config.advertise.value().copied().filter(|_| config.form == Form::EtcdHost);
    model.etcd().rejections(member).map(|rejection| {
        (
            rejection.source.with(Host::Address(rejection.source.value)),
            "a peer arrived from here, and was rejected".to_owned(),
        )
    })
}
