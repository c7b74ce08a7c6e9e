//! The Corefile of CoreDNS or of a node-local cache.

use std::net::IpAddr;

use itertools::Itertools;

use super::{FileKind, Reader};
use crate::claims::{
    CacheUpstream, Claim, ComponentSetting, Corefile, Plugin, PluginKind, ServerBlock, SettingName, Zone,
};
use crate::source::{Excerpt, GAP};
use crate::syntax::braces::{self, Directive};
use crate::values::{DnsName, Endpoint, FromText};

const MOST_SERVERS: usize = 500;
/// Plugins that answer no query for an address, and leave its name alone.
const BYSTANDERS: [&str; 20] = [
    "autopath",
    "bind",
    "bufsize",
    "cache",
    "cancel",
    "debug",
    "dnstap",
    "errors",
    "header",
    "health",
    "loadbalance",
    "log",
    "loop",
    "metadata",
    "minimal",
    "nsid",
    "pprof",
    "prometheus",
    "ready",
    "reload",
];

type Block<'a> = Directive<'a>;

fn is_root(block: &Block) -> bool {
    block.words.iter().any(|zone| matches!(*zone, "." | ".:53"))
}

fn arguments<'s, 'a>(block: &'s Block<'a>, plugin: &str) -> Option<&'s [&'a str]> {
    block.get(plugin).map(Directive::arguments)
}

fn zone(word: &str) -> Option<Zone> {
    let word = word.trim_start_matches("dns://");
    match word.strip_suffix(":53").unwrap_or(word) {
        "." | "" => Some(None),
        name => DnsName::from_text(name).ok().map(Some),
    }
}

fn plugin(excerpt: &Excerpt, block: &Block, line: &Directive) -> Option<Plugin> {
    let kind = line.name().parse().ok()?;
    let written = match (kind, line.arguments()) {
        (PluginKind::Template, [_, "A" | "ANY", zones @ ..]) => zones,
        (PluginKind::Template, _) => return None,
        // The first argument is a file, even if it looks like a zone.
        (PluginKind::Hosts | PluginKind::File, [_, zones @ ..]) => zones,
        (PluginKind::Forward, [from, ..]) => std::slice::from_ref(from),
        (_, zones) => zones,
    };
    let zones = |words: &[&str]| words.iter().filter_map(|word| zone(word)).collect();
    let passes_on = match line.get("fallthrough").or(line.get("except")).map(Directive::arguments) {
        Some([]) => vec![None],
        Some(written) => zones(written),
        None => Vec::new(),
    };
    let own = zones(if written.is_empty() { &block.words } else { written });
    Some(Plugin { kind: Claim::new(kind, excerpt.span_of(line.name())), zones: own, passes_on })
}

fn server(reader: &Reader, excerpt: &Excerpt, block: &Block) -> ServerBlock {
    let is_followed = |line: &Directive| match line.name().parse::<PluginKind>() {
        Ok(PluginKind::Forward) => {
            line.is_whole && line.arguments().first().is_some_and(|from| zone(from).is_some())
        }
        Ok(_) => line.is_whole && !line.words.iter().any(|word| word.contains(GAP)),
        // A rewrite is for a few names, as a rule.
        Err(_) => BYSTANDERS.contains(&line.name()) || line.name() == "rewrite",
    };
    let plugins = block.block.iter().filter_map(|line| plugin(excerpt, block, line));
    let repeated = ["hosts", "cache", "loop"].into_iter().find_map(|name| block.all(name).nth(1));
    ServerBlock {
        at: excerpt.span_of(block.name()),
        zones: block.words.iter().filter_map(|word| zone(word)).collect(),
        plugins: plugins.sorted_by_key(|plugin| plugin.kind.value).collect(),
        is_understood: block.is_whole && block.block.iter().all(is_followed) && !reader.may_have_branches(),
        repeated: repeated
            .filter(|_| block.is_whole && !reader.may_have_branches())
            .map(|line| excerpt.claim(line.name())),
    }
}

/// A paste may show the file twice, so a zone that comes again starts another.
fn read_servers(reader: &mut Reader, excerpt: &Excerpt, blocks: &[Block]) {
    let mut servers: Vec<ServerBlock> = Vec::new();
    for block in blocks.iter().take(MOST_SERVERS) {
        let own = server(reader, excerpt, block);
        if servers.iter().any(|known| known.zones.iter().any(|zone| own.zones.contains(zone))) {
            reader.claims.corefiles.push(Corefile { servers: std::mem::take(&mut servers) });
        }
        servers.push(own);
    }
    reader.claims.corefiles.push(Corefile { servers });
}

fn cache_upstream(excerpt: &Excerpt, root: &Block) -> Option<Claim<CacheUpstream>> {
    let [_, target] = arguments(root, "forward")? else { return None };
    let upstream = match *target {
        "/etc/resolv.conf" => CacheUpstream::ResolverFile,
        address => CacheUpstream::Address(address.parse().ok()?),
    };
    Some(Claim::new(upstream, excerpt.span_of(target)))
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
    let is_key = |word: &&str| {
        word.contains(['.', ':', GAP]) || DnsName::from_text(word).is_ok() || reader.is_placeholder(word)
    };
    let blocks = braces::find(excerpt.text, |words| {
        words.iter().all(is_key) && !words[words.len() - 1].ends_with(':')
    });
    let is_server = |block: &&Block| block.words.iter().any(|zone| *zone == "." || zone.ends_with(":53"));
    let is_cluster_dns =
        blocks.iter().filter(is_server).any(|block| arguments(block, "kubernetes").is_some());
    if is_cluster_dns {
        read_cluster_dns(reader, excerpt, &blocks);
    } else if excerpt.text.contains("force_tcp")
        && blocks.iter().filter(is_server).any(|block| arguments(block, "bind").is_some())
    {
        read_cache(reader, excerpt, &blocks);
    }
}

/// The addresses to which a block forwards, on the port of DNS.
fn upstreams(excerpt: &Excerpt, block: &Block) -> Vec<Claim<IpAddr>> {
    let targets = arguments(block, "forward").or(arguments(block, "proxy")).unwrap_or_default();
    let upstream = |word: &&str| {
        let to = Endpoint::from_text(word).ok().filter(|to| to.port.is_none_or(|port| port == 53))?;
        Some(Claim::new(to.host.address()?, excerpt.span_of(word)))
    };
    targets.iter().skip(1).filter_map(upstream).collect()
}

fn read_cache(reader: &mut Reader, excerpt: &Excerpt, blocks: &[Block]) {
    reader.saw(FileKind::Corefile);
    let roots = blocks.iter().filter(|block| is_root(block));
    reader.claims.cache_upstreams.extend(roots.filter_map(|root| cache_upstream(excerpt, root)));
    let (mut served, mut is_hidden) = (None, false);
    for block in blocks {
        let bound = excerpt.addresses(arguments(block, "bind").unwrap_or_default().iter().copied());
        reader.claims.dns_caches.extend(bound);
        let own = domains(&block.words);
        if own == [DnsName::cluster_local()] {
            let upstream = upstreams(excerpt, block).first().map(|to| to.with(vec![to.value]));
            reader
                .claims
                .cluster_dns_settings
                .extend(ComponentSetting::of(upstream, SettingName::CacheUpstream));
        }
        is_hidden |= block.words.iter().any(|zone| reader.is_placeholder(zone));
        // A cache that sends every name to CoreDNS needs no zone for the cluster.
        is_hidden |= is_root(block) && block.get("forward").is_some_and(|to| to.get("force_tcp").is_some());
        if !own.is_empty() {
            served.get_or_insert(Claim::new(Vec::new(), excerpt.span_of(block.name()))).value.extend(own);
        }
    }
    let served = ComponentSetting::of(served.filter(|_| !is_hidden), SettingName::CacheZone);
    reader.claims.cluster_domain_settings.extend(served);
}

fn read_cluster_dns(reader: &mut Reader, excerpt: &Excerpt, blocks: &[Block]) {
    reader.saw(FileKind::Corefile);
    read_servers(reader, excerpt, blocks);
    let (mut served, mut is_hidden) = (None, false);
    for block in blocks {
        for to in upstreams(excerpt, block) {
            if !to.value.is_loopback() {
                reader.claims.dns_upstreams.extend(is_root(block).then_some(to));
            } else if arguments(block, "bind").is_none() {
                reader.claims.dns_loops.push(to);
            }
        }
        let Some(plugin) = block.get("kubernetes") else {
            reader.claims.dns_zones.extend(domains(&block.words));
            continue;
        };
        let zones = if plugin.arguments().is_empty() { &block.words[..] } else { plugin.arguments() };
        is_hidden |= zones.iter().any(|zone| reader.is_placeholder(zone));
        let own = domains(zones);
        if arguments(plugin, "fallthrough").is_some_and(<[_]>::is_empty) {
            reader.claims.dns_zones.extend(own.iter().cloned());
        }
        if let Some(first) = zones.first().filter(|_| !own.is_empty()) {
            let names = own.into_iter().chain(rewritten_domain(block, zones));
            served.get_or_insert(Claim::new(Vec::new(), excerpt.span_of(first))).value.extend(names);
        }
    }
    let served = ComponentSetting::of(served.filter(|_| !is_hidden), SettingName::CoreDnsZone);
    reader.claims.cluster_domain_settings.extend(served);
}

/// The stock domain, where a block serves it only by rewriting its names.
fn rewritten_domain(block: &Block, zones: &[&str]) -> Option<DnsName> {
    let lines = block.all("rewrite").flat_map(|rewrite| rewrite.block.iter().chain([rewrite]));
    let is_rewritten =
        lines.flat_map(|line| &line.words).any(|word| word.replace('\\', "").contains("cluster.local"));
    let is_stock = |zone: &&str| zone.trim_end_matches('.') == "cluster.local";
    (is_rewritten && !zones.iter().any(is_stock)).then(DnsName::cluster_local)
}
