//! The value of an expression.

use std::borrow::Cow;
use std::rc::Rc;

use regex::Regex;

use super::doubt::{Doubt, NoValue, unusable};
use super::operand::Operand;
use super::{BoundEntry, Evaluator, Question, compute, find_binder};
use crate::program::{Binding, Expr, ExprKind, FieldName, Proviso};
use crate::syntax::facts::WantedKind;
use crate::syntax::tree::{Binary, Unary};
use crate::value::{List, Type, Value, text};

/// A value, borrowed if it was stored and owned if it was computed, or why there is none.
pub(super) type Evaluated<'a, 'v> = Result<Cow<'v, Value>, NoValue<'a>>;

impl<'a> Evaluator<'a> {
    /// The value, if it is present and needs no computing.
    #[inline(always)]
    pub(super) fn stored_value<'v>(
        &self,
        expr: &'a Expr,
        bound: &'v [BoundEntry<'a>],
    ) -> Option<&'v Value>
    where
        'a: 'v,
    {
        let stored = match &expr.kind {
            ExprKind::Constant(value, _) => value,
            ExprKind::Submitted(slot) => self.submitted.get(*slot)?,
            ExprKind::Input(slot) => self.inputs.get(*slot)?,
            ExprKind::Binder(name) => &find_binder(bound, name)?.0.value,
            _ => return None,
        };
        (!stored.is_null()).then_some(stored)
    }

    /// The value. One that is absent is null, or [`NoValue::Omitted`] if it is declared optional.
    #[inline]
    pub(super) fn value<'v>(&self, expr: &'a Expr, bound: &'v [BoundEntry<'a>]) -> Evaluated<'a, 'v>
    where
        'a: 'v,
    {
        match self.stored_value(expr, bound) {
            Some(value) => Ok(Cow::Borrowed(value)),
            None => self.computed_value(expr, bound),
        }
    }

    /// The value, with null for an optional field that was left out.
    pub fn value_or_null(
        &self,
        expr: &'a Expr,
        bound: &[BoundEntry<'a>],
    ) -> Result<Value, Rc<Doubt<'a>>> {
        match self.value(expr, bound) {
            Ok(value) => Ok(value.into_owned()),
            Err(NoValue::Omitted) => Ok(Value::Null),
            Err(NoValue::Doubt(doubt)) => Err(doubt),
        }
    }

    /// The value of an expression that has no [stored value](Self::stored_value).
    fn computed_value<'v>(&self, expr: &'a Expr, bound: &'v [BoundEntry<'a>]) -> Evaluated<'a, 'v>
    where
        'a: 'v,
    {
        let computed = match &expr.kind {
            ExprKind::Field(owner, field) => return self.field_value(expr, owner, field, bound),
            ExprKind::Definition(index) => {
                let meaning = &self.program.definitions[*index].value;
                let compute = || self.value(meaning, &[]).map(Cow::into_owned);
                self.cached(|cache| &mut cache.definitions, *index, compute)?
            }
            ExprKind::List(entries) => {
                let values = entries.iter().map(|entry| self.value_or_null(entry, bound));
                values.collect::<Result<_, _>>()?
            }
            ExprKind::Unary(form, operand) => self.unary_value(expr, *form, operand, bound)?,
            ExprKind::Binary(Binary::Otherwise, first, fallback) => {
                return match self.value(first, bound) {
                    Ok(value) if !value.is_null() => Ok(value),
                    Err(NoValue::Doubt(doubt)) => Err(doubt.into()),
                    _ => self.value(fallback, bound),
                };
            }
            ExprKind::Binary(form, first, second) => {
                self.binary_value(expr, *form, first, second, bound)?
            }
            ExprKind::PartsAtPattern(whole, pattern) => {
                self.apply_pattern(whole, pattern, bound, parts_at)?
            }
            ExprKind::MatchesOf(pattern, whole) => {
                self.apply_pattern(whole, pattern, bound, matches_of)?
            }
            ExprKind::Where(binding, test) => {
                let kept = self.filter_entries(binding, test, bound)?;
                kept.into_iter().map(|(_, entry)| entry).collect()
            }
            ExprKind::ForEach(binding, each) => self.map_entries(binding, each, bound)?,
            ExprKind::If(test, values) => {
                let [then, otherwise] = &**values;
                let chosen = if self.truth(test, bound)? {
                    then
                } else {
                    otherwise
                };
                return self.value(chosen, bound);
            }
            ExprKind::Ground(ground) => {
                let question = self.ground_question(ground, bound)?;
                return Ok(Cow::Borrowed(self.answer(question)?));
            }
            ExprKind::ResultOf(call) => {
                let question = Question::Value(self.host_call(call, bound)?);
                return Ok(Cow::Borrowed(self.answer(question)?));
            }
            // These are stored, so they get here only when they are absent.
            ExprKind::Constant(..)
            | ExprKind::Submitted(_)
            | ExprKind::Input(_)
            | ExprKind::Binder(_) => {
                if expr.info.optional {
                    return Err(NoValue::Omitted);
                }
                Value::Null
            }
        };
        Ok(Cow::Owned(computed))
    }

    /// The value of `expr`, which is `owner.field`.
    #[inline]
    fn field_value<'v>(
        &self,
        expr: &'a Expr,
        owner: &'a Expr,
        field: &'a FieldName,
        bound: &'v [BoundEntry<'a>],
    ) -> Evaluated<'a, 'v>
    where
        'a: 'v,
    {
        let owner = self.value(owner, bound)?;
        if let Some(wanted) = unmet_proviso(&owner, field) {
            return Err(unusable(expr, &field_of(&owner, field), wanted, bound).into());
        }
        let value = match owner {
            Cow::Borrowed(owner) => field_of(owner, field),
            Cow::Owned(owner) => Cow::Owned(field_of(&owner, field).into_owned()),
        };
        if value.is_null() && field.optional {
            return Err(NoValue::Omitted);
        }
        // An item may have been scanned under another shape, or not at all.
        if expr.info.item_path.is_some() && !fits_shallowly(&expr.info.ty, &value) {
            let wanted = WantedKind::OfType(expr.info.ty.clone());
            return Err(unusable(expr, &value, wanted, bound).into());
        }
        Ok(value)
    }

    #[inline]
    fn unary_value(
        &self,
        expr: &'a Expr,
        form: Unary,
        operand: &'a Expr,
        bound: &[BoundEntry<'a>],
    ) -> Result<Value, NoValue<'a>> {
        let value = match (self.value(operand, bound), form) {
            // An optional list that was left out counts, and sums, to 0.
            (Err(NoValue::Omitted), Unary::Count | Unary::Sum) if !expr.info.optional => {
                Cow::Owned(Value::List(List::new()))
            }
            (evaluated, _) => evaluated?,
        };
        compute::unary(form, &value, operand.info.optional_entries)
            .map_err(|wanted| unusable(operand, &value, wanted, bound).into())
    }

    #[inline]
    fn binary_value(
        &self,
        expr: &'a Expr,
        form: Binary,
        first: &'a Expr,
        second: &'a Expr,
        bound: &[BoundEntry<'a>],
    ) -> Result<Value, NoValue<'a>> {
        let (a, b) = both_values(self.value(first, bound), self.value(second, bound))?;
        compute::binary(form, &a, &b, &self.matcher).map_err(|error| {
            let first = Operand {
                expr: first,
                value: &a,
            };
            let second = Operand {
                expr: second,
                value: &b,
            };
            error.into_doubt(expr, first, second, bound).into()
        })
    }

    fn apply_pattern(
        &self,
        whole: &'a Expr,
        pattern: &Regex,
        bound: &[BoundEntry<'a>],
        apply: fn(&Regex, &str) -> Value,
    ) -> Result<Value, NoValue<'a>> {
        match &*self.value(whole, bound)? {
            Value::Text(whole) => Ok(apply(pattern, &text::nfc(whole))),
            Value::Null => Ok(Value::Null),
            other => Err(unusable(whole, other, WantedKind::TEXT, bound).into()),
        }
    }

    /// The list of `each`, for each entry of the binding's list.
    fn map_entries(
        &self,
        binding: &'a Binding,
        each: &'a Expr,
        outer: &[BoundEntry<'a>],
    ) -> Result<Value, Rc<Doubt<'a>>> {
        let mut entries = self.entries(binding, outer)?;
        let mut list = List::new();
        while let Some(bound) = entries.advance() {
            list.push(self.value_or_null(each, bound)?);
        }
        Ok(Value::List(list))
    }
}

fn parts_at(pattern: &Regex, text: &str) -> Value {
    pattern.split(text).collect()
}

fn matches_of(pattern: &Regex, text: &str) -> Value {
    let matches = pattern.find_iter(text);
    matches.map(|found| found.as_str()).collect()
}

/// What the field should have been, if it has a proviso that its `owner` does not meet.
fn unmet_proviso(owner: &Value, field: &FieldName) -> Option<WantedKind> {
    match (field.proviso?, owner) {
        (Proviso::Printed, Value::Object(outcome))
            if outcome.get_near(field.slot, &field.name).is_none() =>
        {
            Some(WantedKind::JsonOutput)
        }
        (Proviso::OneOwner, Value::List(_)) => Some(WantedKind::OneText),
        _ => None,
    }
}

/// Whether a value is absent or of its type, without looking inside a list or an object.
fn fits_shallowly(kind: &Type, value: &Value) -> bool {
    match (kind, value) {
        (_, Value::Null) | (Type::List(_), Value::List(_)) | (Type::Shape(_), Value::Object(_)) => {
            true
        }
        _ => kind.accepts(value),
    }
}

/// The field of an object. Of a list, it is the list of that field of each entry.
fn field_of<'v>(owner: &'v Value, field: &FieldName) -> Cow<'v, Value> {
    match owner {
        Value::Object(object) => {
            let value = object.get_near(field.slot, &field.name);
            Cow::Borrowed(value.unwrap_or(&Value::Null))
        }
        Value::List(list) => {
            let fields = list.iter().map(|entry| field_of(entry, field).into_owned());
            Cow::Owned(fields.collect())
        }
        _ => Cow::Owned(Value::Null),
    }
}

/// Two operands. One that was left out settles the matter, whatever is wrong with the other.
#[inline]
pub(super) fn both_values<'a, 'v>(
    first: Evaluated<'a, 'v>,
    second: Evaluated<'a, 'v>,
) -> Result<(Cow<'v, Value>, Cow<'v, Value>), NoValue<'a>> {
    match (first, second) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(NoValue::Doubt(a)), Err(NoValue::Doubt(b))) => Err(Doubt::most_severe(a, b).into()),
        (Err(NoValue::Omitted), _) | (_, Err(NoValue::Omitted)) => Err(NoValue::Omitted),
        (Err(doubt), _) | (_, Err(doubt)) => Err(doubt),
    }
}
