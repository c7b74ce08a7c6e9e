//! What Windows nodes are told.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Claim, Setting, Transport};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum WindowsPlugin {
    #[strum(to_string = "win-bridge")]
    WinBridge,
    #[strum(to_string = "win-overlay")]
    WinOverlay,
    #[strum(to_string = "sdnbridge")]
    SdnBridge,
    #[strum(to_string = "sdnoverlay")]
    SdnOverlay,
    #[strum(to_string = "wincni")]
    WinCni,
    #[strum(to_string = "calico")]
    Calico,
}

impl WindowsPlugin {
    /// The flannel backend that it goes with.
    pub fn transport(self) -> Option<Transport> {
        match self {
            Self::WinBridge | Self::SdnBridge => Some(Transport::HostGateway),
            Self::WinOverlay | Self::SdnOverlay => Some(Transport::Vxlan),
            Self::WinCni | Self::Calico => None,
        }
    }

    /// Whether it puts the pod's namespace in front of the first search suffix.
    pub fn prefixes_namespace(self) -> bool {
        matches!(self, Self::SdnBridge | Self::SdnOverlay | Self::WinCni)
    }
}

/// The Windows half of a CNI conf.
pub struct WindowsConf {
    pub plugin: Claim<WindowsPlugin>,
    pub is_behind_flannel: bool,
    /// Whether it uses the HNS API that containerd needs.
    pub api_version: Setting<u8>,
    /// Whether the runtime's DNS settings reach the plugin.
    pub takes_runtime_dns: bool,
    pub nameservers: Setting<Vec<IpAddr>>,
    pub search: Vec<Claim<String>>,
    /// The policy list or the place that omits it, unless some of it is hidden.
    pub policies_at: Option<Span>,
    pub nat_exceptions: Option<Claim<Vec<Claim<IpNet>>>>,
    /// Routes with `NeedEncap`.
    pub routes: Vec<Claim<IpNet>>,
    /// The type of a route policy that is spelt for Docker's API.
    pub docker_route: Option<Span>,
    pub provider_address: Option<Claim<IpAddr>>,
    /// The type of each plugin in its list.
    pub chain: Vec<Claim<String>>,
    pub policies: PolicyList,
    pub additional_args: PolicyList,
}

/// One of the two keys under which a conf may hold its policies.
pub struct PolicyList {
    pub key: &'static str,
    pub written: Setting<()>,
    /// The first policy whose values stand beside its type.
    pub first_flat: Option<Span>,
    /// The first policy whose values stand under `Settings`.
    pub first_nested: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    /// Microsoft's `start.ps1` for flannel.
    FlannelStart,
    CalicoInstall,
}

/// One call of a script that sets up a Windows node.
pub struct WindowsScript {
    pub at: Span,
    pub kind: ScriptKind,
    pub transport: Option<Claim<Transport>>,
    pub management_ip: Option<Claim<IpAddr>>,
    pub adapter: Option<Claim<String>>,
    pub log_folder: Option<Claim<String>>,
}

/// kube-proxy's flags or configuration on Windows.
pub struct WindowsProxy {
    pub source_vip: Setting<IpAddr>,
    /// `WinOverlay` and `WinDSR`, where they are switched off.
    pub disabled_gates: Vec<Claim<String>>,
}

/// An argument that PowerShell does not bind as it was meant.
pub struct UnboundArgument {
    pub word: Claim<String>,
    pub outcome: Binding,
}

pub enum Binding {
    /// It names none of these parameters.
    NoParameter(&'static [&'static str]),
    /// It is a prefix of each of these.
    Ambiguous(Vec<&'static str>),
    Repeated,
    NoValue,
    /// It is a shell's flag or line continuation, and becomes this parameter's value.
    TakenAsValue(&'static str),
}
