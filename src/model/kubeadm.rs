//! The cluster's kubeadm configurations, and which of them decides.

use super::Model;
use crate::claims::{Claim, Claims, ClusterConfig, Form, Secret, Setting};
use crate::values::{DnsName, Endpoint, Release, Version};

pub fn configs<'a>(files: &[&'a Claims]) -> Vec<&'a ClusterConfig> {
    let mut configs: Vec<&ClusterConfig> = files.iter().flat_map(|claims| &claims.clusters).collect();
    configs.sort_by_key(|config| config.form);
    configs
}

pub fn version(model: &Model) -> Option<Claim<Version>> {
    let listed = || model.nodes().control_plane().find_map(|node| node.kubelet.clone());
    let configured = model.settle(|config| config.version.clone()).into_claim();
    configured.or_else(listed).or_else(|| model.printed_versions().next().cloned())
}

pub fn domain(model: &Model) -> Option<Claim<DnsName>> {
    model.settle(|config| config.domain.clone()).or_default(DnsName::cluster_local(), "kubeadm")
}

impl<'a> Model<'a> {
    /// The configurations that define the cluster, as opposed to one etcd host.
    pub fn definitions(&self) -> impl Iterator<Item = &'a ClusterConfig> + Clone {
        self.configs.iter().copied().filter(|config| config.form != Form::EtcdHost)
    }

    pub fn config(&self) -> Option<&'a ClusterConfig> {
        self.definitions().next()
    }

    /// The configuration that a spec gives, which leaves nothing out of view.
    pub fn spec(&self) -> Option<&'a ClusterConfig> {
        self.config().filter(|config| config.form == Form::Spec)
    }

    /// The first definition's setting. It is not known if other branches of the same script may differ.
    pub(super) fn settle<T: PartialEq>(&self, get: impl Fn(&ClusterConfig) -> Setting<T>) -> Setting<T> {
        let Some(first) = self.config() else { return Setting::Unknown };
        let branches = self.definitions().filter(|other| other.at.file == first.at.file).map(&get);
        if let Some(lost) = branches.clone().find(|branch| matches!(branch, Setting::Unresolved(_))) {
            return lost;
        }
        let setting = get(first);
        let agrees = |branch: Setting<T>| {
            branch.value() == setting.value() && branch.omitted().is_some() == setting.omitted().is_some()
        };
        if branches.into_iter().all(agrees) { setting } else { Setting::Unknown }
    }

    pub fn release(&self) -> Option<Release> {
        self.version.as_ref().map(|version| version.value.release)
    }

    /// The API server's version, as commands printed it.
    pub(super) fn printed_versions(&self) -> impl Iterator<Item = &'a Claim<Version>> {
        self.all(|claims| &claims.versions)
    }

    /// The version that the control plane runs, which may have moved on from the file that first made it.
    pub fn running_version(&self) -> Option<&Claim<Version>> {
        let kubelets = self.nodes().control_plane().filter_map(|node| node.kubelet.as_ref());
        let observed = self.printed_versions().chain(kubelets);
        observed.max_by_key(|version| version.value).or(self.version.as_ref())
    }

    /// The `controlPlaneEndpoint` of each definition that has one.
    pub fn endpoints(&self) -> impl Iterator<Item = &'a Claim<Endpoint>> + Clone {
        self.definitions().filter_map(|config| config.endpoint.claim())
    }

    /// The endpoints that are names, not addresses.
    pub fn endpoint_names(&self) -> impl Iterator<Item = Claim<DnsName>> {
        self.endpoints().filter_map(|endpoint| Some(endpoint.with(endpoint.value.host.name()?.clone())))
    }

    /// The places where a secret of one kind is written out.
    pub fn secrets(&self, kind: Secret) -> impl Iterator<Item = &'a Claim<Secret>> {
        self.all(|claims| &claims.secrets).filter(move |secret| secret.value == kind)
    }
}
