//! The addresses that MetalLB and Cilium hand to Services.

use std::net::IpAddr;

use super::{FileKind, Reader};
use crate::claims::AddressSpan;
use crate::tree::Field;

pub fn read(reader: &mut Reader, addresses: Field) {
    reader.saw(FileKind::LoadBalancer);
    let pools: Vec<_> = addresses.one_or_many().filter_map(|range| reader.claim(range)).collect();
    reader.claims.balancer_pools.extend(pools);
}

/// MetalLB's configuration from before its custom resources.
pub fn read_metallb_config(reader: &mut Reader, config: Field) {
    config.get("address-pools").items().for_each(|pool| read(reader, pool.get("addresses")));
}

/// A block of Cilium's pool: a range, or a first and a last address.
pub fn read_cilium_block(reader: &mut Reader, block: Field) {
    read(reader, block.get("cidr"));
    let (start, stop) =
        (reader.claim::<IpAddr>(block.get("start")), reader.claim(block.get("stop").or(block.get("start"))));
    let span =
        start.zip(stop).map(|(start, stop)| start.with(AddressSpan { first: start.value, last: stop.value }));
    reader.claims.balancer_pools.extend(span);
}
