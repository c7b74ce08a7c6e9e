//! A plan's documents as flat settings, so that order and kubeadm's API version make no difference.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};

use crate::plan::{CniSettings, Plan};
use crate::tree::Node;

/// Each is named as the spec's `passThrough` names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "camelCase")]
pub enum Document {
    Cluster,
    Kubelet,
    KubeProxy,
    Cni,
    /// An etcd node's ClusterConfiguration.
    Etcd,
    /// The flags of one node's kubelet.
    Flags,
}

impl Document {
    pub fn of(root: &Node) -> Option<Self> {
        match root.at("kind").text()? {
            "ClusterConfiguration" => Some(Self::Cluster),
            "KubeletConfiguration" => Some(Self::Kubelet),
            "KubeProxyConfiguration" => Some(Self::KubeProxy),
            _ => None,
        }
    }
}

/// Each value by its path. A flag's path ends in its name, and a SAN's in the SAN.
#[derive(Clone, Default)]
pub struct FlatSettings(pub BTreeMap<(Document, String), String>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Difference {
    pub document: Document,
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl FlatSettings {
    pub fn of_plan(plan: &Plan) -> Self {
        let mut settings = Self::default();
        for root in &plan.kubeadm {
            Document::of(root).inspect(|document| settings.add(*document, "", root));
        }
        let own = plan.cni.as_ref().and_then(|cni| match &cni.settings {
            CniSettings::Flannel(flannel) => Some(&flannel.net_conf),
            CniSettings::Calico(calico) => calico.installation.at("spec").node(),
            CniSettings::Cilium(cilium) => Some(&cilium.values),
        });
        own.inspect(|root| settings.add(Document::Cni, "", root));
        plan.etcd_configuration().inspect(|root| settings.add(Document::Etcd, "", root));
        settings
    }

    pub fn of(document: Document, root: Option<&Node>) -> Self {
        let mut settings = Self::default();
        root.inspect(|root| settings.add(document, "", root));
        settings
    }

    pub fn get(&self, document: Document, path: &str) -> Option<&str> {
        self.0.get(&(document, path.to_owned())).map(String::as_str)
    }

    /// The rest of each of a document's paths that starts so.
    pub fn names_after(&self, document: Document, start: &str) -> impl Iterator<Item = &str> {
        self.0
            .keys()
            .filter(move |(own, _)| *own == document)
            .filter_map(move |(_, path)| path.strip_prefix(start))
    }

    fn add(&mut self, document: Document, path: &str, node: &Node) {
        let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        let is_flags = path.ends_with("xtraArgs") || document == Document::Flags;
        if path.ends_with("SANs") {
            let sans = node.items().iter().filter_map(Node::text);
            self.0.extend(sans.map(|san| ((document, below(san)), String::new())));
        } else if let Some(text) = node.text() {
            // kubeadm's v1beta4 may repeat a flag.
            let value = self.0.entry((document, path.to_owned())).or_default();
            *value = if value.is_empty() { text.to_owned() } else { format!("{value} {text}") };
        } else if node.is_list() && is_flags {
            for flag in node.items() {
                let named = flag.at("name").text().zip(flag.at("value").node());
                named.inspect(|(name, value)| self.add(document, &below(name), value));
            }
        } else if node.is_list() && node.items().iter().all(|item| item.text().is_some()) {
            let items = node.items().iter().filter_map(Node::text).join(", ");
            self.0.insert((document, path.to_owned()), format!("[{items}]"));
        } else {
            for (index, item) in node.items().iter().enumerate() {
                self.add(document, &below(&index.to_string()), item);
            }
            let is_type = |key: &str| path.is_empty() && ["apiVersion", "kind"].contains(&key);
            for entry in node.entries().iter().filter(|entry| !is_type(&entry.key)) {
                self.add(document, &below(&entry.key), &entry.node);
            }
        }
    }

    pub fn differences(&self, new: &Self) -> Vec<Difference> {
        let pairs = self.0.iter().merge_join_by(&new.0, |(old, _), (new, _)| old.cmp(new));
        let of_pair = |pair: EitherOrBoth<(&(Document, String), &String)>| {
            let (document, path) = pair.into_left().0.clone();
            let (old, new) = pair.map_any(|old| old.1.clone(), |new| new.1.clone()).left_and_right();
            (old != new).then_some(Difference { document, path, old, new })
        };
        pairs.filter_map(of_pair).collect()
    }
}

impl Difference {
    /// What follows a path, if this is at or below it.
    pub fn below(&self, path: &str) -> Option<&str> {
        let rest = self.path.strip_prefix(path)?;
        if path.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    }
}

pub fn described<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> String {
    let one = |Difference { path, old, new, .. }: &Difference| {
        let name = path.split_once(".extraArgs.").map_or(path.clone(), |(_, flag)| format!("--{flag}"));
        match (old, new) {
            (Some(old), Some(new)) => format!("{name} changes from {old} to {new}"),
            (None, Some(new)) => format!("{name} is set to {new}"),
            _ => format!("{name} is no longer set"),
        }
    };
    crate::secrets::mask(&differences.into_iter().map(one).join(", ")).to_string()
}
