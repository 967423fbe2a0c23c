//! Quotations, verdicts on edits, and decisions.

use serde_json::{Value, json};

use super::{Served, on_each_store};
use crate::support::{Folder, quest};

#[test]
fn a_decision_on_an_item_that_has_moved_on_is_refused() {
    for folder in on_each_store(1) {
        folder.submit_email("k0", "u0@gmail.com");
        let served = Served::start(&folder);
        let decide = |choice: Value, seen: &Value| {
            let decision = json!({
                "key": "k0", "choice": choice, "by": "lee", "note": "", "overrides": false,
                "seen": seen
            });
            served.post("decide", decision)
        };
        let seen = served.get("item", &[("key", "k0")])["version"].clone();
        let made_up = decide(json!({"correct": r#"{"email": "a@example.com"}"#}), &seen).json();
        assert_eq!(made_up["refusal"]["cause"], "source-lacks-email");

        folder.run("review --key k0 --reject").exits(0);
        assert_eq!(decide(json!("accept"), &seen).status, 409);
        let seen = served.get("item", &[("key", "k0")])["version"].clone();
        let right = decide(json!({"correct": r#"{"email": "u0@example.com"}"#}), &seen).json();
        assert_eq!(right["standing"], "corrected");
        assert!(folder.read("gate-results.jsonl").contains(r#""by":"lee""#));
        folder.run("verify").exits(0);
    }
}

#[test]
fn quotations_are_marked_as_the_gate_would_find_them() {
    let source = "😀 The “ﬁnal” total, due on 5 March 2027, is $1,250.50 for 15 cats in a con-\n\
                  catenation. 문의는 서울에서 받습니다.";
    let folder = Folder::empty();
    let never = "`never` when `value` equals \"never\"";
    let nodes = ["`never` is a counter rule"];
    folder.write(
        "gate.md",
        quest(&["has `value` as Text"], &[], &[never], &nodes),
    );
    folder
        .pipe("scan -", &json!({"id": "a", "text": source}).to_string())
        .exits(0);
    let key = folder.run("next --json").json()["key"].clone();
    let served = Served::start(&folder);

    let units: Vec<_> = source.encode_utf16().collect();
    for (value, expected) in [
        (json!("the \"final\" TOTAL"), &["The “ﬁnal” total"][..]),
        (json!("a concatenation"), &["a con-\ncatenation"]),
        (json!("cats"), &["cats"]),
        (json!("cat"), &[]),
        (json!("1.5 cats"), &[]),
        (json!("서울"), &["서울"]),
        (json!("2027-03-05"), &["5 March 2027,"]),
        (json!(1250.5), &["1,250.50"]),
        (json!(250.5), &[]),
        (json!("?"), &[]),
    ] {
        let reply = json!({"value": value}).to_string();
        let edit = json!({"key": key, "reply": reply, "run_commands": false});
        let judged = served.post("judge", edit).json();
        let marked = |quotation: &Value| {
            let [start, end] = ["start", "end"].map(|it| quotation[it].as_u64().unwrap() as usize);
            String::from_utf16(&units[start..end]).unwrap()
        };
        let marks: Vec<_> = judged["quotations"]
            .as_array()
            .unwrap()
            .iter()
            .map(marked)
            .collect();
        assert_eq!(marks, expected, "{value}");
    }
}
