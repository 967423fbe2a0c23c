//! What is marked for the vendors' prompt caches, and the options that change a price.

use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Folder, edit};

const MANUAL: &str = "## reins:Manual\n\n```text\n";

/// The bodies of the calls for one item, whose every reply fails a rule that has coaching.
async fn bodies(model: &str, manual: &str) -> Vec<Value> {
    let text = r#"{"email": "nobody@example.com"}"#;
    let any_envelope = json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn",
        "choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
    let server = MockServer::builder().start().await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_json(any_envelope))
        .mount(&server)
        .await;
    let folder = Folder::contacts(1);
    let gate = edit(
        &folder.read("gate.md"),
        MANUAL,
        &format!("{MANUAL}{manual}"),
    );
    folder.write("gate.md", gate);
    let address = server.uri();
    folder.run(&format!(
        "loop --patience 1ms --model {model} --base-url {address}"
    ));
    let sent = server.received_requests().await.unwrap();
    sent.iter().map(|it| it.body_json().unwrap()).collect()
}

#[tokio::test]
async fn only_the_manual_is_marked() {
    let anthropic = bodies("anthropic:m", "").await;
    let openai = bodies("openai:gpt-6-luna", "").await;
    assert_eq!(
        openai[0]["prompt_cache_options"],
        json!({"mode": "explicit"})
    );
    for (bodies, system, mark) in [
        (anthropic, "/system", "cache_control"),
        (openai, "/messages/0/content", "prompt_cache_breakpoint"),
    ] {
        let [first, second] = [0, 1].map(|call| bodies[call].pointer(system).unwrap());
        assert!(first[0][mark].is_object(), "{first}");
        assert_eq!(first[0], second[0]);
        assert!(second[1]["text"].is_string(), "{second}");
        assert_eq!(bodies[1].to_string().matches(mark).count(), 1);
    }
}

#[tokio::test]
async fn a_manual_that_differs_by_item_is_not_written_to_any_cache() {
    let manual = "You work on {{ item.id }}.\n";
    assert!(bodies("anthropic:m", manual).await[0]["system"].is_string());
    let openai = &bodies("openai:gpt-5.6", manual).await[0];
    assert!(openai["messages"][0]["content"].is_string());
    assert_eq!(openai["prompt_cache_options"]["mode"], "explicit");
}

#[tokio::test]
async fn a_model_that_takes_no_marks_is_sent_none() {
    for (model, is_marked) in [
        ("openai:gpt-5.5", false),
        ("openai:gpt-4o", false),
        ("openai:gpt-35-turbo", false),
        ("openai:gpt-oss-20b", false),
        ("openai:gpt-6-luna?cache=false", false),
        ("anthropic:m?cache=false", false),
        ("openai:gpt-5.10-mini", true),
        ("openai:my-deployment?cache=true", true),
    ] {
        let body = bodies(model, "").await[0].to_string();
        assert_eq!(body.contains("cache"), is_marked, "{model}");
    }
}

#[tokio::test]
async fn effort_and_tier_go_by_each_vendors_name() {
    for (backend, effort, value, tier) in [
        ("openai", "/reasoning_effort", "low", "/service_tier"),
        ("anthropic", "/output_config/effort", "low", "/service_tier"),
        ("xai", "/reasoning/effort", "low", "/service_tier"),
        (
            "gemini",
            "/generationConfig/thinkingConfig/thinkingLevel",
            "LOW",
            "/serviceTier",
        ),
    ] {
        let body = &bodies(&format!("{backend}:m?effort=Low&service_tier=flex"), "").await[0];
        assert_eq!(body.pointer(effort).unwrap(), value);
        assert_eq!(body.pointer(tier).unwrap(), "flex");
    }
    assert_eq!(bodies("ollama:m?effort=none", "").await[0]["think"], false);
}
