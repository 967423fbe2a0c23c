//! Grounds and hosts, on files, programs and loopback servers that each test sets up.

mod host;
mod local;
mod network;
#[cfg(unix)]
mod processes;

use tangeul::eval::{Answer, Question};
use tangeul::grounds::{GroundContext, Grounds, GroundsConfig};
use tangeul::value::Value;

const SUBJECT: GroundContext = GroundContext {
    reply: "$(touch made) Kim",
    item: &Value::Bool(true),
    context: &Value::Null,
};

async fn ask(setup: &GroundsConfig, question: Question) -> Answer {
    Grounds::new(setup.clone())
        .for_attempt()
        .answer(&question, SUBJECT)
        .await
}

#[track_caller]
fn value(answer: Answer) -> Value {
    match answer {
        Answer::Value(value) => value,
        other => panic!("not a value: {other:?}"),
    }
}

#[track_caller]
fn expect_trouble(answer: Answer, words: &str) {
    assert!(
        matches!(&answer, Answer::Trouble(why) if why.contains(words)),
        "{answer:?}"
    );
}
