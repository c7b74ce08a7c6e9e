//! The keys and files of which no topic has spoken, so that no difference goes unmentioned.

use super::files::Part;
use super::keys::{EFFECTS, Effect, Keys};
use super::prelude::*;
use crate::render::shell;

/// With the key that is named if none differs, and what users notice.
const PARTS: [(Part, &str, Impact, &str); 6] = [
    (
        Part::Hosts,
        "nodes",
        Impact::Live,
        "A service whose file changes restarts, and pods keep running. Nothing is removed from a host.",
    ),
    (
        Part::KubeVip,
        "kubernetes.virtualIPHolder",
        Impact::Rolling,
        "The virtual IP moves, and the API pauses for some seconds.",
    ),
    (
        Part::NodeObjects,
        "nodes[].passThrough.cni",
        Impact::Rolling,
        "The CNI's pods restart. An object that is no longer rendered stays.",
    ),
    (Part::Windows, "nodes", Impact::Rolling, "Each Windows node is drained, and joins again."),
    (
        Part::Balancer,
        "loadBalancer",
        Impact::Live,
        "A Service whose address leaves the pool gets another. Nothing is uninstalled.",
    ),
    (
        Part::Manifests,
        "manifests",
        Impact::Live,
        "What users notice depends on your manifests. An object that leaves them is not deleted.",
    ),
];

pub fn add(comparison: &Comparison, changes: &mut Vec<Change>) {
    let keys = comparison.keys.0.keys().filter(|_| comparison.has_both_specs);
    for key in keys {
        let is_mentioned =
            changes.iter().any(|own| own.key == *key || key.starts_with(&format!("{}.", own.key)));
        let effect =
            EFFECTS.iter().find(|(known, _)| known == key).map_or(Effect::Planned, |(_, effect)| *effect);
        let change = (!is_mentioned).then(|| of_key(comparison, key, effect)).flatten();
        changes.extend(change);
    }
    for (part, key, ..) in
        PARTS.into_iter().filter(|_| comparison.has_both_specs && !comparison.keys.0.is_empty())
    {
        let own = procedure(comparison, part);
        if !own.steps.is_empty()
            && changes.iter().all(|change| !change.procedures.contains(&own) && !change.is_blocking())
        {
            changes.extend(through(
                comparison,
                key,
                "other files follow from these changes".to_owned(),
                &[part],
            ));
        }
    }
}

fn of_key(comparison: &Comparison, key: &str, effect: Effect) -> Option<Change> {
    let own_nodes = comparison.fleet.names(comparison.keys.0[key].iter().copied());
    let summary = match own_nodes.is_empty() {
        true => Keys::described(comparison.old, comparison.new, key),
        false => format!("{} changes for {}", key.trim_start_matches("nodes[]."), listed(&own_nodes)),
    };
    // Two ways to write one setting are no difference.
    let is_reworded = key.starts_with("passThrough") && comparison.files.changed.is_empty();
    let idle = |effect| Change::new(key, Impact::None, &summary, effect);
    match effect {
        _ if is_reworded => None,
        Effect::Linted => Some(idle("Only lint reads it.")),
        Effect::AtJoin(file) => {
            let effect = "kubeadm reads it only when it makes a node. To give it to a running node, take that out and join it again.";
            let everyone = || {
                comparison.fleet.names(comparison.fleet.staying().filter(|host| {
                    host.role() != Role::Etcd
                        && comparison.new.settings.is_first(host.machine) == (file == "kubeadm.yaml")
                }))
            };
            Some(Change {
                files: comparison.files.shown(|path| path.ends_with(file) || path == "kubeadm.yaml"),
                nodes: if own_nodes.is_empty() { everyone() } else { own_nodes },
                ..Change::new(key, Impact::None, format!("not classified: {summary}"), effect)
            })
        }
        Effect::Through(parts) if let Some(change) = through(comparison, key, summary.clone(), parts) => {
            Some(change)
        }
        Effect::Through(_) | Effect::Planned => Some(idle("It needs no step of its own.")),
    }
}

fn through(comparison: &Comparison, key: &str, summary: String, parts: &[Part]) -> Option<Change> {
    let own = PARTS.into_iter().filter(|(part, ..)| parts.contains(part));
    let own = own.map(|(part, _, impact, effect)| (impact, effect, procedure(comparison, part)));
    let own = own.filter(|(.., procedure)| !procedure.steps.is_empty()).collect_vec();
    let (impact, effect) =
        (own.iter().map(|(impact, ..)| *impact).max()?, own.iter().map(|(_, effect, _)| effect).join(" "));
    let files = comparison.files.shown(|path| Part::of(path).is_some_and(|part| parts.contains(&part)));
    Some(Change {
        files,
        ..Change::new(key, impact, summary, effect).by(own.into_iter().map(|(.., procedure)| procedure))
    })
}

/// It has no steps if the part does not differ.
fn procedure(comparison: &Comparison, part: Part) -> Procedure {
    let (files, admin) = (&comparison.files, comparison.fleet.admin());
    let metallb = [comparison.old, comparison.new]
        .map(|plan| Some(plan.balancer.as_ref()?.metallb_version.as_ref()?.value));
    match part {
        Part::Hosts => comparison.prepare_hosts(),
        Part::KubeVip => comparison.start_kube_vip(),
        Part::Balancer if files.differ(part) || metallb[0] != metallb[1] => {
            let commands = files.commands("Give LoadBalancer Services their addresses");
            let apply =
                commands.map(|run| step(admin, run, "kubectl diff -f manifests/50-load-balancer.yaml"));
            Procedure::new("Apply the pool of addresses", apply)
        }
        Part::Windows if files.differ(part) => comparison.rejoin_windows_nodes(),
        Part::NodeObjects
            if files.differ(part) && comparison.new.nodes.iter().any(|node| node.cni_object.is_some()) =>
        {
            let each =
                |verb| format!("cat nodes/*/cni.yaml | sed '/^apiVersion:/i ---' | kubectl {verb} -f -");
            let restart = comparison.apply_pod_network().steps;
            Procedure::new(
                "Apply the nodes' own CNI settings",
                [step(admin, each("apply"), each("diff"))].into_iter().chain(restart),
            )
        }
        Part::Manifests => {
            let paths = comparison.new.manifest_paths();
            let apply = |path: String| {
                let command = |verb| format!("kubectl {verb} --server-side -f {}", shell(&path));
                step(admin, command("apply"), command("diff"))
            };
            Procedure::new(
                "Apply your own manifests",
                paths.filter(|path| files.changed.contains(path)).map(apply),
            )
        }
        _ => Procedure::new("", []),
    }
}
