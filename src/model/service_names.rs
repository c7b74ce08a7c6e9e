//! The names that workloads dial, and the Services that they stand for.

use super::Model;
use crate::claims::{Claim, Workload};

/// Top-level domains, public or private, that people also name namespaces after.
const WORD_DOMAINS: [&str; 24] = [
    "blog", "chat", "cloud", "consul", "corp", "email", "games", "home", "info", "infra", "internal", "live",
    "local", "media", "network", "online", "security", "services", "shop", "site", "store", "tech", "test",
    "tools",
];

impl Model<'_> {
    /// A Service whose file names no namespace is taken to be applied to `usual`.
    pub fn has_service(&self, name: &str, namespace: &str, usual: &str) -> bool {
        let is_built_in =
            matches!((name, namespace), ("kubernetes", "default") | ("kube-dns", "kube-system"));
        is_built_in
            || self.services_named(name).any(|known| known.namespace.as_deref().unwrap_or(usual) == namespace)
    }

    /// Whether a workload is in this namespace, and outside names are unlikely to end in it.
    fn is_only_a_namespace(&self, word: &str) -> bool {
        word.len() > 3 && !WORD_DOMAINS.contains(&word) && self.names.namespaces.contains(word)
    }

    /// The host names in a workload's own settings, and in the ConfigMaps that fill its environment.
    pub fn dialled<'w>(&'w self, workload: &'w Workload) -> impl Iterator<Item = &'w Claim<String>> {
        let taken = workload.config_maps.iter().flat_map(move |(name, key)| {
            self.all(|claims| &claims.config_hosts).filter(move |known| {
                known.config_map == *name
                    && key.as_ref().is_none_or(|key| *key == known.key)
                    && (known.namespace == workload.namespace
                        || known.namespace.is_none()
                        || workload.namespace.is_none())
            })
        });
        workload.dialled.iter().chain(taken.map(|known| &known.host))
    }

    /// The full name of what a workload dials, if that is surely a name in the cluster.
    pub fn full_name(&self, name: &str, workload: &Workload) -> Option<String> {
        let domain = self.likely_domain();
        let own = workload.namespace.as_deref().unwrap_or("default");
        let name = name.trim_end_matches('.');
        match name.split('.').collect::<Vec<_>>()[..] {
            _ if name.ends_with(&format!(".svc.{domain}")) => Some(name.to_owned()),
            [_, _, .., "svc"] => Some(format!("{name}.{domain}")),
            [service, namespace] | [_, service, namespace] if self.has_service(service, namespace, own) => {
                Some(format!("{name}.svc.{domain}"))
            }
            // These namespaces are in every cluster, and are no top-level domains.
            [_, "default" | "kube-system"] => Some(format!("{name}.svc.{domain}")),
            [_, namespace] if self.is_only_a_namespace(namespace) => Some(format!("{name}.svc.{domain}")),
            [service] | [_, service] if self.has_service(service, own, own) => {
                Some(format!("{name}.{own}.svc.{domain}"))
            }
            _ => None,
        }
    }
}
