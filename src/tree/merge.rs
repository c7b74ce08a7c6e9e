//! Merging a pass-through into a planned document.

use super::{Node, Value};
use crate::source::Span;

/// A pass-through value that contradicts what a typed key decides.
pub struct Clash {
    pub path: String,
    pub typed: Node,
    pub passed: Span,
}

/// Lists that a pass-through adds to. It replaces any other list.
pub(super) const ADDITIVE_LISTS: [&str; 4] = ["certSANs", "serverCertSANs", "peerCertSANs", "skipPhases"];
/// Lists of maps that merge item by item, and the key that pairs their items.
const KEYED_LISTS: [(&str, &str); 4] =
    [("extraArgs", "name"), ("kubeletExtraArgs", "name"), ("ipPools", "cidr"), ("plugins", "type")];

pub(super) fn pairing_key(list: &str) -> Option<&'static str> {
    KEYED_LISTS.iter().find(|(name, _)| *name == list).map(|(_, id)| *id)
}

impl Node {
    /// Merges `passed` into this tree. A null removes a key. Fixed values stay, and are reported.
    pub fn merge(&mut self, passed: &Self, path: &str, clashes: &mut Vec<Clash>) {
        let key = path.rsplit('.').next().unwrap_or(path);

        match (&mut self.value, &passed.value) {
            (Value::Map(_), Value::Map(entries)) => {
                for entry in entries {
                    let child = self.child_mut(&entry.key, entry.key_span);
                    child.merge(
                        &entry.node,
                        format!("{path}.{}", entry.key).trim_start_matches('.'),
                        clashes,
                    );
                }
                if let Value::Map(own) = &mut self.value {
                    own.retain(|entry| !entry.node.is_null());
                }
            }
            (Value::List(own), Value::List(items)) if ADDITIVE_LISTS.contains(&key) => {
                for item in items {
                    if own.iter().all(|known| known.text() != item.text()) {
                        own.push(item.clone());
                    }
                }
            }
            (Value::List(own), Value::List(items)) if let Some(id) = pairing_key(key) => {
                // Only planned items pair, so that a flag may be passed through twice.
                let mut unpaired: Vec<usize> = (0..own.len()).collect();
                for item in items {
                    let name = item.at(id).text();
                    match unpaired
                        .iter()
                        .position(|index| name.is_none() || own[*index].at(id).text() == name)
                    {
                        Some(found) => {
                            let path = format!("{path}[{}]", name.unwrap_or_default());
                            own[unpaired.remove(found)].merge(item, &path, clashes);
                        }
                        None => own.push(item.clone()),
                    }
                }
            }
            _ => match self.first_fixed() {
                None => *self = passed.clone(),
                Some(_) if self.means_the_same(passed) => {}
                Some(typed) => {
                    clashes.push(Clash { path: path.to_owned(), typed: typed.clone(), passed: passed.span })
                }
            },
        }
    }

    pub(super) fn first_fixed(&self) -> Option<&Self> {
        if self.mark.fixed { Some(self) } else { self.children().find_map(Self::first_fixed) }
    }

    /// Equal, but for quoting: `"24"` and `24` mean the same to whoever reads these files.
    pub fn means_the_same(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Scalar(one, _), Value::Scalar(another, _)) => {
                one == another || self.to_json() == other.to_json()
            }
            _ => self.to_json() == other.to_json(),
        }
    }
}
