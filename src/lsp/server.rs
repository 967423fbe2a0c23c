//! The protocol's requests and notifications, and the documents that are open.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::findings::BufferFindings;
use super::positions::{EditorPosition, EditorRange};
use super::{CheckJob, completion, navigation, rename, verdicts};
use crate::syntax;

/// The parameters of every message about a document. Each message has only some of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DocumentParams {
    text_document: NamedDocument,
    content_changes: Vec<ContentChange>,
    position: EditorPosition,
    range: Option<EditorRange>,
    context: RequestContext,
    new_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NamedDocument {
    uri: String,
    version: Option<i64>,
    text: String,
}

#[derive(Deserialize)]
struct ContentChange {
    /// `None` for the whole text.
    range: Option<EditorRange>,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestContext {
    include_declaration: bool,
    /// The kinds of code action that are wanted.
    only: Option<Vec<String>>,
}

/// An open document, and what the editor has been told of it.
struct OpenDocument {
    buffer: Buffer,
    version: Option<i64>,
    /// Whether it has changed since it was checked.
    is_edited: bool,
    /// That of the last [`CheckJob`] for it, or 0 if it is only Markdown.
    stamp: u64,
    findings: BufferFindings,
}

/// Why a request has no answer.
type Unanswered = (ErrorCode, String);

pub struct LanguageServer<'o> {
    out: &'o mut dyn Write,
    jobs: Sender<CheckJob>,
    /// By their URIs.
    open: BTreeMap<String, OpenDocument>,
    last_stamp: u64,
    pub is_shut_down: bool,
}

impl<'o> LanguageServer<'o> {
    pub fn new(out: &'o mut dyn Write, jobs: Sender<CheckJob>) -> Self {
        Self {
            out,
            jobs,
            open: BTreeMap::new(),
            last_stamp: 0,
            is_shut_down: false,
        }
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.out)?;
        self.out.flush()
    }

    pub fn answer(&mut self, request: Request) -> io::Result<()> {
        self.check_edited()?;
        let response = match self.result(&request.method, request.params) {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, why)) => Response::new_err(request.id, code as i32, why),
        };
        self.send(response)
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, Unanswered> {
        match method {
            _ if self.is_shut_down => {
                Err((ErrorCode::InvalidRequest, "the server is shut down".into()))
            }
            "initialize" => Ok(capabilities(&params)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            _ => {
                let feature = method.strip_prefix("textDocument/");
                let feature = feature.ok_or_else(|| unknown(method))?;
                let params: DocumentParams = serde_json::from_value(params)
                    .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
                match self.open.get(&params.text_document.uri) {
                    Some(document) if document.stamp != 0 => document.result(feature, &params),
                    _ => Ok(Value::Null),
                }
            }
        }
    }

    /// Acts on a notification. One that is unknown or malformed can only be passed over.
    pub fn heed(&mut self, note: Notification) -> io::Result<()> {
        let params: DocumentParams = serde_json::from_value(note.params).unwrap_or_default();
        let NamedDocument { uri, version, text } = params.text_document;
        match note.method.as_str() {
            "textDocument/didOpen" => {
                let document = OpenDocument {
                    buffer: Buffer::new(uri.clone(), &text),
                    version,
                    is_edited: true,
                    stamp: 0,
                    findings: BufferFindings::default(),
                };
                self.open.insert(uri, document);
            }
            "textDocument/didChange" => {
                if let Some(document) = self.open.get_mut(&uri) {
                    document.change(params.content_changes, version);
                }
            }
            "textDocument/didClose" => {
                let closed = self.open.remove(&uri);
                if closed.is_some_and(|document| document.stamp != 0) {
                    self.send(publication(&uri, None, Vec::new()))?;
                }
            }
            // Any document may see or read the file that was saved.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                let others = self.open.iter_mut().filter(|(other, _)| **other != uri);
                others.for_each(|(_, document)| document.is_edited = true);
            }
            _ => {}
        }
        Ok(())
    }

    /// Publishes the quick findings of each edited document, and has it checked in full.
    pub fn check_edited(&mut self) -> io::Result<()> {
        let buffers = self.open.values().map(|document| &document.buffer);
        let texts = buffers.filter_map(|it| Some((it.path.clone()?, it.content.text.clone())));
        let texts = Arc::new(texts.collect());

        let mut publications = Vec::new();
        for document in self.open.values_mut() {
            document.buffer.others = Arc::clone(&texts);
            if !std::mem::take(&mut document.is_edited) {
                continue;
            }
            if document.buffer.is_ours() {
                self.last_stamp += 1;
                document.stamp = self.last_stamp;
                document.findings = BufferFindings::quick(&document.buffer);
                let job = CheckJob {
                    buffer: document.buffer.clone(),
                    stamp: document.stamp,
                };
                self.jobs.send(job).ok();
            } else {
                // This takes back any findings from before it lost its headings.
                document.stamp = 0;
                document.findings = BufferFindings::default();
            }
            publications.push(document.publication());
        }
        publications.into_iter().try_for_each(|it| self.send(it))
    }

    /// Publishes the findings of a whole check, unless they are outdated or nothing new.
    pub fn take_whole_check(&mut self, job: &CheckJob, findings: BufferFindings) -> io::Result<()> {
        match self.open.get_mut(&job.buffer.uri) {
            Some(document)
                if document.stamp == job.stamp
                    && !document.is_edited
                    && document.findings.diagnostics != findings.diagnostics =>
            {
                document.findings = findings;
                let publication = document.publication();
                self.send(publication)
            }
            _ => Ok(()),
        }
    }
}

impl OpenDocument {
    fn change(&mut self, changes: Vec<ContentChange>, version: Option<i64>) {
        for change in changes {
            let content = &self.buffer.content;
            let mut text = content.text.to_string();
            match change.range {
                Some(range) => text.replace_range(content.bytes(range), &change.text),
                None => text = change.text,
            }
            self.buffer = self.buffer.with_text(&text);
        }
        self.version = version;
        self.is_edited = true;
    }

    fn publication(&self) -> Notification {
        let findings = self.findings.published(&self.buffer);
        publication(&self.buffer.uri, self.version, findings)
    }

    fn result(&self, feature: &str, params: &DocumentParams) -> Result<Value, Unanswered> {
        let buffer = &self.buffer;
        let offset = buffer.content.offset(params.position);
        let whole = 0..buffer.content.text.len();
        let bytes = params.range.map_or(whole, |it| buffer.content.bytes(it));
        let refused = |why| (ErrorCode::RequestFailed, why);
        Ok(match feature {
            "completion" => completion::items(buffer, offset).into(),
            "hover" => navigation::hover(buffer, offset).into(),
            "definition" => navigation::definition(buffer, offset).into(),
            "references" => {
                navigation::references(buffer, offset, params.context.include_declaration).into()
            }
            "prepareRename" => rename::prepare(buffer, offset).map_err(refused)?,
            "rename" => rename::edit(buffer, offset, &params.new_name).map_err(refused)?,
            "formatting" => {
                // A document with errors is left as it is. Its findings say why.
                let formatted = syntax::format(&buffer.content.text, None).ok();
                formatted.map(|it| buffer.content.edits_into(&it)).into()
            }
            "codeAction" => self.actions(bytes, params.context.only.as_deref()).into(),
            "inlayHint" => verdicts::hints(buffer, bytes).into(),
            "codeLens" => verdicts::lenses(buffer).into(),
            _ => return Err(unknown(feature)),
        })
    }

    fn actions(&self, bytes: std::ops::Range<usize>, only: Option<&[String]>) -> Vec<Value> {
        let is_asked = |kind: &str| only.is_some_and(|it| it.iter().any(|it| kind.starts_with(it)));
        let mut actions = Vec::new();
        if only.is_none() || is_asked("quickfix") {
            actions = self.findings.quick_fixes(&self.buffer, bytes);
        }
        // Editors ask at every move of the cursor, so this is not worked out far from a fix.
        if is_asked("source.fixAll") || (only.is_none() && !actions.is_empty()) {
            actions.extend(self.findings.fix_all(&self.buffer));
        }
        actions
    }
}

fn unknown(method: &str) -> Unanswered {
    (ErrorCode::MethodNotFound, format!("reins has no {method}"))
}

fn publication(uri: &str, version: Option<i64>, diagnostics: Vec<Value>) -> Notification {
    let mut params = json!({"uri": uri, "diagnostics": diagnostics});
    if let Some(version) = version {
        params["version"] = version.into();
    }
    Notification {
        method: "textDocument/publishDiagnostics".to_owned(),
        params,
    }
}

/// The answer to `initialize`.
fn capabilities(params: &Value) -> Value {
    const INCREMENTAL: u8 = 2;
    let mut capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
        "completionProvider": {"triggerCharacters": ["`", "."]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentFormattingProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix", "source.fixAll"]},
        "inlayHintProvider": true,
    });
    // An editor that has both would show each verdict twice.
    if params["capabilities"]["textDocument"]["inlayHint"].is_null() {
        capabilities["codeLensProvider"] = json!({"resolveProvider": false});
    }
    let info = json!({"name": "reins", "version": env!("CARGO_PKG_VERSION")});
    json!({"capabilities": capabilities, "serverInfo": info})
}
