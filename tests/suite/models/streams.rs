//! Streamed replies, whole and broken.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};
use tangeul::models::{ModelClient, ModelOptions};
use tangeul::turn::Tokens;
use wiremock::{MockServer, ResponseTemplate};

use super::services::{calls, serve};
use super::{expect, generate, request, settings};

/// A service's stream for the reply `Kim`, and the position of the event that ends the reply.
struct Stream {
    backend: &'static str,
    events: Vec<Value>,
    ending: usize,
}

fn streams() -> [Stream; 5] {
    let chunk = |delta: Value, reason: Value| json!({"model": "m-1", "choices": [{"delta": delta, "finish_reason": reason}], "usage": null});
    let block = |delta: Value| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    let line = |message: Value| json!({"model": "m-1", "message": message, "done": false});
    let parts = |part: Value| json!({"modelVersion": "m-1", "candidates": [{"content": {"parts": [part]}}]});
    let output = json!([{"type": "message", "content": [{"type": "output_text", "text": "Kim"}]}]);
    [
        Stream {
            backend: "openai",
            events: vec![
                chunk(
                    json!({"role": "assistant", "reasoning_content": "hm"}),
                    json!(null),
                ),
                chunk(json!({"content": "K"}), json!(null)),
                chunk(json!({"content": "im"}), json!(null)),
                chunk(json!({}), json!("stop")),
                json!({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3,
                    "prompt_tokens_details": {"cached_tokens": 5}, "completion_tokens_details": {"reasoning_tokens": 2}}}),
            ],
            ending: 3,
        },
        Stream {
            backend: "anthropic",
            events: vec![
                json!({"type": "message_start", "message": {"model": "m-1", "content": [], "stop_reason": null,
                    "usage": {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 1}}}),
                block(json!({"type": "thinking_delta", "thinking": "hm"})),
                json!({"type": "ping"}),
                block(json!({"type": "text_delta", "text": "K"})),
                block(json!({"type": "text_delta", "text": "im"})),
                json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"},
                    "usage": {"input_tokens": null, "output_tokens": 3, "output_tokens_details": {"thinking_tokens": 2}}}),
                json!({"type": "message_stop"}),
            ],
            ending: 5,
        },
        Stream {
            backend: "gemini",
            events: vec![
                parts(json!({"text": "hm", "thought": true})),
                parts(json!({"text": "K"})),
                parts(json!({"text": "im"})),
                json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 7,
                    "cachedContentTokenCount": 5, "candidatesTokenCount": 1, "thoughtsTokenCount": 2}}),
            ],
            ending: 3,
        },
        Stream {
            backend: "xai",
            events: vec![
                json!({"type": "response.created", "response": {"status": "in_progress", "output": []}}),
                json!({"type": "response.output_text.delta", "delta": "K"}),
                json!({"type": "response.output_text.delta", "delta": "im"}),
                json!({"type": "response.completed", "response": {"model": "m-1", "status": "completed",
                    "output": output, "usage": {"input_tokens": 7, "output_tokens": 3,
                    "input_tokens_details": {"cached_tokens": 5}, "output_tokens_details": {"reasoning_tokens": 2}}}}),
            ],
            ending: 3,
        },
        Stream {
            backend: "ollama",
            events: vec![
                line(json!({"content": "", "thinking": "hm"})),
                line(json!({"content": "K"})),
                line(json!({"content": "im"})),
                json!({"message": {"content": ""}, "done": true, "done_reason": "stop",
                    "prompt_eval_count": 7, "eval_count": 3}),
            ],
            ending: 3,
        },
    ]
}

fn body(backend: &str, events: &[Value]) -> String {
    let frame = |event| {
        if backend == "ollama" {
            format!("{event}\n")
        } else {
            format!("data: {event}\n\n")
        }
    };
    events.iter().map(frame).collect()
}

fn sends(body: String) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(body, "text/event-stream")
}

/// A model that repeats no call.
fn open(backend: &str, server: &MockServer) -> ModelClient {
    let settings = ModelOptions {
        base_url: Some(server.uri()),
        patience: Duration::ZERO,
        ..settings(&[])
    };
    ModelClient::open(&format!("{backend}:m"), &settings).unwrap()
}

#[tokio::test]
async fn a_stream_is_joined_without_its_reasoning_and_counted() {
    for Stream {
        backend, events, ..
    } in streams()
    {
        let server = serve([sends(body(backend, &events))]).await;
        let generation = generate(&open(backend, &server), &request()).await;
        expect(&generation, &["reply <Kim>"]);
        let mut tokens = Tokens::new(Some(7), Some(3));
        if backend != "ollama" {
            tokens.cache_read = Some(5);
            tokens.reasoning = Some(2);
        }
        let call = generation.unwrap().calls.remove(0);
        assert_eq!(
            (call.tokens, call.model.as_deref()),
            (tokens, Some("m-1")),
            "{backend}"
        );
    }
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_recorded_and_never_judged() {
    for Stream {
        backend,
        events,
        ending,
    } in streams()
    {
        for kept in 0..=ending {
            let server = serve([sends(body(backend, &events[..kept]))]).await;
            let generation = generate(&open(backend, &server), &request()).await;
            expect(&generation, &["SERVICE"]);
            let recorded = generation.unwrap().calls;
            assert_eq!(
                (recorded.len(), recorded[0].tokens.reply),
                (1, None),
                "{backend} after {kept}"
            );
        }
    }
}

#[tokio::test]
async fn an_error_or_a_damaged_event_spoils_the_whole_stream() {
    for Stream {
        backend,
        mut events,
        ending,
    } in streams()
    {
        let damaged = body(backend, &events).replace(r#""K""#, r#""K"#);
        events.insert(
            ending,
            json!({"type": "error", "error": {"message": "upstream died", "code": 400}}),
        );
        for (sent, words) in [
            (body(backend, &events), "upstream died"),
            (damaged, "cannot be read"),
        ] {
            let server = serve([sends(sent)]).await;
            expect(
                &generate(&open(backend, &server), &request()).await,
                &["SERVICE", words],
            );
        }
    }
}

#[tokio::test]
async fn an_answer_with_no_message_or_with_an_error_is_the_service_s_fault() {
    let died = json!({"message": "upstream died"});
    for (backend, envelope, words) in [
        (
            "openai",
            json!({"choices": [{"finish_reason": "stop"}]}),
            "no message",
        ),
        (
            "openai",
            json!({"choices": [{"message": null, "finish_reason": "stop"}]}),
            "no message",
        ),
        (
            "openai",
            json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
            "no message",
        ),
        ("openai", json!({"choices": []}), "other than"),
        (
            "openai",
            json!({"choices": [{"message": {"content": "K"}, "finish_reason": "stop", "error": died}]}),
            "died",
        ),
        (
            "openai",
            json!({"error": {"message": "context length", "code": 400}}),
            "context length",
        ),
        (
            "anthropic",
            json!({"stop_reason": "end_turn"}),
            "no message",
        ),
        (
            "gemini",
            json!({"candidates": [{"finishReason": "STOP"}]}),
            "no message",
        ),
        (
            "gemini",
            json!({"usageMetadata": {"promptTokenCount": 7}}),
            "other than",
        ),
        (
            "xai",
            json!({"status": "completed", "output": []}),
            "no message",
        ),
        (
            "xai",
            json!({"type": "response.failed", "response": {"status": "failed", "error": died}}),
            "died",
        ),
        (
            "ollama",
            json!({"done": true, "done_reason": "stop"}),
            "no message",
        ),
    ] {
        for sent in [envelope.to_string(), body(backend, &[envelope])] {
            let server = serve([sends(sent)]).await;
            expect(
                &generate(&open(backend, &server), &request()).await,
                &["SERVICE", words],
            );
        }
    }
}

#[tokio::test]
async fn gemini_s_reply_is_followed_through_its_parts() {
    let part = |text: &str, reason: &str| {
        let candidate = json!({"content": {"parts": [{"text": text}]}, "finishReason": reason, "continuationToken": text});
        let usage = json!({"promptTokenCount": 7, "candidatesTokenCount": 3});
        sends(body(
            "gemini",
            &[json!({"candidates": [candidate], "usageMetadata": usage})],
        ))
    };
    let server = serve([
        part("K", "CONTINUATION"),
        part("i", "CONTINUATION"),
        part("m", "STOP"),
    ])
    .await;
    let generation = generate(&open("gemini", &server), &request()).await;
    expect(&generation, &["reply <Kim>"]);
    assert_eq!(generation.unwrap().tokens, Tokens::new(Some(21), Some(9)));
    let sent = server.received_requests().await.unwrap();
    let tokens: Value = sent
        .iter()
        .map(|sent| sent.body_json::<Value>().unwrap()["continuationToken"].take())
        .collect();
    assert_eq!(tokens, json!([null, "K", "i"]));

    let server = serve([part("K", "CONTINUATION")]).await;
    expect(
        &generate(&open("gemini", &server), &request()).await,
        &["ITEM", "unfinished"],
    );
    assert_eq!(calls(&server).await, 16);
}

#[tokio::test]
async fn reasoning_that_is_counted_apart_is_added() {
    for usage in [
        json!({"prompt_tokens": 10, "completion_tokens": 14, "total_tokens": 341}),
        json!({"prompt_tokens": 10, "completion_tokens": 14, "completion_tokens_details": {"reasoning_tokens": 317}}),
    ] {
        let envelope = json!({"choices": [{"message": {"content": "Kim"}, "finish_reason": "stop"}], "usage": usage});
        let server = serve([sends(envelope.to_string())]).await;
        assert_eq!(
            generate(&open("openai", &server), &request())
                .await
                .unwrap()
                .tokens
                .reply,
            Some(331)
        );
    }
}

/// The loop's thread stops polling its jobs while it waits for the Log.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_call_goes_on_while_its_caller_is_busy() {
    let [
        Stream {
            backend, events, ..
        },
        ..,
    ] = streams();
    let server = serve([sends(body(backend, &events))]).await;
    let model = open(backend, &server);
    let request = request();
    let mut generation = Box::pin(generate(&model, &request));
    // The call runs on another thread, so even this one poll may see its end.
    let ended_at_once = (&mut generation).now_or_never();
    let arrival = async {
        while calls(&server).await == 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), arrival)
        .await
        .expect("the call waited for its caller");
    let generated = match ended_at_once {
        Some(generated) => generated,
        None => generation.await,
    };
    expect(&generated, &["reply <Kim>"]);
}
