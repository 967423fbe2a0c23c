//! How the language compares text, and how untrusted text is shown.

use std::borrow::Cow;

use unicase::UniCase;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::skim;

/// The text in Unicode's composed form, in which all comparisons are made.
#[inline]
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        composed(text)
    }
}

/// Nothing composes with an ordinary character that follows it, so each run of others is composed
/// apart, with the one character before it.
fn composed(text: &str) -> Cow<'_, str> {
    let mut changed = String::new();
    let mut copied = 0;
    for run in skim::unusual_runs(text) {
        if is_nfc_quick(text[run.clone()].chars()) != IsNormalized::Yes {
            let start = text.floor_char_boundary(run.start.saturating_sub(1));
            changed.push_str(&text[copied..start]);
            changed.extend(text[start..run.end].nfc());
            copied = run.end;
        }
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(changed + &text[copied..])
}

/// Whether composing leaves the character as it is, whatever comes before it.
#[inline]
pub(super) fn is_settled(c: char) -> bool {
    let is_composed = || is_nfc_quick(std::iter::once(c)) == IsNormalized::Yes;
    c.is_ascii() || (canonical_combining_class(c) == 0 && is_composed())
}

/// The form in which two texts are compared: composed, and with Unicode's full folding if case is
/// ignored.
#[inline]
pub fn comparable(text: &str, ignore_case: bool) -> Cow<'_, str> {
    if ignore_case { folded(text) } else { nfc(text) }
}

fn folded(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capitals = text.bytes().any(|b| b.is_ascii_uppercase());
        return if has_capitals {
            Cow::Owned(text.to_ascii_lowercase())
        } else {
            Cow::Borrowed(text)
        };
    }
    let text = nfc(text);
    let mut folded = String::with_capacity(text.len());
    let mut rest = &*text;
    while let Some(start) = skim::find_pair(rest.as_bytes(), |byte, _| !byte.is_ascii()) {
        let (ascii, other) = rest.split_at(start);
        let are_ascii = |first: u8, second: u8| (first | second).is_ascii();
        let end = skim::find_pair(other.as_bytes(), are_ascii).unwrap_or(other.len());
        folded.push_str(ascii);
        folded.push_str(&UniCase::unicode(&other[..end]).to_folded_case());
        rest = &other[end..];
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    // Turkish pairs İ with i and I with ı. The text's language is not known, so all four are one
    // letter.
    for spelling in ["i\u{307}", "ı"] {
        if folded.contains(spelling) {
            folded = folded.replace(spelling, "i");
        }
    }
    Cow::Owned(match composed(&folded) {
        Cow::Borrowed(_) => folded,
        Cow::Owned(changed) => changed,
    })
}

/// Whether two texts are equal in their [comparable] forms.
#[inline(always)]
pub fn same(a: &str, b: &str, ignore_case: bool) -> bool {
    if !ignore_case {
        // A character that ASCII follows has nothing to compose with, so most texts differ at once.
        if let ([a_first, a_next, ..], [b_first, b_next, ..]) = (a.as_bytes(), b.as_bytes())
            && a_first != b_first
            && (a_first | a_next | b_first | b_next).is_ascii()
        {
            return false;
        }
        if identical(a, b) {
            return true;
        }
    }
    same_if_respelled(a, b, ignore_case)
}

fn same_if_respelled(a: &str, b: &str, ignore_case: bool) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return ignore_case && a.eq_ignore_ascii_case(b);
    }
    comparable(a, ignore_case) == comparable(b, ignore_case)
}

/// As `==`, which calls the C library. For a name or a code, that call is most of the work.
#[inline(always)]
pub fn identical(a: &str, b: &str) -> bool {
    /// Compares texts of `N` to twice `N` bytes, whose two ends then cover them.
    #[inline(always)]
    fn have_same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            0..2 => a.first() == b.first(),
            2..4 => have_same_ends::<2>(a, b),
            4..8 => have_same_ends::<4>(a, b),
            8..=16 => have_same_ends::<8>(a, b),
            _ => a == b,
        }
}

/// Where `name` stands among `names`, compared in NFC.
#[inline]
pub fn position(names: &[super::Text], name: &str) -> Option<usize> {
    let exact = names.iter().position(|known| identical(known, name));
    exact.or_else(|| names.iter().position(|known| same(known, name, false)))
}

/// Nothing but white space and characters of no width.
#[inline]
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| {
        c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    })
}

/// Whether it draws nothing, or only stretches a word: soft hyphens, joiners, marks of direction
/// and the like.
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{640}' | '\u{180e}' | '\u{feff}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0000}'..='\u{e01ef}'
    )
}

/// The no-break and thin spaces, which a typesetter puts between a number's thousands.
pub fn is_grouping_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}')
}

/// A letter, or an accent or a vowel sign on one.
pub fn is_letter(c: char) -> bool {
    c.is_alphabetic() || is_combining_mark(c)
}

/// A letter, a digit or an underscore.
pub fn is_word_character(c: char) -> bool {
    is_letter(c) || c.is_numeric() || c == '_'
}

/// Whether it is of a script that puts no space between words: Chinese, Japanese, Thai and its
/// neighbours.
pub fn is_unspaced(c: char) -> bool {
    let is_in_script = matches!(
        c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
            | '\u{3001}'..='\u{312f}'
            | '\u{31f0}'..='\u{9fff}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{3ffff}'
    );
    is_in_script && !c.is_numeric()
}

/// Whether it is a Korean syllable or letter.
pub fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{3131}'..='\u{318e}' | '\u{ac00}'..='\u{d7a3}')
}

/// The words of the text, with one space between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, the last of them an ellipsis if any were cut.
pub fn truncate(text: &str, limit: usize) -> String {
    // No text has more characters than bytes, so a short one need not be counted.
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let ellipsis = text.char_indices().nth(limit.saturating_sub(1));
    let end = ellipsis.map_or(0, |(at, _)| at);
    [&text[..end], "…"].concat()
}

/// As [`truncate`], without copying a text that is short enough.
pub fn truncated(text: String, limit: usize) -> String {
    if text.len() <= limit {
        text
    } else {
        truncate(&text, limit)
    }
}

/// Whether a terminal would act on this character instead of showing it.
pub fn is_control(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with [control characters](is_control) spelled as JSON escapes, safe for a terminal.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !has_control(text) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_control(c) {
            shown.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// As [`escape_controls`], without copying a text that has none.
pub fn with_escaped_controls(text: String) -> String {
    match escape_controls(&text) {
        Cow::Borrowed(_) => text,
        Cow::Owned(shown) => shown,
    }
}

fn has_control(text: &str) -> bool {
    // These are the first bytes of all control characters, and of few others.
    let may_be_control = |first: u8, second: u8| {
        let is_in_ascii = ((first < b' ') & (first != b'\n')) | (first == 0x7f);
        is_in_ascii | (first == 0xc2) | ((first == 0xe2) & (second <= 0x81))
    };
    let first = skim::find_pair(text.as_bytes(), may_be_control);
    first.is_some_and(|at| text[at..].contains(is_control))
}

/// The candidate that `written` is most likely a misspelling of.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Decomposed, so that one wrong stroke in a Hangul syllable is one edit among several.
    let letters = |name: &str| {
        let lower = name.to_lowercase();
        if lower.is_ascii() {
            lower
        } else {
            lower.nfd().collect()
        }
    };
    let written = letters(written);
    let length = written.chars().count();
    let allowed = (length / 3).max(1);
    let mut nearest: Option<(usize, &str)> = None;
    for candidate in candidates {
        let other = letters(candidate);
        // Measuring takes quadratic time, so what is too long or surely too far is passed over.
        if length > 200 || length.abs_diff(other.chars().count()) > allowed {
            continue;
        }
        let distance = strsim::osa_distance(&written, &other);
        if distance <= allowed && nearest.is_none_or(|(least, _)| distance < least) {
            nearest = Some((distance, candidate));
        }
    }
    nearest.map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_controls_are_spelled_out() {
        assert_eq!(
            escape_controls("a\x1b[2J\r\n\u{9b}\u{202e}"),
            "a\\u001b[2J\n\\u009b\\u202e"
        );
    }

    #[test]
    fn the_nearest_name_must_be_near() {
        assert_eq!(nearest("emial", ["item", "email"]), Some("email"));
        assert_eq!(nearest("금엑", ["금액", "세금"]), Some("금액"));
        assert_eq!(nearest("total", ["item", "email"]), None);
    }
}
