//! The files of a rendered folder that this release writes otherwise than the one that made the folder.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::{Change, Impact};
use crate::model::Model;
use crate::plan::Plan;
use crate::render::{self, Lock};
use crate::values::count;

const EFFECT: &str = "Another release of kubeplumb rendered this folder, and no steps are given for what that alone \
changes. `kubeplumb render --check` shows the lines, and the changelog says what a running cluster needs.";

/// Where the lock holds the spec, other changes account for the files that differ.
pub fn outdated_files(
    folder: &Path,
    plan: &Plan,
    model: &Model,
    others: &[Change],
) -> Result<Option<Change>> {
    let is_news =
        |lock: &Lock| others.is_empty() || (lock.spec.is_none() && !others.iter().any(Change::is_blocking));
    let Some(old) = Lock::of(folder).filter(is_news) else { return Ok(None) };
    let new = Lock::new(plan, &render::files(plan, model)?);
    let general = |path: &String| match render::split_node_path(path) {
        Some((_, name)) => format!("nodes/*/{name}"),
        None => path.clone(),
    };
    let paths = old.files.keys().chain(new.files.keys()).unique();
    let (altered, added): (Vec<_>, Vec<_>) = paths
        .filter(|path| old.files.get(*path) != new.files.get(*path))
        .partition(|path| old.files.contains_key(*path));
    let parts = [("alter", &altered), ("add", &added)].into_iter().filter(|(_, paths)| !paths.is_empty());
    let what = parts.map(|(verb, paths)| format!("{verb} {}", count(paths.len(), "file"))).join(" and ");
    Ok((!what.is_empty()).then(|| Change {
        files: altered.into_iter().chain(added).map(general).unique().collect(),
        ..Change::new("render", Impact::None, format!("a new render would {what}"), EFFECT)
    }))
}
