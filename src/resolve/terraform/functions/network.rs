//! `cidrsubnet` and its kin. A result is defined where its prefix is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use itertools::Itertools;

use crate::resolve::value::Value;

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let [Value::String(prefix), rest @ ..] = arguments else { return None };
    let range = parse(prefix.known().filter(|_| name.starts_with("cidr"))?)?;
    let numbers: Vec<i64> = rest.iter().map(Value::integer).collect::<Option<_>>()?;
    let derived = |result: &dyn ToString| Value::from(prefix.derive(&result.to_string()));
    Some(match (name, numbers.as_slice()) {
        ("cidrnetmask", []) => derived(&range.netmask()),
        ("cidrhost", [number]) => derived(&host(range, *number)?),
        ("cidrsubnet", [bits, number]) => {
            let size = size(range, *bits)?;
            derived(&subnet(range, *bits, size.checked_mul(u128::try_from(*number).ok()?)?)?)
        }
        ("cidrsubnets", _) => subnets(range, &numbers)?.iter().map(|subnet| derived(subnet)).collect(),
        _ => return None,
    })
}

/// Terraform reads an octet with leading zeros as decimal, and clears host bits.
fn parse(prefix: &str) -> Option<IpNet> {
    let (address, length) = prefix.split_once('/')?;
    let octets = address.split('.').map(|octet| octet.parse::<u8>().ok()).collect::<Option<Vec<_>>>();
    let address = octets.map_or_else(|| address.to_owned(), |octets| octets.iter().join("."));
    Some(IpNet::new(address.parse().ok()?, length.parse().ok()?).ok()?.trunc())
}

/// How many addresses a subnet has whose prefix is longer by `bits`.
fn size(range: IpNet, bits: i64) -> Option<u128> {
    let left = (range.max_prefix_len() - range.prefix_len()).checked_sub(u8::try_from(bits).ok()?)?;
    1u128.checked_shl(left.into())
}

fn address_at(range: IpNet, offset: u128) -> Option<IpAddr> {
    (offset < size(range, 0)?).then(|| match range.network() {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits() + offset as u32).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() + offset).into(),
    })
}

fn host(range: IpNet, number: i64) -> Option<IpAddr> {
    let distance = u128::from(number.unsigned_abs());
    address_at(range, if number < 0 { size(range, 0)?.checked_sub(distance)? } else { distance })
}

fn subnet(range: IpNet, bits: i64, offset: u128) -> Option<IpNet> {
    IpNet::new(address_at(range, offset)?, range.prefix_len() + u8::try_from(bits).ok()?).ok()
}

fn subnets(range: IpNet, lengths: &[i64]) -> Option<Vec<IpNet>> {
    let mut free = 0u128;
    let next = |bits: &i64| {
        let size = size(range, *bits)?;
        let start = free.checked_next_multiple_of(size)?;
        free = start.checked_add(size)?;
        subnet(range, *bits, start)
    };
    lengths.iter().map(next).collect()
}
