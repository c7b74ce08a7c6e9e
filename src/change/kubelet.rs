//! The kubelets' shared settings, and each node's own patch and flags.

use super::fleet::Host;
use super::prelude::*;
use super::procedures::KUBELET_IS_HEALTHY;
use super::settings::{Difference, FlatSettings};
use crate::plan::Plan;
use crate::render::shell;

const FLAGS_FILE: &str = "/var/lib/kubelet/kubeadm-flags.env";
const RESTARTS: &str = "Each kubelet restarts, and its pods keep running.";

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    shared(comparison).into_iter().chain(patches(comparison)).chain(flags(comparison)).collect()
}

fn shared(comparison: &Comparison) -> Option<Change> {
    let is_elsewhere = |own: &Difference| {
        (own.path == "clusterDomain" && comparison.keys.has("dns.domain"))
            || (own.path == "clusterDNS" && comparison.keys.has("network.services"))
    };
    let differences = comparison.differences(Document::Kubelet, "");
    let differences = differences.into_iter().filter(|own| !is_elsewhere(own)).collect_vec();
    differences.first()?;
    let is_typed =
        differences.iter().all(|own| own.path == "maxPods") && !comparison.keys.has("passThrough.kubelet");
    let key = if is_typed { "kubernetes.maxPods" } else { "passThrough.kubelet" };
    let fleet = &comparison.fleet;
    let hosts = fleet.staying().chain(fleet.added.iter().copied()).filter(|host| host.role() != Role::Etcd);
    let first = [comparison.prepare_hosts(), comparison.upload_kubelet_settings()];
    Some(weighed(comparison, key, &differences, "every kubelet", first, hosts))
}

/// Most settings act at a restart. Some are fixed in a pod when it is made.
fn weighed<'a>(
    comparison: &Comparison<'a>,
    key: &str,
    differences: &[&Difference],
    whose: &str,
    first: impl IntoIterator<Item = Procedure>,
    hosts: impl IntoIterator<Item = Host<'a>>,
) -> Change {
    let touches = |paths: &[&str]| differences.iter().any(|own| paths.contains(&own.path.as_str()));
    let (impact, effect, renewal) = if touches(&["cgroupDriver", "cgroupRoot"]) {
        (
            Impact::Disruptive,
            "Running pods break under other cgroups, so each node is rebooted.",
            Some(Renewal::Reboot),
        )
    } else if touches(&["clusterDNS", "clusterDomain", "resolvConf"]) {
        (
            Impact::Disruptive,
            "A pod keeps its resolver settings, so every pod is recreated.",
            Some(Renewal::Pods),
        )
    } else {
        (Impact::Rolling, RESTARTS, None)
    };
    Change::new(key, impact, format!("for {whose}, {}", described(differences.iter().copied())), effect)
        .by(first)
        .by([comparison.reconfigure_kubelets(hosts)])
        .by(renewal.map(|renewal| comparison.drain_each(renewal)))
}

/// The nodes that stay, grouped by what differs for them.
fn alike<'a>(
    comparison: &Comparison<'a>,
    settings: impl Fn(&Plan, Host) -> FlatSettings,
    shared_keys: &[&str],
) -> Vec<(Vec<Difference>, Vec<Host<'a>>)> {
    let keys = &comparison.keys;
    let is_for_all = shared_keys.iter().any(|key| keys.has(key));
    let changed: std::collections::HashSet<&str> = keys.nodes().into_iter().map(Host::name).collect();
    let candidates =
        comparison.fleet.kept.iter().filter(|(_, new)| is_for_all || changed.contains(new.name()));
    let differing = candidates.map(|(old, new)| {
        (settings(comparison.old, *old).differences(&settings(comparison.new, *new)), *new)
    });
    let groups = differing
        .filter(|(differences, host)| !differences.is_empty() && host.role() != Role::Etcd)
        .into_group_map();
    groups.into_iter().sorted_by_key(|(_, hosts)| hosts[0].name()).collect()
}

fn patches(comparison: &Comparison) -> Vec<Change> {
    let patch = |_: &Plan, host: Host| FlatSettings::of(Document::Kubelet, host.plan.kubelet_patch.as_ref());
    let change = |(differences, hosts): (Vec<Difference>, Vec<_>)| {
        let whose = format!("the kubelet of {}", listed(comparison.fleet.names(hosts.clone())));
        weighed(
            comparison,
            "nodes[].passThrough.kubelet",
            &differences.iter().collect_vec(),
            &whose,
            [],
            hosts,
        )
    };
    alike(comparison, patch, &[]).into_iter().map(change).collect()
}

/// kubeadm writes these when a node joins, and never again.
fn flags(comparison: &Comparison) -> Vec<Change> {
    const SHARED: [&str; 3] = ["passThrough.join", "passThrough.init", "nodes"];
    let of_node = |plan: &Plan, host: Host| {
        let document = if plan.settings.is_first(host.machine) {
            plan.kubeadm.first()
        } else {
            host.plan.kubeadm.first()
        };
        FlatSettings::of(
            Document::Flags,
            document.and_then(|own| own.at("nodeRegistration.kubeletExtraArgs").node()),
        )
    };
    let change = |(differences, hosts): (Vec<Difference>, Vec<Host>)| {
        let key = comparison.blame(&[
            "nodes[].maxPods",
            "nodes[].address",
            SHARED[0],
            SHARED[1],
            "nodes[].passThrough.kubeadm",
        ]);
        let names = listed(comparison.fleet.names(hosts.clone()));
        let summary = format!("among the kubelet's flags on {names}, {}", described(&differences));
        let edits = differences.iter().map(edit).join(" ");
        let steps = comparison.fleet.each(hosts, |node| match node.host.os() {
            Os::Linux => {
                let run = format!("sed -i.old -E {edits} {FLAGS_FILE}\nsystemctl restart kubelet");
                vec![step(node.on, run, KUBELET_IS_HEALTHY)]
            }
            Os::Windows => comparison.rejoin(node),
        });
        Change::new(key, Impact::Rolling, summary, RESTARTS)
            .by([Procedure::new("Edit the kubelet's flags", steps)])
    };
    // Only a change of the first node moves a node from one document to the other.
    let shared = if comparison.first_node_changes() { &SHARED[..] } else { &SHARED[..2] };
    alike(comparison, of_node, shared).into_iter().map(change).collect()
}

/// sed's arguments that take a flag out of the file's one line, and put it back with its new value.
fn edit(difference: &Difference) -> String {
    let escaped = |text: &str, special: &str| -> String {
        text.chars()
            .filter(|c| *c != '\n')
            .flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    let removal = format!(r#"s/ ?--{}=[^ "]*//g"#, escaped(&difference.path, r"\/.*+?()[]{}|^$"));
    let addition = difference
        .new
        .as_ref()
        .map(|value| format!(r#"s/"$/ {}"/"#, escaped(&format!("--{}={value}", difference.path), r"\/&")));
    [removal].into_iter().chain(addition).map(|script| format!("-e {}", shell(&script))).join(" ")
}
