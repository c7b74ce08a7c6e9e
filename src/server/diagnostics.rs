//! Findings as diagnostics, and their fixes as code actions.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::documents::Documents;
use super::protocol::{CodeAction, Diagnostic, Range, Related, TextEdit, WorkspaceEdit};
use crate::finding::{Finding, Severity};
use crate::fix;
use crate::lint::Outcome;
use crate::report::one_line;

pub const QUICK_FIX: &str = "quickfix";

/// One for each file that the finding marks, since the user may be typing in any of them.
pub fn of(finding: &Finding, outcome: &Outcome, documents: &Documents) -> Vec<(PathBuf, Diagnostic)> {
    let labels =
        finding.labels.iter().map(|label| (documents.locate(outcome, label.span), label)).collect_vec();
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    let lines = [Some(finding.message.as_str()), help.as_deref(), finding.symptom];
    let message = lines.into_iter().flatten().map(one_line).join("\n");
    let firsts = labels.iter().unique_by(|(_, label)| label.span.file);
    let diagnostics = firsts.map(|((path, here), own)| {
        let others = labels.iter().filter(|(_, label)| label.span != own.span);
        let related = others.map(|((_, location), label)| Related {
            location: location.clone(),
            message: one_line(&label.message),
        });
        let diagnostic = Diagnostic {
            range: here.range,
            severity: match finding.severity {
                Severity::Error => 1,
                Severity::Warning => 2,
                Severity::Note => 3,
            },
            code: finding.rule,
            source: env!("CARGO_PKG_NAME"),
            message: message.clone(),
            related_information: related.collect(),
        };
        (path.clone(), diagnostic)
    });
    diagnostics.collect()
}

/// The fixes of the findings that mark these lines.
pub fn actions(outcome: &Outcome, documents: &Documents, path: &Path, range: Range) -> Vec<CodeAction> {
    let workspace = &outcome.project.workspace;
    let action = |finding: &Finding| {
        let places = finding.labels.iter().map(|label| documents.locate(outcome, label.span));
        { places }.find(|(own, location)| own == path && location.range.shares_a_line(range))?;
        let mut edit = WorkspaceEdit::default();
        for own in fix::edits(finding, outcome)? {
            let (file, location) = documents.locate(outcome, own.span);
            // The edit would land in the wrong place in a file that something else has written.
            (documents.texts.contains_key(&file) || !workspace.is_stale(own.span.file)).then_some(())?;
            edit.changes
                .entry(location.uri)
                .or_default()
                .push(TextEdit { range: location.range, new_text: own.text });
        }
        let shown = of(finding, outcome, documents).into_iter().filter(|(own, _)| own == path);
        Some(CodeAction {
            title: one_line(&format!(
                "Fix {}: {}",
                finding.rule,
                finding.help.as_ref().unwrap_or(&finding.message)
            )),
            kind: QUICK_FIX,
            diagnostics: shown.map(|(_, diagnostic)| diagnostic).collect(),
            is_preferred: true,
            edit,
        })
    };
    outcome.findings.iter().filter(|finding| !finding.fixes.is_empty()).filter_map(action).collect()
}
