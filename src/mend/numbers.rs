//! Numbers as people write them: `$500`, `1,000`, `30 days`, `5만원`.

use super::known::Holding;
use super::pattern::Attempted;
use crate::syntax::outline::{Lexeme, TokenKind};
use crate::value::{Decimal, plain_decimal};

const CURRENCY_SIGNS: [char; 6] = ['$', '€', '£', '¥', '₩', '₹'];
const CURRENCY_WORDS: &str = "dollars|dollar|USD|euros|euro|EUR|GBP|원";
/// A name with one of these words counts money in another unit than a sign would.
const OTHER_MONEY_UNITS: &str = "cents|pence|thousands|millions|billions|천원|만원|백만원|억원";
/// A name with one of these words may count down, so that 1 is the highest.
const RANKS: &str = "rank|ranking|priority|tier|grade|severity|position|level|class|순위|등급";
/// After these words only a number can stand.
const BEFORE_NUMBER: &str =
    "than|least|most|between|and|times|plus|minus|by|means|곱하기|나누기|더하기|빼기";
/// And before these.
const AFTER_NUMBER: &str = "보다|이상|이하|뜻한다|times|plus|minus|divided";
const NUMERIC_FORMS: &str = "count|sum|average|length|days|years|absolute";
const KOREAN_MULTIPLES: [(&str, i64); 6] = [
    ("천만", 10_000_000),
    ("백만", 1_000_000),
    ("억", 100_000_000),
    ("만", 10_000),
    ("천", 1000),
    ("", 1),
];

pub fn is_numeral(word: &str) -> bool {
    plain_decimal(word).is_some()
}

fn starts_amount(lexeme: &Lexeme) -> bool {
    let unsigned = lexeme.text.trim_start_matches('-');
    let digits = unsigned.trim_start_matches(CURRENCY_SIGNS);
    lexeme.is_bare() && digits.starts_with(|c: char| c.is_ascii_digit())
}

/// Where the amount ends that starts at the token `at`. It takes in any groups of digits.
pub fn amount_end(lexemes: &[Lexeme], at: usize) -> Option<usize> {
    let is_group_at = |comma: usize| match lexemes.get(comma..) {
        Some([comma, digits, ..]) => {
            comma.is(",") && !comma.spaced && !digits.spaced && starts_amount(digits)
        }
        _ => false,
    };
    let is_later_group = at >= 2 && starts_amount(&lexemes[at - 2]) && is_group_at(at - 1);
    if !starts_amount(lexemes.get(at)?) || is_later_group {
        return None;
    }
    let mut end = at + 1;
    while is_group_at(end) {
        end += 2;
    }
    Some(end)
}

/// Whether some comma stands tight between digits, where it may or may not part two entries.
pub fn has_digit_groups(lexemes: &[Lexeme]) -> bool {
    (0..lexemes.len()).any(|at| amount_end(lexemes, at).is_some_and(|end| end > at + 1))
}

/// `written` as digits alone, if it is one number and nothing else.
fn plain_number(written: &str) -> Option<String> {
    let unsigned = written.strip_prefix('-').unwrap_or(written);
    let sign = written.strip_suffix(unsigned)?;
    let bare = unsigned.trim_matches(CURRENCY_SIGNS).trim_end_matches('원');
    let (digits, multiple) = KOREAN_MULTIPLES
        .iter()
        .find_map(|(word, multiple)| Some((bare.strip_suffix(word)?, *multiple)))?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut groups = whole.split(',');
    let first = groups.next()?;
    let is_grouped = first.len() <= 3 && !first.starts_with('0') && groups.all(|it| it.len() == 3);
    // In much of the world, €1.000 is a thousand.
    let may_be_thousands = fraction.len() == 3 && !whole.contains(',');
    if (whole.contains(',') && !is_grouped) || fraction.contains(',') || may_be_thousands {
        return None;
    }
    let number = plain_decimal(&format!("{sign}{}", digits.replace(',', "")))?;
    match multiple {
        1 => Some(number.to_string()),
        _ => Some(
            number
                .checked_mul(Decimal::from(multiple))?
                .normalize()
                .to_string(),
        ),
    }
}

impl Attempted<'_> {
    /// The line with one of its amounts as a plain number, for each that has one reading.
    pub fn with_plain_numbers(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for at in 0..self.lexemes.len() {
            let Some(end) = amount_end(self.lexemes, at) else {
                continue;
            };
            let written = self.written(at..end);
            let has_currency_word = self.is_at(end, CURRENCY_WORDS);
            let is_money =
                has_currency_word || written.contains(CURRENCY_SIGNS) || written.contains('원');
            let has_unit = has_currency_word || self.repeats_unit(at, end);
            let end = end + usize::from(has_unit);
            if self.needs_number(at, end)
                && !(is_money && self.has_name_with(OTHER_MONEY_UNITS))
                && let Some(number) = plain_number(written)
            {
                lines.push(self.with(at..end, &number));
            }
        }
        lines
    }

    /// Whether the word after the amount at `at` only repeats what is counted, as in
    /// `` `nights` is at least 5 nights ``.
    fn repeats_unit(&self, at: usize, end: usize) -> bool {
        let Some(unit) = self
            .lexemes
            .get(end)
            .filter(|it| it.kind == TokenKind::Word)
        else {
            return false;
        };
        let before = &self.lexemes[..at];
        let is_computed =
            before.iter().any(|it| it.is("times|divided")) || self.has_name_with("per");
        let counts_it = |lexeme: &Lexeme| {
            let is_counted =
                lexeme.is("days|years|words") || self.known.holds(lexeme, Holding::Number);
            let mut words = lexeme.text.split([' ', '_']);
            is_counted
                && words.any(|word| word.trim_end_matches('s') == unit.text.trim_end_matches('s'))
        };
        // The first name may be that of the rule, which says nothing of the unit.
        let own_start = before.iter().rposition(|it| it.is("when")).unwrap_or(0);
        let is_last = end + 1 == self.lexemes.len();
        is_last && !is_computed && before[own_start..].iter().any(counts_it)
    }

    /// Whether the tokens from `at` to `end` can only be a number, and not a text or a list.
    fn needs_number(&self, at: usize, end: usize) -> bool {
        let before = self.lexemes[..at].iter().rev();
        let mut before = before.filter(|it| it.kind != TokenKind::Particle && !it.is("does|not"));
        let mut after = self.lexemes[end..].iter();
        let next = after.find(|it| it.kind != TokenKind::Particle);
        let is_number = |it: &Lexeme| self.known.holds(it, Holding::Number);
        let follows_number = match before.next() {
            Some(word) if word.is("equals|equal") => before.next().is_some_and(is_number),
            Some(word) if word.is("of") => before.next().is_some_and(|it| it.text.ends_with('%')),
            Some(word) if next.is_some_and(|it| it.is("같으면|같지")) => is_number(word),
            Some(word) => word.is(BEFORE_NUMBER),
            None => false,
        };
        follows_number || next.is_some_and(|it| it.is(AFTER_NUMBER))
    }

    fn has_name_with(&self, words: &str) -> bool {
        let own_start = self.lexemes.iter().position(|it| it.is("when"));
        let mut names = self.lexemes[own_start.unwrap_or(0)..].iter();
        names.any(|name| {
            let mut parts = name.text.split(|c: char| !c.is_alphabetic());
            let is_listed = |part: &str| words.split('|').any(|it| it.eq_ignore_ascii_case(part));
            name.kind != TokenKind::Quoted && !starts_amount(name) && parts.any(is_listed)
        })
    }

    /// Whether the words from `at` to `end` compare numbers, of which the larger is the higher.
    pub fn compares_numbers(&self, at: usize, end: usize) -> bool {
        let is_number = |at: usize| {
            self.lexemes.get(at).is_some_and(|it| {
                let is_figure = starts_amount(it) && !it.text.contains([':', '/']);
                let is_date = it.text.matches('-').count() > 1;
                (is_figure && !is_date) || self.known.holds(it, Holding::Number)
            })
        };
        let right = self.path_end(end).map_or(end, |end| end - 1);
        let has_number = is_number(right) || (at > 0 && is_number(at - 1));
        (has_number || self.is_at(end, NUMERIC_FORMS)) && !self.has_name_with(RANKS)
    }
}
