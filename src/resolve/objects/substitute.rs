//! `${NAME}` and `${NAME:=default}` in an object that is parsed already, as Flux and clusterctl fill them in.

use std::collections::HashMap;

use crate::resolve::template;
use crate::source::{GAP, Sources, Span, Text, Why};
use crate::syntax::{name_length, yaml};
use crate::tree::Node;

#[derive(Default)]
pub struct Variables {
    pub values: HashMap<String, Text>,
    /// Whether a source that is out of view may set any of them, so that no default is sure.
    pub is_partial: bool,
}

impl Variables {
    pub fn fill(&self, sources: &Sources, node: &mut Node) {
        node.children_mut().for_each(|child| self.fill(sources, child));
        if node.is_unknown() || node.text().is_some_and(|text| text.contains("${")) {
            self.filled(sources, node).into_iter().for_each(|filled| *node = filled);
        }
    }

    /// The parser has left a gap for each expression, and the gap knows where that is written.
    fn filled(&self, sources: &Sources, node: &Node) -> Option<Node> {
        let text = template::blanked(&yaml::text_of(sources, node)?);
        let values = text.match_indices(GAP).filter_map(|(start, gap)| {
            let range = start..start + gap.len();
            let (at, _) = text.slice(range.clone()).gaps().find(|(_, why)| *why == Why::Template)?;
            // `$${NAME}` is an escape.
            Some((range, self.value(sources, at).filter(|_| !text[..start].ends_with('$'))?))
        });
        let values: Vec<_> = values.collect();
        values.first()?;
        let filled = text.spliced(values);
        // The value is put in before the YAML is parsed, so it may be a list or have quotes of its own.
        let parsed = text.is_gap().then(|| yaml::first_root(sources, &filled)).flatten();
        let parsed = parsed.filter(|node| !node.is_map() || filled.starts_with('{'));
        Some(parsed.unwrap_or_else(|| Node::of_text(sources, &filled)))
    }

    fn value(&self, sources: &Sources, at: Span) -> Option<Text> {
        let written = sources.text(at);
        let inside = written.strip_prefix("${")?.strip_suffix('}')?;
        let (name, operation) = inside.split_at(name_length(inside));
        let default = [":=", ":-", "="].iter().find_map(|operator| operation.strip_prefix(operator));
        if !operation.is_empty() && default.is_none() {
            return None;
        }
        match self.values.get(name).filter(|value| !value.is_empty() || default.is_none()) {
            Some(value) => Some(value.clone().used_at(at)),
            None if self.is_partial => None,
            None => Some(template::blanked(&written.part(default?)).overridable()),
        }
    }
}
