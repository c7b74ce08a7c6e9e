//! The table of kubeadm's keys and their types, from `keys.txt`.

mod walk;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use itertools::Itertools;
use strum::IntoEnumIterator;

pub use walk::{Mismatch, mismatches};

use crate::claims::{KubeadmDocument, KubeadmKind as Kind};
use crate::releases::kubernetes::KubeadmApi;
use crate::tree::Node;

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
    of_type: Type,
    pub apis: RangeInclusive<KubeadmApi>,
}

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut keys = Vec::new();
    let mut kinds: Vec<Kind> = Vec::new();
    for line in include_str!("keys.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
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
});

impl Key {
    pub fn path(&self) -> String {
        join(self.parent, self.name)
    }
}

pub fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

/// The kinds that have most of a document's top keys. It is empty if no key tells.
pub fn kinds_shown(root: &Node, api: Option<KubeadmApi>) -> Vec<Kind> {
    let api = api.unwrap_or(KubeadmApi::V1beta4);
    let own_keys = |kind: &Kind| {
        let schema = Schema { kind: *kind, api };
        let telling = schema.keys_under("").filter(|key| !["apiVersion", "kind"].contains(&key.name));
        telling.filter(|key| root.entry(key.name).is_some()).count()
    };
    Kind::iter().filter(|kind| kind.exists_in(api) && own_keys(kind) > 0).max_set_by_key(own_keys)
}

/// The keys of one kind in one API version.
#[derive(Clone, Copy)]
pub struct Schema {
    pub kind: Kind,
    pub api: KubeadmApi,
}

impl Schema {
    /// `None` where the document's version is unknown, or the table lacks its kind.
    pub fn of(document: &KubeadmDocument) -> Option<Self> {
        let kind = document.kind;
        let api = document.api.or(kind.is_component().then_some(KubeadmApi::V1beta4))?;
        KEYS.iter().any(|key| key.kind == kind).then_some(Self { kind, api })
    }

    pub fn keys_under(self, parent: &str) -> impl Iterator<Item = &'static Key> {
        KEYS.iter()
            .filter(move |key| key.kind == self.kind && key.parent == parent && key.apis.contains(&self.api))
    }

    /// Whether this API version has the key and each of its parents.
    pub fn exists(self, key: &Key) -> bool {
        let has_parent = || {
            KEYS.iter().any(|up| {
                up.kind == key.kind && up.of_type != Type::Any && up.path() == key.parent && self.exists(up)
            })
        };
        key.kind.exists_in(self.api)
            && key.apis.contains(&self.api)
            && (key.parent.is_empty() || has_parent())
    }
}
