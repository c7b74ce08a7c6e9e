//! Which of the Markdown files in a folder are someone's report, and so evidence.

use super::setup::Setup;
use crate::read::FileKind;
use crate::resolve;
use crate::source::Source;
use crate::syntax::prose;
use crate::workspace::Workspace;

/// A folder with more files than this is a project, and its pages are its notes unless they ask for help.
const EVIDENCE_FILES: usize = 12;

const REPORT_NAMES: [&str; 5] = ["issue", "question", "post", "problem", "bug"];

fn is_alone(workspace: &Workspace) -> bool {
    workspace.files().chain(workspace.stray_pages()).nth(1).is_none()
}

fn is_in_project(workspace: &Workspace) -> bool {
    workspace.files().chain(workspace.stray_pages()).nth(EVIDENCE_FILES).is_some()
}

/// What can be told before it is read.
pub fn may_be_report(workspace: &Workspace, page: &Source) -> bool {
    let (text, is_documentation) = (&page.text, || resolve::is_documentation(page));
    let stem = page.file_name().split(['.', '-', '_']).next().unwrap_or_default();
    match () {
        _ if REPORT_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name)) => true,
        _ if is_in_project(workspace) => prose::asks_for_help(text) && !is_documentation(),
        _ if is_alone(workspace) => {
            !is_documentation() || prose::asks_for_help(text) || prose::tells_own_problem(text)
        }
        _ => !is_documentation(),
    }
}

/// Commands and settings alone are a recipe. A report has output, or says that something is wrong.
pub fn is_report(workspace: &Workspace, page: &Setup) -> bool {
    let is_output = |kind: &FileKind| matches!(kind, FileKind::Log | FileKind::CommandOutput);
    let has_output = page.readings.iter().any(|reading| reading.kinds.iter().any(is_output));
    let complains = page.readings.iter().any(|reading| !reading.claims.troubles.is_empty());
    has_output || (!is_in_project(workspace) && (complains || is_alone(workspace)))
}
