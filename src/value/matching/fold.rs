//! Typeset text as a keyboard would type it.

use std::borrow::Cow;

use unicode_normalization::char::decompose_compatible;

use crate::value::{skim, text};

/// Stands for a single space of the kinds that group a number's digits.
pub const GROUPING_SPACE: char = '\u{202f}';

const SOFT_HYPHEN: char = '\u{ad}';

/// Whether the text has a letter or a digit.
pub fn has_words(text: &str) -> bool {
    text.chars()
        .any(|c| c.is_alphanumeric() && !text::is_invisible(c) && plain_punctuation(c).is_none())
}

/// The text in its plain characters. A run of white space becomes one line feed if it breaks the
/// line, and otherwise one space.
pub fn fold(text: &str, ignore_case: bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    let mut may_compose = false;
    while let Some(c) = rest.chars().next() {
        // White space may have to join what is already there.
        if c <= ' ' || skim::begins_unusually(rest) {
            rest = &rest[c.len_utf8()..];
            push_plain(&mut plain, c, rest);
            may_compose = may_compose || may_need_composing(c);
        } else {
            let length =
                skim::find_unusual_or(rest.as_bytes(), is_loose_space).unwrap_or(rest.len());
            plain.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    if !may_compose && !ignore_case {
        return plain;
    }
    match text::comparable(&plain, ignore_case) {
        Cow::Borrowed(_) => plain,
        Cow::Owned(changed) => changed,
    }
}

/// Whether `first` may be white space, other than a single space or line feed.
#[inline(always)]
fn is_loose_space(first: u8, second: u8) -> bool {
    let is_single = ((first == b' ') | (first == b'\n')) & (second > b' ');
    (first <= b' ') & !is_single
}

fn may_need_composing(c: char) -> bool {
    is_variant_form(c) || (plain_punctuation(c).is_none() && !text::is_settled(c))
}

/// Adds the plain form of `c`, which `rest` follows.
fn push_plain(plain: &mut String, c: char, rest: &str) {
    match c {
        _ if c.is_ascii() => push_spaced(plain, c),
        SOFT_HYPHEN if ends_line(rest) => plain.push('-'),
        _ if text::is_invisible(c) => {}
        'œ' => plain.push_str("oe"),
        'Œ' => plain.push_str("OE"),
        _ if is_variant_form(c) => decompose_compatible(c, |part| push_spaced(plain, part)),
        _ => push_spaced(plain, plain_punctuation(c).unwrap_or(c)),
    }
}

/// Adds `c`. White space becomes one with any that `plain` ends with.
fn push_spaced(plain: &mut String, c: char) {
    if !c.is_whitespace() {
        plain.push(c);
        return;
    }
    let is_in_run = plain.ends_with([' ', '\n', GROUPING_SPACE]);
    let earlier = if is_in_run { plain.pop() } else { None };
    plain.push(if is_line_break(c) || earlier == Some('\n') {
        '\n'
    } else if !is_in_run && text::is_grouping_space(c) {
        GROUPING_SPACE
    } else {
        ' '
    });
}

fn ends_line(rest: &str) -> bool {
    rest.trim_start_matches(' ').starts_with(is_line_break)
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Dashes stay apart from hyphens here, as only a hyphen can be inside a word.
fn plain_punctuation(c: char) -> Option<char> {
    Some(match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '´' | '′' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' => '"',
        '\u{2010}' | '\u{2011}' | '\u{2043}' | '−' => '-',
        '\u{2012}' => '–',
        '\u{2015}' => '—',
        _ => return None,
    })
}

/// Characters that are only another drawing of plain ones. Unicode's compatibility forms also
/// take in raised digits and fractions, which would make `10²` into `102`.
fn is_variant_form(c: char) -> bool {
    matches!(
        c,
        '…' | 'µ' | 'Ĳ' | 'ĳ'
        // The Thai vowel that PDFs store in two pieces.
        | '\u{e33}'
        // Radicals, which PDFs give in place of the Chinese characters that look the same.
        | '\u{2e80}'..='\u{2fdf}'
        // Latin and Arabic ligatures, and the positional forms of Arabic letters.
        | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'
        // Small, full-width and half-width forms.
        | '\u{fe50}'..='\u{fe6b}' | '\u{ff01}'..='\u{ffee}'
        // Bold and italic letters.
        | '\u{1d400}'..='\u{1d7ff}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_passed_over_would_not_have_changed() {
        for c in '!'..=char::MAX {
            let written = c.to_string();
            if !skim::begins_unusually(&written) {
                let mut plain = String::new();
                push_plain(&mut plain, c, "");
                assert_eq!(plain, written);
            }
        }
    }
}
