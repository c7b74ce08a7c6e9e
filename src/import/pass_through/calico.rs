//! The remainder of Calico's settings, from an Installation, its chart's values, or a manifest install.

use ipnet::IpNet;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::Carrier;
use crate::import::Fate;
use crate::import::originals::Kind;
use crate::model::Model;
use crate::plan::is_carved;
use crate::releases::cni::CniKind;
use crate::tree::{Field, Node, Value};
use crate::values::{Family, FromText, HasFamily};

const POOLS: &str = "calicoNetwork.ipPools";
/// The variables of `calico-node` that reach the spec through the model, or that the operator sets likewise.
const SETTLED_VARIABLES: [&str; 16] = [
    "DATASTORE_TYPE",
    "WAIT_FOR_DATASTORE",
    "CLUSTER_TYPE",
    "IP",
    "IP6",
    "CALICO_DISABLE_FILE_LOGGING",
    "CALICO_IPV4POOL_CIDR",
    "CALICO_IPV4POOL_IPIP",
    "CALICO_IPV4POOL_VXLAN",
    "CALICO_IPV4POOL_BLOCK_SIZE",
    "CALICO_IPV6POOL_CIDR",
    "CALICO_IPV6POOL_VXLAN",
    "CALICO_IPV6POOL_BLOCK_SIZE",
    "FELIX_DEFAULTENDPOINTTOHOSTACTION",
    "FELIX_IPV6SUPPORT",
    "FELIX_HEALTHENABLED",
];

impl Carrier<'_, '_> {
    pub fn calico(&mut self, planned: &Node) -> Option<Node> {
        let of_chart = self.helm_values(CniKind::Calico).and_then(|mut values| {
            values.remove("installation.enabled");
            let installation = values.remove("installation");
            self.remark_on_values(values.entries(), "");
            installation
        });
        let stated = self.originals.take(Kind::Installation, |_| true).or(of_chart);
        let wanted = stated.unwrap_or_else(|| self.of_manifest_install(planned));
        self.difference(&as_planned_beside(planned, &wanted), &wanted)
    }

    fn of_manifest_install(&mut self, planned: &Node) -> Node {
        let mut wanted = of_model(self.model, planned);
        while let Some(pool) = self.originals.take(Kind::CalicoPool, |_| true) {
            let range = pool.at("cidr").text().and_then(|range| IpNet::read(range).ok());
            set_nat(&mut wanted, pool.at("natOutgoing"), |own| Some(own) == range.map(|range| range.trunc()));
        }
        let Some(container) = self.originals.take(Kind::CalicoNode, |_| true) else { return wanted };
        let variables = || {
            container
                .at("env")
                .items()
                .filter_map(|variable| Some((variable.get("name").text()?, variable.get("value"))))
        };
        let mut settled = SETTLED_VARIABLES.to_vec();
        for family in Family::BOTH {
            let names @ [nat, method] = family.pick(
                ["CALICO_IPV4POOL_NAT_OUTGOING", "IP_AUTODETECTION_METHOD"],
                ["CALICO_IPV6POOL_NAT_OUTGOING", "IP6_AUTODETECTION_METHOD"],
            );
            let value = |name| variables().find(|(own, _)| *own == name).map(|(_, value)| value);
            value(nat)
                .into_iter()
                .for_each(|is_on| set_nat(&mut wanted, is_on, |range| range.family() == family));
            let path = family
                .pick("calicoNetwork.nodeAddressAutodetectionV4", "calicoNetwork.nodeAddressAutodetectionV6");
            let detection = detection(value(method).and_then(Field::text).unwrap_or("first-found"));
            settled.extend(&names[..1 + usize::from(detection.is_some())]);
            if let Some(detection) = detection.filter(|_| wanted.at(path).is_present()) {
                wanted.put(path, Node::from_json(detection, container.span));
            }
        }
        for (name, value) in variables().filter(|(name, value)| value.is_present() && !settled.contains(name))
        {
            self.remarks.add(Fate::NotCarried, value.place(), format!("calico-node's {name}"));
        }
        wanted
    }
}

/// The operator's words for an `IP_AUTODETECTION_METHOD`.
fn detection(method: &str) -> Option<Json> {
    Some(match method.split_once('=').unwrap_or((method, "")) {
        ("first-found", _) => json!({"firstFound": true}),
        ("kubernetes-internal-ip", _) => json!({"kubernetes": "NodeInternalIP"}),
        ("interface", names) => json!({"interface": names}),
        ("skip-interface", names) => json!({"skipInterface": names}),
        ("can-reach", host) => json!({"canReach": host}),
        ("cidr", ranges) => json!({"cidrs": ranges.split(',').collect_vec()}),
        _ => return None,
    })
}

fn pools_of(installation: &mut Node) -> Option<&mut Vec<Node>> {
    let at = installation.at(POOLS).place().filter(|_| installation.at(POOLS).is_present())?;
    if let Value::List(pools) = &mut installation.path_mut(POOLS, at).value { Some(pools) } else { None }
}

fn range_of(pool: &Node) -> Option<IpNet> {
    IpNet::read(pool.at("cidr").text()?).ok()
}

fn set_nat(installation: &mut Node, is_on: Field, is_meant: impl Fn(IpNet) -> bool) {
    let setting = if is_on.text().map(bool::read) == Some(Ok(true)) { "Enabled" } else { "Disabled" };
    for pool in
        pools_of(installation).into_iter().flatten().filter(|pool| range_of(pool).is_some_and(&is_meant))
    {
        pool.put("natOutgoing", Node::from_json(setting, pool.span));
    }
}

/// The planned Installation as it will be beside the pass-through, which may carve a pool or narrow its
/// tunnel, and replaces the way to detect addresses as a whole.
fn as_planned_beside(planned: &Node, wanted: &Node) -> Node {
    let mut planned = planned.clone();
    let names = wanted.at(POOLS).items().filter_map(|pool| pool.get("encapsulation").text());
    let narrowed: Vec<&str> = names.filter_map(|name| name.strip_suffix("CrossSubnet")).collect();
    if let Some(pools) = pools_of(&mut planned) {
        pools.retain(|pool| !range_of(pool).is_some_and(|range| is_carved(range, wanted.at(POOLS))));
        for tunnel in pools.iter_mut().map(|pool| pool.path_mut("encapsulation", wanted.span)) {
            tunnel.mark.fixed &= !tunnel.text().is_some_and(|name| narrowed.contains(&name));
        }
    }
    for path in ["calicoNetwork.nodeAddressAutodetectionV4", "calicoNetwork.nodeAddressAutodetectionV6"] {
        if wanted
            .at(path)
            .node()
            .zip(planned.at(path).node())
            .is_some_and(|(wanted, own)| !own.means_the_same(wanted))
        {
            planned.remove(path);
        }
    }
    planned
}

/// The pools and MTU that lint has read, on top of the planned Installation.
fn of_model(model: &Model, planned: &Node) -> Node {
    let mut wanted = planned.clone();
    if let Some(mtu) =
        model.all(|claims| &claims.mtus).find(|mtu| mtu.cni == CniKind::Calico && mtu.bytes.value > 0)
    {
        wanted.put("calicoNetwork.mtu", Node::from_json(mtu.bytes.value, mtu.bytes.origin.span));
    }
    let pools = model.all(|claims| &claims.calico_pools).filter_map(|pool| {
        let range = pool.range.claim().map(|range| range.with(range.value.trunc()));
        let range = range.or_else(|| model.pods.claim().map(|pods| pods.with(pods.value.first().trunc())))?;
        let own =
            planned.at(POOLS).items().find(|own| own.get("cidr").text() == Some(&range.value.to_string()));
        let mut keys =
            own.and_then(Field::node).map_or_else(|| json!({"cidr": range.value.to_string()}), Node::to_json);
        if let Some(transport) = &pool.transport {
            keys["encapsulation"] =
                if transport.value.is_tunnel() { transport.value.to_string() } else { "None".to_owned() }
                    .into();
        }
        if let Some(block) = pool.block.value() {
            keys["blockSize"] = json!(block);
        }
        Some(Node::from_json(keys, range.origin.span))
    });
    let pools: Vec<Node> = pools.unique_by(|pool| pool.at("cidr").text().map(str::to_owned)).collect();
    if let Some(at) = pools.first().map(|pool| pool.span) {
        wanted.put(POOLS, Node::new(Value::List(pools), at));
    }
    wanted
}
