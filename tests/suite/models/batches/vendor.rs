//! A stand-in for the batch APIs of OpenAI, Anthropic and Gemini. `sdks.py` holds it, and what
//! reins sends it, to the types of the vendors' own SDKs.

use std::sync::{Arc, Mutex, MutexGuard};

use jiff::Timestamp;
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    OpenAi,
    Anthropic,
    Gemini,
}

impl Vendor {
    pub const ALL: [Self; 3] = [Self::OpenAi, Self::Anthropic, Self::Gemini];

    pub fn backend(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
        }
    }
}

/// What becomes of one request.
#[derive(Clone, PartialEq)]
pub enum Fate {
    Says(String),
    CutOff,
    Expired,
    Overloaded,
    /// A 400 with this message.
    Invalid(&'static str),
}

pub struct Entry {
    pub id: String,
    pub body: Value,
    pub fate: Fate,
}

pub struct Job {
    pub label: Value,
    pub created: Timestamp,
    pub entries: Vec<Entry>,
    pub has_ended: bool,
    pub is_cancelled: bool,
    /// It was over the account's limit on what may be queued.
    pub is_too_much: bool,
}

type Intercept = Box<dyn FnMut(&mut Account, &Request) -> Option<ResponseTemplate> + Send>;

/// All that the vendor has, and how it behaves.
pub struct Account {
    vendor: Vendor,
    address: String,
    files: Vec<String>,
    pub jobs: Vec<Job>,
    /// Given the batch's number and the item's.
    pub fate: fn(usize, usize) -> Fate,
    /// Whether a new batch runs until [`Self::end_all`].
    pub is_slow: bool,
    pub queue_limit: usize,
    /// Sees each request first, and may answer it.
    pub intercept: Option<Intercept>,
}

pub struct StandIn {
    pub server: MockServer,
    account: Arc<Mutex<Account>>,
}

pub fn right(item: usize) -> Fate {
    Fate::Says(json!({"email": format!("u{item}@example.com")}).to_string())
}

/// The number of the item that a request is about.
pub fn item_in(body: &Value) -> usize {
    let body = body.to_string();
    let (_, rest) = body.split_once("Write to u").unwrap();
    rest.split('@').next().unwrap().parse().unwrap()
}

fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

pub fn refusal(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"error": {"message": message}}))
}

/// Whether the request is the one that creates a batch.
pub fn is_create(request: &Request) -> bool {
    let path = request.url.path();
    request.method == "POST" && (path.ends_with("/batches") || path.ends_with("GenerateContent"))
}

impl StandIn {
    pub async fn new(vendor: Vendor) -> Self {
        let server = MockServer::builder().start().await;
        let account = Arc::new(Mutex::new(Account {
            vendor,
            address: server.uri(),
            files: Vec::new(),
            jobs: Vec::new(),
            fate: |_, item| right(item),
            is_slow: false,
            queue_limit: usize::MAX,
            intercept: None,
        }));
        let shared = account.clone();
        let respond = move |request: &Request| {
            let mut account = shared.lock().unwrap();
            let mut intercept = account.intercept.take();
            let answer = intercept.as_mut().and_then(|it| it(&mut account, request));
            account.intercept = intercept;
            answer.unwrap_or_else(|| account.serve(request))
        };
        Mock::given(any())
            .respond_with(respond)
            .mount(&server)
            .await;
        Self { server, account }
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap()
    }
}

impl Account {
    /// The number of requests in each batch that was taken.
    pub fn sizes(&self) -> Vec<usize> {
        let taken = self.jobs.iter().filter(|job| !job.is_too_much);
        taken.map(|job| job.entries.len()).collect()
    }

    pub fn end_all(&mut self) {
        self.is_slow = false;
        self.jobs.iter_mut().for_each(|job| job.has_ended = true);
    }

    pub fn serve(&mut self, request: &Request) -> ResponseTemplate {
        let path = request.url.path().replace(':', "/");
        let path: Vec<&str> = path.split('/').skip(1).collect();
        let text = String::from_utf8_lossy(&request.body).into_owned();
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        let number = |id: &str| {
            id.trim_start_matches(|c: char| !c.is_ascii_digit())
                .parse::<usize>()
        };
        let job = path.iter().skip(2).find_map(|part| number(part).ok());
        let is_known = job.is_some_and(|job| job < self.jobs.len());

        match (request.method.as_str(), &path[..]) {
            ("POST", ["v1", "files"]) => self.take_form(&text),
            ("POST", ["upload", "v1beta", "files"]) => self.take_upload(request, text),
            ("POST", ["v1", "batches"]) => {
                let file = number(body["input_file_id"].as_str().unwrap()).unwrap();
                self.create(body["metadata"].clone(), self.lines_of(file))
            }
            ("POST", ["v1", "messages", "batches"]) => {
                self.create(Value::Null, body["requests"].as_array().unwrap().clone())
            }
            ("POST", ["v1beta", "models", _, "batchGenerateContent"]) => {
                let batch = &body["batch"];
                let file = number(batch["inputConfig"]["fileName"].as_str().unwrap()).unwrap();
                self.create(batch["displayName"].clone(), self.lines_of(file))
            }
            ("GET", [.., "batches"]) => self.list(request),
            _ if !is_known => refusal(404, "no such thing"),
            ("GET", [.., "batches", _]) => ok(self.describe(job.unwrap())),
            ("POST", [.., "batches", _, "cancel"]) => self.cancel(job.unwrap()),
            ("GET", ["v1beta", "files", _, "download"]) => {
                let place = format!("/download{}?alt=media", request.url.path());
                ResponseTemplate::new(302).insert_header("location", place)
            }
            ("GET", [.., "results" | "content" | "download"]) => {
                let lines = self.results(job.unwrap(), path[2].starts_with("file-errors"));
                ResponseTemplate::new(200).set_body_string(lines.concat())
            }
            _ => refusal(404, "no such thing"),
        }
    }

    fn take_form(&mut self, form: &str) -> ResponseTemplate {
        assert!(form.contains("name=\"purpose\"\r\n\r\nbatch\r\n"));
        let (_, part) = form.split_once("name=\"file\"; filename=").unwrap();
        let (_, content) = part.split_once("\r\n\r\n").unwrap();
        let (content, _) = content.split_once("\r\n--").unwrap();
        self.files.push(content.to_owned());
        ok(
            json!({"id": format!("file-{}", self.files.len() - 1), "object": "file",
            "bytes": content.len(), "created_at": 1, "filename": "a.jsonl", "purpose": "batch",
            "status": "processed"}),
        )
    }

    fn take_upload(&mut self, request: &Request, content: String) -> ResponseTemplate {
        if request.headers["x-goog-upload-command"] == "start" {
            let place = format!("{}/upload/v1beta/files?upload_id=u", self.address);
            return ResponseTemplate::new(200).insert_header("x-goog-upload-url", place);
        }
        assert_eq!(request.url.query(), Some("upload_id=u"));
        self.files.push(content);
        let name = format!("files/in{}", self.files.len() - 1);
        ok(json!({"file": {"name": name, "state": "ACTIVE"}}))
            .insert_header("x-goog-upload-status", "final")
    }

    fn lines_of(&self, file: usize) -> Vec<Value> {
        let read = |line| serde_json::from_str(line).unwrap();
        self.files[file].lines().map(read).collect()
    }

    fn create(&mut self, label: Value, requests: Vec<Value>) -> ResponseTemplate {
        let is_too_much = requests.len() > self.queue_limit;
        // Only OpenAI takes such a batch, and fails it later.
        if is_too_much && self.vendor != Vendor::OpenAi {
            return refusal(429, "too much is queued");
        }
        let (id, body) = match self.vendor {
            Vendor::OpenAi => ("custom_id", "body"),
            Vendor::Anthropic => ("custom_id", "params"),
            Vendor::Gemini => ("key", "request"),
        };
        let entry = |request: &Value| Entry {
            id: request[id].as_str().unwrap().to_owned(),
            body: request[body].clone(),
            fate: (self.fate)(self.jobs.len(), item_in(&request[body])),
        };
        self.jobs.push(Job {
            label,
            created: Timestamp::now(),
            entries: requests.iter().map(entry).collect(),
            has_ended: !self.is_slow,
            is_cancelled: false,
            is_too_much,
        });
        ok(self.describe(self.jobs.len() - 1))
    }

    /// Only the first request has been answered by then.
    fn cancel(&mut self, number: usize) -> ResponseTemplate {
        let job = &mut self.jobs[number];
        job.has_ended = true;
        job.is_cancelled = true;
        job.entries[1..]
            .iter_mut()
            .for_each(|it| it.fate = Fate::Expired);
        match self.vendor {
            Vendor::Gemini => ok(json!({})),
            _ => ok(self.describe(number)),
        }
    }

    /// The newest first, two to a page.
    fn list(&self, request: &Request) -> ResponseTemplate {
        let mut query = request.url.query_pairs();
        let after = query.find(|(name, _)| ["after", "after_id", "pageToken"].contains(&&**name));
        let end = after.map_or(self.jobs.len(), |(_, id)| {
            id.rsplit('_').next().unwrap().parse().unwrap()
        });
        let start = end.saturating_sub(2);
        let page: Vec<Value> = (start..end).rev().map(|job| self.describe(job)).collect();
        let id = |batch: Option<&Value>| batch.map(|batch| batch["id"].clone());
        ok(match self.vendor {
            Vendor::Gemini if page.is_empty() => json!({}),
            Vendor::Gemini if start == 0 => json!({"operations": page}),
            Vendor::Gemini => json!({"operations": page, "nextPageToken": start.to_string()}),
            _ => json!({"first_id": id(page.first()), "last_id": id(page.last()), "data": page,
                "has_more": start > 0}),
        })
    }

    fn describe(&self, number: usize) -> Value {
        let job = &self.jobs[number];
        let total = job.entries.len();
        let count = |is_counted: fn(&Fate) -> bool| {
            let counted = job.entries.iter().filter(|entry| is_counted(&entry.fate));
            if job.has_ended && !job.is_too_much {
                counted.count()
            } else {
                0
            }
        };
        let succeeded = count(|fate| matches!(fate, Fate::Says(_) | Fate::CutOff));
        let expired = count(|fate| *fate == Fate::Expired);
        let errored = count(|fate| matches!(fate, Fate::Overloaded | Fate::Invalid(_)));
        let time = job.created.to_string();
        match self.vendor {
            Vendor::OpenAi => {
                let status = match (job.has_ended, job.is_cancelled) {
                    _ if job.is_too_much => "failed",
                    (false, _) => "in_progress",
                    (_, true) => "cancelled",
                    _ if expired > 0 => "expired",
                    _ => "completed",
                };
                let error =
                    json!({"code": "token_limit_exceeded", "message": "too much is queued"});
                json!({"id": format!("batch_{number}"), "object": "batch", "status": status,
                    "completion_window": "24h", "endpoint": "/v1/chat/completions",
                    "input_file_id": "file-0", "created_at": job.created.as_second(),
                    "metadata": job.label,
                    "errors": job.is_too_much.then(|| json!({"object": "list", "data": [error]})),
                    "output_file_id": (succeeded > 0).then(|| format!("file-output{number}")),
                    "error_file_id": (expired + errored > 0).then(|| format!("file-errors{number}")),
                    "request_counts": {"total": total, "completed": succeeded,
                        "failed": expired + errored}})
            }
            Vendor::Anthropic => {
                let id = format!("msgbatch_{number}");
                let results = format!("{}/v1/messages/batches/{id}/results", self.address);
                json!({"id": id, "type": "message_batch", "created_at": time, "expires_at": time,
                    "processing_status": if job.has_ended { "ended" } else { "in_progress" },
                    "cancel_initiated_at": job.is_cancelled.then_some(&time),
                    "results_url": job.has_ended.then_some(results),
                    "request_counts": {"processing": total - succeeded - errored - expired,
                        "succeeded": succeeded, "errored": errored, "canceled": 0,
                        "expired": expired}})
            }
            Vendor::Gemini => {
                let state = match (job.has_ended, job.is_cancelled) {
                    (false, _) => "RUNNING",
                    (_, true) => "CANCELLED",
                    _ if expired == total => "EXPIRED",
                    _ => "SUCCEEDED",
                };
                let mut batch = json!({"displayName": job.label, "model": "models/m",
                    "createTime": time, "state": format!("BATCH_STATE_{state}"),
                    "batchStats": {"requestCount": total.to_string(),
                        "successfulRequestCount": succeeded.to_string()}});
                if job.has_ended && state != "EXPIRED" {
                    batch["output"] = json!({"responsesFile": format!("files/batch-{number}")});
                }
                json!({"name": format!("batches/b{number}"), "metadata": batch,
                    "done": job.has_ended})
            }
        }
    }

    /// The lines of a batch's results, in another order than its requests.
    pub fn results(&self, number: usize, is_error_file: bool) -> Vec<String> {
        let is_in_file = |entry: &&Entry| {
            let is_error = !matches!(entry.fate, Fate::Says(_) | Fate::CutOff);
            self.vendor != Vendor::OpenAi || is_error == is_error_file
        };
        let entries = self.jobs[number].entries.iter().rev().filter(is_in_file);
        let line = match self.vendor {
            Vendor::OpenAi => openai_result,
            Vendor::Anthropic => anthropic_result,
            Vendor::Gemini => gemini_result,
        };
        entries.map(|entry| format!("{}\n", line(entry))).collect()
    }
}

fn openai_result(Entry { id, fate, .. }: &Entry) -> Value {
    let completion = |text: &str, stop: &str| {
        let message = json!({"role": "assistant", "content": text, "refusal": null});
        json!({"id": "c", "object": "chat.completion", "created": 1, "model": "m",
            "service_tier": "default",
            "choices": [{"index": 0, "message": message, "finish_reason": stop}],
            "usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}})
    };
    let (status, body) = match fate {
        Fate::Says(text) => (200, completion(text, "stop")),
        Fate::CutOff => (200, completion("{", "length")),
        Fate::Overloaded => (500, json!({"error": {"message": "busy"}})),
        Fate::Invalid(message) => (400, json!({"error": {"message": message}})),
        Fate::Expired => {
            let error = json!({"code": "batch_expired", "message": "the window closed"});
            return json!({"id": "r", "custom_id": id, "response": null, "error": error});
        }
    };
    json!({"id": "r", "custom_id": id, "error": null,
        "response": {"status_code": status, "request_id": "q", "body": body}})
}

fn anthropic_result(Entry { id, fate, .. }: &Entry) -> Value {
    let succeeded = |text: &str, stop: &str| {
        json!({"type": "succeeded", "message": {"id": "m", "type": "message", "model": "m",
            "role": "assistant", "content": [{"type": "text", "text": text}], "stop_reason": stop,
            "usage": {"input_tokens": 90, "output_tokens": 10, "service_tier": "batch"}}})
    };
    let errored = |kind: &str, message: &str| {
        json!({"type": "errored",
            "error": {"type": "error", "error": {"type": kind, "message": message}}})
    };
    let result = match fate {
        Fate::Says(text) => succeeded(text, "end_turn"),
        Fate::CutOff => succeeded("{", "max_tokens"),
        Fate::Overloaded => errored("overloaded_error", "busy"),
        Fate::Invalid(message) => errored("invalid_request_error", message),
        Fate::Expired => json!({"type": "expired"}),
    };
    json!({"custom_id": id, "result": result})
}

fn gemini_result(Entry { id, fate, .. }: &Entry) -> Value {
    let response = |text: &str, stop: &str| {
        let content = json!({"role": "model", "parts": [{"text": text}]});
        json!({"key": id, "response": {"modelVersion": "m",
            "candidates": [{"content": content, "finishReason": stop}],
            "usageMetadata": {"promptTokenCount": 90, "candidatesTokenCount": 10}}})
    };
    let error =
        |code: u8, message: &str| json!({"key": id, "error": {"code": code, "message": message}});
    match fate {
        Fate::Says(text) => response(text, "STOP"),
        Fate::CutOff => response("{", "MAX_TOKENS"),
        Fate::Overloaded => error(14, "busy"),
        Fate::Invalid(message) => error(3, message),
        Fate::Expired => error(4, "the deadline passed"),
    }
}
