//! The names that kubeadm will put in the API server's certificate.

use super::{Model, default_services};
use crate::claims::{ClusterConfig, Mention, NodeClaim, Role, Sans};
use crate::values::{DnsName, FromText, Host, Net};

pub struct ApiCertificate {
    /// What every control-plane node's certificate holds.
    pub shared: Sans,
    /// What some control-plane node adds of its own.
    own: Sans,
    knows_addresses: bool,
    knows_names: bool,
    /// Whether there may be control-plane nodes that no file shows.
    may_have_more_nodes: bool,
}

/// How sure it is that a certificate lacks a host.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Unless the host is a control-plane node's own name or address.
    Likely,
    Certain,
}

impl ApiCertificate {
    pub fn new(model: &Model, config: &ClusterConfig) -> Self {
        let mut shared = config.api_sans.sans();
        let domain = config.domain.or_default(DnsName::cluster_local(), "kubeadm");
        let names = ["kubernetes", "kubernetes.default", "kubernetes.default.svc"]
            .into_iter()
            .filter_map(|name| DnsName::from_text(name).ok());
        shared.add(
            names.chain(domain.map(|domain| domain.value.child("kubernetes.default.svc"))).map(Host::Name),
        );
        let services = config.service_subnet.or_default(default_services(), "kubeadm");
        shared.add(services.and_then(|services| services.value.first().nth(1)).map(Host::Address));
        shared.add(config.endpoint.value().map(|endpoint| endpoint.host.clone()));

        let control_plane = || model.nodes.iter().filter(|node| node.is(Role::ControlPlane));
        let by_default_route: Vec<_> =
            model.all(|claims| &claims.hosts).filter_map(super::multi_homed::picked_address).collect();
        let advertised = |node: &NodeClaim| match node.advertise.value() {
            Some(address) => vec![*address],
            None => node.addresses.iter().chain(&by_default_route).map(|address| address.value).collect(),
        };
        let mut own = Sans::default();
        own.add(control_plane().flat_map(advertised).map(Host::Address));
        own.add(control_plane().filter_map(|node| Some(Host::Name(node.name.as_ref()?.value.clone()))));
        let is_listed = model
            .all(|claims| &claims.nodes)
            .any(|node| matches!(node.mention, Mention::Listing | Mention::Spec));
        let knows = |has: &dyn Fn(&NodeClaim) -> bool| {
            if is_listed {
                control_plane().any(has)
            } else {
                control_plane().next().is_some() && control_plane().all(has)
            }
        };
        Self {
            shared,
            own,
            knows_addresses: knows(&|node| {
                !advertised(node).is_empty()
                    && (node.advertise.place().is_some() || !node.addresses.is_empty())
            }),
            knows_names: knows(&|node| node.name.is_some()),
            // A host's output may have come from another machine than the one that runs kubeadm.
            may_have_more_nodes: !is_listed
                && (config.endpoint.omitted().is_none()
                    || control_plane()
                        .any(|node| node.all_addresses().next().is_none() && !by_default_route.is_empty())),
        }
    }

    pub fn covers(&self, host: &Host) -> bool {
        self.shared.cover(host) || self.own.cover(host)
    }

    /// Whether the certificate lacks a host, as far as the files can tell.
    pub fn lacks(&self, host: &Host) -> Option<Certainty> {
        // A dotted name is seldom a node's own, but can be.
        let (is_known, is_seldom_own) = match host {
            _ if self.covers(host) => return None,
            _ if host.is_loopback() => return Some(Certainty::Certain),

            Host::Address(_) => (self.knows_addresses, false),
            Host::Name(name) => (self.knows_names, name.has_dot()),
        };
        match (is_known, self.may_have_more_nodes) {
            (true, false) => Some(Certainty::Certain),
            (true, true) => Some(Certainty::Likely),
            (false, _) => is_seldom_own.then_some(Certainty::Likely),
        }
    }
}
