//! kubeadm's configuration file, in every API version, and its command line.

mod cluster;
mod command;
mod components;
mod kube_proxy;
mod kubelet;
mod node;
mod sans;
mod secrets;

pub use command::read_command;
pub use components::read_component_flags;
pub use kube_proxy::read_proxy_flags;
pub use kubelet::read_kubelet_flags;

use super::{FileKind, Reader};
use crate::claims::{
    Claim, Form, KindlessDocument, KubeadmDocument, KubeadmFile, KubeadmKind as Kind, Mention, TextReader,
    WrittenKind,
};
use crate::document::Usage;
use crate::releases::kubernetes::KubeadmApi;
use crate::source::{GAP, Span};
use crate::tree::Node;
use crate::values::closest;

impl Kind {
    /// The kind of a document that kubeadm reads. Other projects reuse these names in groups of their own.
    pub fn of(root: &Node) -> Option<Self> {
        let api = root.at("apiVersion").outline().unwrap_or_default().trim();
        let group = api.split('/').next().unwrap_or(api);
        let groups = ["kubeadm.k8s.io", "kubelet.config.k8s.io", "kubeproxy.config.k8s.io"];
        let is_ours = || !api.contains('/') || groups.contains(&group) || closest(group, groups).is_some();
        root.at("kind").text()?.trim().parse().ok().filter(|_| is_ours() || group.contains(GAP))
    }
}

/// Reads the kubeadm documents among those of one file.
pub fn read_file(reader: &mut Reader, roots: &[&Node], whole: Span, comment_only: Option<Span>) {
    read_documents(reader, roots.iter().copied(), Form::File);
    let mut kinds = Vec::new();
    for root in roots {
        match Kind::of(root) {
            Some(kind) => kinds.push(Claim::new(kind, root.field().place().unwrap_or(root.span))),
            None => read_kindless(reader, root),
        }
    }
    let Some(first) = kinds.first() else { return };
    let is_for_kubeadm = kinds.iter().any(|kind| !kind.value.is_component());
    let program =
        if is_for_kubeadm { TextReader::Kubeadm { documents: roots.len() } } else { TextReader::Component };
    reader.saved_for(program, first.origin.span, whole);
    if !reader.has_branches {
        reader.claims.kubeadm_files.push(KubeadmFile { kinds, comment_only });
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
        let api = record(reader, root, kind);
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
                    kubelet::read_kubelet(reader, kubelet, false);
                }
                if let Some(proxy) = root.at("kubeProxy.config").node() {
                    kube_proxy::read_proxy(reader, proxy);
                }
            }
            Kind::JoinConfiguration | Kind::NodeConfiguration => {
                drop(node::read(reader, root, Mention::Join, form))
            }
            Kind::KubeletConfiguration => kubelet::read_kubelet(reader, root, stands_alone),
            Kind::KubeProxyConfiguration => kube_proxy::read_proxy(reader, root),
            Kind::ClusterStatus => node::read_status(reader, root),
            _ => {}
        }
    }
}

fn named_api(api_version: &str) -> Option<KubeadmApi> {
    api_version.strip_prefix("kubeadm.k8s.io/")?.parse().ok()
}

/// Records the document as it is written, and gives its version of kubeadm's API.
fn record(reader: &mut Reader, root: &Node, kind: Kind) -> Option<Claim<KubeadmApi>> {
    let written = reader.lenient::<String>(root.at("apiVersion")).into_claim();
    let api = written.as_ref().and_then(|written| Some(written.with(named_api(&written.value)?)));
    let api = api.filter(|api| !kind.is_component() && kind.exists_in(api.value));
    let mut root = root.clone();
    reader.hide_placeholders(&mut root);
    let document = KubeadmDocument {
        kind,
        api_version: written.filter(|written| !reader.is_placeholder(&written.value)),
        api: api.as_ref().map(|api| api.value),
        root,
        has_branches: reader.has_branches,
    };
    reader.claims.kubeadm_documents.push(document);
    api
}

fn read_kindless(reader: &mut Reader, root: &Node) {
    let Some(api) = root.at("apiVersion").text().filter(|api| api.starts_with("kubeadm.k8s.io/")) else {
        return;
    };
    let is_placeholder = |kind: &str| {
        reader.is_placeholder(kind)
            && closest(kind, <Kind as strum::VariantNames>::VARIANTS.iter().copied()).is_none()
    };
    let kind = match (reader.lenient::<String>(root.at("kind")).into_claim(), misspelt_kind_key(root)) {
        (Some(kind), _) if !is_placeholder(&kind.value) => WrittenKind::Unknown(kind),
        (None, Some(key)) => WrittenKind::UnderOtherKey(key),
        _ => return,
    };
    reader.claims.kindless_documents.push(KindlessDocument { kind, api: named_api(api), root: root.clone() });
    reader.saw(FileKind::Kubeadm);
}

/// A document without `kind` may be a piece of a longer one, unless another key holds a kind's name.
fn misspelt_kind_key(root: &Node) -> Option<Span> {
    let mut entries = root.entries().iter().filter(|entry| !entry.key.eq_ignore_ascii_case("kind"));
    let slip = entries.find(|entry| entry.node.text().is_some_and(|text| text.parse::<Kind>().is_ok()))?;
    root.at("kind").is_absent().then_some(slip.key_span)
}
