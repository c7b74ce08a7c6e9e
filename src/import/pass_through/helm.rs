//! A chart's values, from files and command lines.

use itertools::Itertools;

use super::Carrier;
use crate::finding::listed;
use crate::import::{Fate, scrub};
use crate::releases::cni::CniKind;
use crate::tree::{Entry, Node};

impl Carrier<'_, '_> {
    /// The chart's files in order, then what `--set` gives.
    pub fn helm_values(&mut self, chart: CniKind) -> Option<Node> {
        let files = self.originals.files.iter();
        let layers = files.flat_map(|file| file.claims.helm_values.iter().map(move |layer| (file, layer)));
        let layers = layers
            .filter(|(_, layer)| layer.chart == chart)
            .sorted_by_key(|(_, layer)| layer.install.is_some());
        let scrubbed = layers.map(|(file, layer)| {
            let mut values = layer.values.clone();
            if layer.install.as_ref().is_some_and(|install| install.is_partial) {
                let what = "the values that this command takes from where lint cannot follow";
                self.remarks.add(Fate::NotCarried, values.span, what);
            }
            values.remove("");
            scrub::scrub(&mut values, self.originals.sources, &file.source, self.remarks);
            values
        });
        scrubbed.reduce(|mut values, layer| {
            values.merge(&layer, "", &mut Vec::new());
            values
        })
    }

    /// Names the values that are left of a chart which render does not use.
    pub fn remark_on_values(&mut self, values: &[Entry], parent: &str) {
        let is_set = |entry: &&Entry| !(entry.node.is_null() || entry.node.is_empty_map());
        let left: Vec<_> = values.iter().filter(is_set).collect();
        for some in left.chunks(5) {
            let names = listed(some.iter().map(|entry| format!("{parent}{}", entry.key)));
            self.remarks.add(Fate::NotCarried, some[0].key_span, format!("the chart's {names}"));
        }
    }
}
