//! resolv.conf, and what DNS programs print.

use super::{FileKind, Reader};
use crate::claims::{Claim, ComponentSetting, Network, NetworkKind, Resolver, SettingName};
use crate::source::{Excerpt, GAP};
use crate::values::{DnsName, FromText};

pub fn read_resolv_conf(reader: &mut Reader, excerpt: &Excerpt) {
    let mut resolver = Resolver { path: reader.path.map(Into::into), ..Resolver::default() };
    for line in excerpt.text.lines() {
        // To the kubelet, a comment is a whole line: `#` within a search line is one more domain.
        let mut words = line.trim_start_matches('>').split_whitespace();
        match words.next() {
            Some("nameserver") => {
                let server = words.next().and_then(|word| word.split(['#', ';']).next()).and_then(|word| {
                    Some(Claim::new(word.split('%').next()?.parse().ok()?, excerpt.span_of(word)))
                });
                resolver.nameservers.extend(server);
            }
            // The last such line wins, and the kubelet ignores `domain`.
            Some("search") => resolver.search = words.map(|word| excerpt.claim(word)).collect(),
            _ => {}
        }
    }
    if let Some(line) = without_nameserver(excerpt.text).filter(|_| reader.file_name() == "resolv.conf") {
        reader.saw(FileKind::ResolvConf);
        reader.claims.empty_resolvers.push(excerpt.span_of(line));
    }
    // "search" begins many a sentence.
    if resolver.nameservers.is_empty()
        && (resolver.search.is_empty() || !reader.file_name().contains("resolv"))
    {
        return;
    }
    resolver.search.retain(|entry| !entry.value.contains(GAP));
    reader.saw(FileKind::ResolvConf);
    let is_of_pod = resolver.search.first().is_some_and(|first| first.value.contains(".svc."))
        && excerpt.text.contains("ndots:");
    match resolver.nameservers.first().filter(|_| is_of_pod) {
        Some(first) => {
            let servers = first.with(resolver.nameservers.iter().map(|server| server.value).collect());
            reader
                .claims
                .cluster_dns_settings
                .push(ComponentSetting { claim: servers, setting: SettingName::PodNameserver });
            let domain = resolver.search.first().and_then(|first| {
                Some(first.with(vec![DnsName::from_text(first.value.split_once(".svc.")?.1).ok()?]))
            });
            reader
                .claims
                .cluster_domain_settings
                .extend(ComponentSetting::of(domain, SettingName::PodSearch));
            reader.claims.pod_searches.extend(resolver.search.into_iter().skip(3));
        }
        None => reader.claims.resolvers.push(resolver),
    }
}

/// The first line of a resolver file, if it holds only comments, search domains and options.
fn without_nameserver(text: &str) -> Option<&str> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_other =
        |line: &str| ["#", ";", "search ", "domain ", "options "].iter().any(|start| line.starts_with(start));
    lines.clone().next().filter(|_| lines.all(is_other))
}

/// The nameservers that `resolvectl` shows.
pub fn read_resolvectl(reader: &mut Reader, excerpt: &Excerpt) {
    let is_resolvectl = excerpt.text.contains("Current Scopes:");
    for line in excerpt.text.lines().map(str::trim) {
        let servers = line.strip_prefix("DNS Servers:").filter(|_| is_resolvectl).unwrap_or_default();
        for server in excerpt.addresses(servers.split_whitespace()) {
            reader.saw(FileKind::CommandOutput);
            reader.claims.networks.push(Network::address(&server, NetworkKind::Nameserver));
        }
    }
}
