//! Workloads, Services, and the host names in ConfigMaps.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use itertools::Itertools;

use super::Model;
use crate::claims::{Claim, Claims, ConfigHost, Os, Service, Workload};

/// Indexes for name lookups, of which there is one for each name in each workload.
#[derive(Default)]
pub struct Names<'a> {
    services: HashMap<&'a str, Vec<&'a Service>>,
    /// The namespaces that workloads name.
    pub namespaces: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(files: &[&'a Claims]) -> Self {
        let services = files.iter().flat_map(|claims| &claims.services);
        let workloads = files.iter().flat_map(|claims| &claims.workloads);
        Self {
            services: services.into_group_map_by(|service| service.name.as_str()),
            namespaces: workloads.filter_map(|workload| workload.namespace.as_deref()).collect(),
        }
    }
}

impl<'a> Model<'a> {
    pub fn workloads(&self) -> impl Iterator<Item = &'a Workload> {
        self.all(|claims| &claims.workloads)
    }

    /// The workloads for Windows, each with the place that shows it.
    pub fn windows_workloads(&self) -> impl Iterator<Item = (&'a Workload, &'a Claim<Os>)> {
        self.workloads().filter_map(|workload| Some((workload, workload.windows()?)))
    }

    pub fn services_named(&self, name: &str) -> impl Iterator<Item = &'a Service> {
        self.names.services.get(name).into_iter().flatten().copied()
    }

    /// The Services that ask for a `clusterIP`, each with that address.
    pub fn fixed_services(&self) -> impl Iterator<Item = (&'a Service, &'a Claim<IpAddr>)> {
        self.all(|claims| &claims.services)
            .filter_map(|service| Some((service, service.cluster_ip.as_ref()?)))
    }

    /// The host names in ConfigMaps that fill no known workload's environment, once for each ConfigMap.
    pub fn unattached_config_hosts(&self) -> impl Iterator<Item = &'a ConfigHost> {
        let taken: HashSet<&String> =
            self.workloads().flat_map(|workload| &workload.config_maps).map(|(name, _)| name).collect();
        let others =
            self.all(|claims| &claims.config_hosts).filter(move |known| !taken.contains(&known.config_map));
        others.unique_by(|known| (&known.config_map, &known.host.value))
    }
}
