//! How often a quest's answers are the right ones, where its items say what those are.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::records::Records;
use crate::gate::Outcome;
use crate::items::cell_readings;
use crate::load::{Documents, load_gate};
use crate::log::{Fields, StoredItem};
use crate::program::suggest;
use crate::turn::{Entry, Quest, State, Truth, TruthPair, current_round};
use crate::value::{Text, Type, Value, text};
use crate::{Error, ErrorKind, Result};

/// How many confusions are given.
const MAX_CONFUSIONS: usize = 10;
/// How many different confusions are counted. Free text can have as many as it has items.
const MAX_CONFUSIONS_COUNTED: usize = 100_000;
/// How many characters of each side of a confusion are kept.
const CONFUSION_WIDTH: usize = 80;

/// A quest's PASSes, held against the item fields that its `truth` names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// How many PASSes agree with every right answer that their item has.
    pub right: u64,
    /// How many do not.
    pub wrong: u64,
    /// How many PASSes have no right answer to be held against.
    pub unlabelled: u64,
    /// The commonest mistakes of the wrong PASSes, commonest first.
    pub confusions: Vec<Confusion>,
    /// For each rule, how many replies it failed although their answers were right.
    pub right_replies_failed: BTreeMap<Text, u64>,
}

/// One answer that was given in place of another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Confusion {
    /// The field of the submission.
    pub field: Text,
    /// The right answer, shortened if it is long.
    pub truth: String,
    /// The answer that was given, likewise.
    pub answer: String,
    /// How often.
    pub count: u64,
}

impl Records {
    /// How the PASSes stand against the quest's `truth`, if it has that setting. It is the model's
    /// answers that count, whatever a reviewer made of them. This reads every item.
    pub fn accuracy(&mut self) -> Result<Option<Accuracy>> {
        let quest = self.quest_to_grade_by()?;
        let Some(quest) = quest.filter(|quest| !quest.truth.is_empty()) else {
            return Ok(None);
        };
        let mut counter = AccuracyCounter::new(&quest);
        self.each_item(None, |item| counter.add(&item))?;
        Ok(Some(counter.finish()))
    }

    /// The quest on disk, so that `truth` can be added after a run, or else the Log's own.
    fn quest_to_grade_by(&mut self) -> Result<Option<Quest>> {
        if let Ok((quest, _)) = load_gate(&self.places.quest) {
            return Ok(Some(quest));
        }
        let Some(hashes) = self.current_documents()? else {
            return Ok(None);
        };
        let log = self.required_log()?;
        let gate = log.documents(&hashes.gate)?.unwrap_or_default();
        let turn = log.documents(&hashes.turn)?.unwrap_or_default();
        Ok(Documents::stored(gate, turn).ok().map(|it| it.quest))
    }
}

/// Gathers an [`Accuracy`] an item at a time.
pub(super) struct AccuracyCounter<'q> {
    quest: &'q Quest,
    accuracy: Accuracy,
    /// Each with a count of zero, beside its count.
    confusions: BTreeMap<Confusion, u64>,
}

impl<'q> AccuracyCounter<'q> {
    pub fn new(quest: &'q Quest) -> Self {
        Self {
            quest,
            accuracy: Accuracy::default(),
            confusions: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, item: &StoredItem) -> Result<()> {
        if item.links.is_empty() {
            return Ok(());
        }
        let labels = Labels::of(&self.quest.truth, &item.value()?);
        if labels.is_empty() {
            self.accuracy.unlabelled += u64::from(item.state == State::Pass);
            return Ok(());
        }
        for entry in current_round(&item.entries()?) {
            let Some(attempt) = &entry.attempt else {
                continue;
            };
            match &attempt.submission {
                Some(submission) if entry.state == State::Pass => {
                    self.add_pass(&labels, submission)
                }
                _ => self.add_if_failed_though_right(&labels, entry),
            }
        }
        Ok(())
    }

    fn add_pass(&mut self, labels: &Labels, submission: &Value) {
        if labels.are_met_by(submission) {
            self.accuracy.right += 1;
            return;
        }
        self.accuracy.wrong += 1;
        let shown = |value: &Value| text::truncate(value.to_string().trim(), CONFUSION_WIDTH);
        for (pair, label) in labels.missed_by(submission) {
            let confusion = Confusion {
                field: pair.name.clone(),
                truth: shown(label),
                answer: shown(&pair.answer_in(submission)),
                count: 0,
            };
            let has_room = self.confusions.len() < MAX_CONFUSIONS_COUNTED;
            if has_room || self.confusions.contains_key(&confusion) {
                *self.confusions.entry(confusion).or_default() += 1;
            }
        }
    }

    fn add_if_failed_though_right(&mut self, labels: &Labels, entry: &Entry) {
        let gate = &self.quest.gate;
        let failure = entry.verdict().filter(|it| it.outcome == Outcome::Fail);
        let reply = entry.attempt.as_ref().and_then(|it| it.reply.as_deref());
        let Some((verdict, reply)) = failure.zip(reply) else {
            return;
        };
        let submission = gate.read(reply);
        if !submission.value().is_ok_and(|it| labels.are_met_by(it)) {
            return;
        }
        // The facts also name rules that would only have asked for a review.
        let failing = gate.failing_causes();
        let counted = verdict.facts.iter().map(|fact| &fact.rule);
        let rules = counted.filter(|rule| failing.contains(&rule.as_str()));
        let failed = &mut self.accuracy.right_replies_failed;
        for rule in BTreeSet::from_iter(rules.chain(&verdict.root_cause)) {
            *failed.entry(rule.clone()).or_default() += 1;
        }
    }

    pub fn finish(self) -> Accuracy {
        let counted = self.confusions.into_iter();
        let mut confusions: Vec<_> = counted
            .map(|(it, count)| Confusion { count, ..it })
            .collect();
        confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
        confusions.truncate(MAX_CONFUSIONS);
        Accuracy {
            confusions,
            ..self.accuracy
        }
    }
}

/// The right answers that one item has.
pub(super) struct Labels<'t>(Vec<(&'t TruthPair, Value)>);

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

    fn missed_by(&self, submission: &Value) -> impl Iterator<Item = &(&'t TruthPair, Value)> {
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
pub(super) fn plain_form(value: &Value) -> Value {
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
pub(super) fn check_labels(quest: &Quest, fields: &Fields) -> Result<()> {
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
