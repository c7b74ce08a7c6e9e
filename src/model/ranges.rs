//! The cluster's pod and service ranges, and the components that repeat them.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{MissingFact, Model, Pool};
use crate::claims::{AddressSpan, Claim, ClusterConfig, ComponentSetting, Connection, Setting, SettingName};
use crate::values::{FromText, HasFamily, Net, Ranges, free_range};

/// One of the cluster's own ranges.
pub struct ClusterRange<'a> {
    pub range: Claim<IpNet>,
    /// `None` for a service range.
    pub pool: Option<&'a Pool>,
}

impl ClusterRange<'_> {
    pub fn name(&self) -> &'static str {
        self.pool.map_or("the service range", |pool| pool.allocator.range_name())
    }
}

pub fn default_services() -> Ranges {
    Ranges::from_text("10.96.0.0/12").expect("a range")
}

pub fn pods(model: &Model) -> Setting<Ranges> {
    or_running(model.settle(ClusterConfig::pods), model.pod_range_settings(), SettingName::ControllerRange)
}

pub fn services(model: &Model) -> Option<Claim<Ranges>> {
    let stated = model.settle(ClusterConfig::services);
    let services = or_running(stated, model.service_range_settings(), SettingName::ApiServerRange);
    let stated_elsewhere = model.service_range_settings().next().filter(|_| model.config().is_none());
    services.or_default(default_services(), "kubeadm").or(stated_elsewhere.map(|given| given.claim.clone()))
}

/// A control plane that runs has the last word where kubeadm's file is silent.
fn or_running<'a>(
    stated: Setting<Ranges>,
    mut settings: impl Iterator<Item = &'a ComponentSetting<Ranges>>,
    flag: SettingName,
) -> Setting<Ranges> {
    match settings.find(|given| given.setting == flag) {
        Some(running) if stated.claim().is_none() => Setting::Set(running.claim.clone()),
        _ => stated,
    }
}

impl<'a> Model<'a> {
    /// The service range, or the stock one where no file gives it.
    pub fn likely_services(&self) -> Ranges {
        self.services.as_ref().map_or_else(default_services, |services| services.value.clone())
    }

    /// The address of the Service `kubernetes`, placed at the service range.
    pub fn api_service_address(&self) -> Option<Claim<IpAddr>> {
        let services = self.services.as_ref()?;
        Some(services.with(services.value.first().nth(1)?))
    }

    /// Every pod and service range.
    pub fn ranges(&self) -> Result<Vec<ClusterRange<'_>>, MissingFact> {
        let pools =
            self.pools.iter().map(|pool| ClusterRange { range: pool.range.clone(), pool: Some(pool) });
        let services = self.services.iter().flat_map(|all| {
            all.value.iter().map(|range| ClusterRange { range: all.with(range), pool: None })
        });
        Some(pools.chain(services).collect::<Vec<_>>())
            .filter(|ranges| !ranges.is_empty())
            .ok_or(MissingFact::PodRange)
    }

    /// The ranges from which pods get their addresses, each with its pool.
    pub fn pod_ranges(&self) -> Result<Vec<(ClusterRange<'_>, &Pool)>, MissingFact> {
        self.pools.first().ok_or(MissingFact::PodRange)?;
        let ranges = self
            .pools
            .iter()
            .map(|pool| (ClusterRange { range: pool.range.clone(), pool: Some(pool) }, pool));
        Ok(ranges.collect())
    }

    /// kubeadm's pod ranges where the CNI has other pools. The controller manager and kube-proxy still use them.
    pub fn pod_subnets_beside_pools(&self) -> impl Iterator<Item = Claim<IpNet>> {
        let ranges =
            self.pods.claim().into_iter().flat_map(|pods| pods.value.iter().map(|range| pods.with(range)));
        ranges.filter(|range| self.pools.iter().all(|pool| pool.range.value.trunc() != range.value.trunc()))
    }

    /// What kube-proxy, scripts and the like take for the pod range.
    pub fn pod_range_settings(&self) -> impl Iterator<Item = &'a ComponentSetting<Ranges>> {
        self.all(|claims| &claims.pod_range_settings)
    }

    /// What they take for the service range.
    pub fn service_range_settings(&self) -> impl Iterator<Item = &'a ComponentSetting<Ranges>> {
        self.all(|claims| &claims.service_range_settings)
    }

    /// The lists of clusters that this one is declared connected to.
    pub fn connections(&self) -> impl Iterator<Item = &'a Connection> {
        self.all(|claims| &claims.connections)
    }

    pub fn load_balancer_pools(&self) -> impl Iterator<Item = &'a Claim<AddressSpan>> {
        self.all(|claims| &claims.balancer_pools)
    }

    /// Help that names a range of the same size that clashes with nothing known.
    pub fn advise_moving(&self, range: &ClusterRange) -> String {
        let family = range.range.value.family();
        let own = self.ranges().unwrap_or_default().into_iter().map(|other| other.range.value);
        let nodes = self.nodes().addresses().map(|(_, address)| address.value.into());
        let peers = self.connections().flat_map(|connection| connection.mesh.taken.iter().copied());
        let taken: Vec<IpNet> = own
            .chain(nodes)
            .chain(peers)
            // Pods get the stock range of most CNIs wherever they are given none.
            .chain(free_range(family, family.pick(16, 48), &[]).filter(|_| range.pool.is_none()))
            .chain(self.networks.iter().map(|network| network.range.value))
            .collect();
        let prefix = range.range.value.prefix_len().max(family.pick(16, 48));
        match free_range(family, prefix, &taken) {
            Some(free) => format!("move {} to a free one, such as {free}", range.name()),
            None => format!("move {} to one that your network does not use", range.name()),
        }
    }
}
