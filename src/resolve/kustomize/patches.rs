//! Strategic merge patches and JSON patches, with or without a target.

use super::{Build, Layer, Object, text};
use crate::resolve::patch::{self, Lists};
use crate::resolve::run::Run;
use crate::source::{Span, Text, Why};
use crate::tree::{Field, Node};

const IDENTITY: [&str; 4] = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];

impl Build {
    pub(super) fn patch(&mut self, run: &mut Run, layer: &Layer, entry: Field) -> Option<()> {
        let written = [entry.get("patch"), entry.get("jsonOp"), entry.get("path"), entry];
        let written = written.into_iter().find_map(|field| text(run, field))?;
        let (patches, target) = (layer.inline_or_file(run, &written), entry.get("target").node());
        if !patches.is_whole() {
            self.lose(run, target, &written);
        }
        for patch in patches.roots() {
            let is_target = |object: &Object| match target {
                Some(target) => object.is_selected_by(target),
                None => object.is(
                    patch.at("kind").text().unwrap_or_default(),
                    patch.at("metadata.name").text(),
                    patch.at("metadata.namespace").text(),
                ),
            };
            self.objects.retain(|object| !(patch::is_deletion(patch) && is_target(object)));
            for object in self.objects.iter_mut().filter(|object| is_target(object)) {
                if apply(&mut object.root, patch).is_none() {
                    patch::lose(&mut object.root, gap(run, &written));
                }
            }
        }
        Some(())
    }

    /// Makes unknown each object that an edit which cannot be followed may change.
    pub(super) fn lose(&mut self, run: &Run, target: Option<&Node>, edit: &Text) {
        let gap = gap(run, edit);
        let targets = self
            .objects
            .iter_mut()
            .filter(|object| target.is_none_or(|target| object.is_selected_by(target)));
        targets.for_each(|object| patch::lose(&mut object.root, gap));
    }
}

fn gap(run: &Run, edit: &Text) -> Span {
    run.sources.place(&Text::unknown(edit.place(), Why::Edit))
}

fn apply(object: &mut Node, patch: &Node) -> Option<()> {
    if !patch.is_map() {
        return patch::apply_operations(object, patch);
    }
    let mut change = patch.clone();
    IDENTITY.iter().for_each(|own| drop(change.remove(own)));
    patch::merge(object, &change, Lists::of(object));
    Some(())
}
