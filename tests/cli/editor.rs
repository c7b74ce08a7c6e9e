//! A small client for `kubeplumb server`. The benchmark uses it too.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    root: String,
    sent: i32,
    /// By the file's path in the folder.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// What the server has shown or logged.
    pub messages: Vec<String>,
}

impl Editor {
    pub fn start(folder: &Path, is_workspace: bool) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubeplumb"));
        command.arg("server").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let root = format!("file://{}/", folder.canonicalize().unwrap().display());
        let mut editor =
            Self { server, output, root, sent: 0, diagnostics: BTreeMap::new(), messages: Vec::new() };
        let root = is_workspace.then_some(&editor.root);
        editor.ask("initialize", json!({"rootUri": root, "capabilities": {}})).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        format!("{}{path}", self.root)
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.sent += 1;
        let request = Request::new(self.sent.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            match Message::read(&mut self.output).unwrap().expect("the server is running") {
                Message::Response(response) => return response.response_result,
                Message::Notification(Notification { params, .. }) if params["uri"].is_string() => {
                    let path = params["uri"].as_str().unwrap().trim_start_matches(&self.root).to_owned();
                    self.diagnostics.insert(path, params["diagnostics"].as_array().unwrap().clone());
                    self.diagnostics.retain(|_, own| !own.is_empty());
                }
                Message::Notification(Notification { params, .. }) => {
                    self.messages.push(params["message"].to_string())
                }
                Message::Request(_) => {}
            }
        }
    }

    /// The server publishes before it answers, so the diagnostics are current afterwards.
    pub fn actions(&mut self, path: &str, line: usize) -> Vec<Value> {
        let at = json!({"line": line, "character": 0});
        let params = json!({"textDocument": {"uri": self.uri(path)}, "range": {"start": at, "end": at}});
        serde_json::from_value(self.ask("textDocument/codeAction", params).unwrap()).unwrap()
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({"uri": self.uri(path), "languageId": "", "version": 0, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
        self.actions(path, 0);
    }

    pub fn change(&mut self, path: &str, text: &str) {
        let document = json!({"uri": self.uri(path), "version": self.sent});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
        self.actions(path, 0);
    }

    /// Gives the exit status.
    pub fn quit(mut self, shuts_down: bool) -> Option<i32> {
        if shuts_down {
            self.ask("shutdown", Value::Null).unwrap();
        }
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}
