//! Workers and control-plane nodes that come and go.

use std::collections::HashSet;

use super::fleet::{Host, Target};
use super::prelude::*;
use super::procedures::{ETCDCTL, KUBELET_IS_HEALTHY, is_ready, prepare};
use super::step::powershell;
use crate::releases::cni::CniKind;
use crate::values::count;

const KEY: &str = "nodes";
const HAS_QUORUM: &str = "$ETCDCTL endpoint health --cluster";
pub const SECOND_INIT: &str = "never run `kubeadm init` on it, which would start a second cluster";

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let fleet = &comparison.fleet;
    let with = |hosts: &[Host<'_>], role| hosts.iter().any(|host| host.role() == role);
    let (new_names, new_addresses): (HashSet<_>, HashSet<_>) =
        fleet.added.iter().map(|host| (host.name(), host.machine.address().value)).unzip();
    let (in_the_way, others): (Vec<Host>, Vec<Host>) =
        (fleet.removed.iter()).filter(|host| host.role() == Role::Worker).partition(|host| {
            new_names.contains(host.name()) || new_addresses.contains(&host.machine.address().value)
        });
    let has_control_plane =
        with(&fleet.added, Role::ControlPlane) || with(&fleet.removed, Role::ControlPlane);
    // New workers come before old ones go, so that the pods have somewhere to go.
    [
        remove_workers(comparison, in_the_way),
        has_control_plane.then(|| control_plane(comparison)).or_else(|| reordered(comparison)),
        add_workers(comparison),
        remove_workers(comparison, others),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn workers(hosts: &[Host]) -> String {
    match hosts.len() {
        1 => format!("the worker {}", hosts[0].name()),
        _ => format!("{} ({})", count(hosts.len(), "worker"), listed(hosts.iter().map(|host| host.name()))),
    }
}

fn add_workers(comparison: &Comparison) -> Option<Change> {
    let hosts =
        comparison.fleet.added.iter().copied().filter(|host| host.role() == Role::Worker).collect_vec();
    hosts.first()?;
    let change =
        Change::new(KEY, Impact::Live, format!("adds {}", workers(&hosts)), "Running pods are not touched.");
    let joins = comparison.fleet.each(hosts, |node| comparison.join(node));
    Some(change.by([
        comparison.prepare_hosts(),
        Procedure::new("Join the workers", [comparison.token()].into_iter().chain(joins)),
    ]))
}

fn remove_workers<'a>(comparison: &Comparison<'a>, hosts: Vec<Host<'a>>) -> Option<Change> {
    hosts.first()?;
    let change = Change::new(
        KEY,
        Impact::Live,
        format!("removes {}", workers(&hosts)),
        "Pods move to other nodes, and lose what they keep on the node's disk. If a node is down for good, skip the \
         step on it.",
    );
    Some(change.by([Procedure::new(
        "Take the workers out",
        comparison.fleet.each(hosts, |node| comparison.leave(node)),
    )]))
}

fn no_second_init(comparison: &Comparison) -> String {
    let first = comparison.new.settings.first().filter(|_| comparison.first_node_changes());
    first.map(|first| format!(" {} is now the first node: {SECOND_INIT}.", first.name())).unwrap_or_default()
}

fn reordered(comparison: &Comparison) -> Option<Change> {
    let effect = format!("The running cluster does not change.{}", no_second_init(comparison));
    comparison
        .first_node_changes()
        .then(|| Change::new(KEY, Impact::None, "another control-plane node is listed first", effect))
}

fn control_plane(comparison: &Comparison) -> Change {
    let fleet = &comparison.fleet;
    let (mut coming, mut going, turnover) = fleet.turnover(Role::ControlPlane);
    let summary = format!("for the control plane, {turnover}");
    if let Some(way_round) = refusal(comparison, &going) {
        return Change::new(KEY, Impact::Refused, summary, way_round + &no_second_init(comparison));
    }
    let members = fleet.staying_as(Role::ControlPlane).count() + coming.len();
    let is_even =
        members.is_multiple_of(2) && comparison.new.settings.etcd_role() == Some(Role::ControlPlane);
    let effect = format!(
        "One node changes at a time, so etcd keeps its quorum.{}{}{}",
        if going.is_empty() {
            ""
        } else {
            " If a node is down for good, take it out before any joins, and skip the steps on it."
        },
        if is_even {
            format!(
                " etcd ends with {members} members, and survives no more failures than with {}.",
                members - 1
            )
        } else {
            String::new()
        },
        no_second_init(comparison)
    );
    let change =
        Change::new(KEY, if going.is_empty() { Impact::Live } else { Impact::Rolling }, summary, effect);
    let one = |verb: &str, host: Host, steps: &dyn Fn(&Target) -> Vec<Step>| {
        Procedure::new(format!("{verb} {}", host.name()), steps(&host.target()))
    };
    let leave = |host| one("Take out", host, &|node| comparison.leave(node));
    let mut procedures = vec![comparison.prepare_hosts(), comparison.upload()];
    for host in coming.drain(..) {
        procedures.extend(going.extract_if(.., |old| host.takes_place_of(*old)).map(leave));
        procedures.push(one("Join", host, &|node| {
            [comparison.control_plane_secrets(), comparison.join(node)].concat()
        }));
    }
    change.by(procedures).by(going.into_iter().map(leave))
}

fn refusal(comparison: &Comparison, going: &[Host]) -> Option<String> {
    let endpoint = comparison.new.settings.endpoint.as_ref();
    if comparison.old.settings.first().is_some()
        && comparison.fleet.staying_as(Role::ControlPlane).next().is_none()
    {
        return Some("No control-plane node would stay to hold etcd's data and the keys. First add the new nodes under \
            other names and addresses, and remove the old ones in a second change.".to_owned());
    }
    let host = going.iter().find(|host| endpoint.is_some_and(|own| host.is_at(&own.value)))?;
    Some(format!("Every node reaches the API at the address of {}. Change the endpoint first.", host.name()))
}

impl Comparison<'_> {
    pub fn first_node_changes(&self) -> bool {
        let firsts = self.old.settings.first().zip(self.new.settings.first());
        firsts
            .is_some_and(|(old, new)| old.name() != new.name() || old.address().value != new.address().value)
    }

    /// `join.sh` asks for what this prints.
    fn token(&self) -> Step {
        step(
            self.fleet.admin(),
            "kubeadm token create --print-join-command",
            "kubeadm token list | grep authentication",
        )
    }

    fn control_plane_secrets(&self) -> Vec<Step> {
        let keys = match self.new.settings.api.uploads_certificates() {
            true => step(
                self.fleet.admin(),
                "kubeadm init phase upload-certs --upload-certs --config kubeadm.yaml",
                "kubectl --namespace kube-system get secret kubeadm-certs",
            ),
            false => step(
                self.fleet.admin(),
                "# Copy ca.*, sa.*, front-proxy-ca.* and etcd/ca.* from /etc/kubernetes/pki to the new node.",
                "test -f /etc/kubernetes/pki/ca.key",
            ),
        };
        vec![self.token(), keys]
    }

    /// For a node with a member of etcd: a line that sets `ETCDCTL`, and a command that prints the member.
    fn member(&self, node: &Target) -> Option<(String, String)> {
        let etcdctl =
            format!("kubectl --namespace kube-system exec etcd-{} -- {ETCDCTL}", self.fleet.admin());
        let line = format!("$ETCDCTL member list | grep -F ', {},'", node.name);
        let has_member = node.host.role() == Role::ControlPlane
            && self.new.settings.etcd_role() == Some(Role::ControlPlane);
        has_member.then_some((format!("export ETCDCTL='{etcdctl}'"), line))
    }

    pub fn join(&self, node: &Target) -> Vec<Step> {
        let Target { name, on, host } = *node;
        let mut steps = match host.os() {
            Os::Linux => vec![
                prepare(node),
                step(
                    on,
                    format!("nodes/{name}/join.sh  # It asks for the secrets that were printed above."),
                    KUBELET_IS_HEALTHY,
                ),
            ],
            Os::Windows => vec![powershell(
                on,
                format!(
                    "# First see \"Join the Windows nodes\" in README.md.\nSet-Location \"nodes\\{name}\"\n.\\setup.ps1"
                ),
                "Get-Process kubelet",
            )],
        };
        let run = match host.plan.cni_object {
            Some(_) => format!("kubectl apply -f nodes/{name}/cni.yaml"),
            None => format!("kubectl get nodes --field-selector metadata.name={name}"),
        };
        steps.push(match self.member(node) {
            Some((etcdctl, line)) => step(
                self.fleet.admin(),
                format!("{etcdctl}\n{run}"),
                format!("{} && {line} && {HAS_QUORUM}", is_ready(name)),
            ),
            None => step(self.fleet.admin(), run, is_ready(name)),
        });
        steps
    }

    pub fn leave(&self, node: &Target) -> Vec<Step> {
        let Target { name, on, host } = *node;
        let has_flannel = self.old.cni_kind() == Some(CniKind::Flannel);
        // The bridge would keep its address, which is wrong for any block that the host gets later.
        let bridge = if has_flannel { "\nip link delete cni0 || true" } else { "" };
        let reset = match host.os() {
            Os::Linux => {
                step(on, format!("kubeadm reset --force{bridge}"), "test ! -e /etc/kubernetes/kubelet.conf")
            }
            Os::Windows => powershell(
                on,
                "Get-Service kubelet, kube-proxy, flanneld, Calico* -ErrorAction Ignore | Stop-Service -Force\n\
                 Get-Process kubelet, kube-proxy, flanneld -ErrorAction Ignore | Stop-Process -Force\n\
                 if (Get-Command kubeadm -ErrorAction Ignore) { kubeadm reset --force }",
                "if (Get-Process kubelet -ErrorAction Ignore) { throw 'The kubelet runs.' }",
            ),
        };
        let admin = self.fleet.admin();
        let mut steps = vec![self.drain(name), reset];
        // A reset only warns if it cannot remove its member, and a node that is down never does.
        if let Some((etcdctl, line)) = self.member(node) {
            let run = format!(
                "{etcdctl}\nfor id in $({line} | cut -d, -f1); do $ETCDCTL member remove \"$id\"; done"
            );
            steps.push(step(admin, run, format!("{HAS_QUORUM} && ! {line}")));
        }
        let is_gone = format!("kubectl get nodes && ! kubectl get node {name}");
        steps.push(step(admin, format!("kubectl delete node {name}"), is_gone));
        steps
    }
}
