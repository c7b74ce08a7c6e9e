//! The control plane's pods and CoreDNS.

use super::addresses::{MASK_FLAG, node_mask};
use super::certificates::{API_SANS, ETCD_SANS};
use super::prelude::*;
use super::settings::Difference;

/// Other topics speak of these.
const ELSEWHERE: [&str; 7] = [
    "kubernetesVersion",
    "controlPlaneEndpoint",
    "networking",
    "proxy",
    API_SANS,
    ETCD_SANS[0],
    ETCD_SANS[1],
];

/// A section of the ClusterConfiguration, what it sets up, and the keys that can be behind it.
const SECTIONS: [(&str, &str, &[&str]); 7] = [
    ("apiServer", "the API server", &["passThrough.cluster", "files", "passThrough.cluster"]),
    ("controllerManager", "the controller manager", &["network.nodeMask", "passThrough.cluster"]),
    ("scheduler", "the scheduler", &["passThrough.cluster"]),
    ("etcd", "etcd", &["etcd.endpoints", "passThrough.cluster"]),
    ("clusterName", "the cluster", &["name"]),
    ("imageRepository", "every image", &["imageMirror", "passThrough.cluster"]),
    ("dns", "CoreDNS", &["passThrough.cluster"]),
];

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let has_own_etcd_topic =
        [comparison.old, comparison.new].map(|plan| plan.settings.etcd_role()) != [None, None];
    let has_new_ranges = comparison.keys.has("network.pods") || node_mask(comparison).is_some();
    let is_elsewhere = |own: &Difference| {
        ELSEWHERE.iter().any(|path| own.below(path).is_some())
            || (has_own_etcd_topic && own.below("etcd.external.endpoints").is_some())
            || (has_new_ranges && own.path.starts_with(MASK_FLAG))
            || (own.below("etcd").is_some()
                && comparison.old.settings.etcd_role() != comparison.new.settings.etcd_role())
    };
    let differences =
        comparison.differences(Document::Cluster, "").into_iter().filter(|own| !is_elsewhere(own));
    let section = |own: &&Difference| SECTIONS.iter().position(|(path, ..)| own.below(path).is_some());
    let groups = differences.into_group_map_by(section).into_iter().sorted_by_key(|(index, _)| *index);
    let mut changes =
        groups.map(|(index, differences)| of_section(comparison, index, &differences)).collect_vec();
    changes.extend(http_proxy(comparison));
    changes
}

fn of_section(comparison: &Comparison, index: Option<usize>, differences: &[&Difference]) -> Change {
    let (what, api) = (described(differences.iter().copied()), comparison.api_effect());
    let rewrite = [comparison.prepare_hosts(), comparison.upload(), comparison.rewrite_control_plane()];
    let Some((path, whose, keys)) = index.map(|index| SECTIONS[index]) else {
        let effect =
            format!("These steps store it and rewrite the control plane, which may not be enough. {api}");
        let change =
            Change::new("passThrough.cluster", Impact::Rolling, format!("not classified: {what}"), effect);
        let nodes = comparison.fleet.names(comparison.fleet.staying_as(Role::ControlPlane));
        return Change { files: vec!["kubeadm.yaml".to_owned()], nodes, ..change.by(rewrite) };
    };
    let change = |impact, effect: &str| {
        Change::new(comparison.blame(keys), impact, format!("for {whose}, {what}"), effect)
    };
    let coredns = || {
        let run = comparison.kubeadm("init phase addon coredns --config kubeadm.yaml");
        Procedure::new("Rewrite CoreDNS", [comparison.restart(&run, "kube-system", "deployment/coredns")])
    };
    match path {
        _ if differences.iter().any(|own| own.path == "etcd.local.dataDir") => change(
            Impact::Refused,
            "A member would start empty in its new folder. Keep the path and mount the new disk there, with the \
             data copied while that member is stopped.",
        ),
        "dns" => change(
            Impact::Rolling,
            "CoreDNS's pods are replaced one at a time. kubeadm keeps an edited Corefile.",
        )
        .by([comparison.upload(), coredns()]),
        "imageRepository" => {
            change(Impact::Rolling, &format!("Copy what `kubeplumb images` lists there first. {api}"))
                .by(rewrite)
                .by([comparison.rewrite_kube_proxy(), coredns()])
        }
        "clusterName" => change(
            Impact::Rolling,
            "The controller manager restarts. Kubeconfigs keep the old name, and so does the \
                rendered folder's lock, so render into another.",
        )
        .by(rewrite),
        "controllerManager" | "scheduler" => {
            change(Impact::Rolling, "Its pods restart one at a time. The API and workloads keep running.")
                .by(rewrite)
        }
        _ => change(Impact::Rolling, api).by(rewrite),
    }
}

/// The pods have the variables of the shell in which kubeadm wrote them.
fn http_proxy(comparison: &Comparison) -> Option<Change> {
    comparison.keys.has("httpProxy").then_some(())?;
    let leftover = match comparison.new.settings.spec.http_proxy {
        None => {
            " First delete http-proxy.conf from the drop-ins of containerd and the kubelet, and restart both."
        }
        Some(_) => "",
    };
    let effect = format!(
        "containerd and the kubelets restart, and pods keep running. {}{leftover}",
        comparison.api_effect()
    );
    Some(
        Change::new("httpProxy", Impact::Rolling, "the proxy's variables change", effect)
            .by([
                comparison.prepare_hosts(),
                comparison.rewrite_control_plane(),
                comparison.rewrite_kube_proxy(),
            ])
            .by(comparison.refresh_windows_nodes()),
    )
}
