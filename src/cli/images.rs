//! `kubeplumb images`

use anyhow::Result;

use super::spec_file::SpecFile;
use super::{Verdict, output};
use crate::plan::Image;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  kubeplumb images | while read -r from to; do crane copy \"$from\" \"$to\"; done

What the list lacks, or may have wrong, is said on standard error.")]
pub struct Arguments {
    #[command(flatten)]
    spec: SpecFile,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    arguments.spec.with_sound_plan(|plan, _| {
        let images = plan.images();
        images.doubts.iter().for_each(|doubt| output::tell(&format!("note: {doubt}")));
        output::finish(&images.known.iter().map(line).collect::<String>())
    })
}

/// A pass-through may put any text in a name, and the output is read word by word.
fn line(image: &Image) -> String {
    let word = |name: &str| name.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    match image.reference == image.upstream {
        true => format!("{}\n", word(&image.upstream)),
        false => format!("{} {}\n", word(&image.upstream), word(&image.reference)),
    }
}
