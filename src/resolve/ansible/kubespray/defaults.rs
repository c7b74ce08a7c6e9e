//! The defaults of Kubespray 2.32 for the variables that we read.

use std::path::Path;

use super::DEFAULTS_ROLES;
use crate::resolve::ansible::files::{Files, Layer};
use crate::resolve::value::Value;
use crate::source::{Span, Text};

const DEFAULTS: [(&str, &str); 28] = [
    ("cluster_name", "cluster.local"),
    ("dns_domain", "{{ cluster_name }}"),
    ("kube_network_plugin", "calico"),
    ("kube_pods_subnet", "10.233.64.0/18"),
    ("kube_service_addresses", "10.233.0.0/18"),
    ("kube_network_node_prefix", "24"),
    ("ipv4_stack", "true"),
    ("ipv6_stack", "{{ enable_dual_stack_networks | default(false) }}"),
    ("kube_pods_subnet_ipv6", "fd85:ee78:d8a6:8607::1:0000/112"),
    ("kube_service_addresses_ipv6", "fd85:ee78:d8a6:8607::1000/116"),
    ("kube_network_node_prefix_ipv6", "120"),
    (
        "kube_service_subnets",
        "{{ kube_service_addresses if ipv4_stack | bool else kube_service_addresses_ipv6 }}",
    ),
    ("kube_apiserver_port", "6443"),
    ("kubelet_max_pods", "110"),
    ("dns_mode", "coredns"),
    ("enable_nodelocaldns", "true"),
    ("calico_pool_blocksize", "26"),
    ("calico_pool_blocksize_ipv6", "122"),
    ("calico_ipip_mode", "Never"),
    ("calico_ipip_mode_ipv6", "Never"),
    ("calico_vxlan_mode", "Always"),
    ("calico_vxlan_mode_ipv6", "Always"),
    ("calico_ipam_host_local", "false"),
    ("cilium_ipam_mode", "cluster-pool"),
    ("flannel_backend_type", "vxlan"),
    ("kube_vip_enabled", "false"),
    ("kube_vip_controlplane_enabled", "false"),
    ("metallb_enabled", "false"),
];

/// A copy of Kubespray may be of another release, or edited, so its own values count first.
pub fn layer(files: &Files, copy: Option<&Path>, at: Span) -> Layer {
    let of_copy: Vec<Layer> = itertools::iproduct!(copy, DEFAULTS_ROLES)
        .map(|(copy, role)| files.variables(&copy.join(role).join("defaults/main")))
        .collect();
    let default = |(name, stock): (&str, &str)| {
        let own = of_copy.iter().find_map(|layer| layer.get(name).cloned());
        (name.to_owned(), own.unwrap_or_else(|| Value::from(Text::stock(stock, at))))
    };
    Layer::new(DEFAULTS.into_iter().map(default).collect())
}
