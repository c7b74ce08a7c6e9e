//! Adding a key or list items to YAML or JSON, in the style of the lines around them.

use itertools::Itertools;
use serde_json::Value as Json;

use super::edit::{self, Edit};
use crate::resolve;
use crate::source::{Excerpt, FileId, Source, Span, Text};
use crate::syntax::template::Dollars;
use crate::tree::{Entry, Node, Parser, scalar_to_yaml};

#[derive(Clone, Copy)]
pub enum Addition<'a> {
    Value(&'a Json),
    Items(&'a [String]),
}

impl Addition<'_> {
    /// What a document must hold afterwards.
    fn expected(self, mut document: Json, path: &[&str]) -> Option<Json> {
        let place = path.iter().try_fold(&mut document, |parent, key| {
            (parent.is_object() || parent.is_null()).then(|| &mut parent[*key])
        })?;
        match (self, place) {
            (Self::Items(items), Json::Array(list)) => {
                list.extend(items.iter().map(|item| item.as_str().into()))
            }
            (Self::Items(items), place @ Json::Null) => *place = items.into(),
            (Self::Value(value), place @ Json::Null) => *place = value.clone(),
            _ => return None,
        }
        Some(document)
    }
}

/// The edit that adds to the map at `within`. It is parsed back, and given up unless it does just that.
pub fn edit(source: &Source, within: Span, path: &[&str], addition: Addition) -> Option<Edit> {
    let text = isolated(source, within)?;
    let root = parse(&text)?;
    let newline = if text.contains("\r\n") || (!text.contains('\n') && source.text.contains("\r\n")) {
        "\r\n"
    } else {
        "\n"
    };
    let layout = Layout {
        text: &text,
        is_json: text.trim_start().starts_with('{'),
        list_indent: list_indent(&root, &text).unwrap_or(2),
    };
    let (at, added) = layout.add(&root, path, addition)?;
    let placed = |file, at| Edit { span: Span::new(file, at..at), text: added.replace('\n', newline) };
    let edited = parse(&edit::applied(&text, vec![placed(within.file, at)]))?.to_json();
    let mut expected = addition.expected(root.to_json(), path)?;
    // etcd's two SAN lists are often one list and its alias, and both may grow.
    if let (Addition::Items(_), Some((_, parents))) = (addition, path.split_last()) {
        let pointer: String = parents.iter().flat_map(|key| ["/", key]).collect();
        let grown = expected.pointer(&format!("/{}", path.join("/")))?.clone();
        for (key, list) in expected.pointer_mut(&pointer)?.as_object_mut()? {
            if edited.pointer(&format!("{pointer}/{key}")) == Some(&grown) {
                *list = grown.clone();
            }
        }
    }
    let before = text.slice(text.floor_char_boundary(at.checked_sub(1)?)..at).place();
    (edited == expected).then(|| placed(within.file, before.end as usize))
}

/// The map's lines as a document of their own. Columns stay as they are.
fn isolated(source: &Source, within: Span) -> Option<Text> {
    let (text, range) = (source.text.as_str(), within.range());
    let start = text.get(..range.start)?.rfind('\n').map_or(0, |at| at + 1);
    let is_flow = text[range.start..].starts_with('{');
    let end = if is_flow { range.end } else { line_end(text, range.end) };
    let outline = resolve::outline(
        &Text::verbatim(text.get(range.start..end)?, source.id, range.start),
        Dollars::AreExpressions,
    );
    let lead = text[start..range.start].bytes().map(|byte| if byte == b'\t' && is_flow { '\t' } else { ' ' });
    (!outline.has_branches).then(|| Text::join([&Text::glue(&lead.collect::<String>()), &outline.text], ""))
}

fn parse(text: &str) -> Option<Node> {
    let document =
        Parser::default().document(&Excerpt::verbatim(text, FileId(0), 0), 0..text.len()).ok()??;
    Some(document.root).filter(|root| root.is_map() && document.duplicates.is_empty())
}

fn line_end(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

/// What stands before an offset on its line.
fn lead(text: &str, at: u32) -> &str {
    let before = &text[..text.floor_char_boundary(at as usize)];
    before.rsplit('\n').next().unwrap_or(before)
}

/// How far the document's first block list is indented under its key.
fn list_indent(map: &Node, text: &str) -> Option<usize> {
    map.entries().iter().find_map(|entry| match entry.node.items().first() {
        Some(item) => {
            lead(text, item.span.start).rfind("- ")?.checked_sub(lead(text, entry.key_span.start).len())
        }
        None => list_indent(&entry.node, text),
    })
}

struct Layout<'a> {
    text: &'a str,
    is_json: bool,
    list_indent: usize,
}

impl Layout<'_> {
    /// Where to insert, and what.
    fn add(&self, map: &Node, path: &[&str], addition: Addition) -> Option<(usize, String)> {
        let (key, rest) = path.split_first()?;
        match (map.entry(key), addition) {
            (None, _) if self.is_flow(map) => {
                let last = map.entries().last().map(|entry| entry.key_span.through(entry.node.span));
                Some(self.add_in_flow(map, last, &[self.flow_entry(path, addition)]))
            }
            (None, _) => {
                let own = map.entries().iter().filter(|entry| entry.key_span.start >= map.span.start);
                let indent = own
                    .map(|entry| self.column(entry))
                    .next()
                    .or_else(|| Some(lead(self.text, map.span.start).len()))?;
                Some((line_end(self.text, map.span.range().end), self.block(path, addition, indent)))
            }
            (Some(entry), _) if entry.node.is_null() => {
                let below = self.column(entry) + if rest.is_empty() { self.list_indent } else { 2 };
                Some((line_end(self.text, entry.key_span.range().end), self.block(rest, addition, below)))
            }
            (Some(entry), _) if !rest.is_empty() => {
                self.add(Some(&entry.node).filter(|node| node.is_map())?, rest, addition)
            }
            (Some(Entry { node: list, .. }), Addition::Items(items)) if list.is_list() => {
                let last = list.items().last().map(|item| item.span);
                if self.is_flow(list) {
                    return Some(self.add_in_flow(
                        list,
                        last,
                        &items.iter().map(|item| self.scalar(item)).collect_vec(),
                    ));
                }
                let indent = lead(self.text, last?.start).rfind('-')?;
                Some((line_end(self.text, list.span.range().end), self.block(&[], addition, indent)))
            }
            _ => None,
        }
    }

    fn column(&self, entry: &Entry) -> usize {
        lead(self.text, entry.key_span.start).len()
    }

    fn is_flow(&self, node: &Node) -> bool {
        self.text.get(node.span.range()).is_some_and(|text| text.starts_with(['{', '[']))
    }

    fn scalar(&self, text: &str) -> String {
        if self.is_json { Json::from(text).to_string() } else { scalar_to_yaml(text) }
    }

    fn flow_value(&self, addition: Addition) -> String {
        match addition {
            Addition::Items(items) => {
                format!("[{}]", items.iter().map(|item| self.scalar(item)).format(", "))
            }
            Addition::Value(value) => {
                value.as_str().map_or_else(|| value.to_string(), |text| self.scalar(text))
            }
        }
    }

    fn flow_entry(&self, path: &[&str], addition: Addition) -> String {
        match path {
            [] => self.flow_value(addition),
            [key] => format!("{}: {}", self.scalar(key), self.flow_value(addition)),
            [key, rest @ ..] => format!("{}: {{{}}}", self.scalar(key), self.flow_entry(rest, addition)),
        }
    }

    /// Each new member gets a line of its own if the last one has.
    fn add_in_flow(&self, parent: &Node, last: Option<Span>, members: &[String]) -> (usize, String) {
        let Some(last) = last else { return (parent.span.range().start + 1, members.join(", ")) };
        let before = lead(self.text, last.start);
        let gap = if before.trim().is_empty() { format!(",\n{before}") } else { ", ".to_owned() };
        (last.range().end, members.iter().flat_map(|member| [gap.as_str(), member]).collect())
    }

    /// New lines, each led by its line end.
    fn block(&self, path: &[&str], addition: Addition, indent: usize) -> String {
        let margin = format!("\n{:indent$}", "");
        match (path, addition) {
            ([], Addition::Items(items)) => {
                items.iter().map(|item| format!("{margin}- {}", self.scalar(item))).collect()
            }
            ([], _) => format!("{margin}  {}", self.flow_value(addition)),
            ([_], Addition::Value(_)) => format!("{margin}{}", self.flow_entry(path, addition)),
            ([key, rest @ ..], _) => {
                let below = indent + if rest.is_empty() { self.list_indent } else { 2 };
                format!("{margin}{}:{}", self.scalar(key), self.block(rest, addition, below))
            }
        }
    }
}
