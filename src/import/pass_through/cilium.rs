//! The remainder of Cilium's settings.

use serde_json::Value as Json;

use super::Carrier;
use crate::import::originals::Kind;
use crate::import::{Fate, Remarks};
use crate::plan::needed_switches;
use crate::read::cni::cilium::VALUE_KEYS;
use crate::releases::cni::CniKind;
use crate::tree::Node;

impl Carrier<'_, '_> {
    pub fn cilium(&mut self, planned: &Node) -> Option<Node> {
        let config = self.originals.take(Kind::CiliumConfig, |_| true);
        let wanted = self
            .helm_values(CniKind::Cilium)
            .or_else(|| Some(cilium_values(&config?, planned, self.remarks)))?;
        let mut passed = self.difference(planned, &wanted)?;
        // What is passed would move these away from the planned value, which the user has stated too.
        for path in needed_switches(passed.field()) {
            wanted.at(path).node().into_iter().for_each(|stated| passed.put(path, stated.clone()));
        }
        Some(passed)
    }
}

/// The values that give this `cilium-config`, on top of the planned ones.
fn cilium_values(config: &Node, planned: &Node, remarks: &mut Remarks) -> Node {
    let mut values = planned.clone();
    for (path, key) in VALUE_KEYS {
        let Some(text) = config.field().get(key).text().filter(|text| !text.is_empty()) else { continue };
        let value = if path.ends_with("List") { text.split(' ').collect() } else { Json::from(text) };
        values.put(path, Node::from_json(value, config.span).retyped());
    }
    let others = config.entries().iter().filter(|entry| VALUE_KEYS.iter().all(|(_, key)| *key != entry.key));
    if let more @ 1.. = others.count() {
        remarks.add(
            Fate::NotCarried,
            config.span,
            format!("{more} keys of cilium-config; import the chart's values to keep them"),
        );
    }
    values
}
