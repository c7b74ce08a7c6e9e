//! Cluster API: a Cluster with its control plane and its infrastructure, as the kubeadm configuration that they give.

use super::substitute::Variables;
use super::{Object, catalog, kubeadm};
use crate::document::{Maker, Usage};
use crate::resolve::machines::Inventory;
use crate::resolve::patch::{self, Lists};
use crate::resolve::run::Run;
use crate::source::Text;
use crate::syntax::yaml;
use crate::tree::{Field, Node};

const CONTROL_PLANE: &str = "KubeadmControlPlane";
/// Where the providers' clusters keep the machines' subnets: a list or one map, and the key of the range in it.
const SUBNETS: [(&str, &str); 5] = [
    ("spec.networkSpec.subnets", "cidrBlocks"),
    ("spec.network.subnets", "cidrBlock"),
    ("spec.managedSubnets", "cidr"),
    ("spec.hcloudNetwork", "subnetCidrBlock"),
    ("spec", "nodeCidr"),
];

pub fn cluster(run: &mut Run, object: &Object) -> Option<()> {
    let is_kubeadm =
        object.root.at("spec.controlPlaneRef.kind").text().is_none_or(|kind| kind == CONTROL_PLANE);
    // One with none of these is a patch.
    let is_whole = ["controlPlaneRef", "topology", "clusterNetwork"]
        .iter()
        .any(|key| object.root.at("spec").get(key).is_present());
    (is_kubeadm && is_whole).then_some(())?;
    let [control_plane, infrastructure] = ["spec.controlPlaneRef", "spec.infrastructureRef"].map(|path| {
        let reference = object.root.at(path);
        let found = catalog::find(run, object, reference.get("kind").text()?, reference.get("name"))?;
        Some(with_defaults(run, found))
    });
    let root = with_defaults(run, object.root.clone());
    let mut cluster = kubeadm::document("ClusterConfiguration", root.field().place()?);
    kubeadm::copy(&mut cluster, "clusterName", root.at("metadata.name"));
    kubeadm::copy(&mut cluster, "kubernetesVersion", root.at("spec.topology.version"));
    add_network(run, &mut cluster, root.at("spec.clusterNetwork"));
    let endpoints = [Some(&root), infrastructure.as_ref()].into_iter().flatten();
    if let Some(endpoint) =
        endpoints.filter_map(|owner| endpoint(run, owner.at("spec.controlPlaneEndpoint"))).next()
    {
        cluster.put("controlPlaneEndpoint", endpoint);
    }
    match &control_plane {
        Some(control_plane) => add_control_plane(&mut cluster, control_plane.at("spec")),
        // A ClusterClass, or a control plane that is out of view, may set what the Cluster omits.
        None => cluster.open_maps(),
    }
    kubeadm::give(run, object, Maker::ClusterApi, &cluster, Vec::new());
    give_subnets(run, &infrastructure?);
    Some(())
}

/// What clusterctl makes of a template when no variable is set.
fn with_defaults(run: &Run, mut root: Node) -> Node {
    Variables::default().fill(run.sources, &mut root);
    root
}

fn add_network(run: &Run, cluster: &mut Node, network: Field) {
    let at = network.place().unwrap_or(cluster.span);
    *cluster.child_mut("networking", at) = Node::empty_map(at);
    kubeadm::copy(cluster, "networking.dnsDomain", network.get("serviceDomain"));
    for (own, key) in
        [("pods.cidrBlocks", "networking.podSubnet"), ("services.cidrBlocks", "networking.serviceSubnet")]
    {
        let blocks = network.at(own);
        let texts: Option<Vec<Text>> =
            blocks.items().map(|block| yaml::text_of(run.sources, block.node()?)).collect();
        let joined = texts
            .filter(|texts| !texts.is_empty() && blocks.is_complete())
            .map(|texts| Text::join(&texts, ","));
        let joined = joined.map(|text| Node::of_text(run.sources, &text));
        kubeadm::copy(cluster, key, joined.as_ref().map_or(blocks, Node::field));
    }
}

/// The provider fills in an empty host.
fn endpoint(run: &Run, endpoint: Field) -> Option<Node> {
    let text = |key| yaml::text_of(run.sources, endpoint.get(key).node()?);
    let host = text("host").filter(|host| !host.is_empty())?;
    let [open, close] = if host.contains(':') { ["[", "]"] } else { ["", ""] };
    let mut whole = host.between(open, close);
    if let Some(port) = text("port").filter(|port| port.known().is_some_and(|port| port != "0")) {
        whole = Text::join([&whole, &port], ":");
    }
    Some(Node::of_text(run.sources, &whole))
}

fn add_control_plane(cluster: &mut Node, spec: Field) {
    kubeadm::copy(cluster, "kubernetesVersion", spec.get("version"));
    cluster.put("controllerManager", Node::empty_map(cluster.span));
    match spec.at("kubeadmConfigSpec.clusterConfiguration") {
        Field::Present { node, .. } if node.is_map() => {
            patch::merge(cluster, &without_blanks(node), Lists::Replace)
        }
        Field::Absent(_) => {}
        _ => cluster.open_maps(),
    }
    let phases = spec.at("kubeadmConfigSpec.initConfiguration.skipPhases").items().filter_map(Field::node);
    if let Some(phase) = phases.into_iter().find(|phase| phase.text() == Some("addon/kube-proxy")) {
        cluster.put("proxy.disabled", Node::from_json(true, phase.span));
    }
}

/// An empty value leaves the choice to the Cluster.
fn without_blanks(node: &Node) -> Node {
    let mut kept = node.clone();
    if let crate::tree::Value::Map(entries) = &mut kept.value {
        entries.retain(|entry| entry.node.text() != Some("") && !entry.field().is_absent());
        entries.iter_mut().for_each(|entry| entry.node = without_blanks(&entry.node));
    }
    kept
}

fn give_subnets(run: &mut Run, infrastructure: &Node) {
    let mut inventory = Inventory::default();
    for (path, key) in SUBNETS {
        let holder = infrastructure.at(path);
        for subnet in holder.items().chain([holder]) {
            let name = subnet.get("name").text();
            let what =
                name.map_or_else(|| "the machines' subnet".to_owned(), |name| format!("the subnet {name}"));
            let ranges =
                subnet.get(key).one_or_many().filter_map(|range| yaml::text_of(run.sources, range.node()?));
            ranges.for_each(|range| inventory.add_network(range, what.clone()));
        }
    }
    let given = run.setup.documents.len();
    inventory.give(run, Some("the provider puts the cluster's machines in that subnet"));
    run.setup.documents[given..]
        .iter_mut()
        .for_each(|document| document.usage = Usage::Generated(Maker::ClusterApi));
}
