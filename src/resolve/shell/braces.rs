//! Brace expansion: `a{b,c}` and `{1..3}`.

use itertools::Itertools;

use super::expand::{MOST_FIELDS, Segment};
use crate::source::Text;

/// The bytes that may be copied for one word.
const MOST_COPIED: usize = 4 << 20;

/// The words that one word stands for. `None` if they are too many.
pub fn expand(word: Vec<Segment>) -> Option<Vec<Vec<Segment>>> {
    if !word.iter().any(|segment| matches!(segment, Segment::Bare(text) if text.contains('{'))) {
        return Some(vec![word]);
    }
    let mut waiting = vec![word.into_iter().flat_map(with_signs_apart).collect_vec()];
    let (mut words, mut copied) = (Vec::new(), 0);
    while let Some(word) = waiting.pop() {
        let Some(Group { open, close, items }) = first_group(&word) else {
            words.push(word);
            continue;
        };
        copied += items.len() * word.iter().map(Segment::weight).sum::<usize>();
        if copied > MOST_COPIED || words.len() + waiting.len() + items.len() > MOST_FIELDS {
            return None;
        }
        waiting.extend(items.iter().rev().map(|item| [&word[..open], item, &word[close + 1..]].concat()));
    }
    Some(words)
}

struct Group {
    open: usize,
    close: usize,
    items: Vec<Vec<Segment>>,
}

/// Makes each bare brace and comma a segment of its own.
fn with_signs_apart(segment: Segment) -> Vec<Segment> {
    let Segment::Bare(text) = &segment else { return vec![segment] };
    let signs = text.match_indices(['{', ',', '}']).flat_map(|(at, _)| [at, at + 1]);
    let cuts = std::iter::once(0).chain(signs).chain([text.len()]).dedup();
    cuts.tuple_windows().map(|(start, end)| Segment::Bare(text.slice(start..end))).collect()
}

/// The leftmost pair of braces that holds a list or a sequence.
fn first_group(word: &[Segment]) -> Option<Group> {
    // For each open brace, its place and those of its commas.
    let (mut unclosed, mut closed) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (index, segment) in word.iter().enumerate() {
        let Segment::Bare(text) = segment else { continue };
        match text.as_str() {
            "{" => unclosed.push(vec![index]),
            "," if let Some(signs) = unclosed.last_mut() => signs.push(index),
            "}" if let Some(signs) = unclosed.pop() => closed.push([signs, vec![index]].concat()),
            _ => {}
        }
    }
    closed.into_iter().sorted().find_map(|signs| {
        let (open, close) = (signs[0], *signs.last()?);
        let items = match &word[open + 1..close] {
            _ if signs.len() > 2 => signs
                .iter()
                .tuple_windows()
                .map(|(before, after)| word[before + 1..*after].to_vec())
                .collect(),
            [Segment::Bare(text)] => sequence(text)?.map(|item| vec![Segment::Quoted(item)]).collect(),
            _ => return None,
        };
        Some(Group { open, close, items })
    })
}

/// `1..3`, `08..10`, `9..1..2` or `a..c`.
fn sequence(text: &Text) -> Option<impl Iterator<Item = Text>> {
    let (ends, step) = match text.split("..").collect_vec()[..] {
        [first, last] => ([first, last], 1),
        [first, last, step] => ([first, last], step.parse::<i32>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let letter = |end: &str| end.bytes().exactly_one().ok().filter(u8::is_ascii_alphabetic).map(i32::from);
    let letters = letter(ends[0]).zip(letter(ends[1]));
    let (first, last) = letters.or_else(|| ends[0].parse().ok().zip(ends[1].parse().ok()))?;
    let is_padded = ends.iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded { ends[0].len().max(ends[1].len()).min(64) } else { 0 };
    let distances = (0..=first.abs_diff(last)).step_by(step as usize).take(MOST_FIELDS + 1).map(i64::from);
    let numbers =
        distances.map(move |distance| i64::from(first) + if first <= last { distance } else { -distance });
    Some(numbers.map(move |number| match letters {
        Some(_) => text.derive(&char::from(number as u8).to_string()),
        None => text.derive(&format!("{number:0width$}")),
    }))
}
