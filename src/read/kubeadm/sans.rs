//! SAN lists, entry by entry as kubeadm validates them.

use std::net::IpAddr;

use crate::claims::{Claim, San, SanList, UnusableSan};
use crate::read::Reader;
use crate::source::Span;
use crate::tree::Field;
use crate::values::FromText;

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
            _ => reader
                .claims
                .unusable_sans
                .push(UnusableSan { text: Claim::new(text.to_owned(), item.span), key }),
        }
    }
    SanList { entries, complete_at: list.place().filter(|_| is_complete), key, document }
}
