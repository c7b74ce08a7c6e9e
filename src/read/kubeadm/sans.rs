//! SAN lists, entry by entry as kubeadm validates them.

use std::net::IpAddr;

use crate::claims::{Claim, Defect, San, SanList};
use crate::finding::Finding;
use crate::read::Reader;
use crate::source::Span;
use crate::tree::Field;
use crate::values::{DnsName, Endpoint, FromText, lookalike};

/// kubeadm lower-cases the API server's SANs, and refuses capitals in etcd's.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Any,
    Lower,
}

pub fn read(
    reader: &mut Reader,
    list: Field,
    key: &'static str,
    document: Option<Span>,
    case: Case,
) -> SanList {
    let mut is_complete = list.is_complete();
    let mut entries = Vec::new();
    for item in list.node().map_or(&[][..], |node| node.items()) {
        let text = item.text().unwrap_or_default();
        let has_refused_form = text.ends_with('.')
            || text.trim() != text
            || (case == Case::Lower && text.bytes().any(|b| b.is_ascii_uppercase()));
        match San::from_text(text) {
            _ if reader.is_placeholder(text) || item.mark.open || item.is_map() || item.is_unknown() => {
                is_complete = false
            }
            Ok(san) if !has_refused_form || text.parse::<IpAddr>().is_ok() => {
                entries.push(Claim::new(san, item.span))
            }
            _ => reader.defect(Defect::InvalidSan, invalid(text, key, item.span)),
        }
    }
    SanList { entries, complete_at: list.place().filter(|_| is_complete), key, document }
}

fn invalid(text: &str, key: &str, span: Span) -> Finding {
    if DnsName::from_text(text).is_ok() && San::from_text(text).is_err() {
        return Finding::error(format!(
            "kubeadm issues `{text}` in {key} as a DNS name, which covers no address"
        ))
        .label(span, "not a valid address")
        .symptom("kubeadm accepts it, and clients that dial the address that you meant are refused.")
        .help("list each address by itself");
    }
    let bare = text.trim_matches([' ', ',', '.', '[', ']']);
    let host = San::from_text(bare).map(|san| san.to_string()).or_else(|_| {
        Endpoint::from_url(bare)
            .or_else(|_| Endpoint::from_text(text.trim()))
            .map(|endpoint| endpoint.host.to_string())
    });
    let help = match (host, lookalike(text)) {
        (Ok(host), _) => format!("write {host}"),
        (_, Some(slip)) => format!("it holds {slip}; type it again"),
        _ if text.is_empty() => "delete the empty entry".to_owned(),
        _ if text.contains([',', ' ']) => "give each name or address its own list entry".to_owned(),
        _ if text.contains('/') => {
            "a certificate cannot hold a range: list each address by itself".to_owned()
        }
        _ => "write an address, a DNS name, or `*.` and a DNS name".to_owned(),
    };
    Finding::error(format!("kubeadm refuses `{text}` in {key}"))
        .label(span, "neither an address nor a DNS name in kubeadm's form")
        .help(help)
}
