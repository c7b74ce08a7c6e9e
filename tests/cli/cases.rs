//! The snapshots of `tests/cases`, which `tests/reports/cases.rs` compares.

use crate::support::{entries, project};

#[test]
fn no_snapshot_outlives_its_case() {
    let snapshots = entries("tests/cli/snapshots");
    let names = snapshots.iter().filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".snap"));
    // Any other test's snapshot is named `module__test`.
    for name in names.filter(|name| !name.contains("__")) {
        assert!(project("tests/cases").join(name).is_dir(), "{name} has a snapshot and no case");
    }
}
