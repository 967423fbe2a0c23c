//! Batches keep to the user's budgets, and to the vendors' limits.

use super::vendor::{Fate, Vendor, is_create, item_in, refusal, right};
use super::{Batched, first_fails_once};
use crate::support::{TURN, edit};

#[tokio::test]
async fn a_budget_holds_over_the_rounds() {
    let quest = Batched::new(Vendor::Anthropic, 50).await;
    let summary = quest.run("--max-cost 1").exits(3).json();
    assert_eq!(summary["stopped"], "max-cost");
    assert_eq!(summary["cost"], 0.99);
    assert!(quest.sizes().len() < 8, "{:?}", quest.sizes());

    let summary = quest.run("--max-tokens 1000").exits(3).json();
    assert_eq!(summary["stopped"], "max-tokens");
    assert_eq!(summary["tokens"], 1000);
    quest.assert_settled(28, 28);
}

#[tokio::test]
async fn a_budget_allows_for_the_batch_of_an_earlier_run() {
    let quest = Batched::new(Vendor::OpenAi, 4).await;
    quest.send_and_leave();
    let rows = quest.folder.read("items.csv") + "k4,Write to u4@example.com.\n";
    quest.folder.write("items.csv", rows);
    quest.vendor.account().end_all();
    assert_eq!(quest.run("--max-cost 0.25").exits(3).json()["cost"], 0.22);
    assert_eq!(quest.sizes(), [4]);
}

#[tokio::test]
async fn a_limit_on_items_works_each_to_its_end() {
    let quest = Batched::new(Vendor::Gemini, 9).await;
    quest.vendor.account().fate = |batch, item| match (batch, item) {
        (0, 1) => Fate::Expired,
        _ => first_fails_once(batch, item),
    };
    assert_eq!(
        quest.run("--max-items 3").exits(0).json()["stopped"],
        "max-items"
    );
    assert_eq!(quest.sizes(), [3, 2]);
    quest.assert_settled(3, 4);
}

#[tokio::test]
async fn a_vendor_that_queues_little_is_sent_less_at_a_time() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 8).await;
        quest.vendor.account().queue_limit = 5;
        quest.run("").exits(0);
        assert_eq!(quest.sizes(), [4, 4], "{vendor:?}");
        quest.assert_settled(8, 8);
    }
}

#[tokio::test]
async fn a_request_that_is_too_large_for_any_batch_is_set_aside() {
    let quest = Batched::new(Vendor::Anthropic, 2).await;
    quest.vendor.account().intercept = Some(Box::new(|_, request| {
        let has_it = String::from_utf8_lossy(&request.body).contains("u0@");
        (is_create(request) && has_it).then(|| refusal(413, "too large"))
    }));
    assert_eq!(quest.run("").exits(3).json()["stopped"], "set-aside");
    quest.assert_settled(1, 1);
}

#[tokio::test]
async fn a_turn_that_halts_sends_no_more_but_records_what_was_paid_for() {
    let quest = Batched::new(Vendor::OpenAi, 30).await;
    quest.folder.write(
        "turn.md",
        edit(TURN, "`max losses` means 20", "`max losses` means 1"),
    );
    quest.vendor.account().fate = |_, item| match item {
        0 => Fate::CutOff,
        1 => Fate::Says("no idea".to_owned()),
        _ => right(item),
    };
    assert_eq!(quest.run("--jobs 1").exits(3).json()["stopped"], "breaker");
    assert_eq!(quest.sizes(), [30]);
    quest.assert_settled(28, 30);
}

#[tokio::test]
async fn a_stronger_model_gets_a_batch_of_its_own() {
    let quest = Batched::new(Vendor::Anthropic, 3).await;
    let gate = quest.folder.read("gate.md");
    let gate = edit(&gate, "[source-lacks-email]", "[submission-shape]");
    quest.folder.write("gate.md", gate);
    quest.vendor.account().fate = |batch, item| match (batch, item) {
        (0, 1) => Fate::Expired,
        _ => first_fails_once(batch, item),
    };
    quest
        .run("--escalate-to anthropic:large?price=1000/2000")
        .exits(0);
    let account = quest.vendor.account();
    let mut later: Vec<_> = account.jobs[1..]
        .iter()
        .map(|job| &job.entries[0].body)
        .map(|body| (item_in(body), body["model"].as_str().unwrap()))
        .collect();
    later.sort_unstable();
    assert_eq!(later, [(0, "large"), (1, "m")]);
}
