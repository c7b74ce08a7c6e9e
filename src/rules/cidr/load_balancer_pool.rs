use crate::model::Pool;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/load-balancer-pool",
    severity: Severity::Error,
    summary: "A load balancer's address pool holds an address that is in use.",
    symptom: "Once a Service is given that address, the machine or range that had it becomes unreachable.",
    explanation: "MetalLB and Cilium hand out every address of a pool, from the first. The pool may share the \
        nodes' subnet, and must avoid the nodes, the router, the API's address, the nameservers, and \
        the pod and service ranges.",
    evidence: Evidence::Read("MetalLB's allocator and documentation"),
    example: Example {
        files: &[
            script("kubeadm init --apiserver-advertise-address 192.168.1.10"),
            file(
                "pool.yaml",
                "apiVersion: metallb.io/v1beta1\nkind: IPAddressPool\nspec: {addresses: [192.168.1.0/24]}",
            ),
        ],
        wrong: "192.168.1.0/24",
        right: "192.168.1.240-192.168.1.250",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let mut pools = model.load_balancer_pools().peekable();
    let taken = if pools.peek().is_some() { addresses_in_use(model) } else { Vec::new() };
    for pool in pools {
        let held = taken.iter().filter(|(range, _)| pool.value.touches(&range.value)).collect_vec();
        let message = format!(
            "the load-balancer pool {} overlaps {}",
            pool.value,
            listed(held.iter().map(|(_, name)| name))
        );
        // A pool of one address on one node is a known way to serve from that node's own.
        let finding = match held.len() {
            0 => continue,
            _ if pool.value.first == pool.value.last => {
                Finding::warning(format!("{message}, which breaks if another node announces it"))
            }
            _ => Finding::error(message),
        };
        found.push(
            finding
                .label(pool, "all of these are handed out")
                .labels(held.iter().map(|(range, name)| (range, name.clone())))
                .help("narrow the pool to addresses that nothing else uses"),
        );
    }
    Ok(())
}

/// Each address or range that something has already, with what that is.
fn addresses_in_use(model: &Model) -> Vec<(Claim<IpNet>, String)> {
    let single = |address: &Claim<IpAddr>, name: String| (address.with(address.value.into()), name);
    let nodes =
        model.nodes().addresses().map(|(node, own)| single(own, format!("{} ({})", node.title(), own.value)));
    let routers = model
        .hosts()
        .default_gateways()
        .map(|router| single(&router, format!("the router {}", router.value)));
    let is_machine =
        |network: &&Network| matches!(network.kind, NetworkKind::Server(_) | NetworkKind::NatSource);
    let machines =
        model.networks.iter().filter(is_machine).map(|network| (network.range.clone(), network.to_string()));
    // An address that a load balancer puts on an interface has no network of its own, and so is no link.
    let hosts = model.hosts().links().flatten().map(|own| own.with(own.value.addr()));
    let hosts = hosts.map(|own| single(&own, format!("a host's own address {}", own.value)));
    // Cilium's stock pool covers all of 10.0.0.0/8, and uses next to none of it.
    let is_sparse = |pool: &Pool| pool.allocator == Allocator::CiliumPool || pool.shares_host_link;
    let ranges =
        model.ranges().unwrap_or_default().into_iter().filter(|own| !own.pool.is_some_and(is_sparse));
    let ranges = ranges.map(|own| (own.range.clone(), format!("{} {}", own.name(), own.range.value)));
    nodes
        .chain(routers)
        .chain(machines)
        .chain(hosts)
        .chain(ranges)
        .unique_by(|(range, _)| range.value)
        .collect()
}
