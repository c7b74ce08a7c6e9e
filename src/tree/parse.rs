//! From parser events to a tree: aliases, merge keys, scalar types and limits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use granit_parser::{ErrorKind, Event, ScalarStyle, ScanError};

use super::{Entry, Node, ScalarKind, Value};
use crate::limits::{self, Limit};
use crate::source::{Excerpt, GAP, Span};

pub struct Document {
    pub root: Node,
    /// Each repeated key: its first place, then its second. The last value wins, as in Go.
    pub duplicates: Vec<(String, Span, Span)>,
    /// The values that an alias repeats.
    pub aliased: Vec<Span>,
}

#[derive(Debug)]
pub enum SyntaxError {
    Invalid { reason: String, span: Span },
    PastLimit(Limit),
}

/// The byte range of each document, so that one can be skipped, or fail, without the others.
pub fn split_documents(text: &str) -> Vec<Range<usize>> {
    let is_marker = |at: &usize| text.as_bytes().get(at + 3).is_none_or(u8::is_ascii_whitespace);
    let markers = memchr::memmem::find_iter(text.as_bytes(), b"\n---").map(|at| at + 1).filter(is_marker);
    let starts: Vec<usize> = std::iter::once(0).chain(markers).chain([text.len()]).collect();
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Parses the documents of one file, which share its limits.
#[derive(Default)]
pub struct Parser {
    used: Weight,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    values: usize,
    bytes: usize,
    depth: usize,
}

struct Frame {
    node: Node,
    anchor: usize,
    key: Option<Node>,
}

impl Parser {
    /// The document in this part of the text, unless it holds only comments.
    pub fn document(
        &mut self,
        excerpt: &Excerpt,
        range: Range<usize>,
    ) -> Result<Option<Document>, SyntaxError> {
        let text = &excerpt.text[range.clone()];
        if text
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with(['#', '%']) || line == "---")
        {
            return Ok(None);
        }
        let span = |part: Range<usize>| excerpt.span(range.start + part.start..range.start + part.end);
        let options = granit_parser::options! { emit_comments: false };
        let mut stack: Vec<Frame> = Vec::new();
        let mut anchors: HashMap<usize, (Node, Weight)> = HashMap::new();
        let (mut duplicates, mut aliased) = (Vec::new(), Vec::new());
        let mut root = None;
        for event in granit_parser::Parser::new_from_str_with_options(text, options) {
            let (event, place) = event.map_err(|error| syntax_error(&error, text, span))?;
            let bytes = place.byte_range().unwrap_or(0..0);
            let (node, anchor) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let is_text = !matches!(style, ScalarStyle::Plain { .. }) || tag.is_some();
                    let end = bytes.start + text.get(bytes.clone()).map_or(0, |raw| raw.trim_end().len());
                    (Node::new(scalar(value.into_owned(), is_text), span(bytes.start..end)), anchor_id)
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    let is_map = matches!(event, Event::MappingStart { .. });
                    let value = if is_map { Value::Map(Vec::new()) } else { Value::List(Vec::new()) };
                    stack.push(Frame {
                        node: Node::new(value, span(bytes.start..bytes.start)),
                        anchor: anchor_id,
                        key: None,
                    });
                    if stack.len() > limits::NESTING {
                        return Err(SyntaxError::PastLimit(Limit::Nesting));
                    }
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let Some(Frame { mut node, anchor, .. }) = stack.pop() else { continue };
                    if matches!(text.get(bytes.start..bytes.start + 1), Some("]" | "}")) && !bytes.is_empty()
                    {
                        node.span = node.span.through(span(bytes.start..bytes.start + 1));
                    }
                    settle_keys(&mut node, &mut duplicates);
                    (node, anchor)
                }
                Event::Alias { anchor_id, .. } => {
                    let reason = "an alias refers to the value that holds it".to_owned();
                    let (node, weight) =
                        anchors.get(&anchor_id).ok_or(SyntaxError::Invalid { reason, span: span(bytes) })?;
                    self.charge(*weight, stack.len())?;
                    aliased.push(node.span);
                    (node.clone(), 0)
                }
                _ => continue,
            };
            self.used.values += 1;
            if self.used.values > limits::VALUES {
                return Err(SyntaxError::PastLimit(Limit::Values));
            }
            if anchor != 0 {
                let weight = weigh(&node);
                self.charge(weight, 0)?;
                anchors.insert(anchor, (node.clone(), weight));
            }
            match stack.last_mut() {
                Some(parent) if parent.node.entries().len() == limits::MAP_KEYS => {
                    return Err(SyntaxError::PastLimit(Limit::MapKeys));
                }
                Some(parent) => parent.take(node),
                None => root = root.or(Some(node)),
            }
        }
        Ok(root.filter(|root| !root.is_null()).map(|root| Document { root, duplicates, aliased }))
    }

    /// Accounts for a copy before it is made.
    fn charge(&mut self, weight: Weight, depth: usize) -> Result<(), SyntaxError> {
        self.used.values += weight.values;
        self.used.bytes += weight.bytes;
        if self.used.values > limits::VALUES || self.used.bytes > limits::ALIAS_BYTES {
            Err(SyntaxError::PastLimit(Limit::Aliases))
        } else if depth + weight.depth > limits::NESTING {
            Err(SyntaxError::PastLimit(Limit::Nesting))
        } else {
            Ok(())
        }
    }
}

impl Frame {
    fn take(&mut self, node: Node) {
        if !node.is_null() {
            self.node.span = self.node.span.through(node.span);
        }
        match (&mut self.node.value, self.key.take()) {
            (Value::List(items), _) => items.push(node),
            // It could be any key, so none is surely absent.
            (Value::Map(_), Some(key)) if key.is_unknown() => self.node.mark.open = true,
            (Value::Map(entries), Some(key)) => {
                let key_span = key.span;
                let key = if let Value::Scalar(text, _) = key.value { text } else { String::new() };
                let span = if node.is_null() { key_span } else { node.span };
                entries.push(Entry { key, key_span, node: Node { span, ..node } });
            }
            _ => self.key = Some(node),
        }
    }
}

fn weigh(node: &Node) -> Weight {
    let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
    let own = Weight { values: 1, bytes: keys + node.text().map_or(0, str::len), depth: 1 };
    node.children().map(weigh).fold(own, |sum, child| Weight {
        values: sum.values + child.values,
        bytes: sum.bytes + child.bytes,
        depth: sum.depth.max(child.depth + 1),
    })
}

/// Applies `<<` keys and drops all but the last of a repeated key.
fn settle_keys(map: &mut Node, duplicates: &mut Vec<(String, Span, Span)>) {
    let Value::Map(entries) = &mut map.value else { return };
    let is_plain = |(index, entry): (usize, &Entry)| {
        entry.key != "<<" && entries[..index].iter().all(|e| e.key != entry.key)
    };
    // Most maps are small and plain, and comparing their keys is cheaper than hashing them.
    if entries.len() <= 32 && entries.iter().enumerate().all(is_plain) {
        return;
    }
    let mut positions: HashMap<String, usize> = HashMap::new();
    let mut inherited = Vec::new();
    for entry in std::mem::take(entries) {
        if entry.key == "<<" {
            inherited.extend(entry.node.items().iter().chain([&entry.node]).flat_map(Node::entries).cloned());
        } else if let Some(&first) = positions.get(&entry.key) {
            duplicates.push((entry.key.clone(), entries[first].key_span, entry.key_span));
            entries[first] = entry;
        } else {
            positions.insert(entry.key.clone(), entries.len());
            entries.push(entry);
        }
    }
    let mut present: HashSet<String> = positions.into_keys().collect();
    entries.extend(inherited.into_iter().filter(|entry| present.insert(entry.key.clone())));
}

pub(super) fn scalar(text: String, is_text: bool) -> Value {
    let kind = match text.as_str() {
        _ if text.contains(GAP) => return Value::Unknown(text),
        _ if is_text => ScalarKind::Text,
        "" | "~" | "null" | "Null" | "NULL" => return Value::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => ScalarKind::Bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => ScalarKind::Bool(false),
        _ if number(&text).is_some() => ScalarKind::Number,
        _ => ScalarKind::Text,
    };
    Value::Scalar(text, kind)
}

pub(super) fn number(text: &str) -> Option<serde_json::Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let whole = match text.strip_prefix('0') {
        Some(hex) if hex.starts_with('x') => i64::from_str_radix(&hex[1..], 16),
        Some(octal) if !octal.is_empty() => i64::from_str_radix(octal.trim_start_matches('o'), 8),
        _ => text.parse(),
    };
    whole.ok().map(Into::into).or_else(|| serde_json::Number::from_f64(text.parse().ok()?))
}

fn syntax_error(error: &ScanError, text: &str, span: impl Fn(Range<usize>) -> Span) -> SyntaxError {
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return SyntaxError::PastLimit(Limit::Nesting);
    }
    let last = text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
    let start = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0)).min(last);
    let length = text[start..].lines().next().map_or(0, |line| line.trim_end().len());
    SyntaxError::Invalid { reason: error.info(), span: span(start..start + length) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::source::FileId;

    fn parse(text: &str) -> Result<Option<Document>, SyntaxError> {
        Parser::default().document(&Excerpt::verbatim(text, FileId(0), 0), 0..text.len())
    }

    #[test]
    fn merge_keys_yield_to_own_keys() {
        let document = parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\n").unwrap().unwrap();
        assert_eq!(document.root.to_json()["b"], json!({"y": 3, "x": 1}));
        assert!(document.duplicates.is_empty());
    }

    #[test]
    fn spans_cover_values_exactly() {
        let text = "é: [a, b] # c\nlist:\n  - x\n  - 'y'\n\nv: 1.30\n";
        let root = parse(text).unwrap().unwrap().root;
        let shown = |key| &text[root.at(key).node().unwrap().span.range()];
        assert_eq!([shown("é"), shown("list"), shown("v")], ["[a, b]", "- x\n  - 'y'", "1.30"]);
    }
}
