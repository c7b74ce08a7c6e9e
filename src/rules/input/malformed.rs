use crate::rules::prelude::*;
use crate::source::Span;

pub const RULE: Rule = Rule {
    name: "input/malformed",
    severity: Severity::Error,
    summary: "A file of ours is not valid YAML or JSON, or is empty.",
    symptom: "The program that reads the file stops with a parse error.",
    explanation: "CNI confs and net-conf.json must be strict JSON. kubeadm also refuses a repeated kind, and a \
        document that holds only comments. A key that is given twice loses its first value. A \
        template that does not parse before it is rendered is not a finding.",
    evidence: Evidence::Read("kubeadm's configuration loader, and Go's JSON decoder"),
    example: Example {
        files: &[file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan",}}"#)],
        wrong: ",}",
        right: "}",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    let written = model.written();
    found.extend(written.load_failures(Defect::Malformed).cloned());
    found.extend(written.syntax_faults().map(describe));
    for file in written.kubeadm_files() {
        found.extend(repeated_kinds(file).chain(comment_only(file)));
    }
}

fn describe(fault: &SyntaxFault) -> Finding {
    match fault {
        SyntaxFault::EmptyFile(at) => Finding::error("this file is empty")
            .label(*at, "nothing here")
            .help("save its content, or name another file"),
        SyntaxFault::Invalid { format, reason, at, line } => syntax_finding(format, reason, *at, line),
        SyntaxFault::DuplicateKey(duplicate) => {
            Finding { severity: Severity::Warning, ..duplicate_finding(duplicate) }
        }
        SyntaxFault::RunTogether { first, second } => {
            Finding::error("two documents run together, so the first is lost")
                .label(*second, "the second begins here")
                .label(*first, "the first")
                .help("put a line of `---` between them")
        }
    }
}

fn repeated_kinds(file: &KubeadmFile) -> impl Iterator<Item = Finding> {
    file.kinds.iter().enumerate().filter_map(|(index, second)| {
        let first = file.kinds[..index].iter().find(|first| first.value == second.value)?;
        let finding = Finding::error(format!("kubeadm refuses a file with two {} documents", second.value))
            .label(second, "the second")
            .label(first, "the first");
        Some(finding.help("merge the two, or put each in a file of its own"))
    })
}

fn comment_only(file: &KubeadmFile) -> Option<Finding> {
    let comment = file.comment_only.filter(|_| file.kinds.iter().any(|kind| !kind.value.is_component()))?;
    let finding = Finding::error("kubeadm refuses a YAML document that holds only comments")
        .label(comment, "the `---` below makes this a document of its own");
    Some(finding.help("delete that `---`, or move the comment below it"))
}

/// The finding for text that does not parse.
pub fn syntax_finding(format: &str, reason: &str, span: Span, text_there: &str) -> Finding {
    let finding =
        Finding::error(format!("this is not valid {format}: {reason}")).label(span, "reading stops here");
    match lookalike(text_there) {
        Some(slip) => finding.help(format!("the line holds {slip}; type it again")),
        None if text_there.trim_start_matches(' ').starts_with('\t') => {
            finding.help("indent with spaces: YAML allows no tab there")
        }
        None if text_there.contains("]:") && !text_there.contains(['"', '\'']) => {
            finding.help("put the value in quotes: YAML takes `[` for the start of a list")
        }
        None if text_there.trim_start().starts_with("```") => {
            finding.help("remove the lines of the Markdown fence")
        }
        None => finding,
    }
}

pub fn duplicate_finding((key, first, second): &(String, Span, Span)) -> Finding {
    Finding::error(format!("the key `{key}` is given twice"))
        .label(*second, "this value wins")
        .label(*first, "this one is lost")
        .help("merge the two")
}
