//! Claims that have a holder, and the Stop hook that works through them.

use serde_json::{Value, json};

use super::{email, right};
use crate::support::Folder;

fn on_both_stores(items: usize) -> impl Iterator<Item = Folder> {
    std::iter::once(Folder::contacts(items)).chain(Folder::contacts(items).on_postgres())
}

impl Folder {
    /// What the hook answers when the agent of `session` stops with these last words.
    pub fn stop(&self, session: &str, said: &str) -> Value {
        let event = json!({
            "session_id": session,
            "hook_event_name": "Stop",
            "last_assistant_message": said,
        });
        self.pipe("hook", &event.to_string()).exits(0).json()
    }
}

#[track_caller]
fn assert_blocks(answer: &Value, words: &str) {
    assert_eq!(answer["decision"], "block", "{answer}");
    let reason = answer["reason"].as_str().unwrap();
    assert!(reason.contains(words), "{reason}");
}

#[test]
fn a_holder_keeps_its_item_across_a_fail() {
    for folder in on_both_stores(3) {
        assert_eq!(folder.next_key("--claim --as kim"), "k0");
        folder.submit_email("k0", "wrong").exits(1);
        assert_eq!(folder.next_key("--as lee"), "k1");
        assert_eq!(folder.next_key("--as kim"), "k0");
        folder.run("next --as lee --key k0").exits(2);
        let answer = email(&right(0));
        folder.pipe("submit --as lee --key k0", &answer).exits(2);

        folder.pipe("submit --as kim", &answer).exits(0);
        folder.pipe("submit --as kim", &answer).exits(2);
        assert_eq!(folder.next_key("--as kim"), "k2");
    }
}

#[test]
fn a_holder_has_one_item_and_can_be_made_to_let_go() {
    for folder in on_both_stores(2) {
        assert_eq!(folder.next_key("--as kim"), "k0");
        assert_eq!(folder.next_key("--as kim --key k1"), "k1");
        assert_eq!(folder.next_key("--as lee"), "k0");
        assert_eq!(folder.next_key("--claim"), Value::Null);
        folder.run("next --release --key k1").exits(0);
        assert_eq!(folder.next_key("--claim"), "k1");
        assert_eq!(folder.next_key("--as kim"), Value::Null);
        folder.run("next --as ''").exits(2);
    }
}

#[test]
fn the_hook_judges_each_sessions_last_words_until_nothing_is_left() {
    for folder in on_both_stores(2) {
        let first = folder.stop("one", "Hello.");
        let next = folder.run("next --key k0 --json").json();
        let [system, prompt] = ["system", "prompt"].map(|name| next[name].as_str().unwrap());
        assert_eq!(first["reason"], format!("{system}\n\n{prompt}"));
        assert_blocks(&folder.stop("two", "Hello."), &right(1));
        assert_blocks(&folder.stop("one", "All done!"), "submission-shape");

        assert_eq!(folder.stop("one", &email(&right(0))), json!({}));
        let gemini = json!({
            "session_id": "two",
            "hook_event_name": "AfterAgent",
            "prompt_response": email(&right(1)),
        });
        assert_eq!(folder.pipe("hook", &gemini.to_string()).stdout, "{}\n");
        assert_eq!(folder.logged("verdict"), json!(["FAIL", "PASS", "PASS"]));
    }
}

#[test]
fn the_hook_moves_on_from_an_item_that_is_out_of_tries_or_was_concluded() {
    let folder = Folder::contacts(3);
    for _ in 0..3 {
        assert_blocks(&folder.stop("one", "No."), &right(0));
    }
    assert_blocks(&folder.stop("one", "No."), &right(1));
    folder.submit_email("k1", &right(1)).exits(0);
    assert_blocks(&folder.stop("one", "I submitted it."), &right(2));
    assert_eq!(folder.states(), "DONE 1, PASS 1, TODO 1");
}

#[test]
fn the_hook_lets_an_agent_stop_when_only_trouble_is_left() {
    let folder = Folder::with_word_quest("items: items.csv", "good {{ item.id }}");
    folder.write("items.csv", "id\na\nb\n");
    let ground = "- `run` means the outcome of command `no-such-program`\n";
    folder.edit_gate("## tangl:Rules", &format!("{ground}\n## tangl:Rules"));
    folder.edit_gate("`submission` equals \"odd\"", "`run`.`exit code` equals 1");
    assert_blocks(&folder.stop("one", "Hello."), "good a");
    assert_blocks(&folder.stop("one", "good"), "good b");
    assert_eq!(folder.stop("one", "good"), json!({}));
    assert_eq!(folder.next_key("--claim"), "a");
}

#[test]
fn the_hook_judges_nothing_and_exits_0_when_it_cannot_or_should_not() {
    let folder = Folder::contacts(1);
    folder.stop("one", "Hello.");
    let said = email(&right(0));
    let event = |more: Value| {
        let mut event = json!({"session_id": "one", "last_assistant_message": said});
        let fields = event.as_object_mut().unwrap();
        fields.extend(more.as_object().unwrap().clone());
        event.to_string()
    };
    for (command, input) in [
        ("hook", event(json!({"background_tasks": [{"id": "b1"}]}))),
        ("hook", event(json!({"hook_event_name": "SubagentStop"}))),
        ("hook", event(json!({"session_id": null}))),
        ("hook", "not JSON".to_owned()),
        ("hook --no-such-flag", event(json!({}))),
        ("hook --quest missing.md", event(json!({}))),
    ] {
        assert_eq!(folder.pipe(command, &input).exits(0).stdout, "{}\n");
    }
    folder.write("gate.md", folder.read("gate.md") + "\nAn edit.\n");
    assert_eq!(folder.stop("one", &said), json!({}));
    assert_eq!(folder.logged("verdict"), json!([]));
}
