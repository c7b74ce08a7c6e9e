use super::reissue::since_mended;
use crate::catalogue::Slot;
use crate::model::Refusal;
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
        files: &[kubeadm(
            "etcd:\n  local:\n    peerCertSANs: []\n    extraArgs: [{name: initial-advertise-peer-urls, value: \"https://10.7.0.1:2380\"}]\n---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 10.8.1.1}",
        )],
        wrong: "[]",
        right: "[10.7.0.1]",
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
    found.extend(mended(model, found));
    model.configs.first().map(drop).ok_or(MissingFact::Kubeadm)
}

fn peer_needs(model: &Model, config: &ClusterConfig, etcd: &LocalEtcd) -> Vec<Need> {
    let mut needs = url_hosts(model, config, &etcd.advertise_peers, "other members dial this");
    if !etcd.may_skip_peer_check {
        needs.extend(nat_sources(model, config));
        needs.extend(other_networks(model, config, etcd));
        needs.extend(rejections(model, config));
    }
    needs.extend(refused(model, Slot::PeerHost));
    needs
}

fn server_needs(model: &Model, config: &ClusterConfig, etcd: &LocalEtcd) -> Vec<Need> {
    let mut needs = url_hosts(model, config, &etcd.advertise_clients, "clients dial this");
    if config.form != Form::EtcdHost {
        needs.extend(url_hosts(model, config, &config.api_server.etcd_servers, "the API server dials this"));
    }
    needs.extend(refused(model, Slot::EtcdHost));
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
fn refused(model: &Model, slot: Slot) -> impl Iterator<Item = Need> {
    let dials = model.refusals(slot).filter(|dial| !model.etcd().is_own_host(&dial.host.value));
    dials.map(|dial| (dial.host, "a client was refused here".to_owned()))
}

/// The refusals that the lists no longer explain. Those that no list is in view for are left to the catalogue.
fn mended(model: &Model, found: &[Finding]) -> Vec<Finding> {
    let kinds = [
        (Slot::EtcdHost, CertificateKind::EtcdServer),
        (Slot::PeerHost, CertificateKind::EtcdPeer),
        (Slot::PeerSource, CertificateKind::EtcdPeer),
    ];
    let mut notes = Vec::new();
    for (slot, kind) in kinds {
        for Refusal { host, .. } in model.refusals(slot) {
            let is_promised = model.etcd().local_configs().any(|(config, etcd)| {
                let list = if slot == Slot::EtcdHost { &etcd.server_sans } else { &etcd.peer_sans };
                promised(config, list).cover(&host.value)
                    || (slot == Slot::PeerSource && etcd.may_skip_peer_check)
            });
            let mut labels = found.iter().flat_map(|finding| &finding.labels);
            if is_promised && labels.all(|label| label.span != host.origin.span) {
                notes.push(since_mended(&host, kind));
            }
        }
    }
    notes
}

fn promised(config: &ClusterConfig, list: &SanList) -> Sans {
    let mut sans = list.sans();
    sans.add(config.advertise.value().copied().map(Host::Address));
    sans.add(config.node_name.value().cloned().map(Host::Name));
    sans
}

fn report(config: &ClusterConfig, list: &SanList, kind: &str, needs: Vec<Need>) -> Option<Finding> {
    let place = list.complete_at.filter(|_| !needs.is_empty())?;
    let sans = promised(config, list);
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
    let rejections = model.etcd().rejections(member);
    rejections.map(|refusal| (refusal.host, "a peer arrived from here, and was rejected".to_owned()))
}
