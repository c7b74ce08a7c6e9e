//! Pieces of our documents, as people cut them out for a question or a patch.

use std::borrow::Cow;

use super::cni::calico;
use super::{Reader, objects};
use crate::claims::KubeadmKind;
use crate::tree::{Node, Value};

const CLUSTER_KEYS: [&str; 11] = [
    "networking",
    "kubernetesVersion",
    "controlPlaneEndpoint",
    "apiServer",
    "controllerManager",
    "scheduler",
    "etcd",
    "dns",
    "clusterName",
    "certificatesDir",
    "imageRepository",
];
const KUBELET_KEYS: [&str; 4] = ["clusterDNS", "clusterDomain", "resolvConf", "maxPods"];

/// Gives a piece of a kubeadm document its kind. What such a piece leaves out at the top is unknown.
pub fn complete(root: &Node) -> Cow<'_, Node> {
    if !root.at("apiVersion").is_absent() {
        return Cow::Borrowed(root);
    }
    let is_within = |keys: &[&str]| root.entries().iter().all(|entry| keys.contains(&entry.key.as_str()));
    let has = |paths: &[&str]| paths.iter().any(|path| root.at(path).is_present());
    let kind = if is_within(&CLUSTER_KEYS)
        && has(&["networking.podSubnet", "networking.serviceSubnet", "apiServer.certSANs"])
    {
        Some("ClusterConfiguration")
    } else {
        (is_within(&KUBELET_KEYS) && has(&["clusterDNS", "resolvConf"])).then_some("KubeletConfiguration")
    };
    let mut root = Cow::Borrowed(root);
    if let Some((kind, place)) = kind.zip(root.field().place()) {
        root.to_mut().put("kind", Node::from_json(kind, place));
    }
    if KubeadmKind::of(&root).is_some() {
        root.to_mut().mark.open = true;
    }
    root
}

/// Reads a ConfigMap's keys or calico-node's variables without the object around them.
pub fn read(reader: &mut Reader, root: &Node) -> bool {
    let data = root.at("data").or(root.field());
    if ["net-conf.json", "Corefile", "ClusterConfiguration"]
        .iter()
        .any(|key| data.get(key).outline().is_some())
    {
        objects::read_data(reader, "", data);
        return true;
    }
    read_calico_variables(reader, root.at("env").node().unwrap_or(root))
}

/// Some of calico-node's variables count if they name a pool.
pub fn read_calico_variables(reader: &mut Reader, variables: &Node) -> bool {
    let is_pool = |name: &&Node| matches!(name.text(), Some("CALICO_IPV4POOL_CIDR" | "CALICO_IPV6POOL_CIDR"));
    let Some(pool) = variables.items().iter().filter_map(|item| item.at("name").node()).find(is_pool) else {
        return false;
    };
    let mut container = Node::new(Value::Null, pool.span);
    container.put("env", variables.clone());
    container.path_mut("env", pool.span).mark.open = true;
    calico::read_container(reader, container.field(), pool.span);
    true
}
