use super::each_host::{self, unless};
use crate::model::SeenHost;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "host/address-not-held",
    severity: Severity::Error,
    summary: "A node is told to use an address that none of its interfaces has.",
    symptom: "etcd exits with \"cannot assign requested address\", or the kubelet registers no address.",
    explanation: "A cloud's public address is translated on the way, and is on no interface. A node's address also \
        changes with its DHCP lease, while kubeadm's files keep the old one. A name or address that clients \
        only dial belongs in the SANs or in `controlPlaneEndpoint`.",
    evidence: Evidence::Lab("diagnose"),
    example: Example {
        files: &[file(
            "node.txt",
            "root@cp:~# ip -br addr\nlo    UNKNOWN  127.0.0.1/8\nens4  UP       10.142.0.6/24\n\
             root@cp:~# kubeadm init --apiserver-advertise-address=203.0.113.25",
        )],
        wrong: "203.0.113.25",
        right: "10.142.0.6",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    each_host::check(model, found, |host| {
        let list = host.state.address_list.filter(|_| host.links().next().is_some())?;
        let (doubt, setting, address) = own_setting(model, host).or_else(|| advertised(model, host))?;
        let held = listed(host.links().map(|(own, _)| own.addr()).unique());
        let finding = unless(doubt, format!("{setting} is {}, and the host has only {held}", address.value));
        Some(finding.label(address, "not on this host").label(list, "its addresses").help(format!(
            "if the host once had {}, give it that address again. Otherwise use its own, and if clients dial the \
             other, add that to the API's SANs",
            address.value
        )))
    })
}

type Lack<'a> = (Option<&'static str>, &'static str, &'a Claim<IpAddr>);

/// Another look at the same host, or a host without a name, may show the address.
fn is_lacking(model: &Model, host: SeenHost, address: IpAddr) -> bool {
    let may_be_same = |other: &SeenHost| other.view.name.is_none() || other.view.name == host.view.name;
    address.is_ipv4() && !model.seen_hosts().filter(may_be_same).any(|same| same.holds(address))
}

fn own_setting<'a>(model: &Model, host: SeenHost<'a>) -> Option<Lack<'a>> {
    host.view.name.as_ref()?;
    let given = host.state.given_addresses.iter().map(|(setting, address)| (None, *setting, address));
    let of_node = host.node.into_iter().flat_map(|node| &node.addresses);
    let of_node =
        of_node.map(|address| (Some("unless that is meant to be translated"), "the node's address", address));
    given.chain(of_node).find(|(_, _, address)| is_lacking(model, host, address.value))
}

/// A worker's addresses are often shown beside the control plane's command, so this needs the failure too.
fn advertised<'a>(model: &'a Model, host: SeenHost<'a>) -> Option<Lack<'a>> {
    let fails = [RULE.name, "symptom/kubelet-down"].iter().any(|rule| model.has_logged(rule));
    let address = model.config()?.advertise.claim().filter(|_| fails && host.role() != Some(Role::Worker))?;
    let is_near = model.seen_hosts().flat_map(SeenHost::links).any(|(own, _)| own.contains(&address.value));
    (!is_near && address.value.is_ipv4() && !address.value.is_unspecified()).then_some((
        Some("if kubeadm init runs on this host"),
        "the advertise address",
        address,
    ))
}
