//! Takes secrets and template expressions out of a document.

use super::{Fate, Remarks};
use crate::claims::San;
use crate::secrets;
use crate::source::{Source, Sources};
use crate::syntax::yaml;
use crate::tree::{Node, Value};
use crate::values::{FromText, is_placeholder};

pub fn scrub(root: &mut Node, sources: &Sources, source: &Source, remarks: &mut Remarks) {
    Scrubber { sources, is_rendered: crate::render::is_rendered(&source.text), remarks }.keeps(root, "", "");
}

struct Scrubber<'a> {
    sources: &'a Sources,
    is_rendered: bool,
    remarks: &'a mut Remarks,
}

impl Scrubber<'_> {
    /// Whether the node stays. `name` is its key, or its flag's name.
    fn keeps(&mut self, node: &mut Node, path: &str, name: &str) -> bool {
        let flag = node.at("name").text().filter(|_| node.entry("value").is_some()).map(str::to_owned);
        if self.is_rendered && node.is_unknown() {
            // It is a slot that join.sh fills, or text of the user's that only looks like one.
            let written = self.sources.text(self.sources.trace(node.span).place);
            *node = yaml::first_root(self.sources, &written).unwrap_or(node.clone());
        }
        let (before, after) = match &mut node.value {
            Value::Null => return true,
            Value::Scalar(text, _) | Value::Unknown(text) => {
                // A rendered file holds no secret, only the slots that join.sh fills.
                let fate = if self.is_rendered {
                    None
                } else if is_expression(text) || (name.ends_with("SANs") && is_unfilled_san(text)) {
                    Some((Fate::NotCarried, format!("{path}, which a template fills in")))
                } else {
                    secrets::is_credential(name, text).then(|| (Fate::Secret, path.to_owned()))
                };
                return fate.map(|(fate, what)| self.remarks.add(fate, node.span, what)).is_none();
            }
            Value::List(items) => {
                let before = items.len();
                items.retain_mut(|item| self.keeps(item, path, name));
                (before, items.len())
            }
            Value::Map(entries) => {
                let before = entries.len();
                entries.retain_mut(|entry| {
                    let name = flag.as_deref().filter(|_| entry.key == "value").unwrap_or(&entry.key);
                    let path = format!("{path}.{name}");
                    self.keeps(&mut entry.node, path.trim_start_matches('.'), name)
                });
                // A flag goes with its value.
                (before, if flag.is_some() && entries.len() < before { 0 } else { entries.len() })
            }
        };
        after > 0 || before == 0
    }
}

fn is_expression(text: &str) -> bool {
    // Words in capitals are often real values, such as a cipher suite's name.
    text.contains(crate::source::GAP) || (text.starts_with(['<', '_']) && is_placeholder(text))
}

fn is_unfilled_san(text: &str) -> bool {
    San::read(text).is_err() && is_placeholder(text)
}
