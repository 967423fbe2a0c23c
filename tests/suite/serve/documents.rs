//! Editing the gate and the turn.

use serde_json::{Value, json};

use super::{Answered, Served};
use crate::support::{Folder, TURN, edit};

fn save(served: &Served, role: &str, file: &Value, old: &str, new: &str) -> Answered {
    let text = edit(file["text"].as_str().unwrap(), old, new);
    served.post(
        "save",
        json!({"role": role, "text": text, "version": file["version"]}),
    )
}

#[test]
fn a_file_keeps_its_line_ends_and_its_mark() {
    let folder = Folder::contacts(1);
    let original = format!("\u{feff}{}", folder.read("gate.md").replace('\n', "\r\n"));
    folder.write("gate.md", &original);
    let served = Served::start(&folder);
    let file = served.get("document", &[("role", "gate")]);
    let saved = save(&served, "gate", &file, "naver.com", "daum.net").json();
    assert_eq!(
        folder.read("gate.md"),
        edit(&original, "naver.com", "daum.net")
    );
    assert_eq!(saved, served.get("document", &[("role", "gate")]));
}

#[test]
fn a_file_that_changed_or_appeared_meanwhile_is_left_as_it_is() {
    let folder = Folder::contacts(1);
    let served = Served::start(&folder);
    let gate = served.get("document", &[("role", "gate")]);
    let turn = served.get("document", &[("role", "turn")]);
    let theirs = folder.read("gate.md") + "\nTheirs.\n";
    folder.write("gate.md", &theirs);
    folder.write("turn.md", TURN);

    assert_eq!(
        save(&served, "gate", &gate, "naver.com", "daum.net").status,
        409
    );
    assert_eq!(
        save(&served, "turn", &turn, "tries` means 3", "tries` means 4").status,
        409
    );
    let unversioned = json!({"role": "gate", "text": gate["text"]});
    assert_eq!(served.post("save", unversioned).status, 409);
    assert_eq!(
        [folder.read("gate.md"), folder.read("turn.md")],
        [&theirs, TURN]
    );
}

#[test]
fn a_document_that_would_not_run_is_not_saved() {
    let folder = Folder::contacts(1);
    let served = Served::start(&folder);
    let gate = served.get("document", &[("role", "gate")]);
    let turn = served.get("document", &[("role", "turn")]);
    // An unknown name, and then a rule that one of the examples contradicts.
    for (old, new) in [
        ("when domain of `email`", "when `nothing`"),
        ("\"gmail.com\", ", ""),
    ] {
        assert_eq!(save(&served, "gate", &gate, old, new).status, 400);
    }
    for (role, text, file) in [("gate", &turn, &gate), ("turn", &gate, &turn)] {
        let swapped = json!({"role": role, "text": text["text"], "version": file["version"]});
        assert_eq!(served.post("save", swapped).status, 400);
    }
    assert_eq!(folder.read("gate.md"), gate["text"]);
    assert!(!folder.path("turn.md").exists());
}

#[test]
fn edits_are_judged_by_the_gate_that_is_on_disk_now() {
    let folder = Folder::contacts(1);
    folder.submit_email("k0", "u0@gmail.com");
    let served = Served::start(&folder);
    let verdict = || {
        let reply = r#"{"email": "u0@example.com"}"#;
        let edit = json!({"key": "k0", "reply": reply, "run_commands": false});
        served.post("judge", edit).json()["verdict"]["outcome"].clone()
    };
    assert_eq!(verdict(), "PASS");
    let gate = folder.read("gate.md");
    let without_examples = gate.split("## reins:Examples").next().unwrap();
    folder.write(
        "gate.md",
        edit(without_examples, "naver.com", "example.com"),
    );
    assert_eq!(verdict(), "REVIEW");

    folder.write(
        "gate.md",
        edit(&gate, "when domain of `email`", "when `nothing`"),
    );
    assert_eq!(served.call("GET", "/", &[], "").status, 200);
    let item = served.get("item", &[("key", "k0")]);
    assert!(item["fault"].as_str().unwrap().contains("nothing"));
}
