//! Templates that nothing here fills in. Each expression becomes a gap, and the rest keeps its structure.

use std::ops::Range;

use crate::source::{Sources, Text, Why};
use crate::syntax::range_of;
use crate::syntax::template::{self, Dollars, Role, Tag};
use crate::syntax::yaml::{self, Yaml};
use crate::values::is_placeholder;

/// Each try parses the text again.
const MOST_BLOCKS_DROPPED: usize = 8;

pub struct Outline {
    pub text: Text,
    /// Whether it has loops, conditions or elisions, whose lines are all kept.
    pub has_branches: bool,
}

fn gap(text: &Text, range: Range<usize>) -> (Range<usize>, Text) {
    (range.clone(), Text::unknown(text.slice(range).place(), Why::Template))
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_blank = |c: char| c == ' ' || c == '\t' || c == '\r';
    let (before, after) =
        (text[..range.start].trim_end_matches(is_blank), text[range.end..].trim_start_matches(is_blank));
    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
}

/// One value, with a gap for each expression.
pub fn blanked(text: &Text) -> Text {
    text.spliced(template::tags(text, Dollars::AreExpressions).into_iter().map(|tag| gap(text, tag.range)))
}

/// `dropped` are blocks that become one gap.
fn outline_without(text: &Text, tags: &[Tag], dropped: &[Range<usize>]) -> Outline {
    let is_kept = |range: &Range<usize>| !dropped.iter().any(|block| block.contains(&range.start));
    let elisions = template::elisions(text);
    let has_branches = !elisions.is_empty() || tags.iter().any(|tag| tag.role != Role::Expression);
    let replacement = |tag: &Tag| match tag.role {
        // A statement inside a line chooses between values, so the value is unknown.
        Role::Opening | Role::Closing | Role::Silent if stands_alone(text, &tag.range) => {
            (tag.range.clone(), Text::glue(""))
        }
        _ => gap(text, tag.range.clone()),
    };
    let mut replacements: Vec<_> = tags.iter().filter(|tag| is_kept(&tag.range)).map(replacement).collect();
    replacements.extend(
        elisions.into_iter().filter(is_kept).chain(dropped.iter().cloned()).map(|range| gap(text, range)),
    );
    replacements.sort_by_key(|(range, _)| range.start);
    replacements.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    Outline { text: text.spliced(replacements), has_branches }
}

pub fn outline(text: &Text, dollars: Dollars) -> Outline {
    outline_without(text, &template::tags(text, dollars), &[])
}

/// Each loop and condition, from its opening through its closing.
fn blocks(tags: &[Tag]) -> Vec<Range<usize>> {
    let (mut open, mut blocks) = (Vec::new(), Vec::new());
    for tag in tags {
        match tag.role {
            Role::Opening => open.push(tag.range.start),
            Role::Closing => blocks.extend(open.pop().map(|start| start..tag.range.end)),
            _ => {}
        }
    }
    blocks
}

/// Parses YAML that may be a template. A block whose lines do not fit among the others becomes a gap.
pub fn parse_yaml_with(sources: &Sources, text: &Text, dollars: Dollars) -> Yaml {
    let tags = template::tags(text, dollars);
    let (blocks, mut dropped) = (blocks(&tags), Vec::new());
    // A word on a line of its own, for `sed` to replace by lines, is known by the fault that it causes.
    let is_bare_word = |line: &&str| {
        line.len() < 60 && line.len() > 3 && !line.contains([' ', ':', '#', '"']) && is_placeholder(line)
    };
    let bare_words = || text.lines().map(str::trim).filter(is_bare_word).map(|word| range_of(text, word));
    if bare_words().next().is_some() && yaml::first_fault(&outline_without(text, &tags, &[]).text).is_some() {
        dropped.extend(bare_words());
    }
    loop {
        let outline = outline_without(text, &tags, &dropped);
        let may_drop = !blocks.is_empty() && dropped.len() < MOST_BLOCKS_DROPPED;
        let fault = may_drop.then(|| yaml::first_fault(&outline.text)).flatten();
        let culprit = fault.and_then(|fault| {
            let at = outline.text.slice(fault..fault).place();
            let starts_before = |block: &&Range<usize>| {
                let start = text.slice(block.start..block.start).place();
                start.file != at.file || start.start <= at.start
            };
            let is_new =
                |block: &&Range<usize>| !dropped.iter().any(|old: &Range<usize>| old.contains(&block.start));
            blocks.iter().filter(starts_before).filter(is_new).max_by_key(|block| block.start).cloned()
        });
        match culprit {
            Some(block) => {
                dropped.retain(|old| !block.contains(&old.start));
                dropped.push(block);
            }
            None => {
                let yaml = Yaml::parse(sources, &outline.text, outline.has_branches);
                if yaml.is_whole() || tags.is_empty() || yaml::first_fault(text).is_some() {
                    return yaml;
                }
                // It is sound as it stands, so what only looked like a tag has swallowed a quote or a bracket.
                let is_harmless = |tag: &Tag| !text[tag.range.clone()].contains(['"', '\'', '\n', '\\']);
                let tags: Vec<Tag> = tags.into_iter().filter(is_harmless).collect();
                return Yaml::parse(sources, &outline_without(text, &tags, &[]).text, outline.has_branches);
            }
        }
    }
}

pub fn parse_yaml(sources: &Sources, text: &Text) -> Yaml {
    parse_yaml_with(sources, text, Dollars::AreExpressions)
}
