//! CNI releases, their images and their defaults. A row that has shipped stays.

use std::ops::RangeInclusive;

use crate::values::{Family, Release, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum CniKind {
    #[strum(to_string = "flannel")]
    Flannel,
    Calico,
    Cilium,
}

pub struct CniRelease {
    pub kind: CniKind,
    pub version: Version,
    /// The Kubernetes minors for which it is the default. Where rows overlap, the first wins.
    pub default_for: RangeInclusive<u16>,
    /// The Kubernetes minors that upstream tests it with, or that its manifest admits.
    pub fits: RangeInclusive<u16>,
    /// Whether our templates hold a complete install of this minor release.
    pub own_install: bool,
}

const LATER: u16 = u16::MAX;

const fn row(
    kind: CniKind,
    version: Version,
    default_for: RangeInclusive<u16>,
    fits: RangeInclusive<u16>,
) -> CniRelease {
    CniRelease { kind, version, default_for, fits, own_install: false }
}

impl CniRelease {
    const fn complete(self) -> Self {
        Self { own_install: true, ..self }
    }
}

const RELEASES: &[CniRelease] = {
    use CniKind::{Calico, Cilium, Flannel};
    &[
        row(Flannel, Version::new(0, 28, 9), 21..=LATER, 13..=LATER).complete(),
        row(Flannel, Version::new(0, 14, 0), 0..=20, 13..=LATER).complete(),
        row(Calico, Version::new(3, 32, 1), 34..=LATER, 34..=36).complete(),
        row(Calico, Version::new(3, 31, 7), 32..=33, 32..=35),
        row(Calico, Version::new(3, 30, 7), 31..=31, 31..=35),
        row(Calico, Version::new(3, 29, 7), 29..=30, 29..=32),
        row(Calico, Version::new(3, 27, 5), 27..=28, 27..=29),
        row(Calico, Version::new(3, 26, 5), 24..=26, 24..=28),
        row(Calico, Version::new(3, 24, 6), 23..=23, 22..=25),
        row(Calico, Version::new(3, 21, 6), 20..=22, 20..=22),
        row(Calico, Version::new(3, 18, 6), 18..=19, 18..=20),
        row(Calico, Version::new(3, 17, 6), 0..=17, 17..=19),
        row(Cilium, Version::new(1, 20, 0), 33..=LATER, 33..=36).complete(),
        row(Cilium, Version::new(1, 19, 6), 32..=32, 32..=35),
        row(Cilium, Version::new(1, 18, 12), 30..=31, 30..=33),
        row(Cilium, Version::new(1, 17, 18), 29..=29, 29..=32),
        row(Cilium, Version::new(1, 15, 19), 26..=28, 26..=29),
        row(Cilium, Version::new(1, 13, 18), 16..=25, 16..=26),
        row(Cilium, Version::new(1, 9, 18), 0..=15, 12..=19),
    ]
};

impl CniKind {
    /// The file that its agent writes to `/etc/cni/net.d`.
    pub fn conf_name(self) -> &'static str {
        match self {
            Self::Flannel => "10-flannel.conflist",
            Self::Calico => "10-calico.conflist",
            Self::Cilium => "05-cilium.conflist",
        }
    }

    pub fn releases(self) -> impl Iterator<Item = &'static CniRelease> {
        RELEASES.iter().filter(move |row| row.kind == self)
    }

    pub fn default_release(self, kubernetes: Release) -> &'static CniRelease {
        let fitting = self.releases().find(|row| row.default_for.contains(&kubernetes.1));
        fitting.expect("the rows of each CNI cover every Kubernetes minor")
    }

    /// The row for a version's minor release.
    pub fn release(self, version: Version) -> Option<&'static CniRelease> {
        self.releases().find(|row| row.version.release == version.release)
    }
}

pub mod flannel {
    use super::{Release, Version};

    pub const NEWEST: Version = super::RELEASES[0].version;
    /// IPv6 alone, dual-stack and the WireGuard backend all work from here.
    pub const IPV6_AND_WIREGUARD: Release = Release(0, 17);
    /// flanneld exits when a node's block lies outside its network.
    pub const CHECKS_NODE_BLOCK: Release = Release(0, 18);
    /// flanneld exits without `br_netfilter`.
    pub const CHECKS_BRIDGE_FILTER: Release = Release(0, 26);
    /// flanneld tolerates a family in `podSubnet` that it has not enabled.
    pub const TOLERATES_SPARE_FAMILY: Release = Release(0, 28);
    /// `Backend.MTU` is read. Before, the MTU is always the interface's.
    pub const MTU_KEY: Version = Version::new(0, 21, 3);
    /// Its manifest can be applied over that of the running release.
    pub const UPGRADES_IN_PLACE: Version = Version::new(0, 20, 2);
    pub const NFTABLES_KEY: Version = Version::new(0, 25, 0);
    /// Given one address as `--iface`, flanneld finds the interface's address of the other family too.
    pub const DUAL_STACK_BY_ADDRESS: Version = Version::new(0, 27, 4);
    pub const INSTALL_CONF: Version = Version::new(0, 28, 6);
    pub const READY_PROBE: Version = Version::new(0, 28, 9);
    pub const PLUGIN_VERSION: &str = "v1.9.1-flannel3";
    pub const REFERENCE_PLUGINS_VERSION: &str = "v1.9.1";
    pub const LINUX_VNI: u32 = 1;
    pub const LINUX_PORT: u16 = 8472;
    pub const WINDOWS_VNI: u32 = 4096;
    pub const WINDOWS_PORT: u16 = 4789;

    /// The registry and repository of a release's image.
    pub fn repository(version: Version) -> (&'static str, &'static str) {
        if version.release < Release(0, 16) {
            ("quay.io", "coreos/flannel")
        } else if version.release < Release(0, 21) {
            ("docker.io", "rancher/mirrored-flannelcni-flannel")
        } else if version < Version::new(0, 26, 4) {
            ("docker.io", "flannel/flannel")
        } else {
            ("ghcr.io", "flannel-io/flannel")
        }
    }
}

pub mod calico {
    use std::net::{IpAddr, Ipv4Addr};

    use ipnet::IpNet;

    use super::{Family, Release};

    pub const STOCK_POOL: IpNet = IpNet::new_assert(IpAddr::V4(Ipv4Addr::new(192, 168, 0, 0)), 16);

    /// The first operator whose Installation has every key that we always write.
    pub const OLDEST_WITH_OPERATOR: Release = Release(3, 16);
    /// Without a pool variable, `calico-node` takes kubeadm's `podSubnet`.
    pub const INHERITS_POD_SUBNET: Release = Release(3, 13);
    /// `nodeAddressAutodetectionV4.kubernetes` exists.
    pub const DETECTS_NODE_IP: Release = Release(3, 22);
    /// VXLAN carries IPv6.
    pub const IPV6_VXLAN: Release = Release(3, 23);
    /// The `APIServer` resource exists.
    pub const API_SERVER: Release = Release(3, 20);
    /// The operator runs Calico on Windows.
    pub const WINDOWS_OPERATOR: Release = Release(3, 27);
    pub const BLOCKS_PER_NODE: u128 = 20;
    /// Windows keeps the first three addresses of its one block, and the last.
    pub const WINDOWS_RESERVED: u128 = 4;

    pub fn default_block(family: Family) -> u8 {
        family.pick(26, 122)
    }

    pub fn block_sizes(family: Family) -> std::ops::RangeInclusive<u8> {
        family.pick(20..=32, 116..=128)
    }
}

pub mod cilium {
    use super::Release;

    /// The chart's values move out of `global` and `config`.
    pub const FLAT_VALUES: Release = Release(1, 9);
    /// `routingMode` and `tunnelProtocol` replace `tunnel`, and `kubeProxyReplacement` takes a boolean.
    pub const ROUTING_MODE: Release = Release(1, 14);
    /// `ipv4NativeRoutingCIDR` replaces `nativeRoutingCIDR`.
    pub const NATIVE_CIDR_PER_FAMILY: Release = Release(1, 11);
    /// `ipv6NativeRoutingCIDR` exists.
    pub const NATIVE_CIDR_IPV6: Release = Release(1, 12);
    /// CiliumNodeConfig exists, in `cilium.io/v2alpha1`.
    pub const NODE_CONFIG: Release = Release(1, 13);
    pub const NODE_CONFIG_V2: Release = Release(1, 16);
    /// The chart passes `MTU` on.
    pub const MTU_VALUE: Release = Release(1, 13);
    pub const TUNNEL_REMOVED: Release = Release(1, 15);
    pub const STRICT_REMOVED: Release = Release(1, 16);
    /// Tunnels can run over IPv6.
    pub const IPV6_UNDERLAY: Release = Release(1, 18);
}

/// The controller manager's default prefix length for a node's block.
pub fn default_node_mask(family: Family) -> u8 {
    family.pick(24, 64)
}
