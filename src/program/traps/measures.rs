//! Percentages, ranges and times that would not measure what they seem to.

use std::cmp::Ordering;

use crate::program::codes::{AMBIGUOUS_NOTATION, NEVER_MATCHES};
use crate::program::ir::{Expr, ExprKind};
use crate::program::resolver::Resolver;
use crate::syntax::hints;
use crate::syntax::tree::Binary;
use crate::value::moment::Moment;
use crate::value::{Decimal, Type, Value};

impl Resolver<'_> {
    /// Refuses `price plus 10%`, which adds 0.1 and not a tenth of the price.
    pub(in crate::program) fn refuse_added_percent(
        &mut self,
        form: Binary,
        left: &Expr,
        right: &Expr,
    ) {
        let is_written_here = matches!(right.kind, ExprKind::Constant(_, None));
        // `100% minus 5%` and `1 plus 5%` are sums of shares.
        let is_share = left.info.is_percent || constant(left) == Some(&Decimal::ONE.into());
        if matches!(form, Binary::Plus | Binary::Minus)
            && is_written_here
            && !is_share
            && let Some(share) = percent_share(right)
        {
            let percent = self.program.written(right.span);
            let whole = self.program.written(left.span);
            let message = format!("{percent} is the number {share}, and not a share of {whole}");
            let help = format!(
                "For a share, write: {}. For the number, write {share}.",
                hints::percent_of(self.locale(), percent, whole)
            );
            self.report(AMBIGUOUS_NOTATION.at(right.span, message, help));
        }
    }

    /// `80%` is 0.8. Against an input that runs from 0 to 100 it is made 80, and against any other
    /// whole number it is refused.
    pub(super) fn settle_percent(&mut self, value: &Expr, percent: &mut Expr) {
        let Some(share) = percent_share(percent) else {
            return;
        };
        let in_hundred = (share * Decimal::ONE_HUNDRED).normalize();
        if let ExprKind::Input(slot) = self.program.meaning(value).kind
            && self.program.inputs[slot].is_out_of_100
        {
            *percent = Expr::constant(in_hundred.into(), percent.span);
        } else if value.info.ty == Type::Integer {
            let value = self.program.written(value.span);
            let message = format!("this is the number {share}, and {value} is a whole number");
            let help =
                format!("Write {in_hundred} without the sign, or say what it is a share `of`.");
            self.report(AMBIGUOUS_NOTATION.at(percent.span, message, help));
        }
    }

    /// Refuses `between 75 and 25`, and `between "22:00" and "06:00"`.
    pub(in crate::program) fn refuse_reversed_range(&mut self, low: &Expr, high: &Expr) {
        let (Some(first), Some(second)) = (constant(low), constant(high)) else {
            return;
        };
        let order = match first.as_number().zip(second.as_number()) {
            Some((first, second)) => Some(first.cmp(&second)),
            None => moment(first)
                .zip(moment(second))
                .and_then(|(a, b)| a.compare(b)),
        };
        if order == Some(Ordering::Greater) {
            let help = "Put the lower end first. For hours that run past midnight, \
                        test that the time is not between the other two.";
            let message = format!("nothing lies between these, as {first} comes after {second}");
            self.report(NEVER_MATCHES.at(low.span.join(high.span), message, help));
        }
    }

    /// Refuses to order a time of day against a date, which could never be decided.
    pub(in crate::program) fn refuse_time_against_date(&mut self, left: &Expr, right: &Expr) {
        if let (Some(a), Some(b)) = (self.has_date(left), self.has_date(right))
            && a != b
        {
            let message = "this compares a date with a time of day".to_owned();
            let help = "Compare two dates or two times. For the clock, take the `hour of` now.";
            self.report_wrong_type(left.span.join(right.span), message, help);
        }
    }

    /// Whether `value` has a date or is only a time of day, if it is known to be either.
    fn has_date(&self, value: &Expr) -> Option<bool> {
        match (&self.program.meaning(value).kind, &value.info.ty) {
            (ExprKind::Constant(constant, _), _) => Some(moment(constant)?.date().is_some()),
            (ExprKind::Input(slot), Type::Text) => {
                (self.program.inputs[*slot].name == "now").then_some(true)
            }
            (_, Type::Date) => Some(true),
            (_, Type::Time) => Some(false),
            _ => None,
        }
    }
}

fn constant(value: &Expr) -> Option<&Value> {
    match &value.kind {
        ExprKind::Constant(constant, _) => Some(constant),
        _ => None,
    }
}

fn moment(value: &Value) -> Option<Moment> {
    Moment::parse(value.as_text()?)
}

/// The number that `value` is, if it was written as a percentage.
fn percent_share(value: &Expr) -> Option<Decimal> {
    constant(value)
        .filter(|_| value.info.is_percent)?
        .as_number()
}
