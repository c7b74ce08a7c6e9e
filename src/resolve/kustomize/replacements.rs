//! `replacements`: a field of one object, copied into fields of others.

use super::{Build, Layer, Object, text};
use crate::resolve::patch::{self, Step};
use crate::resolve::run::Run;
use crate::source::{Text, Why};
use crate::syntax::{range_of, yaml};
use crate::tree::{Field, Node};

impl Build {
    /// `entry` is a replacement, or names a file with one or several.
    pub(super) fn replace(&mut self, run: &mut Run, layer: &Layer, entry: Field) {
        let Some(path) = text(run, entry.get("path")) else {
            self.replace_one(run, entry);
            return;
        };
        let file = layer.inline_or_file(run, &path);
        if !file.is_whole() {
            self.lose(run, None, &path);
        }
        for root in file.roots() {
            root.field().items().chain([root.field()]).for_each(|own| _ = self.replace_one(run, own));
        }
    }

    fn replace_one(&mut self, run: &Run, replacement: Field) -> Option<()> {
        let source = replacement.get("source").node()?;
        let unknown = || {
            let gap = Text::unknown(run.sources.trace(source.span).place, Why::Edit);
            Node::of_text(run.sources, &gap)
        };
        let value = self.value_of(run, source).unwrap_or_else(unknown);
        for target in replacement.get("targets").items() {
            let (select, at) = (target.get("select").node()?, target.place()?);
            let is_target = |object: &&mut Object| {
                let mut rejected = target.get("reject").items().filter_map(Field::node);
                object.is_selected_by(select) && !rejected.any(|reject| object.is_selected_by(reject))
            };
            for object in self.objects.iter_mut().filter(is_target) {
                for path in target.get("fieldPaths").items().filter_map(Field::text) {
                    match patch::descend(&mut object.root, &steps(path), at) {
                        Some(old) => {
                            *old = put_in(run, old, &value, target.get("options")).unwrap_or_else(unknown)
                        }
                        None => patch::lose(&mut object.root, unknown().span),
                    }
                }
            }
        }
        Some(())
    }

    fn value_of(&self, run: &Run, source: &Node) -> Option<Node> {
        let mut object = self.objects.iter().find(|object| object.is_selected_by(source))?.root.clone();
        let path = steps(source.at("fieldPath").text().unwrap_or("metadata.name"));
        let value = patch::descend(&mut object, &path, source.span).filter(|value| !value.is_null())?;
        let Some(delimiter) = source.at("options.delimiter").text() else { return Some(value.clone()) };
        let whole = yaml::text_of(run.sources, value)?;
        let part = whole.part(whole.known()?.split(delimiter).nth(index(source.at("options"))?)?);
        Some(Node::of_text(run.sources, &part))
    }
}

fn index(options: Field) -> Option<usize> {
    options.get("index").text().map_or(Some(0), |index| index.parse().ok())
}

/// The new value of a field: `value`, or the old one with that in place of one of its parts.
fn put_in(run: &Run, old: &Node, value: &Node, options: Field) -> Option<Node> {
    let Some(delimiter) = options.get("delimiter").text() else { return Some(value.clone()) };
    let whole = yaml::text_of(run.sources, old)?;
    let part = whole.known()?.split(delimiter).nth(index(options)?)?;

    let new = whole.spliced([(range_of(&whole, part), yaml::text_of(run.sources, value)?)]);
    Some(Node::of_text(run.sources, &new))
}

/// `spec.ipPools.[name=p].cidr`, or `data.[a.json]`.
fn steps(path: &str) -> Vec<Step> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() && steps.len() < crate::limits::NESTING {
        let bracketed = rest.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let (part, after) = bracketed.or_else(|| rest.split_once('.')).unwrap_or((rest, ""));
        steps.push(match (part.split_once('='), part.parse()) {
            (Some((key, value)), _) => Step::Where(key.to_owned(), value.to_owned()),
            (_, Ok(index)) => Step::Index(index),
            _ => Step::Key(part.to_owned()),
        });
        rest = after.trim_start_matches('.');
    }
    steps
}
