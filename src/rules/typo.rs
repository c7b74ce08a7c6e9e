//! Misspelt keys: which of them may be corrected without asking.

use crate::finding::Fix;
use crate::tree::Entry;
use crate::values::slips;

/// One slip, or two in a long key. `nodeSubnet` is near `podSubnet`, and means something else.
fn is_slip(written: &str, meant: &str) -> bool {
    slips(written, meant) <= 1 + usize::from(meant.len() >= 12)
}

/// The edit that gives an entry the key that was meant, unless another entry has as good a claim to it.
pub fn rename(entry: &Entry, meant: &str, siblings: &[Entry]) -> Option<Fix> {
    let is_rival = |other: &Entry| other.key_span != entry.key_span && is_slip(&other.key, meant);
    (entry.key.is_ascii() && is_slip(&entry.key, meant) && !siblings.iter().any(is_rival))
        .then(|| Fix::Replace { span: entry.key_span, text: meant.to_owned() })
}
