//! `ip route`, `route -n`, `route print`, `Get-NetRoute` and `traceroute`, with any spacing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use crate::claims::{Claim, HostView, Route, Trace};
use crate::source::Excerpt;
use crate::values::{FromText, Host};

/// Felix's own protocol number is 80, and kube-router's 17.
const CNI_PROTOCOLS: [&str; 3] = ["bird", "80", "17"];

pub fn read(excerpt: &Excerpt, host: &mut HostView) {
    let mut is_tracing = false;
    let mut tables = Tables::default();
    for line in excerpt.text.lines() {
        let words = super::words(line);
        let address = |word: &&str| word.trim_matches(['(', ')', '[', ']', ',']).parse::<IpAddr>().ok();
        match words.as_slice() {
            ["traceroute" | "Tracing", ..] if words.contains(&"to") => {
                host.traces.push(Trace { target: words.iter().find_map(address), hops: Vec::new() });
                is_tracing = true;
            }
            // tracepath does not name its target, which is the last hop if it was reached.
            ["1?:", "[LOCALHOST]", ..] => {
                host.traces.push(Trace { target: None, hops: Vec::new() });
                is_tracing = true;
            }
            [_, hop, .., "reached"] if is_tracing => {
                host.traces.last_mut().into_iter().for_each(|trace| trace.target = address(hop));
            }
            [number, rest @ ..] if is_tracing && number.trim_end_matches(':').parse::<u8>().is_ok() => {
                let hops =
                    rest.iter().filter_map(|word| Some(Claim::new(address(word)?, excerpt.span_of(word))));
                host.traces
                    .last_mut()
                    .into_iter()
                    .zip([hops])
                    .for_each(|(trace, hops)| trace.hops.extend(hops));
            }
            _ => tables.add(excerpt, words),
        }
    }
    host.routes.extend(tables.into_routes());
}

/// The routes so far, and what a line needs to know of those above it.
#[derive(Default)]
struct Tables<'a> {
    routes: Vec<Route>,
    /// Windows' persistent routes, most of which repeat an active one.
    persistent: Vec<Route>,
    indexed: Vec<IndexedRoute<'a>>,
    /// The line that `nexthop` lines continue, and the route that it is if none does.
    head: (Vec<&'a str>, Option<Route>),
    /// Whether `Get-NetRoute`'s header has been seen. PowerShell does not translate it.
    has_header: bool,
    /// The destination and interface of the entry that `Format-List` is in the middle of.
    listed: (&'a str, &'a str),
}

/// A Windows route that names its interface by number alone.
struct IndexedRoute<'a> {
    interface: &'a str,
    route: Route,
}

impl<'a> Tables<'a> {
    fn add(&mut self, excerpt: &Excerpt, words: Vec<&'a str>) {
        if let (["nexthop", hop @ ..], [to, options @ ..]) = (words.as_slice(), self.head.0.as_slice()) {
            self.routes.extend(ip_route(excerpt, &[&[*to], hop, options].concat()));
            self.head.1 = None;
            return;
        }
        self.routes.extend(self.head.1.take());
        self.persistent.extend(persistent_row(excerpt, &words));
        self.add_indexed(excerpt, &words);
        let route = ip_route(excerpt, &words).or_else(|| table_row(excerpt, &words));
        self.head = (words, route);
    }

    fn add_indexed(&mut self, excerpt: &Excerpt, words: &[&'a str]) {
        let is_address = |word: &str| word.parse::<IpAddr>().is_ok();
        let mut add = |interface, to: &str, gateway: &str| {
            let Ok(range) = to.parse::<IpNet>() else { return };
            let gateway = gateway.parse().ok().filter(|gateway: &IpAddr| !gateway.is_unspecified());
            let route = Route::new(Claim::new(range, excerpt.span_of(to)), gateway);
            self.indexed.push(IndexedRoute { interface, route });
        };
        match *words {
            ["DestinationPrefix", ":", to] => self.listed = (to, ""),
            ["InterfaceIndex" | "ifIndex", ":", interface] => self.listed.1 = interface,
            ["NextHop", ":", gateway] => add(self.listed.1, std::mem::take(&mut self.listed.0), gateway),
            [] => self.has_header = false,
            _ if words.contains(&"DestinationPrefix") => self.has_header = words.contains(&"NextHop"),
            [interface, to, gateway, metric, ..]
                if is_number(interface) && is_address(gateway) && is_number(metric) =>
            {
                add(interface, to, gateway);
            }
            // The IPv6 table of `route print`.
            [interface, metric, to, gateway, ..]
                if is_number(interface) && is_number(metric) && to.contains(':') =>
            {
                add(interface, to, gateway);
            }
            // The user has chosen the columns.
            [first, ..] if self.has_header => {
                let to = words.iter().find(|word| word.parse::<IpNet>().is_ok());
                if let Some((to, gateway)) = to.zip(words.iter().find(|word| is_address(word))) {
                    add(if is_number(first) { first } else { "" }, to, gateway);
                }
            }
            _ => {}
        }
    }

    fn into_routes(mut self) -> Vec<Route> {
        self.routes.extend(self.head.1);
        self.routes.extend(with_sources(self.indexed));
        if !self.persistent.is_empty() {
            let key = |route: &Route| (route.to.value, route.gateway.as_ref().and_then(Host::address));
            let active: HashSet<_> = self.routes.iter().map(key).collect();
            self.routes.extend(self.persistent.into_iter().filter(|route| !active.contains(&key(route))));
        }
        self.routes
    }
}

fn is_number(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}

/// Windows lists each of its own addresses as an on-link route. Those become the sources of the others.
fn with_sources(rows: Vec<IndexedRoute>) -> Vec<Route> {
    let is_single = |to: IpNet| to.prefix_len() == to.max_prefix_len();
    let (singles, mut rows): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.route.gateway.is_none() && is_single(row.route.to.value));
    let singles: BTreeSet<_> = singles.iter().map(|row| (row.interface, row.route.to.value.addr())).collect();
    let mut own_addresses = HashMap::new();
    for IndexedRoute { interface, route } in &mut rows {
        let to = route.to.value;
        if route.gateway.is_none() && to.prefix_len() > 0 {
            let mut inside = singles.range((*interface, to.network())..(*interface, to.broadcast()));
            route.source = inside.next().map(|(_, address)| *address);
            if let Some(source) = route.source.filter(IpAddr::is_ipv4) {
                own_addresses.entry(*interface).or_insert(source);
            }
        }
    }
    let mut uplinks = HashSet::new();
    for row in rows.iter_mut().filter(|row| row.route.to.value == IpNet::default()) {
        row.route.source = own_addresses.get(row.interface).copied();
        uplinks.insert(row.interface);
    }
    // With no address to go by, any link but the only way out may be a pod bridge.
    let is_placed = |row: &IndexedRoute| {
        row.route.gateway.is_some()
            || row.route.source.is_some()
            || own_addresses.contains_key(row.interface)
            || (uplinks.len() == 1 && uplinks.contains(row.interface) && !row.interface.is_empty())
    };
    rows.into_iter().filter(is_placed).map(|row| row.route).collect()
}

/// Destination, mask, gateway and metric. "On-link" and the metric "Default" are in the user's language.
fn persistent_row(excerpt: &Excerpt, words: &[&str]) -> Option<Route> {
    let [destination, mask, gateway, ref between @ .., metric] = *words else { return None };
    let to = IpNet::with_netmask(destination.parse::<Ipv4Addr>().ok()?.into(), mask.parse().ok()?).ok()?;
    let is_wording = |word: &&str| !word.contains(|c: char| c.is_ascii_digit());
    let address = gateway.parse().ok();
    let is_row = to == to.trunc()
        && between.len() <= 2
        && between.iter().all(is_wording)
        && (address.is_some() || is_wording(&gateway))
        && (is_number(metric) || is_wording(&metric));
    is_row.then(|| Route::new(Claim::new(to, excerpt.span_of(destination)), address))
}

fn ip_route(excerpt: &Excerpt, words: &[&str]) -> Option<Route> {
    let is_dead_end = matches!(*words.first()?, "blackhole" | "unreachable" | "prohibit");
    let words = &words[usize::from(is_dead_end)..];
    let after =
        |key: &str| words.iter().position(|word| *word == key).and_then(|at| words.get(at + 1)).copied();
    words.get(1).filter(|second| {
        is_dead_end || matches!(**second, "via" | "dev" | "proto" | "nhid" | "nexthop" | "\\")
    })?;
    // An IPv4 route with an IPv6 gateway says `via inet6`.
    let gateway = after("inet6").or(after("via")).map(IpAddr::from_text).transpose().ok()?;
    let to = match words[0] {
        "default" if after("via").is_some_and(|gateway| gateway.contains(':')) => {
            IpNet::V6(Default::default())
        }
        "default" => gateway.map(drop).or(after("dev").map(drop)).map(|()| IpNet::default())?,
        range => IpNet::from_text(range).or_else(|_| IpAddr::from_text(range).map(IpNet::from)).ok()?,
    };
    Some(Route {
        to: Claim::new(to, excerpt.span_of(words[0])),
        gateway: gateway.map(Host::Address),
        device: after("dev").map(str::to_owned),
        source: after("src").and_then(|source| source.parse().ok()),
        is_by_cni: is_dead_end || after("proto").is_some_and(|protocol| CNI_PROTOCOLS.contains(&protocol)),
    })
}

/// A row of Linux's table (destination, gateway, mask, flags, …, interface) or Windows' (destination, mask, gateway, …).
fn table_row(excerpt: &Excerpt, words: &[&str]) -> Option<Route> {
    let (destination, gateway, mask, device, source) = match *words {
        [destination, gateway, mask, flags, _, _, _, device] if flags.starts_with(['U', '!']) => {
            (destination, gateway, mask, Some(device), None)
        }
        // "On-link" is several words in some languages.
        [destination, mask, gateway, .., source, metric] if words.len() <= 7 && is_number(metric) => {
            (destination, gateway, mask, None, Some(source.parse().ok()?))
        }
        _ => return None,
    };
    let network: Ipv4Addr =
        if destination == "default" { Ipv4Addr::UNSPECIFIED } else { destination.parse().ok()? };
    let to = IpNet::with_netmask(network.into(), mask.parse().ok()?).ok()?;
    // Windows words "On-link" in the user's language, so there only an address is a gateway.
    let gateway = match gateway {
        "0.0.0.0" | "*" => None,
        gateway if device.is_none() => gateway.parse().ok().map(Host::Address),
        gateway => Some(Host::from_text(gateway.trim_start_matches('_')).ok()?),
    };
    let is_broadcast = device.is_none() && gateway.is_none() && to.prefix_len() == 32;
    let (to, is_by_cni) = (Claim::new(to, excerpt.span_of(destination)), device == Some("*"));
    (!is_broadcast).then(|| Route { to, gateway, device: device.map(str::to_owned), source, is_by_cni })
}
