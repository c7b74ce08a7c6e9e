//! Kubernetes releases: kubeadm's API versions, and when each behaviour came or went.

use std::ops::RangeInclusive;

use crate::values::Release;

pub const OLDEST: Release = Release(1, 13);
pub const NEWEST: Release = Release(1, 37);

/// kubeadm points the kubelet past systemd-resolved's stub.
pub const DETECTS_RESOLVED: Release = Release(1, 11);
/// The label `kubernetes.io/os` replaces `beta.kubernetes.io/os`.
pub const OS_LABEL: Release = Release(1, 14);
/// The kubelet validates CNI confs.
pub const CNI_VALIDATION: Release = Release(1, 16);
/// The API server has `/readyz`.
const READYZ: Release = Release(1, 16);
/// Dual-stack exists, behind the `IPv6DualStack` gate.
pub const DUAL_STACK_ALPHA: Release = Release(1, 16);
/// Critical priority classes are allowed outside `kube-system`.
pub const CRITICAL_PODS_ANYWHERE: Release = Release(1, 17);
/// The API server takes up a new serving certificate by itself.
pub const RELOADS_CERTIFICATE: Release = Release(1, 17);
/// `kubectl drain` can give up on the pods of a node that is down.
pub const DRAIN_SKIPS_WAIT: Release = Release(1, 18);
/// `kubectl drain` has `--delete-emptydir-data`.
pub const DRAIN_NAMES_EMPTY_DIR: Release = Release(1, 20);
/// kubeadm checks range sizes and node masks, and `node-ip` takes two addresses.
pub const SIZE_CHECKS: Release = Release(1, 20);
/// Dual-stack needs no gate, and kubeadm reads only the per-family node mask flags.
pub const DUAL_STACK: Release = Release(1, 21);
/// kubeadm gives the kubelet the systemd cgroup driver.
pub const SYSTEMD_DRIVER: Release = Release(1, 21);
/// The oldest release on pkgs.k8s.io. The repositories before it are gone.
pub const OLDEST_PACKAGES: Release = Release(1, 24);
/// The kubelet drops Docker, and with it the flags that `start.ps1` passes.
pub const NO_DOCKERSHIM: Release = Release(1, 24);
/// kubeadm patches can target the kubelet's configuration.
pub const KUBELET_PATCHES: Release = Release(1, 25);
/// `admin.conf` gets its rights late in `kubeadm init`, and `super-admin.conf` has them from the start.
pub const SUPER_ADMIN: Release = Release(1, 29);
/// AppArmor is a field, not an annotation.
pub const APP_ARMOR_FIELD: Release = Release(1, 30);
/// kubeadm no longer checks for `br_netfilter`.
pub const NO_BRIDGE_CHECK: Release = Release(1, 30);
/// kube-proxy's nftables mode needs no gate.
pub const NFTABLES: Release = Release(1, 31);
/// The kubelet asks the runtime for its cgroup driver, with no gate.
pub const DRIVER_FROM_RUNTIME: Release = Release(1, 31);
/// Services can have every address of an IPv6 range, not only the first 65,536.
pub const WHOLE_SERVICE_RANGE: Release = Release(1, 33);
/// The `WinOverlay` and `WinDSR` gates are locked on.
pub const WINDOWS_GATES_LOCKED: Release = Release(1, 34);
/// A repository whose copy of the key that signs them all has been renewed. Those to 1.27 expired in 2024.
pub const RENEWED_PACKAGE_KEY: Release = Release(1, 34);
/// The kubelet refuses cgroup v1, unless `failCgroupV1` is false.
pub const CGROUP_V2_ONLY: Release = Release(1, 35);

/// The most nodes that Kubernetes supports in one cluster.
pub const MOST_NODES: u128 = 5000;
/// The DNS Service's address in kubeadm's default service range.
pub const STOCK_DNS: std::net::Ipv4Addr = std::net::Ipv4Addr::new(10, 96, 0, 10);
pub const DEFAULT_MAX_PODS: u32 = 110;
pub const DEFAULT_API_PORT: u16 = 6443;
pub const ADMIN_CONF: &str = "/etc/kubernetes/admin.conf";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString, strum::EnumIter,
)]
#[strum(serialize_all = "lowercase")]
pub enum KubeadmApi {
    V1alpha1,
    V1alpha2,
    V1alpha3,
    V1beta1,
    V1beta2,
    V1beta3,
    V1beta4,
}

impl KubeadmApi {
    pub fn for_release(release: Release) -> Self {
        match release.1 {
            ..=10 => Self::V1alpha1,
            11 => Self::V1alpha2,
            12 => Self::V1alpha3,
            13..=14 => Self::V1beta1,
            15..=21 => Self::V1beta2,
            22..=30 => Self::V1beta3,
            _ => Self::V1beta4,
        }
    }

    /// The minor versions of kubeadm that read this API.
    pub fn read_by(self) -> RangeInclusive<u16> {
        match self {
            Self::V1alpha1 => 0..=11,
            Self::V1alpha2 => 11..=12,
            Self::V1alpha3 => 12..=14,
            Self::V1beta1 => 13..=21,
            Self::V1beta2 => 15..=26,
            Self::V1beta3 => 22..=36,
            Self::V1beta4 => 31..=u16::MAX,
        }
    }

    /// Whether a joining control-plane node can fetch the certificates. Otherwise they are copied by hand.
    pub fn uploads_certificates(self) -> bool {
        self >= Self::V1beta2
    }

    pub fn api_version(self) -> String {
        format!("kubeadm.k8s.io/{self}")
    }
}

pub const KUBELET_API: &str = "kubelet.config.k8s.io/v1beta1";
pub const KUBE_PROXY_API: &str = "kubeproxy.config.k8s.io/v1alpha1";

/// How much of a search list the kubelet hands to a pod.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SearchLimit {
    pub domains: usize,
    pub characters: usize,
    /// The length past which a domain is left out alone.
    pub one_domain: Option<usize>,
}

impl SearchLimit {
    pub const EXPANDED: Self = Self { domains: 32, characters: 2048, one_domain: Some(253) };

    pub fn for_release(release: Release) -> Self {
        match release.1 {
            ..=21 => Self { domains: 6, characters: 256, one_domain: None },
            22..=25 => Self { domains: 6, characters: 256, ..Self::EXPANDED },
            _ => Self::EXPANDED,
        }
    }
}

/// Where an API server says whether it is ready.
pub fn health_path(release: Release) -> &'static str {
    if release >= READYZ { "/readyz" } else { "/healthz" }
}

/// How many minor versions a kubelet may trail the API server by.
pub fn kubelet_skew(kubelet: Release) -> u16 {
    if kubelet >= Release(1, 25) { 3 } else { 2 }
}

/// The containerd that Windows nodes install: the oldest series that upstream supports with this release.
pub fn containerd_for(release: Release) -> &'static str {
    match release.1 {
        ..=35 => "1.7.28",
        _ => "2.2.0",
    }
}

/// The tag of the sandbox image that kubeadm pulls, and expects the runtime to use.
pub fn pause_tag(release: Release) -> &'static str {
    match release.1 {
        ..=17 => "3.1",
        18..=20 => "3.2",
        21 => "3.4.1",
        22 => "3.5",
        23 => "3.6",
        24 => "3.7",
        25 => "3.8",
        26..=30 => "3.9",
        31..=33 => "3.10",
        34..=35 => "3.10.1",
        _ => "3.10.2",
    }
}

/// The containerd that can serve this kubelet, as major times 100 plus minor: the oldest, and the first too new.
/// containerd 1.6 added version 1 of the CRI and 2.0 dropped the alpha; kubelets did so in 1.23 and 1.26.
pub fn containerd_series(release: Release) -> (u16, u16) {
    match release.1 {
        ..=22 => (103, 200),
        23..=25 => (103, u16::MAX),
        _ => (106, u16::MAX),
    }
}

/// Windows builds, and the names that image tags give them.
pub const WINDOWS_BUILDS: &[(u32, &[&str])] = &[
    (14393, &["ltsc2016", "sac2016"]),
    (16299, &["1709"]),
    (17134, &["1803"]),
    (17763, &["ltsc2019", "1809"]),
    (18362, &["1903"]),
    (18363, &["1909"]),
    (19041, &["2004"]),
    (19042, &["20h2"]),
    (20348, &["ltsc2022"]),
    (25398, &["23h2"]),
    (26100, &["ltsc2025"]),
];
/// The first build with overlay networks.
pub const WINDOWS_2019: u32 = 17763;
/// The first build whose images also run on later builds.
pub const WINDOWS_2022: u32 = 20348;
