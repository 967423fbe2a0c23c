//! Whatever is cut off, and when, nothing is paid for twice.

use std::process::Stdio;
use std::sync::mpsc;

use wiremock::ResponseTemplate;

use super::vendor::{Entry, Fate, Job, Vendor, is_create, refusal, right};
use super::{Batched, first_fails_once};

/// Runs until the vendor gets its request numbered `step`, and kills the run there: before the
/// vendor acts on it, or after. It is false if the run ended first.
fn kill_at_request(quest: &Batched, step: usize, is_acted_on: bool) -> bool {
    let (sender, receiver) = mpsc::channel();
    let mut seen = 0;
    quest.vendor.account().intercept = Some(Box::new(move |account, request| {
        seen += 1;
        if seen != step + 1 {
            return None;
        }
        // SAFETY: this is the test's own child, which is waiting for the answer.
        unsafe { libc::kill(receiver.recv().unwrap(), libc::SIGKILL) };
        is_acted_on.then(|| account.serve(request));
        Some(refusal(500, "nobody hears this"))
    }));
    let mut command = quest.folder.command(&quest.words(""));
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    sender.send(child.id().try_into().unwrap()).unwrap();
    child.wait().unwrap().code().is_none()
}

async fn survives_a_kill_at_each_request(vendor: Vendor) {
    for step in 0.. {
        for is_acted_on in [false, true] {
            let quest = Batched::new(vendor, 3).await;
            quest.vendor.account().fate = first_fails_once;
            if !kill_at_request(&quest, step, is_acted_on) {
                return assert!(step >= 6, "{step}");
            }
            quest.run("").exits(0);
            assert_eq!(quest.sizes(), [3, 1], "{step} {is_acted_on}");
            quest.assert_settled(3, 4);

            // Reading changes nothing at the vendor.
            let sent = quest.vendor.server.received_requests().await.unwrap();
            if sent[step].method == "GET" {
                break;
            }
        }
    }
}

#[tokio::test]
async fn openai_is_paid_once_after_a_kill_at_each_step() {
    survives_a_kill_at_each_request(Vendor::OpenAi).await;
}

#[tokio::test]
async fn anthropic_is_paid_once_after_a_kill_at_each_step() {
    survives_a_kill_at_each_request(Vendor::Anthropic).await;
}

#[tokio::test]
async fn gemini_is_paid_once_after_a_kill_at_each_step() {
    survives_a_kill_at_each_request(Vendor::Gemini).await;
}

#[tokio::test]
async fn a_reply_is_judged_once_after_kills_while_judging() {
    let quest = Batched::new(Vendor::Anthropic, 40).await;
    quest.vendor.account().fate = |batch, item| match batch {
        0 => Fate::Says("no idea".to_owned()),
        _ => right(item),
    };
    quest.kill_at("attempt 1: FAIL");
    quest.kill_at("attempt 2: PASS");
    quest.run("").exits(0);
    assert_eq!(quest.sizes(), [40, 40]);
    assert_eq!(quest.folder.run("log --json").rows().len(), 80);
    quest.assert_settled(40, 80);
}

#[tokio::test]
async fn a_lost_batch_is_told_from_others_of_its_size() {
    let someone_elses = |has_ended| Job {
        label: serde_json::Value::Null,
        created: jiff::Timestamp::now(),
        entries: Vec::from_iter((1..=3).map(|item| Entry {
            id: format!("reins-other-{item}"),
            body: serde_json::Value::Null,
            fate: Fate::Says("not ours".to_owned()),
        })),
        has_ended,
        is_cancelled: false,
        is_too_much: false,
    };
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 3).await;
        // The batch is created, its answer is lost, and others push it off the first page.
        quest.vendor.account().intercept = Some(Box::new(move |account, request| {
            is_create(request).then(|| {
                account.serve(request);
                account.jobs.extend([true, false, true].map(someone_elses));
                refusal(502, "bad gateway")
            })
        }));
        quest.run("").exits(0);
        assert_eq!(quest.sizes().len(), 4);
        quest.assert_settled(3, 3);
    }
}

#[tokio::test]
async fn a_batch_is_not_given_up_because_another_account_lacks_it() {
    for step in [0, 1] {
        let mut quest = Batched::new(Vendor::Anthropic, 2).await;
        assert!(kill_at_request(&quest, step, true));
        let jobs = std::mem::take(&mut quest.vendor.account().jobs);
        quest
            .folder
            .env
            .push(("ANTHROPIC_API_KEY".into(), "another".into()));
        let stderr = quest.run("").exits(3).stderr;
        assert!(stderr.contains("the key that sent the batch"), "{stderr}");
        assert!(quest.sizes().is_empty());

        quest.vendor.account().jobs = jobs;
        quest.run("").exits(0);
        quest.assert_settled(2, 2);
    }
}

#[tokio::test]
async fn a_batch_that_is_gone_for_good_can_be_given_up() {
    let quest = Batched::new(Vendor::OpenAi, 2).await;
    quest.send_and_leave();
    quest.vendor.account().jobs.clear();
    quest.run("").exits(3);
    quest.run("--cancel-batches").exits(0);
    quest.folder.run("next").exits(0);
}

#[tokio::test]
async fn results_that_cannot_be_read_are_not_bought_again() {
    let quest = Batched::new(Vendor::OpenAi, 2).await;
    quest.vendor.account().intercept = Some(Box::new(|_, request| {
        let page = || ResponseTemplate::new(200).set_body_string("<p>Log in first.</p>");
        request.url.path().ends_with("content").then(page)
    }));
    quest.run("").exits(3);
    quest.vendor.account().intercept = None;
    quest.run("").exits(0);
    assert_eq!(quest.sizes(), [2]);
}

#[tokio::test]
async fn results_that_break_off_are_fetched_again() {
    let quest = Batched::new(Vendor::Anthropic, 4).await;
    let mut downloads = 0;
    quest.vendor.account().intercept = Some(Box::new(move |account, request| {
        request.url.path().ends_with("results").then_some(())?;
        downloads += 1;
        let start = account.results(0, false).concat()[..500].to_owned();
        match downloads {
            1 => Some(ResponseTemplate::new(200).set_body_string(start)),
            2 => Some(refusal(503, "busy")),
            _ => None,
        }
    }));
    quest.run("").exits(0);
    assert_eq!(quest.sizes(), [4]);
    quest.assert_settled(4, 4);
}
