//! Kubernetes' version.

use super::fleet::Target;
use super::prelude::*;
use super::procedures::{KUBELET_IS_HEALTHY, patches};
use crate::values::Release;

const KEY: &str = "kubernetes.version";

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let (old, new) = (comparison.old.settings.version, comparison.new.settings.version);
    if old == new {
        return Vec::new();
    }
    let summary = format!("Kubernetes goes {}from {old} to {new}", if new < old { "back " } else { "" });
    let is_member = |host: &super::fleet::Host| host.role() != Role::Worker;
    let refusal = if new.release < old.release {
        Some(format!(
            "kubeadm has no way back to a lower minor, and etcd's data may not load. Keep {}, or restore an etcd \
             snapshot from before the upgrade onto a new cluster.",
            old.release
        ))
    } else if new.minor() > old.minor() + 1 {
        let between = (old.minor() + 1..new.minor()).map(|minor| Release(old.release.0, minor));
        Some(format!(
            "kubeadm upgrades one minor at a time. Go through {} first, with a diff for each.",
            listed(between)
        ))
    } else if comparison.fleet.removed.iter().any(is_member) {
        Some("A control-plane or etcd node leaves too, and would hold the upgrade back. Change the nodes first.".into())
    } else {
        None
    };
    vec![match refusal {
        Some(way_round) => Change::new(KEY, Impact::Refused, summary, way_round),
        None => {
            let effect = format!(
                "{} Each node is drained in turn. Take an etcd snapshot first, and see that every node is Ready.",
                comparison.api_effect()
            );
            Change::new(KEY, Impact::Rolling, summary, effect).by([
                comparison.prepare_hosts(),
                etcd_hosts(comparison),
                control_plane(comparison),
                kubelets(comparison),
                comparison.rejoin_windows_nodes(),
            ])
        }
    }]
}

fn install(comparison: &Comparison, node: Option<&str>, package: &str) -> String {
    match node.filter(|_| comparison.new.host.has_packages()) {
        Some(name) => format!("nodes/{name}/prepare.sh --upgrade {package}"),
        None => format!("# Install {package} {} by your own means.", comparison.new.settings.version),
    }
}

fn etcd_hosts(comparison: &Comparison) -> Procedure {
    let steps = comparison.fleet.each(comparison.fleet.staying_as(Role::Etcd), |node| {
        let [kubeadm, kubelet] =
            ["kubeadm", "kubelet"].map(|name| install(comparison, Some(node.name), name));
        vec![
            step(node.on, format!("{kubeadm}\n{kubelet}"), KUBELET_IS_HEALTHY),
            super::etcd_hosts::rewrite(node),
        ]
    });
    Procedure::new("Upgrade the etcd nodes", steps)
}

/// No kubelet may be newer than any API server, so all of these come before the first kubelet.
fn control_plane(comparison: &Comparison) -> Procedure {
    let version = comparison.new.settings.version;
    let apply = format!("upgrade apply --yes v{version}");
    let upgrade = |on: &str, node: Option<&Target>, command: &str| {
        let command = comparison.kubeadm(&format!("{command}{}", node.map(patches).unwrap_or_default()));
        let server = crate::render::shell(&format!(
            "https://{}",
            comparison.own_api_server(node.map(|node| node.host))
        ));
        step(
            on,
            format!("{}\n{command}", install(comparison, node.map(|node| node.name), "kubeadm")),
            format!("kubectl --server {server} get --raw /version | grep -F '\"v{version}\"'"),
        )
    };
    let (fleet, admin) = (&comparison.fleet, comparison.fleet.admin());
    let mut steps = fleet.each(fleet.staying_as(Role::ControlPlane), |node| {
        vec![upgrade(node.on, Some(node), if node.name == admin { &apply } else { "upgrade node" })]
    });
    if steps.is_empty() {
        steps = vec![
            upgrade(admin, None, &apply),
            upgrade("each other control-plane node", None, "upgrade node"),
        ];
    }
    Procedure::new("Upgrade the control plane", steps)
}

fn kubelets(comparison: &Comparison) -> Procedure {
    let version = comparison.new.settings.version;
    let of_node = |on: &str, name: &str, node: Option<&Target>| {
        let own = |package| install(comparison, node.map(|node| node.name), package);
        let mut run = format!("{}\nsystemctl daemon-reload\nsystemctl restart kubelet", own("kubelet"));
        if node.is_none_or(|node| node.host.role() == Role::Worker) {
            run = format!(
                "{}\nkubeadm upgrade node{}\n{run}",
                own("kubeadm"),
                node.map(patches).unwrap_or_default()
            );
        }
        let has_version = format!("kubectl get node {name} | grep -Fw v{version}");
        let uncordon = comparison.uncordon(name);
        vec![
            comparison.drain(name),
            step(on, run, comparison.kubelet_has_settled(node.map(|node| node.host))),
            Step { check: format!("{has_version} && {}", uncordon.check), ..uncordon },
        ]
    };
    let mut steps =
        comparison.fleet.each(comparison.linux_nodes(), |node| of_node(node.on, node.name, Some(node)));
    if steps.is_empty() {
        steps = of_node("each node", "$NODE", None);
        steps.iter_mut().for_each(|step| step.each = Some("each node".to_owned()));
    }
    Procedure::new("Upgrade the kubelets", steps)
}
