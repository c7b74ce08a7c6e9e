//! The main facts of a cluster, for the summary at the end of a run.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Allocator, Model, default_services};
use crate::claims::{Claim, ClusterConfig, Setting, SettingName};
use crate::releases::cni::CniKind;
use crate::source::Span;
use crate::values::Ranges;

const NOT_SET: &str = "no file sets it";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum FactName {
    Pods,
    Services,
    Nodes,
    Cni,
    Version,
    Endpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum FactState {
    Known,
    Default,
    Unknown,
    Conflict,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub name: FactName,
    pub state: FactState,
    pub values: Vec<String>,
    /// Where the values are written. For an unknown fact, where it is set from something that was not followed.
    pub places: Vec<Span>,
    /// Why it is unknown, unless `places` shows where it was lost.
    pub why: Option<Cow<'static, str>>,
}

impl Fact {
    /// `None` without any value.
    fn new(name: FactName, claims: Vec<Claim<String>>, is_conflict: bool) -> Option<Self> {
        claims.first()?;
        let written = claims.iter().filter(|claim| !claim.is_default());
        let places: Vec<Span> = written.map(|claim| claim.origin.span).unique().collect();
        let state = match (is_conflict, places.is_empty()) {
            (true, _) => FactState::Conflict,
            (false, true) => FactState::Default,
            (false, false) => FactState::Known,
        };
        let values = claims.into_iter().map(|claim| claim.value).unique().collect();
        Some(Self { name, state, values, places, why: None })
    }

    fn unknown(
        name: FactName,
        lost: impl IntoIterator<Item = Span>,
        why: impl Into<Cow<'static, str>>,
    ) -> Self {
        let places: Vec<Span> = lost.into_iter().unique().collect();
        Self {
            name,
            state: FactState::Unknown,
            values: Vec::new(),
            why: places.is_empty().then(|| why.into()),
            places,
        }
    }
}

fn unresolved<T>(setting: &Setting<T>) -> Option<Span> {
    match setting {
        Setting::Unresolved(span) => Some(*span),
        _ => None,
    }
}

fn text(claim: &Claim<impl ToString>) -> Claim<String> {
    claim.with(claim.value.to_string())
}

fn each_range(ranges: &Claim<Ranges>) -> impl Iterator<Item = Claim<String>> {
    ranges.value.iter().map(|range| ranges.with(range.to_string()))
}

impl Model<'_> {
    pub fn facts(&self) -> Vec<Fact> {
        vec![
            self.pods_fact(),
            self.services_fact(),
            self.nodes_fact(),
            self.cni_fact(),
            self.version_fact(),
            self.endpoint_fact(),
        ]
    }

    /// A fact that kubeadm's configuration would have given.
    fn unknown_setting<T: PartialEq>(
        &self,
        name: FactName,
        get: impl Fn(&ClusterConfig) -> Setting<T>,
    ) -> Fact {
        let settings = self.definitions().map(&get).collect_vec();
        let why = match self.settle(&get) {
            _ if settings.is_empty() => "no kubeadm configuration or command is in view",
            Setting::Omitted(_) => NOT_SET,
            _ if settings.iter().any(|setting| setting.claim().is_some()) => {
                "the definitions do not agree on it"
            }
            _ => "its value could not be read: a template or a cut in the text may hide the key",
        };
        Fact::unknown(name, settings.iter().filter_map(unresolved), why)
    }

    fn pods_fact(&self) -> Fact {
        let name = FactName::Pods;
        // kubeadm's range says nothing about a pool that the CNI sets for itself.
        let lost_pools = self.calico().pools().filter_map(|pool| unresolved(&pool.range)).collect_vec();
        if !lost_pools.is_empty() && self.pools.iter().all(|pool| pool.allocator == Allocator::Unseen) {
            return Fact::unknown(name, lost_pools, NOT_SET);
        }
        let mut claims = self.pools.iter().map(|pool| text(&pool.range)).collect_vec();
        let mut is_conflict = false;
        if let Some(pods) = self.pods.claim() {
            let defined = self.definitions().filter_map(|config| config.pods().into_claim());
            let others = defined.filter(|other| other.value.trunc() != pods.value.trunc()).collect_vec();
            let networks = self.flannel().networks();
            let strays = networks
                .filter(|net| !pods.value.iter().any(|range| net.value.contains(&range)))
                .collect_vec();
            is_conflict = !(others.is_empty() && strays.is_empty())
                || self.pools.iter().any(|pool| !pods.value.covers(&pool.range.value));
            claims.extend(
                each_range(pods)
                    .chain(others.iter().flat_map(each_range))
                    .chain(strays.into_iter().map(text)),
            );
        }
        Fact::new(name, claims, is_conflict).unwrap_or_else(|| {
            let of_kubeadm = self.unknown_setting(name, ClusterConfig::pods);
            let networks = self.flannel().configs().flat_map(|net| [&net.network, &net.network_v6]);
            let lost = of_kubeadm.places.into_iter().chain(networks.filter_map(unresolved));
            Fact::unknown(name, lost, of_kubeadm.why.unwrap_or(NOT_SET.into()))
        })
    }

    fn services_fact(&self) -> Fact {
        let known = self.services.as_ref().and_then(|services| {
            let defined = self
                .definitions()
                .filter_map(|config| config.services().or_default(default_services(), "kubeadm"));
            let running =
                self.service_range_settings().filter(|given| given.setting == SettingName::ApiServerRange);
            let others = defined.chain(running.map(|given| given.claim.clone()));
            let others = others.filter(|other| other.value.trunc() != services.value.trunc()).collect_vec();
            let claims = std::iter::once(services).chain(&others).flat_map(each_range).collect();
            Fact::new(FactName::Services, claims, !others.is_empty())
        });
        known.unwrap_or_else(|| self.unknown_setting(FactName::Services, ClusterConfig::services))
    }

    fn nodes_fact(&self) -> Fact {
        let addresses = self.nodes().addresses().map(|(_, address)| text(address)).collect();
        Fact::new(FactName::Nodes, addresses, self.address_drift().next().is_some()).unwrap_or_else(|| {
            let lost = self.nodes().statements().filter_map(|node| unresolved(&node.advertise));
            Fact::unknown(FactName::Nodes, lost, "no file gives a node's address")
        })
    }

    fn cni_fact(&self) -> Fact {
        let named = |kind: CniKind| {
            let name = kind.to_string().to_lowercase();
            self.cni_release(kind).map_or(name.clone(), |release| format!("{name} {release}"))
        };
        let mut claims = self.cnis().map(|(kind, place)| Claim::new(named(kind), place.span)).collect_vec();
        // Canal is Calico's policy on flannel's network.
        let is_canal = self.flannel().place().is_some() && self.calico().host_local().is_some();
        let is_conflict = claims.len() > 1 + usize::from(is_canal);
        if claims.is_empty() {
            let used = self.conf_folders().into_iter().filter_map(|confs| confs.first().copied());
            claims.extend(used.filter_map(|conf| {
                let plugin = conf.plugin.claim()?;
                Some(conf.cni().map_or_else(|| plugin.clone(), |kind| plugin.with(named(kind))))
            }));
        }
        Fact::new(FactName::Cni, claims, is_conflict).unwrap_or_else(|| {
            Fact::unknown(FactName::Cni, None, "no file shows the settings of a CNI that kubeplumb knows")
        })
    }

    fn version_fact(&self) -> Fact {
        let known = self.version.as_ref().and_then(|version| {
            let others =
                self.definitions().filter_map(|config| config.version.claim()).chain(self.running_version());
            let others = others.filter(|other| other.value.release != version.value.release).collect_vec();
            let is_conflict = !others.is_empty();
            Fact::new(
                FactName::Version,
                std::iter::once(version).chain(others).map(text).collect(),
                is_conflict,
            )
        });
        known.unwrap_or_else(|| self.unknown_setting(FactName::Version, |config| config.version.clone()))
    }

    fn endpoint_fact(&self) -> Fact {
        let is_conflict = !self.endpoints().map(|endpoint| &endpoint.value.host).all_equal();
        let mut claims = self.endpoints().map(text).collect_vec();
        // Without an endpoint, clients are sent to the first node's own address.
        if let Some(config) = self.config().filter(|_| claims.is_empty()) {
            let address = config.advertise.value().filter(|address| !address.is_unspecified());
            let omitted = config.endpoint.clone().and_then(|_| None::<String>);
            claims.extend(address.and_then(|address| omitted.or_default(address.to_string(), "kubeadm")));
        }
        Fact::new(FactName::Endpoint, claims, is_conflict).unwrap_or_else(|| {
            self.unknown_setting(FactName::Endpoint, |config| {
                config.endpoint.clone().and_then(|own| Some(own.host))
            })
        })
    }
}
