//! Samples made by chance from others. The seed is fixed, so a search always tries the same ones.
//!
//! A pool has values near one field's constants. What it lacks is values that fit each other: a
//! total that is the sum of two other fields, a quotation from the item, a date 30 days after
//! another. So a field here is often worked out from the rest of its sample.

use std::collections::BTreeSet;

use fastrand::Rng;
use jiff::Span;
use rust_decimal::prelude::ToPrimitive;

use super::near::near;
use super::samples::{Leaf, Sample, Samples};
use crate::value::moment::Moment;
use crate::value::{Decimal, Text, Value};

const SEED: u64 = 27;
/// The most entries that a made-up list has.
const MAX_ENTRIES: usize = 6;
/// How often a field is tried, for a value of its type.
const MAX_TRIES: usize = 4;
/// How many slips of a value there are to choose from.
const MAX_SLIPS: usize = 24;

/// Changes samples at random.
pub(super) struct Mutator<'s> {
    random: Rng,
    leaves: &'s [Leaf],
    /// For each leaf, the others that some test reads with it.
    related: Vec<BTreeSet<usize>>,
    /// For each leaf, the values that both gates take.
    pools: Vec<Vec<Value>>,
    /// The leaves that only one of the gates tests as it does, which are changed most often.
    telling: Vec<usize>,
    now: &'s Text,
}

impl<'s> Mutator<'s> {
    pub fn new(
        samples: &'s Samples,
        pools: Vec<Vec<Value>>,
        telling: Vec<usize>,
        now: &'s Text,
    ) -> Self {
        let mut related = vec![BTreeSet::new(); samples.leaves.len()];
        for group in samples.joint_reads().collect::<BTreeSet<_>>() {
            for &leaf in group {
                related[leaf].extend(group.iter().filter(|&&other| other != leaf));
            }
        }
        Self {
            random: Rng::with_seed(SEED),
            leaves: &samples.leaves,
            related,
            pools,
            telling,
            now,
        }
    }

    /// One of `seeds`, with a few fields changed.
    pub fn vary(&mut self, seeds: &[Sample]) -> Option<Sample> {
        let mut sample = self.random.choice(seeds)?.clone();
        for _ in 0..self.random.usize(1..=3) {
            let telling = self.random.choice(&self.telling).copied();
            let leaf = match telling.filter(|_| self.random.bool()) {
                Some(leaf) => leaf,
                None => self.random.choice(0..self.leaves.len())?,
            };
            let is_suited = |value: &Value| self.leaves[leaf].suits_all(value);
            for _ in 0..MAX_TRIES {
                if let Some(value) = self.value_for(leaf, &sample).filter(is_suited) {
                    sample = sample.with(&self.leaves[leaf].path, value);
                    break;
                }
            }
        }
        Some(sample)
    }

    fn value_for(&mut self, leaf: usize, sample: &Sample) -> Option<Value> {
        let current = sample.at(&self.leaves[leaf].path);
        let pooled = self.pooled(leaf)?;
        match self.random.u8(0..8) {
            0..3 => Some(pooled),
            3 => self.slip(current),
            _ => self.made_like(&pooled, leaf, sample),
        }
    }

    /// A value of the leaf's pool, and more often an early one.
    fn pooled(&mut self, leaf: usize) -> Option<Value> {
        let pool = &self.pools[leaf];
        let last = self.random.choice(0..pool.len())?;
        Some(pool[self.random.usize(..=last)].clone())
    }

    fn slip(&mut self, value: &Value) -> Option<Value> {
        let slips: Vec<_> = near(value).take(MAX_SLIPS).collect();
        self.random.choice(slips)
    }

    /// A value of the same kind as `model`, from the leaf's constants and the fields related to it.
    fn made_like(&mut self, model: &Value, leaf: usize, sample: &Sample) -> Option<Value> {
        let mut parts = Vec::new();
        let fields = self.related[leaf]
            .iter()
            .chain(self.random.bool().then_some(&leaf));
        let values = fields.map(|&field| sample.at(&self.leaves[field].path));
        for value in values.chain(&self.leaves[leaf].hints.constants) {
            gather_parts(value, &mut parts);
        }
        parts.push(self.now.clone().into());
        self.made_from(model, &parts, leaf)
    }

    fn made_from(&mut self, model: &Value, parts: &[Value], leaf: usize) -> Option<Value> {
        match model {
            Value::Number(_) => self.number_from(parts).map(Value::from),
            Value::Text(text) if date_of(model).is_some() && self.random.u8(0..4) > 0 => {
                self.date_from(parts).or_else(|| Some(text.clone().into()))
            }
            Value::Text(text) => Some(self.text_from(text, parts).into()),
            Value::List(_) => {
                let length = self.random.usize(..=MAX_ENTRIES);
                Some(
                    (0..length)
                        .filter_map(|_| self.entry_from(parts, leaf))
                        .collect(),
                )
            }
            Value::Object(object) => {
                let (name, field) = self.random.choice(object.iter().collect::<Vec<_>>())?;
                let is_single = !matches!(field, Value::List(_));
                let changed = is_single.then(|| self.made_from(field, parts, leaf))??;
                Some(model.with_field(name, changed))
            }
            _ => Some(model.clone()),
        }
    }

    /// An entry of one of the lists in the leaf's pool, or one like it.
    fn entry_from(&mut self, parts: &[Value], leaf: usize) -> Option<Value> {
        let list = self.random.choice(&self.pools[leaf])?;
        let entry = list.as_list()?.last()?.clone();
        if self.random.bool() || matches!(entry, Value::List(_)) {
            return Some(entry);
        }
        self.made_from(&entry, parts, leaf)
    }

    fn pick<T>(&mut self, parts: &[Value], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let found: Vec<_> = parts.iter().filter_map(read).collect();
        self.random.choice(found)
    }

    fn number_from(&mut self, parts: &[Value]) -> Option<Decimal> {
        let a = self.pick(parts, Value::as_number).unwrap_or_default();
        let b = self.pick(parts, Value::as_number).unwrap_or_default();
        let number = match self.random.u8(0..8) {
            0 => a.checked_add(b),
            1 => a.checked_sub(b),
            2 => a.checked_mul(b),
            3 => a.checked_div(b).map(|quotient| quotient.round_dp(4)),
            4 => Some(-a),
            5 => Some(Decimal::new(
                self.random.i64(-2000..2000),
                self.random.u32(0..3),
            )),
            _ => Some(a),
        };
        let steps = [0, 0, 0, 100, -100, 1, -1].map(|hundredths| Decimal::new(hundredths, 2));
        Some(number?.checked_add(self.random.choice(steps)?)?.normalize())
    }

    /// Some days or years from another date, give or take a few days.
    fn date_from(&mut self, parts: &[Value]) -> Option<Value> {
        let from = self.pick(parts, date_of)?;
        let count = self
            .pick(parts, |part| part.as_number()?.to_i64())
            .unwrap_or_default();
        let count = if self.random.bool() {
            count
        } else {
            count.checked_neg()?
        };
        let far = match self.random.u8(0..3) {
            0 => Span::new().try_days(count),
            1 => Span::new().try_years(count),
            _ => Span::new().try_days(self.random.i64(-3..=3)),
        };
        let near = Span::new().days(self.random.i64(-1..=1));
        let date = from.checked_add(far.ok()?).ok()?.checked_add(near).ok()?;
        Some(date.to_string().into())
    }

    /// A few texts joined, or another's words as they are.
    fn text_from(&mut self, model: &str, parts: &[Value]) -> String {
        let separator = self
            .random
            .choice([" ", " ", "", ". ", "\n\n"])
            .unwrap_or_default();
        let mut pieces = Vec::new();
        for _ in 0..self.random.usize(1..=3) {
            let other = self.pick(parts, |part| Some(part.to_string()));
            pieces.push(
                other
                    .filter(|_| self.random.u8(0..3) > 0)
                    .unwrap_or_else(|| model.to_owned()),
            );
        }
        pieces.join(separator)
    }
}

fn date_of(value: &Value) -> Option<jiff::civil::Date> {
    Moment::parse(value.as_text()?)?.date()
}

/// Adds the numbers and texts in `value`, and the count and the sum of each list.
fn gather_parts(value: &Value, parts: &mut Vec<Value>) {
    match value {
        Value::Number(_) | Value::Text(_) => parts.push(value.clone()),
        Value::List(entries) => {
            let mut numbers = entries.iter().filter_map(Value::as_number);
            parts.extend(
                numbers
                    .try_fold(Decimal::ZERO, Decimal::checked_add)
                    .map(Value::from),
            );
            parts.push(entries.len().into());
            for entry in entries.iter().take(MAX_ENTRIES) {
                gather_parts(entry, parts);
            }
        }
        other => other
            .fields()
            .for_each(|(_, field)| gather_parts(field, parts)),
    }
}
