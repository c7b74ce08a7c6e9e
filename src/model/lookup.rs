//! The queries that each resolver sends for a name, and where they end.

use itertools::Itertools;
use serde::Serialize;

use super::Model;
use crate::claims::{Resolver, Workload};
use crate::values::DnsName;

pub const DEFAULT_NDOTS: u8 = 5;
/// musl reads resolv.conf through a 256-byte buffer, and drops a longer line whole.
pub const MUSL_LONGEST_SEARCH: usize = 247;
const MUSL_BUFFER: usize = 256;
const LONGEST_NAME: usize = 253;
const BUILT_IN_NAMESPACES: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];
/// Services that answer for every name below one that holds an address, or below each user's name.
const WILDCARD_SERVICES: [&str; 5] = ["nip.io", "sslip.io", "xip.io", "traefik.me", "duckdns.org"];
/// Domains that answer every name below them with a loopback address.
const LOOPBACK_WILDCARDS: [&str; 3] = ["localtest.me", "lvh.me", "vcap.me"];

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Client {
    Glibc,
    Musl,
    Windows,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// A Service that the files show.
    Service,
    /// A wildcard domain answers in place of the real name.
    Wildcard,
    /// A name with others below it and no address, such as a namespace. musl looks no further.
    Empty,
    /// Under the cluster domain, where the files show no such Service.
    NotFound,
    /// CoreDNS asks the hosts' nameservers, whose answer we cannot know.
    Upstream,
}

#[derive(Serialize)]
pub struct Query {
    pub name: String,
    pub answer: Answer,
}

pub fn is_public_wildcard(domain: &str) -> bool {
    let domain = domain.trim_end_matches('.').to_lowercase();
    LOOPBACK_WILDCARDS.contains(&domain.as_str())
        || WILDCARD_SERVICES
            .iter()
            .chain(&LOOPBACK_WILDCARDS)
            .any(|service| domain.strip_suffix(service).is_some_and(|own| own.ends_with('.')))
}

/// One pod's view of DNS.
pub struct Pod<'a> {
    model: &'a Model<'a>,
    namespace: &'a str,
    pub search: Vec<String>,
    pub ndots: u8,
}

impl<'a> Pod<'a> {
    pub fn new(model: &'a Model<'a>, namespace: &'a str, host: &Resolver) -> Self {
        Self { model, namespace, search: model.search_list(namespace, host).domains, ndots: DEFAULT_NDOTS }
    }

    pub fn of(model: &'a Model<'a>, workload: &'a Workload) -> Self {
        let pod = Self::new(model, workload.namespace.as_deref().unwrap_or("default"), &Resolver::default());
        Self { ndots: workload.ndots.as_ref().map_or(DEFAULT_NDOTS, |ndots| ndots.value), ..pod }
    }

    /// The length of the text after `search `.
    pub fn search_length(&self) -> usize {
        self.search.join(" ").len()
    }

    /// Every name that a client tries, in order, if none is answered.
    pub fn queries(&self, client: Client, name: &str) -> Vec<String> {
        let bare = name.trim_end_matches('.').to_owned();
        let under =
            |domains: &[String]| domains.iter().map(|domain| format!("{bare}.{domain}")).collect::<Vec<_>>();
        let is_long = bare.matches('.').count() >= self.ndots.into();
        let fits = |query: &String| query.len() <= LONGEST_NAME;
        let searched = under(&self.search).into_iter();
        match client {
            _ if name.ends_with('.') => vec![bare],
            Client::Windows if bare.contains('.') => vec![bare],
            Client::Windows => under(&self.windows_suffixes()).into_iter().filter(fits).collect(),
            Client::Musl if is_long || self.search_length() > MUSL_LONGEST_SEARCH => vec![bare],
            // musl skips a name that overflows its buffer, and gives up at one that is only too long for DNS.
            Client::Musl => {
                searched.filter(|query| query.len() < MUSL_BUFFER).chain([bare]).take_while(fits).collect()
            }
            // glibc drops the rest of the list at the first name that is too long.
            Client::Glibc if is_long => std::iter::once(bare).chain(searched.take_while(fits)).collect(),
            Client::Glibc => searched.take_while(fits).chain([bare]).collect(),
        }
    }

    /// Windows inherits nothing from the host, and a conf without the dns capability has a list of its own.
    fn windows_suffixes(&self) -> Vec<String> {
        let mut confs = self.model.windows_setup().confs_with_own_dns();
        let Some(conf) = confs.find(|conf| !conf.search.is_empty()) else {
            return self.search[..3].to_vec();
        };
        let mut suffixes: Vec<String> = conf.search.iter().map(|suffix| suffix.value.clone()).collect();
        // The plugins that start.ps1 downloads add the namespace too.
        if conf.plugin.value.prefixes_namespace() || suffixes[0].starts_with("svc.") {
            suffixes[0] = format!("{}.{}", self.namespace, suffixes[0]);
        }
        suffixes
    }

    /// The queries up to the first that is known to be answered. `wildcards` are the user's own such domains.
    pub fn trace(&self, client: Client, name: &str, wildcards: &[DnsName]) -> Vec<Query> {
        let domain = self.model.likely_domain();
        let is_wildcard = |suffix: &&String| {
            is_public_wildcard(suffix) || wildcards.iter().any(|known| known.as_str() == *suffix)
        };
        let answer = |query: &str| match query
            .strip_suffix(domain.as_str())
            .and_then(|rest| rest.strip_suffix('.'))
        {
            Some(rest) => match rest.split('.').collect::<Vec<_>>()[..] {
                [service, namespace, "svc"] if self.model.has_service(service, namespace, self.namespace) => {
                    Answer::Service
                }
                ["svc" | "pod"] => Answer::Empty,
                [namespace, "svc" | "pod"] if self.knows_namespace(namespace) => Answer::Empty,
                _ => Answer::NotFound,
            },
            None if self
                .search
                .iter()
                .filter(is_wildcard)
                .any(|suffix| query.ends_with(&format!(".{suffix}"))) =>
            {
                Answer::Wildcard
            }
            None => Answer::Upstream,
        };
        let is_last = |answer| {
            matches!(
                (answer, client),
                (Answer::Service | Answer::Wildcard, _) | (Answer::Empty, Client::Musl)
            )
        };
        let sent = self.queries(client, name).into_iter().map(|name| Query { answer: answer(&name), name });
        sent.take_while_inclusive(|query| !is_last(query.answer)).collect()
    }

    fn knows_namespace(&self, name: &str) -> bool {
        let services = self.model.all(|claims| &claims.services);
        let mut named = services.filter_map(|service| service.namespace.as_deref());
        name == self.namespace || BUILT_IN_NAMESPACES.contains(&name) || named.any(|known| known == name)
    }
}
