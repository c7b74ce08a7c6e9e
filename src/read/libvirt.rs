//! libvirt's definition of a virtual network, on which its guests get their addresses.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{FileKind, Reader};
use crate::claims::{Claim, Network, NetworkKind};
use crate::source::Excerpt;

pub fn read(reader: &mut Reader, excerpt: &Excerpt) {
    if !excerpt.text.trim_start().starts_with("<network") {
        return;
    }
    for element in excerpt.text.split("<ip ").skip(1).filter_map(|rest| rest.split('>').next()) {
        let attribute = |name: &str| element.split_once(name)?.1.split(['\'', '"']).nth(1);
        let range = attribute("address=").and_then(|written| {
            let address: IpAddr = written.parse().ok()?;
            let by_mask = || IpNet::with_netmask(address, attribute("netmask=")?.parse().ok()?).ok();
            let range =
                by_mask().or_else(|| IpNet::new(address, attribute("prefix=")?.parse().ok()?).ok())?;
            Some(Claim::new(range.trunc(), excerpt.span_of(written)))
        });
        if let Some(range) = range {
            reader.saw(FileKind::HostConfig);
            reader
                .claims
                .networks
                .push(Network { range, kind: NetworkKind::Provisioned("libvirt's network".to_owned()) });
        }
    }
}
