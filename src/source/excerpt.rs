//! A slice of a file, real or generated, that can give the span of any part of itself.

use std::ops::Range;

use super::{FileId, Span};

#[derive(Clone, Copy)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    file: FileId,
    offset: usize,
}

impl<'a> Excerpt<'a> {
    /// Text that stands in the file from `offset` on.
    pub fn verbatim(text: &'a str, file: FileId, offset: usize) -> Self {
        Self { text, file, offset }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.offset + range.start..self.offset + range.end)
    }

    /// Where `part`, which must be a slice of this text, starts in it.
    pub fn offset_of(&self, part: &str) -> usize {
        (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize).min(self.text.len())
    }

    pub fn span_of(&self, part: &str) -> Span {
        let start = self.offset_of(part);
        self.span(start..(start + part.len()).min(self.text.len()))
    }
}
