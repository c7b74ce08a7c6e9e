//! Moves a finding's labels from resolved documents to the lines that the user typed.

use super::Reading;
use crate::finding::{Finding, Origin};
use crate::source::Sources;

/// A value's definition is labelled first, as that is the line to change, and its use after all the others.
pub fn to_real_files(sources: &Sources, readings: &[&Reading], mut finding: Finding) -> Finding {
    let labels = std::mem::take(&mut finding.labels);
    let mut further = Vec::new();
    for label in &labels {
        let trace = sources.trace(label.span);
        let default_of =
            (trace.is_stock && !label.message.contains("the default of")).then_some("upstream's manifest");
        finding = finding.label(Origin { span: trace.definition(), default_of }, &label.message);
        further.extend(
            trace.definitions.iter().skip(1).map(|span| (*span, "part of the value is defined here")),
        );
        further.extend(trace.definitions.first().map(|_| (trace.place, "used here")));
    }
    let edited = readings.iter().filter(|reading| !reading.idle_edits.is_empty());
    let labelled =
        edited.filter(|reading| labels.iter().any(|label| reading.texts.contains(&label.span.file)));
    further.extend(
        labelled.flat_map(|reading| &reading.idle_edits).map(|edit| (*edit, "this edit changes no setting")),
    );
    further.into_iter().fold(finding, |finding, (span, message)| finding.label(span, message))
}
