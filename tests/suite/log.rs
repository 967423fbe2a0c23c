//! Stored Logs keep opening, and a PostgreSQL Log works through the commands.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Folder, edit, project};

/// A folder with the stored Log of this format as `old.db`, beside the results file written with it.
fn stored(format: u32) -> Folder {
    let folder = Folder::empty();
    std::fs::copy(fixture(format, "db"), folder.path("old.db")).unwrap();
    std::fs::copy(fixture(format, "jsonl"), folder.path("old-results.jsonl")).unwrap();
    folder
}

fn fixture(format: u32, extension: &str) -> PathBuf {
    project(&format!("tests/fixtures/logs/format-{format}.{extension}"))
}

#[test]
fn a_log_of_each_format_opens_and_reading_leaves_it_as_it_is() {
    for (format, attempts) in [(1, 14), (2, 12)] {
        let folder = stored(format);
        let verified = folder.run("verify --session old.db --json").exits(0).json();
        assert_eq!(verified["attempts"], attempts);
        assert_eq!(verified["mismatches"], json!([]));

        // A results file that an older reins wrote must still be recognised as the Log's own.
        folder.run("export --session old.db").exits(0);
        let mut results = folder.read("old-results.jsonl");
        if format == 1 {
            // Its one decided item gains its review, which format 1 kept out of the file.
            let review = r#","review":{"accepted":true,"note":"Her only address","by":"","corrected":false}"#;
            results = edit(&results, review, "");
        }
        let written = std::fs::read_to_string(fixture(format, "jsonl")).unwrap();
        assert_eq!(results, written);

        // In today's format, `export` notes the results file's fingerprint in the Log.
        let bytes = |path| std::fs::read(path).unwrap();
        let unread = match format {
            1 => bytes(fixture(format, "db")),
            _ => bytes(folder.path("old.db")),
        };
        for command in [
            "status",
            "log",
            "review",
            "report",
            "export --to all.xlsx",
            "copy --to new.db",
        ] {
            folder.run(&format!("{command} --session old.db")).exits(0);
        }
        assert!(bytes(folder.path("old.db")) == unread, "format {format}");
    }
}

#[test]
fn a_stored_log_of_format_2_goes_on_where_it_stopped() {
    let folder = stored(2);
    folder.run("init").exits(0);
    let run = folder.run("loop --session old.db --model answers:answers.jsonl --json");
    assert_eq!(run.exits(0).json()["status"]["PASS"], 5);
    let verified = folder.run("verify --session old.db --json").exits(0).json();
    assert_eq!(verified["attempts"], 13);
}

/// A Log of this folder's own, on the tests' server if there is one.
pub fn postgres_url(folder: &Folder) -> Option<String> {
    let Ok(server) = std::env::var("REINS_TEST_POSTGRES") else {
        skip("a test on PostgreSQL, as REINS_TEST_POSTGRES is not set");
        return None;
    };
    Some(format!(
        "{server}{}quest={}",
        if server.contains('?') { '&' } else { '?' },
        folder.path("").display()
    ))
}

/// Unlike `eprintln!`, this is not captured.
pub fn skip(what: &str) {
    std::io::stderr()
        .write_all(format!("skipped: {what}\n").as_bytes())
        .unwrap();
}

#[test]
fn postgres_takes_a_copy_and_adopts_documents_only_when_told() {
    let mut folder = Folder::contacts(2);
    let Some(url) = postgres_url(&folder) else {
        return;
    };
    folder
        .pipe("submit --key k0", r#"{"email": "u0@example.com"}"#)
        .exits(0);
    folder.run(&format!("copy --to '{url}'")).exits(0);
    folder.env.push(("REINS_SESSION".into(), url));

    folder.write(
        "gate.md",
        edit(&folder.read("gate.md"), "Never guess", "Do not guess"),
    );
    assert!(folder.run("next").exits(2).stderr.contains("--adopt"));
    assert_eq!(
        folder.run("next --adopt --json").exits(0).json()["key"],
        "k1"
    );
    folder.write(
        "answers.jsonl",
        r#"{"key": "k1", "answers": ["", {"email": "u1@example.com"}]}"#,
    );
    folder.run("loop --model answers:answers.jsonl").exits(0);
    folder.run("status --check").exits(0);
    assert_eq!(folder.read("gate-results.jsonl").lines().count(), 2);

    folder.run("copy --to back.db").exits(0);
    assert_eq!(
        folder.run("log --json --session back.db").exits(0).stdout,
        folder.run("log --json").stdout
    );
}
