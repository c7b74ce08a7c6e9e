use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/connected-overlap",
    severity: Severity::Error,
    summary: "Two clusters that are declared connected use the same addresses.",
    symptom: "Packets for the other cluster stay in this one, and time out or reach the wrong pod.",
    explanation: "Clusters may reuse each other's ranges unless `connected` in .kubeplumb.yaml names them \
        together. Then each one's pod and service ranges must avoid the other's ranges and nodes. Two \
        service ranges that overlap are a warning, because Cilium's Cluster Mesh does not route them.",
    evidence: Evidence::Read("the prerequisites of Cilium's Cluster Mesh and of Submariner"),
    example: Example {
        files: &[
            file(".kubeplumb.yaml", "connected: [[lab, edge]]"),
            spec("network: {pods: 10.244.0.0/16}"),
            file(
                "edge/kubeadm.yaml",
                "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterName: edge\n\
                 networking: {podSubnet: 10.244.0.0/17, serviceSubnet: 10.112.0.0/16}",
            ),
        ],
        wrong: "10.244.0.0/17",
        right: "10.245.0.0/16",
    },
    check: Check::Model(check),
};

/// Moving the range mends its clashes with any further clusters too.
const MOST_PEERS: usize = 10;

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    if model.connections().next().is_none() {
        return Ok(());
    }
    for own in &model.ranges()? {
        let clashing = model.connections().flat_map(|connection| connection.clashes(own.range.value));
        for peer in clashing.unique_by(|peer| (&peer.cluster.value, peer.used_for)).take(MOST_PEERS) {
            let theirs = format!("{} {} of {}", peer.used_for, peer.range.value, peer.cluster.value);
            let message = format!("{} {} overlaps {theirs}", own.name(), own.range.value);
            let finding = match (own.pool, peer.used_for) {
                (None, PeerUse::Services) => Finding::warning(format!(
                    "{message}, which breaks if either dials the other's Services by their cluster IPs"
                )),
                _ => Finding::error(message),
            };
            found.push(
                finding
                    .label(&own.range, format!("{} {}", own.name(), own.range.value))
                    .label(&peer.range, theirs)
                    .label(&peer.cluster, "the clusters are declared connected here")
                    .help(model.advise_moving(own)),
            );
        }
    }
    Ok(())
}
