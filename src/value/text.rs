//! How the language compares text, and how untrusted text is shown.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// The text in Unicode's composed form, in which all comparisons are made.
#[inline]
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { composed(text) }
}

fn composed(text: &str) -> Cow<'_, str> {
    match is_nfc_quick(text.chars()) {
        IsNormalized::Yes => Cow::Borrowed(text),
        IsNormalized::No | IsNormalized::Maybe => Cow::Owned(text.nfc().collect()),
    }
}

/// The form in which two texts are compared.
#[inline]
pub fn comparable(text: &str, ignore_case: bool) -> Cow<'_, str> {
    if ignore_case { folded(text) } else { nfc(text) }
}

fn folded(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capitals = text.bytes().any(|b| b.is_ascii_uppercase());
        return if has_capitals { Cow::Owned(text.to_ascii_lowercase()) } else { Cow::Borrowed(text) };
    }
    // Letter by letter, so that a part of a word folds as it does inside the word.
    let folded = nfc(text).chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect();
    Cow::Owned(folded)
}

#[inline]
pub fn same(a: &str, b: &str, ignore_case: bool) -> bool {
    if !ignore_case && a == b {
        return true;
    }
    if a.is_ascii() && b.is_ascii() {
        return ignore_case && a.eq_ignore_ascii_case(b);
    }
    comparable(a, ignore_case) == comparable(b, ignore_case)
}

/// Where `name` stands among `names`, compared in NFC.
#[inline]
pub fn position(names: &[super::Text], name: &str) -> Option<usize> {
    let exact = names.iter().position(|known| known == name);
    exact.or_else(|| names.iter().position(|known| same(known, name, false)))
}

/// Nothing but white space and characters of no width.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
}

/// The form in which quotations are compared: single spaces, straight quotes, no outer space.
pub fn quotable(text: &str, ignore_case: bool) -> String {
    let mut plain = String::with_capacity(text.len());
    for word in comparable(text, ignore_case).split_whitespace() {
        if !plain.is_empty() {
            plain.push(' ');
        }
        if word.is_ascii() {
            plain.push_str(word);
        } else {
            plain.extend(word.chars().map(|c| match c {
                '‘' | '’' | '‚' | '‛' => '\'',
                '“' | '”' | '„' | '‟' => '"',
                other => other,
            }));
        }
    }
    plain
}

/// The words of the text, with one space between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, the last of them an ellipsis if any were cut.
pub fn cut(text: &str, limit: usize) -> String {
    match (text.len() > limit).then(|| text.chars().nth(limit)).flatten() {
        None => text.to_owned(),
        Some(_) => {
            let end = text.char_indices().nth(limit.saturating_sub(1)).map_or(0, |(at, _)| at);
            [text.split_at(end).0, "…"].concat()
        }
    }
}

/// Whether a terminal would act on this character instead of showing it.
pub fn is_control(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with [control characters](is_control) spelled as JSON escapes, safe for a terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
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

/// The candidate that `written` is most likely a misspelling of.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Decomposed, so that one wrong stroke in a Hangul syllable is one edit among several.
    let letters = |name: &str| name.to_lowercase().nfd().collect::<String>();
    let written = letters(written);
    let length = written.chars().count();
    let allowed = (length / 3).max(1);
    let distances = candidates.into_iter().filter_map(|candidate| {
        let other = letters(candidate);
        let close = length.abs_diff(other.chars().count()) <= allowed && length <= 200;
        close.then(|| (strsim::osa_distance(&written, &other), candidate))
    });
    distances.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotations_ignore_layout() {
        assert_eq!(quotable(" Le cafe\u{301}\n  c’est ", false), "Le café c'est");
    }

    #[test]
    fn terminal_controls_are_spelled_out() {
        assert_eq!(inert("a\x1b[2J\r\n\u{9b}\u{202e}"), "a\\u001b[2J\n\\u009b\\u202e");
    }

    #[test]
    fn the_nearest_name_must_be_near() {
        assert_eq!(nearest("emial", ["item", "email"]), Some("email"));
        assert_eq!(nearest("금엑", ["금액", "세금"]), Some("금액"));
        assert_eq!(nearest("total", ["item", "email"]), None);
    }
}
