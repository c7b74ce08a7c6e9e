//! A rule as `explain` and the reference show it.

use std::fmt::Write;

use super::{Check, Evidence, Rule};
use crate::catalogue::{self, WhenHealthy};

impl Rule {
    fn causes_and_lines(&self) -> String {
        let mut text = String::new();
        if let Check::Symptom(differential) = &self.check {
            text += "\nThe cause may be that:\n\n";
            differential.causes.iter().for_each(|cause| _ = writeln!(text, "- {}", cause.what));
        }
        let own = catalogue::all().filter(|signature| signature.rule() == Some(self.name));
        for (index, signature) in own.enumerate() {
            text += if index == 0 { "\nLog lines:\n\n" } else { "" };
            let lines =
                signature.patterns.iter().map(|pattern| format!("`` {} ``", catalogue::shown(pattern)));
            let remark = match signature.when_healthy {
                WhenHealthy::AtStart => "; a healthy start prints it too",
                WhenHealthy::Often { .. } => "; it counts only beside a failure that it would explain",
                WhenHealthy::Never | WhenHealthy::Always => "",
            };
            let _ = writeln!(text, "- {} ({}{remark})", itertools::join(lines, " or "), signature.source);
        }
        text
    }

    /// The rule's page, in Markdown.
    pub fn page(&self) -> String {
        let Self { name, severity, summary, symptom, explanation, example, .. } = self;
        let evidence = match self.evidence {
            Evidence::Lab(experiment) => {
                format!("Reproduced in the lab, with real programs: `scripts/lab {experiment}`.")
            }
            Evidence::Read(source) => {
                format!("Read from upstream source, not reproduced in the lab: {source}.")
            }
            Evidence::OwnFormat => {
                "This rule is about kubeplumb's own reading of files, so there is no failure to reproduce."
                    .to_owned()
            }
        };
        let mut page = format!(
            "## {name}\n\n{summary} At most: {severity}.\n\n{explanation}\n\nSymptom: {symptom}\n\n{evidence}\n"
        );
        page += &self.causes_and_lines();
        let mut show = |verdict: &str, name: &str, text: &str| {
            let _ = write!(page, "\n{verdict} `{name}`:\n\n```\n{text}```\n");
        };
        let (changed, context): (Vec<_>, Vec<_>) =
            example.files.iter().partition(|file| file.text().contains(example.wrong));
        context.iter().for_each(|file| show("Given", file.name, &file.text()));
        changed.iter().for_each(|file| show("Wrong,", file.name, &file.text()));
        changed
            .iter()
            .for_each(|file| show("Right,", file.name, &file.text().replace(example.wrong, example.right)));
        page
    }
}
