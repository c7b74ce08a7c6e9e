//! `kubeplumb collect`

use anyhow::Result;

use super::{Verdict, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb collect | ssh node-1 sudo sh > node-1.txt
  kubeplumb lint node-1.txt node-2.txt

  kubeplumb collect --os windows > collect.ps1
  powershell -ExecutionPolicy Bypass -File collect.ps1 > win-1.txt

The script prints no key, and blanks out tokens and passwords. Names and addresses stay.")]
pub struct Arguments {
    /// The node's operating system
    #[arg(long, value_enum, default_value_t = System::Linux)]
    os: System,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum System {
    Linux,
    Windows,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    output::finish(match arguments.os {
        System::Linux => include_str!("../../templates/collect/linux.sh"),
        System::Windows => include_str!("../../templates/collect/windows.ps1"),
    })
}
