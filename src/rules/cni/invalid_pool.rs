use crate::releases::cni::calico;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/invalid-pool",
    severity: Severity::Error,
    summary: "A Calico or Cilium pool has a size or a combination of settings that the CNI refuses.",
    symptom: "The operator reports an error and installs nothing, or hands out no blocks.",
    explanation: "A Calico block is /20 to /32, or /116 to /128, and must fit in its pool. IPIP is for IPv4 \
                  only, and IPIP and no encapsulation both need BGP. A Cilium node mask is at most /30, and \
                  in IPv6 at most 16 bits longer than the pool's prefix. Calico's pools must not overlap.",
    evidence: Evidence::Read("the validation in Calico's operator, and Cilium's cidr_set.go"),
    example: Example {
        files: &[spec("cni: {calico: {}}\nnetwork: {nodeMask: 18}")],
        wrong: "18",
        right: "26",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    block_sizes(model, found);
    overlapping_pools(model, found);
    encapsulations(model, found);
    Ok(())
}

fn block_sizes(model: &Model, found: &mut Vec<Finding>) {
    for (pool, block) in model.pools.iter().filter_map(|pool| Some((pool, pool.block.as_ref()?))) {
        let (range, family) = (pool.range.value, pool.range.value.family());
        let (widest, narrowest) = match pool.allocator {
            Allocator::Calico => calico::block_sizes(family).into_inner(),
            Allocator::CiliumPool => (0, family.pick(30, (range.prefix_len() + 16).min(126))),
            _ => continue,
        };
        let widest = widest.max(range.prefix_len());
        if !(widest..=narrowest).contains(&block.value) {
            let finding = Finding::error(format!(
                "{} {range} cannot be cut into /{} blocks",
                pool.allocator.range_name(),
                block.value
            ));
            found.push(
                finding
                    .label(block, "the block size")
                    .label(&pool.range, "the pool")
                    .help(format!("use a block size from /{widest} to /{narrowest}, or resize the pool")),
            );
        }
    }
}

/// Pools in different files may be alternatives, or an object and its dump.
fn overlapping_pools(model: &Model, found: &mut Vec<Finding>) {
    let ranges = model.calico().written_pools().filter_map(|pool| pool.range.claim());
    for (_, ranges) in &ranges.chunk_by(|range| range.origin.span.file) {
        let ranges = ranges.sorted_by_key(|range| range.value.trunc()).collect_vec();
        let overlap = ranges
            .iter()
            .tuple_windows()
            .find(|(one, other)| one.value != other.value && one.value.overlaps(&other.value));
        found.extend(overlap.map(|(one, other)| {
            Finding::error(format!("Calico's pools {} and {} overlap", one.value, other.value))
                .label(*other, "Calico refuses this pool")
                .label(*one, "this pool has those addresses already")
                .help("give each pool a range of its own")
        }));
    }
}

fn encapsulations(model: &Model, found: &mut Vec<Finding>) {
    let vxlan_backend = model.calico().uses(CalicoFeature::VxlanBackend).next();
    for (pool, transport) in
        model.calico().written_pools().filter_map(|pool| Some((pool, pool.transport.as_ref()?)))
    {
        let is_ipip = matches!(transport.value, Transport::Ipip | Transport::IpipCrossSubnet);
        if let Some(range) = pool.range.claim().filter(|range| is_ipip && range.value.family() == Family::V6)
        {
            found.push(
                Finding::error("IPIP cannot carry an IPv6 pool")
                    .label(transport, "IPIP carries IPv4 only")
                    .label(range, "an IPv6 range")
                    .help("use VXLAN or None"),
            );
        } else if let Some(bgp) = model.calico().bgp_off_for(transport.origin).filter(|_| {
            pool.form == CalicoForm::Operator && (is_ipip || transport.value == Transport::Routed)
        }) {
            let finding =
                Finding::error(format!("a Calico pool with {} needs BGP, which is off", transport.value));
            found.push(
                finding
                    .label(transport, "takes its routes from BGP")
                    .label(bgp, "BGP is off here")
                    .help("set the encapsulation to VXLAN, or bgp to Enabled"),
            );
        } else if let Some(backend) =
            vxlan_backend.filter(|backend| is_ipip && backend.origin.span.file == transport.origin.span.file)
        {
            let finding = Finding::warning(
                "an IPIP pool takes its routes from BGP, which the vxlan backend does not run; this breaks unless Felix is set to program them",
            );
            found.push(
                finding
                    .symptom("Pods on different nodes cannot reach each other.")
                    .label(transport, "IPIP")
                    .label(backend, "this backend runs no BGP")
                    .help("switch the pool from IPIP to VXLAN, or set calico_backend to bird"),
            );
        }
    }
}
