//! Ruby's `IPAddr`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::value::Value;
use super::{Invocation, Outcome, Ruby};
use crate::source::Text;

/// `IPAddr.new`, which drops the host's bits.
pub fn parse(text: &Text) -> Option<Value> {
    let network = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()?;
    Some(Value::Address(network.trunc(), text.clone()))
}

fn moved(address: IpAddr, distance: i64) -> Option<IpAddr> {
    Some(match address {
        IpAddr::V4(own) => {
            Ipv4Addr::from(u32::from(own).checked_add_signed(distance.try_into().ok()?)?).into()
        }
        IpAddr::V6(own) => Ipv6Addr::from(u128::from(own).checked_add_signed(distance.into())?).into(),
    })
}

impl Ruby<'_, '_> {
    pub(super) fn address_method(&mut self, own: IpNet, origin: &Text, call: Invocation) -> Outcome {
        let in_network = |address: IpAddr| {
            Some(Value::Address(IpNet::new(address, own.prefix_len()).ok()?, origin.clone()))
        };
        call.need(match (call.name, call.arguments, own.addr()) {
            ("succ", [], address) => moved(address, 1).and_then(in_network),
            ("+", [Value::Integer(distance)], address) => moved(address, *distance).and_then(in_network),
            ("|", [Value::Integer(bits)], IpAddr::V4(address)) => {
                u32::try_from(*bits).ok().and_then(|bits| in_network((address | Ipv4Addr::from(bits)).into()))
            }
            ("mask", [Value::Integer(length @ 0..=128)], address) => IpNet::new(address, *length as u8)
                .ok()
                .map(|network| Value::Address(network.trunc(), origin.clone())),
            ("prefix", [], _) => Some(Value::Integer(own.prefix_len().into())),
            ("netmask", [], IpAddr::V4(_)) => Some(Value::String(origin.derive(&own.netmask().to_string()))),
            ("to_string", [], IpAddr::V4(address)) => {
                Some(Value::String(origin.derive(&address.to_string())))
            }
            ("to_i", [], IpAddr::V4(address)) => Some(Value::Integer(u32::from(address).into())),
            ("to_range", [], IpAddr::V4(_)) if own.prefix_len() >= 20 => {
                let count = 1 << (32 - own.prefix_len());
                self.afford(count as usize / 8, call.at)?;
                let host = |index| Some(Value::Address(moved(own.network(), index)?.into(), origin.clone()));
                Some(self.list((0..count).filter_map(host)))
            }
            _ => None,
        })
    }
}
