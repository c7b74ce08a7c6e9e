//! YAML and JSON from text that may have gaps.

mod write;

pub use write::write;

use crate::limits::Limit;
use crate::source::{Excerpt, GAP, Sources, Span, Text};
use crate::tree::{self, Node, Parser, SyntaxError, Value};

/// The documents of one text.
#[derive(Clone)]
pub struct Yaml {
    pub span: Span,
    pub parts: Vec<Part>,
    /// Whether it holds the lines of every branch of a template, and so need not be valid as it stands.
    pub has_branches: bool,
    /// Whether its file is named as a template, in which any bare word may be there to be replaced.
    pub is_template: bool,
    /// The values that an alias repeats.
    pub aliased: Vec<Span>,
}

/// What stands between two `---`.
#[derive(Clone)]
pub struct Part {
    pub span: Span,
    pub parsed: Parsed,
}

#[derive(Clone)]
pub enum Parsed {
    /// With each repeated key, its first place and its second.
    Tree(Node, Vec<(String, Span, Span)>),
    Empty,
    Invalid {
        reason: String,
        span: Span,
    },
    /// It does not parse, and what fills its gaps may put that right.
    Incomplete,
    PastLimit(Limit),
}

impl Yaml {
    pub fn parse(sources: &Sources, text: &Text, has_branches: bool) -> Self {
        let span = sources.place(text);
        let mut yaml = Self::parse_at(&Excerpt::verbatim(text, span.file, span.start as usize), has_branches);
        // An edit is fitted to upstream's whole file, of which we have only some lines.
        let broken = yaml.parts.iter_mut().filter(|part| matches!(part.parsed, Parsed::Invalid { .. }));
        broken.filter(|_| text.is_stock()).for_each(|part| part.parsed = Parsed::Incomplete);
        yaml
    }

    /// Parses text that has its place already.
    pub fn parse_at(written: &Excerpt, has_branches: bool) -> Self {
        let (text, span) = (written.text, written.span(0..written.text.len()));
        let (plain, holes) = without_holes(text);
        let excerpt = Excerpt::verbatim(plain.as_deref().unwrap_or(text), span.file, span.start as usize);
        let mut yaml =
            Self { span, parts: Vec::new(), has_branches, is_template: false, aliased: Vec::new() };
        let mut parser = Parser::default();
        for range in tree::split_documents(text) {
            let piece = &text[range.clone()];
            // Schemas are most of the bytes in large manifests, and set nothing.
            if piece.lines().take(12).any(|line| line.trim_end() == "kind: CustomResourceDefinition") {
                continue;
            }
            let own_holes = &holes[holes.partition_point(|hole| *hole < range.start)..];
            let own_holes = &own_holes[..own_holes.partition_point(|hole| *hole < range.end)];
            let parsed = match parser.document(&excerpt, range.clone()) {
                Ok(Some(mut document)) => {
                    own_holes.iter().for_each(|hole| open_at(&mut document.root, span.start + *hole as u32));
                    if has_branches {
                        // The two values stand in different branches.
                        for (_, _, second) in document.duplicates.drain(..) {
                            forget_key_at(&mut document.root, second.start);
                        }
                    }
                    yaml.aliased.extend(document.aliased);
                    Parsed::Tree(document.root, document.duplicates)
                }
                Ok(None) if own_holes.is_empty() => Parsed::Empty,
                Err(SyntaxError::PastLimit(limit)) => Parsed::PastLimit(limit),
                Err(SyntaxError::Invalid { reason, span: at }) if !has_branches && own_holes.is_empty() => {
                    Parsed::Invalid { reason, span: at }
                }
                _ => Parsed::Incomplete,
            };
            yaml.parts.push(Part { span: excerpt.span(range), parsed });
        }
        yaml
    }

    /// Trees that were built, not parsed.
    pub fn of_roots(roots: impl IntoIterator<Item = Node>, span: Span) -> Self {
        let part = |root: Node| Part { span: root.span, parsed: Parsed::Tree(root, Vec::new()) };
        Self {
            span,
            parts: roots.into_iter().map(part).collect(),
            has_branches: false,
            is_template: false,
            aliased: Vec::new(),
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = &Node> + Clone {
        self.parts.iter().filter_map(|part| match &part.parsed {
            Parsed::Tree(root, _) => Some(root),
            _ => None,
        })
    }

    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.parts.iter_mut().filter_map(|part| match &mut part.parsed {
            Parsed::Tree(root, _) => Some(root),
            _ => None,
        })
    }

    /// Whether every document in it parses.
    pub fn is_whole(&self) -> bool {
        self.parts.iter().all(|part| matches!(part.parsed, Parsed::Tree(..) | Parsed::Empty))
    }
}

/// The first document of a text, if it parses.
pub fn first_root(sources: &Sources, text: &Text) -> Option<Node> {
    Yaml::parse(sources, text, false).roots().next().cloned()
}

/// Where the first document that does not parse goes wrong.
pub fn first_fault(text: &Text) -> Option<usize> {
    let (plain, _) = without_holes(text);
    let excerpt = Excerpt::verbatim(plain.as_deref().unwrap_or(text), text.place().file, 0);
    tree::split_documents(text).into_iter().find_map(|range| {
        match Parser::default().document(&excerpt, range) {
            Err(SyntaxError::Invalid { span, .. }) => Some(span.start as usize),
            _ => None,
        }
    })
}

/// A gap on a line of its own stands for any lines. This blanks those lines, and gives their offsets.
fn without_holes(text: &str) -> (Option<String>, Vec<usize>) {
    if !text.contains(GAP) {
        return (None, Vec::new());
    }
    let (mut plain, mut holes) = (String::with_capacity(text.len()), Vec::new());
    // Within a block scalar the gap is part of a string, which is parsed in its turn.
    let mut scalar_indent: Option<usize> = None;
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let indent = line.len() - line.trim_start().len();
        let is_hole = line.contains(GAP) && line.chars().all(|c| c == GAP || c.is_whitespace());
        if !line.trim().is_empty() {
            scalar_indent = scalar_indent.filter(|parent| indent > *parent);
        }
        if is_hole && scalar_indent.is_none() {
            holes.push(plain.len());
            plain.push_str(&line.replace(GAP, &" ".repeat(GAP.len_utf8())));
            continue;
        }
        let opens_scalar = line.trim_end().trim_end_matches(['-', '+']).ends_with(['|', '>']);
        if scalar_indent.is_none() && opens_scalar && lines.peek().is_some() {
            scalar_indent = Some(line.len() - line.trim_start_matches([' ', '-']).len())
                .map(|key| key.min(indent + 2 * usize::from(line.contains(':'))));
        }
        plain.push_str(line);
    }
    (Some(plain), holes)
}

/// Marks what could be added to by lines at `offset`.
fn open_at(node: &mut Node, offset: u32) {
    node.mark.open |= node.outline().is_none();
    let last_before = match &mut node.value {
        Value::List(items) => items.iter_mut().rfind(|item| item.span.start < offset),
        Value::Map(entries) => {
            entries.iter_mut().rfind(|entry| entry.key_span.start < offset).map(|entry| &mut entry.node)
        }
        _ => None,
    };
    if let Some(child) = last_before {
        open_at(child, offset);
    }
}

/// Makes the value of the key at `offset` unknown.
fn forget_key_at(node: &mut Node, offset: u32) {
    let repeated = node.entries().iter().position(|entry| entry.key_span.start == offset);
    for (index, child) in node.children_mut().enumerate() {
        if repeated == Some(index) {
            (child.value, child.mark.open) = (Value::Null, true);
        } else if child.span.range().contains(&(offset as usize)) {
            forget_key_at(child, offset);
        }
    }
}

/// A scalar's value, with the origin of each of its parts.
pub fn text_of(sources: &Sources, node: &Node) -> Option<Text> {
    let (value, spelt) = (node.outline()?, sources.text(node.span));
    let text = spelt.unquoted(value);
    // A value that was computed is not spelt at its place.
    Some(if text.place().range().is_empty() && !value.contains(GAP) {
        Text::computed(value, spelt.place())
    } else {
        text
    })
}
