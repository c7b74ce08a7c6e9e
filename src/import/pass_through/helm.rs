//! A chart's values, from files and command lines.

use itertools::Itertools;

use super::Carrier;
use crate::claims::HelmSource;
use crate::finding::listed;
use crate::import::{Fate, scrub};
use crate::releases::cni::CniKind;
use crate::tree::{Entry, Node};

impl Carrier<'_, '_> {
    /// The chart's files in order, then what `--set` gives.
    pub fn helm_values(&mut self, chart: CniKind) -> Option<Node> {
        let files = self.originals.files.iter();
        let layers = files.flat_map(|file| file.claims.helm_layers.iter().map(move |layer| (file, layer)));
        let layers = layers
            .filter(|(_, layer)| layer.chart == chart)
            .sorted_by_key(|(_, layer)| matches!(layer.source, HelmSource::Command(_)));
        let scrubbed = layers.map(|(file, layer)| {
            let mut values = layer.values.clone();
            if matches!(&layer.source, HelmSource::Command(command) if command.files.contains(&None)) {
                let what = "the values that this command takes from variables, other files or flags such as --set-json";
                self.remarks.add(Fate::NotCarried, values.span, what);
            }
            values.remove("");
            scrub::scrub(&mut values, &file.source, self.remarks);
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
