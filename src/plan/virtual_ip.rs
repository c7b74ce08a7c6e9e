//! What holds the virtual IP: kube-vip's static pod, or keepalived with HAProxy.

use std::net::IpAddr;

use serde::Serialize;
use serde_json::json;

use super::cni::quote_values;
use super::documents::{Merger, fixed, object, soft};
use super::images::Image;
use super::settings::{Machine, Settings};
use crate::claims::Role;
use crate::releases::add_ons;
use crate::releases::kubernetes::{self, ADMIN_CONF};
use crate::spec::VirtualIpHolder;
use crate::tree::{Entry, Node};
use crate::values::{HasFamily, number};

/// What stands for a value that only the node knows, and that its script fills in.
const INTERFACE_SLOT: &str = "${INTERFACE}";

#[derive(Serialize)]
pub struct VirtualIpPlan {
    pub address: IpAddr,
    pub holder: VirtualIpHolder,
    /// The port on which the address answers.
    pub port: u16,
    prefix_length: u8,
    /// VRRP's, which two clusters on one network must not share.
    router_id: u8,
    is_ipv6: bool,
    health_path: &'static str,
    /// Whether `admin.conf` has no rights until `kubeadm init` has reached the API through the address.
    pub needs_super_admin: bool,
    members: Vec<Member>,
    #[serde(skip)]
    pub image: Option<Image>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    /// Of the virtual IP's family.
    address: IpAddr,
    api_address: IpAddr,
}

impl VirtualIpPlan {
    pub fn new(settings: &Settings) -> Option<Self> {
        let kubernetes = &settings.spec.kubernetes;
        let (address, holder) = (kubernetes.virtual_ip.as_ref()?.0, kubernetes.virtual_ip_holder?);
        let member = |machine: &Machine| Member {
            name: machine.name().to_string(),
            address: machine.address_like(address),
            api_address: machine.address().value,
        };
        let is_kube_vip = holder == VirtualIpHolder::KubeVip;
        Some(Self {
            address,
            holder,
            port: settings.endpoint.as_ref()?.value.port?,
            prefix_length: address.family().bits(),
            router_id: (number(address) as u8).max(1),
            is_ipv6: address.is_ipv6(),
            health_path: kubernetes::health_path(settings.release()),
            needs_super_admin: is_kube_vip && settings.release() >= kubernetes::SUPER_ADMIN,
            members: settings.with_role(Role::ControlPlane).map(member).collect(),
            image: is_kube_vip
                .then(|| Image::new(settings, "ghcr.io", "kube-vip/kube-vip", add_ons::KUBE_VIP)),
        })
    }

    /// kube-vip's static pod, for a control-plane node.
    pub fn static_pod(&self, settings: &Settings, machine: &Machine, merger: &mut Merger) -> Option<Node> {
        let image = self.image.as_ref().filter(|_| machine.node.role == Role::ControlPlane)?;
        let at = settings.origin("kubernetes.virtualIPHolder").span;
        let interface = machine.node.interface.as_ref().map_or(INTERFACE_SLOT, |name| &name.0.0);
        // Upstream's manifest dials a host alias, which some kubelets do not write before the node exists.
        let own_server = machine.url(settings.api_port.value);
        let mut variables = soft(
            json!({
                "vip_interface": interface, "vip_subnet": self.prefix_length, "vip_arp": true,
                "vip_nodename": machine.name().as_str(), "kubernetes_addr": own_server,
                "cp_enable": true, "cp_namespace": "kube-system", "vip_leaderelection": true,
                "vip_leaseduration": 15, "vip_renewdeadline": 10, "vip_retryperiod": 2,
            }),
            at,
        );
        variables.put("address", fixed(self.address.to_string(), at));
        variables.put("port", fixed(self.port, at));
        merger.merge(&mut variables, settings.root.at("passThrough.kubeVip"));
        quote_values(&mut variables);
        let variable = |entry: &Entry| json!({"name": entry.key, "value": entry.node.text()});
        let container = json!({
            "name": "kube-vip",
            "image": image.reference,
            "args": ["manager"],
            "env": variables.entries().iter().map(variable).collect::<Vec<_>>(),
            "securityContext": {"capabilities": {"drop": ["ALL"], "add": ["NET_ADMIN", "NET_RAW"]}},
            "volumeMounts": [{"name": "kubeconfig", "mountPath": ADMIN_CONF, "readOnly": true}],
        });
        // Without a type, a path that does not exist yet would become a folder.
        let volume = json!({"name": "kubeconfig", "hostPath": {"path": ADMIN_CONF, "type": "File"}});
        let spec = json!({
            "hostNetwork": true,
            "priorityClassName": "system-node-critical",
            "containers": [container],
            "volumes": [volume],
        });
        let mut pod = object("v1", "Pod", at);
        pod.put("metadata", soft(json!({"name": "kube-vip", "namespace": "kube-system"}), at));
        pod.put("spec", soft(spec, at));
        Some(pod)
    }
}
