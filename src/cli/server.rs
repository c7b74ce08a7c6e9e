//! `kubeplumb server`

use anyhow::Result;

use super::Verdict;
use crate::server::{self, Ending};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubeplumb server    The command to give your editor's LSP client")]
pub struct Arguments {
    /// Some clients always pass this
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn run(_: Arguments) -> Result<Verdict> {
    Ok(match server::serve()? {
        Ending::AfterShutdown => Verdict::Passed,
        Ending::Abrupt => Verdict::Failed,
    })
}
