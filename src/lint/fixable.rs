//! Which fixes may be made. A fix changes one meaning, and never edits evidence.

use std::collections::{HashMap, HashSet};

use super::{Cluster, Project, Reading};
use crate::finding::{Finding, Fix};
use crate::source::{FileId, Span};

/// The same fixes in the files that the user keeps, if every one of them is safe there.
pub fn in_real_files(project: &Project, readings: &[&Reading], fixes: &[Fix]) -> Option<Vec<Fix>> {
    let sources = &project.workspace.sources;
    // A key that a spec gains would hide the base's list of that name.
    let has_base = readings.iter().any(|reading| reading.is_spec() && reading.texts.len() > 1);
    if has_base && fixes.iter().any(|fix| matches!(fix, Fix::Put { .. } | Fix::Append { .. })) {
        return None;
    }
    let real = |fix: &Fix| {
        let span = fix.span();
        let owners = || readings.iter().filter(|reading| reading.texts.contains(&span.file));
        let place = match fix {
            Fix::Arguments { .. } => {
                let (last, variable) = sources.spelling(Span { start: span.end.checked_sub(1)?, ..span })?;
                variable.is_none().then_some(last)?
            }
            Fix::Replace { .. } => {
                let (place, variable) = sources.spelling(span)?;
                let holds = |aliased: &Span| {
                    let aliased = sources.trace(*aliased).place;
                    aliased.file == place.file && aliased.start <= place.start && place.end <= aliased.end
                };
                let is_aliased = owners().flat_map(|reading| &reading.aliased).any(holds);
                (!is_aliased && variable.is_none_or(|used_at| is_only_use(project, place, used_at)))
                    .then_some(place)?
            }
            Fix::Put { .. } | Fix::Append { .. } => {
                let (_, variable) = sources.spelling(Span { end: span.start + 1, ..span })?;
                variable.is_none().then(|| sources.trace(span).place)?
            }
        };
        let first = project.setups.partition_point(|setup| setup.entry.id < place.file);
        let is_record =
            project.setups.get(first).is_some_and(|own| own.entry.id == place.file && own.is_evidence);
        (!is_record).then(|| fix.clone().at(place))
    };
    fixes.iter().map(real).collect()
}

/// Whether a variable's name stands nowhere but in its definition and in this use, both in one file.
fn is_only_use(project: &Project, definition: Span, used_at: Span) -> bool {
    project.workspace.note_reading_all();
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let written = project.workspace.sources.text(used_at);
    let name = written.trim_matches(|c| !is_part(c));
    let mentions = project.files.iter().flat_map(|file| file.source.text.split(|c| !is_part(c)));
    written.starts_with('$')
        && definition.file == used_at.file
        && mentions.filter(|word| word.eq_ignore_ascii_case(name)).count() == 2
}

/// A file that several clusters use is edited only where all of them ask for the same.
pub fn drop_contested(clusters: &[Cluster], findings: &mut [&mut Vec<Finding>]) {
    let fixed: HashSet<FileId> = findings
        .iter()
        .flat_map(|own| own.iter())
        .flat_map(|finding| &finding.fixes)
        .map(|fix| fix.span().file)
        .collect();
    let mut users: HashMap<FileId, Vec<usize>> = HashMap::new();
    for (index, cluster) in clusters.iter().enumerate().filter(|_| !fixed.is_empty()) {
        cluster.files().intersection(&fixed).for_each(|file| users.entry(*file).or_default().push(index));
    }
    let wanted: Vec<Vec<Fix>> =
        findings.iter().map(|own| own.iter().flat_map(|finding| finding.fixes.clone()).collect()).collect();
    let is_agreed = |fix: &Fix| {
        users
            .get(&fix.span().file)
            .is_none_or(|users| users.len() == 1 || users.iter().all(|user| wanted[*user].contains(fix)))
    };
    for finding in findings
        .iter_mut()
        .flat_map(|own| own.iter_mut())
        .filter(|finding| !finding.fixes.iter().all(is_agreed))
    {
        finding.fixes.clear();
    }
}
