//! What calls cost, and that a budget holds.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tangeul::Dollars;
use tangeul::models::{ModelClient, ModelOptions};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{generate, request};
use crate::support::{self, Folder, Run, edit, project};

/// With the usage of [`usual`], a call costs $0.11.
const PRICED: &str = "openai:m?price=1000/2000";

fn usual(_call: usize) -> Value {
    json!({"prompt_tokens": 90, "completion_tokens": 10})
}

/// The contact quest, and a service that gives right answers with the usage that it is told to.
struct Priced {
    folder: Folder,
    server: MockServer,
}

impl Priced {
    async fn new(items: usize, usage: fn(usize) -> Value) -> Self {
        let server = MockServer::builder().start().await;
        let calls = AtomicUsize::new(0);
        let respond = move |sent: &wiremock::Request| {
            let body = String::from_utf8_lossy(&sent.body);
            let (_, rest) = body.split_once("Write to ").unwrap();
            let email = json!({"email": rest.split(' ').next()}).to_string();
            let choice = json!({"message": {"content": email}, "finish_reason": "stop"});
            let usage = usage(calls.fetch_add(1, Ordering::Relaxed));
            ResponseTemplate::new(200)
                .set_body_json(json!({"choices": [choice], "usage": usage}))
                .set_delay(Duration::from_millis(20))
        };
        Mock::given(any())
            .respond_with(respond)
            .mount(&server)
            .await;
        let folder = Folder::contacts(items);
        Self { folder, server }
    }

    fn run(&self, model: &str, options: &str) -> Run {
        let server = self.server.uri();
        let words = format!("loop --model {model} --base-url {server} {options}");
        self.folder.run(&words)
    }

    async fn calls(&self) -> usize {
        self.server.received_requests().await.unwrap().len()
    }
}

/// The recorded cost of one call to `spec` that is answered with `envelope`.
async fn cost_of(spec: &str, envelope: Value) -> Option<String> {
    let server = MockServer::builder().start().await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_json(envelope))
        .mount(&server)
        .await;
    let options = ModelOptions {
        base_url: Some(server.uri()),
        ..super::settings(&[])
    };
    let model = ModelClient::open(spec, &options).unwrap();
    let generation = generate(&model, &request()).await.unwrap();
    let cost = generation.calls[0].cost?;
    Some(cost.amount().to_string())
}

#[tokio::test]
async fn a_call_is_priced_by_its_model_its_cache_and_its_tier() {
    let chat = |model: &str, tier: &str| {
        json!({"model": model, "service_tier": tier,
            "choices": [{"message": {"content": "a"}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 300,
                "prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 100},
                "completion_tokens_details": {"reasoning_tokens": 200}}})
    };
    // 300 * 0.1 + 600 * 0.01 + 100 * 0.125 + 300 * 0.5, in millionths.
    let luna = Some("0.0001985");
    for (spec, answered_by, tier, cost) in [
        ("gpt-6-luna", "gpt-6-luna", "default", luna),
        ("my-deployment", "gpt-6-luna-2026-09-01", "default", luna),
        ("gpt-6-luna", "gpt-6-luna", "flex", Some("0.00009925")),
        ("gpt-6-luna?service_tier=priority", "", "", Some("0.000397")),
        ("gpt-6-luna?service_tier=priority", "", "default", luna),
        ("gpt-6-luna", "gpt-6-luna", "scale", None),
        ("m", "m", "default", None),
        ("m?price=1/2", "gpt-6-luna", "flex", Some("0.0016")),
        ("m?price=1/2/0.1/1.25", "m", "", Some("0.001085")),
        ("m?price=0/0", "m", "", Some("0")),
    ] {
        let recorded = cost_of(&format!("openai:{spec}"), chat(answered_by, tier)).await;
        assert_eq!(recorded.as_deref(), cost, "{spec} {answered_by} {tier}");
    }
}

#[test]
fn amounts_are_read_as_typed_and_never_shown_as_nothing() {
    for (typed, shown) in [
        ("5", "$5.00"),
        ("$12.345678", "$12.35"),
        (".5", "$0.50"),
        ("0.00041666", "$0.000417"),
        ("0.000000000001", "$0.000000000001"),
        ("0", "$0.00"),
    ] {
        assert_eq!(typed.parse::<Dollars>().unwrap().to_string(), shown);
    }
    for typed in ["", "$", "-1", "1,5", "1e3", "NaN", "5 dollars"] {
        assert!(typed.parse::<Dollars>().is_err(), "{typed}");
    }
}

#[tokio::test]
async fn the_loop_the_status_the_log_and_the_trial_agree() {
    let quest = Priced::new(30, usual).await;
    let trial = quest.run(PRICED, "--trial 2").exits(0).stdout;
    assert!(trial.contains("Cost: $0.22, or $0.11 a PASS"), "{trial}");
    assert!(trial.contains("3,000 tokens and $3.30"), "{trial}");

    let summary = quest.run(PRICED, "--json").exits(0);
    let status = quest.folder.run("status --json");
    for printed in [summary.stdout, status.stdout] {
        let exact = r#""cost":3.3,"cost_of_a_pass":0.11"#;
        assert!(printed.contains(exact), "{printed}");
    }
    let attempt = &quest.folder.run("log --json").rows()[0];
    assert_eq!(attempt["cost"], 0.11);
    assert_eq!(attempt["calls"][0]["cost"], 0.11);
    assert!(quest.folder.run("log").stdout.contains("cost: $0.11"));
    quest.folder.run("verify").exits(0);
}

#[tokio::test]
async fn one_call_with_no_price_makes_the_sum_unknown() {
    let quest = Priced::new(3, usual).await;
    quest.run(PRICED, "--max-items 2").exits(0);
    let summary = quest.run("openai:m", "--json").exits(0).json();
    assert_eq!(summary.get("cost"), Some(&Value::Null));

    let status = quest.folder.run("status --json").json();
    assert_eq!(status.get("cost"), Some(&Value::Null));
    assert_eq!(status["cost_at_least"], 0.22);
    let shown = quest.folder.run("status").stdout;
    assert!(shown.contains("Cost: at least $0.22"), "{shown}");
}

#[tokio::test]
async fn a_call_with_no_counts_is_estimated_and_said_to_be() {
    let quest = Priced::new(1, |_| Value::Null).await;
    let summary = quest.run(PRICED, "--json").exits(0).json();
    assert!(summary["cost"].as_f64().unwrap() > 0.0);
    assert_eq!(summary["cost_estimated"], true);
    assert!(quest.folder.run("status").stdout.contains("Cost: about $"));
}

#[tokio::test]
async fn a_budget_allows_for_the_calls_in_flight() {
    let quest = Priced::new(60, usual).await;
    let run = quest
        .run(PRICED, "--json --jobs 32 --max-cost 2.5")
        .exits(3);
    assert_eq!(run.json()["stopped"], "max-cost");
    assert_eq!(run.json()["cost"], 2.42);
    assert_eq!(quest.calls().await, 22);
}

#[tokio::test]
async fn with_a_cap_on_replies_a_cheap_start_cannot_break_the_budget() {
    let dear_later =
        |call| json!({"prompt_tokens": 90, "completion_tokens": if call < 20 { 1 } else { 500 }});
    let quest = Priced::new(60, dear_later).await;
    let model = "openai:m?price=0/1000&max_output_tokens=500";
    let run = quest.run(model, "--json --jobs 32 --max-cost 2").exits(3);
    assert_eq!(run.json()["cost"], 1.52);
}

#[tokio::test]
async fn a_first_call_goes_by_its_cap_or_by_earlier_runs_and_quests() {
    let quest = Priced::new(2, usual).await;
    let priced = "openai:m?price=0/11000";
    let capped = format!("{priced}&max_output_tokens=10");
    quest.run(&capped, "--max-cost 0.1").exits(3);
    assert_eq!(quest.calls().await, 0);

    quest.run(priced, "--max-items 1").exits(0);
    quest.run(priced, "--max-cost 0.1").exits(3);
    assert_eq!(quest.calls().await, 1);

    let rule = "`blank` when `submission` is empty";
    let second = support::quest(&[], &[], &[rule], &["`blank` is a counter rule"]);
    let second = edit(&second, "Answer.", "Write to {{ item.email }} now.");
    let front_matter = "---\nitems: {quest: gate.md}\n---\n\n".to_owned();
    quest.folder.write("second.md", front_matter + &second);
    let run = quest.run(priced, "--json --quest second.md --max-cost 0.2");
    assert_eq!(run.exits(3).json()["cost"], 0.11);
}

#[tokio::test]
async fn attempts_of_the_first_release_leave_a_later_total_partial() {
    let quest = Priced::new(1, usual).await;
    let old = std::fs::read(project("tests/fixtures/logs/format-1.db")).unwrap();
    quest.folder.write(".reins/gate.db", old);
    quest.run(PRICED, "").exits(0);
    let status = quest.folder.run("status --json").json();
    assert_eq!(status["cost"], Value::Null);
    assert_eq!(status["cost_at_least"], 0.11);
    quest.folder.run("verify").exits(0);
}

#[tokio::test]
async fn a_budget_is_refused_unless_every_model_has_a_price() {
    let quest = Priced::new(1, usual).await;
    for (model, options) in [
        ("openai:m", ""),
        ("ollama:m", ""),
        ("exec:true", ""),
        ("openai:gpt-6-luna?service_tier=scale", ""),
        (PRICED, "--escalate-to openai:other"),
    ] {
        let run = quest
            .run(model, &format!("--max-cost 1 {options}"))
            .exits(2);
        assert!(run.stderr.contains("needs a price"), "{}", run.stderr);
    }
    let run = quest.run("openai:m?price=3", "").exits(2);
    assert!(run.stderr.contains("price=3/15"), "{}", run.stderr);
    assert_eq!(quest.calls().await, 0);
}
