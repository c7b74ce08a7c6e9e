//! How a file would change.

use diffy::{DiffOptions, PatchFormatter};

/// A unified diff.
pub fn patch(name: &str, old: &str, new: &str) -> String {
    let mut options = DiffOptions::new();
    let patch = options.set_original_filename(name.to_owned()).set_modified_filename(name.to_owned());
    PatchFormatter::new().suppress_blank_empty(false).fmt_patch(&patch.create_patch(old, new)).to_string()
}
