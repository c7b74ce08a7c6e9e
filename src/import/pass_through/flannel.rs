//! The remainder of flannel's settings, from its manifest or its chart's values.

use itertools::Itertools;
use serde_json::Value as Json;

use super::{Carrier, Passed};
use crate::document::Word;
use crate::import::originals::{Kind, Original};
use crate::import::typed::one_or_many;
use crate::plan::Flannel;
use crate::releases::cni::CniKind;
use crate::source::Span;
use crate::syntax::flags::Flags;
use crate::tree::{Field, Node};

/// The chart's values under `flannel`, and the keys of net-conf.json that they become.
const NET_CONF_KEYS: [(&str, &str); 10] = [
    ("enableNFTables", "EnableNFTables"),
    ("backendPort", "Backend.Port"),
    ("backendPortv6", "Backend.ListenPortV6"),
    ("mtu", "Backend.MTU"),
    ("vni", "Backend.VNI"),
    ("GBP", "Backend.GBP"),
    ("directRouting", "Backend.DirectRouting"),
    ("macPrefix", "Backend.MacPrefix"),
    ("tunnelMode", "Backend.Mode"),
    ("keepaliveInterval", "Backend.PersistentKeepaliveInterval"),
];

/// flanneld's flags that take no value.
const SWITCHES: [&str; 4] =
    ["ip-masq", "kube-subnet-mgr", "iptables-forward-rules", "set-node-network-unavailable"];

impl Carrier<'_, '_> {
    pub fn flannel(&mut self, plan: &Flannel, conf: &Node) -> Vec<Passed> {
        let is_for_linux =
            |original: &Original| original.file.claims.flannel_nets.iter().any(|net| !net.is_for_windows);
        let is_linux_conf = |original: &Original| original.root.at("plugins").is_present();
        let mut net_conf = self.originals.take(Kind::NetConf, is_for_linux);
        let mut cni_conf = self.originals.take(Kind::CniConf, is_linux_conf);
        let mut arguments = self.originals.take(Kind::Flanneld, |_| true).map(|container| {
            flags(
                container.at("command").items().chain(container.at("args").items()).filter_map(Field::text),
                container.span,
            )
        });
        if let Some(mut values) = self.helm_values(CniKind::Flannel) {
            let mut own = values.remove("flannel").unwrap_or_else(|| Node::empty_map(values.span));
            net_conf = net_conf.or_else(|| Some(net_conf_of(&mut own, &plan.net_conf)));
            cni_conf = cni_conf.or_else(|| {
                let text = own.remove("cniConf")?;
                Some(Node::from_json(serde_json::from_str::<Json>(text.text()?).ok()?, text.span))
            });
            arguments = arguments.or_else(|| {
                own.remove("args").map(|words| flags(words.items().iter().filter_map(Node::text), words.span))
            });
            ["podCidr", "podCidrv6"].iter().for_each(|typed| _ = values.remove(typed));
            own.remove("backend");
            self.remark_on_values(values.entries(), "");
            self.remark_on_values(own.entries(), "flannel.");
        }
        let planned_flags = flags(plan.arguments.iter().map(String::as_str), conf.span);
        let pairs = [
            ("cni", &plan.net_conf, net_conf),
            ("cniConf", conf, cni_conf),
            ("flanneld", &planned_flags, arguments),
        ];
        pairs
            .map(|(key, planned, wanted)| (key, wanted.and_then(|wanted| self.difference(planned, &wanted))))
            .into()
    }
}

/// Takes the values that shape net-conf.json, and puts them on top of the planned one.
fn net_conf_of(values: &mut Node, planned: &Node) -> Node {
    let mut net_conf = planned.clone();
    let is_wireguard = planned.at("Backend.Type").text() == Some("wireguard");
    for (key, path) in NET_CONF_KEYS {
        let path = if is_wireguard && key == "backendPort" { "Backend.ListenPort" } else { path };
        // The chart leaves out a value that is zero or false.
        if let Some(value) =
            values.remove(key).filter(|value| !matches!(value.text(), None | Some("0" | "false")))
        {
            net_conf.put(path, value);
        }
    }
    net_conf
}

/// A container's flags, as a map from name to value.
fn flags<'a>(words: impl Iterator<Item = &'a str>, at: Span) -> Node {
    let words = words.map(|text| Word { text: text.to_owned(), span: at }).collect_vec();
    let flags = Flags::parse(&words, at, &SWITCHES);
    let values = |name: &str| one_or_many(&flags.all(&[name]).map(|value| &value.text).collect_vec());
    Node::from_json(flags.given.iter().map(|(name, _)| (name.clone(), values(name))).collect::<Json>(), at)
}
