//! The state that the readers of one file share, and typed access to a tree's values.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;

use super::FileKind;
use crate::claims::{Claim, Claims, Consumer, RefusedValue, SavedText, Setting, TextReader};
use crate::document::Usage;
use crate::finding::Origin;
use crate::limits::Limit;
use crate::source::{Encoding, Excerpt, FileId, Sources, Span};
use crate::tree::{Field, Node, Value};
use crate::values::{self, FromText};

pub struct Reader<'a> {
    pub claims: Claims,
    pub(super) kinds: BTreeSet<FileKind>,
    pub(super) sources: &'a Sources,
    /// The path that the text has where it is used, if it is a file there.
    pub(super) path: Option<&'a Path>,
    pub(super) usage: Usage,
    /// How the document is saved, if it is a whole file.
    pub(super) encoding: Option<Encoding>,
    /// Whether the lines of every branch of a template are in view.
    pub(super) has_branches: bool,
    pub(super) is_template: bool,
    pub(super) past_limit: Option<Limit>,
    /// A document of ours that is a template, and does not parse as it stands.
    pub(super) incomplete: Option<Span>,
    /// The texts of the documents within this one.
    pub(super) inner_texts: Vec<FileId>,
    /// Whether the trees come from a spec's plan, in which nothing is a placeholder.
    pub(super) is_planned: bool,
    /// How many documents enclose the one being read.
    pub(super) depth: usize,
}

impl<'a> Reader<'a> {
    /// A reader for trees that are already built.
    pub fn for_trees(is_planned: bool) -> Self {
        static NO_SOURCES: LazyLock<Sources> = LazyLock::new(Sources::default);
        Self {
            claims: Claims::default(),
            kinds: BTreeSet::new(),
            sources: &NO_SOURCES,
            path: None,
            usage: Usage::Loose,
            encoding: None,
            has_branches: false,
            is_template: false,
            past_limit: None,
            incomplete: None,
            inner_texts: Vec::new(),
            is_planned,
            depth: 0,
        }
    }

    pub(super) fn saw(&mut self, kind: FileKind) {
        self.kinds.insert(kind);
    }

    /// Records how the document is saved, if it is a whole file.
    pub(super) fn saved_for(&mut self, reader: TextReader, at: Span, whole: Span) {
        let Some(encoding) = self.encoding.filter(|_| self.depth == 0) else { return };
        let text = self.sources.text(whole);
        let excerpt = Excerpt::verbatim(&text, whole.file, whole.start as usize);
        let non_ascii =
            excerpt.text.lines().find(|line| !line.is_ascii()).map(|line| excerpt.span_of(line.trim()));
        self.claims.saved_texts.push(SavedText { reader, encoding, at, non_ascii });
    }

    pub(super) fn file_name(&self) -> &'a str {
        self.path.and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Whether lines that a template chooses between may all be in view.
    pub(super) fn may_have_branches(&self) -> bool {
        let is_template = |part| ["j2", "jinja", "jinja2", "tpl", "tmpl", "tftpl", "erb"].contains(&part);
        self.has_branches || (self.usage == Usage::Loose && self.file_name().split('.').any(is_template))
    }

    pub(super) fn is_placeholder(&self, text: &str) -> bool {
        let has_bare_word =
            || text.split([':', '/', ',']).any(crate::syntax::is_name) && !text.contains("k8s.io/");
        !self.is_planned && (values::is_placeholder(text) || (self.is_template && has_bare_word()))
    }

    /// Makes each placeholder in the tree an unknown value.
    pub(super) fn hide_placeholders(&self, node: &mut Node) {
        match &mut node.value {
            Value::Scalar(text, _) if self.is_placeholder(text) => {
                node.value = Value::Unknown(std::mem::take(text))
            }
            _ => node.children_mut().for_each(|child| self.hide_placeholders(child)),
        }
    }

    /// Parses a value, or the items of a list joined by commas. A failure comes with its place.
    fn parse<T>(
        &self,
        field: Field,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Setting<T>, Claim<String>> {
        let (node, place) = match field {
            Field::Present { node, place } => (node, place),
            Field::Absent(place) => return Ok(Setting::Omitted(place)),
            Field::Unknown => return Ok(Setting::Unknown),
        };
        let text = match node.text() {
            Some(text) => text.to_owned(),
            None if let Some(unknown) = node.items().iter().chain([node]).find(|part| part.is_unknown()) => {
                return Ok(Setting::Unresolved(unknown.span));
            }
            None if node.is_list()
                && !node.mark.open
                && node.items().iter().all(|item| item.text().is_some()) =>
            {
                node.items().iter().filter_map(Node::text).join(",")
            }
            None => return Ok(Setting::Unknown),
        };
        if text.trim().is_empty() {
            return Ok(Setting::Omitted(place));
        }
        match parse(&text) {
            Ok(value) => Ok(Setting::Set(Claim::new(value, origin(node)))),
            Err(_) if self.is_placeholder(&text) => Ok(Setting::Unresolved(node.span)),
            Err(reason) => Err(Claim::new(reason, origin(node))),
        }
    }

    /// A setting whose consumer refuses a value that does not parse.
    pub(super) fn checked<T>(
        &mut self,
        field: Field,
        consumer: Consumer,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Setting<T> {
        self.parse(field, parse).unwrap_or_else(|reason| {
            self.claims.refused_values.push(RefusedValue { consumer, reason });
            Setting::Unknown
        })
    }

    pub(super) fn setting<T: FromText>(&mut self, field: Field) -> Setting<T> {
        self.checked(field, Consumer::General, T::read)
    }

    pub(super) fn claim<T: FromText>(&mut self, field: Field) -> Option<Claim<T>> {
        self.setting(field).into_claim()
    }

    /// A setting that may also take forms that we do not know.
    pub(super) fn lenient<T: FromText>(&self, field: Field) -> Setting<T> {
        self.parse(field, T::read).unwrap_or(Setting::Unknown)
    }

    /// The items of a list that parse.
    pub(super) fn lenient_items<T: FromText>(&self, list: Field) -> Vec<Claim<T>> {
        list.items().filter_map(|item| self.lenient(item).into_claim()).collect()
    }

    /// Text, converted by `meaning`. Text without one is unknown.
    pub(super) fn keyword<T>(&self, field: Field, meaning: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        self.lenient::<String>(field).and_then(|text| meaning(&text))
    }

    pub(super) fn is_true(&self, field: Field) -> bool {
        self.lenient(field).value() == Some(&true)
    }

    /// Each item of a list as its own claim, and whether that was all of them.
    pub(super) fn each<T: FromText>(&mut self, field: Field) -> (Vec<Claim<T>>, bool) {
        let claims: Vec<_> = field.items().filter_map(|item| self.claim(item)).collect();
        let is_complete = field.is_complete() && claims.len() == field.items().count();
        (claims, is_complete)
    }
}

pub fn origin(node: &Node) -> Origin {
    // An item that was put into a list later is defined elsewhere.
    let added = node.items().iter().map(|item| item.span).find(|span| span.file != node.span.file);
    Origin { span: added.unwrap_or(node.span), default_of: node.mark.default_of }
}
