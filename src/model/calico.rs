//! Calico's installs, pools and features.

use std::collections::HashSet;

use ipnet::IpNet;

use super::Model;
use crate::claims::{CalicoFeature, CalicoForm, CalicoInstall, CalicoPool, Claim, Setting};
use crate::finding::Origin;
use crate::releases::cni::calico::STOCK_POOL;
use crate::values::Family;

#[derive(Clone, Copy)]
pub struct Calico<'a>(&'a Model<'a>);

impl Model<'_> {
    pub fn calico(&self) -> Calico<'_> {
        Calico(self)
    }
}

impl<'a> Calico<'a> {
    /// A place that shows that the cluster uses Calico.
    pub fn place(self) -> Option<Origin> {
        let pools = self.written_pools().filter_map(|pool| match pool.range {
            Setting::Unresolved(span) => Some(span.into()),
            _ => pool.range.place(),
        });
        self.installs().map(|install| install.at.into()).chain(pools).next()
    }

    fn installs(self) -> impl Iterator<Item = &'a CalicoInstall> {
        self.0.all(|claims| &claims.calico_installs)
    }

    pub fn operator_installs(self) -> impl Iterator<Item = &'a CalicoInstall> {
        self.installs().filter(|install| install.form == CalicoForm::Operator)
    }

    /// The install whose pods take addresses from their node's `podCIDR`, not from pools.
    pub fn host_local(self) -> Option<&'a CalicoInstall> {
        self.installs().find(|install| install.is_host_local)
    }

    /// Every pool that Calico is asked to make, whether or not it stays in use.
    pub fn written_pools(self) -> impl Iterator<Item = &'a CalicoPool> {
        self.0.all(|claims| &claims.calico_pools)
    }

    /// The pools in use: not one that the manifest made and an `IPPool` has since changed or disabled.
    pub fn pools(self) -> impl Iterator<Item = &'a CalicoPool> {
        let resources = self.written_pools().filter(|pool| pool.form == CalicoForm::Resource);
        let replaced: HashSet<IpNet> = (resources.filter_map(|pool| pool.range.value()))
            .chain(self.0.all(|claims| &claims.disabled_pools))
            .copied()
            .collect();
        let inherited = self.0.pods.value().and_then(|pods| pods.of(Family::V4)).unwrap_or(STOCK_POOL);
        self.written_pools().filter(move |pool| {
            pool.form != CalicoForm::Manifest || !replaced.contains(pool.range.value().unwrap_or(&inherited))
        })
    }

    /// The forms in which this range is written out as a pool, as opposed to taken from kubeadm.
    pub fn forms_of(self, range: IpNet) -> impl Iterator<Item = CalicoForm> {
        self.written_pools().filter(move |pool| pool.range.value() == Some(&range)).map(|pool| pool.form)
    }

    /// Each place that switches a feature on.
    pub fn uses(self, feature: CalicoFeature) -> impl Iterator<Item = &'a Claim<CalicoFeature>> {
        self.0.all(|claims| &claims.calico_features).filter(move |used| used.value == feature)
    }

    pub fn has(self, feature: CalicoFeature) -> bool {
        self.uses(feature).next().is_some()
    }

    /// Where BGP is switched on for the pool at this place. Of several installs, each goes with its own file.
    pub fn bgp_on_for(self, pool: Origin) -> Option<&'a Claim<bool>> {
        let is_only = self.installs().count() == 1;
        let mut switches = self.installs().filter_map(|install| install.bgp.as_ref());
        switches.find(|bgp| bgp.value && (is_only || bgp.origin.span.file == pool.span.file))
    }

    /// Where the install that makes the pool at this place switches BGP off.
    pub fn bgp_off_for(self, pool: Origin) -> Option<&'a Claim<bool>> {
        let installs = self.installs().filter(|install| !install.is_host_local);
        let mut switches = installs.filter_map(|install| install.bgp.as_ref());
        switches.find(|bgp| !bgp.value && bgp.origin.span.file == pool.span.file)
    }

    /// How each install picks a node's address.
    pub fn address_detections(self) -> impl Iterator<Item = &'a Setting<String>> {
        self.installs().map(|install| &install.address_detection)
    }

    /// Where the operator is told to run Calico on Windows nodes.
    pub fn windows_dataplane(self) -> Option<&'a Claim<String>> {
        self.installs()
            .filter_map(|install| install.windows_dataplane.claim())
            .find(|plane| plane.value == "HNS")
    }

    /// Where strict affinity is off, unless something switches it on.
    pub fn strict_affinity_off(self) -> Option<&'a Claim<bool>> {
        let mut affinities = self.0.all(|claims| &claims.calico_affinities);
        affinities.clone().next().filter(|_| affinities.all(|affinity| !affinity.value))
    }
}
