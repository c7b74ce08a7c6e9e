//! The path to the API: balancers, holders of a virtual IP, and the kubeconfigs that the cluster shares.

mod haproxy;
mod keepalived;
pub mod kube_vip;
mod nginx;

use std::net::{IpAddr, Ipv4Addr};

use super::{FileKind, Reader};
use crate::claims::{Bind, Claim, Listener, SharedKubeconfig};
use crate::source::Excerpt;
use crate::tree::Node;
use crate::values::{Endpoint, FromText, Host, is_placeholder};

pub fn read_text(reader: &mut Reader, excerpt: &Excerpt) {
    let listeners =
        haproxy::read(excerpt, reader.may_have_branches()).into_iter().chain(nginx::read(excerpt));
    for listener in listeners.filter(may_be_for_the_api) {
        reader.saw(FileKind::LoadBalancer);
        reader.claims.listeners.push(listener);
    }
    keepalived::read(reader, excerpt);
}

/// Little but its ports tells it from a balancer for anything else.
fn may_be_for_the_api(listener: &Listener) -> bool {
    let mut ports = listener.binds.iter().map(|bind| &bind.port).chain(&listener.server_ports);
    ports.any(|port| port.value % 10_000 == 6443 || (port.value == 8443 && listener.is_named_for_api))
}

pub fn read_shared_kubeconfig(reader: &mut Reader, config_map: &str, root: &Node) {
    let (config_map, namespace) = match config_map {
        "kube-proxy" => ("kube-proxy", "kube-system"),
        _ => ("cluster-info", "kube-public"),
    };
    let server =
        reader.keyword(root.at("clusters").item(0).at("cluster.server"), |url| Endpoint::from_url(url).ok());
    let shared = server.into_claim().map(|server| SharedKubeconfig { config_map, namespace, server });
    reader.claims.shared_kubeconfigs.extend(shared);
}

fn port_of(excerpt: &Excerpt, word: &str) -> Option<Claim<u16>> {
    excerpt.parsed(word.rsplit(':').next()?)
}

fn bind(excerpt: &Excerpt, word: &str) -> Option<Bind> {
    let address = match word.rsplit_once(':').map_or("", |(host, _)| host).trim_matches(['[', ']']) {
        "" | "*" => Some(IpAddr::V4(Ipv4Addr::UNSPECIFIED)),
        "localhost" => Some(IpAddr::V4(Ipv4Addr::LOCALHOST)),
        host => host.parse().ok(),
    };
    Some(Bind { port: port_of(excerpt, word)?, address })
}

impl Listener {
    fn new(program: &'static str) -> Self {
        let (binds, servers, server_ports, meddling) = Default::default();
        Self {
            program,
            binds,
            servers,
            server_ports,
            has_all_servers: true,
            is_named_for_api: false,
            meddling,
        }
    }

    fn add_server(&mut self, excerpt: &Excerpt, word: &str) {
        // HAProxy needs no brackets around an IPv6 address.
        let host = word.rsplit_once(':').map_or(word, |(host, _)| host).trim_matches(['[', ']']);
        let port = port_of(excerpt, word);
        match Host::from_text(host).ok().filter(|_| !is_placeholder(host)) {
            Some(host) => {
                let server = Endpoint { host, port: port.as_ref().map(|port| port.value) };
                self.servers.push(Claim::new(server, excerpt.span_of(word)));
            }
            None => self.has_all_servers = false,
        }
        self.server_ports.extend(port);
    }
}
