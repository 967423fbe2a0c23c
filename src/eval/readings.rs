//! `numbers found in` and `dates found in`, of which `is in` accepts every reading.
//!
//! A printed `3/4/2024` can be read as either of two dates. Which one is meant is unknown, but it
//! can still be said that a submitted date is among them.

use std::borrow::Cow;

use jiff::civil::Date;

use super::values::Evaluated;
use super::{BoundEntry, Evaluator};
use crate::program::{Expr, ExprKind};
use crate::syntax::tree::Unary;
use crate::value::printed::{dates_in, numbers_in};
use crate::value::{Text, Value};

/// Where a `numbers found in` or a `dates found in` is written, so that its text is read only once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ReadingsKey {
    /// It is the meaning of the Definition of this index.
    Definition(usize),
    /// It is the right side of the test of this id.
    Test(u32),
}

/// A text whose numbers or dates have been found.
pub(super) struct ReadText {
    form: Unary,
    text: Text,
    readings: Value,
}

/// An ambiguous date is absent, so that any test on it is undecided.
pub(super) fn date_value(date: Option<Date>) -> Value {
    date.map(|date| date.to_string()).into()
}

impl<'a> Evaluator<'a> {
    /// The list on the right of `is in`. What was found in a text is there in each of its readings.
    pub(super) fn with_every_reading<'v>(
        &self,
        list: &'a Expr,
        test_id: u32,
        bound: &'v [BoundEntry<'a>],
    ) -> Evaluated<'a, 'v>
    where
        'a: 'v,
    {
        let mut meaning = list;
        let mut key = ReadingsKey::Test(test_id);
        while let ExprKind::Definition(index) = meaning.kind {
            meaning = &self.program.definitions[index].value;
            key = ReadingsKey::Definition(index);
        }
        let ExprKind::Unary(form @ (Unary::NumbersIn | Unary::DatesIn), text) = &meaning.kind
        else {
            return self.value(list, bound);
        };

        let varies_by_entry = list.info.binders != 0;
        let read = || match &*self.value(text, bound)? {
            Value::Text(text) if varies_by_entry => Ok(every_reading(*form, text)),
            Value::Text(text) => Ok(self.shared_readings(*form, text)),
            _ => self.value(list, bound).map(Cow::into_owned),
        };
        let readings = if varies_by_entry {
            read()
        } else {
            self.cached(|cache| &mut cache.readings, key, read)
        };
        readings.map(Cow::Owned)
    }

    /// Several rules may each look for a value in one text, which is then read only once.
    fn shared_readings(&self, form: Unary, text: &Text) -> Value {
        let known = &mut self.cache.borrow_mut().read_texts;
        if let Some(read) = known.iter().find(|it| it.form == form && it.text == *text) {
            return read.readings.clone();
        }
        let readings = every_reading(form, text);
        known.push(ReadText {
            form,
            text: text.clone(),
            readings: readings.clone(),
        });
        readings
    }
}

fn every_reading(form: Unary, text: &str) -> Value {
    if form == Unary::NumbersIn {
        every_number(text)
    } else {
        every_date(text)
    }
}

fn every_number(text: &str) -> Value {
    let found = numbers_in(text);
    let numbers = found.entries.into_iter().chain(found.other_readings);
    Value::List(Vec::from_iter(numbers.map(Value::Number)).into())
}

fn every_date(text: &str) -> Value {
    let found = dates_in(text);
    let dates = found.entries.into_iter().chain(found.other_readings);
    dates.filter(Option::is_some).map(date_value).collect()
}
