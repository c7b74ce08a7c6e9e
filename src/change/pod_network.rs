//! The CNI: its kind, its release, its tunnel, its MTU and how it is installed.

use super::files::Part;
use super::prelude::*;
use super::settings::Difference;
use crate::plan::{CniPlan, CniSettings};
use crate::releases::cni::{CniKind, flannel};
use crate::source::{Excerpt, FileId};
use crate::tree::{Parser, split_documents};
use crate::values::Release;

const MTUS: [&str; 4] = ["Backend.MTU", "calicoNetwork.mtu", "MTU", "extraConfig.mtu"];
/// Nodes on which these differ cannot reach each other.
const TUNNELS: [&str; 7] = [
    "Backend.VNI",
    "Backend.Port",
    "Backend.ListenPort",
    "Backend.PSK",
    "tunnelPort",
    "encryption.enabled",
    "encryption.type",
];
/// Pods have their addresses by these.
const ALLOCATORS: [&str; 3] =
    ["ipam.mode", "ipam.operator.clusterPoolIPv4MaskSize", "ipam.operator.clusterPoolIPv6MaskSize"];

fn both<'a>(comparison: &Comparison<'a>) -> Option<(&'a CniPlan, &'a CniPlan)> {
    comparison.old.cni.as_ref().zip(comparison.new.cni.as_ref()).filter(|(old, new)| old.kind == new.kind)
}

/// `None` for a release that we do not know.
fn fits(cni: &CniPlan, kubernetes: Release) -> Option<bool> {
    Some(cni.kind.release(cni.version.value)?.fits.contains(&kubernetes.1))
}

/// Whether the old release does not fit the new Kubernetes, and the new one fits both.
pub fn must_precede_upgrade(comparison: &Comparison) -> bool {
    both(comparison).is_some_and(|(old, new)| {
        old.version.value != new.version.value
            && fits(old, comparison.new.settings.release()) == Some(false)
            && fits(new, comparison.old.settings.release()) == Some(true)
    })
}

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let Some((old, new)) = both(comparison) else { return other_kind(comparison).into_iter().collect() };
    let topics = [to_helm, release, allocator, tunnel, mtu];
    let mut changes = topics.into_iter().filter_map(|topic| topic(comparison, old, new)).collect_vec();
    changes.extend(other_settings(comparison, changes.is_empty()));
    changes
}

fn key(cni: &CniPlan, name: &str) -> String {
    format!("cni.{}.{name}", cni.kind.to_string().to_lowercase())
}

fn other_kind(comparison: &Comparison) -> Option<Change> {
    let [old, new] = [comparison.old, comparison.new].map(|plan| plan.cni_kind());
    Some(match (old, new) {
        (None, None) => return None,
        (Some(old), None) => Change::new(
            "cni",
            Impact::None,
            format!("{old} is no longer rendered"),
            "It keeps running, and is yours to maintain.",
        ),
        (old, Some(new)) => Change::new(
            "cni",
            Impact::Rebuild,
            format!(
                "the CNI changes from {} to {new}",
                old.map_or("your own".to_owned(), |old| old.to_string())
            ),
            "Pods on the old and the new CNI cannot reach each other. If it is the same CNI, compare with the output \
             of `kubeplumb collect` instead.",
        ),
    })
}

fn release(comparison: &Comparison, old: &CniPlan, new: &CniPlan) -> Option<Change> {
    let (kind, from, to) = (new.kind, old.version.value, new.version.value);
    let kubernetes = comparison.new.settings.release();
    let is_moved = from != to || comparison.old.settings.release() != kubernetes;
    let change =
        |impact, summary: String, effect: String| Change::new(key(new, "version"), impact, summary, effect);
    if is_moved && fits(new, kubernetes) == Some(false) {
        let way_round = format!("Set it to {}, or leave it out.", kind.default_release(kubernetes).version);
        return Some(change(
            Impact::Refused,
            format!("{kind} {to} does not fit Kubernetes {kubernetes}"),
            way_round,
        ));
    }
    (from != to).then_some(())?;
    let summary = format!("{kind} goes {}from {from} to {to}", if to < from { "back " } else { "" });
    if kind == CniKind::Cilium && from.minor().abs_diff(to.minor()) > 1 {
        let next = Release(from.release.0, if to < from { from.minor() - 1 } else { from.minor() + 1 });
        let way_round = format!(
            "Cilium moves one minor at a time. Set {} to the newest {next} first.",
            key(new, "version")
        );
        return Some(change(Impact::Refused, summary, way_round));
    }
    let is_reinstalled = kind == CniKind::Flannel && from < flannel::UPGRADES_IN_PLACE;
    let effect = match kind {
        _ if is_reinstalled => "A flannel this old is not replaced cleanly, so each node is rebooted.",
        CniKind::Calico if to.release < from.release => {
            "Its pods are replaced one at a time. Calico documents no way back to an older minor, so try it elsewhere first."
        }
        CniKind::Cilium => {
            "Its agents restart a few at a time, and connections through its L7 proxy drop. Read its release notes first."
        }
        _ => "Its pods are replaced one at a time, and pod traffic keeps flowing.",
    };
    let pin = if new.version.is_default() {
        format!(" Set {} to keep the old release.", key(new, "version"))
    } else {
        String::new()
    };
    Some(
        change(Impact::Rolling, summary, format!("{effect}{pin}"))
            .by([comparison.apply_pod_network()])
            .by(is_reinstalled.then(|| comparison.drain_each(Renewal::Reboot)))
            .by(comparison.refresh_windows_nodes()),
    )
}

fn among<'a>(comparison: &'a Comparison, paths: &[&str]) -> Vec<&'a Difference> {
    paths.iter().flat_map(|path| comparison.differences(Document::Cni, path)).collect()
}

fn allocator(comparison: &Comparison, _: &CniPlan, new: &CniPlan) -> Option<Change> {
    let is_pool = |own: &&Difference| {
        own.path.ends_with(".cidr") && own.old.is_some() && !comparison.keys.has("network.pods")
    };
    let pools = comparison.differences(Document::Cni, "calicoNetwork.ipPools").into_iter().filter(is_pool);
    let differences = among(comparison, &ALLOCATORS).into_iter().chain(pools).collect_vec();
    differences.first()?;
    let summary = format!("for {}, {}", new.kind, described(differences));
    Some(Change::new(
        "passThrough.cni",
        Impact::Rebuild,
        summary,
        "Running nodes and pods have their addresses by the old value.",
    ))
}

fn tunnel(comparison: &Comparison, old: &CniPlan, new: &CniPlan) -> Option<Change> {
    let stock = |path: &str| match path {
        "Backend.VNI" => Some(flannel::LINUX_VNI.to_string()),
        "Backend.Port" => Some(flannel::LINUX_PORT.to_string()),
        _ => None,
    };
    let effective = |own: &Difference| {
        let [old, new] = [&own.old, &own.new].map(|value| value.clone().or_else(|| stock(&own.path)));
        (old != new).then(|| Difference { old, new, ..own.clone() })
    };
    let (key, summary) = if old.transport.value != new.transport.value {
        let name = match new.kind {
            CniKind::Flannel => "backend",
            CniKind::Calico => "encapsulation",
            CniKind::Cilium => "routing",
        };
        (
            key(new, name),
            format!("{} changes from {} to {}", new.kind, old.transport.value, new.transport.value),
        )
    } else {
        let differences = among(comparison, &TUNNELS).into_iter().filter_map(effective).collect_vec();
        differences.first()?;
        let key = comparison.blame(&["passThrough.cni", "nodes", "passThrough.cni"]);
        (key.to_owned(), format!("for {}, {}", new.kind, described(&differences)))
    };
    let (renewal, what_for) = match new.kind {
        CniKind::Calico => (Renewal::Pods, "drained, so that its pods get the new MTU"),
        _ => (Renewal::Reboot, "rebooted, to clear old devices and routes"),
    };
    let effect = format!(
        "Pods on different nodes lose each other until every node has the new setting. Open what `kubeplumb plan` lists \
         in any firewall between them first. Each node is then {what_for}."
    );
    Some(
        Change::new(key, Impact::Disruptive, summary, effect)
            .by([comparison.prepare_hosts(), comparison.apply_pod_network(), comparison.drain_each(renewal)])
            .by([comparison.rejoin_windows_nodes()]),
    )
}

fn mtu(comparison: &Comparison, old: &CniPlan, new: &CniPlan) -> Option<Change> {
    let differences = among(comparison, &MTUS);
    differences.first().filter(|_| old.transport.value == new.transport.value)?;
    let change = Change::new(
        comparison.blame(&["sites", "network.pods", "passThrough.cni"]),
        Impact::Rolling,
        format!("for {}, {}", new.kind, described(differences)),
        "Only new pods get it, so each node is drained in turn. Raise the links' MTU before this, or lower it after.",
    );
    // flannel keeps a device that exists, whatever its MTU.
    let renewal = if new.kind == CniKind::Flannel { Renewal::Reboot } else { Renewal::Pods };
    Some(
        change
            .by([comparison.apply_pod_network(), comparison.drain_each(renewal)])
            .by(comparison.refresh_windows_nodes()),
    )
}

/// Helm refuses an object that it did not make, unless that bears its marks.
fn to_helm(comparison: &Comparison, old: &CniPlan, new: &CniPlan) -> Option<Change> {
    (new.kind == CniKind::Cilium && old.has_own_install && !new.has_own_install).then_some(())?;
    let text = comparison.files.old.get("manifests/10-cilium.yaml")?;
    let (excerpt, mut parser) = (Excerpt::verbatim(text, FileId(0), 0), Parser::default());
    let roots = split_documents(text)
        .into_iter()
        .filter_map(|range| Some(parser.document(&excerpt, range).ok()??.root));
    let name = |root: crate::tree::Node| {
        Some(format!("{}/{}", root.at("kind").text()?.to_lowercase(), root.at("metadata.name").text()?))
    };
    let objects = roots.filter_map(name).join(" ");
    let kubectl = "kubectl --namespace kube-system";
    let run = format!(
        "objects=({objects})\n\
         {kubectl} label --overwrite \"${{objects[@]}}\" app.kubernetes.io/managed-by=Helm\n\
         {kubectl} annotate --overwrite \"${{objects[@]}}\" meta.helm.sh/release-name=cilium meta.helm.sh/release-namespace=kube-system"
    );
    let adopt = step(
        comparison.fleet.admin(),
        run,
        format!("{kubectl} get daemonset/cilium --show-labels | grep managed-by=Helm"),
    );
    let change = Change::new(
        comparison.blame(&["passThrough.cni", "cni.cilium.version"]),
        Impact::Rolling,
        "Cilium's chart takes over from the rendered manifest",
        "Helm adopts the running objects, and the agents restart a few at a time. Do not delete the old manifest's objects.",
    );
    Some(
        change
            .by([Procedure::new("Let Helm adopt Cilium's objects", [adopt]), comparison.apply_pod_network()]),
    )
}

fn other_settings(comparison: &Comparison, is_alone: bool) -> Option<Change> {
    const OWN_KEYS: [&str; 3] = ["passThrough.cni", "passThrough.cniConf", "passThrough.flanneld"];
    let is_known =
        |own: &&Difference| [&MTUS[..], &TUNNELS, &ALLOCATORS].concat().contains(&own.path.as_str());
    let differences =
        comparison.differences(Document::Cni, "").into_iter().filter(|own| !is_known(own)).collect_vec();
    let is_passed = OWN_KEYS.iter().any(|key| comparison.keys.has(key));
    // The ranges and the endpoint apply the manifest themselves.
    let is_covered = !is_alone
        || super::addresses::node_mask(comparison).is_some()
        || ["network.pods", "kubernetes.endpoint"].iter().any(|key| comparison.keys.has(key));
    let derived =
        ["kubernetes.kubeProxy", "imageMirror", "loadBalancer", "kubernetes.version", "nodes", "cni"];
    // A manifest also differs if only the order of a pass-through's keys does.
    let has_cause =
        comparison.has_both_specs && (is_passed || derived.iter().any(|key| comparison.keys.has(key)));
    let is_news = match (is_covered, differences.is_empty()) {
        (true, is_same) => !is_same && is_passed && comparison.has_both_specs,
        (false, true) => has_cause && comparison.files.differ(Part::PodNetwork),
        (false, false) => true,
    };
    is_news.then_some(())?;
    let what =
        if differences.is_empty() { "its manifest changes".to_owned() } else { described(differences) };
    let change = Change::new(
        comparison.blame(&[&OWN_KEYS[..], &derived].concat()),
        Impact::Rolling,
        format!("{}for the CNI, {what}", if is_passed { "not classified: " } else { "" }),
        "Its pods restart a few at a time. A setting that acts when a pod is made reaches only new pods.",
    );
    let (files, nodes) = (
        comparison.files.shown(|path| Part::of(path) == Some(Part::PodNetwork)),
        comparison.fleet.names(comparison.linux_nodes()),
    );
    Some(Change { files, nodes, ..change.by([comparison.apply_pod_network()]) })
}

impl Comparison<'_> {
    /// The README's own commands, which can be run again.
    pub fn apply_pod_network(&self) -> Procedure {
        let commands = self.files.commands("Install the pod network");
        let apply = self.new.cni.as_ref().zip(commands).map(|(cni, commands)| match &cni.settings {
            CniSettings::Flannel(own) => self.restart(commands, own.namespace, "daemonset/kube-flannel-ds"),
            CniSettings::Calico(_) => self.restart(commands, "calico-system", "daemonset/calico-node"),
            CniSettings::Cilium(_) => {
                let operator = "kubectl --namespace kube-system rollout restart deployment/cilium-operator";
                self.restart(&format!("{commands}\n{operator}"), "kube-system", "daemonset/cilium")
            }
        });
        Procedure::new("Apply and restart the pod network", apply)
    }
}
