//! Windows nodes: which route sets them up, and flannel's files for them.

use serde_json::{Value as Json, json};

use super::cni::{CniPlan, CniSettings};
use super::documents::{Merger, fixed, soft};
use super::settings::{Machine, Settings};
use crate::claims::Transport;
use crate::releases::cni::{calico, flannel};
use crate::releases::kubernetes::{self, DEFAULT_MAX_PODS};
use crate::releases::windows::DEFAULT_ADAPTER;
use crate::tree::Node;
use crate::values::{Family, FromText};

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WindowsRoute {
    /// Microsoft's `start.ps1`, with Docker.
    FlannelStart,
    /// flanneld and kube-proxy as Windows services, with containerd.
    FlannelServices,
    CalicoOperator,
    /// `install-calico-windows.ps1`
    CalicoScript,
    /// The node joins, and its network is the user's to install.
    JoinOnly,
}

impl WindowsRoute {
    pub fn new(settings: &Settings, cni: Option<&CniPlan>) -> Self {
        match cni.map(|cni| &cni.settings) {
            Some(CniSettings::Flannel(_)) if settings.release() < kubernetes::NO_DOCKERSHIM => {
                Self::FlannelStart
            }
            Some(CniSettings::Flannel(_)) => Self::FlannelServices,
            Some(CniSettings::Calico(calico)) if calico.runs_on_windows => Self::CalicoOperator,
            Some(CniSettings::Calico(_)) => Self::CalicoScript,
            _ => Self::JoinOnly,
        }
    }

    pub fn cri_socket(self, settings: &Settings) -> &'static str {
        let uses_docker = matches!(self, Self::FlannelStart | Self::CalicoScript)
            && settings.release() < kubernetes::NO_DOCKERSHIM;
        if uses_docker { "npipe:////./pipe/docker_engine" } else { "npipe:////./pipe/containerd-containerd" }
    }
}

/// The pods that fit a Windows node's one Calico block, if that is fewer than the kubelet's default.
pub fn pod_limit(settings: &Settings, cni: Option<&CniPlan>) -> Option<u32> {
    let Some(CniSettings::Calico(plan)) = cni.map(|cni| &cni.settings) else { return None };
    let block =
        u32::read(plan.installation.at("spec.calicoNetwork.ipPools").item(0).get("blockSize").text()?)
            .ok()?;
    let room = 1u32.checked_shl(32u32.checked_sub(block)?)?.checked_sub(calico::WINDOWS_RESERVED as u32)?;
    Some(room).filter(|room| {
        (1..DEFAULT_MAX_PODS).contains(room)
            && plan.runs_on_windows
            && settings.spec.kubernetes.max_pods.is_none()
    })
}

pub struct WindowsPlan {
    pub route: WindowsRoute,
    pub adapter: String,
    pub hns_network: &'static str,
    pub net_conf: Option<Node>,
    pub conf: Option<Node>,
    pub flanneld_flags: Vec<String>,
    /// Whether flanneld starts through a script that clears the last boot's network. An overlay does not last.
    pub has_launcher: bool,
}

impl WindowsPlan {
    pub fn new(settings: &Settings, cni: Option<&CniPlan>, machine: &Machine, merger: &mut Merger) -> Self {
        let route = WindowsRoute::new(settings, cni);
        let adapter = machine.node.interface.as_ref().map_or(DEFAULT_ADAPTER, |name| &name.0.0).to_owned();
        let mut plan = Self {
            route,
            adapter,
            hns_network: "Calico",
            net_conf: None,
            conf: None,
            flanneld_flags: flanneld_flags(machine),
            has_launcher: false,
        };
        let Some((cni, CniSettings::Flannel(linux))) = cni.map(|cni| (cni, &cni.settings)) else {
            return plan;
        };
        let (Some(pods), Some(services)) =
            (settings.pods.value.of(Family::V4), settings.services.value.of(Family::V4))
        else {
            return plan;
        };
        let is_overlay = cni.transport.value == Transport::Vxlan;
        plan.hns_network = if is_overlay { "vxlan0" } else { "cbr0" };
        plan.has_launcher = route == WindowsRoute::FlannelServices && !is_overlay;
        let at = machine.origin("os").span;

        let mut net_conf = Node::empty_map(at);
        net_conf.put("Network", fixed(pods.trunc().to_string(), &settings.pods));
        net_conf.put("Backend.Name", fixed(plan.hns_network, at));
        net_conf.put("Backend.Type", fixed(if is_overlay { "vxlan" } else { "host-gw" }, &cni.transport));
        if is_overlay {
            // start.ps1 writes this file anew without a VNI, so there only flannel's default holds.
            let passed =
                linux.net_conf.at("Backend.VNI").node().filter(|_| route != WindowsRoute::FlannelStart);
            net_conf.put("Backend.VNI", passed.cloned().unwrap_or_else(|| fixed(flannel::WINDOWS_VNI, at)));
            net_conf.put("Backend.Port", fixed(flannel::WINDOWS_PORT, at));
        }
        plan.net_conf = Some(net_conf);

        let own_network = settings.subnet_of(machine).filter(|_| !is_overlay);
        let exceptions = [pods.trunc(), services.trunc()]
            .into_iter()
            .chain(own_network)
            .map(|range| range.to_string())
            .collect();
        let own_route = (!is_overlay).then(|| format!("{}/32", machine.address().value));
        let routes = std::iter::once(services.trunc().to_string()).chain(own_route).collect();
        let policies =
            Policies { plugin: if is_overlay { "win-overlay" } else { "win-bridge" }, exceptions, routes };
        let conf = match route {
            WindowsRoute::FlannelStart => policies.for_docker(settings, plan.hns_network),
            _ => policies
                .for_containerd(plan.hns_network, is_overlay.then(|| machine.address().value.to_string())),
        };
        let mut conf = soft(conf, at);
        merger.merge(&mut conf, machine.field.at("passThrough.cniConf"));
        plan.conf = Some(conf);
        plan
    }
}

fn flanneld_flags(machine: &Machine) -> Vec<String> {
    let interface = format!("--iface={}", machine.address().value);
    let flags = [
        "--kube-subnet-mgr",
        r"--kubeconfig-file=C:\k\flanneld.kubeconfig",
        &interface,
        "--ip-masq",
        "--iptables-forward-rules=false",
        r"--net-config-path=C:\etc\kube-flannel\net-conf.json",
    ];
    flags.map(str::to_owned).into()
}

struct Policies {
    plugin: &'static str,
    /// Destinations that are reached without source NAT.
    exceptions: Vec<String>,
    routes: Vec<String>,
}

fn wrapped(values: impl Iterator<Item = Json>) -> Json {
    values.map(|value| json!({"Name": "EndpointPolicy", "Value": value})).collect()
}

impl Policies {
    fn for_docker(&self, settings: &Settings, name: &str) -> Json {
        let nat = json!({"Type": "OutBoundNAT", "ExceptionList": self.exceptions});
        let routes = self
            .routes
            .iter()
            .map(|prefix| json!({"Type": "ROUTE", "DestinationPrefix": prefix, "NeedEncap": true}));
        let dns = json!({"Nameservers": [settings.dns_address()], "Search": [settings.domain.value.child("svc").as_str()]});
        let delegate =
            json!({"type": self.plugin, "dns": dns, "policies": wrapped(std::iter::once(nat).chain(routes))});
        json!({"cniVersion": "0.2.0", "name": name, "type": "flannel", "delegate": delegate})
    }

    fn for_containerd(&self, name: &str, provider: Option<String>) -> Json {
        let nat = json!({"Type": "OutBoundNAT", "Settings": {"Exceptions": self.exceptions}});
        let routes = self.routes.iter().map(|prefix| json!({"Type": "SDNRoute", "Settings": {"DestinationPrefix": prefix, "NeedEncap": true}}));
        let provider = provider
            .map(|address| json!({"Type": "ProviderAddress", "Settings": {"ProviderAddress": address}}));
        let delegate = json!({"type": self.plugin, "apiVersion": 2, "policies": wrapped(std::iter::once(nat).chain(routes).chain(provider))});
        let plugin = json!({"type": "flannel", "capabilities": {"portMappings": true, "dns": true}, "delegate": delegate});
        json!({"cniVersion": "1.0.0", "name": name, "plugins": [plugin]})
    }
}
