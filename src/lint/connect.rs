//! Tells each cluster the ranges of those that the settings connect it to.

use std::sync::Arc;

use itertools::Itertools;

use super::{Cluster, Project};
use crate::claims::{Claim, Connection, Mesh, NodeClaim, PeerRange, PeerUse};
use crate::finding::Finding;
use crate::rules::UNUSED_SUPPRESSION;
use crate::settings::Paths;

/// Gives a finding for each name in the settings that no cluster answers to.
pub fn connect(clusters: &mut [Cluster], project: &Project) -> Vec<Finding> {
    let mut unknown = Vec::new();
    let names = clusters.iter().enumerate().filter_map(|(index, own)| Some((own.name()?.to_owned(), index)));
    let by_name = names.into_group_map();
    for (file, settings) in project.settings.iter().map(|file| (file, &file.settings)) {
        let reach = Paths::below(&settings.folder);
        let mut named = |clusters: &[Cluster], name: &Claim<String>| {
            let namesakes = by_name.get(&name.value).into_iter().flatten().copied();
            let found =
                namesakes.filter(|index| reach.hold(&clusters[*index].readings[0].source.path)).collect_vec();
            if found.is_empty() && !file.is_named {
                let finding = Finding::warning(format!(
                    "no files were found for the cluster `{}`",
                    name.value
                ))
                .label(name, "matches nothing")
                .help(
                    "a cluster goes by its entry under `clusters`, its spec's name or kubeadm's clusterName",
                );
                unknown.push(UNUSED_SUPPRESSION.signed(finding));
            }
            found
        };
        settings.groups.iter().for_each(|group| drop(named(clusters, &group.name)));
        for names in &settings.connections {
            let members = names
                .iter()
                .flat_map(|name| named(clusters, name).into_iter().map(move |index| (index, name)));
            let members: Vec<_> = members.unique_by(|(index, _)| *index).collect();
            let mesh =
                Arc::new(Mesh::new(members.iter().map(|(index, name)| ranges_of(&clusters[*index], name))));
            for (member, (index, _)) in members.into_iter().enumerate() {
                clusters[index].notes.connections.push(Connection { mesh: mesh.clone(), member });
            }
        }
    }
    unknown
}

fn ranges_of(cluster: &Cluster, name: &Claim<String>) -> Vec<PeerRange> {
    cluster.with_model(|model| {
        let own = model
            .ranges()
            .unwrap_or_default()
            .into_iter()
            .map(|own| (own.range, if own.pool.is_some() { PeerUse::Pods } else { PeerUse::Services }));
        let sites = model.segments().map(|network| network.range.clone());
        let nodes = model
            .nodes
            .iter()
            .flat_map(NodeClaim::all_addresses)
            .map(|address| address.with(address.value.into()));
        own.chain(sites.chain(nodes).map(|range| (range, PeerUse::Nodes)))
            .map(|(range, used_for)| PeerRange { cluster: name.clone(), range, used_for })
            .collect()
    })
}
