//! The folders of `tests/projects`: repositories whose values pass through variables, templates and edits.

use std::path::Path;

use itertools::Itertools;
use libtest_mimic::Trial;

use crate::support::{Scratch, entries};

pub fn trials() -> impl Iterator<Item = Trial> {
    entries("tests/projects").into_iter().filter(|project| project.is_dir()).map(|project| {
        Trial::test(format!("projects::{}", project.file_name().unwrap().display()), move || {
            broken_side_draws_its_finding_and_fixed_side_is_quiet(&project);
            Ok(())
        })
    })
}

fn broken_side_draws_its_finding_and_fixed_side_is_quiet(project: &Path) {
    let scratch = Scratch::copy_of(project);
    assert_eq!(scratch.verdicts("fixed"), [""; 0]);
    assert!(scratch.report("fixed")["files"][0].is_object(), "no file of the fixed side is read");
    if project.join("broken").is_dir() {
        let case = scratch.read("case.toml");
        let wanted = case.lines().find_map(|line| line.strip_prefix("draws = ")).unwrap().trim_matches('"');
        assert_eq!(scratch.verdicts("broken").iter().unique().join(", "), wanted);
    }
}
