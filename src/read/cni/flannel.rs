//! flannel: `net-conf.json`, flanneld's flags and the chart's values.

use crate::claims::{
    Claim, CniDocument, ComponentSetting, Consumer, FlannelNet, Setting, SettingName, Transport,
};
use crate::document::Word;
use crate::read::{FileKind, NamedValues, Reader};
use crate::releases::cni::CniKind;
use crate::source::{Excerpt, GAP, Span};
use crate::syntax::flags::Flags;
use crate::tree::{Field, Node};
use crate::values::{FromText, Ranges, closest};

/// flanneld's usual flags that take no value, so that an unknown argument after one may be another flag.
pub const SWITCHES: [&str; 2] = ["ip-masq", "kube-subnet-mgr"];
const BACKENDS: [(&str, Transport); 6] = [
    ("vxlan", Transport::Vxlan),
    ("host-gw", Transport::HostGateway),
    ("wireguard", Transport::WireGuard),
    ("udp", Transport::Udp),
    ("ipip", Transport::Ipip),
    ("ipsec", Transport::Ipsec),
];
pub const STOCK_NETWORK: &str = "10.244.0.0/16";

pub fn is_net_conf(root: &Node) -> bool {
    let has = |path| root.field().at_any_case(path).outline().is_some();
    let has_own_backend =
        root.at("Backend.Type").text().is_some_and(|name| BACKENDS.iter().any(|(known, _)| *known == name));
    (has("Network") || has("IPv6Network") || has("EnableIPv6") || has_own_backend)
        && (has("Backend.Type") || (root.entries().len() == 1 && root.entry("Network").is_some()))
}

fn backend(reader: &mut Reader, field: Field) -> Setting<Transport> {
    reader
        .checked(field, Consumer::Cni, |text| {
            match BACKENDS.iter().find(|(name, _)| *name == text.to_lowercase()) {
                Some((_, transport)) => Ok(Some(*transport)),
                // flannel has further backends, for single clouds, so only a near miss is a mistake.
                None => closest(text, BACKENDS.map(|(name, _)| name)).map_or(Ok(None), |meant| {
                    Err(format!("flannel has no backend `{text}`; did you mean `{meant}`?"))
                }),
            }
        })
        .and_then(|transport| transport)
}

pub fn read_net_conf(reader: &mut Reader, root: &Node, is_for_windows: bool) {
    reader.saw(FileKind::Flannel);
    let get = |path| root.field().at_any_case(path);
    let name = reader.lenient::<String>(get("Backend.Name"));
    let net = FlannelNet {
        at: root.field().place().unwrap_or(root.span),
        document: Some(root.span).filter(|_| !reader.is_planned),
        is_for_windows: is_for_windows || (name.claim().is_some() && reader.depth == 0),
        network: reader.setting(get("Network")),
        network_v6: reader.setting(get("IPv6Network")),
        enable_v4: reader.setting(get("EnableIPv4")).or_default(true, "flannel"),
        enable_v6: reader.setting(get("EnableIPv6")).or_default(false, "flannel"),
        backend: backend(reader, get("Backend.Type")).or_default(Transport::Udp, "flannel"),
        vni: reader.setting(get("Backend.VNI")),
        port: reader.setting(get("Backend.Port")),
        direct_routing: reader.claim(get("Backend.DirectRouting")).filter(|on| on.value),
        group_policy: reader.claim(get("Backend.GBP")).filter(|on| on.value),
    };
    if net.is_for_windows {
        let default = match net.backend.as_ref().map(|backend| backend.value) {
            Some(Transport::Vxlan) => format!("flannel.{}", net.vni.value().unwrap_or(&4096)),
            _ => "cbr0".to_owned(),
        };
        reader
            .claims
            .hns_names
            .extend(ComponentSetting::of(name.or_default(default, "flannel"), SettingName::FlannelNetwork));
    }
    reader
        .claims
        .cni_documents
        .push(CniDocument::FlannelNetConf { root: root.clone(), is_in_cluster: reader.depth > 0 });
    super::read_mtu(reader, CniKind::Flannel, get("Backend.MTU"));
    reader.claims.flannel_nets.push(net);
}

/// `/run/flannel/subnet.env`, which flanneld writes on each node.
pub fn read_environment(reader: &mut Reader, excerpt: &Excerpt) {
    if !excerpt.text.contains("FLANNEL_SUBNET=") {
        return;
    }
    for (key, value) in excerpt.text.lines().filter_map(|line| line.trim().split_once('=')) {
        let (claims, at) = (&mut reader.claims, excerpt.span_of(value));
        match key {
            "FLANNEL_NETWORK" => {
                let network = Ranges::read(value).ok().map(|network| Claim::new(network, at));
                claims
                    .pod_range_settings
                    .extend(ComponentSetting::of(network, SettingName::FlannelEnvironment));
                reader.saw(FileKind::CommandOutput);
            }
            "FLANNEL_SUBNET" => claims.flannel_subnets.extend(excerpt.parsed(value)),
            _ => {}
        }
    }
}

/// `run.ps1` of flannel's DaemonSet for Windows. PowerShell's `` `" `` quotes a name with blanks.
pub fn read_windows_script(reader: &mut Reader, script: &Excerpt) {
    for line in script.text.lines().filter(|line| line.contains("setup.exe") && !line.trim().starts_with('#'))
    {
        let Some((_, rest)) = line.split_once("--interface=") else { continue };
        let name = match rest.strip_prefix("`\"") {
            Some(quoted) => quoted.split('`').next(),
            None => rest.split('"').next().and_then(|arguments| arguments.split(" --").next()),
        };
        if let Some(name) = name.filter(|name| !name.is_empty() && !name.contains(['$', '\'', '\\', GAP])) {
            reader.saw(FileKind::PowerShell);
            reader.claims.windows_adapters.push(script.claim(name));
        }
    }
}

/// The flanneld container of a DaemonSet.
pub fn read_container(reader: &mut Reader, container: Field, flags: &Flags) {
    super::release_of_image(reader, CniKind::Flannel, container.get("image"));
    read_interface(reader, flags, &NamedValues(container.get("env")));
    let holds_address = |name: &str| {
        let mut variables = container.get("env").items().filter(|item| item.get("name").text() == Some(name));
        variables.any(|item| {
            matches!(item.at("valueFrom.fieldRef.fieldPath").text(), Some("status.hostIP" | "status.podIP"))
        })
    };
    if NamedValues(container.get("env")).get("FLANNELD_PUBLIC_IPV6").is_absent() {
        read_address(reader, flags, holds_address);
    }
}

/// Records an `--iface` that is an address, unless `--public-ipv6` adds another.
pub fn read_address(reader: &mut Reader, flags: &Flags, holds_address: impl Fn(&str) -> bool) {
    let Some(first) = flags.all(&["iface"]).next().filter(|_| !flags.map.mark.open) else { return };
    // The parser takes a container's `$(NAME)` for an unknown, so it is read as it is spelt.
    let spelt = |word: &Word| {
        let is_one_gap = word.text.chars().eq([GAP]);
        let gap = is_one_gap.then(|| reader.sources.text(word.span).gaps().last()).flatten();
        gap.map_or_else(|| word.text.clone(), |(at, _)| String::from(&*reader.sources.text(at)))
    };
    let iface = spelt(first);
    let variable = iface.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    let is_address = iface.parse::<std::net::IpAddr>().is_ok() || variable.is_some_and(holds_address);
    if is_address && flags.all(&["public-ipv6"]).all(|other| spelt(other) == iface) {
        reader.claims.cni_documents.push(CniDocument::FlanneldAddress { at: first.span });
    }
}

fn read_interface(reader: &mut Reader, flags: &Flags, environment: &NamedValues) {
    let selectors = ["iface", "iface-regex", "iface-can-reach", "public-ip"].into_iter().flat_map(|flag| {
        [flags.get(flag), environment.get(&format!("FLANNELD_{}", flag.to_uppercase().replace('-', "_")))]
    });
    let interface = match selectors.reduce(Field::or) {
        Some(Field::Absent(place)) => Setting::Omitted(place),
        _ if flags.all(&["iface"]).count() == 1 => reader.lenient(flags.get("iface")),
        _ => Setting::Unknown,
    };
    reader.claims.flannel_interfaces.push(interface);
}

pub fn read_values(reader: &mut Reader, values: &Node, at: Span) {
    let chart = "flannel's chart";
    let is_blank = |field: Field| field.text().is_some_and(str::is_empty);
    let network =
        reader.setting(values.at("podCidr")).or_default(STOCK_NETWORK.parse().unwrap_or_default(), chart);
    let network_v6 = reader.setting(values.at("podCidrv6"));
    let net = FlannelNet {
        at,
        document: None,
        is_for_windows: false,
        enable_v4: network.as_ref().map(|network| network.with(!is_blank(values.at("podCidr")))),
        enable_v6: network_v6.place().map(|origin| Claim::new(network_v6.claim().is_some(), origin)),
        network: network.into(),
        network_v6,
        backend: backend(reader, values.at("flannel.backend")).or_default(Transport::Vxlan, chart),
        vni: reader.setting(values.at("flannel.vni")),
        port: reader.setting(values.at("flannel.backendPort")),
        direct_routing: reader.claim(values.at("flannel.directRouting")).filter(|on| on.value),
        group_policy: None,
    };
    reader.claims.flannel_nets.push(net);
    super::read_mtu(reader, CniKind::Flannel, values.at("flannel.mtu"));
    let arguments = values.at("flannel.args");
    if arguments.is_complete() {
        let words: Vec<Word> = arguments.items().filter_map(|item| Word::of(item.node()?)).collect();
        read_interface(
            reader,
            &Flags::parse(&words, arguments.place().unwrap_or(at), &SWITCHES),
            &NamedValues(Field::Absent(at)),
        );
    }
}
