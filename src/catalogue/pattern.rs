//! The notation of a signature's patterns.

use std::str::FromStr;

use itertools::Itertools;

/// A value that a line carries. Those that say what they are join the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Slot {
    /// The cluster's whole pod range, or both of them.
    PodRange,
    ServiceRange,
    /// One node's part of the pod range.
    NodeBlock,
    Range,
    OtherRange,
    Address,
    OtherAddress,
    /// The first address of a range, as the Service `kubernetes` has.
    ServiceAddress,
    Loopback,
    /// The address that a kubelet registers.
    NodeAddress,
    /// The address that an API server advertises.
    AdvertiseAddress,
    KubernetesVersion,
    /// What a client dialled, and the API server's certificate lacks.
    ApiHost,
    /// The same for etcd's server certificate.
    EtcdHost,
    /// The same for etcd's peer certificate.
    PeerHost,
    /// Where an etcd peer arrived from, and its own certificate lacks.
    PeerSource,
    /// The names or the addresses of a certificate.
    Sans,
    /// Such a list that only an API server has: it holds the Service `kubernetes`.
    ApiSans,
    /// Such a list with both loopback addresses, which kubeadm gives only to etcd.
    EtcdSans,
    /// An address that installers commonly give the DNS Service, or a node-local cache.
    ClusterDns,
    /// A nameserver to which CoreDNS forwards.
    Upstream,
    /// A port that people commonly give the API or its balancer.
    ApiPort,
    /// A port of a kubelet or of the control plane.
    ClusterPort,
    /// A name or an address.
    Host,
    Port,
    Node,
    Interface,
    Path,
    Version,
    OtherVersion,
    Number,
    /// The address at which flannel has other nodes reach this one.
    FlannelAddress,
    CalicoAddress,
    FlannelNetwork,
    CalicoPool,
    /// The MTU that Calico gives pods.
    CalicoMtu,
    /// One node's part of Cilium's pool, which need not be its `podCIDR`.
    CiliumBlock,
    /// The addresses, with commas between, at which a CNI looks for other nodes.
    Peers,
    /// Fewer than all, as in `2/3`.
    Shortfall,
    /// Any one word.
    Name,
    OtherName,
    /// Any words, up to what follows in the pattern, or to the next quote.
    Text,
}

impl Slot {
    fn expression(self) -> String {
        const ADDRESS: &str = r"(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7})";
        const NAME: &str = r"[0-9a-z_](?:[0-9a-z_.-]*[0-9a-z_])?";
        const SERVICE_ADDRESS: &str =
            r"(?:10|172|192|100|198|11)\.[0-9]+\.(?:0|64|128|192)\.1|f[0-9a-f:]+::1";
        const LIST: &str = r"[0-9a-z_.:*, -]*?";
        let range = format!("{ADDRESS}/[0-9]{{1,3}}");
        let own = match self {
            Self::PodRange | Self::ServiceRange => format!("{range}(?:,{range})?"),
            Self::NodeBlock | Self::Range | Self::OtherRange => range,
            Self::Address | Self::OtherAddress | Self::Upstream => ADDRESS.to_owned(),
            Self::ClusterDns => {
                r"(?:10|172|192|100)\.[0-9]+\.(?:0|64|128|192)\.10|10\.233\.0\.3|169\.254\.2[05]\.10"
                    .to_owned()
            }
            Self::ApiPort => "[1-5]?6443|644[0-9]|[789]443".to_owned(),
            Self::ClusterPort => "6443|2379|2380|1025[0-9]".to_owned(),
            Self::FlannelAddress | Self::CalicoAddress => ADDRESS.to_owned(),
            Self::FlannelNetwork | Self::CalicoPool | Self::CiliumBlock => range,
            Self::Peers => format!("{ADDRESS}(?:,{ADDRESS})*"),
            Self::Shortfall => {
                (0..9).map(|some| format!("{some}/[{}-9]", some + 1)).join("|") + "|[0-9]/[0-9]{2,}"
            }
            Self::ServiceAddress => SERVICE_ADDRESS.to_owned(),
            Self::NodeAddress | Self::AdvertiseAddress | Self::PeerSource => ADDRESS.to_owned(),
            Self::ApiHost | Self::EtcdHost | Self::PeerHost => "[0-9a-z_.:-]*[0-9a-z]".to_owned(),
            Self::Sans => r"[^\]]+?".to_owned(),
            Self::ApiSans => format!(
                r"(?:{SERVICE_ADDRESS}), {LIST}|{LIST}(?:kubernetes\.default| 10\.(?:96|233)\.0\.1){LIST}"
            ),
            Self::EtcdSans => format!(r"{LIST}127\.0\.0\.1, ::1{LIST}"),
            Self::KubernetesVersion => r"v1\.[0-9]+\.[0-9]+".to_owned(),
            Self::Loopback => r"127(?:\.[0-9]{1,3}){3}|::1|localhost".to_owned(),
            Self::Host => format!("{NAME}|{ADDRESS}"),
            Self::Port | Self::Number | Self::CalicoMtu => "[0-9]+".to_owned(),
            Self::Node | Self::Interface => NAME.to_owned(),
            Self::Path => r#"(?:[a-z]:[\\/]|/)[^ \t"',;:\])]*[0-9a-z/]"#.to_owned(),
            Self::Version | Self::OtherVersion => r"v?[0-9]+(?:\.[0-9]+)+".to_owned(),
            Self::Name | Self::OtherName => r"[0-9a-z_<](?:[0-9a-z_.:/@<>-]*[0-9a-z_>])?".to_owned(),
            Self::Text => r#"[^"\\]*[^"\\ \r]"#.to_owned(),
        };
        // Go puts an IPv6 address in brackets before a port.
        match self {
            Self::Address
            | Self::OtherAddress
            | Self::Upstream
            | Self::ServiceAddress
            | Self::Loopback
            | Self::Host => {
                format!(r"\[?({own})\]?")
            }
            _ => format!("({own})"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Literal(&'a str),
    Value(Slot),
    Anything,
}

/// Braces around anything but a slot's name are literal.
pub fn pieces(pattern: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for (start, _) in pattern.match_indices('{') {
        let Some((name, _)) = pattern[start + 1..].split_once('}') else { break };
        let piece = match Slot::from_str(name) {
            Ok(slot) => Piece::Value(slot),
            Err(_) if name.is_empty() => Piece::Anything,
            Err(_) => continue,
        };
        pieces.extend([Piece::Literal(&pattern[end..start]), piece]);
        end = start + name.len() + 2;
    }
    pieces.push(Piece::Literal(&pattern[end..]));
    pieces
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

/// The longest part that a line holds as it stands, whatever has escaped its quotes.
pub fn anchor(pattern: &str) -> &str {
    let literals = pieces(pattern).into_iter().filter_map(|piece| match piece {
        Piece::Literal(text) => Some(text),
        _ => None,
    });
    let parts = literals.flat_map(|text| text.split(|c| is_quote(c) || "\\<>&".contains(c)));
    parts.map(str::trim).max_by_key(|part| part.len()).unwrap_or_default()
}

/// A regular expression over bytes, with one group for each slot.
pub fn expression(pattern: &str) -> String {
    let of_char = |c: char| match c {
        // Each logger that wraps a message escapes its quotes again.
        _ if is_quote(c) => r#"(?:\\*["'`]|\xE2\x80[\x98\x99\x9C\x9D])?"#.to_owned(),
        ' ' => r"[ \t]+".to_owned(),
        '\\' => r"\\+".to_owned(),
        '<' => r"(?:<|\\+u003c)".to_owned(),
        '>' => r"(?:>|\\+u003e)".to_owned(),
        _ => regex::escape(c.encode_utf8(&mut [0; 4])),
    };
    let of_piece = |piece| match piece {
        Piece::Literal(text) => text.chars().map(of_char).collect(),
        Piece::Value(slot) => slot.expression(),
        Piece::Anything => ".*?".to_owned(),
    };
    format!("(?i-u){}", pieces(pattern).into_iter().map(of_piece).join(""))
}

/// A pattern or a message, with each slot's value in its place.
pub fn filled(template: &str, value: impl Fn(Slot) -> String) -> String {
    let text = |piece| match piece {
        Piece::Literal(text) => text.to_owned(),
        Piece::Value(slot) => value(slot),
        Piece::Anything => "…".to_owned(),
    };
    pieces(template).into_iter().map(text).collect()
}

/// A pattern as the rule reference lists it.
pub fn shown(pattern: &str) -> String {
    filled(pattern, |_| "…".to_owned())
}
