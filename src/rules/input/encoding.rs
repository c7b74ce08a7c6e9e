use crate::rules::prelude::*;
use crate::source::Encoding;

pub const RULE: Rule = Rule {
    name: "input/encoding",
    severity: Severity::Error,
    summary: "A file is saved in an encoding that its reader on the node cannot take.",
    symptom: "The reader stops with a parse error, or sees other characters than you do.",
    explanation: "kubeadm refuses a file that is not valid UTF-8, even in a comment. Of a UTF-16 file, which \
        is what Windows PowerShell writes by default, it reads the first document at most. Go's JSON \
        decoder refuses a BOM and UTF-16. Windows PowerShell 5.1 reads a script without a BOM in the \
        ANSI code page, where some UTF-8 bytes turn into quotes. kubeplumb reads all of these, and takes \
        what is not valid UTF-8 for Windows-1252, so the other findings still hold.",
    evidence: Evidence::Read(
        "kubeadm's configuration loader, Go's encoding/json, and PowerShell's about_Character_Encoding",
    ),
    example: Example {
        files: &[file("join.ps1", ".\\start.ps1 \u{2013}ManagementIP 192.168.1.3")],
        wrong: "\u{2013}",
        right: "-",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    found.extend(model.written().saved_texts().filter_map(judge));
}

fn judge(saved: &SavedText) -> Option<Finding> {
    let finding = match (saved.reader, saved.encoding) {
        (TextReader::WindowsPowerShell, Encoding::Utf8) => {
            let finding =
                Finding::warning("this script is UTF-8 without a BOM, and holds text that is not ASCII")
                    .label(saved.non_ascii?, "Windows PowerShell 5.1 reads this in the ANSI code page");
            return Some(finding.help("save it as UTF-8 with a BOM, or keep to ASCII"));
        }
        (TextReader::GoJson, Encoding::Utf8WithBom | Encoding::Utf16 { .. }) => {
            let message = format!(
                "this file is saved as {}, which its reader on the node refuses",
                saved.encoding.name()
            );
            let finding = Finding::error(message).label(saved.at, "Go's JSON decoder stops before this");
            return Some(
                finding.help("save it as UTF-8 without a BOM; in Windows PowerShell, use `-Encoding Ascii`"),
            );
        }
        (TextReader::GoJson, Encoding::Windows1252) => {
            Finding::warning("this file is not valid UTF-8, so its reader on the node sees other text")
                .label(saved.non_ascii?, "Go's JSON decoder replaces the bytes that are not UTF-8")
        }
        (TextReader::Kubeplumb, Encoding::Windows1252) => {
            Finding::warning("this spec is not valid UTF-8, so it is read as Windows-1252")
                .label(saved.non_ascii?, "rendered as it is shown here")
                .symptom("If the spec is saved in another code page, the rendered files hold garbled text.")
        }
        (TextReader::Kubeadm { .. } | TextReader::Component, Encoding::Windows1252) => {
            Finding::error("this file is not valid UTF-8, so Kubernetes' YAML reader refuses it")
                .label(saved.non_ascii.unwrap_or(saved.at), "reading stops here, even in a comment")
        }
        (TextReader::Kubeadm { .. } | TextReader::Component, Encoding::Utf16 { bom: false, .. }) => {
            Finding::error(
                "this file is saved as UTF-16 without a BOM, which Kubernetes' YAML reader refuses",
            )
            .label(saved.at, "reading stops before this")
        }
        (TextReader::Kubeadm { documents }, Encoding::Utf16 { big_endian, .. }) => {
            utf16_for_kubeadm(saved, documents, big_endian)
        }
        _ => return None,
    };
    Some(finding.help("save it as UTF-8"))
}

/// kubeadm splits a file into lines and documents before it decodes it. So it sees no `---`, and adds a stray
/// byte after a little-endian final newline.
fn utf16_for_kubeadm(saved: &SavedText, documents: usize, is_big_endian: bool) -> Finding {
    let finding =
        match (documents, is_big_endian) {
            (2.., _) => Finding::error(
                "this file is saved as UTF-16, of which kubeadm reads only the first document",
            )
            .symptom("kubeadm builds the cluster without the other documents, or stops with a parse error."),
            (_, false) => Finding::error("this file is saved as UTF-16, which kubeadm refuses"),
            (_, true) => Finding::warning(
                "this file is saved as UTF-16, so kubeadm will lose any document that is added to it",
            ),
        };
    finding.label(saved.at, "kubeadm expects UTF-8")
}
