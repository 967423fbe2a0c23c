//! Pieces of statements in a document's own language, for a finding to offer as its fix.

use super::Locale;
use super::phrase::{Mood, Phrase};
use super::tree::{Binary, Connective, Quantifier, Relation, Role, Unary, Value, ValueKind};
use super::wording::{self, Form, Wordings};

fn say(phrase: &Phrase, locale: Locale, slots: &[&str]) -> String {
    phrase.say(locale, Mood::Sentence, slots)
}

fn say_row<K: PartialEq>(
    table: &'static Wordings<K>,
    key: K,
    locale: Locale,
    slots: &[&str],
) -> String {
    wording::say_row(table, key, locale, Mood::Sentence, slots)
}

/// `if given`.
pub fn if_given(locale: Locale) -> String {
    say(&wording::IF_GIVEN, locale, &[])
}

/// `` `tax` otherwise 0 ``.
pub fn otherwise(locale: Locale, value: &str, fallback: &str) -> String {
    say_row(
        &wording::OPERATORS,
        Form::Binary(Binary::Otherwise),
        locale,
        &[value, fallback],
    )
}

/// `` 10% of `price` ``.
pub fn percent_of(locale: Locale, percent: &str, whole: &str) -> String {
    say(&wording::PERCENT_OF, locale, &[percent, whole])
}

/// A test of `value`.
fn test(locale: Locale, value: &str, predicate: &str) -> String {
    say(&wording::TEST, locale, &[value, predicate])
}

/// `` or `note` is empty ``.
pub fn or_is_empty(locale: Locale, value: &str) -> String {
    let or = say_row(&wording::CONNECTIVES, Connective::Or, locale, &[]);
    let is_empty = say_row(&wording::EMPTY, false, locale, &[]);
    format!("{or} {}", test(locale, value, &is_empty))
}

/// `` and `note` is not empty ``.
pub fn and_is_not_empty(locale: Locale, value: &str) -> String {
    let and = say(&wording::AND, locale, &[]);
    let is_not_empty = say_row(&wording::EMPTY, true, locale, &[]);
    format!("{and} {}", test(locale, value, &is_not_empty))
}

/// `` any of `lines` as `one` satisfies `one` contains "wine" ``.
pub fn any_contains(locale: Locale, list: &str, sought: &str) -> String {
    let row = (Relation::Contains, false);
    let contains = wording::say_row(
        &wording::RELATIONS,
        row,
        locale,
        Mood::BeforeNoun,
        &[sought],
    );
    any_of(locale, list, &test(locale, "`one`", &contains))
}

/// `` any of `lines` as `one` satisfies `` and the `test`.
pub fn any_of(locale: Locale, list: &str, test: &str) -> String {
    say_row(
        &wording::QUANTIFIERS,
        Quantifier::Any,
        locale,
        &[list, "`one`", test],
    )
}

/// The index of the operand of a sum or a difference that is an absolute value, if without brackets
/// a reader would take it to cover both: `absolute value of a minus b`.
pub fn loose_absolute_value(locale: Locale, form: Binary, operands: [&Value; 2]) -> Option<usize> {
    let is_absolute =
        operands.map(|operand| matches!(operand.kind, ValueKind::Unary(Unary::AbsoluteValue, _)));
    match (form, locale, is_absolute) {
        (Binary::Plus | Binary::Minus, Locale::English, [true, false]) => Some(0),
        (Binary::Plus | Binary::Minus, Locale::Korean, [false, true]) => Some(1),
        _ => None,
    }
}

/// `` "wine" is in `lines` ``.
pub fn is_in(locale: Locale, sought: &str, list: &str) -> String {
    let is_in = say_row(&wording::MEMBERSHIP, (Relation::In, false), locale, &[list]);
    test(locale, sought, &is_in)
}

/// ``matches pattern `\n` ``.
pub fn matches(locale: Locale, pattern: &str) -> String {
    say_row(&wording::MATCHES, false, locale, &[&format!("`{pattern}`")])
}

/// ``text `C:\new` ``.
pub fn verbatim(locale: Locale, text: &str) -> String {
    say(&wording::VERBATIM, locale, &[&format!("`{text}`")])
}

/// `` `adult` must hold ``, or the line that gives it another role.
pub fn node(locale: Locale, name: &str, role: Role) -> String {
    let role = say_row(&wording::ROLES, role, locale, &[]);
    say(&wording::NODE, locale, &[&format!("`{name}`"), "", &role])
}

/// ``don't `eligible` when `overdue` ``.
pub fn dont(locale: Locale, target: &str, attacker: &str) -> String {
    say(
        &wording::DONT,
        locale,
        &[&format!("`{target}`"), &format!("`{attacker}`")],
    )
}
