//! `kubeplumb explain`

use anyhow::{Result, anyhow};

use super::{Verdict, output};
use crate::rules;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubeplumb explain cidr/pod-service-overlap")]
pub struct Arguments {
    /// A rule's name, as reports show it
    rule: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let Some(name) = arguments.rule else {
        let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
        return output::finish(
            &rules::all()
                .map(|rule| format!("{:width$}  {:7}  {}\n", rule.name, rule.severity, rule.summary))
                .collect::<String>(),
        );
    };
    output::finish(&rules::find(&name).map_err(|reason| anyhow!(reason))?.page())
}
