//! `loop --batch`, against a stand-in for each vendor.

mod edits;
#[cfg(unix)]
mod kills;
mod limits;
mod vendor;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;

use self::vendor::{Fate, StandIn, Vendor, right};
use crate::support::{Folder, Run, project};

/// The contact quest, and a vendor at which a request costs $0.055.
struct Batched {
    folder: Folder,
    vendor: StandIn,
    model: String,
}

impl Batched {
    async fn new(vendor: Vendor, items: usize) -> Self {
        let stand_in = StandIn::new(vendor).await;
        let address = stand_in.server.uri();
        let mut folder = Folder::contacts(items);
        folder.env = vec![
            ("OPENAI_BASE_URL".into(), format!("{address}/v1")),
            ("ANTHROPIC_BASE_URL".into(), address.clone()),
            ("GOOGLE_GEMINI_BASE_URL".into(), address),
        ];
        Self {
            folder,
            vendor: stand_in,
            model: format!("{}:m?price=1000/2000", vendor.backend()),
        }
    }

    fn words(&self, options: &str) -> String {
        format!(
            "loop --batch --json --patience 300ms --model {} {options}",
            self.model
        )
    }

    fn run(&self, options: &str) -> Run {
        self.folder.run(&self.words(options))
    }

    /// Starts a run, and waits until it has said `words`.
    fn start_until(&self, words: &str) -> Child {
        let mut command = self.folder.command(&self.words(""));
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "{words}");
        std::thread::spawn(move || lines.count());
        child
    }

    fn kill_at(&self, words: &str) {
        let mut child = self.start_until(words);
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// Leaves every item in a batch that has not ended.
    fn send_and_leave(&self) {
        self.vendor.account().is_slow = true;
        self.kill_at("Sent batch");
    }

    fn sizes(&self) -> Vec<usize> {
        self.vendor.account().sizes()
    }

    fn status(&self) -> Value {
        self.folder.run("status --json").exits(0).json()
    }

    /// Asserts that this many items passed, and that the Log is whole and has this many replies'
    /// cost.
    #[track_caller]
    fn assert_settled(&self, passed: usize, replies: u32) {
        let status = self.status();
        assert_eq!(status["PASS"], passed, "{status}");
        assert_eq!(status["cost"], f64::from(replies * 55) / 1000.0, "{status}");
        assert_eq!(status.get("batched"), None);
        self.folder.run("verify").exits(0);
    }
}

fn first_fails_once(batch: usize, item: usize) -> Fate {
    match (batch, item) {
        (0, 0) => Fate::Says("no idea".to_owned()),
        _ => right(item),
    }
}

#[tokio::test]
async fn a_fail_goes_into_the_next_batch_with_the_prompt_that_any_driver_gets() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 5).await;
        quest.vendor.account().fate = first_fails_once;
        assert_eq!(quest.run("").exits(0).json()["cost"], 0.33);
        assert_eq!(quest.sizes(), [5, 1]);
        quest.assert_settled(5, 6);

        let by_hand = Folder::contacts(5);
        by_hand.pipe("submit --key k0", "no idea");
        let prompt = by_hand.run("next --json --key k0").json()["prompt"].to_string();
        let sent = quest.vendor.account().jobs[1].entries[0].body.to_string();
        assert!(sent.contains(&prompt) && !sent.contains("stream"), "{sent}");
    }
}

#[tokio::test]
async fn requests_that_expire_or_fail_cost_no_try_and_no_money() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 12).await;
        quest.vendor.account().fate = |batch, item| match (batch, item) {
            (0, _) | (1, ..6) => Fate::Expired,
            (1, 6..11) => Fate::Overloaded,
            _ => right(item),
        };
        quest.run("").exits(0);
        assert_eq!(quest.sizes(), [12, 12, 11]);
        quest.assert_settled(12, 12);
        let attempts = quest.folder.run("log --json").rows();
        assert!(attempts.iter().all(|attempt| attempt["tries"] == 0));
    }
}

#[tokio::test]
async fn what_is_wrong_with_one_item_sets_only_that_aside() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 3).await;
        quest.vendor.account().fate = |_, item| match item {
            0 => Fate::CutOff,
            1 => Fate::Invalid("prompt is too long"),
            _ => right(item),
        };
        assert_eq!(quest.run("").exits(3).json()["stopped"], "set-aside");
        assert_eq!(quest.sizes(), [3]);
        quest.assert_settled(1, 2);
    }
}

#[tokio::test]
async fn a_run_stops_when_batches_can_bring_nothing() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 2).await;
        quest.vendor.account().fate = |_, _| Fate::Invalid("temperature is unsupported");
        assert!(quest.run("").exits(3).stderr.contains("Change the options"));
        assert_eq!(quest.sizes(), [2]);

        quest.vendor.account().fate = |_, _| Fate::Overloaded;
        assert!(quest.run("").exits(3).stderr.contains("3 batches in a row"));
        assert_eq!(quest.folder.run("log").stdout, "");
        quest.folder.run("next").exits(0);
    }
}

#[tokio::test]
async fn nobody_else_works_on_an_item_that_is_in_a_batch() {
    let quest = Batched::new(Vendor::Anthropic, 3).await;
    quest.vendor.account().is_slow = true;
    let mut first = quest.start_until("Sent batch");
    let mut second = quest.start_until("another loop");
    first.kill().unwrap();
    first.wait().unwrap();

    let plain = quest.folder.run("loop --model 'exec:touch paid'").exits(3);
    assert!(plain.stderr.contains("loop --batch"), "{}", plain.stderr);
    assert!(!quest.folder.path("paid").exists());
    assert!(!quest.folder.run("next").stdout.contains("Write to"));
    quest.folder.pipe("submit --key k0", "{}").exits(2);
    assert_eq!(quest.status()["batched"], 3);
    assert_eq!(
        quest.folder.run("batches --json").json()["id"],
        "msgbatch_0"
    );

    quest.vendor.account().end_all();
    assert!(second.wait().unwrap().success());
    assert_eq!(quest.sizes(), [3]);
    quest.assert_settled(3, 3);
}

#[tokio::test]
async fn a_batch_is_collected_under_another_model_and_from_a_copy_of_the_log() {
    let mut quest = Batched::new(Vendor::Gemini, 3).await;
    quest.send_and_leave();
    quest.vendor.account().end_all();
    let copy = std::env::var("REINS_TEST_POSTGRES").map_or("copy.db".to_owned(), |url| {
        format!(
            "{url}?quest=batch_{}",
            jiff::Timestamp::now().as_microsecond()
        )
    });
    quest.folder.run(&format!("copy --to {copy}")).exits(0);

    quest.model = "openai:other".to_owned();
    let summary = quest.run(&format!("--session {copy}")).exits(0).json();
    assert_eq!(summary["cost"], 0.165);
    assert_eq!(quest.sizes(), [3]);
    quest
        .folder
        .run(&format!("verify --session {copy}"))
        .exits(0);
}

#[tokio::test]
async fn cancelling_keeps_the_replies_that_were_paid_for_and_frees_the_rest() {
    for vendor in Vendor::ALL {
        let quest = Batched::new(vendor, 3).await;
        quest.send_and_leave();
        let summary = quest.run("--cancel-batches").exits(0).json();
        assert_eq!(summary["stopped"], "cancelled");
        assert_eq!(quest.sizes(), [3]);
        quest.assert_settled(1, 1);
        assert_eq!(quest.folder.run("next --json").json()["key"], "k1");
    }
}

#[tokio::test]
async fn a_batch_that_was_cancelled_at_the_vendor_is_not_sent_again() {
    let quest = Batched::new(Vendor::OpenAi, 2).await;
    quest.vendor.account().fate = |_, _| Fate::Expired;
    quest.send_and_leave();
    quest.vendor.account().end_all();
    quest.vendor.account().jobs[0].is_cancelled = true;
    assert_eq!(quest.run("").exits(3).json()["stopped"], "cancelled");
    assert_eq!(quest.sizes(), [2]);
}

#[tokio::test]
async fn a_model_with_no_batch_api_is_refused() {
    let quest = Batched::new(Vendor::OpenAi, 1).await;
    let run = quest.run("--escalate-to ollama:m").exits(2);
    assert!(run.stderr.contains("`ollama:m` takes no batches"));
    quest.run("--trial 1").exits(2);
    assert!(quest.sizes().is_empty());
}

/// `REINS_TEST_SDKS` names a Python that has `openai`, `anthropic` and `google-genai`.
#[tokio::test]
async fn the_stand_ins_and_the_requests_fit_the_vendors_sdks() {
    let Ok(python) = std::env::var("REINS_TEST_SDKS") else {
        return;
    };
    for vendor in Vendor::ALL {
        let mut quest = Batched::new(vendor, 5).await;
        quest.model = format!("{}:gpt-6?effort=low&max_output_tokens=99", vendor.backend());
        quest.vendor.account().fate = |batch, item| match (batch, item) {
            (0, 0) => Fate::Expired,
            (0, 1) => Fate::Overloaded,
            (0 | 1, 2) => Fate::Says("no idea".to_owned()),
            _ => right(item),
        };
        quest.run("").exits(0);

        let sent = quest.vendor.server.received_requests().await.unwrap();
        let describe = |sent: &wiremock::Request| {
            serde_json::json!({"method": sent.method.as_str(), "path": sent.url.path(),
                "body": String::from_utf8_lossy(&sent.body)})
        };
        let sent: Value = sent.iter().map(describe).collect();
        quest.folder.write("sent.json", sent.to_string());
        let checked = std::process::Command::new(&python)
            .arg(project("tests/suite/models/batches/sdks.py"))
            .args([vendor.backend(), &quest.vendor.server.uri()])
            .arg(quest.folder.path("sent.json"))
            .env_clear()
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&checked.stderr);
        assert!(checked.status.success(), "{vendor:?}: {said}");
    }
}
