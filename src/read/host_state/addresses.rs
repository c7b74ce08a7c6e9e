//! The addresses that a host's programs are told to use, and whether all that it holds are in view.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Output;
use crate::claims::{Claim, HostState};
use crate::source::Span;

/// Each setting, with what stands between its name and the address.
const SETTINGS: [(&str, &str); 4] = [
    ("--node-ip", "="),
    ("--apiserver-advertise-address", "="),
    ("--apiserver-advertise-address", " "),
    ("--listen-peer-urls", "=https://"),
];
/// The host's own files, as opposed to those that only lie there.
const OWN_FILES: [&str; 4] =
    ["kubeadm-flags.env", "default/kubelet", "sysconfig/kubelet", "manifests/etcd.yaml"];
const TUNNELS: [&str; 4] = ["flannel", "vxlan.calico", "cilium_vxlan", "cilium_geneve"];

pub(super) fn read(output: &Output, state: &mut HostState) {
    if is_whole_list(output) {
        state.address_list = Some(output.at);
    }
    if output.runs("kubeadm") {
        give(state, output.command, |_| output.at);
    } else if OWN_FILES.iter().any(|name| output.path.ends_with(name)) {
        for line in output.lines().filter(|line| !line.starts_with('#')) {
            give(state, line, |part| output.span_of(part));
        }
    }
    if output.has(" dstport ") {
        read_tunnels(output, state);
    }
    if output.has("FLANNEL_SUBNET=") && output.path.ends_with("subnet.env") {
        let block = output.lines().find_map(|line| line.strip_prefix("FLANNEL_SUBNET="));
        state.flannel_block = block
            .and_then(|text| Some(Claim::new(text.parse::<IpNet>().ok()?.trunc(), output.span_of(text))));
    }
}

/// A list that has loopback in it is taken to be whole.
fn is_whole_list(output: &Output) -> bool {
    let is_loopback = |line: &str| {
        line.starts_with("inet 127.0.0.1") || (line.starts_with("lo ") && line.contains("127.0.0.1/8"))
    };
    output.has("127.0.0.1") && output.lines().any(is_loopback) && !output.is_filtered()
}

fn give(state: &mut HostState, text: &str, place: impl Fn(&str) -> Span) {
    for (name, between) in SETTINGS {
        let Some(rest) = text.split_once(name).and_then(|(_, rest)| rest.strip_prefix(between)) else {
            continue;
        };
        let rest = rest.trim_start_matches(['"', '\'']);
        let written = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(rest);
        // A later try replaces an earlier one.
        state.given_addresses.retain(|(known, _)| *known != name);
        let address = written.parse().ok().filter(|own: &IpAddr| !own.is_unspecified() && !own.is_loopback());
        state.given_addresses.extend(address.map(|address| (name, Claim::new(address, place(written)))));
    }
}

/// `ip -details address`.
fn read_tunnels(output: &Output, state: &mut HostState) {
    let mut is_tunnel = false;
    for line in output.lines() {
        let mut words = line.split_whitespace();
        if line.contains(": <") {
            is_tunnel = words.nth(1).is_some_and(|name| TUNNELS.iter().any(|own| name.starts_with(own)));
        } else if let Some(port) = words.skip_while(|word| *word != "dstport").nth(1).filter(|_| is_tunnel) {
            state.tunnel_ports.extend(output.body.parsed(port));
        }
    }
}
