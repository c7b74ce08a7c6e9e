//! CNI conf and conflist files.

use std::path::PathBuf;

use super::windows_conf;
use crate::claims::CniConf;
use crate::read::{FileKind, Reader};
use crate::releases::cni::CniKind;
use crate::tree::{Field, Node};

pub fn is_conf(root: &Node) -> bool {
    let has = |field: Field| field.outline().is_some();
    let is_typed_list = has(root.at("plugins").item(0).get("type"));
    let is_plugin = has(root.at("type")) && ["ipam", "delegate"].iter().any(|key| root.at(key).is_present());
    let is_bare = has(root.at("name"))
        && (root.entries().len() == 2
            || ["ipam", "delegate", "plugins"].iter().any(|key| root.entry(key).is_some()));
    has(root.at("cniVersion")) && (has(root.at("type")) || root.at("plugins").is_present() || is_bare)
        || (has(root.at("name")) && (is_plugin || (is_typed_list && root.entries().len() == 2)))
}

pub fn read(reader: &mut Reader, root: &Node, path: Option<PathBuf>) {
    reader.saw(FileKind::CniConf);
    let plugins = root.field().at_any_case("plugins");
    let plugin = if plugins.is_present() { plugins.item(0) } else { root.field() };
    let ipam = plugin.at_any_case("ipam");
    let ranges = ipam.get("ranges").items().flat_map(Field::items);
    let is_pod_cidr = |subnet: &Field| subnet.text().is_some_and(|text| text.starts_with("usePodCidr"));
    let ranges = ranges.chain([ipam]);
    let subnets = ranges.clone().map(|range| range.get("subnet")).filter(|subnet| !is_pod_cidr(subnet));
    let is_bounded =
        ranges.clone().any(|range| ["rangeStart", "rangeEnd"].iter().any(|key| range.get(key).is_present()));
    let each_plugin = plugins.items().chain(plugins.is_absent().then(|| root.field()));
    let untyped =
        each_plugin.filter_map(|plugin| reader.lenient::<String>(plugin.at_any_case("type")).omitted());
    let conf = CniConf {
        untyped_plugins: untyped.collect(),
        has_empty_list: plugins.node().is_some_and(Node::is_list)
            && plugins.is_complete()
            && plugins.items().next().is_none(),
        shares_host_link: is_bounded && joins_host_link(reader, plugin),
        bridge: plugin.get("bridge").text().map(str::to_owned),
        at: root.at("name").node().map_or(root.field().place().unwrap_or(root.span), |name| name.span),
        path,
        list: plugins.place().filter(|_| plugins.is_present()),
        version: reader.lenient(root.field().at_any_case("cniVersion")),
        plugin: reader.lenient(plugin.at_any_case("type")),
        subnets: subnets.filter_map(|subnet| reader.claim(subnet)).collect(),
        windows: windows_conf::read(reader, root, plugin),
    };
    if conf.cni() == Some(CniKind::Calico) && conf.windows.is_none() {
        super::read_mtu(reader, CniKind::Calico, plugin.get("mtu"));
    }
    reader.claims.cni_confs.push(conf);
}

/// Whether the plugin attaches pods to a network that exists already, instead of routing for them.
fn joins_host_link(reader: &Reader, plugin: Field) -> bool {
    match plugin.at_any_case("type").text() {
        Some("macvlan" | "ipvlan" | "vlan" | "host-device" | "sriov") => true,
        Some("bridge") => {
            !["isGateway", "isDefaultGateway"].iter().any(|key| reader.is_true(plugin.get(key)))
        }
        _ => false,
    }
}
