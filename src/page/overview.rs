//! The values for `progress.html`, and for the pictures and promises of `parts.html`.

use minijinja::{Value, context};

use super::{MAX_DOCUMENT_CHARS, cell, displayable};
use crate::Result;
use crate::gate::{Gate, SHAPE_RULE};
use crate::load::Documents;
use crate::log::{DocumentHashes, Log, Tally};
use crate::picture::Picture;
use crate::proof::{self, Standing};
use crate::runner::Accuracy;
use crate::turn::{Cost, State, Turn};

/// The stored documents that have these hashes, unless this version of reins cannot build them.
pub fn stored_documents(log: &mut Log, hashes: &DocumentHashes) -> Result<Option<Documents>> {
    let gate = log.documents(&hashes.gate)?.unwrap_or_default();
    let turn = log.documents(&hashes.turn)?.unwrap_or_default();
    Ok(Documents::stored(gate, turn).ok())
}

/// What a page calls the quest of this gate.
pub fn title(gate: Option<&Gate>) -> String {
    let subject = gate.and_then(|gate| gate.program.document.subject.as_ref());
    subject.map_or("Quest".to_owned(), |name| cell(&name.text))
}

/// What `progress.html` says of a Log with this tally, whose current gate is `gate`.
pub fn progress(tally: &Tally, gate: Option<&Gate>) -> Value {
    let (prompt_tokens, reply_tokens) = tally.tokens();
    let reviews = tally.reviews();
    let states =
        State::ALL.map(|state| context! { name => state.name(), count => tally.in_state(state) });
    let passes = tally.passes().into_iter();
    let passes = passes.map(|(attempt, count)| context! { attempt, count });
    context! {
        total => tally.total(),
        passed => tally.in_state(State::Pass),
        open => tally.in_state(State::Todo),
        stale => tally.stale(),
        attempts => tally.attempts(),
        prompt_tokens,
        reply_tokens,
        cost => tally.has_calls().then(|| cost(tally)),
        states => Vec::from(states),
        reviews => context! {
            waiting => reviews.waiting,
            accepted => reviews.accepted,
            corrected => reviews.corrected,
            rejected => reviews.rejected,
        },
        estimate => tally.estimate().map(|it| context! {
            sampled => it.sampled,
            wrong => it.wrong,
            rate => it.rate,
            low => it.low,
            high => it.high,
        }),
        passes => passes.collect::<Value>(),
        causes => root_causes(tally, gate),
    }
}

/// What the calls cost together, and for each PASS.
fn cost(tally: &Tally) -> Value {
    let total = tally.cost();
    let of_pass = total.scaled(1, tally.in_state(State::Pass));
    context! { total => cost_values(total), of_pass => cost_values(of_pass) }
}

/// A cost as the template `parts.html` words it. An unknown one has no amount.
fn cost_values(cost: Cost) -> Value {
    context! {
        amount => cost.is_worth_showing().then(|| cost.known.to_string()),
        is_partial => cost.is_partial,
        is_estimated => cost.is_estimated,
    }
}

/// What `accuracy.html` says of a quest, which is nothing if it has no `truth`.
pub fn accuracy(accuracy: Option<Accuracy>) -> Value {
    let Some(accuracy) = accuracy else {
        return context! { accuracy => () };
    };
    let confusions = accuracy.confusions.iter().map(|it| {
        context! {
            field => cell(&it.field),
            truth => cell(&it.truth),
            answer => cell(&it.answer),
            count => it.count,
        }
    });
    let failed = accuracy.right_replies_failed.iter();
    let failed = failed.map(|(rule, count)| context! { rule => cell(rule), count => *count });
    let accuracy = context! {
        right => accuracy.right,
        wrong => accuracy.wrong,
        confusions => confusions.collect::<Value>(),
        failed => failed.collect::<Value>(),
    };
    context! { accuracy }
}

fn root_causes(tally: &Tally, gate: Option<&Gate>) -> Value {
    let mut causes = Vec::new();
    for (rule, count) in tally.root_causes() {
        let expected = gate.and_then(|gate| expectation(gate, rule));
        causes.push(context! { name => cell(rule), count, expected });
    }
    causes.into()
}

/// What the rule of this name expects of a reply, if the gate says.
fn expectation(gate: &Gate, rule: &str) -> Option<String> {
    match gate.case().nodes.iter().find(|node| node.name == rule) {
        Some(node) => node.expect.as_deref().map(cell),
        None if rule == SHAPE_RULE => Some(cell(&gate.reply_type().to_string())),
        None => None,
    }
}

/// A picture as SVG. Where there is none, the page says why.
pub fn drawn(picture: Result<Picture>) -> Option<Value> {
    let svg = picture.ok()?.svg().ok()?;
    Some(Value::from_safe_string(svg))
}

/// How `turn` stands with each of its promises.
pub fn promises(turn: &Turn) -> Value {
    let proof = proof::prove(turn);
    let mut promises = Vec::new();
    for promised in &proof.promises {
        let (standing, why) = match &promised.standing {
            Standing::Proved => ("proved", String::new()),
            Standing::Broken(example) => ("broken", example.to_string()),
            Standing::Unproved { line, why } => ("unproved", format!("{why}\n{line}")),
        };
        promises.push(context! {
            promise => promised.promise.replace('`', ""),
            standing,
            why => displayable(&why, MAX_DOCUMENT_CHARS),
        });
    }
    context! { promises, pass_locks => proof.pass_locks }
}
