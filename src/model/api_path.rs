//! The way from a client to the API servers, and where logs show it to fail.

use std::net::IpAddr;

use itertools::Itertools;

use super::Model;
use crate::catalogue::{DialFailure, Slot};
use crate::claims::{Claim, Form, KubeVip, Listener, Setting, SharedKubeconfig, VrrpInstance};
use crate::releases::kubernetes::DEFAULT_API_PORT;
use crate::source::Span;
use crate::values::Host;

#[derive(Clone, Copy)]
pub struct ApiPath<'a>(&'a Model<'a>);

impl Model<'_> {
    pub fn api_path(&self) -> ApiPath<'_> {
        ApiPath(self)
    }
}

/// A client's attempt to reach the API, as a log shows it.
pub struct FailedDial {
    pub at: Span,
    pub failure: DialFailure,
    pub host: Claim<Host>,
    pub port: u16,
}

impl<'a> ApiPath<'a> {
    /// The port on which the API servers themselves listen.
    pub fn server_port(self) -> Option<Claim<u16>> {
        let settings = self.0.all(|claims| &claims.api_ports);
        let mut set = settings.clone().filter_map(Setting::claim).peekable();
        if let Some(first) = set.peek().copied() {
            return set.all(|port| port.value == first.value).then(|| first.clone());
        }
        let config = self.0.config().filter(|config| config.form != Form::Dump)?;
        let is_hidden = settings.into_iter().any(|setting| setting.omitted().is_none());
        Setting::Omitted(config.at).or_default(DEFAULT_API_PORT, "kubeadm").filter(|_| !is_hidden)
    }

    /// The control-plane endpoint, with the port that clients dial.
    pub fn endpoint(self) -> Option<(Claim<Host>, Claim<u16>)> {
        let endpoint = self.0.settle(|config| config.endpoint.clone()).into_claim()?;
        let port = endpoint.value.port.or_else(|| Some(self.server_port()?.value))?;
        Some((endpoint.with(endpoint.value.host.clone()), endpoint.with(port)))
    }

    pub fn endpoint_address(self) -> Option<Claim<IpAddr>> {
        let (host, _) = self.endpoint()?;
        Some(host.with(host.value.address()?))
    }

    pub fn listeners(self) -> impl Iterator<Item = &'a Listener> + Clone {
        self.0.all(|claims| &claims.listeners)
    }

    pub fn vrrp_instances(self) -> impl Iterator<Item = &'a VrrpInstance> + Clone {
        self.0.all(|claims| &claims.vrrp_instances)
    }

    pub fn kube_vips(self) -> impl Iterator<Item = &'a KubeVip> + Clone {
        self.0.all(|claims| &claims.kube_vips)
    }

    pub fn shared_kubeconfigs(self) -> impl Iterator<Item = &'a SharedKubeconfig> {
        self.0.all(|claims| &claims.shared_kubeconfigs)
    }

    /// Whether keepalived or kube-vip is told to hold this address.
    pub fn is_virtual(self, address: IpAddr) -> bool {
        let of_vrrp = self.vrrp_instances().flat_map(|instance| &instance.addresses);
        let of_kube_vip = self.kube_vips().filter_map(|own| own.address.as_ref());
        of_vrrp.chain(of_kube_vip).chain(self.0.virtual_ips()).any(|own| own.value == address)
    }

    /// Whether a node has this name or address, as far as the files show.
    pub fn is_node(self, host: &Host) -> bool {
        match host {
            Host::Address(address) => self.0.nodes().addresses().any(|(_, own)| own.value == *address),
            Host::Name(name) => {
                self.0.nodes.iter().any(|node| node.name.as_ref().is_some_and(|own| own.value == *name))
            }
        }
    }

    pub fn failed_dials(self) -> Vec<FailedDial> {
        let dials = self.0.logged("symptom/api-unreachable").filter_map(|sighting| {
            let host = sighting.value(Slot::Host)?;
            let port = sighting.value(Slot::Port).or(sighting.value(Slot::ApiPort));
            Some(FailedDial {
                at: sighting.at,
                failure: DialFailure::of(sighting.signature)?,
                host: host.parsed()?,
                port: port.map_or(Some(DEFAULT_API_PORT), |port| port.value.parse().ok())?,
            })
        });
        dials.collect_vec()
    }

    /// Whether there are failed dials, and this is true of each.
    pub fn all_failed_dials(self, test: impl Fn(&FailedDial) -> bool) -> bool {
        let dials = self.failed_dials();
        !dials.is_empty() && dials.iter().all(test)
    }

    /// Whether a log shows that clients do not get through to the endpoint.
    pub fn does_endpoint_fail(self) -> bool {
        let Some((host, port)) = self.endpoint() else { return false };
        self.failed_dials().iter().any(|dial| dial.host.value == host.value && dial.port == port.value)
    }

    /// A line which says that this port is taken.
    pub fn port_in_use(self, port: u16) -> Option<Span> {
        let lines = self.0.logged("host/port-in-use").chain(self.0.logged("api/balancer"));
        let mut lines =
            lines.filter(|line| line.signature.patterns.iter().any(|text| text.contains(" in use")));
        lines
            .find(|line| line.values.iter().any(|(_, own)| own.value.parse() == Ok(port)))
            .map(|line| line.at)
    }
}
