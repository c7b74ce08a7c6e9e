//! The language server: what the editor says, and what it is told.

mod diagnostics;
mod documents;
mod hover;
mod project;
mod protocol;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value as Json, from_value, json};

use crate::lint::Changes;
use crate::report::one_line;
use diagnostics::QUICK_FIX;
use documents::Documents;
use project::Project;
use protocol::{
    ActionRequest, CodeAction, Diagnostic, DocumentEvent, FoldersEvent, HoverRequest, Identifier, Initialize,
};

const WATCHED_FILES: &str = "workspace/didChangeWatchedFiles";
const WHOLE_TEXT: u8 = 1;
const ERROR_MESSAGE: u8 = 1;

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

struct Server {
    connection: Connection,
    folders: BTreeSet<PathBuf>,
    documents: Documents,
    projects: BTreeMap<PathBuf, Project>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// What has happened since the last run.
    pending: Option<Changes>,
    is_shut_down: bool,
}

/// Talks to an editor on standard input and output until it leaves.
pub fn serve() -> Result<Ending> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start().context("no editor has introduced itself")?;
    let may_watch =
        params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
    let Initialize { workspace_folders, root_uri } =
        from_value(params).context("cannot read `initialize`")?;
    let folders = workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(root_uri);
    connection.initialize_finish(id, introduction())?;
    let server = Server {
        connection,
        folders: folders.filter_map(|uri| uri.path()).collect(),
        documents: Documents::default(),
        projects: BTreeMap::new(),
        published: BTreeMap::new(),
        pending: Some(Changes::Anywhere),
        is_shut_down: false,
    };
    if may_watch {
        let watch = json!({"id": "files", "method": WATCHED_FILES, "registerOptions": {"watchers": [{"globPattern": "**/*"}]}});
        server.send(Request::new(
            0.into(),
            "client/registerCapability".into(),
            json!({"registrations": [watch]}),
        ));
    }
    let ending = server.run();
    threads.join().context("cannot talk to the editor")?;
    Ok(ending)
}

fn introduction() -> Json {
    json!({
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
            "hoverProvider": true,
            "codeActionProvider": {"codeActionKinds": [QUICK_FIX]},
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        },
        "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
    })
}

impl Server {
    fn run(mut self) -> Ending {
        while let Some(message) = self.next_message() {
            match message {
                Message::Notification(notice) if notice.method == "exit" => break,
                Message::Notification(Notification { method, params }) => {
                    if let Err(error) = self.note(&method, params) {
                        self.tell("window/logMessage", &format!("cannot read {method}: {error}"));
                    }
                }
                Message::Request(Request { id, method, params }) => {
                    let response = match self.answer(&method, params) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, why)) => Response::new_err(id, code as i32, why),
                    };
                    self.send(response);
                }
                Message::Response(_) => {}
            }
        }
        if self.is_shut_down { Ending::AfterShutdown } else { Ending::Abrupt }
    }

    /// Keystrokes that come in during a run are checked together, once none is waiting.
    fn next_message(&mut self) -> Option<Message> {
        const PAUSE: std::time::Duration = std::time::Duration::from_micros(500);
        self.connection.receiver.recv_timeout(PAUSE).ok().or_else(|| {
            self.check();
            self.connection.receiver.recv().ok()
        })
    }

    /// If the editor has gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn tell(&self, method: &str, error: &str) {
        self.send(Notification::new(
            method.into(),
            json!({"type": ERROR_MESSAGE, "message": one_line(error)}),
        ));
    }

    fn note(&mut self, method: &str, params: Json) -> serde_json::Result<()> {
        let mut changes = Changes::Anywhere;
        match method {
            "textDocument/didOpen" => self.documents.set(from_value(params)?),
            "textDocument/didChange" => {
                self.documents.set(from_value(params)?);
                changes = Changes::Typed;
            }
            "textDocument/didClose" => {
                self.documents.close(&from_value::<DocumentEvent>(params)?.text_document.uri)
            }
            "workspace/didChangeWorkspaceFolders" => {
                let FoldersEvent { event } = from_value(params)?;
                let path = |folder: &Identifier| folder.uri.path();
                event.removed.iter().filter_map(path).for_each(|folder| _ = self.folders.remove(&folder));
                self.folders.extend(event.added.iter().filter_map(path));
            }
            "textDocument/didSave" | WATCHED_FILES => {}
            _ => return Ok(()),
        }
        self.pending = self.pending.max(Some(changes));
        Ok(())
    }

    fn answer(&mut self, method: &str, params: Json) -> Result<Json, (ErrorCode, String)> {
        let invalid = |error: serde_json::Error| (ErrorCode::InvalidParams, error.to_string());
        match method {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Json::Null)
            }
            "textDocument/hover" => {
                let HoverRequest { text_document, position } = from_value(params).map_err(invalid)?;
                self.check();
                let hover = |path: PathBuf| {
                    self.projects
                        .values_mut()
                        .find_map(|project| project.hover(&self.documents, &path, position))
                };
                Ok(json!(text_document.uri.path().and_then(hover)))
            }
            "textDocument/codeAction" => Ok(json!(self.actions(from_value(params).map_err(invalid)?))),
            _ => Err((ErrorCode::MethodNotFound, format!("there is no method {method}"))),
        }
    }

    fn actions(&mut self, ActionRequest { text_document, range, context }: ActionRequest) -> Vec<CodeAction> {
        let is_wanted = context.only.is_none_or(|kinds| kinds.iter().any(|kind| kind == QUICK_FIX));
        let Some(path) = text_document.uri.path().filter(|_| is_wanted) else { return Vec::new() };
        self.check();
        let outcomes = self.projects.values().filter_map(Project::outcome);
        outcomes.flat_map(|outcome| diagnostics::actions(outcome, &self.documents, &path, range)).collect()
    }

    /// Runs lint if anything has changed, and publishes the difference.
    fn check(&mut self) {
        let Some(changes) = self.pending.take().filter(|_| !self.is_shut_down) else { return };
        let is_within =
            |path: &Path| self.folders.iter().any(|folder| path != folder && path.starts_with(folder));
        let outermost =
            self.folders.iter().chain(self.documents.texts.keys().sorted()).filter(|path| !is_within(path));
        let mut earlier = std::mem::take(&mut self.projects);
        for root in outermost {
            // A spec's base may lie outside its folder, and is no project of its own.
            if self.projects.values().any(|project| project.id_of(root).is_some()) {
                continue;
            }
            let mut project = earlier.remove(root).unwrap_or_else(|| Project::new(root.clone()));
            let told = project.failure.clone();
            project.update(&self.documents, changes);
            if let Some(failure) = project.failure.as_ref().filter(|own| Some(*own) != told.as_ref()) {
                self.tell("window/showMessage", failure);
            }
            self.projects.insert(root.clone(), project);
        }
        self.publish();
    }

    fn publish(&mut self) {
        let mut current = BTreeMap::<PathBuf, Vec<Diagnostic>>::new();
        for outcome in self.projects.values().filter_map(Project::outcome) {
            let all = outcome
                .findings
                .iter()
                .flat_map(|finding| diagnostics::of(finding, outcome, &self.documents));
            all.for_each(|(path, diagnostic)| current.entry(path).or_default().push(diagnostic));
        }
        // An open file is told every time, so that its editor knows that this version has been checked.
        let is_news = |path: &&PathBuf| current.get(*path) != self.published.get(*path);
        let changed = current.keys().chain(self.published.keys()).filter(is_news);
        for path in changed.chain(self.documents.texts.keys().sorted()).unique() {
            let own = current.get(path).map_or(&[][..], Vec::as_slice);
            let mut params = json!({"uri": self.documents.uri(path), "diagnostics": own});
            self.documents.version(path).into_iter().for_each(|version| params["version"] = version.into());
            self.send(Notification::new("textDocument/publishDiagnostics".into(), params));
        }
        self.published = current;
    }
}
