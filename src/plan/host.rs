//! What a Linux host needs before kubeadm runs on it.

use serde::Serialize;

use super::cni::CniPlan;
use super::documents::kubeadm_field;
use super::settings::Settings;
use crate::releases::cni::CniKind;
use crate::releases::{kubeadm_images, kubernetes};
use crate::spec::ImagePrefix;
use crate::tree::Node;
use crate::values::{FromText, Release};

const PACKAGE_SITE: &str = "https://pkgs.k8s.io";

#[derive(Serialize)]
pub struct HostPlan {
    /// Beside `overlay` and `br_netfilter`, which every host needs.
    proxy_modules: &'static [&'static str],
    /// Each is set to 1.
    switches: Vec<&'static str>,
    has_ipv6: bool,
    keeps_swap: bool,
    /// `None` if the spec names another runtime's socket.
    containerd: Option<Containerd>,
    /// `None` for a release whose packages are no longer served.
    packages: Option<Packages>,
    /// The names of interfaces that NetworkManager must leave alone.
    own_interfaces: Vec<&'static str>,
    needs_cgroup_v2: bool,
    needs_reference_plugins: bool,
}

#[derive(Serialize)]
struct Containerd {
    systemd_cgroup: bool,
    sandbox_image: String,
    /// The series that speak this kubelet's version of the CRI, as `[oldest, first that does not)`.
    series: (u16, u16),
}

#[derive(Serialize)]
struct Packages {
    repository: String,
    /// The repository whose copy of the signing key has not expired.
    key_repository: String,
}

impl HostPlan {
    pub fn has_packages(&self) -> bool {
        self.packages.is_some()
    }

    pub fn new(settings: &Settings, kubeadm: &[Node], cni: Option<&CniPlan>) -> Self {
        let text = |kind, path| kubeadm_field(kubeadm, kind, path).text();
        let proxy_mode = text("KubeProxyConfiguration", "mode");
        let has_ipv6 = settings.has_ipv6();
        let ipv6_switches = ["net/ipv6/conf/all/forwarding", "net/bridge/bridge-nf-call-ip6tables"];
        let socket = text("InitConfiguration", "nodeRegistration.criSocket");
        let kind = cni.map(|cni| cni.kind);
        Self {
            proxy_modules: match proxy_mode {
                Some("ipvs") => &["ip_vs", "ip_vs_rr", "ip_vs_wrr", "ip_vs_sh", "nf_conntrack"],
                Some("nftables") => &["nf_tables"],
                _ => &[],
            },
            switches: (["net/ipv4/ip_forward", "net/bridge/bridge-nf-call-iptables"].into_iter())
                .chain(ipv6_switches.into_iter().filter(|_| has_ipv6))
                .collect(),
            has_ipv6,
            keeps_swap: text("KubeletConfiguration", "failSwapOn") == Some("false"),
            containerd: socket
                .is_none_or(|socket| socket.contains("containerd"))
                .then(|| containerd(settings, kubeadm)),
            packages: packages(settings),
            own_interfaces: (kind.map_or(&[][..], interfaces_of).iter().copied())
                .chain((proxy_mode == Some("ipvs")).then_some("kube-ipvs0"))
                .collect(),
            needs_cgroup_v2: settings.release() >= kubernetes::CGROUP_V2_ONLY
                && text("KubeletConfiguration", "failCgroupV1") != Some("false"),
            needs_reference_plugins: kind == Some(CniKind::Flannel),
        }
    }
}

fn containerd(settings: &Settings, kubeadm: &[Node]) -> Containerd {
    let driver = kubeadm_field(kubeadm, "KubeletConfiguration", "cgroupDriver").text();
    let registry = kubeadm_field(kubeadm, "ClusterConfiguration", "imageRepository").text();
    let registry = registry.filter(|registry| ImagePrefix::from_text(registry).is_ok());
    let release = settings.release();
    Containerd {
        systemd_cgroup: driver.map_or(release >= kubernetes::SYSTEMD_DRIVER, |driver| driver == "systemd"),
        sandbox_image: format!(
            "{}/pause:{}",
            registry.unwrap_or(kubeadm_images::registry(settings.version)),
            kubernetes::pause_tag(release)
        ),
        series: kubernetes::containerd_series(release),
    }
}

fn packages(settings: &Settings) -> Option<Packages> {
    let mirror = settings.spec.package_mirror.as_ref().map(|mirror| mirror.url.as_str());
    let repository =
        |release: Release| format!("{}/core:/stable:/v{release}", mirror.unwrap_or(PACKAGE_SITE));
    let release = settings.release();
    let key_release = if mirror.is_some() { release } else { release.max(kubernetes::RENEWED_PACKAGE_KEY) };
    (mirror.is_some() || release >= kubernetes::OLDEST_PACKAGES)
        .then(|| Packages { repository: repository(release), key_repository: repository(key_release) })
}

fn interfaces_of(cni: CniKind) -> &'static [&'static str] {
    match cni {
        CniKind::Flannel => &["cni0", "flannel*"],
        CniKind::Calico => &["cali*", "tunl*", "*.calico", "*.cali"],
        CniKind::Cilium => &["cilium_*", "lxc*"],
    }
}
