//! Interval arithmetic: what the ranges of some numbers say about the range of their sum.

use crate::program::{Expr, ExprKind, Program};
use crate::syntax::tree::Binary;
use crate::value::{Decimal, Type, Value};

/// Longer sums are left as they are.
const MAX_PARTS: usize = 32;

/// A constant plus multiples of other values.
#[derive(Default)]
pub struct Sum<'p> {
    constant: Decimal,
    /// Each value, after its factor.
    terms: Vec<(Decimal, &'p Expr)>,
}

impl<'p> Sum<'p> {
    /// Multiplies out `value`, through any Definitions.
    pub fn of(program: &'p Program, value: &'p Expr) -> Option<Self> {
        let number = |value: &Expr| match value.kind {
            ExprKind::Constant(Value::Number(number), _) => Some(number),
            _ => None,
        };
        let mut sum = Self::default();
        let mut pending = vec![(Decimal::ONE, value)];
        for _ in 0..MAX_PARTS {
            let Some((factor, part)) = pending.pop() else {
                return Some(sum);
            };
            match &part.kind {
                _ if let Some(number) = number(part) => {
                    sum.constant = sum.constant.checked_add(factor.checked_mul(number)?)?
                }
                ExprKind::Definition(index) => {
                    pending.push((factor, &program.definitions[*index].value))
                }
                ExprKind::Binary(Binary::Plus, a, b) => {
                    pending.extend([(factor, &**a), (factor, &**b)])
                }
                ExprKind::Binary(Binary::Minus, a, b) => {
                    pending.extend([(factor, &**a), (-factor, &**b)])
                }
                ExprKind::Binary(Binary::Times, a, b) if let Some(by) = number(a) => {
                    pending.push((factor.checked_mul(by)?, b))
                }
                ExprKind::Binary(Binary::Times, a, b) if let Some(by) = number(b) => {
                    pending.push((factor.checked_mul(by)?, a))
                }
                _ if factor.is_zero() => {}
                _ => sum.terms.push((factor, part)),
            }
        }
        None
    }

    /// The values that it is a sum of.
    pub fn terms(&self) -> impl Iterator<Item = &'p Expr> {
        self.terms.iter().map(|(_, term)| *term)
    }

    /// Whether it is always a whole number.
    pub fn is_whole(&self) -> bool {
        let is_whole = |(factor, term): &(Decimal, &Expr)| {
            let is_a_count = matches!(
                term.kind,
                ExprKind::Binary(Binary::Occurrences | Binary::Days | Binary::Years, ..)
            );
            factor.is_integer() && (is_a_count || term.info.ty == Type::Integer)
        };
        self.constant.is_integer() && self.terms.iter().all(is_whole)
    }

    /// Whether the sum can lie in `total` while each term lies in its interval.
    pub fn can_be(&self, total: Interval, terms: impl IntoIterator<Item = Interval>) -> bool {
        let mut low = Some(End::closed(self.constant));
        let mut high = low;
        for (&(factor, _), term) in self.terms.iter().zip(terms) {
            let (least, most) = if factor.is_sign_negative() {
                (term.high, term.low)
            } else {
                (term.low, term.high)
            };
            low = add_multiple(low, factor, least);
            high = add_multiple(high, factor, most);
        }
        has_room(low, total.high) && has_room(total.low, high)
    }
}

/// `sum + factor * end`. There is no end if either has none, or if the result is too large.
fn add_multiple(sum: Option<End>, factor: Decimal, end: Option<End>) -> Option<End> {
    let (sum, end) = sum.zip(end)?;
    Some(End {
        number: sum.number.checked_add(factor.checked_mul(end.number)?)?,
        is_open: sum.is_open || end.is_open,
    })
}

/// Whether any number lies between the two ends.
fn has_room(low: Option<End>, high: Option<End>) -> bool {
    let Some((low, high)) = low.zip(high) else {
        return true;
    };
    low.number < high.number || (low.number == high.number && !low.is_open && !high.is_open)
}

/// One end of an interval.
#[derive(Clone, Copy)]
struct End {
    number: Decimal,
    /// Whether the number itself is left out.
    is_open: bool,
}

impl End {
    fn closed(number: Decimal) -> Self {
        Self {
            number,
            is_open: false,
        }
    }

    fn open(number: Decimal) -> Self {
        Self {
            number,
            is_open: true,
        }
    }
}

/// A range of numbers. The default has no ends, and holds them all.
#[derive(Clone, Copy, Default)]
pub struct Interval {
    low: Option<End>,
    high: Option<End>,
}

impl Interval {
    /// All that `number` stands for: itself if it is one of the sorted `constants`, and otherwise
    /// the gap between two of them in which it lies.
    pub fn around(number: Decimal, constants: &[Decimal], is_whole: bool) -> Self {
        let Err(gap) = constants.binary_search(&number) else {
            let end = Some(End::closed(number));
            return Self {
                low: end,
                high: end,
            };
        };
        let below = constants[..gap].last().copied();
        let above = constants.get(gap).copied();
        if !is_whole {
            return Self {
                low: below.map(End::open),
                high: above.map(End::open),
            };
        }
        let first = below.and_then(|below| below.floor().checked_add(Decimal::ONE));
        let last = above.and_then(|above| above.ceil().checked_sub(Decimal::ONE));
        Self {
            low: first.map(End::closed),
            high: last.map(End::closed),
        }
    }
}
