//! What a download gives. For the CNIs' own manifests that is known, as far as their network settings go.

use super::disk::Stream;
use crate::releases::cni::calico;
use crate::source::{GAP, Text, Why};
use crate::values::{FromText, Version};

const FLANNEL_HOMES: [&str; 2] = ["/flannel-io/flannel/", "/coreos/flannel/"];
const CALICO_HOMES: [&str; 3] = ["/projectcalico/calico/", "projectcalico.org/", "docs.tigera.io/"];

// These have the lines that people edit, indented as upstream indents them, so that an edit does the same here.
const FLANNEL: &str = include_str!("stock/flannel.yaml");
const CALICO: &str = include_str!("stock/calico.yaml");
const CALICO_RESOURCES: &str = include_str!("stock/calico-resources.yaml");

pub fn is_url(text: &str) -> bool {
    text.contains("://")
}

pub fn download(url: &Text) -> Stream {
    let is_from = |homes: &[&str]| homes.iter().any(|home| url.contains(home));
    let version = url.split('/').find_map(|part| Version::from_text(part).ok());
    let tag = version.map_or_else(|| "latest".to_owned(), |version| format!("v{version}"));
    let is_old = version.is_some_and(|version| version.release < calico::INHERITS_POD_SUBNET);
    let calico = || {
        if is_old {
            CALICO.replace("# - name", "- name").replace("#   value", "  value")
        } else {
            CALICO.to_owned()
        }
    };
    let text = match url.rsplit('/').next().and_then(|name| name.split('?').next()).unwrap_or_default() {
        "kube-flannel.yml" if is_from(&FLANNEL_HOMES) => FLANNEL.to_owned(),
        "custom-resources.yaml" if is_from(&CALICO_HOMES) => CALICO_RESOURCES.to_owned(),
        "calico.yaml" | "calico-typha.yaml" if is_from(&CALICO_HOMES) => calico(),
        "calico-vxlan.yaml" if is_from(&CALICO_HOMES) => calico()
            .replace("\"Never\"", "\"CrossSubnet\"")
            .replace("\"Always\"", "\"Never\"")
            .replace("bird", "vxlan"),
        _ if url.trim_matches(GAP).is_empty() => return Stream::unchanged(url.clone()),
        _ => return Stream::unchanged(Text::unknown(url.place(), Why::MissingFile)),
    };
    Stream::unchanged(Text::stock(&text.replace("TAG", &tag), url.place()))
}
