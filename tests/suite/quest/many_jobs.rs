//! A loop with many calls in flight, and one that shares its Log.

use std::process::Command;
use std::time::Duration;

use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::Folder;

const ITEMS: usize = 150;

/// Runs a job for each item after the shell command `limit`, and gives the standard error.
async fn loop_under(limit: &str) -> String {
    let message = json!({"content": r#"{"email": "kim@example.com"}"#});
    let reply = ResponseTemplate::new(200)
        .set_body_json(json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
        .set_delay(Duration::from_millis(300));
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(reply).mount(&server).await;

    let folder = Folder::contacts(0);
    let rows: String = (0..ITEMS)
        .map(|n| format!("k{n},Write to kim@example.com.\n"))
        .collect();
    folder.write("items.csv", format!("id,source\n{rows}"));
    let script = format!("{limit}; exec \"$0\" loop --model openai:m --jobs {ITEMS} --base-url $1");
    let output = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_reins"), &server.uri()])
        .current_dir(folder.path(""))
        .env_clear()
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    assert!(!said.contains("trying again"), "{said}");
    assert_eq!(folder.run("log --json").rows().len(), ITEMS);
    assert_eq!(folder.run("status --json").json()["PASS"], ITEMS);
    said
}

#[tokio::test]
async fn the_limit_on_open_files_is_raised_to_suit_the_jobs() {
    let said = loop_under("ulimit -Sn 100").await;
    assert!(said.contains("150 at a time"), "{said}");
}

#[tokio::test]
async fn fewer_jobs_run_where_it_cannot_be_raised() {
    let said = loop_under("ulimit -n 114").await;
    assert!(said.contains("50 of the 150 jobs"), "{said}");
}

#[test]
fn the_results_keep_the_logs_order_when_another_process_locks_an_item() {
    let folder = Folder::contacts(8);
    let model = format!(
        r#"n=$(sed 's/.*"key":"k\([0-9]\)".*/\1/')
        reply() {{ echo "{{\"email\": \"u$1@example.com\"}}"; }}
        [ $n = 1 ] && reply 7 | '{}' submit --key k7 --out other.jsonl > /dev/null
        reply $n"#,
        env!("CARGO_BIN_EXE_reins")
    );
    folder.write("model.sh", model);
    folder.run("loop --model 'exec:sh model.sh'").exits(0);

    let exported = folder.run("export --to -").exits(0);
    assert_eq!(exported.rows()[1]["key"], "k7");
    assert_eq!(folder.read("gate-results.jsonl"), exported.stdout);
}
