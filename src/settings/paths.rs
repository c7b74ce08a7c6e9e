//! Sets of files, written as `.gitignore` writes them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use aho_corasick::AhoCorasick;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use itertools::Itertools;

use crate::source;

#[derive(Clone)]
pub struct Paths {
    folder: PathBuf,
    /// Without any, every file below the folder belongs.
    patterns: Option<Gitignore>,
    /// The path of every file that belongs holds one of these.
    needles: Vec<String>,
}

impl Paths {
    pub fn below(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), patterns: None, needles: vec![String::new()] }
    }

    pub fn matching<'a>(folder: &Path, patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let (mut builder, mut needles) = (GitignoreBuilder::new("."), Vec::new());
        for pattern in patterns {
            // People write `./old` as they would in a shell, where git would match nothing.
            let pattern =
                pattern.strip_prefix("./").map_or_else(|| pattern.to_owned(), |rest| format!("/{rest}"));
            builder.add_line(None, &pattern).map_err(|error| error.to_string())?;
            needles.extend((!pattern.starts_with('!')).then(|| longest_literal(&pattern).to_owned()));
        }
        let patterns = builder.build().map_err(|error| error.to_string())?;
        Ok(Self { patterns: Some(patterns), needles, ..Self::below(folder) })
    }

    pub fn hold(&self, path: &Path) -> bool {
        !self.needles.is_empty()
            && source::absolute(path).strip_prefix(&self.folder).is_ok_and(|relative| {
                self.patterns
                    .as_ref()
                    .is_none_or(|patterns| patterns.matched_path_or_any_parents(relative, false).is_ignore())
            })
    }
}

fn longest_literal(pattern: &str) -> &str {
    let plain = pattern.split(['[', '{', '\\']).next().unwrap_or_default();
    let runs = plain.split(['*', '?']).map(|run| run.trim().trim_matches('/'));
    runs.max_by_key(|run| run.len()).unwrap_or_default()
}

/// Finds the sets that hold a path, without trying each of many.
pub struct PathIndex<'a> {
    sets: Vec<&'a Paths>,
    needles: AhoCorasick,
    /// The set of each needle.
    owners: Vec<usize>,
}

impl<'a> PathIndex<'a> {
    pub fn new(sets: Vec<&'a Paths>) -> Self {
        let each = sets.iter().enumerate().flat_map(|(at, set)| set.needles.iter().map(move |own| (at, own)));
        let (owners, needles): (Vec<usize>, Vec<&String>) = each.unzip();
        Self { needles: AhoCorasick::new(needles).expect("the settings' size is limited"), sets, owners }
    }

    /// The positions of those sets.
    pub fn holding(&self, path: &Path) -> Vec<usize> {
        let text = source::absolute(path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let found = self.needles.find_overlapping_iter(&text).map(|found| self.owners[found.pattern()]);
        found.unique().filter(|at| self.sets[*at].hold(path)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_trying_each_set_finds() {
        let patterns = [
            "a/",
            "./a/b",
            "**/b/**",
            "*",
            "*.y?ml",
            "[ab]/c.yaml",
            "{a,b}/c.*",
            "a/**/c.yaml ",
            "\\c.yaml",
            "!a",
            "ab",
        ];
        let folder = source::absolute(Path::new(""));
        let pairs = patterns.iter().cartesian_product(patterns);
        let sets = pairs.map(|(one, other)| Paths::matching(&folder, [*one, other]).unwrap()).collect_vec();
        let index = PathIndex::new(sets.iter().collect());
        for path in ["a/c.yaml", "a/b/c.yaml", "b/c.yml", "ab/x", "c.yaml", "x/a/y"].map(Path::new) {
            let tried = sets.iter().positions(|set| set.hold(path)).collect_vec();
            assert_eq!(index.holding(path).into_iter().sorted().collect_vec(), tried, "{path:?}");
        }
    }
}
