//! `reins lsp`, driven over its standard input and output.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{Folder, edit};

pub const CLAIMS: &str = r#"---
escalate_on: [too large]
export:
  - limit
---

## reins:Task

```text
Keep under {{ define.limit }}. {% raw %}{{ define.limit }}{% endraw %} The limit is firm.
```

## tangl:Subject

- this document is `claims`

## tangl:Definitions

- `limit` means 500
- `ran` means the outcome of command `touch ran {{ define.limit }}`
- `item` means
  - has `text` as Text
- `line` means
  - has `amount` as Number
- `submission` means
  - has `amount` as Number
  - has `lines` as a list of `line`

## tangl:Rules

- `too large` when `amount` is greater than `limit`
- `refund` when any of `lines` as `one` satisfies `one`.`amount` is less than 0

## tangl:Cases

- in case of `can pass`
  - `too large` is a counter rule
    - coach "At most {{ define.limit }}."
  - `refund` is a counter rule, level review
    - show `one`

## reins:Examples

| amount | lines | verdict | root cause |
|---|---|---|---|
| 40 | `[{"amount": 40}]` | PASS | |
| 900 | [] | FAIL | too large |
"#;

/// An editor with `gate.md` open.
struct Editor {
    folder: Folder,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    text: String,
    /// The first findings for the text that it opened.
    findings: Value,
}

impl Editor {
    fn open(text: &str) -> Self {
        let folder = Folder::empty();
        let mut command = folder.command("lsp");
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = piped.spawn().unwrap();
        let mut editor = Self {
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            folder,
            server,
            text: text.to_owned(),
            findings: Value::Null,
        };
        editor
            .request("initialize", json!({"capabilities": {}}))
            .unwrap();
        let document = json!({"uri": editor.uri(), "version": 1, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor.findings = editor.next_findings();
        editor
    }

    fn uri(&self) -> String {
        format!("file://{}", self.folder.path("gate.md").display())
    }

    fn notify(&mut self, method: &str, params: Value) {
        let message = Message::from(Notification::new(method.into(), params));
        message.write(&mut self.input).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let message = Message::from(Request::new(1.into(), method.into(), params));
        message.write(&mut self.input).unwrap();
        loop {
            if let Message::Response(answer) = Message::read(&mut self.output).unwrap().unwrap() {
                return answer.response_result.map_err(|error| error.message);
            }
        }
    }

    fn next_findings(&mut self) -> Value {
        match Message::read(&mut self.output).unwrap().unwrap() {
            Message::Notification(note) => note.params["diagnostics"].clone(),
            other => panic!("{other:?}"),
        }
    }

    /// The position of the `^` in `place`, which without it is a part of the text.
    fn position(&self, place: &str) -> Value {
        let start = self.text.find(&place.replace('^', "")).expect(place);
        let before = &self.text[..start + place.find('^').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"line": before.matches('\n').count(), "character": column})
    }

    fn ask(&mut self, feature: &str, place: &str, mut more: Value) -> Result<Value, String> {
        more["textDocument"] = json!({"uri": self.uri()});
        more["position"] = self.position(place);
        self.request(&format!("textDocument/{feature}"), more)
    }

    fn at(&mut self, feature: &str, place: &str) -> Value {
        self.ask(feature, place, json!({})).unwrap()
    }

    /// The text with these edits.
    fn with(&self, edits: &Value) -> String {
        let mut units: Vec<_> = self.text.encode_utf16().collect();
        let offset = |position: &Value| {
            let lines = self.text.split_inclusive('\n');
            let above = lines.take(position["line"].as_u64().unwrap() as usize);
            let start: usize = above.map(|line| line.encode_utf16().count()).sum();
            start + position["character"].as_u64().unwrap() as usize
        };
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }

    fn renamed(&mut self, place: &str, name: &str) -> Result<String, String> {
        let edit = self.ask("rename", place, json!({"newName": name}))?;
        Ok(self.with(&edit["changes"][self.uri()]))
    }

    /// The text after the completion with this label is taken.
    fn completed(&mut self, place: &str, label: &str) -> String {
        let items = self.at("completion", place);
        let item = items
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["label"] == label);
        self.with(&json!([item.expect(label)["textEdit"]]))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

#[test]
fn a_finding_comes_with_its_fix_and_goes_with_it() {
    let good = CLAIMS
        .replace("`refund`", "`🙂 환불`")
        .replace('\n', "\r\n");
    let mut editor = Editor::open(&edit(&good, "is less than 0", "< 0"));
    let finding = editor.findings[0].clone();
    assert_eq!(finding["range"]["start"], editor.position("^< 0"));

    let actions = editor.ask("codeAction", "^< 0", json!({"range": finding["range"]}));
    let [fix, all] = [0, 1].map(|it| actions.as_ref().unwrap()[it]["edit"]["changes"].clone());
    let edits = &fix[editor.uri()];
    assert_eq!(editor.with(edits), good);
    assert_eq!(editor.with(&all[editor.uri()]), good);

    let change = json!({"range": edits[0]["range"], "text": edits[0]["newText"]});
    let params = json!({"textDocument": {"uri": editor.uri()}, "contentChanges": [change]});
    editor.notify("textDocument/didChange", params);
    assert_eq!(editor.next_findings(), json!([]));
}

#[test]
fn the_warnings_of_the_search_follow() {
    let never = "\n  - `amount` is less than 0\n  - and `amount` is greater than 0";
    let rule = " any of `lines` as `one` satisfies `one`.`amount` is less than 0";
    let without_show = edit(CLAIMS, "    - show `one`\n", "");
    let mut editor = Editor::open(&edit(&without_show, rule, never));
    assert_eq!(editor.findings, json!([]));
    assert!(editor.next_findings().to_string().contains("never-fires"));
}

#[test]
fn names_are_followed_in_a_document_with_errors() {
    let mut editor = Editor::open(&edit(CLAIMS, "is less than 0", "is nonsense"));
    let places = [
        ("`one`.`^amount`", "^`amount` as Number\n- `submission`"),
        ("when `^amount`", "^`amount` as Number\n  - has `lines`"),
        ("`^one`.", "as ^`one`"),
        ("`^refund` is a", "^`refund` when"),
        ("FAIL | ^too", "^`too large` when"),
        ("under {{ define.^limit", "^`limit` means"),
    ];
    for (mention, declaration) in places {
        let found = editor.at("definition", mention);
        assert_eq!(
            found["range"]["start"],
            editor.position(declaration),
            "{mention}"
        );
    }
    let references = editor.at("references", "`^limit` means");
    assert_eq!(references.as_array().unwrap().len(), 5);
    assert_eq!(
        editor.at("hover", "than `^limit`")["contents"]["value"],
        "`limit` is a Definition.\n\n```markdown\n- `limit` means 500\n```"
    );
    assert_eq!(editor.at("formatting", "^---"), Value::Null);
    let refusal = editor.renamed("`^limit`", "cap").unwrap_err();
    assert!(refusal.contains("cannot be read"), "{refusal}");
}

#[test]
fn a_case_is_followed_into_the_document_that_has_it() {
    let see = "## tangl:See\n\n- see `base` from `base`\n\n## tangl:Definitions";
    let node = "  - `other` is a counter rule checking `base`.`can pass`\n  - `refund` is";
    let text = edit(
        &edit(CLAIMS, "## tangl:Definitions", see),
        "  - `refund` is",
        node,
    );
    let mut editor = Editor::open(&text);
    editor
        .folder
        .write("base.md", "## tangl:Cases\n\n- in case of `can pass`\n");
    let found = editor.at("definition", "`base`.`^can");
    assert!(found["uri"].as_str().unwrap().ends_with("/base.md"));
    assert_eq!(found["range"]["start"], json!({"line": 2, "character": 13}));
}

#[test]
fn a_rename_reaches_templates_settings_and_examples() {
    let mut editor = Editor::open(CLAIMS);
    let rule = editor.renamed("`^too large` is", "over");
    assert_eq!(rule.unwrap(), CLAIMS.replace("too large", "over"));

    let mut expected = CLAIMS
        .replace("`limit`", "`the cap`")
        .replace("- limit", "- the cap");
    expected = edit(
        &expected,
        "under {{ define.limit",
        "under {{ define[\"the cap\"]",
    );
    expected = edit(
        &expected,
        "ran {{ define.limit",
        "ran {{ define[\"the cap\"]",
    );
    expected = edit(
        &expected,
        "most {{ define.limit",
        "most {{ define['the cap']",
    );
    assert_eq!(editor.renamed("`^limit`", "the cap").unwrap(), expected);

    let entry = editor.renamed("as `^one`", "each");
    assert_eq!(entry.unwrap(), CLAIMS.replace("`one`", "`each`"));

    let mut expected = edit(CLAIMS, "when `amount`", "when `total`");
    expected = edit(
        &expected,
        "`amount` as Number\n  - has",
        "`total` as Number\n  - has",
    );
    expected = edit(&expected, "| amount |", "| total |");
    assert_eq!(editor.renamed("when `^amount`", "total").unwrap(), expected);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let mut editor = Editor::open(CLAIMS);
    editor.folder.write(
        "turn.md",
        "## tangl:See\n- see `r` from `reins/ratchet`\n## tangl:Rules\n\
         - `x` when `root cause` equals \"refund\"\n",
    );
    let refusals = [
        ("as `^one`", "limit", "already names"),
        ("`^text`", "body", "field of the items"),
        ("`^submission`", "reply", "not this document's"),
        ("`^refund`", "credit", "turn.md names"),
        ("`^too large`", "a|b", "only letters"),
        // The example's JSON has the old name.
        ("`one`.`^amount`", "price", "would break line 46"),
    ];
    for (place, name, why) in refusals {
        let refusal = editor.renamed(place, name).unwrap_err();
        assert!(refusal.contains(why), "{place}: {refusal}");
    }
}

#[test]
fn names_and_phrases_are_completed() {
    let typing = [
        ("than `limit`", "than `li^", "limit"),
        ("than `limit`", "than `l^x`", "limit"),
        ("than `limit`", "than lim^", "limit"),
        (
            "`one`.`amount` is less than 0\n",
            "`one`.`a^` is less than 0\n",
            "amount",
        ),
        (
            "is greater than `limit`",
            "is gre^ `limit`",
            "is greater than",
        ),
        ("`text` as Text", "`text` as T^", "Text"),
        ("## tangl:Cases", "## tangl:C^", "tangl:Cases"),
    ];
    for (whole, begun, label) in typing {
        let mut editor = Editor::open(&edit(CLAIMS, whole, &begun.replace('^', "")));
        assert_eq!(editor.completed(begun, label), CLAIMS, "{begun}");
        assert_eq!(editor.at("completion", "limit is ^firm"), json!([]));
    }
}

#[test]
fn each_example_shows_its_verdict_and_nothing_is_run() {
    let node = "  - `broken` is a counter rule\n  - `refund` is";
    let rule = "- `broken` when `ran`.`exit code` equals 1\n- `refund` when";
    let mut editor = Editor::open(&edit(
        &edit(CLAIMS, "  - `refund` is", node),
        "- `refund` when",
        rule,
    ));
    assert!(editor.findings.to_string().contains("needs `ran`"));
    editor.at("inlayHint", "^---");
    assert!(!editor.folder.path("ran").exists());

    let mut editor = Editor::open(&edit(CLAIMS, "| 40 |", "| 501 |"));
    let hints = editor.at("inlayHint", "^---");
    assert_eq!(hints[0]["label"], "✗ FAIL by `too large`");
    assert_eq!(hints[1]["label"], "✓ FAIL by `too large`");
    assert_eq!(hints[1]["position"], editor.position("| too large |^"));
}

#[test]
fn formatting_changes_only_the_lines_that_need_it() {
    let mut editor = Editor::open(&edit(CLAIMS, "means 500", "MEANS   500"));
    let edits = editor.at("formatting", "^---");
    assert_eq!(edits.as_array().unwrap().len(), 1);
    assert_eq!(editor.with(&edits), CLAIMS);
}

#[test]
fn ordinary_markdown_gets_nothing() {
    let mut editor = Editor::open("# reins: notes\n\n* `a` > 5\n\n```\n## tangl:Rules\n```\n");
    assert_eq!(editor.findings, json!([]));
    for feature in ["completion", "hover", "formatting", "codeAction", "rename"] {
        assert_eq!(editor.at(feature, "`^a`"), Value::Null);
    }
    assert!(editor.request("no/such", json!({})).is_err());
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
