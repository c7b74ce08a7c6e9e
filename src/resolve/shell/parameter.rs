//! Variables: assigning them, and every form of `${…}`.

use super::Shell;
use super::expand::Segment;
use super::pattern::Pattern;
use super::state::Value;
use crate::source::{Span, Text, Why};
use crate::syntax::shell::{Assigned, Assignment, Operation, Parameter, Word};

/// Matching a pattern at every place takes cubic time.
const LONGEST_MATCHED: usize = 400;
const LONGEST_ARRAY: usize = 4096;

/// What a parameter stands for, before its operation.
enum Found {
    Unset,
    One(Text),
    /// With whether `"…"` joins them, as for `*`.
    Many(Vec<Text>, bool),
}

impl Shell<'_, '_> {
    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let (name, value) = self.assigned(assignment);
        self.state.put(&name, value);
    }

    /// The variable's name, and the value that it is to have.
    pub(super) fn assigned(&mut self, assignment: &Assignment) -> (String, Value) {
        let (name, at) = (self.script.text[assignment.name.clone()].to_owned(), self.place(&assignment.name));
        let old = self.state.get(&name).cloned();
        let value = match (&assignment.value, &assignment.index) {
            (Assigned::Array(words), _) if matches!(old, Some(Value::Map(_))) => {
                let mut entries = match old {
                    Some(Value::Map(entries)) if assignment.appends => entries,
                    _ => Vec::new(),
                };
                for item in words.iter().map(|word| self.string(word)).collect::<Vec<_>>() {
                    let pair = item.strip_prefix('[').and_then(|rest| rest.split_once("]="));
                    entries.extend(pair.map(|(key, value)| (item.part(key), item.part(value))));
                }
                Value::Map(entries)
            }
            (Assigned::Array(words), _) => {
                let mut items = old.filter(|_| assignment.appends).map(|old| old.items()).unwrap_or_default();
                words.iter().for_each(|word| items.extend(self.fields(word)));
                let is_followed = items.len() < LONGEST_ARRAY
                    && !items.iter().any(|item| item.starts_with('[') && item.contains("]="));
                Value::Array(if is_followed {
                    items
                } else {
                    vec![Text::unknown(at, Why::Limit("a list's length"))]
                })
            }
            (Assigned::Scalar(word), Some(index)) => {
                let (index, item) = (self.string(index), self.string(word));
                self.with_item(old, &index, item)
                    .unwrap_or_else(|| Value::Array(vec![Text::unknown(at, Why::Unsupported)]))
            }
            (Assigned::Scalar(word), None) => {
                let text = self.string(word);
                let earlier = self.state.scalar(&name).filter(|_| assignment.appends);
                let text = self.run.bounded(Text::join(earlier.iter().chain([&text]), ""), || at);
                match old {
                    Some(Value::Array(items)) if items.first().is_some_and(Text::is_gap) => {
                        Value::Array([vec![text], items].concat())
                    }
                    Some(Value::Array(items)) => {
                        Value::Array(std::iter::once(text).chain(items.into_iter().skip(1)).collect())
                    }
                    _ => Value::Scalar(text),
                }
            }
        };
        (name, value)
    }

    fn with_item(&mut self, old: Option<Value>, index: &Text, item: Text) -> Option<Value> {
        if let Some(Value::Map(mut entries)) = old {
            entries.retain(|(key, _)| key != index);
            entries.push((index.clone(), item));
            return Some(Value::Map(entries));
        }
        let mut items = old.map(|old| old.items()).unwrap_or_default();
        let index = usize::try_from(self.calculate(index)?.0).ok().filter(|index| *index <= items.len())?;
        // A gap may stand for several items, so those from it on have no known place.
        items.iter().take(index + 1).all(|item| !item.is_gap()).then_some(())?;
        items.splice(index..items.len().min(index + 1), [item]);
        Some(Value::Array(items))
    }

    fn special(&self, name: &str, at: Span) -> Option<Found> {
        let computed = |text: &str| Found::One(Text::computed(text, at));
        let path = |path: &Option<std::path::PathBuf>| {
            path.as_ref()
                .map_or(Found::One(Text::unknown(at, Why::Input)), |path| computed(&path.to_string_lossy()))
        };
        let arguments = self.state.arguments.as_deref();
        Some(match name {
            "0" => path(&self.main),
            "BASH_SOURCE" => path(&self.script.path),
            "PWD" if self.state.get(name).is_none() => computed(&self.state.folder.to_string_lossy()),
            "HOSTNAME" if self.state.get(name).is_none() => {
                Found::One(self.hostname.clone().filter(|own| !own.contains('.'))?)
            }
            "@" | "*" => arguments.map_or(Found::Unset, |all| Found::Many(all.to_vec(), name == "*")),
            "#" => Found::One(
                arguments.map_or_else(|| Text::computed("0", at).overridable(), |all| count(all, at)),
            ),
            "?" | "$" | "!" | "-" | "RANDOM" => Found::One(Text::unknown(at, Why::Command)),
            _ => item(arguments.unwrap_or_default(), i64::from(name.parse::<u32>().ok()?) - 1),
        })
    }

    fn look_up(&mut self, name: &str, index: Option<&Word>, at: Span) -> Found {
        if let Some(found) = self.special(name, at) {
            return found;
        }
        let index = index.map(|index| self.string(index));
        let Some(value) = self.state.get(name).cloned() else { return Found::Unset };
        match (index, value) {
            (Some(index), value) if ["@", "*"].contains(&index.as_str()) => {
                Found::Many(value.items(), index.as_str() == "*")
            }
            (Some(key), Value::Map(entries)) => {
                let doubt =
                    entries.iter().map(|(own, _)| own).chain([&key]).find(|key| key.known().is_none());
                let found = entries.iter().rfind(|(own, _)| *own == key).map(|(_, value)| value);
                doubt.or(found).cloned().map_or(Found::Unset, Found::One)
            }
            (Some(index), value) => match self.calculate(&index) {
                Some((index, _)) => item(&value.items(), index),
                None => Found::One(Text::unknown(at, Why::Unsupported)),
            },
            (None, value) => item(&value.items(), 0),
        }
    }

    pub(super) fn parameter(&mut self, parameter: &Parameter, at: Span, is_quoted: bool) -> Vec<Segment> {
        let name = self.script.text[parameter.name.clone()].to_owned();
        let found = self.look_up(&name, parameter.index.as_ref(), at);
        let found = match &parameter.operation {
            Operation::IfUnset { sign, has_colon, word } => {
                match self.if_unset(&name, found, *sign, *has_colon, word, at) {
                    Ok(found) => found,
                    Err(segments) => return segments,
                }
            }
            Operation::Indirect if parameter.index.is_some() => match self.state.get(&name) {
                Some(Value::Map(entries)) => {
                    Found::Many(entries.iter().map(|(key, _)| key.clone()).collect(), false)
                }
                Some(value) => Found::Many(
                    value
                        .items()
                        .iter()
                        .zip(0..)
                        .map(|(item, index)| {
                            if item.is_gap() { item.clone() } else { Text::computed(&index.to_string(), at) }
                        })
                        .collect(),
                    false,
                ),
                None => Found::Unset,
            },
            operation => self
                .operate(found, operation, ["@", "*"].contains(&name.as_str()), at)
                .unwrap_or_else(|| Found::One(Text::unknown(at, Why::Unsupported))),
        };
        let segment = |text: Text| Segment::substituted(text.used_at(at), is_quoted);
        match found {
            Found::Unset => vec![segment(Text::unknown(at, Why::Input))],
            Found::One(text) => vec![segment(text)],
            Found::Many(items, true) if is_quoted => {
                vec![segment(Text::join(&items, self.separators().get(..1).unwrap_or_default()))]
            }
            Found::Many(items, _) => {
                itertools::intersperse(items.into_iter().map(segment), Segment::Break).collect()
            }
        }
    }

    /// `Err` with the segments of the word, where that is taken.
    fn if_unset(
        &mut self,
        name: &str,
        found: Found,
        sign: char,
        has_colon: bool,
        word: &Word,
        at: Span,
    ) -> Result<Found, Vec<Segment>> {
        let value = match &found {
            Found::Unset => None,
            Found::One(text) => Some(text.clone()),
            Found::Many(items, _) => Some(Text::join(items, " ")).filter(|_| !items.is_empty()),
        };
        // What the caller might give is taken not to be given.
        let is_input = |text: &Text| text.is_gap() && text.gaps().all(|(_, why)| why == Why::Input);
        let is_unset = value.as_ref().is_none_or(|text| has_colon && (is_input(text) || text.is_empty()));
        if sign == '?'
            || (sign != '+' && !is_unset)
            || (!is_unset && value.as_ref().is_some_and(Text::is_gap))
        {
            return Ok(found);
        }
        if sign == '+' && is_unset {
            return Ok(Found::One(Text::computed("", at).overridable()));
        }
        if sign == '=' {
            let default = self.string(word).overridable();
            self.state.set(name, default.clone());
            return Ok(Found::One(default));
        }
        let as_default = |text: Text| if sign == '-' { text.overridable() } else { text };
        let segment = |segment| match segment {
            Segment::Bare(text) | Segment::Loose(text) => Segment::Loose(as_default(text)),
            Segment::Quoted(text) => Segment::Quoted(as_default(text)),
            Segment::Break => Segment::Break,
        };
        match self.segments(word) {
            segments if segments.is_empty() => Ok(Found::One(as_default(Text::computed("", at)))),
            segments => Err(segments.into_iter().map(segment).collect()),
        }
    }

    fn operate(
        &mut self,
        found: Found,
        operation: &Operation,
        is_arguments: bool,
        at: Span,
    ) -> Option<Found> {
        Some(match (found, operation) {
            (found @ Found::Unset, _) | (found, Operation::Value) => found,
            (Found::Many(items, _), Operation::Length) => Found::One(count(&items, at)),
            (Found::One(name), Operation::Indirect) => self.look_up(name.known()?, None, at),
            (Found::Many(items, joins), Operation::Substring { offset, length }) => {
                items.iter().all(|item| !item.is_gap()).then_some(())?;
                // Arguments count from 1, and an array's items from 0.
                let skipped = i64::from(is_arguments);
                Found::Many(
                    items[self.stretch(offset, length.as_ref(), items.len(), skipped)?].to_vec(),
                    joins,
                )
            }
            (Found::Many(items, joins), _) => Found::Many(
                items.iter().map(|item| self.transform(item, operation)).collect::<Option<_>>()?,
                joins,
            ),
            (Found::One(text), _) => Found::One(self.transform(&text, operation)?),
        })
    }

    fn stretch(
        &mut self,
        offset: &Word,
        length: Option<&Word>,
        size: usize,
        skipped: i64,
    ) -> Option<std::ops::Range<usize>> {
        let mut number = |word: &Word| {
            let expression = self.string(word);
            usize::try_from(self.calculate(&expression)?.0).ok()
        };
        let start = number(offset)?.checked_sub(skipped as usize)?.min(size);
        Some(
            start..length.map_or(Some(size), |length| Some(start.saturating_add(number(length)?)))?.min(size),
        )
    }

    fn transform(&mut self, text: &Text, operation: &Operation) -> Option<Text> {
        if let Operation::Replace { is_global, pattern, replacement } = operation {
            return self.replaced(text, *is_global, pattern, replacement);
        }
        if text.known().is_none() {
            return Some(text.derive(""));
        }
        Some(match operation {
            Operation::Length => text.derive(&text.chars().count().to_string()),
            Operation::Case { is_upper } => {
                text.derive(&if *is_upper { text.to_uppercase() } else { text.to_lowercase() })
            }
            Operation::Substring { offset, length } if text.is_ascii() => {
                text.slice(self.stretch(offset, length.as_ref(), text.len(), 0)?)
            }
            Operation::Trim { is_suffix, is_longest, pattern } if text.len() <= LONGEST_MATCHED => {
                let pattern = self.pattern(pattern);
                let mut cuts = boundaries(text);
                if is_suffix != is_longest {
                    cuts.reverse();
                }
                for cut in cuts {
                    let (trimmed, kept) =
                        if *is_suffix { (cut..text.len(), 0..cut) } else { (0..cut, cut..text.len()) };
                    if pattern.matches(&text[trimmed])? {
                        return Some(text.slice(kept));
                    }
                }
                text.clone()
            }
            _ => return None,
        })
    }

    fn replaced(&mut self, text: &Text, is_global: bool, pattern: &Word, replacement: &Word) -> Option<Text> {
        let (literal, pattern, replacement) =
            (self.string(pattern), self.pattern(pattern), self.string(replacement));
        (!replacement.contains('&')).then_some(())?;
        let found = match pattern.matches(&literal) {
            _ if pattern.is_empty() => Vec::new(),
            Some(true) if !literal.contains(['*', '?', '[']) => text
                .match_indices(literal.as_str())
                .map(|(at, _)| at..at + literal.len())
                .take(LONGEST_ARRAY)
                .collect(),
            _ => longest_matches(Some(text).filter(|text| text.len() <= LONGEST_MATCHED / 4)?, &pattern)?,
        };
        (found.len().saturating_mul(replacement.weight()) <= crate::limits::VALUE_BYTES).then_some(())?;
        let found = found.into_iter().take(if is_global { usize::MAX } else { 1 });
        Some(text.spliced(found.map(|range| (range, replacement.clone()))))
    }
}

fn boundaries(text: &str) -> Vec<usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).collect()
}

fn longest_matches(text: &str, pattern: &Pattern) -> Option<Vec<std::ops::Range<usize>>> {
    let (cuts, mut found) = (boundaries(text), Vec::<std::ops::Range<usize>>::new());
    for start in &cuts {
        for end in cuts.iter().rev().take_while(|end| *end > start) {
            if found.last().is_none_or(|last| last.end <= *start) && pattern.matches(&text[*start..*end])? {
                found.push(*start..*end);
            }
        }
    }
    Some(found)
}

/// An item's place is unknown if a gap, which may stand for several, comes before it.
fn item(items: &[Text], index: i64) -> Found {
    if index < 0
        && let Some(gap) = items.iter().rev().take(index.unsigned_abs() as usize).find(|item| item.is_gap())
    {
        return Found::One(gap.clone());
    }
    let index = if index < 0 { items.len() as i64 + index } else { index };
    let Ok(index) = usize::try_from(index) else { return Found::Unset };
    let is_open = |item: &&Text| {
        item.gaps().any(|(_, why)| {
            why == Why::Branch || item.is_gap() && (index >= items.len() || why == Why::Unsupported)
        })
    };
    items.iter().take(index).find(is_open).or(items.get(index)).cloned().map_or(Found::Unset, Found::One)
}

fn count(items: &[Text], at: Span) -> Text {
    items
        .iter()
        .find(|item| item.is_gap())
        .cloned()
        .unwrap_or_else(|| Text::computed(&items.len().to_string(), at))
}
