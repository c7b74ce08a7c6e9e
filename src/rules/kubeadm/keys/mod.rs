//! Which keys a kubeadm document may have.

mod walk;

use itertools::Itertools;
use strum::IntoEnumIterator;

pub use walk::{Mismatch, mismatches};

use crate::claims::{KubeadmDocument, KubeadmKind as Kind};
pub use crate::releases::config_keys::{KEYS, Key, Type, join};
use crate::releases::kubernetes::KubeadmApi;
use crate::tree::Node;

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
