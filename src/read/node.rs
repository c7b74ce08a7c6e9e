//! A Node as the API server prints it.

use super::{FileKind, Reader};
use crate::claims::{Claim, Mention, NodeClaim, Role};
use crate::tree::{Field, Node};

pub fn read(reader: &mut Reader, root: &Node) {
    if let Some(block) = reader.lenient(root.at("spec.podCIDR")).into_claim() {
        reader.saw(FileKind::CommandOutput);
        reader.claims.node_blocks.push(block);
    }
    let (Some(name), true) =
        (reader.lenient(root.at("metadata.name")).into_claim(), root.at("status.nodeInfo").is_present())
    else {
        return;
    };
    reader.saw(FileKind::CommandOutput);
    let (labels, system) = (root.at("metadata.labels"), root.at("status.nodeInfo"));
    let internal = root
        .at("status.addresses")
        .items()
        .filter(|address| address.get("type").text() == Some("InternalIP"));
    let is_control_plane = ["control-plane", "master"]
        .iter()
        .any(|role| labels.get(&format!("node-role.kubernetes.io/{role}")).is_present());
    let node = NodeClaim {
        addresses: internal
            .filter_map(|address| reader.lenient(address.get("address")).into_claim())
            .collect(),
        role: Some(name.with(if is_control_plane { Role::ControlPlane } else { Role::Worker })),
        os: reader.keyword(system.get("operatingSystem"), |os| os.parse().ok()).into_claim(),
        build: windows_build(reader, labels),
        kubelet: reader.lenient(system.get("kubeletVersion")).into_claim(),
        runtime: reader.lenient(system.get("containerRuntimeVersion")).into_claim(),
        has_taints: root.at("spec.taints").is_present(),
        name: Some(name.clone()),
        ..NodeClaim::new(name.origin.span, Mention::Listing)
    };
    reader.claims.nodes.push(node);
}

/// The build in a map of labels.
pub fn windows_build(reader: &Reader, labels: Field) -> Option<Claim<u32>> {
    let label = labels.get("node.kubernetes.io/windows-build");
    reader.keyword(label, |build| build.rsplit('.').next()?.parse().ok()).into_claim()
}
