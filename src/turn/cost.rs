//! What calls to a model cost, in exact decimals.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::value::{Decimal, Value, plain_decimal};

/// An amount of US dollars, never negative, to twelve decimal places. In JSON it is a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dollars(Decimal);

impl Dollars {
    /// Nothing.
    pub const ZERO: Self = Self(Decimal::ZERO);
    /// Enough for one token at any listed price.
    pub(super) const PLACES: u32 = 12;
    /// How many digits are shown of an amount under a dollar, after its zeros.
    const DIGITS_SHOWN: u32 = 3;

    /// `amount`, rounded to twelve places. A negative amount is zero.
    pub fn new(amount: Decimal) -> Self {
        Self(amount.max(Decimal::ZERO).round_dp(Self::PLACES).normalize())
    }

    /// The amount as a number.
    pub fn amount(self) -> Decimal {
        self.0
    }

    /// This amount for every `per`, over `count`. There is none if `per` is zero.
    pub fn scaled(self, count: u64, per: u64) -> Option<Self> {
        let product = self.0.saturating_mul(count.into());
        product.checked_div(per.into()).map(Self::new)
    }

    /// What is left of this amount once `other` is spent.
    #[must_use]
    pub fn saturating_sub(self, other: Self) -> Self {
        Self::new(self.0 - other.0)
    }

    /// The whole millionths of a dollar, and what is left in millionths of those. Integers can sum
    /// the two over any number of calls.
    pub(crate) fn to_parts(self) -> (u64, u64) {
        let million = Decimal::from(1_000_000);
        let millionths = self.0.saturating_mul(million);
        let whole = |number: Decimal| u64::try_from(number.trunc()).unwrap_or(u64::MAX);
        (whole(millionths), whole(millionths.fract() * million))
    }

    /// The reverse of [`Self::to_parts`].
    pub(crate) fn from_parts(millionths: u64, trillionths: u64) -> Self {
        let part = |count: u64, scale| Decimal::from_i128_with_scale(count.into(), scale);
        Self::new(part(millionths, 6) + part(trillionths, Self::PLACES))
    }
}

impl Add for Dollars {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.0.saturating_add(other.0))
    }
}

/// Rounded for a person: `$12.35`, `$0.11` or `$0.000417`.
impl fmt::Display for Dollars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = if self.0 < Decimal::ONE {
            self.0.round_sf(Self::DIGITS_SHOWN).unwrap_or(self.0)
        } else {
            self.0.round_dp(2)
        };
        let mut shown = rounded.normalize();
        shown.rescale(shown.scale().max(2));
        f.pad(&format!("${shown}"))
    }
}

/// Reads `5`, `0.25`, `.25` or `$5`.
impl FromStr for Dollars {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let written = written.trim();
        let digits = written.strip_prefix('$').unwrap_or(written);
        // The zero lets `.5` through, and keeps a sign out.
        match plain_decimal(&format!("0{digits}")) {
            Some(amount) if !digits.is_empty() => Ok(Self::new(amount)),
            _ => Err("write a number of dollars, as in 5 or 0.25"),
        }
    }
}

impl Serialize for Dollars {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::from(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let amount = Value::deserialize(deserializer)?.as_number();
        amount
            .map(Self::new)
            .ok_or_else(|| de::Error::custom("a cost must be a number"))
    }
}

/// What some calls cost together. If one has no price the total is unknown, and never too low.
///
/// In JSON it is the total, or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The sum over the calls that have a price.
    pub known: Dollars,
    /// Some call has no price.
    pub is_partial: bool,
    /// Some call was priced by the length of its text, as its tokens were not counted.
    pub is_estimated: bool,
}

impl Cost {
    /// The cost of something that has no price.
    pub const UNKNOWN: Self = Self {
        known: Dollars::ZERO,
        is_partial: true,
        is_estimated: false,
    };

    /// The whole cost, if every call has a price.
    pub fn total(self) -> Option<Dollars> {
        (!self.is_partial).then_some(self.known)
    }

    /// This cost for every `per`, over `count`: `scaled(1, passes)` is the cost of a PASS. It is
    /// unknown if `per` is zero.
    #[must_use]
    pub fn scaled(self, count: u64, per: u64) -> Self {
        match self.known.scaled(count, per) {
            Some(known) => Self { known, ..self },
            None => Self::UNKNOWN,
        }
    }

    /// Whether anything at all is known of it.
    pub fn is_worth_showing(self) -> bool {
        !self.is_partial || self.known > Dollars::ZERO
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            known: self.known + other.known,
            is_partial: self.is_partial || other.is_partial,
            is_estimated: self.is_estimated || other.is_estimated,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}

/// `$0.44`, `about $0.44`, `at least $0.44` or `unknown`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = self.known;
        if !self.is_worth_showing() {
            f.pad("unknown")
        } else if self.is_partial {
            f.pad(&format!("at least {known}"))
        } else if self.is_estimated {
            f.pad(&format!("about {known}"))
        } else {
            known.fmt(f)
        }
    }
}

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.total().serialize(serializer)
    }
}
