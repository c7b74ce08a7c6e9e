//! The resolver settings that the kubelet writes for a pod.

use std::path::PathBuf;

use itertools::Itertools;

use super::Model;
use crate::claims::{Claim, Os, Resolver};
use crate::releases::kubernetes::SearchLimit;
use crate::values::{DnsName, Release, Version};

pub const USUAL_FILE: &str = "/etc/resolv.conf";
pub const MOST_NAMESERVERS: usize = 3;
/// The one kubelet that hands a host's `search .` on to pods.
pub const PASSES_LONE_DOT: Version = Version::new(1, 25, 0);

/// A pod's search list.
pub struct SearchList {
    pub domains: Vec<String>,
    /// The host's domains that the kubelet cuts off.
    pub dropped: Vec<Claim<String>>,
}

impl SearchList {
    pub fn new(namespace: &str, domain: &DnsName, host: &[Claim<String>], limit: SearchLimit) -> Self {
        let mut domains =
            vec![format!("{namespace}.svc.{domain}"), format!("svc.{domain}"), domain.to_string()];
        let mut dropped = Vec::new();
        let host = host.iter().map(|entry| entry.with(entry.value.trim_end_matches('.').to_owned()));
        let mut length = domains.join(" ").len();
        for entry in host.filter(|entry| !entry.value.is_empty()).unique_by(|entry| entry.value.clone()) {
            if domains[..3].contains(&entry.value) {
                continue;
            }
            length += 1 + entry.value.len();
            if domains.len() < limit.domains && length <= limit.characters {
                domains.push(entry.value)
            } else {
                dropped.push(entry)
            }
        }
        Self { domains, dropped }
    }
}

impl Model<'_> {
    /// The kubelet's limit. Without a version, the newer and wider one.
    pub fn search_limit(&self) -> SearchLimit {
        let is_expanded = self.all(|claims| &claims.kubelets).any(|kubelet| kubelet.expands_search_list);
        // An API version that no later kubeadm reads dates the cluster well enough.
        let by_api = || Some(Release(1, *self.config()?.api.as_ref()?.value.read_by().end()));
        self.release()
            .or_else(by_api)
            .filter(|_| !is_expanded)
            .map_or(SearchLimit::EXPANDED, SearchLimit::for_release)
    }

    /// The cluster domain, or the usual one where no file gives it.
    pub fn likely_domain(&self) -> DnsName {
        self.domain.as_ref().map_or_else(DnsName::cluster_local, |domain| domain.value.clone())
    }

    /// The search list of a pod on a host with this resolver file.
    pub fn search_list(&self, namespace: &str, host: &Resolver) -> SearchList {
        SearchList::new(namespace, &self.likely_domain(), &host.search, self.search_limit())
    }

    /// The files that Linux kubelets are told to read.
    pub fn resolver_paths(&self) -> impl Iterator<Item = &Claim<String>> + Clone {
        self.kubelets(Os::Linux).filter_map(|kubelet| kubelet.resolv_conf.claim())
    }

    /// Whether a kubelet is told to read this very file in place of the usual one.
    pub fn is_chosen(&self, resolver: &Resolver) -> bool {
        self.resolver_paths().filter(|path| path.value != USUAL_FILE).any(|path| {
            // The usual name says nothing without its folder.
            let parts = path.value.rsplit('/').take(if path.value.ends_with("/resolv.conf") { 2 } else { 1 });
            let end: PathBuf = parts.collect_vec().into_iter().rev().collect();
            resolver.path.as_ref().is_some_and(|own| own.ends_with(&end))
        })
    }

    /// The hosts' resolver files that pods inherit from.
    pub fn inherited_resolvers(&self) -> Result<Vec<&Resolver>, super::MissingFact> {
        let resolvers = self.all(|claims| &claims.resolvers);
        let mut inherited: Vec<_> = resolvers.clone().filter(|resolver| self.is_chosen(resolver)).collect();
        // systemd-resolved's file has the search list and the nameservers that the hosts are given.
        let is_usual = |path: &Claim<String>| {
            path.value == USUAL_FILE || path.value.starts_with("/run/systemd/resolve/")
        };
        if inherited.is_empty() && self.resolver_paths().all(is_usual) {
            inherited.extend(resolvers);
        }
        Some(inherited).filter(|resolvers| !resolvers.is_empty()).ok_or(super::MissingFact::Resolver)
    }
}
