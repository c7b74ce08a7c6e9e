//! What one file says about one node.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Claim, Setting};
use crate::source::Span;
use crate::values::{DnsName, Version};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    #[default]
    Worker,
    ControlPlane,
    Etcd,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Os {
    #[default]
    Linux,
    Windows,
}

/// Where a node is described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Spec,
    Init,
    Join,
    /// `kubectl get nodes`, which shows every node.
    Listing,
    /// `kubectl describe node` or a `ClusterStatus`, which show only some.
    Description,
    WindowsScript,
    /// A list of machines, whose names need not be the nodes' own.
    Inventory,
}

#[derive(Clone, Debug)]
pub struct NodeClaim {
    pub at: Span,
    pub mention: Mention,
    pub name: Option<Claim<DnsName>>,
    /// The addresses that the kubelet registers.
    pub addresses: Vec<Claim<IpAddr>>,
    pub advertise: Setting<IpAddr>,
    pub role: Option<Claim<Role>>,
    /// What an inventory's groups suggest, which is too little for a rule.
    pub intended_role: Option<Role>,
    pub os: Option<Claim<Os>>,
    pub build: Option<Claim<u32>>,
    pub kubelet: Option<Claim<Version>>,
    /// A CRI socket, or a runtime as `kubectl get nodes` shows it.
    pub runtime: Option<Claim<String>>,
    pub has_taints: bool,
}

impl NodeClaim {
    pub fn new(at: Span, mention: Mention) -> Self {
        Self {
            at,
            mention,
            name: None,
            addresses: Vec::new(),
            advertise: Setting::Unknown,
            role: None,
            intended_role: None,
            os: None,
            build: None,
            kubelet: None,
            runtime: None,
            has_taints: false,
        }
    }

    pub fn is(&self, role: Role) -> bool {
        self.role.as_ref().is_some_and(|claim| claim.value == role)
    }

    /// The place that says that this node runs Windows.
    pub fn windows(&self) -> Option<&Claim<Os>> {
        self.os.as_ref().filter(|os| os.value == Os::Windows)
    }

    pub fn all_addresses(&self) -> impl Iterator<Item = &Claim<IpAddr>> + Clone {
        let is_new =
            |advertise: &&Claim<IpAddr>| self.addresses.iter().all(|known| known.value != advertise.value);
        self.addresses.iter().chain(self.advertise.claim().filter(is_new))
    }

    /// "node cp-1", or "a node".
    pub fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| "a node".to_owned(), |name| format!("node {}", name.value))
    }
}
