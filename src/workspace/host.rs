//! This machine's routes, addresses and resolver file, written out as the commands would print them.

use std::fmt::Write;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::{Context, Result};
use if_addrs::IfAddr;
use ipnet::IpNet;
use itertools::Itertools;

pub const NAME: &str = "<this host>";
/// The kernel's flags for a route that rejects, and for one to the host's own address.
const REJECT: u32 = 0x200;
const LOCAL: u32 = 0x8000_0000;

pub fn describe() -> Result<String> {
    let table = fs::read_to_string("/proc/net/route").context(
        "--host reads /proc/net/route, so it needs Linux; paste `route print` or `ip route` instead",
    )?;
    let table_v6 = fs::read_to_string("/proc/net/ipv6_route").unwrap_or_default();
    let mut text =
        table.lines().filter_map(ipv4_route).chain(table_v6.lines().filter_map(ipv6_route)).join("\n") + "\n";
    let addresses = if_addrs::get_if_addrs().context("cannot list this machine's addresses")?;
    for (name, own) in addresses
        .into_iter()
        .into_group_map_by(|address| address.name.clone())
        .into_iter()
        .sorted_by(|a, b| a.0.cmp(&b.0))
    {
        let mtu =
            fs::read_to_string(format!("/sys/class/net/{name}/mtu")).unwrap_or_else(|_| "unknown".to_owned());
        writeln!(text, "{}: {name}: <> mtu {}", own[0].index.unwrap_or(0), mtu.trim())?;
        for address in own {
            match address.addr {
                IfAddr::V4(own) => writeln!(text, "    inet {}/{}", own.ip, own.prefixlen)?,
                IfAddr::V6(own) => writeln!(text, "    inet6 {}/{}", own.ip, own.prefixlen)?,
            }
        }
    }
    // Behind systemd-resolved's stub, kubeadm gives the kubelet the file with the real nameservers.
    let resolver = ["/run/systemd/resolve/resolv.conf", "/etc/resolv.conf"]
        .into_iter()
        .find_map(|path| fs::read_to_string(path).ok());
    Ok(text + &resolver.unwrap_or_default())
}

fn line(to: IpNet, gateway: IpAddr, device: &str, flags: &str) -> Option<String> {
    let is_real = u32::from_str_radix(flags, 16).ok()? & (REJECT | LOCAL) == 0 && device != "*";
    let via = if gateway.is_unspecified() { String::new() } else { format!(" via {gateway}") };
    is_real.then(|| format!("{to}{via} dev {device}"))
}

fn ipv4_route(row: &str) -> Option<String> {
    let [device, to, gateway, flags, _, _, _, mask, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let address = |hex| {
        u32::from_str_radix(hex, 16).ok().map(|number| IpAddr::from(Ipv4Addr::from(number.to_ne_bytes())))
    };
    line(IpNet::with_netmask(address(to)?, address(mask)?).ok()?, address(gateway)?, device, flags)
}

fn ipv6_route(row: &str) -> Option<String> {
    let [to, length, _, _, gateway, _, _, _, flags, device] = row.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let address = |hex| u128::from_str_radix(hex, 16).ok().map(|number| IpAddr::from(Ipv6Addr::from(number)));
    line(
        IpNet::new(address(to)?, u8::from_str_radix(length, 16).ok()?).ok()?,
        address(gateway)?,
        device,
        flags,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_endian = "little")]
    fn kernel_rows_become_ip_route_lines() {
        assert_eq!(
            ipv4_route("eth0\t0000600A\t0101A8C0\t0003\t0\t0\t0\t0000FFFF\t0\t0\t0").unwrap(),
            "10.96.0.0/16 via 192.168.1.1 dev eth0"
        );
        let (zero, to) = ("0".repeat(32), format!("fd00{}", "0".repeat(28)));
        assert_eq!(
            ipv6_route(&format!("{to} 40 {zero} 00 {zero} 00000100 00000001 00000000 00000001 eth0"))
                .unwrap(),
            "fd00::/64 dev eth0"
        );
    }
}
