//! The files that a spec names, read from beside it.

use std::collections::BTreeMap;
use std::path::Path;

use super::types::Spec;
use crate::finding::Finding;
use crate::limits;
use crate::source::{Excerpt, Source, Span};
use crate::tree::{self, Node, Parser, SyntaxError};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Attachments {
    pub manifests: Vec<Manifest>,
    /// The text of each `source` of `files`, by the entry's index.
    pub sources: BTreeMap<usize, String>,
}

pub struct Manifest {
    pub file_name: String,
    pub at: Span,
    pub text: String,
    pub objects: Vec<serde_json::Value>,
}

pub fn read(
    spec: &Spec,
    root: &Node,
    workspace: &Workspace,
    source: &Source,
) -> Result<Attachments, Box<Finding>> {
    let mut reader = Reader { workspace, spec: source, bytes: 0 };
    let mut attachments = Attachments::default();
    for (path, field) in spec.manifests.iter().zip(root.at("manifests").items()) {
        let (path, at) = (&path.0.0, field.place().unwrap_or(root.span));
        let text = reader.text(path, at)?;
        let objects = objects(&text, source).map_err(|why| unusable(path, &why, at))?;
        let file_name = path.rsplit('/').next().unwrap_or(path).to_owned();
        attachments.manifests.push(Manifest { file_name, at, text, objects });
    }
    for (index, (file, field)) in spec.files.iter().zip(root.at("files").items()).enumerate() {
        if let Some(path) = &file.source {
            let at = field.get("source").place().unwrap_or(root.span);
            attachments.sources.insert(index, reader.text(&path.0.0, at)?);
        }
    }
    Ok(attachments)
}

struct Reader<'a> {
    workspace: &'a Workspace,
    spec: &'a Source,
    bytes: usize,
}

impl Reader<'_> {
    fn text(&mut self, path: &str, at: Span) -> Result<String, Box<Finding>> {
        // A base's paths start from its own folder.
        let naming =
            if at.file == self.spec.id { self.spec.path.clone() } else { self.workspace.file(at.file).path };
        let file = naming.parent().unwrap_or(Path::new("")).join(path);
        if !file.is_file() {
            // It may be written at any time, and no walk need come upon it.
            self.workspace.note_reading_all();
            return Err(unusable(path, "is not a file", at)
                .help("give its path from the spec's folder")
                .into());
        }
        let loaded = self.workspace.load(self.workspace.attach(&file));
        let text = loaded.map_err(|why| unusable(path, &why.to_string(), at))?.text.replace("\r\n", "\n");
        self.bytes += text.len();
        if self.bytes > limits::ATTACHED_BYTES {
            let why =
                format!("takes the spec's files past the limit of {} MiB", limits::ATTACHED_BYTES >> 20);
            return Err(unusable(path, &why, at).into());
        }
        Ok(text)
    }
}

fn unusable(path: &str, why: &str, at: Span) -> Finding {
    Finding::error(format!("{path} {why}")).label(at, "named here")
}

/// What `kubectl apply` would find in a manifest.
fn objects(text: &str, spec: &Source) -> Result<Vec<serde_json::Value>, String> {
    let (excerpt, mut parser) = (Excerpt::verbatim(text, spec.id, 0), Parser::default());
    let line = |span: Span| text.bytes().take(span.start as usize).filter(|byte| *byte == b'\n').count() + 1;
    let mut objects = Vec::new();
    for range in tree::split_documents(text) {
        let root = match parser.document(&excerpt, range) {
            Ok(Some(document)) if !document.root.is_null() => document.root,
            Ok(_) => continue,
            Err(SyntaxError::PastLimit(limit)) => return Err(limit.to_string()),
            Err(SyntaxError::Invalid { reason, span }) => {
                return Err(format!("is not YAML at line {}: {reason}", line(span)));
            }
        };
        if root.at("kind").text().is_none() || root.at("apiVersion").text().is_none() {
            return Err(format!("has no Kubernetes object at line {}", line(root.span)));
        }
        objects.push(root.to_json());
    }
    if objects.is_empty() { Err("holds no Kubernetes object".to_owned()) } else { Ok(objects) }
}
