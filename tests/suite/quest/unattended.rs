//! `loop`.

use std::process::Child;

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{right, wait_until};
use crate::support::{Folder, TURN, edit};

const LOOP: &str = "loop --model answers:answers.jsonl";

#[cfg(unix)]
fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn next_and_loop_compose_the_same_bytes_from_the_same_log() {
    let folder = Folder::contacts(1);
    folder.submit_email("k0", "kim at example").exits(1);
    folder.run("loop --model exec:false --patience 0").exits(3);
    let by_hand = folder.run("next --json").exits(0).json();
    folder.run("loop --model 'exec:tee -a sent.jsonl'").exits(0);
    let sent = folder.read("sent.jsonl");
    let sent: Value = serde_json::Deserializer::from_str(&sent)
        .into_iter()
        .next()
        .unwrap()
        .unwrap();
    let golden = json!({
        "key": "k0",
        "system": "You copy contact details out of documents. Never guess: give only what the document says.\n\
                   Answer with one JSON object and nothing else.\n\n\
                   Write the address as name@host, exactly as the document spells it.",
        "prompt": "Find the author's e-mail address in this document.\n\nWrite to u0@example.com or u0@gmail.com.\n\n\
                   Answer with a JSON object {\"email\": text}.\n\nFAIL. root cause = email-format\n  \
                   Fact: where=email expected=\"valid email format\" actual=\"kim at example\"",
    });
    assert_eq!(sent, golden);
    assert_eq!(
        (&by_hand["system"], &by_hand["prompt"]),
        (&golden["system"], &golden["prompt"])
    );
}

#[test]
fn each_item_is_worked_to_its_end_and_a_finished_quest_says_so() {
    let folder = Folder::contacts(3);
    folder.prepare_answers(3, |n| vec!["x".into(), right(n)]);
    assert!(
        folder
            .run(&format!("{LOOP} --max-items 2"))
            .exits(0)
            .stderr
            .contains("--max-items")
    );
    assert_eq!(folder.logged("key"), json!(["k0", "k0", "k1", "k1"]));
    let rest = folder.run(LOOP).exits(0);
    assert!(
        rest.stderr.contains("k2, attempt 1: FAIL") && rest.stdout.contains("3 on attempt 2"),
        "{rest:?}"
    );
    let whole = folder.read("gate-results.jsonl");
    folder.write("gate-results.jsonl", &whole[..40]);
    assert!(
        folder
            .run(LOOP)
            .exits(0)
            .stdout
            .contains("To start over, delete .reins/gate.db and gate-results.jsonl")
    );
    assert_eq!(folder.read("gate-results.jsonl"), whole);
}

#[test]
fn many_jobs_record_each_item_once() {
    let folder = Folder::contacts(300);
    folder.prepare_answers(300, |n| vec!["x".into(), right(n)]);
    let summary = folder
        .run(&format!("{LOOP} --jobs 64 --json"))
        .exits(0)
        .json();
    assert_eq!(
        (&summary["stopped"], &summary["attempts"]),
        (&json!("finished"), &json!(600))
    );
    assert_eq!(
        (folder.states(), folder.result_lines().len()),
        ("PASS 300".into(), 300)
    );
}

#[test]
fn an_outage_goes_round_the_items_until_the_turn_halts() {
    let folder = Folder::contacts(3);
    folder.write(
        "turn.md",
        edit(TURN, "`max outages` means 5", "`max outages` means 4"),
    );
    let stopped = folder.run("loop --model exec:false --patience 0").exits(3);
    assert!(
        stopped
            .stderr
            .contains("halted it because `the service is down`"),
        "{stopped:?}"
    );
    assert_eq!(folder.logged("key"), json!(["k0", "k1", "k2", "k0"]));

    let folder = Folder::contacts(3);
    folder
        .run("loop --model exec:false --patience 0 --max-items 2")
        .exits(3);
    assert_eq!(folder.logged("key"), json!(["k0", "k1", "k0", "k1", "k0"]));
}

#[test]
fn an_item_in_trouble_is_set_aside_for_this_run_only() {
    let folder = Folder::contacts(3);
    folder.prepare_answers(3, |n| if n == 0 { vec![] } else { vec![right(n)] });
    assert!(folder.run(LOOP).exits(3).stderr.contains("set aside"));
    assert_eq!(folder.logged("trouble"), json!(["ITEM", null, null]));
    folder.prepare_answers(3, |n| vec![right(n)]);
    folder.run(LOOP).exits(0);
}

#[test]
fn a_budget_holds_even_when_the_model_counts_no_tokens() {
    let folder = Folder::contacts(5);
    folder.prepare_answers(5, |n| vec![right(n)]);
    assert!(
        folder
            .run(&format!("{LOOP} --max-tokens 100"))
            .exits(3)
            .stderr
            .contains("--max-tokens")
    );
    assert_eq!(folder.states(), "PASS 2, TODO 3");
}

#[test]
fn a_trial_keeps_nothing() {
    let folder = Folder::contacts(10);
    folder.prepare_answers(10, |n| vec![right(n)]);
    let summary = folder
        .run(&format!("{LOOP} --trial 2 --json"))
        .exits(0)
        .json();
    assert_eq!(
        summary["projected_tokens"],
        summary["tokens"].as_u64().unwrap() * 5
    );
    assert!(!folder.path(".reins").exists() && !folder.path("gate-results.jsonl").exists());
    folder.submit_email("k0", &right(0)).exits(0);
    let shown = folder.run(&format!("{LOOP} --trial 1")).exits(0).stdout;
    assert!(
        shown.contains(", attempt 1: PASS")
            && !shown.contains("k0")
            && shown.contains("Projected for 9 items"),
        "{shown}"
    );
    assert_eq!(folder.states(), "PASS 1, TODO 9");
}

#[cfg(unix)]
#[test]
fn an_interrupt_records_the_calls_in_flight_and_starts_no_more() {
    for kind in [Signal::INT, Signal::TERM] {
        let folder = Folder::contacts(5);
        let mut running = folder.start_held_loop("--jobs 2");
        wait_until(|| folder.calls().len() == 2);
        signal(&running.0, kind);
        running.wait_for_notice("Interrupt again");
        folder.write("go", "");
        assert_eq!(running.code(), Some(130));
        assert_eq!(
            (
                folder.states(),
                folder.calls().len(),
                folder.result_lines().len()
            ),
            ("PASS 2, TODO 3".into(), 2, 2)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_second_interrupt_leaves_at_once() {
    let folder = Folder::contacts(1);
    let mut running = folder.start_held_loop("");
    wait_until(|| folder.calls().len() == 1);
    signal(&running.0, Signal::INT);
    running.wait_for_notice("Interrupt again");
    signal(&running.0, Signal::INT);
    assert_eq!(
        (running.code(), folder.logged("key")),
        (Some(130), json!([]))
    );
}

#[test]
fn a_loop_waits_for_another_and_takes_over_when_it_dies() {
    let folder = Folder::contacts(2);
    folder.prepare_answers(2, |n| vec![right(n)]);
    let mut first = folder.start_held_loop("");
    wait_until(|| folder.calls().len() == 1);
    let mut second = folder.start(LOOP);
    second.wait_for_notice("Waiting for the items");
    assert_eq!(folder.states(), "PASS 1, TODO 1");
    first.0.kill().unwrap();
    assert_eq!(
        (second.code(), folder.logged("key")),
        (Some(0), json!(["k1", "k0"]))
    );
}

#[test]
fn a_loop_on_old_documents_saves_what_is_in_flight_and_stops() {
    let folder = Folder::contacts(3);
    let mut running = folder.start_held_loop("");
    wait_until(|| folder.calls().len() == 1);
    folder.edit_gate("Never guess", "Do not guess");
    folder.run("next").exits(0);
    folder.write("go", "");
    running.wait_for_notice("adopted edited documents");
    assert_eq!(
        (running.code(), folder.states()),
        (Some(3), "PASS 1, TODO 2".into())
    );
}

#[test]
fn an_attempt_that_was_overtaken_changes_nothing() {
    let folder = Folder::contacts(1);
    let mut running = folder.start_held_loop("");
    wait_until(|| folder.calls().len() == 1);
    folder.submit_email("k0", "u0@gmail.com").exits(0);
    folder.write("go", "");
    assert_eq!(
        (running.code(), folder.logged("verdict")),
        (Some(0), json!(["REVIEW"]))
    );
}

#[test]
fn a_trial_that_meets_trouble_does_not_point_to_the_log() {
    let folder = Folder::contacts(1);
    folder.prepare_answers(1, |_| Vec::new());
    let told = folder
        .run("loop --trial 1 --model answers:answers.jsonl")
        .exits(3)
        .stderr;
    assert!(
        told.contains("last trouble") && !told.contains("reins log"),
        "{told}"
    );
}
