//! Stored Logs keep opening, and a PostgreSQL Log works through the commands.

use std::io::Write;

use crate::support::{Folder, edit, project};

const RELEASED_FORMATS: [i64; 1] = [1];

#[test]
fn a_log_of_each_released_format_opens_and_reading_leaves_it_as_it_is() {
    for format in RELEASED_FORMATS {
        let (folder, fixture) = (Folder::empty(), |end| {
            project(&format!("tests/fixtures/logs/format-{format}{end}"))
        });
        std::fs::copy(fixture(".db"), folder.path("old.db")).unwrap();
        let verified = folder.run("verify --session old.db --json").exits(0).json();
        assert_eq!(
            (
                verified["attempts"].as_u64(),
                verified["mismatches"].as_array()
            ),
            (Some(14), Some(&vec![]))
        );
        // A results file that an older reins wrote must still be recognised as the Log's own.
        std::fs::copy(fixture(".jsonl"), folder.path("old-results.jsonl")).unwrap();
        folder.run("export --session old.db").exits(0);
        // Its one decided item gains its review, which format 1 kept out of the file.
        let review =
            r#","review":{"accepted":true,"note":"Her only address","by":"","corrected":false}"#;
        assert_eq!(
            edit(&folder.read("old-results.jsonl"), review, ""),
            std::fs::read_to_string(fixture(".jsonl")).unwrap()
        );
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
        assert!(
            std::fs::read(folder.path("old.db")).unwrap() == std::fs::read(fixture(".db")).unwrap()
        );
    }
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
