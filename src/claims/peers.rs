//! The ranges of other clusters that this one is declared connected to.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use ipnet::IpNet;

use super::Claim;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum PeerUse {
    #[strum(to_string = "the pod range")]
    Pods,
    #[strum(to_string = "the service range")]
    Services,
    #[strum(to_string = "the node network")]
    Nodes,
}

#[derive(Clone)]
pub struct PeerRange {
    /// The other cluster's name, placed where the two are declared connected.
    pub cluster: Claim<String>,
    pub range: Claim<IpNet>,
    pub used_for: PeerUse,
}

/// The ranges of all the clusters of one `connected` list, each with its cluster's position in that list.
pub struct Mesh {
    by_network: BTreeMap<IpNet, Vec<(usize, PeerRange)>>,
    /// All that they cover, in the fewest ranges.
    pub taken: Vec<IpNet>,
    /// Two meshes of the same ranges in the same places share it.
    pub fingerprint: u64,
}

/// One cluster's membership of a mesh.
#[derive(Clone)]
pub struct Connection {
    pub mesh: Arc<Mesh>,
    pub member: usize,
}

impl Mesh {
    pub fn new(members: impl IntoIterator<Item = Vec<PeerRange>>) -> Self {
        let (mut by_network, mut hasher) = (BTreeMap::<_, Vec<_>>::new(), DefaultHasher::new());
        for (member, ranges) in members.into_iter().enumerate() {
            for peer in ranges {
                let PeerRange { cluster, range, used_for } = &peer;
                (member, &cluster.value, cluster.origin, range.value, range.origin, used_for)
                    .hash(&mut hasher);
                by_network.entry(range.value.trunc()).or_default().push((member, peer));
            }
        }
        let taken = IpNet::aggregate(&by_network.keys().copied().collect());
        Self { by_network, taken, fingerprint: hasher.finish() }
    }
}

impl Connection {
    /// What this member reports as clashing with a range of its own. Two ranges that overlap are one mistake,
    /// which the cluster named later reports.
    pub fn clashes(&self, own: IpNet) -> impl Iterator<Item = &PeerRange> {
        let (all, own) = (&self.mesh.by_network, own.trunc());
        let wider =
            std::iter::successors(own.supernet(), IpNet::supernet).filter_map(|range| all.get(&range));
        let within =
            all.range(own..).take_while(move |(range, _)| own.contains(*range)).map(|(_, peers)| peers);
        let counts = |(member, peer): &&(usize, PeerRange)| {
            *member < self.member || (*member > self.member && peer.used_for == PeerUse::Nodes)
        };
        wider.chain(within).flatten().filter(counts).map(|(_, peer)| peer)
    }
}
