//! The folders of `tests/cases`: mistakes rebuilt from public reports. Each case's reports are a snapshot.

use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{Scratch, entries};

pub fn trials() -> impl Iterator<Item = Trial> {
    entries("tests/cases").into_iter().filter(|case| case.is_dir()).map(|case| {
        let name = case.file_name().unwrap().to_str().unwrap().to_owned();
        Trial::test(format!("cases::{name}"), move || {
            broken_side_is_caught_and_fixed_side_passes(&name, &case);
            Ok(())
        })
    })
}

fn broken_side_is_caught_and_fixed_side_passes(name: &str, case: &Path) {
    let scratch = Scratch::copy_of(case);
    let on_fixed = scratch.verdicts("fixed");
    let mut snapshot = format!("== fixed\n{}", scratch.run("lint fixed").exits(0).out);
    if case.join("broken").is_dir() {
        assert!(
            scratch.verdicts("broken").iter().any(|verdict| !on_fixed.contains(verdict)),
            "{name} is missed"
        );
        snapshot = format!("== broken\n{}\n{snapshot}", scratch.run("lint broken").out);
    } else {
        assert_eq!(on_fixed, [""; 0], "{name} must stay quiet");
    }
    insta::with_settings!({
        omit_expression => true,
        prepend_module_to_snapshot => false,
        snapshot_path => "../cli/snapshots",
    }, {
        insta::assert_snapshot!(name, snapshot);
    });
}
