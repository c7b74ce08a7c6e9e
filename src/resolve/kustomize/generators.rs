//! `configMapGenerator` and `helmCharts`.

use super::{Build, Layer, Object, text};
use crate::document::{Content, Release};
use crate::resolve::patch::{self, Lists};
use crate::resolve::run::Run;
use crate::resolve::template;
use crate::source::Text;
use crate::tree::{Field, Node};

impl Build {
    pub(super) fn generate(&mut self, run: &mut Run, layer: &Layer, generator: Field) -> Option<()> {
        let (name, namespace) = (generator.get("name").node()?, generator.get("namespace"));
        let mut data = Node::empty_map(name.span);
        for (key, value) in pairs(run, layer, generator)? {
            *data.child_mut(&key, run.sources.place(&key)) = Node::of_text(run.sources, &value);
        }
        let is_same = |object: &&mut Object| object.is("ConfigMap", name.text(), namespace.text());
        match (generator.get("behavior").text(), self.objects.iter_mut().find(is_same)) {
            (Some("merge"), Some(base)) => {
                patch::merge(base.root.child_mut("data", name.span), &data, Lists::Replace)
            }
            (Some("replace"), Some(base)) => base.root.put("data", data),
            _ => {
                let mut root =
                    Node::from_json(serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap"}), name.span);
                root.put("metadata.name", name.clone());
                namespace
                    .node()
                    .into_iter()
                    .for_each(|namespace| root.put("metadata.namespace", namespace.clone()));
                root.put("data", data);
                self.objects.push(Object::new(root, layer.file, Vec::new()));
            }
        }
        Some(())
    }
}

/// The keys and values that a generator's sources give.
fn pairs(run: &mut Run, layer: &Layer, generator: Field) -> Option<Vec<(Text, Text)>> {
    let mut pairs = Vec::new();
    for item in generator.get("files").items() {
        let item = text(run, item)?;
        let (key, path) = item.split_once('=').unwrap_or((item.rsplit('/').next()?, &item));
        pairs.push((item.part(key), template::blanked(&layer.read(run, &item.part(path)).text)));
    }
    for literal in generator.get("literals").items().filter_map(|item| text(run, item)) {
        let (key, value) = literal.split_once('=')?;
        pairs.push((literal.part(key), literal.part(value.trim_matches(['"', '\'']))));
    }
    // Unlike a literal's, the quotes in these files are part of the value.
    for path in generator.get("envs").items() {
        let file = layer.read(run, &text(run, path)?).text;
        let lines = file.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
        pairs.extend(
            lines
                .filter_map(|line| line.split_once('='))
                .map(|(key, value)| (file.part(key), file.part(value))),
        );
    }
    Some(pairs)
}

/// An entry of `helmCharts`.
pub(super) fn inflate(run: &mut Run, layer: &Layer, chart: Field) -> Option<()> {
    let name = chart.get("name").node()?;
    let mut release = Release::new(name.text()?, name.span);
    release.version = chart.get("version").node().cloned();
    let add_files = |run: &mut Run, release: &mut Release, paths: Field| {
        for path in paths.one_or_many().filter_map(|path| text(run, path)).collect::<Vec<_>>() {
            let file = layer.read(run, &path);
            release.layer_file(run, &file);
        }
    };
    let (file, inline) = (chart.get("valuesFile"), chart.get("valuesInline").node());
    match (chart.get("valuesMerge").text(), inline) {
        (Some("replace"), Some(inline)) => release.layer(inline),
        (Some("merge"), Some(inline)) => {
            // The chart's own values.yaml then beats the inline ones too, and it is out of view.
            release.is_partial |= file.is_absent();
            file.node().into_iter().for_each(|_| release.layer(inline));
            add_files(run, &mut release, file);
        }
        _ => {
            add_files(run, &mut release, file);
            inline.into_iter().for_each(|values| release.layer(values));
        }
    }
    add_files(run, &mut release, chart.get("additionalValuesFiles"));
    run.give(Content::Release(Box::new(release)), name.span);
    Some(())
}
