//! The texts that the editor has open, and what it calls them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::protocol::{DocumentEvent, Location, Range, Uri};
use crate::lint::Outcome;
use crate::source::{self, Span};
use crate::workspace::OpenTexts;

#[derive(Default)]
pub struct Documents {
    pub texts: OpenTexts,
    /// Clients escape a path in different ways, and some know a document only by their own spelling.
    names: HashMap<PathBuf, (Uri, Option<i64>)>,
}

impl Documents {
    /// Takes over the text of a document that was opened or changed.
    pub fn set(&mut self, event: DocumentEvent) {
        let DocumentEvent { text_document: document, mut content_changes } = event;
        let text = content_changes.pop().map(|change| change.text).or(document.text);
        if let Some((path, text)) = document.uri.path().zip(text) {
            self.texts.insert(path.clone(), text.into());
            self.names.insert(path, (document.uri, document.version));
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        if let Some(path) = uri.path() {
            self.texts.remove(&path);
            self.names.entry(path).and_modify(|(_, version)| *version = None);
        }
    }

    pub fn uri(&self, path: &Path) -> Uri {
        self.names.get(path).map_or_else(|| Uri::of(path), |(uri, _)| uri.clone())
    }

    pub fn version(&self, path: &Path) -> Option<i64> {
        self.names.get(path)?.1
    }

    /// Lint reads a text without its BOM, which a few clients count as a character.
    pub fn leading_units(&self, path: &Path) -> usize {
        usize::from(self.texts.get(path).is_some_and(|text| text.starts_with('\u{feff}')))
    }

    pub fn locate(&self, outcome: &Outcome, span: Span) -> (PathBuf, Location) {
        let source = outcome.source(span.file);
        let (path, mut range) = (source::absolute(&source.path), Range::of(&source, span));
        for position in [&mut range.start, &mut range.end].into_iter().filter(|own| own.line == 0) {
            position.character += self.leading_units(&path);
        }
        let uri = self.uri(&path);
        (path, Location { uri, range })
    }
}
