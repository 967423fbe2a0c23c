//! An item's right answers, and whether a submission agrees with them.

use crate::items::cell_readings;
use crate::log::Fields;
use crate::program::suggest;
use crate::turn::{Quest, Truth, TruthPair};
use crate::value::{Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// The right answers that one item has.
pub struct Labels<'t>(Vec<(&'t TruthPair, Value)>);

impl<'t> Labels<'t> {
    pub fn of(truth: &'t Truth, item: &Value) -> Self {
        let labelled = |pair: &'t TruthPair| Some((pair, pair.label_in(item)?));
        Self(truth.pairs.iter().filter_map(labelled).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The right answers, each under the name of its field of the submission.
    pub fn to_value(&self) -> Value {
        let named = |(pair, label): &(&TruthPair, Value)| (pair.name.clone(), label.clone());
        Value::object(self.0.iter().map(named))
    }

    pub fn are_met_by(&self, submission: &Value) -> bool {
        self.missed_by(submission).next().is_none()
    }

    pub(super) fn missed_by(
        &self,
        submission: &Value,
    ) -> impl Iterator<Item = &(&'t TruthPair, Value)> {
        let labels = self.0.iter();
        labels
            .filter(|(pair, label)| !agrees(&pair.answer_in(submission), &pair.answer_type, label))
    }
}

/// Whether `answer`, which has the type `kind`, is what `label` says. A label is read as a cell of
/// that type would be, so `1,200.50` is a number and `yes` is true.
fn agrees(answer: &Value, kind: &Type, label: &Value) -> bool {
    let answer = plain_form(answer);
    let mut readings = cell_readings(kind, label).into_iter().flatten();
    if readings.any(|reading| plain_form(&reading) == answer) {
        return true;
    }
    match (kind, label) {
        (Type::List(_), Value::Text(cell)) => {
            let entries: Value = cell.split(',').map(Value::from).collect();
            cell_readings(kind, &entries)
                .iter()
                .flatten()
                .any(|it| plain_form(it) == answer)
        }
        // A field of any type cannot say how to read a cell, so the two are compared as written.
        (Type::Anything, _) => text::same(label.to_string().trim(), &answer.to_string(), true),
        _ => false,
    }
}

/// `value` without what makes no difference to an answer: case, the spaces around a text, and the
/// order of a list.
pub fn plain_form(value: &Value) -> Value {
    match value {
        Value::Text(written) => Value::from(written.as_str().trim()).canonical(true),
        Value::List(entries) => {
            let mut entries: Vec<_> = entries.iter().map(plain_form).collect();
            entries.sort_by_cached_key(Value::to_json);
            entries.into_iter().collect()
        }
        Value::Object(_) => {
            let fields = value
                .fields()
                .map(|(name, it)| (name.clone(), plain_form(it)));
            Value::object(fields).canonical(true)
        }
        _ => value.canonical(true),
    }
}

/// Refuses a `truth` that names a field which no item has. If that is a slip, the real one would
/// not be hidden.
pub fn check_labels(quest: &Quest, fields: &Fields) -> Result<()> {
    for pair in quest.truth.pairs.iter().filter(|pair| !pair.is_optional) {
        let Some((name, known)) = fields.lacks(pair.label.iter().map(Text::as_str)) else {
            continue;
        };
        let listing = format!(
            "The items have: {}.",
            text::truncate(&known.join(", "), 300)
        );
        let help = suggest(name, known, &listing);
        return Err(Error::of(
            ErrorKind::Document,
            format!(
                "`truth` names `{}`, which no item has",
                pair.label.join(".")
            ),
            format!("{help} If it may be absent, declare it under `item` with `may have`."),
        ));
    }
    Ok(())
}
