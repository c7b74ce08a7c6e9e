//! Checks a kubeadm document's keys and types against the table in `keys.txt`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use strum::IntoEnumIterator;

use super::Kind;
use crate::claims::Defect;
use crate::finding::Finding;
use crate::read::{Reader, rename};
use crate::releases::kubernetes::KubeadmApi;
use crate::source::Span;
use crate::tree::{Entry, Node, ScalarKind, Value};
use crate::values::{closest, lookalike, slips};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Type {
    Text,
    Number,
    Bool,
    Texts,
    Flags,
    Map,
    Maps,
    Any,
}

struct Key {
    kind: Kind,
    parent: &'static str,
    name: &'static str,
    of_type: Type,
    apis: RangeInclusive<KubeadmApi>,
}

static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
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

/// Keys that went by another name, and the words that people try in place of a real key.
const SYNONYMS: [(&[&str], &[&str]); 10] = [
    (
        &["apiServerCertSANs", "certSANs", "certExtraSans", "extraSANs"],
        &["apiServer.certSANs", "apiServerCertSANs"],
    ),
    (&["apiServerExtraArgs"], &["apiServer.extraArgs"]),
    (&["controllerManagerExtraArgs"], &["controllerManager.extraArgs"]),
    (&["schedulerExtraArgs"], &["scheduler.extraArgs"]),
    (&["apiServerExtraVolumes"], &["apiServer.extraVolumes"]),
    (&["api", "apiEndpoint"], &["localAPIEndpoint"]),
    (&["subnet", "podCIDR", "podNetworkCIDR", "pod-network-cidr", "clusterCIDR"], &["networking.podSubnet"]),
    (&["serviceCIDR", "service-cidr"], &["networking.serviceSubnet"]),
    (&["timeoutForControlPlane"], &["timeouts.controlPlaneComponentHealthCheck"]),
    (&["timeout"], &["timeouts.discovery"]),
];

impl Key {
    fn path(&self) -> String {
        join(self.parent, self.name)
    }
}

fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

pub fn has_kind(api: KubeadmApi, kind: Kind) -> bool {
    match kind {
        Kind::MasterConfiguration | Kind::NodeConfiguration => api <= KubeadmApi::V1alpha2,
        Kind::ResetConfiguration | Kind::UpgradeConfiguration => api >= KubeadmApi::V1beta4,
        _ => api >= KubeadmApi::V1alpha3,
    }
}

pub fn newest_api(kind: Kind) -> KubeadmApi {
    KubeadmApi::iter().rfind(|api| has_kind(*api, kind)).unwrap_or(KubeadmApi::V1beta4)
}

pub fn check(reader: &mut Reader, root: &Node, kind: Kind, api: Option<KubeadmApi>) {
    let is_component = matches!(kind, Kind::KubeletConfiguration | Kind::KubeProxyConfiguration);
    if let Some(api) = api
        .or(is_component.then_some(KubeadmApi::V1beta4))
        .filter(|_| KEYS.iter().any(|key| key.kind == kind))
    {
        Checker { reader, kind, api, is_component }.map(root, "");
    }
}

struct Checker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    kind: Kind,
    api: KubeadmApi,
    is_component: bool,
}

impl Checker<'_, '_> {
    fn keys_under(&self, parent: &str) -> impl Iterator<Item = &'static Key> {
        KEYS.iter()
            .filter(move |key| key.kind == self.kind && key.parent == parent && key.apis.contains(&self.api))
    }

    /// Whether this API version has the key and each of its parents.
    fn exists(&self, key: &Key) -> bool {
        let has_parent = || {
            KEYS.iter().any(|up| {
                up.kind == key.kind && up.of_type != Type::Any && up.path() == key.parent && self.exists(up)
            })
        };
        has_kind(self.api, key.kind)
            && key.apis.contains(&self.api)
            && (key.parent.is_empty() || has_parent())
    }

    fn map(&mut self, map: &Node, path: &str) {
        for entry in map.entries() {
            // The oldest API took its keys in any case.
            let ignores_case = self.api == KubeadmApi::V1alpha1;
            let known = self.keys_under(path).find(|key| {
                key.name == entry.key || (ignores_case && key.name.eq_ignore_ascii_case(&entry.key))
            });
            match known {
                Some(key) => self.value(&entry.node, key.of_type, &key.path()),
                None if path.is_empty() && entry.key == "metadata" => {}
                None => self.unknown(map, entry, path),
            }
        }
    }

    fn value(&mut self, node: &Node, of_type: Type, path: &str) {
        let as_list = self.api >= KubeadmApi::V1beta4;
        match (of_type, &node.value) {
            (Type::Any, _) | (_, Value::Null | Value::Unknown(_)) => {}
            (_, Value::Scalar(text, _)) if self.reader.is_placeholder(text) => {}
            (Type::Text, Value::Scalar(_, ScalarKind::Text))
            | (Type::Number, Value::Scalar(_, ScalarKind::Number))
            | (Type::Bool, Value::Scalar(_, ScalarKind::Bool(_))) => {}
            (Type::Map, Value::Map(_)) => self.map(node, path),
            (Type::Maps, Value::List(items)) => {
                items.iter().for_each(|item| self.value(item, Type::Map, path))
            }
            (Type::Texts, Value::List(items)) => {
                items.iter().for_each(|item| self.value(item, Type::Text, path))
            }
            (Type::Flags, Value::Map(entries)) if !as_list => {
                for entry in entries {
                    self.flag_name(&entry.key, entry.key_span);
                    self.value(&entry.node, Type::Text, &join(path, &entry.key));
                }
            }
            (Type::Flags, Value::List(items)) if as_list => {
                for item in items {
                    if let Some(name) = item.at("name").node() {
                        self.flag_name(name.text().unwrap_or_default(), name.span);
                    }
                    match (item.at("name").text(), item.at("value").node()) {
                        (Some(name), Some(value)) => self.value(value, Type::Text, &join(path, name)),
                        (None, _)
                            if !item.mark.open && !item.is_unknown() && !item.at("name").is_present() =>
                        {
                            self.wrong_type(item, Type::Flags, path);
                        }
                        _ => {}
                    }
                }
            }
            _ => self.wrong_type(node, of_type, path),
        }
    }

    /// kubeadm puts the dashes in front of a flag's name, whatever that begins with.
    fn flag_name(&mut self, name: &str, span: Span) {
        if name.starts_with('-') {
            let meant = name.trim_start_matches('-');
            let finding = Finding::error(format!("kubeadm passes `{name}` on as --{name}"))
                .label(span, "the component exits at this flag")
                .symptom("kubeadm init times out, waiting for the component.")
                .help(format!("write {meant}"));
            self.reader.defect(Defect::UnknownKey, finding);
        }
    }

    fn wrong_type(&mut self, node: &Node, of_type: Type, path: &str) {
        let wanted = match of_type {
            Type::Text => "text",
            Type::Number => "a number",
            Type::Bool => "true or false",
            Type::Texts | Type::Maps => "a list",
            Type::Flags if self.api >= KubeadmApi::V1beta4 => "a list of `name` and `value` pairs",
            Type::Flags | Type::Map | Type::Any => "a map",
        };
        let help = match (of_type, node.text()) {
            _ if let Some(slip) = node.text().and_then(lookalike) => {
                format!("it holds {slip}; type it again")
            }
            (Type::Text, Some(text)) => format!("put it in quotes: \"{text}\""),
            (Type::Text, None) if node.is_list() => {
                "write one string, with commas between the items".to_owned()
            }
            (Type::Number | Type::Bool, Some(_)) => format!("write {wanted} without quotes"),
            (Type::Texts, Some(text)) => format!("write [{text}]"),
            (Type::Flags, _) if self.api >= KubeadmApi::V1beta4 => {
                "write each flag as `- {name: FLAG, value: \"VALUE\"}`".to_owned()
            }
            (Type::Flags, _) => {
                "write each flag as `FLAG: \"VALUE\"`; the list form came with v1beta4".to_owned()
            }
            _ => format!("write {wanted}"),
        };
        let finding = Finding::error(format!("{path} must be {wanted}, and is {}", node.type_name()));
        self.reader
            .defect(Defect::WrongType, finding.label(node.span, "kubeadm cannot decode this").help(help));
    }

    fn unknown(&mut self, map: &Node, entry: &Entry, parent: &str) {
        let misspelt = closest(&entry.key, self.keys_under(parent).map(|key| key.name));
        let synonyms = SYNONYMS
            .iter()
            .filter(|(words, _)| words.iter().any(|word| word.eq_ignore_ascii_case(&entry.key)));
        let paths: Vec<&str> = synonyms.flat_map(|(_, paths)| paths.iter().copied()).collect();
        let elsewhere = KEYS
            .iter()
            .filter(|key| (key.name == entry.key || paths.contains(&key.path().as_str())) && self.exists(key))
            .filter(|key| {
                !self.is_component || key.kind == self.kind || ["networking", ""].contains(&key.parent)
            })
            .min_by_key(|key| key.kind != self.kind);
        let other_api =
            KEYS.iter().find(|key| key.kind == self.kind && key.parent == parent && key.name == entry.key);
        let is_near_miss = |meant: &&str| !self.is_component || slips(&entry.key, meant) <= 1;
        let misspelt = misspelt.filter(is_near_miss).filter(|_| {
            other_api.is_none()
                && (elsewhere.is_none_or(|key| key.kind == self.kind && key.parent == parent)
                    || self.is_component)
        });
        let help = match (misspelt, elsewhere, other_api) {
            _ if let Some(slip) = lookalike(&entry.key) => format!("it holds {slip}; type the line again"),
            (Some(meant), ..) => format!("did you mean `{meant}`?"),
            (_, Some(key), _) if key.kind == self.kind => format!("move it to `{}`", key.path()),
            _ if self.is_component
                && !elsewhere.is_some_and(|key| key.parent == "networking" || key.name == "networking") =>
            {
                return;
            }
            (_, Some(key), _) => format!("move it to `{}` in the {}", key.path(), <&str>::from(key.kind)),
            (.., Some(key)) if *key.apis.start() > self.api => {
                format!("it exists from {} on", key.apis.start())
            }
            (.., Some(key)) => format!("delete it: {} was the last version to have it", key.apis.end()),
            _ => format!(
                "delete it, or use one of: {}",
                itertools::join(self.keys_under(parent).map(|key| key.name), ", ")
            ),
        };
        let version = if self.is_component { String::new() } else { format!(" in {}", self.api) };

        let finding = Finding::error(format!(
            "{} has no key `{}`{version}",
            <&str>::from(self.kind),
            join(parent, &entry.key)
        ))
        .label(entry.key_span, "this setting is ignored")
        .help(help)
        .fix(misspelt.and_then(|meant| rename(entry, meant, map.entries())));
        self.reader.defect(Defect::UnknownKey, finding);
    }
}
