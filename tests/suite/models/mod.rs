//! The model backends, each against a stand-in that the test sets up.

mod batches;
mod caches;
mod costs;
mod custom;
mod local;
mod policy;
#[cfg(unix)]
mod programs;
mod services;
mod spending;
mod streams;

use std::sync::Arc;

use tangeul::models::{Halt, ModelClient, ModelOptions, Request};
use tangeul::turn::Generation;
use tangeul::value::{Field, Shape, Type};
use tokio::sync::watch;

const KEY: &str = "sk-made-up-for-a-test";

fn settings(variables: &[(&str, &str)]) -> ModelOptions {
    ModelOptions {
        environment: variables.iter().copied().collect(),
        ..ModelOptions::default()
    }
}

/// A shape of these fields, where a name that ends in `?` is optional.
fn shape(fields: &[(&str, Type)]) -> Type {
    let field = |(name, kind): &(&str, Type)| Field {
        name: name.trim_end_matches('?').into(),
        kind: kind.clone(),
        optional: name.ends_with('?'),
    };
    Type::Shape(Arc::new(Shape::new(
        "submission",
        fields.iter().map(field).collect(),
    )))
}

fn request() -> Request {
    let shape = Some(shape(&[("why", Type::Text), ("age?", Type::Integer)]));
    Request {
        key: "k1".into(),
        system: "Be exact.".into(),
        prompt: "Who?".into(),
        attachments: Vec::new(),
        shape,
        shared_bytes: 0,
        judged: 0,
        ..Request::default()
    }
}

async fn generate(model: &ModelClient, request: &Request) -> Result<Generation, Halt> {
    model.generate(request, &watch::channel(false).1).await
}

/// An outcome in one line: the reply if it can be judged, or else whose fault it is and why.
fn told(outcome: &Result<Generation, Halt>) -> String {
    match outcome {
        Ok(Generation {
            trouble: None,
            reply,
            ..
        }) => format!("reply <{}>", reply.as_ref().unwrap()),
        Ok(Generation {
            trouble: Some(trouble),
            ..
        }) => {
            format!("{} {}", trouble.kind.name(), trouble.detail)
        }
        Err(Halt::Fatal(error)) => format!("FATAL {error}"),
        Err(Halt::Interrupted | Halt::Deferred) => "interrupted".to_owned(),
    }
}

/// Asserts that the outcome begins with the first of `parts` and holds the others, but not the key.
#[track_caller]
fn expect(outcome: &Result<Generation, Halt>, parts: &[&str]) {
    let told = told(outcome);
    assert!(
        told.starts_with(parts[0]) && parts.iter().all(|part| told.contains(part)),
        "{told}\nlacks {parts:?}"
    );
    assert!(!format!("{outcome:?}").contains(KEY), "{outcome:?}");
}
