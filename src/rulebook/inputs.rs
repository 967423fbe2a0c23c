//! The caller's JSON object, read into the values that a program takes.

use crate::document::AnyDocument;
use crate::eval::Answers;
use crate::gate::{Fact, JudgeContext};
use crate::load::now;
use crate::program::Program;
use crate::turn::Quest;
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// The values of the document's inputs, in the order of [`Program::inputs`].
pub fn program_inputs(document: &AnyDocument, input: &Value) -> Result<Vec<Value>> {
    match document {
        AnyDocument::Quest(quest) => gate_inputs(quest, input),
        other => Ok(plain_inputs(other.program(), input)),
    }
}

/// Each input is the field of its name. `now` is the present, unless it is given.
fn plain_inputs(program: &Program, input: &Value) -> Vec<Value> {
    let reads_now = program.inputs.iter().any(|input| input.name == "now");
    if reads_now && input.field("now").is_null() {
        program.context(&input.with_field("now", now().into()))
    } else {
        program.context(input)
    }
}

fn gate_inputs(quest: &Quest, input: &Value) -> Result<Vec<Value>> {
    let submission = quest.gate.read(&reply_in(input));
    let submission = submission.value().map_err(wrong_shape)?;
    let context = JudgeContext {
        item: &quest.visible_item(input.field("item")),
        now: &input.field("now").as_text().map_or_else(now, Text::from),
        answers: &Answers::default(),
    };
    Ok(context.inputs(submission.clone()).into())
}

/// The reply in a gate's input, which is `{item, submission}`, or else has the submission's fields
/// beside `item`.
pub fn reply_in(input: &Value) -> String {
    match input.field("submission") {
        Value::Null => input.to_json(),
        submission => submission.to_string(),
    }
}

fn wrong_shape(facts: &[Fact]) -> Error {
    let faults: Vec<_> = facts
        .iter()
        .map(|fact| format!("{} should be {}", fact.place, fact.expected))
        .collect();
    let faults = faults.join("; ");
    Error::of(
        ErrorKind::Input,
        format!("the submission does not fit its shape: {faults}"),
        "Correct the input.",
    )
}
