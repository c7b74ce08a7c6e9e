//! Every text that a span can point into, and the way back from a generated one to what the user typed.
//!
//! A resolved document is a file of its own, as a macro's expansion is to a compiler. Parsers, readers and
//! rules handle plain spans in it. Only a report or a fix traces them to real files.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use itertools::Itertools;

use super::text::Kind;
use super::{FileId, Source, Span, Text, Why};

const FIRST_GENERATED: u32 = 1 << 31;
const POISONED: &str = "no thread panics while it holds the store";

#[derive(Default)]
pub struct Sources {
    real: RwLock<HashMap<FileId, Arc<Source>>>,
    generated: RwLock<Vec<Arc<Text>>>,
}

/// Where a value is written in real files.
pub struct Trace {
    /// Where it is used, or simply written.
    pub place: Span,
    /// Where the variables in it are defined, the one that gives most of it first.
    pub definitions: Vec<Span>,
    /// Whether upstream's file gives it, which is downloaded at `place`.
    pub is_stock: bool,
    /// The first expression in it that could not be resolved.
    pub gap: Option<(Span, Why)>,
}

impl Trace {
    /// The line to change.
    pub fn definition(&self) -> Span {
        self.definitions.first().copied().unwrap_or(self.place)
    }
}

impl FileId {
    pub fn is_generated(self) -> bool {
        self.0 >= FIRST_GENERATED
    }
}

impl Sources {
    pub fn keep(&self, source: Source) -> Arc<Source> {
        self.real.write().expect(POISONED).entry(source.id).or_insert(Arc::new(source)).clone()
    }

    pub fn forget(&self, id: FileId) {
        self.real.write().expect(POISONED).remove(&id);
    }

    pub fn forget_empty(&self) {
        self.real.write().expect(POISONED).retain(|_, source| !source.text.is_empty());
    }

    pub fn get(&self, id: FileId) -> Option<Arc<Source>> {
        self.real.read().expect(POISONED).get(&id).cloned()
    }

    /// About how many bytes the generated texts take.
    pub fn generated_weight(&self) -> usize {
        self.generated.read().expect(POISONED).iter().map(|text| text.weight()).sum()
    }

    /// Gives text a file, and returns the span of all of it. Text that a real file has as it is stays there.
    pub fn place(&self, text: &Text) -> Span {
        if let Ok((_, piece)) = text.ranges().exactly_one()
            && piece.kind == Kind::Verbatim
            && piece.hops == 0
        {
            return piece.at;
        }
        let mut generated = self.generated.write().expect(POISONED);
        generated.push(Arc::new(text.clone()));
        Span::new(FileId(FIRST_GENERATED + generated.len() as u32 - 1), 0..text.len())
    }

    /// The text at a span, with its origins.
    pub fn text(&self, span: Span) -> Text {
        let within = |text: &str| {
            let end = text.floor_char_boundary(span.end as usize);
            text.floor_char_boundary(span.start as usize).min(end)..end
        };
        if span.file.is_generated() {
            let text =
                self.generated.read().expect(POISONED)[(span.file.0 - FIRST_GENERATED) as usize].clone();
            return text.slice(within(&text));
        }
        self.get(span.file).map_or_else(Text::default, |source| {
            let range = within(&source.text);
            Text::verbatim(&source.text[range.clone()], span.file, range.start)
        })
    }

    pub fn trace(&self, span: Span) -> Trace {
        if !span.file.is_generated() {
            return Trace { place: span, definitions: Vec::new(), is_stock: false, gap: None };
        }
        let mut text = self.text(span);
        if text.ranges().all(|(_, piece)| piece.kind == Kind::Glue) {
            let before = self.text(Span { start: 0, ..span });
            let last = before.ranges().filter(|(_, piece)| piece.kind != Kind::Glue).last();
            text = last
                .map_or_else(|| self.text(Span { end: u32::MAX, ..span }), |(range, _)| before.slice(range));
        }
        let place = text.place();
        let is_within = |at: Span| at.file == place.file && place.start <= at.start && at.end <= place.end;
        let defined = text.ranges().filter(|(range, piece)| {
            piece.used_at.is_some()
                && matches!(piece.kind, Kind::Verbatim | Kind::Derived)
                && !range.is_empty()
                && (!is_within(piece.at) || piece.at != place)
        });
        let defined = defined.sorted_by_key(|(range, _)| std::cmp::Reverse(range.len()));
        // A block of lines is about its shape, not about the values in it.
        let most = if text.trim().contains('\n') { 0 } else { 3 };
        let definitions: Vec<Span> = defined.map(|(_, piece)| piece.at).unique().take(most).collect();
        Trace {
            place,
            is_stock: text.is_stock() && definitions.is_empty(),
            definitions,
            gap: text.gaps().next(),
        }
    }

    /// The bytes of a real file that spell this span and nothing else, and the variable that holds them, if any.
    pub fn spelling(&self, span: Span) -> Option<(Span, Option<Span>)> {
        if !span.file.is_generated() {
            return Some((span, None));
        }
        let text = self.text(span);
        let (_, piece) =
            text.ranges().filter(|(range, _)| !range.is_empty() || text.is_empty()).exactly_one().ok()?;
        let is_direct = piece.hops == 0 || (piece.hops == 1 && piece.used_at.is_some());
        (piece.kind == Kind::Verbatim && is_direct).then_some((piece.at, piece.used_at))
    }
}
