//! kubeadm's configuration file, in every API version, and its command line.

mod cluster;
mod command;
mod components;
pub mod keys;
mod node;
mod sans;

pub use command::read_command;
pub use components::{read_component_flags, read_kubelet_flags, read_proxy_flags};

use super::{FileKind, Reader};
use crate::claims::{Claim, Defect, Form, Mention};
use crate::document::Usage;
use crate::finding::Finding;
use crate::releases::kubernetes::{KUBE_PROXY_API, KUBELET_API, KubeadmApi};
use crate::source::{GAP, Span};
use crate::tree::Node;
use crate::values::closest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
pub enum Kind {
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

const USUAL_KINDS: &str = "ClusterConfiguration, InitConfiguration or JoinConfiguration";
/// Keys that show which kind a document is meant to be.
const TELLING_KEYS: [(&str, Kind); 5] = [
    ("networking", Kind::ClusterConfiguration),
    ("apiServer", Kind::ClusterConfiguration),
    ("controlPlaneEndpoint", Kind::ClusterConfiguration),
    ("localAPIEndpoint", Kind::InitConfiguration),
    ("discovery", Kind::JoinConfiguration),
];

impl Kind {
    /// The kind of a document that kubeadm reads. Other projects reuse these names in groups of their own.
    pub fn of(root: &Node) -> Option<Self> {
        let api = root.at("apiVersion").outline().unwrap_or_default().trim();
        let group = api.split('/').next().unwrap_or(api);
        let is_ours = !api.contains('/')
            || closest(group, ["kubeadm.k8s.io", "kubelet.config.k8s.io", "kubeproxy.config.k8s.io"])
                .is_some();
        root.at("kind").text()?.trim().parse().ok().filter(|_| is_ours || group.contains(GAP))
    }
}

/// Reads the kubeadm documents among those of one file.
pub fn read_file(reader: &mut Reader, roots: &[&Node], comment_only: Option<Span>) {
    read_documents(reader, roots.iter().copied(), Form::File);
    let mut first_of_kind: Vec<(Kind, &Node)> = Vec::new();
    for root in roots {
        match Kind::of(root) {
            Some(kind) => match first_of_kind.iter().find(|(known, _)| *known == kind) {
                Some((_, first)) if !reader.has_branches => report_repeat(reader, kind, first, root),
                _ => first_of_kind.push((kind, root)),
            },
            None => report_unknown_kind(reader, root),
        }
    }
    let is_for_kubeadm = first_of_kind
        .iter()
        .any(|(kind, _)| !matches!(kind, Kind::KubeletConfiguration | Kind::KubeProxyConfiguration));
    if let Some(comment) = comment_only.filter(|_| is_for_kubeadm && !reader.has_branches) {
        let finding = Finding::error("kubeadm refuses a YAML document that holds only comments")
            .label(comment, "the `---` below makes this a document of its own")
            .help("delete that `---`, or move the comment below it");
        reader.defect(Defect::Malformed, finding);
    }
}

/// Reads documents that belong together, as those of one file do.
pub fn read_documents<'a>(reader: &mut Reader, roots: impl Iterator<Item = &'a Node> + Clone, form: Form) {
    let init = roots.clone().find(|root| Kind::of(root) == Some(Kind::InitConfiguration));
    let mut form = form;
    if roots.clone().any(cluster::is_etcd_host) && form != Form::Dump {
        form = Form::EtcdHost;
    }
    let stands_alone = form == Form::File && roots.clone().count() == 1;
    let first_node = init.map(|init| node::read(reader, init, Mention::Init, form));
    // Only a command shows that such a file is used as it is, and not joined to another first.
    let is_whole = form == Form::File && !reader.has_branches && reader.usage == Usage::InitConfig;
    let lacks_cluster =
        roots.clone().all(|root| Kind::of(root).is_some_and(|kind| kind != Kind::ClusterConfiguration));
    // Cluster settings that stand in the wrong document are reported as unknown keys.
    let is_split = init.is_some_and(|init| !init.mark.open && !init.at("networking").is_present());
    if let Some(node) = first_node.as_ref().filter(|_| is_whole && lacks_cluster && is_split) {
        cluster::imply(reader, node);
    }
    for root in roots {
        let Some(kind) = Kind::of(root) else { continue };
        let api = read_api(reader, root, kind);
        keys::check(reader, root, kind, api.as_ref().map(|api| api.value));
        reader.saw(match kind {
            Kind::KubeletConfiguration => FileKind::Kubelet,
            Kind::KubeProxyConfiguration => FileKind::KubeProxy,
            _ => FileKind::Kubeadm,
        });
        match kind {
            Kind::ClusterConfiguration => cluster::read(reader, root, api, first_node.as_ref(), form),
            Kind::MasterConfiguration => {
                let first_node = node::read(reader, root, Mention::Init, form);
                cluster::read(reader, root, api, Some(&first_node), form);
                if let Some(kubelet) = root.at("kubeletConfiguration.baseConfig").node() {
                    components::read_kubelet(reader, kubelet, false);
                }
                if let Some(proxy) = root.at("kubeProxy.config").node() {
                    components::read_proxy(reader, proxy);
                }
            }
            Kind::JoinConfiguration | Kind::NodeConfiguration => {
                drop(node::read(reader, root, Mention::Join, form))
            }
            Kind::KubeletConfiguration => components::read_kubelet(reader, root, stands_alone),
            Kind::KubeProxyConfiguration => components::read_proxy(reader, root),
            Kind::ClusterStatus => node::read_status(reader, root),
            _ => {}
        }
    }
}

fn read_api(reader: &mut Reader, root: &Node, kind: Kind) -> Option<Claim<KubeadmApi>> {
    let written = reader.lenient::<String>(root.at("apiVersion")).into_claim()?;
    let api = written.value.strip_prefix("kubeadm.k8s.io/").and_then(|version| version.parse().ok());
    let (right, fix) = match kind {
        Kind::KubeletConfiguration => (KUBELET_API.to_owned(), true),
        Kind::KubeProxyConfiguration => (KUBE_PROXY_API.to_owned(), true),
        _ if api.is_some_and(|api| keys::has_kind(api, kind)) => return api.map(|api| written.with(api)),
        _ => (keys::newest_api(kind).api_version(), false),
    };
    if written.value != right && !reader.is_placeholder(&written.value) {
        let finding = Finding::error(format!("{} has no kind {}", written.value, <&str>::from(kind)))
            .label(&written, "kubeadm refuses this document")
            .help(if fix {
                format!("write {right}")
            } else {
                format!("write {right}, or the version that your kubeadm reads")
            })
            .fix(written.replaced_by(&right).filter(|_| fix));
        reader.defect(Defect::ApiVersion, finding);
    }
    None
}

fn report_repeat(reader: &mut Reader, kind: Kind, first: &Node, second: &Node) {
    let places = [second, first].map(|root| root.field().place());
    let finding = Finding::error(format!("kubeadm refuses a file with two {} documents", <&str>::from(kind)))
        .labels(places.into_iter().flatten().zip(["the second", "the first"].map(String::from)))
        .help("merge the two, or put each in a file of its own");
    reader.defect(Defect::Malformed, finding);
}

fn report_unknown_kind(reader: &mut Reader, root: &Node) {
    let is_kubeadm = root.at("apiVersion").text().is_some_and(|api| api.starts_with("kubeadm.k8s.io/"));
    if !is_kubeadm {
        return;
    }
    let by_keys = TELLING_KEYS.iter().find(|(key, _)| root.at(key).is_present());
    let by_keys = by_keys.map(|(_, kind)| <&str>::from(kind));
    let finding = if let Some(kind) = reader.lenient::<String>(root.at("kind")).into_claim() {
        let near = closest(&kind.value, <Kind as strum::VariantNames>::VARIANTS.iter().copied());
        if near.is_none() && reader.is_placeholder(&kind.value) {
            return;
        }
        Finding::error(format!("kubeadm has no kind `{}`", kind.value))
            .label(&kind, "unknown kind")
            .help(format!("write {}", near.or(by_keys).unwrap_or(USUAL_KINDS)))
            .fix(near.and_then(|meant| kind.replaced_by(meant)))
    } else if let Some(slip) = misspelt_kind_key(root) {
        Finding::error("kubeadm refuses a document without a kind")
            .label(slip, "not a key of kubeadm's")
            .help("did you mean `kind`?")
    } else {
        return;
    };
    reader.defect(Defect::ApiVersion, finding);
    reader.saw(FileKind::Kubeadm);
}

/// A document without `kind` may be a piece of a longer one, unless another key holds a kind's name.
fn misspelt_kind_key(root: &Node) -> Option<Span> {
    let mut entries = root.entries().iter().filter(|entry| !entry.key.eq_ignore_ascii_case("kind"));
    let slip = entries.find(|entry| entry.node.text().is_some_and(|text| text.parse::<Kind>().is_ok()))?;
    root.at("kind").is_absent().then_some(slip.key_span)
}
