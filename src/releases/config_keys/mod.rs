//! The keys of kubeadm's, the kubelet's and kube-proxy's configuration, with their types.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::kubernetes::KubeadmApi;
use crate::claims::KubeadmKind as Kind;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Text,
    Number,
    Bool,
    Texts,
    Flags,
    Map,
    Maps,
    Any,
}

pub struct Key {
    pub kind: Kind,
    pub parent: &'static str,
    pub name: &'static str,
    pub of_type: Type,
    pub apis: RangeInclusive<KubeadmApi>,
}

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| table(include_str!("checked.txt")));

/// The keys that an editor offers beside those. One that is in both has its finer type here.
pub fn offered() -> Vec<Key> {
    table(include_str!("offered.txt"))
}

fn table(text: &'static str) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut kinds: Vec<Kind> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            kinds =
                line.trim_matches(['[', ']']).split(' ').map(|kind| kind.parse().expect("a kind")).collect();
            continue;
        }
        let columns: Vec<&str> = line.split(' ').collect();
        let (parent, names) = columns[0].rsplit_once('.').unwrap_or(("", columns[0]));
        let (first, last) = columns.get(2).and_then(|apis| apis.split_once("..")).unwrap_or_default();
        let apis =
            first.parse().unwrap_or(KubeadmApi::V1alpha1)..=last.parse().unwrap_or(KubeadmApi::V1beta4);
        let of_type = columns[1].parse().expect("a type");
        for (kind, name) in itertools::iproduct!(kinds.iter().copied(), names.split(',')) {
            keys.push(Key { kind, parent, name, of_type, apis: apis.clone() });
        }
    }
    keys
}

impl Key {
    pub fn path(&self) -> String {
        join(self.parent, self.name)
    }
}

pub fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
