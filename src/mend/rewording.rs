//! The search for the one good wording of a line.
//!
//! Each row of the table that matches gives another wording, to which the rows are applied in turn.
//! A wording that the parser reads is an end. There is a fix only if all ends say the same.

use std::collections::{BTreeSet, VecDeque};

use super::known::KnownNames;
use super::numbers::has_digit_groups;
use super::pattern::Attempted;
use super::probe::{Probe, ProbeResult};
use super::table::{self, NearMiss};
use crate::syntax::Locale;
use crate::syntax::outline::Lexeme;

/// The most wordings that are tried for one line. Past it there is no fix, as an untried one might
/// have said something else.
const MAX_WORDINGS: usize = 200;
/// The most bytes of a line that is tried at all.
pub const MAX_LINE_BYTES: usize = 1000;

/// `line` as the language says it. That is `line` itself if it is good.
pub fn reworded(line: &str, probe: Probe, known: &KnownNames) -> Option<String> {
    let mut seen = BTreeSet::from([line.to_owned()]);
    let mut pending = VecDeque::from([line.to_owned()]);
    let mut found = None;
    while let Some(text) = pending.pop_front() {
        let lexemes = probe.lexemes(&text);
        let attempted = Attempted {
            text: &text,
            lexemes: &lexemes,
            known,
        };
        let is_senseless = || {
            let mut rows = table::SENSELESS.iter();
            rows.any(|row| !attempted.matches(*row).is_empty())
        };
        match probe.read(&text) {
            // Outside a gate these words are a text today, which must keep its meaning.
            ProbeResult::BareWords if !probe.is_strict && text == line => return None,
            ProbeResult::Read(_) if has_digit_groups(&lexemes) || is_senseless() => {}
            ProbeResult::Read(tree) => {
                if found.get_or_insert((text, tree.clone())).1 != tree {
                    return None;
                }
                continue;
            }
            ProbeResult::Refused | ProbeResult::BareWords => {}
        }
        let next = next_wordings(&attempted, probe).into_iter();
        pending.extend(next.filter(|wording| seen.insert(wording.clone())));
        if seen.len() > MAX_WORDINGS {
            return None;
        }
    }
    let (mended, _) = found?;
    (!hides_absence(line, &mended, probe, known)).then_some(mended)
}

/// Whether a negative wording on an optional field has become `is at least`. The first sounds true
/// of an absent field, and the second is false of it without a word of warning.
fn hides_absence(line: &str, mended: &str, probe: Probe, known: &KnownNames) -> bool {
    let (before, after) = (probe.lexemes(line), probe.lexemes(mended));
    let count = |lexemes: &[Lexeme], words| lexemes.iter().filter(|it| it.is(words)).count();
    count(&before, "no|not|isn't|isn’t") > count(&after, "not")
        && count(&after, "least") > count(&before, "least")
        && after.iter().any(|it| known.optional.contains(&it.text))
}

/// The rows of a locale.
pub fn rows(locale: Locale) -> &'static [NearMiss] {
    match locale {
        Locale::English => table::ENGLISH,
        Locale::Korean => table::KOREAN,
    }
}

/// Every wording that is one step from this one.
fn next_wordings(line: &Attempted<'_>, probe: Probe) -> Vec<String> {
    // These settle where the names and the texts are, which the other steps must know.
    let declared = || {
        let rows = table::DECLARATIONS.iter();
        let mut rows = rows.filter(|(kind, _)| *kind == probe.kind);
        rows.find_map(|(_, row)| Some(line.matches(*row).into_iter().next()?.line))
    };
    let settled = line
        .without_final_stop()
        .or_else(|| line.with_double_quotes())
        .or_else(declared)
        .or_else(|| line.with_spaced_sign())
        .or_else(|| line.with_spaced_ending());
    if let Some(settled) = settled {
        return vec![settled];
    }

    let anywhere = rows(probe.locale).iter().flat_map(|row| line.matches(*row));
    let on_numbers = table::ON_NUMBERS
        .iter()
        .flat_map(|row| line.matches(*row))
        .filter(|found| line.compares_numbers(found.tokens.start, found.tokens.end));
    let mut wordings: Vec<_> = anywhere.chain(on_numbers).map(|it| it.line).collect();
    wordings.extend(line.with_plain_numbers());
    wordings.extend(line.with_marked_words());
    wordings
}
