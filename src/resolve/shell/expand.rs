//! From a word to its fields: braces, substitutions, splitting and file names.

use super::pattern::Pattern;
use super::{Shell, braces};
use crate::resolve::disk;
use crate::source::{Span, Text, Why};
use crate::syntax::shell::{Command, Kind, List, Part, PartKind, Redirection, Word};

pub const MOST_FIELDS: usize = 4096;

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

    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.text().map_or(0, Text::weight)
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
        let script = self.script.clone();
        let at = || script.text.slice(word.range.clone()).place();
        let past = |limit| vec![Segment::Quoted(Text::unknown(at(), Why::Limit(limit)))];
        let (mut segments, mut weight) = (Vec::new(), 0);
        for part in &word.parts {
            if !self.afford(0, at) {
                return vec![Segment::Quoted(self.cut_short(at()))];
            }
            let own = self.part(part);
            weight += own.iter().map(Segment::weight).sum::<usize>();
            if weight > crate::limits::VALUE_BYTES {
                // Work that is thrown away counts too.
                self.run.spend(weight / 128, at);
                return past("a value's length");
            }
            segments.extend(own);
        }
        segments
    }

    /// `$(< FILE)`. A document is left to be read as the file that it is, which a variable would not remember.
    fn value_in_file(&mut self, path: &Word, at: Span) -> Text {
        let path = self.string(path);
        let text = self.run.read(&self.state.folder, &path).text;
        let value = text.trim_end_matches(['\n', '\r']);
        if value.contains('\n') { Text::unknown(at, Why::Unsupported) } else { text.part(value).used_at(at) }
    }

    /// What any value is once the run has passed a limit.
    fn cut_short(&self, at: Span) -> Text {
        Text::unknown(at, self.run.setup.cut_short.map_or(Why::Unsupported, |(_, why)| why))
    }

    fn part(&mut self, part: &Part) -> Vec<Segment> {
        let written = self.script.text.slice(part.range.clone());
        let at = written.place();
        let text = match &part.kind {
            PartKind::Literal => {
                return vec![if part.is_quoted { Segment::Quoted(written) } else { Segment::Bare(written) }];
            }
            PartKind::Parameter(parameter) => {
                self.run.depth += 1;
                let segments = self.parameter(parameter, at, part.is_quoted);
                self.run.depth -= 1;
                return segments;
            }
            PartKind::Escape(c) => written.derive(&c.to_string()),
            PartKind::Commands(list) => match only_input(list) {
                Some(path) => self.value_in_file(path, at),
                None => self.captured(|shell| _ = shell.list(list)).used_at(at),
            },
            PartKind::Process(list) => {
                let (_, output) = self.collected(|shell| shell.isolated(|shell| shell.list(list)));
                let path = Text::computed(&format!("/proc/self/fd/{}", part.range.start), at);
                self.run.spent.insert(path.as_str().into());
                self.write(&path, output, false);
                path
            }
            PartKind::Arithmetic(expression) => {
                self.run.depth += 1;
                let expression = self.string(expression);
                self.run.depth -= 1;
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
                Some(part) => text.push(part),
                None => text.push_glue(" "),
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
        let loose = segments.iter().filter(|segment| matches!(segment, Segment::Loose(_)));
        let at = self.place(&word.range);
        if !self.afford(loose.filter_map(Segment::text).map(|text| text.len() / 16).sum(), || at) {
            return vec![self.cut_short(at)];
        }
        let has_wildcard =
            segments.iter().any(|segment| matches!(segment, Segment::Bare(text) if text.contains('*')));
        let separators = self.separators();
        let variants = braces::expand(segments);
        let mut fields: Vec<Text> =
            variants.iter().flatten().flat_map(|segments| split(segments, &separators)).collect();
        self.run.spend(if variants.is_some() { fields.len() } else { MOST_FIELDS }, || at);
        if variants.is_none() || fields.len() >= MOST_FIELDS {
            fields = vec![Text::unknown(at, Why::Limit("a list's length"))];
        }
        let fields = fields.into_iter().map(|field| self.run.bounded(field, || at)).collect::<Vec<_>>();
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

/// The file of `$(< FILE)`.
fn only_input(list: &List) -> Option<&Word> {
    let [chain] = list.as_slice() else { return None };
    let [Command { kind: Kind::Simple { words, .. }, redirections, .. }] = chain.first.commands.as_slice()
    else {
        return None;
    };
    match redirections.as_slice() {
        [Redirection::Input(path)] if words.is_empty() => Some(path),
        _ => None,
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
