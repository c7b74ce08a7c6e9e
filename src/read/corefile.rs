//! The Corefile of CoreDNS or of a node-local cache.

use super::dns::addresses;
use super::{FileKind, Reader};
use crate::claims::{Claim, ComponentSetting, SettingName};
use crate::source::Excerpt;
use crate::values::{DnsName, Endpoint, FromText};

/// One server block: its zones, and the words of each line in it.
#[derive(Default)]
struct Block<'a> {
    zones: Vec<&'a str>,
    lines: Vec<Vec<&'a str>>,
}

impl<'a> Block<'a> {
    fn is_root(&self) -> bool {
        self.zones.iter().any(|zone| matches!(*zone, "." | ".:53"))
    }

    fn arguments(&self, plugin: &str) -> Option<&[&'a str]> {
        self.lines.iter().find(|words| words[0] == plugin).map(|words| &words[1..])
    }
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut depth) = (Vec::<Block>::new(), 0usize);
    for line in text.lines().filter_map(|line| line.split('#').next()) {
        let words: Vec<&str> =
            line.split([' ', '\t', '\r', ',', '{', '}']).filter(|word| !word.is_empty()).collect();
        match blocks.last_mut() {
            _ if depth == 0 && line.trim_end().ends_with('{') => {
                blocks.push(Block { zones: words, lines: Vec::new() })
            }
            Some(block) if depth > 0 && !words.is_empty() => block.lines.push(words),
            _ => {}
        }
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
    blocks
}

/// The domains among a list of zones, without the root and the reverse zones.
fn domains(zones: &[&str]) -> Vec<DnsName> {
    let names = zones
        .iter()
        .filter_map(|zone| DnsName::from_text(zone.trim_start_matches("dns://").split(':').next()?).ok());
    names
        .filter(|name| !name.as_str().ends_with("in-addr.arpa") && !name.as_str().ends_with("ip6.arpa"))
        .collect()
}

pub fn read(reader: &mut Reader, excerpt: &Excerpt) {
    if !excerpt.text.contains('{')
        || !["kubernetes", "bind "].iter().any(|plugin| excerpt.text.contains(plugin))
    {
        return;
    }
    let blocks = blocks(excerpt.text);
    let is_server = |block: &&Block| block.zones.iter().any(|zone| *zone == "." || zone.ends_with(":53"));
    let is_cluster_dns = blocks.iter().filter(is_server).any(|block| block.arguments("kubernetes").is_some());
    let is_cache = !is_cluster_dns
        && excerpt.text.contains("force_tcp")
        && blocks.iter().filter(is_server).any(|block| block.arguments("bind").is_some());
    if !is_cluster_dns && !is_cache {
        return;
    }
    reader.saw(FileKind::Corefile);
    let mut served: Option<Claim<Vec<DnsName>>> = None;
    let mut is_hidden = false;
    for block in &blocks {
        let upstreams =
            block.arguments("forward").or(block.arguments("proxy")).unwrap_or_default().iter().skip(1);
        let upstreams = upstreams
            .filter_map(|word| Some(Claim::new(Endpoint::from_text(word).ok()?, excerpt.span_of(word))));
        let mut upstreams = upstreams
            .filter(|to| to.value.port.is_none_or(|port| port == 53))
            .filter_map(|to| Some(to.with(to.value.host.address()?)));
        if is_cache {
            let bound = addresses(excerpt, block.arguments("bind").unwrap_or_default().iter().copied());
            reader.claims.dns_caches.extend(bound);
            let upstream = upstreams.next().filter(|_| domains(&block.zones) == [DnsName::cluster_local()]);
            reader.claims.cluster_dns_settings.extend(ComponentSetting::of(
                upstream.map(|to| to.with(vec![to.value])),
                SettingName::CacheUpstream,
            ));
            is_hidden |= block.zones.iter().any(|zone| reader.is_placeholder(zone));
            // A cache that sends every name to CoreDNS needs no zone for the cluster.
            is_hidden |= block.is_root() && block.arguments("force_tcp").is_some();
            if let Some(first) = block.zones.first().filter(|_| !domains(&block.zones).is_empty()) {
                served
                    .get_or_insert(Claim::new(Vec::new(), excerpt.span_of(first)))
                    .value
                    .extend(domains(&block.zones));
            }
            continue;
        }
        for to in upstreams {
            if !to.value.is_loopback() {
                reader.claims.dns_upstreams.extend(block.is_root().then_some(to));
            } else if block.arguments("bind").is_none() {
                reader.claims.dns_loops.push(to);
            }
        }
        let Some(zones) =
            block.arguments("kubernetes").map(|zones| if zones.is_empty() { &block.zones } else { zones })
        else {
            reader.claims.dns_zones.extend(domains(&block.zones));
            continue;
        };
        is_hidden |= zones.iter().any(|zone| reader.is_placeholder(zone));
        let rewrites = block.lines.iter().filter(|words| words[0] == "rewrite" || words[0] == "name");
        let takes_stock_names =
            rewrites.flatten().any(|word| word.replace('\\', "").contains("cluster.local"));
        let is_stock = |zone: &&str| zone.trim_end_matches('.') == "cluster.local";
        let alias = (takes_stock_names && !zones.iter().any(is_stock)).then(DnsName::cluster_local);
        if block.arguments("fallthrough").is_some_and(<[_]>::is_empty) {
            reader.claims.dns_zones.extend(domains(zones));
        }
        if let Some(first) = zones.first().filter(|_| !domains(zones).is_empty()) {
            served
                .get_or_insert(Claim::new(Vec::new(), excerpt.span_of(first)))
                .value
                .extend(domains(zones).into_iter().chain(alias));
        }
    }
    reader.claims.cluster_domain_settings.extend(ComponentSetting::of(
        served.filter(|_| !is_hidden),
        if is_cache { SettingName::CacheZone } else { SettingName::CoreDnsZone },
    ));
}
