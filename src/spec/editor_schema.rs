//! The schema that editors get: the loader's, with the keys of the pass-through for them to complete.
//!
//! It forbids no key there, since upstream adds some with each release.

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use crate::claims::KubeadmKind as Kind;
use crate::releases::config_keys::{self, KEYS, Key, Type};
use crate::releases::kubernetes::KubeadmApi;

const OF_CLUSTER: &str = "/properties/passThrough/properties";
const OF_NODE: &str = "/properties/nodes/items/properties/passThrough/properties";
const DOCUMENTS: [(&str, &str, &[Kind]); 8] = [
    (OF_CLUSTER, "init", &[Kind::InitConfiguration]),
    (OF_CLUSTER, "cluster", &[Kind::ClusterConfiguration]),
    (OF_CLUSTER, "join", &[Kind::JoinConfiguration]),
    (OF_CLUSTER, "etcd", &[Kind::ClusterConfiguration]),
    (OF_CLUSTER, "kubelet", &[Kind::KubeletConfiguration]),
    (OF_CLUSTER, "kubeProxy", &[Kind::KubeProxyConfiguration]),
    (OF_NODE, "kubeadm", &[Kind::InitConfiguration, Kind::JoinConfiguration]),
    (OF_NODE, "kubelet", &[Kind::KubeletConfiguration]),
];
/// The oldest API version that render writes.
const OLDEST: KubeadmApi = KubeadmApi::V1beta1;

pub fn editor_schema() -> Json {
    let (mut schema, offered) = (super::schema().clone(), config_keys::offered());
    for (parent, name, kinds) in DOCUMENTS {
        let is_own = |key: &&Key| {
            kinds.contains(&key.kind)
                && *key.apis.end() >= OLDEST
                && !["apiVersion", "kind"].contains(&key.name)
        };
        let keys = KEYS.iter().chain(&offered).filter(is_own).collect_vec();
        schema.pointer_mut(parent).expect("the spec has a pass-through")[name]["properties"] =
            below("", &keys);
    }
    schema
}

fn below(parent: &str, keys: &[&Key]) -> Json {
    let own = keys.iter().filter(|key| key.parent == parent);
    own.map(|key| (key.name.to_owned(), of_key(key, keys))).collect::<Map<_, _>>().into()
}

/// `null` removes a key, so each type admits it.
fn of_key(key: &Key, keys: &[&Key]) -> Json {
    let of_type = |name: &str| json!({"type": [name, "null"]});
    let with = |mut schema: Json, keyword: &str, value: Json| {
        schema[keyword] = value;
        schema
    };
    let map = || with(of_type("object"), "properties", below(&key.path(), keys));
    let schema = match key.of_type {
        Type::Text => of_type("string"),
        Type::Number => of_type("number"),
        Type::Bool => of_type("boolean"),
        Type::Texts => of_type("array"),
        Type::Flags => {
            json!({"type": ["object", "array", "null"], "items": {"properties": {"name": {}, "value": {}}}})
        }
        Type::Map => map(),
        Type::Maps => with(of_type("array"), "items", map()),
        Type::Any => json!({}),
    };
    let (first, last) = (*key.apis.start(), *key.apis.end());
    let from = (first > OLDEST).then(|| format!("from {first}"));
    let until = (last < KubeadmApi::V1beta4).then(|| format!("up to {last}"));
    match from.into_iter().chain(until).join(" ") {
        span if span.is_empty() => schema,
        span => with(schema, "description", format!("kubeadm's API has it {span}.").into()),
    }
}
