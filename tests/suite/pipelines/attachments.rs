//! `attach`: in the Log, for an agent, and in each service's form.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::documents::{at, pdf};
use super::{assert_says, with_settings};
use crate::support::Folder;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\nred";
const OTHER_PNG: &[u8] = b"\x89PNG\r\n\x1a\nblue!";

fn with_rows(rows: &[Value]) -> Folder {
    let folder = with_settings("items: rows.jsonl\nattach: scan");
    let lines = rows.iter().map(|row| format!("{row}\n"));
    folder.write("rows.jsonl", lines.collect::<String>());
    folder.write("a.png", PNG);
    folder.write("b.pdf", pdf(&[&at(72, 700, "Bill")]));
    folder
}

/// The bodies that a loop sends to a server which refuses its key, and what the loop then says.
async fn sent(mut folder: Folder, backend: &str) -> (Vec<Value>, String) {
    let server = MockServer::start().await;
    let refusal = Mock::given(any()).respond_with(ResponseTemplate::new(401));
    refusal.mount(&server).await;
    let key = format!("{}_API_KEY", backend.to_uppercase());
    folder.env.push((key, "made-up".into()));
    let words = format!("loop --model {backend}:m --base-url {}", server.uri());
    let run = tokio::task::spawn_blocking(move || folder.run(&words));
    let said = run.await.unwrap().stderr;
    let requests = server.received_requests().await.unwrap();
    let bodies = requests.iter().map(|it| it.body_json().unwrap());
    (bodies.collect(), said)
}

#[tokio::test]
async fn each_service_gets_the_files_in_its_own_form() {
    let png = BASE64_STANDARD.encode(PNG);
    let pdf = BASE64_STANDARD.encode(pdf(&[&at(72, 700, "Bill")]));
    let png_url = format!("data:image/png;base64,{png}");
    let pdf_url = format!("data:application/pdf;base64,{pdf}");
    let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
    let forms = [
        (
            "openai",
            "/messages/0/content",
            json!({"type": "image_url", "image_url": {"url": png_url}}),
            json!({"type": "file", "file": {"filename": "attachment.pdf", "file_data": pdf_url}}),
        ),
        (
            "anthropic",
            "/messages/0/content",
            json!({"type": "image", "source": source("image/png", &png)}),
            json!({"type": "document", "source": source("application/pdf", &pdf)}),
        ),
        (
            "gemini",
            "/contents/0/parts",
            json!({"inlineData": {"mimeType": "image/png", "data": png}}),
            json!({"inlineData": {"mimeType": "application/pdf", "data": pdf}}),
        ),
        (
            "xai",
            "/input/0/content",
            json!({"type": "input_image", "image_url": png_url}),
            json!({"type": "input_file", "filename": "attachment.pdf", "file_data": pdf_url}),
        ),
    ];
    for (backend, pointer, image, document) in forms {
        let folder = with_rows(&[json!({"id": "k", "scan": ["a.png", "b.pdf"]})]);
        let (bodies, said) = sent(folder, backend).await;
        let parts = bodies.first().expect(&said).pointer(pointer).unwrap();
        assert_eq!((&parts[0], &parts[1]), (&image, &document), "{backend}");
        assert_says(parts[2]["text"].as_str().unwrap(), &["Read it."]);
    }

    let folder = with_rows(&[json!({"id": "k", "scan": "a.png"})]);
    let (bodies, _) = sent(folder, "ollama").await;
    assert_eq!(bodies[0]["messages"][0]["images"], json!([png]));
}

#[tokio::test]
async fn a_backend_that_cannot_take_a_file_is_refused_before_any_call() {
    let rows = [
        json!({"id": "picture", "scan": "a.png"}),
        json!({"id": "bill", "scan": "b.pdf"}),
    ];
    let (bodies, said) = sent(with_rows(&rows), "ollama").await;
    assert!(bodies.is_empty());
    assert_says(&said, &["`ollama:m` cannot be sent b.pdf"]);

    for flags in ["", "--trial 1"] {
        let folder = with_rows(&rows);
        let words = format!("loop --model 'exec:touch calls' {flags}");
        assert_says(&folder.run(&words).exits(2).stderr, &["cannot be sent"]);
        assert!(!folder.path("calls").exists());
    }
}

#[test]
fn a_comparison_is_refused_before_its_first_run() {
    let folder = with_rows(&[json!({"id": "picture", "scan": "a.png"})]);
    folder.always_answer(&[("picture", json!("red"))]);
    let compare = "compare --model answers:answers.jsonl --model exec:cat";
    let said = folder.run(compare).exits(2).stderr;
    assert_says(&said, &["cannot be sent a.png"]);
    assert!(!said.contains("Run 1 of 2"), "{said}");
}

#[test]
fn the_log_keeps_the_bytes_once_and_a_worker_needs_no_file() {
    let rows = ["one", "two"].map(|id| json!({"id": id, "scan": "a.png"}));
    let folder = with_rows(&rows);
    folder.run("scan").exits(0);
    std::fs::remove_file(folder.path("a.png")).unwrap();
    folder.run("scan").exits(0);
    folder.run("copy --to copy.db").exits(0);

    let next = folder.run("next --json --session copy.db").exits(0).json();
    let attachment = &next["attachments"][0];
    assert_eq!(attachment["path"], "a.png");
    assert_eq!(attachment["media_type"], "image/png");
    let copy = std::fs::read(attachment["file"].as_str().unwrap());
    assert_eq!(copy.unwrap(), PNG);

    folder.pipe("submit --key one", "red").exits(0);
    folder.run("verify").exits(0);
    let log = rusqlite::Connection::open(folder.path(".reins/gate.db")).unwrap();
    let alter = "UPDATE blobs SET packed = ?2 WHERE packed = ?1";
    assert_eq!(log.execute(alter, (PNG, OTHER_PNG)).unwrap(), 1);
    assert_says(&folder.run("verify").exits(1).stdout, &["a.png", "altered"]);
}

#[test]
#[cfg(feature = "mcp")]
fn an_mcp_client_is_given_the_files_themselves() {
    let folder = with_rows(&[json!({"id": "k", "scan": ["a.png", "b.pdf"]})]);
    let mut agent = crate::mcp::Agent::start(&folder);
    let reply = agent.request("tools/call", r#"{"name": "next", "arguments": {}}"#);
    let blocks = &reply["result"]["content"];
    assert_says(blocks[0]["text"].as_str().unwrap(), &["attachments"]);
    assert_eq!(blocks[1]["data"], BASE64_STANDARD.encode(PNG));
    assert_eq!(blocks[2]["resource"]["mimeType"], "application/pdf");
}

#[test]
fn a_changed_picture_makes_its_answer_stale_and_a_redo_takes_the_new_one() {
    let folder = with_settings("items: '*.png'\nattach: path");
    folder.write("a.png", PNG);
    folder.pipe("submit --key a.png", "red").exits(0);
    for (bytes, stale) in [(OTHER_PNG, 1), (PNG, 0), (OTHER_PNG, 1)] {
        folder.write("a.png", bytes);
        folder.run("scan").exits(0);
        assert_eq!(folder.stale_keys("").len(), stale);
    }
    folder.run("redo --changed").exits(0);
    let next = folder.run("next --json").exits(0).json();
    let copy = std::fs::read(next["attachments"][0]["file"].as_str().unwrap());
    assert_eq!(copy.unwrap(), OTHER_PNG);
    folder.run("verify").exits(0);
}

#[cfg(unix)]
#[test]
fn a_path_obeys_the_limits_of_the_file_ground() {
    let outside = Folder::empty();
    outside.write("secret.png", PNG);
    let absolute = outside.path("secret.png");
    let refused = [
        (absolute.to_str().unwrap(), "no such file"),
        ("link.png", "no such file"),
        (".hidden/a.png", "no such file"),
        ("missing.png", "no such file"),
        ("gate.md", "not a PNG"),
        ("large.png", "limit of 16 MiB"),
    ];
    for (path, why) in refused {
        let folder = with_rows(&[json!({"id": "k", "scan": path})]);
        folder.write(".hidden/a.png", PNG);
        folder.write("large.png", [PNG, &vec![0; 16 << 20]].concat());
        std::os::unix::fs::symlink(&absolute, folder.path("link.png")).unwrap();
        assert_says(&folder.run("scan").exits(2).stderr, &["item k", path, why]);
    }
}

#[test]
fn a_field_that_no_item_has_is_refused() {
    let folder = with_rows(&[json!({"id": "k", "scans": "a.png"})]);
    assert_says(&folder.run("next").exits(2).stderr, &["`attach`", "scans"]);
}
