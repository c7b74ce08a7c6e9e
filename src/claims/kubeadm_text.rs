//! kubeadm's documents and command lines, as they are written.

use strum::IntoEnumIterator;

use super::Claim;
use crate::releases::kubernetes::KubeadmApi;
use crate::source::Span;
use crate::tree::Node;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display, strum::EnumIter, strum::VariantNames,
)]
pub enum KubeadmKind {
    InitConfiguration,
    ClusterConfiguration,
    JoinConfiguration,
    KubeletConfiguration,
    KubeProxyConfiguration,
    MasterConfiguration,
    NodeConfiguration,
    ClusterStatus,
    ResetConfiguration,
    UpgradeConfiguration,
}

impl KubeadmKind {
    /// Whether it configures the kubelet or kube-proxy, and so has an API group of its own.
    pub fn is_component(self) -> bool {
        matches!(self, Self::KubeletConfiguration | Self::KubeProxyConfiguration)
    }

    pub fn exists_in(self, api: KubeadmApi) -> bool {
        match self {
            Self::MasterConfiguration | Self::NodeConfiguration => api <= KubeadmApi::V1alpha2,
            Self::ResetConfiguration | Self::UpgradeConfiguration => api >= KubeadmApi::V1beta4,
            _ => api >= KubeadmApi::V1alpha3,
        }
    }

    pub fn newest_api(self) -> KubeadmApi {
        KubeadmApi::iter().rfind(|api| self.exists_in(*api)).unwrap_or(KubeadmApi::V1beta4)
    }
}

pub struct KubeadmDocument {
    pub kind: KubeadmKind,
    pub api_version: Option<Claim<String>>,
    /// The version of kubeadm's API that `api_version` names, if that has this kind.
    pub api: Option<KubeadmApi>,
    /// Its placeholders are unknown values.
    pub root: Node,
    /// Whether the lines of every branch of a template are in view.
    pub has_branches: bool,
}

/// A document in kubeadm's API group that names none of its kinds.
pub struct KindlessDocument {
    pub kind: WrittenKind,
    pub api: Option<KubeadmApi>,
    pub root: Node,
}

pub enum WrittenKind {
    Unknown(Claim<String>),
    /// There is no `kind`, and this key holds a kind's name.
    UnderOtherKey(Span),
}

/// The documents of one file that kubeadm would read.
pub struct KubeadmFile {
    pub kinds: Vec<Claim<KubeadmKind>>,
    /// The first comment of a document that holds nothing else.
    pub comment_only: Option<Span>,
}

/// The flags of one `kubeadm init` or `kubeadm join`.
pub struct KubeadmFlags {
    pub config: Option<Span>,
    /// Those that the configuration file has a key for.
    pub keyed: Vec<Claim<&'static str>>,
    /// Those that nearly match a known flag, each with that flag.
    pub near_misses: Vec<(Claim<String>, &'static str)>,
}

/// An entry of a SAN list that gives the certificate no usable name or address.
pub struct UnusableSan {
    pub text: Claim<String>,
    pub key: &'static str,
}
