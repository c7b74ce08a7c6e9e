//! Every SAN, with the reason for it.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::documents::soft;
use super::settings::{Machine, Settings, origin};
use crate::claims::{Claim, Role, San};
use crate::finding::Origin;
use crate::tree::{Node, Value};
use crate::values::Host;

pub struct PlannedSan {
    pub san: Claim<San>,
    pub reason: String,
}

pub struct SanPlan {
    pub api_server: Vec<PlannedSan>,
    /// For both of etcd's lists. Joining nodes share them, so they hold every member.
    pub etcd: Vec<PlannedSan>,
}

#[derive(Default)]
struct Collector {
    sans: Vec<PlannedSan>,
    seen: HashSet<San>,
}

impl Collector {
    fn san(&mut self, san: San, origin: Origin, reason: impl Into<String>) {
        if self.seen.insert(san.clone()) {
            self.sans.push(PlannedSan { san: Claim::new(san, origin), reason: reason.into() });
        }
    }

    fn address(&mut self, address: IpAddr, origin: Origin, reason: impl Into<String>) {
        self.san(San::Host(Host::Address(address)), origin, reason);
    }

    fn machine(&mut self, machine: &Machine, what: &str) {
        self.san(San::Host(Host::Name(machine.name().clone())), machine.at.into(), what);
        for address in &machine.addresses {
            self.address(address.value, address.origin, format!("{what} {}", machine.name()));
        }
    }
}

impl SanPlan {
    pub fn new(settings: &Settings) -> Self {
        Self { api_server: api_server(settings), etcd: etcd(settings) }
    }
}

pub fn to_list(sans: &[PlannedSan]) -> Option<Node> {
    let items =
        sans.iter().map(|planned| soft(planned.san.value.to_string(), &planned.san).noted(&planned.reason));
    Some(Node::new(Value::List(items.collect()), sans.first()?.san.origin.span))
}

fn api_server(settings: &Settings) -> Vec<PlannedSan> {
    let kubernetes = &settings.spec.kubernetes;
    let mut sans = Collector::default();
    if let Some(endpoint) = &settings.endpoint {
        sans.san(San::Host(endpoint.value.host.clone()), endpoint.origin, "the endpoint");
    }
    if let Some(address) = &kubernetes.virtual_ip {
        sans.address(address.0, settings.origin("kubernetes.virtualIP"), "the virtual IP");
    }
    settings.with_role(Role::ControlPlane).for_each(|machine| sans.machine(machine, "control-plane node"));
    for machine in settings.machines.iter().filter(|machine| machine.node.role != Role::Etcd) {
        if let Some(address) = &machine.node.public_address {
            sans.address(
                address.0,
                machine.origin("publicAddress"),
                format!("public address of {}", machine.name()),
            );
        }
    }
    let (at, reason) = (settings.origin("name"), "loopback, for tunnels and local proxies");
    sans.san(San::Host(Host::localhost()), at, reason);
    sans.address(Ipv4Addr::LOCALHOST.into(), at, reason);
    if settings.has_ipv6() {
        sans.address(Ipv6Addr::LOCALHOST.into(), at, reason);
    }
    for (san, field) in kubernetes.extra_sans.iter().zip(settings.root.at("kubernetes.extraSANs").items()) {
        sans.san(san.0.clone(), origin(field, at.span), "from extraSANs");
    }
    sans.sans
}

fn etcd(settings: &Settings) -> Vec<PlannedSan> {
    let Some(role) = settings.etcd_role() else { return Vec::new() };
    let mut sans = Collector::default();
    settings.with_role(role).for_each(|machine| sans.machine(machine, "etcd member"));
    let sites: HashSet<&str> =
        settings.with_role(role).filter_map(|machine| settings.site_name(machine)).collect();
    for (nat, field) in settings.nats() {
        let (from, to) = (nat.from.0.0.as_str(), nat.to.0.0.as_str());
        if sites.contains(from) && sites.contains(to) {
            for (source, place) in nat.source.values().zip(field.get("source").one_or_many()) {
                sans.address(
                    source,
                    origin(place, settings.root.span),
                    format!("NAT: members in {from} reach {to} from this address"),
                );
            }
        }
    }
    sans.sans
}
