//! One cluster's facts, settled once from the claims of all its files.

mod certificates;
mod devices;
mod host_networks;
pub mod lookup;
mod multi_homed;
mod networks;
mod nodes;
mod pools;
pub mod resolver;
mod stock;

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

pub use certificates::{ApiCertificate, Certainty};
pub use devices::is_virtual_device;
pub use pools::{Allocator, Pool, node_mask};

use crate::claims::{
    Claim, Claims, ClusterConfig, CniConf, ComponentSetting, Form, Mention, Network, NodeClaim, Os,
    ProxyMode, Role, Service, Setting, SettingName, Transport,
};
use crate::finding::Origin;
use crate::releases::cni::CniKind;
use crate::values::{DnsName, FromText, HasFamily, Net, Ranges, Release, Version, free_range};

/// A fact without which a rule cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum MissingFact {
    #[strum(to_string = "the Kubernetes version")]
    Version,
    #[strum(to_string = "the pod range")]
    PodRange,
    #[strum(to_string = "the service range")]
    ServiceRange,
    #[strum(to_string = "the cluster domain")]
    Domain,
    #[strum(to_string = "a kubeadm configuration")]
    Kubeadm,
    #[strum(to_string = "the CNI's settings")]
    Cni,
    #[strum(to_string = "node addresses")]
    Nodes,
    #[strum(to_string = "the hosts' networks")]
    Networks,
    #[strum(to_string = "the hosts' resolver settings")]
    Resolver,
}

pub struct Model<'a> {
    files: Vec<&'a Claims>,
    services_by_name: HashMap<&'a str, Vec<&'a Service>>,
    /// The namespaces that workloads name.
    namespaces: HashSet<&'a str>,
    /// Every kubeadm configuration, the most authoritative first.
    pub configs: Vec<&'a ClusterConfig>,
    pub version: Option<Claim<Version>>,
    /// The range from which kubeadm gives nodes their blocks.
    pub pods: Setting<Ranges>,
    pub services: Option<Claim<Ranges>>,
    pub domain: Option<Claim<DnsName>>,
    /// Each node once, with all that is said about it.
    pub nodes: Vec<NodeClaim>,
    /// A place that shows that the cluster has a Windows node.
    pub windows: Option<Origin>,
    /// The ranges from which pods really get their addresses.
    pub pools: Vec<Pool>,
    /// Real networks, without the cluster's own footprint.
    pub networks: Vec<Network>,
}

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

impl<'a> Model<'a> {
    pub fn new(mut files: Vec<&'a Claims>) -> Self {
        files.extend(stock::applied(&files));
        let mut configs: Vec<&ClusterConfig> = files.iter().flat_map(|claims| &claims.clusters).collect();
        if configs.is_empty() {
            // Only a command shows that such a file is used as it is, and not joined to another first.
            let given: HashSet<_> = files.iter().flat_map(|claims| &claims.init_files).collect();
            let implied = files.iter().flat_map(|claims| &claims.implied_clusters);
            configs.extend(
                implied.filter(|(name, _)| given.contains(name)).map(|(_, config)| config).exactly_one().ok(),
            );
        }
        configs.sort_by_key(|config| config.form);
        let nodes = nodes::merge(files.iter().flat_map(|claims| &claims.nodes));
        let services_by_name = files
            .iter()
            .flat_map(|claims| &claims.services)
            .into_group_map_by(|service| service.name.as_str());
        let workloads = files.iter().flat_map(|claims| &claims.workloads);
        let mut model = Self {
            namespaces: workloads.filter_map(|workload| workload.namespace.as_deref()).collect(),
            files,
            services_by_name,
            configs,
            version: None,
            pods: Setting::Unknown,
            services: None,
            domain: None,
            nodes,
            windows: None,
            pools: Vec::new(),
            networks: Vec::new(),
        };
        let listed = model
            .nodes
            .iter()
            .filter(|node| node.is(Role::ControlPlane))
            .find_map(|node| node.kubelet.clone());
        model.version = model
            .settle(|config| config.version.clone())
            .into_claim()
            .or(listed)
            .or_else(|| model.all(|claims| &claims.versions).next().cloned());

        // A control plane that runs has the last word where kubeadm's file is silent.
        let or_running = |stated: Setting<Ranges>, echoes: &[&ComponentSetting<Ranges>], setting| match echoes
            .iter()
            .find(|echo| echo.setting == setting)
        {
            Some(running) if stated.claim().is_none() => Setting::Set(running.claim.clone()),
            _ => stated,
        };
        let pod_range_settings = model.all(|claims| &claims.pod_range_settings).collect_vec();
        let service_range_settings = model.all(|claims| &claims.service_range_settings).collect_vec();
        model.pods =
            or_running(model.settle(ClusterConfig::pods), &pod_range_settings, SettingName::ControllerRange);
        let services = or_running(
            model.settle(ClusterConfig::services),
            &service_range_settings,
            SettingName::ApiServerRange,
        );
        let stated_elsewhere = service_range_settings.first().filter(|_| model.config().is_none());
        model.services = (services.or_default(default_services(), "kubeadm"))
            .or(stated_elsewhere.map(|echo| echo.claim.clone()));
        model.domain =
            model.settle(|config| config.domain.clone()).or_default(DnsName::cluster_local(), "kubeadm");
        model.windows = model.find_windows();
        model.pools = pools::settle(&model);
        model.networks = networks::settle(&model);
        model
    }

    /// One kind of claim, from every file.
    pub fn all<T: 'a>(&self, pick: fn(&Claims) -> &Vec<T>) -> impl Iterator<Item = &'a T> + Clone {
        self.files.iter().flat_map(move |claims| pick(claims))
    }

    /// The configurations that define the cluster, as opposed to one etcd host.
    pub fn definitions(&self) -> impl Iterator<Item = &'a ClusterConfig> + Clone {
        self.configs.iter().copied().filter(|config| config.form != Form::EtcdHost)
    }

    pub fn config(&self) -> Option<&'a ClusterConfig> {
        self.definitions().next()
    }

    /// The first definition's setting. It is unknown if other branches of the same script differ.
    fn settle<T: PartialEq>(&self, get: impl Fn(&ClusterConfig) -> Setting<T>) -> Setting<T> {
        let Some(first) = self.config() else { return Setting::Unknown };
        let setting = get(first);
        let mut branches = self.definitions().filter(|other| other.at.file == first.at.file);
        if branches.all(|other| get(other).value() == setting.value()) { setting } else { Setting::Unknown }
    }

    fn find_windows(&self) -> Option<Origin> {
        (self.nodes.iter().find_map(|node| Some(node.windows()?.origin)))
            .or_else(|| self.all(|claims| &claims.windows_signs).next().copied())
            .or_else(|| {
                self.all(|claims| &claims.cni_confs)
                    .find_map(|conf| Some(conf.windows.as_ref()?.plugin.origin))
            })
    }

    pub fn services_named(&self, name: &str) -> impl Iterator<Item = &'a Service> {
        self.services_by_name.get(name).into_iter().flatten().copied()
    }

    pub fn release(&self) -> Option<Release> {
        self.version.as_ref().map(|version| version.value.release)
    }

    /// The CNIs that the files set up, each with a place that shows it.
    pub fn cnis(&self) -> impl Iterator<Item = (CniKind, Origin)> {
        let calico = self.all(|claims| &claims.calico_installs).map(|install| install.at.into());
        let pools = self.all(|claims| &claims.calico_pools).filter_map(|pool| pool.range.place());
        [
            (CniKind::Flannel, self.all(|claims| &claims.flannel_nets).next().map(|net| net.at.into())),
            (CniKind::Calico, calico.chain(pools).next()),
            (CniKind::Cilium, self.all(|claims| &claims.ciliums).next().map(|cilium| cilium.at.into())),
        ]
        .into_iter()
        .filter_map(|(kind, place)| Some((kind, place?)))
    }

    pub fn cni_release(&self, kind: CniKind) -> Option<Release> {
        self.all(|claims| &claims.cni_releases)
            .find(|claim| claim.value.kind == kind)
            .map(|claim| claim.value.version.release)
    }

    /// How each CNI carries traffic between Linux nodes.
    pub fn transports(&self) -> impl Iterator<Item = (CniKind, &'a Claim<Transport>)> {
        let has_linux_net = self.all(|claims| &claims.flannel_nets).any(|net| !net.is_for_windows);
        let nets =
            self.all(|claims| &claims.flannel_nets).filter(move |net| !(has_linux_net && net.is_for_windows));
        (nets.map(|net| (CniKind::Flannel, &net.backend)))
            .chain(self.calico_pools().map(|pool| (CniKind::Calico, &pool.transport)))
            .chain(self.all(|claims| &claims.ciliums).map(|cilium| (CniKind::Cilium, &cilium.transport)))
            .filter_map(|(kind, transport)| Some((kind, transport.as_ref()?)))
    }

    /// The echoes of one kind that take effect. The kubelet's flags beat its file.
    pub fn echoes<T>(
        &self,
        pick: fn(&Claims) -> &Vec<ComponentSetting<T>>,
    ) -> impl Iterator<Item = &'a ComponentSetting<T>> + Clone
    where
        T: 'a,
    {
        let given: HashSet<SettingName> = self.all(pick).map(|echo| echo.setting).collect();
        self.all(pick).filter(move |echo| echo.setting.beaten_by().is_none_or(|flag| !given.contains(&flag)))
    }

    /// Where kube-proxy is switched off, if it is.
    pub fn without_kube_proxy(&self) -> Option<Origin> {
        self.all(|claims| &claims.proxy_modes).find(|mode| mode.value == ProxyMode::None).map(Origin::from)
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

    /// The address of the cluster's DNS Service, placed at the service range.
    pub fn dns_address(&self) -> Option<Claim<IpAddr>> {
        let services = self.services.as_ref()?;
        Some(services.with(services.value.first().nth(10)?))
    }

    /// The nodes that take a pod block. Scripts that could be for one machine count once.
    pub fn node_count(&self) -> u128 {
        let members = self.nodes.iter().filter(|node| !node.is(Role::Etcd));
        let (named, nameless): (Vec<_>, Vec<_>) =
            members.partition(|node| node.name.is_some() || node.all_addresses().next().is_some());
        let has = |mention| self.all(|claims| &claims.nodes).any(|node| node.mention == mention);
        let at_least = usize::from(has(Mention::Init))
            + usize::from(nameless.iter().any(|node| node.mention == Mention::Join));
        named.len().max(at_least) as u128
    }

    /// Help that names a range of the same size that clashes with nothing known.
    pub fn advise_moving(&self, range: &ClusterRange) -> String {
        let family = range.range.value.family();
        let own = self.ranges().unwrap_or_default().into_iter().map(|other| other.range.value);
        let nodes = self.nodes.iter().flat_map(NodeClaim::all_addresses).map(|address| address.value.into());
        let peers = self.all(|claims| &claims.peers).map(|peer| peer.range.value);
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

    /// The CNI confs of each folder, in the order in which a runtime tries them.
    pub fn conf_folders(&self) -> Vec<Vec<&'a CniConf>> {
        let installed = self.all(|claims| &claims.cni_confs).filter(|conf| conf.installed_name().is_some());
        let folder = |conf: &&'a CniConf| conf.path.as_deref().and_then(|path| path.parent());
        let sorted = installed.sorted_by_key(|conf| (folder(conf), conf.installed_name()));
        sorted.chunk_by(folder).into_iter().map(|(_, confs)| confs.collect()).collect()
    }

    /// The limit on pods for nodes of one OS, where a file sets it.
    pub fn max_pods(&self, os: Os) -> Option<&'a Claim<u32>> {
        let set_for = |is_windows| {
            let kubelets = self
                .all(|claims| &claims.kubelets)
                .filter(move |kubelet| kubelet.is_for_windows == is_windows);
            kubelets.filter_map(|kubelet| kubelet.max_pods.as_ref()).max_by_key(|pods| pods.value)
        };
        set_for(os == Os::Windows).or_else(|| set_for(false))
    }
}

pub fn default_services() -> Ranges {
    Ranges::from_text("10.96.0.0/12").expect("a range")
}
