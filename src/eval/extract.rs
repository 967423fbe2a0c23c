//! Finds whole numbers, addresses and words in running text.

use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

use crate::value::{Decimal, Type, plain_decimal, web_address};

/// The numbers that stand as whole tokens: `11,234.50` holds no 1,234.5, and `A12` no 12.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = Decimal> {
    let mut rest = 0;
    let tokens = std::iter::from_fn(move || {
        let start = rest + text.get(rest..)?.find(|c: char| c.is_ascii_digit())?;
        let (before, from) = text.split_at(start);
        let bytes = from.as_bytes();
        let joins_digits = |at: usize| matches!(bytes.get(at..at + 2), Some([b',' | b'.', b'0'..=b'9']));
        let length = (0..).find(|&at| !bytes.get(at).is_some_and(u8::is_ascii_digit) && !joins_digits(at))?;
        rest = start + length;
        let (token, after) = from.split_at(length);
        Some((before, token, after))
    });
    tokens.filter_map(|(before, token, after)| {
        // Scripts that write no spaces join a unit straight to its number: 1,200원.
        let is_joined = |c: char| c == '_' || (c.is_alphabetic() && c < '\u{0900}');
        if before.ends_with(is_joined) || after.starts_with(is_joined) {
            return None;
        }
        let opens =
            |before: &str| !before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | ')' | '-' | '%'));
        let (before, number) = match before.strip_suffix('.').filter(|before| opens(before)) {
            Some(before) => (before, plain_decimal(&format!("0.{token}"))?),
            None => (before, ungrouped(token, ',', '.').or_else(|| ungrouped(token, '.', ','))?),
        };
        let signed = before.trim_end_matches(['$', '€', '£', '¥', '₩']).strip_suffix(['-', '−']);
        Some(if signed.is_some_and(opens) { -number } else { number })
    })
}

/// A decimal comma counts only beside grouping points, as `1,23` alone may be two numbers.
fn ungrouped(token: &str, grouping: char, point: char) -> Option<Decimal> {
    let (whole, fraction) = token.split_once(point).map_or((token, None), |(whole, fraction)| (whole, Some(fraction)));
    let widths: Vec<_> = whole.split(grouping).map(str::len).collect();
    let grouped = match widths.as_slice() {
        [_] => point == '.',
        [1..=3, middle @ .., 3] => {
            (middle.iter().all(|&w| w == 3) || middle.iter().all(|&w| w == 2)) && (point == '.' || fraction.is_some())
        }
        _ => false,
    };
    let digits = whole.replace(grouping, "");
    grouped
        .then(|| plain_decimal(&fraction.map_or_else(|| digits.clone(), |fraction| format!("{digits}.{fraction}"))))?
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || is_combining_mark(c)
}

/// Whole addresses, so that no part of one passes for an address that the text contains.
pub(super) fn email_addresses(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').filter_map(|(at, _)| {
        let (before, after) = text.split_at(at);
        let outside = before.trim_end_matches(|c| is_word_character(c) || ".%+-'’&".contains(c));
        let name = before.get(outside.len()..)?.rsplit("..").next()?.trim_start_matches(|c: char| !c.is_alphanumeric());
        let address = text.get(at - name.len()..at + 1 + host_length(after.get(1..)?))?;
        Type::Email.accepts(&address.into()).then_some(address)
    })
}

/// The length of the host that `text` begins with. From its second label on, a change of script
/// is the sentence going on: `example.com으로`.
fn host_length(text: &str) -> usize {
    let run = text.split(|c| !(is_word_character(c) && c != '_' || matches!(c, '.' | '-'))).next().unwrap_or_default();
    let (mut dots, mut script, mut end) = (0, None, 0);
    for (at, c) in run.char_indices() {
        if c == '.' {
            if at == 0 || at != end {
                break;
            }
            dots += 1;
            script = script.filter(|_| dots > 1);
        } else if c == '-' {
            if dots > 0 && run.get(at..).is_some_and(|rest| rest.starts_with("--")) && !run.contains("xn--") {
                break;
            }
        } else {
            let own = Some(c.script()).filter(|own| !matches!(own, Script::Common | Script::Inherited));
            if dots > 0 && own.is_some() && script.is_some() && own != script {
                break;
            }
            script = own.or(script);
            end = at + c.len_utf8();
        }
    }
    end
}

/// The host of a URL or of an email address, in lower case.
pub(super) fn domain(text: &str) -> Option<String> {
    let host = match web_address(text) {
        Some(url) => url.host_str()?.to_owned(),
        None if text.contains("://") || text.contains(char::is_whitespace) => return None,
        None => text.rsplit_once('@')?.1.to_lowercase(),
    };
    Some(host.trim_end_matches('.').to_owned()).filter(|host| !host.is_empty())
}

pub(super) fn contains_word(text: &str, word: &str) -> bool {
    let Some(first) = word.chars().next() else { return false };
    let (guards_start, guards_end) = (word.starts_with(is_word_character), word.ends_with(is_word_character));
    let finder = memchr::memmem::Finder::new(word);
    let mut from = 0;
    while let Some(at) = text.get(from..).and_then(|rest| finder.find(rest.as_bytes())) {
        let (before, rest) = text.split_at(from + at);
        let after = rest.get(word.len()..).unwrap_or_default();
        if !(guards_start && before.ends_with(is_word_character) || guards_end && after.starts_with(is_word_character))
        {
            return true;
        }
        // No match can begin further inside the same word.
        let same_word = rest.len() - rest.trim_start_matches(is_word_character).len();
        from += at + same_word.max(first.len_utf8());
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_whole_tokens() {
        for (text, expected) in [
            ("The total is 1,234.50.", "1234.50"),
            ("11,234.50 and 7", "11234.50 7"),
            ("A12, 12kg, v1.2.3, 1,23, 1,2345", ""),
            ("합계 1,200원, $5 (-3.5) -$2", "1200 5 -3.5 -2"),
            ("2027-01-02, 10-20%, INV-77", "2027 1 2 10 20 77"),
            ("1.234,50 or 1,23,456 or .5 or No.5", "1234.50 123456 0.5 5"),
        ] {
            assert_eq!(numbers(text).map(|n| n.to_string()).collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }

    #[test]
    fn addresses_are_whole() {
        for (text, expected) in [
            ("Write to 'kim@example.com'.", "kim@example.com"),
            ("müller@example.de, o'neil+a@mail.example.co.uk--or not", "müller@example.de o'neil+a@mail.example.co.uk"),
            ("문의는 kim@example.com으로, lee@example.com.감사합니다", "kim@example.com lee@example.com"),
            (
                "<a@my-host.example.org>...b@example.org... mailto:c@예시.한국",
                "a@my-host.example.org b@example.org c@예시.한국",
            ),
            ("@example.com kim@localhost a@.com", ""),
        ] {
            assert_eq!(email_addresses(text).collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_domain_is_the_real_host() {
        assert_eq!(domain("Kim@GMail.com.").as_deref(), Some("gmail.com"));
        assert_eq!(domain("https://good.example@Evil.example:8080/a@b").as_deref(), Some("evil.example"));
        assert_eq!(domain("kim at example"), None);
    }

    #[test]
    fn words_stand_between_boundaries() {
        assert!(
            contains_word("concat, cat.", "cat")
                && contains_word("I like C++!", "C++")
                && contains_word("xa a a", "a a")
        );
        assert!(!contains_word("cats écat cat_", "cat") && !contains_word("anything", ""));
    }
}
