//! Text that was put together from several places, and remembers them.

mod escapes;
mod why;

use std::ops::{Deref, Range};

pub use why::Why;

use super::{FileId, Span};

/// Holds the place of an unknown piece in the string, so that the text around it still parses.
pub const GAP: char = '\u{fffc}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The file has these very bytes.
    Verbatim,
    /// Worked out from what the file has.
    Derived,
    /// Part of an upstream file that is downloaded.
    Stock,
    /// Blanks and punctuation that join other pieces. They have no place.
    Glue,
    Unknown(Why),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// Where it ends in the string.
    pub end: usize,
    pub kind: Kind,
    /// Where it is defined, always in a real file.
    pub at: Span,
    /// Where it was last put in through a variable or an edit.
    pub used_at: Option<Span>,
    /// How many variables and edits it has passed through.
    pub hops: u8,
    /// Whether whoever runs the script can give another value.
    pub is_overridable: bool,
}

const NOWHERE: Span = Span { file: FileId(0), start: 0, end: 0 };

/// Two texts are equal if their strings are, wherever they came from.
#[derive(Clone, Debug, Default)]
pub struct Text {
    string: String,
    pieces: Vec<Piece>,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

impl Text {
    fn of(string: &str, kind: Kind, at: Span) -> Self {
        let piece = Piece { end: string.len(), kind, at, used_at: None, hops: 0, is_overridable: false };
        Self { string: string.to_owned(), pieces: vec![piece] }
    }

    /// Text that stands in a real file from `offset` on.
    pub fn verbatim(string: &str, file: FileId, offset: usize) -> Self {
        Self::of(string, Kind::Verbatim, Span::new(file, offset..offset + string.len()))
    }

    /// Text that was worked out from the expression at `at`.
    pub fn computed(string: &str, at: Span) -> Self {
        Self::of(string, Kind::Derived, at)
    }

    /// Upstream's text, downloaded at `at`.
    pub fn stock(string: &str, at: Span) -> Self {
        Self::of(string, Kind::Stock, at)
    }

    pub fn glue(string: &str) -> Self {
        Self::of(string, Kind::Glue, NOWHERE)
    }

    /// What the expression at `at` gives, which could be anything.
    pub fn unknown(at: Span, why: Why) -> Self {
        Self::of(GAP.encode_utf8(&mut [0; 4]), Kind::Unknown(why), at)
    }

    /// A string that was worked out from this text, and keeps its definition. It is unknown if this is.
    pub fn derive(&self, string: &str) -> Self {
        if let Some(gap) = self.find(GAP) {
            return self.slice(gap..gap + GAP.len_utf8());
        }
        let placed = self.ranges().filter(|(_, piece)| piece.kind != Kind::Glue);
        match placed.max_by_key(|(range, piece)| (piece.hops > 0, range.len())) {
            Some((_, piece)) => {
                let kind = if piece.kind == Kind::Stock { Kind::Stock } else { Kind::Derived };
                let piece =
                    Piece { end: string.len(), kind, is_overridable: self.is_overridable(), ..*piece };
                Self { string: string.to_owned(), pieces: vec![piece] }
            }
            None => Self::glue(string),
        }
    }

    /// This text if it says the same, and else what `derive` gives.
    pub fn rewritten(&self, string: &str) -> Self {
        if string == self.string { self.clone() } else { self.derive(string) }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// About how many bytes of memory it takes.
    pub fn weight(&self) -> usize {
        self.len() + self.pieces.len() * size_of::<Piece>()
    }

    /// The string, if no part of it is unknown.
    pub fn known(&self) -> Option<&str> {
        (!self.contains(GAP)).then_some(self.as_str())
    }

    /// Each expression that could not be resolved, and why.
    pub fn gaps(&self) -> impl Iterator<Item = (Span, Why)> {
        self.pieces.iter().filter_map(|piece| match piece.kind {
            Kind::Unknown(why) => Some((piece.at, why)),
            _ => None,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.definitions().map(|span| span.file)
    }

    /// Where each piece that is known is defined.
    pub fn definitions(&self) -> impl Iterator<Item = Span> {
        let known = self.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Verbatim | Kind::Derived));
        known.map(|piece| piece.at)
    }

    /// Whether nothing of it is known.
    pub fn is_gap(&self) -> bool {
        self.contains(GAP) && self.chars().all(|c| c == GAP || c.is_whitespace())
    }

    /// Whether any of it is more than glue.
    pub fn has_place(&self) -> bool {
        self.pieces.iter().any(|piece| piece.kind != Kind::Glue)
    }

    pub fn is_stock(&self) -> bool {
        self.pieces.iter().any(|piece| piece.kind == Kind::Stock)
    }

    pub fn is_overridable(&self) -> bool {
        self.pieces.iter().any(|piece| piece.is_overridable)
    }

    /// The same value as a default, which a caller may replace.
    pub fn overridable(mut self) -> Self {
        self.pieces.iter_mut().for_each(|piece| piece.is_overridable = true);
        self
    }

    /// The same value, put in at `at`. Text of several lines is a document, and its values stay where they are.
    pub fn used_at(mut self, at: Span) -> Self {
        super::uses::note(at, &self);
        let is_value = !self.trim().contains('\n');
        for piece in &mut self.pieces {
            piece.hops = piece.hops.saturating_add(1);
            piece.used_at = is_value.then_some(at).or(piece.used_at);
        }
        self
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = (Range<usize>, &Piece)> + Clone {
        let starts = std::iter::once(0).chain(self.pieces.iter().map(|piece| piece.end));
        starts.zip(&self.pieces).map(|(start, piece)| (start..piece.end, piece))
    }

    /// The stretch of a real file in which this text is written, with its variables as they are spelt there.
    pub fn place(&self) -> Span {
        let placed = self.pieces.iter().filter(|piece| piece.kind != Kind::Glue);
        let places = placed.map(|piece| piece.used_at.unwrap_or(piece.at));
        let joined = |all: Span, next: Span| {
            if next.file == all.file && next.start >= all.start { all.through(next) } else { all }
        };
        places.reduce(joined).unwrap_or(NOWHERE)
    }

    /// The bytes of `range`, each with its origin. An empty slice still has a place.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let Range { start, end } = range;
        let first = self.pieces.partition_point(|piece| piece.end <= start).min(self.pieces.len().max(1) - 1);
        let mut from = first.checked_sub(1).map_or(0, |before| self.pieces[before].end);
        let mut pieces = Vec::new();
        for piece in &self.pieces[first.min(self.pieces.len())..] {
            let (low, high) = (start.max(from), end.min(piece.end));
            let mut part = Piece { end: high.saturating_sub(start), ..*piece };
            if piece.kind == Kind::Verbatim {
                let offset = piece.at.start as usize;
                part.at = Span::new(piece.at.file, offset + low - from..offset + high.max(low) - from);
            } else if start == end && matches!(piece.kind, Kind::Unknown(_)) {
                part.kind = Kind::Derived;
            }
            pieces.push(part);
            if piece.end >= end {
                break;
            }
            from = piece.end;
        }
        Self { string: self.string[start..end].to_owned(), pieces }
    }

    /// Where `part`, which must be a slice of this string, starts in it.
    pub fn offset_of(&self, part: &str) -> usize {
        (part.as_ptr() as usize).saturating_sub(self.string.as_ptr() as usize).min(self.len())
    }

    /// The slice that `part` is of this string.
    pub fn part(&self, part: &str) -> Self {
        let start = self.offset_of(part);
        self.slice(start..(start + part.len()).min(self.len()))
    }

    pub fn push(&mut self, other: &Self) {
        let offset = self.len();
        self.string.push_str(other);
        for piece in &other.pieces {
            let piece = Piece { end: piece.end + offset, ..*piece };
            match self.pieces.last_mut() {
                Some(last) if last.is_continued_by(&piece) => {
                    (last.end, last.at) = (piece.end, last.at.through(piece.at));
                }
                _ => self.pieces.push(piece),
            }
        }
    }

    pub fn push_glue(&mut self, glue: &str) {
        self.push(&Self::glue(glue));
    }

    pub fn join<'a>(texts: impl IntoIterator<Item = &'a Self>, glue: &str) -> Self {
        let mut joined = Self::default();
        for (index, text) in texts.into_iter().enumerate() {
            if index > 0 {
                joined.push_glue(glue);
            }
            joined.push(text);
        }
        joined
    }

    pub fn with_line_end(&self) -> Self {
        Self::join([self, &Self::glue("\n")], "")
    }

    pub fn between(&self, open: &str, close: &str) -> Self {
        Self::join([&Self::glue(open), self, &Self::glue(close)], "")
    }

    /// This text with each range, given in order, replaced.
    pub fn spliced(&self, replacements: impl IntoIterator<Item = (Range<usize>, Self)>) -> Self {
        let (mut result, mut done) = (Self::default(), 0);
        for (range, replacement) in replacements {
            if range.start > done {
                result.push(&self.slice(done..range.start));
            }
            result.push(&replacement);
            done = range.end;
        }
        if done < self.len() || result.pieces.is_empty() {
            result.push(&self.slice(done..self.len()));
        }
        result
    }
}

impl Piece {
    fn is_continued_by(&self, next: &Self) -> bool {
        let adjoins = match (self.kind, next.kind) {
            (Kind::Glue, Kind::Glue) => return true,
            (Kind::Verbatim, Kind::Verbatim) => self.at.file == next.at.file && self.at.end == next.at.start,
            (Kind::Stock, Kind::Stock) | (Kind::Derived, Kind::Derived) => self.at == next.at,
            _ => false,
        };
        adjoins
            && (self.used_at, self.hops, self.is_overridable)
                == (next.used_at, next.hops, next.is_overridable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_worked_out_from_an_unknown_is_unknown() {
        let at = Span::new(FileId(0), 3..5);
        let text = Text::join([&Text::verbatim("10.", FileId(0), 0), &Text::unknown(at, Why::Command)], "");
        assert_eq!(text.derive("x").gaps().collect::<Vec<_>>(), [(at, Why::Command)]);
        assert_eq!(text.slice(0..2).known(), Some("10"));
    }
}
