//! Which CNIs the cluster has, and how they carry traffic.

use super::Model;
use crate::claims::{CalicoFeature, Claim, CniVersion, Mtu, Transport};
use crate::finding::Origin;
use crate::releases::cni::CniKind;
use crate::values::{Family, HasFamily, Release};

impl Model<'_> {
    /// The CNIs that the files set up, each with a place that shows it.
    pub fn cnis(&self) -> impl Iterator<Item = (CniKind, Origin)> {
        let places = [
            (CniKind::Flannel, self.flannel().place()),
            (CniKind::Calico, self.calico().place()),
            (CniKind::Cilium, self.cilium().place()),
        ];
        places.into_iter().filter_map(|(kind, place)| Some((kind, place?)))
    }

    pub fn has_cni(&self) -> bool {
        self.cnis().next().is_some()
    }

    pub fn cni_versions(&self) -> impl Iterator<Item = &Claim<CniVersion>> {
        self.all(|claims| &claims.cni_releases)
    }

    pub fn cni_release(&self, kind: CniKind) -> Option<Release> {
        self.cni_versions().find(|claim| claim.value.kind == kind).map(|claim| claim.value.version.release)
    }

    /// How each CNI carries traffic between Linux nodes.
    pub fn transports(&self) -> impl Iterator<Item = (CniKind, &Claim<Transport>)> {
        (self.flannel().cluster_configs().map(|net| (CniKind::Flannel, &net.backend)))
            .chain(self.calico().pools().map(|pool| (CniKind::Calico, &pool.transport)))
            .chain(self.cilium().installs().map(|cilium| (CniKind::Cilium, &cilium.transport)))
            .filter_map(|(kind, transport)| Some((kind, transport.as_ref()?)))
    }

    pub fn transports_of(&self, cni: CniKind) -> impl Iterator<Item = &Claim<Transport>> {
        self.transports().filter(move |(kind, _)| *kind == cni).map(|(_, transport)| transport)
    }

    /// Where the pod network is made a plain VXLAN overlay.
    pub fn vxlan_overlay(&self) -> Option<&Claim<Transport>> {
        self.transports()
            .map(|(_, transport)| transport)
            .find(|transport| transport.value == Transport::Vxlan)
    }

    /// The MTUs that the CNIs are given.
    pub fn cni_mtus(&self) -> impl Iterator<Item = &Mtu> {
        self.all(|claims| &claims.mtus)
    }

    /// The most bytes that a CNI's tunnels add to a packet.
    pub fn tunnel_overhead(&self, cni: CniKind) -> u32 {
        let mut transports: Vec<Transport> =
            self.transports_of(cni).map(|transport| transport.value).collect();
        if cni == CniKind::Calico {
            let calico = self.calico();
            let is_vxlan = calico.pools().next().is_none() && calico.has(CalicoFeature::VxlanBackend);
            transports.extend(is_vxlan.then_some(Transport::Vxlan));
            transports.extend(calico.has(CalicoFeature::WireGuard).then_some(Transport::WireGuard));
        }
        let underlay = if self.has_only_ipv6_pods() { Family::V6 } else { Family::V4 };
        transports.iter().map(|transport| transport.overhead(underlay)).max().unwrap_or(0)
    }

    pub fn has_pods_of(&self, family: Family) -> bool {
        self.pools.iter().any(|pool| pool.range.value.family() == family)
    }

    pub fn has_only_ipv6_pods(&self) -> bool {
        self.has_pods_of(Family::V6) && !self.has_pods_of(Family::V4)
    }

    /// The CNI that takes each node's `podCIDR` for its pods, and the place that makes it do so.
    pub fn node_block_user(&self) -> Option<(CniKind, Origin)> {
        let flannel = self.flannel().configs().next().map(|net| net.network.place().unwrap_or(net.at.into()));
        let cilium = || self.cilium().on_node_blocks().next().map(|(_, ipam)| (CniKind::Cilium, ipam));
        let calico = || self.calico().host_local().map(|install| (CniKind::Calico, install.at.into()));
        flannel.map(|place| (CniKind::Flannel, place)).or_else(cilium).or_else(calico)
    }
}
