//! How accuracy and a trial's items are shown.

use super::wording::{explanation, headline, indented};
use crate::runner::{Accuracy, TriedItem};
use crate::turn::{Entry, State};
use crate::value::{Value, text};

/// How many confusions are shown.
const MAX_CONFUSIONS: usize = 5;
/// How many characters of an item or an answer are shown.
const VALUE_WIDTH: usize = 300;

/// Such as `Accuracy: 18 right and 2 wrong of 20 labelled PASSes (90%)`, and what lies behind it.
pub fn accuracy_lines(accuracy: &Accuracy) -> Vec<String> {
    let Accuracy { right, wrong, .. } = *accuracy;
    let mut lines = vec![match right + wrong {
        0 => "Accuracy: unknown, as no labelled item has passed".to_owned(),
        labelled => {
            // Rounded down, so that 100% means that none is wrong.
            let percent = right * 100 / labelled;
            format!("Accuracy: {percent}% of the labelled PASSes, {right} right and {wrong} wrong")
        }
    }];
    if !accuracy.confusions.is_empty() {
        lines.push("Commonest confusions:".to_owned());
    }
    for confusion in accuracy.confusions.iter().take(MAX_CONFUSIONS) {
        let [answer, truth] = [&confusion.answer, &confusion.truth].map(|it| brief(&it[..].into()));
        let (field, count) = (&confusion.field, confusion.count);
        lines.push(format!(
            "  {field} was {answer} and should be {truth} ({count})"
        ));
    }
    let mut failed = Vec::from_iter(&accuracy.right_replies_failed);
    failed.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let failed = Vec::from_iter(
        failed
            .iter()
            .map(|(rule, count)| format!("{rule} ({count})")),
    );
    if !failed.is_empty() {
        lines.push(format!(
            "Right replies that a rule failed: {}",
            failed.join(", ")
        ));
    }
    lines
}

/// An item of a trial, then each attempt at it with its answer, and then whether that is right.
pub fn tried_item_lines(tried: &TriedItem) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", tried.key, brief(&tried.item))];
    let mut attempts = 0;
    for entry in &tried.entries {
        attempts += u32::from(entry.attempt.is_some());
        lines.push(headline(&tried.key, attempts, entry));
        lines.extend(answer_of(entry).map(|answer| indented(&brief(&answer))));
        lines.extend(explanation(entry));
    }
    lines.extend(tried.truth.as_ref().map(|truth| {
        indented(&match (tried.right, tried.state) {
            (Some(true), _) => "Right.".to_owned(),
            (_, State::Pass) => format!("Wrong: the right answer is {}", brief(truth)),
            _ => format!("The right answer is {}", brief(truth)),
        })
    }));
    lines
}

/// The submission of an entry, or else its reply.
fn answer_of(entry: &Entry) -> Option<Value> {
    let attempt = entry.attempt.as_ref()?;
    let reply = || {
        let reply = attempt.reply.as_deref()?;
        Some(Value::from_json(reply).unwrap_or_else(|_| reply.into()))
    };
    attempt.submission.clone().or_else(reply)
}

/// A value as JSON on one line, with each long text in it shortened so that the others show.
pub fn brief(value: &Value) -> String {
    let width = VALUE_WIDTH / value.fields().count().clamp(1, 5);
    let shorten = |field: &Value| match field.as_text() {
        Some(long) => text::truncate(long, width).into(),
        None => field.clone(),
    };
    let shortened = match value {
        Value::Object(_) => {
            Value::object(value.fields().map(|(name, it)| (name.clone(), shorten(it))))
        }
        _ => shorten(value),
    };
    let json = text::truncate(&shortened.to_json(), 2 * VALUE_WIDTH);
    text::escape_controls(&json).into_owned()
}
