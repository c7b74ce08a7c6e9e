//! Where etcd runs, and the members on nodes of their own.

use std::net::SocketAddr;

use super::certificates::ETCD_SANS;
use super::fleet::{Host, Target};
use super::prelude::*;
use super::procedures::{ETCDCTL, prepare};
use crate::releases::ports;
use crate::render::shell;

const MANIFEST: &str = "/etc/kubernetes/manifests/etcd.yaml";
const CA: &str = "/etc/kubernetes/pki/etcd/ca";

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    match [comparison.old, comparison.new].map(|plan| plan.settings.etcd_role()) {
        [Some(Role::Etcd), Some(Role::Etcd)] => {
            members(comparison).into_iter().chain(settings(comparison)).collect()
        }
        [old, new] if old != new => {
            let place = |role| match role {
                Some(Role::Etcd) => "nodes of its own",
                Some(_) => "the control-plane nodes",
                None => "an outside cluster",
            };
            vec![Change::new(
                comparison.blame(&["etcd.endpoints", "nodes"]),
                Impact::Rebuild,
                format!("etcd moves from {} to {}", place(old), place(new)),
                "kubeadm cannot move etcd's data. Restore a snapshot of it into a new cluster.",
            )]
        }
        _ => Vec::new(),
    }
}

/// These nodes have no kubectl, and the image has no shell.
fn etcdctl() -> String {
    format!("crictl exec \"$(crictl ps --quiet --name '^etcd$')\" {ETCDCTL}")
}

fn is_healthy() -> String {
    format!("{} endpoint health --cluster", etcdctl())
}

/// A member that has data takes no notice of the flags that would start a new cluster.
pub fn rewrite(node: &Target) -> Step {
    step(
        node.on,
        format!("kubeadm init phase etcd local --config nodes/{}/etcd.yaml\nsleep 40", node.name),
        is_healthy(),
    )
}

/// Only the first etcd node keeps the CA's key, and lends it for these steps.
pub fn with_ca_key(comparison: &Comparison, node: &Target, mut steps: Vec<Step>) -> Vec<Step> {
    let keeper = Host::all(comparison.old).find(|host| host.role() == Role::Etcd);
    let Some(keeper) = keeper.filter(|keeper| keeper.name() != node.name) else { return steps };
    // scp takes `ADDRESS:`, with brackets around IPv6, which is a socket address without its port.
    let from = SocketAddr::new(keeper.machine.address().value, 0).to_string();
    let copy = format!(
        "mkdir -p /etc/kubernetes/pki/etcd\nscp {} /etc/kubernetes/pki/etcd/",
        shell(&format!("root@{}{CA}.*", from.trim_end_matches('0')))
    );
    steps.insert(0, step(node.on, copy, format!("test -f {CA}.key")));
    let is_heir = Host::all(comparison.new)
        .find(|host| host.role() == Role::Etcd)
        .is_some_and(|first| first.name() == node.name);
    steps.extend((!is_heir).then(|| step(node.on, format!("rm {CA}.key"), format!("test ! -e {CA}.key"))));
    steps
}

fn settings(comparison: &Comparison) -> Option<Change> {
    let elsewhere = [
        ETCD_SANS[0],
        ETCD_SANS[1],
        "etcd.local.extraArgs.initial-cluster",
        "kubernetesVersion",
        "clusterName",
    ];
    let differences = comparison.differences(Document::Etcd, "");
    let differences = differences
        .into_iter()
        .filter(|own| elsewhere.iter().all(|path| own.below(path).is_none()))
        .collect_vec();
    differences.first()?;
    let steps = comparison.fleet.each(comparison.fleet.staying_as(Role::Etcd), |node| vec![rewrite(node)]);
    let change = Change::new(
        comparison.blame(&["imageMirror", "passThrough.etcd"]),
        Impact::Rolling,
        format!("for etcd, {}", described(differences)),
        "One member restarts at a time, so three or more keep their quorum.",
    );
    Some(change.by([comparison.prepare_hosts(), Procedure::new("Rewrite etcd's pods", steps)]))
}

fn members(comparison: &Comparison) -> Option<Change> {
    let fleet = &comparison.fleet;
    let (coming, mut going, lists) = fleet.turnover(Role::Etcd);
    let summary = (!lists.is_empty()).then(|| format!("for etcd, {lists}"))?;
    let Some(witness) = fleet.staying_as(Role::Etcd).next() else {
        let way_round = "No member would stay to hold the data. Replace one member at a time.";
        return Some(Change::new("nodes", Impact::Refused, summary, way_round));
    };
    let mut members = Host::all(comparison.old).filter(|host| host.role() == Role::Etcd).collect_vec();
    let mut procedures = vec![comparison.prepare_hosts()];
    for host in coming {
        for old in going.extract_if(.., |old| host.takes_place_of(*old)) {
            members.retain(|member| member.name() != old.name());
            procedures.push(leave(witness, old));
        }
        members.push(host);
        procedures.push(join(comparison, witness, host, &members));
    }
    procedures.extend([comparison.upload(), comparison.rewrite_control_plane()]);
    procedures.extend(going.into_iter().map(|old| leave(witness, old)));
    let effect = format!(
        "One member changes at a time. Only a single member stops serving, until its second has started. If one is \
         down for good, remove it first. {}",
        comparison.api_effect()
    );
    Some(Change::new("nodes", Impact::Rolling, summary, effect).by(procedures))
}

fn peer_url(host: Host) -> String {
    host.machine.url(ports::ETCD_PEERS)
}

fn join(comparison: &Comparison, witness: Host, host: Host, members: &[Host]) -> Procedure {
    let (name, node) = (host.name(), host.target());
    let config = format!("--config nodes/{name}/etcd.yaml");
    let phases = ["etcd-server", "etcd-peer", "etcd-healthcheck-client"]
        .map(|own| format!("kubeadm init phase certs {own} {config}"));
    let certificates = step(name, phases.join("\n"), "test -f /etc/kubernetes/pki/etcd/peer.crt");
    let listed = format!("{} member list | grep -F {}", etcdctl(), shell(&peer_url(host)));
    let add = format!("{} member add {name} --peer-urls {}", etcdctl(), shell(&peer_url(host)));
    // The rendered file starts a new cluster of all the members that there will be.
    let peers = members.iter().map(|member| format!("{}={}", member.name(), peer_url(*member))).join(",");
    let edit = shell(&format!(
        "s|--initial-cluster=.*|--initial-cluster={peers}|; s|--initial-cluster-state=.*|--initial-cluster-state=existing|"
    ));
    let start = format!(
        "systemctl stop kubelet\nkubeadm init phase etcd local {config}\nsed -i {edit} {MANIFEST}\nsystemctl start kubelet"
    );
    // With two members and one of them not started, etcd answers no question.
    let is_added = if members.len() > 2 { listed } else { "pgrep --exact etcd".to_owned() };
    let steps = [prepare(&node)].into_iter().chain(with_ca_key(comparison, &node, vec![certificates]));
    Procedure::new(
        format!("Join {name}"),
        steps.chain([step(witness.name(), add, is_added), step(name, start, is_healthy())]),
    )
}

fn leave(witness: Host, host: Host) -> Procedure {
    let line = format!("{} member list | grep -F ', {},'", etcdctl(), host.name());
    let remove = format!("for id in $({line} | cut -d, -f1); do {} member remove \"$id\"; done", etcdctl());
    let stop = format!("rm -f {MANIFEST}\nmv /var/lib/etcd \"/var/lib/etcd.$(date +%s)\"");
    let steps = [
        step(witness.name(), remove, format!("{} && ! {line}", is_healthy())),
        step(host.name(), stop, "! pgrep --exact etcd"),
    ];
    Procedure::new(format!("Take out {}", host.name()), steps)
}
