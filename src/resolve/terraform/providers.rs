//! Where each provider keeps its networks and addresses. A firewall's source range and a route are neither.

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// A range that subnets are cut from. Parts of it may stay unused.
    Space,
    Subnet,
    /// A machine, an interface or a group of machines, and its fixed addresses.
    Machine,
}

use Holds::{Machine, Space, Subnet};

/// A resource type or the source of a registry module, and the paths of the arguments, with blanks between them.
///
/// `*` is any key. Hetzner's whole network is left out, as its routes need the pod range to lie inside it.
const TABLE: &[(&str, Holds, &str)] = &[
    ("aws_vpc", Space, "cidr_block"),
    ("aws_vpc_ipv4_cidr_block_association", Space, "cidr_block"),
    ("aws_subnet", Subnet, "cidr_block"),
    ("aws_instance", Machine, "private_ip"),
    ("aws_spot_instance_request", Machine, "private_ip"),
    ("aws_network_interface", Machine, "private_ip private_ips"),
    ("aws_launch_template", Machine, "network_interfaces.private_ip_address"),
    ("aws_autoscaling_group", Machine, ""),
    ("terraform-aws-modules/vpc/aws", Space, "cidr secondary_cidr_blocks"),
    (
        "terraform-aws-modules/vpc/aws",
        Subnet,
        "private_subnets public_subnets intra_subnets database_subnets",
    ),
    ("terraform-aws-modules/ec2-instance/aws", Machine, "private_ip"),
    ("terraform-aws-modules/autoscaling/aws", Machine, ""),
    ("azurerm_virtual_network", Space, "address_space"),
    ("azurerm_virtual_network", Subnet, "subnet.address_prefix subnet.address_prefixes"),
    ("azurerm_subnet", Subnet, "address_prefix address_prefixes"),
    ("azurerm_network_interface", Machine, "ip_configuration.private_ip_address"),
    ("azurerm_linux_virtual_machine_scale_set", Machine, ""),
    ("azurerm_orchestrated_virtual_machine_scale_set", Machine, ""),
    ("google_compute_subnetwork", Subnet, "ip_cidr_range"),
    ("google_compute_instance", Machine, "network_interface.network_ip"),
    ("google_compute_instance_template", Machine, "network_interface.network_ip"),
    ("google_compute_instance_from_template", Machine, "network_interface.network_ip"),
    ("hcloud_network_subnet", Subnet, "ip_range"),
    ("hcloud_server", Machine, "network.ip"),
    ("hcloud_server_network", Machine, "ip"),
    ("digitalocean_vpc", Subnet, "ip_range"),
    ("digitalocean_droplet", Machine, ""),
    ("linode_vpc_subnet", Subnet, "ipv4"),
    ("linode_instance", Machine, "interface.ipam_address interface.ipv4.vpc"),
    ("openstack_networking_subnet_v2", Subnet, "cidr"),
    ("openstack_networking_port_v2", Machine, "fixed_ip.ip_address"),
    ("openstack_compute_instance_v2", Machine, "network.fixed_ip_v4 network.fixed_ip_v6"),
    ("oci_core_vcn", Space, "cidr_block cidr_blocks"),
    ("oci_core_virtual_network", Space, "cidr_block cidr_blocks"),
    ("oci_core_subnet", Subnet, "cidr_block"),
    ("oci_core_instance", Machine, "create_vnic_details.private_ip"),
    ("alicloud_vpc", Space, "cidr_block"),
    ("alicloud_vswitch", Subnet, "cidr_block"),
    ("alicloud_instance", Machine, "private_ip"),
    ("yandex_vpc_subnet", Subnet, "v4_cidr_blocks"),
    ("yandex_compute_instance", Machine, "network_interface.ip_address"),
    ("scaleway_vpc_private_network", Subnet, "ipv4_subnet.subnet"),
    ("scaleway_instance_server", Machine, ""),
    ("libvirt_network", Subnet, "addresses"),
    ("libvirt_domain", Machine, "network_interface.addresses"),
    (
        "libvirt_cloudinit_disk",
        Machine,
        "network_config.ethernets.*.addresses network_config.network.ethernets.*.addresses",
    ),
    ("proxmox_vm_qemu", Machine, "ipconfig0 ipconfig1"),
    ("proxmox_lxc", Machine, "network.ip"),
    ("proxmox_virtual_environment_vm", Machine, "initialization.ip_config.*.address"),
    ("proxmox_virtual_environment_container", Machine, "initialization.ip_config.*.address"),
    ("vsphere_virtual_machine", Machine, "clone.customize.network_interface.ipv4_address"),
];

/// The arguments that hold a script or a cloud-config for a machine's first boot, at any depth.
const USER_DATA: [&str; 9] = [
    "userdata",
    "userdatabase64",
    "customdata",
    "startupscript",
    "metadatastartupscript",
    "guestinfouserdata",
    "useruserdata",
    "cloudinituserdata",
    "cloudinit",
];

/// Each path at which a resource of this kind holds such a thing. `None` if it is no such resource.
pub fn paths(kind: &str, holds: Holds) -> Option<impl Iterator<Item = &'static str>> {
    let (.., paths) = TABLE.iter().find(|(own, what, _)| *own == kind && *what == holds)?;
    Some(paths.split_whitespace())
}

/// Providers spell these names with `_`, `-` or `.`.
pub fn is_user_data(key: &str) -> bool {
    USER_DATA.contains(&key.replace(['_', '-', '.'], "").as_str())
}
