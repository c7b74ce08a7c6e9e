//! From a word to its fields: braces, substitutions, splitting and file names.

use super::Shell;
use super::pattern::Pattern;
use crate::resolve::disk;
use crate::source::{Text, Why};
use crate::syntax::shell::{Part, PartKind, Word};

const MOST_FIELDS: usize = 4096;

#[derive(Clone)]
pub enum Segment {
    /// Written without quotes, so that braces and wildcards count.
    Bare(Text),
    Quoted(Text),
    /// Substituted without quotes, so that it is split.
    Loose(Text),
    /// Between two items of `"$@"`.
    Break,
}

impl Segment {
    pub fn substituted(text: Text, is_quoted: bool) -> Self {
        if is_quoted { Self::Quoted(text) } else { Self::Loose(text) }
    }

    fn text(&self) -> Option<&Text> {
        match self {
            Self::Bare(text) | Self::Quoted(text) | Self::Loose(text) => Some(text),
            Self::Break => None,
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn segments(&mut self, word: &Word) -> Vec<Segment> {
        word.parts.iter().flat_map(|part| self.part(part)).collect()
    }

    fn part(&mut self, part: &Part) -> Vec<Segment> {
        let written = self.script.text.slice(part.range.clone());
        let at = written.place();
        let text = match &part.kind {
            PartKind::Literal => {
                return vec![if part.is_quoted { Segment::Quoted(written) } else { Segment::Bare(written) }];
            }
            PartKind::Parameter(parameter) => return self.parameter(parameter, at, part.is_quoted),
            PartKind::Escape(c) => written.derive(&c.to_string()),
            PartKind::Commands(list) => self.captured(|shell| _ = shell.list(list)).used_at(at),
            PartKind::Process(list) => {
                let (_, output) = self.collected(|shell| shell.isolated(|shell| shell.list(list)));
                let path = Text::computed(&format!("/proc/self/fd/{}", part.range.start), at);
                self.run.spent.insert(path.as_str().into());
                self.write(&path, output, false);
                path
            }
            PartKind::Arithmetic(expression) => {
                let expression = self.string(expression);
                self.calculate(&expression).map_or_else(
                    || Text::unknown(at, Why::Unsupported),
                    |(number, is_default)| {
                        let text = Text::computed(&number.to_string(), at);
                        if is_default { text.overridable() } else { text }
                    },
                )
            }
            PartKind::Opaque => {
                Text::unknown(at, if written.starts_with('<') { Why::Template } else { Why::Unsupported })
            }
        };
        vec![Segment::substituted(text, part.is_quoted)]
    }

    /// A word as one string, as in an assignment or a here-document.
    pub(super) fn string(&mut self, word: &Word) -> Text {
        let mut text = Text::default();
        for segment in self.segments(word) {
            match segment.text() {
                Some(part) if text.weight() <= crate::limits::VALUE_BYTES => text.push(part),
                _ => text.push_glue(" "),
            }
        }
        let script = self.script.clone();
        if text.is_empty() && !text.is_overridable() {
            return script.text.slice(word.range.start..word.range.start);
        }
        self.run.bounded(text, || script.text.slice(word.range.clone()).place())
    }

    pub(super) fn pattern(&mut self, word: &Word) -> Pattern {
        let mut pattern = Pattern::default();
        for segment in self.segments(word) {
            pattern.push(segment.text().map_or(" ", Text::as_str), matches!(segment, Segment::Quoted(_)));
        }
        pattern
    }

    /// The arguments that a word gives.
    pub(super) fn fields(&mut self, word: &Word) -> Vec<Text> {
        let segments = self.segments(word);
        let has_wildcard =
            segments.iter().any(|segment| matches!(segment, Segment::Bare(text) if text.contains('*')));
        let separators = self.separators();
        let (script, mut variants) = (self.script.clone(), Vec::new());
        expand_braces(segments, &mut variants);
        let mut fields: Vec<Text> =
            variants.iter().flat_map(|segments| split(segments, &separators)).collect();
        let at = || script.text.slice(word.range.clone()).place();
        self.run.spend(fields.len() / 4, at);
        if fields.len() >= MOST_FIELDS {
            fields = vec![Text::unknown(at(), Why::Limit("a list's length"))];
        }
        let fields = fields.into_iter().map(|field| self.run.bounded(field, at)).collect::<Vec<_>>();
        fields
            .into_iter()
            .flat_map(|field| {
                has_wildcard.then(|| self.matching_files(&field)).flatten().unwrap_or(vec![field])
            })
            .collect()
    }

    /// `IFS`
    pub(super) fn separators(&self) -> String {
        self.state
            .scalar("IFS")
            .filter(|own| own.known().is_some())
            .map_or_else(|| " \t\n\r".to_owned(), |own| own.to_string())
    }

    /// The files that a name with wildcards matches, in one folder.
    fn matching_files(&self, field: &Text) -> Option<Vec<Text>> {
        let (folder, name) = field.split_at(field.rfind('/').map_or(0, |at| at + 1));
        let (pattern, path) = (Pattern::of(name), disk::path_in(&self.state.folder, folder));
        let files = self.run.list(&self.run.locate(&self.state.folder, folder).unwrap_or(path), false);
        let names = files.iter().filter_map(|file| file.file_name()?.to_str());
        let found: Vec<Text> = names
            .filter(|name| pattern.matches(name) == Some(true) && !name.starts_with('.'))
            .map(|name| field.derive(&format!("{folder}{name}")))
            .collect();
        Some(found).filter(|found| !found.is_empty())
    }
}

/// `a{b,c}` and `{1..3}`.
fn expand_braces(segments: Vec<Segment>, variants: &mut Vec<Vec<Segment>>) {
    let group = |(index, segment): (usize, &Segment)| {
        let Segment::Bare(text) = segment else { return None };
        let (start, end) = text.find('{').zip(text.find('}')).filter(|(start, end)| start < end)?;
        let inside = &text[start + 1..end];
        let items: Vec<Text> = match inside
            .split_once("..")
            .map(|(first, last)| (first.parse::<u16>(), last.parse::<u16>()))
        {
            Some((Ok(first), Ok(last))) if first <= last => {
                let width = if inside.starts_with('0') { inside.find('.')? } else { 0 };
                (first..=last).map(|number| text.part(inside).derive(&format!("{number:0width$}"))).collect()
            }
            _ if inside.contains(',') && !inside.contains('{') => {
                inside.split(',').map(|item| text.part(item)).collect()
            }
            _ => return None,
        };
        Some((index, text.slice(0..start), items, text.slice(end + 1..text.len())))
    };
    let Some((index, before, items, after)) =
        segments.iter().enumerate().find_map(group).filter(|_| segments.len() < 64)
    else {
        return variants.push(segments);
    };
    for item in items {
        if variants.len() < MOST_FIELDS {
            let mut variant = segments.clone();
            variant.splice(
                index..=index,
                [Segment::Quoted(Text::join([&before, &item], "")), Segment::Bare(after.clone())],
            );
            expand_braces(variant, variants);
        }
    }
}

pub fn split(segments: &[Segment], separators: &str) -> Vec<Text> {
    let (mut fields, mut current) = (Vec::new(), None::<Text>);
    for segment in segments {
        match segment {
            Segment::Bare(text) | Segment::Quoted(text) => current.get_or_insert_default().push(text),
            Segment::Break => fields.extend(current.take()),
            Segment::Loose(text) => {
                for piece in text.split_inclusive(|c| separators.contains(c)).take(MOST_FIELDS) {
                    let word = piece.trim_end_matches(|c| separators.contains(c));
                    // Blanks run together, and any other separator ends a field even if that is empty.
                    if !word.is_empty() || !piece.trim().is_empty() {
                        current.get_or_insert_default().push(&text.part(word));
                    }
                    fields.extend(current.take_if(|_| word.len() < piece.len()));
                }
            }
        }
    }
    fields.extend(current);
    fields
}
