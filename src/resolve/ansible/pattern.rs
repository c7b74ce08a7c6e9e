//! The patterns in a play's `hosts`.

use std::collections::HashSet;

use itertools::Itertools;
use regex::Regex;

use super::hosts::{HostId, Hosts};

/// The parts between its commas and colons.
pub fn terms(pattern: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let is_separator = move |c: char| {
        is_in_brackets = c == '[' || (is_in_brackets && c != ']');
        c == ',' || (c == ':' && !is_in_brackets)
    };
    pattern.split(is_separator).map(str::trim).filter(|term| !term.is_empty())
}

/// Unions apply first, then `&`, then `!`.
pub fn select(hosts: &Hosts, pattern: &str) -> Vec<HostId> {
    let (filters, mut unions): (Vec<&str>, Vec<&str>) =
        terms(pattern).partition(|term| term.starts_with(['&', '!']));
    if unions.is_empty() {
        unions.push("all");
    }
    let mut selected = unions.iter().flat_map(|term| subscripted(hosts, term)).unique().collect_vec();
    for filter in filters {
        let named: HashSet<HostId> = subscripted(hosts, &filter[1..]).into_iter().collect();
        selected.retain(|host| named.contains(host) == filter.starts_with('&'));
    }
    selected
}

fn subscripted(hosts: &Hosts, term: &str) -> Vec<HostId> {
    let sliced = || {
        let (name, subscript) =
            term.strip_suffix(']').filter(|_| !term.starts_with('~'))?.rsplit_once('[')?;
        let all = matching(hosts, name);
        let index = |text: &str, default: usize| match text.strip_prefix('-') {
            _ if text.is_empty() => Some(default),
            Some(back) => all.len().checked_sub(back.parse().ok()?),
            None => text.parse().ok(),
        };
        let (first, last) = subscript.split_once(':').unwrap_or((subscript, subscript));
        let (first, last) = (index(first, 0)?, index(last, all.len())?);
        Some(all.into_iter().take(last.saturating_add(1)).skip(first).collect())
    };
    sliced().unwrap_or_else(|| matching(hosts, term))
}

fn matching(hosts: &Hosts, name: &str) -> Vec<HostId> {
    let expression = match name.strip_prefix('~') {
        Some(expression) => format!("^(?:{expression})"),
        None if name.contains(['*', '?']) => {
            format!("^{}$", regex::escape(name).replace("\\*", ".*").replace("\\?", "."))
        }
        None => {
            let host = hosts.host_named(name).map(|host| vec![host]);
            return host.or_else(|| Some(hosts.members(hosts.group_named(name)?))).unwrap_or_default();
        }
    };
    let Ok(expression) = Regex::new(&expression) else { return Vec::new() };
    let groups = hosts.groups().filter(|group| expression.is_match(&hosts.group(*group).name));
    let by_name = hosts.all().into_iter().filter(|host| expression.is_match(&hosts.host(*host).name));
    groups.flat_map(|group| hosts.members(group)).chain(by_name).unique().collect()
}
