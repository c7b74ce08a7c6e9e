//! `ip addr`, `ifconfig` and `ipconfig`, with any spacing.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::claims::{Claim, ComponentSetting, HostView, Interface, Network, NetworkKind, SettingName};
use crate::read::{FileKind, Reader};
use crate::source::Excerpt;

pub fn read(reader: &mut Reader, excerpt: &Excerpt, host: &mut HostView) {
    let mut has_header = false;
    for line in excerpt.text.lines() {
        let words = super::words(line);
        if let Some(name) = header(&words) {
            has_header = true;
            host.interfaces.push(Interface {
                name: name.trim_end_matches(':').to_owned(),
                mtu: None,
                addresses: Vec::new(),
            });
        } else if let Some(name) = own_name(&words).filter(|_| !has_header) {
            host.interfaces.push(Interface { name: name.to_owned(), mtu: None, addresses: Vec::new() });
        } else if !has_header {
            continue;
        }
        let Some(interface) = host.interfaces.last_mut() else { continue };
        interface.addresses.extend(addresses(excerpt, &words));
        let mtu = value(&words, "mtu").filter(|_| header(&words).is_some()).or(value(&words, "MTU"));
        if let Some(mtu) = mtu.and_then(|mtu| excerpt.parsed(mtu)) {
            interface.mtu = Some(mtu);
        }
    }
    read_ipconfig(reader, excerpt, host);
}

/// The value in `key value`, or in the `key:value` of old net-tools.
fn value<'a>(words: &[&'a str], key: &str) -> Option<&'a str> {
    let after = words.iter().position(|word| *word == key).and_then(|at| words.get(at + 1)).copied();
    after.or_else(|| words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix(':')))
}

/// The name of the interface that this line opens.
fn header<'a>(words: &[&'a str]) -> Option<&'a str> {
    match *words {
        [_, name, flags, ..] if flags.starts_with('<') && words.contains(&"mtu") => Some(name),
        [name, flags, ..] if flags.starts_with("flags=") && words.contains(&"mtu") => Some(name),
        [name, "Link", encapsulation, ..] if encapsulation.starts_with("encap:") => Some(name),
        [name, "UP" | "DOWN" | "UNKNOWN", address, ..] if address.parse::<IpNet>().is_ok() => Some(name),
        [index, name, "inet" | "inet6", ..] if index.ends_with(':') => Some(name),
        _ => None,
    }
}

/// Filtered through grep, an IPv4 address names its interface last.
fn own_name<'a>(words: &[&'a str]) -> Option<&'a str> {
    words.last().copied().filter(|_| words[0] == "inet" && words.contains(&"scope"))
}

fn addresses(excerpt: &Excerpt, words: &[&str]) -> Vec<Claim<IpNet>> {
    let range = |word: &&str| excerpt.parsed(word);
    match words {
        [_, "UP" | "DOWN" | "UNKNOWN", all @ ..] => all.iter().filter_map(range).collect(),
        ["inet" | "inet6", address, ..] | [_, _, "inet" | "inet6", address, ..] => {
            let masked = || {
                let (address, mask) =
                    (address.trim_start_matches("addr:"), value(words, "netmask").or(value(words, "Mask"))?);
                let own = IpNet::with_netmask(address.parse().ok()?, mask.parse().ok()?).ok()?;
                Some(Claim::new(own, excerpt.span_of(address)))
            };
            range(address).or_else(masked).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn read_ipconfig(reader: &mut Reader, excerpt: &Excerpt, host: &mut HostView) {
    let ends_in_dots = |key: &str| key.trim_end().ends_with('.');
    if !excerpt.text.contains("IPv4") || !excerpt.text.split(':').rev().skip(1).any(ends_in_dots) {
        return;
    }
    let is_pod = excerpt.text.lines().any(|line| line.contains("Suffix") && line.contains(".svc."));
    let (mut adapter, mut address) = ("", None);
    for line in excerpt.text.lines().map(str::trim) {
        if let Some((_, name)) = line
            .strip_suffix(':')
            .filter(|line| !ends_in_dots(line))
            .and_then(|line| line.split_once("dapter ").or(line.split_once(' ')))
        {
            adapter = name;
        }
        let Some((key, value)) = line.split_once(": ") else { continue };
        let value = value.trim().split('(').next().unwrap_or_default();
        let Some(parsed) = excerpt.parsed::<IpAddr>(value) else { continue };
        match super::words(key.trim_end_matches([' ', '.'])).join(" ").as_str() {
            // The keys are in the user's language, and the mask always follows the address.
            key if key.contains("IPv4") => address = Some(parsed),
            _ if address.is_some() && value.starts_with("255.") && !is_pod => {
                let own = address.take().and_then(|address| {
                    Some(address.with(IpNet::with_netmask(address.value, parsed.value).ok()?))
                });
                host.interfaces.push(Interface {
                    name: super::words(adapter).join(" "),
                    mtu: None,
                    addresses: own.into_iter().collect(),
                });
            }
            "DNS Servers" if is_pod => {
                reader.saw(FileKind::CommandOutput);
                reader.claims.cluster_dns_settings.push(ComponentSetting {
                    claim: parsed.with(vec![parsed.value]),
                    setting: SettingName::WindowsPodNameserver,
                });
            }
            "DNS Servers" => reader.claims.networks.push(Network::address(&parsed, NetworkKind::Nameserver)),
            _ => {}
        }
    }
}
