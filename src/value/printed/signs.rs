//! What may stand just before a number's digits: a currency, a minus, a point.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::value::text;

/// The codes of ISO 4217, then the usual abbreviations.
const CURRENCY_NAMES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP \
    BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP \
    GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS \
    KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR \
    MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF \
    SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS \
    UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW ZWG \
    BTC RMB NTD Rs RS Rp RM R Fr SFr kr Kr zł Kč Ft Ksh KSh Tk Php Dh Dhs TL Euro EURO eur usd";

pub fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20c0}')
}

pub fn is_currency_name(word: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CURRENCY_NAMES.split(' ').collect());
    (1..=4).contains(&word.len()) && NAMES.contains(word)
}

/// Whether it is of an alphabet that codes are written in. Other scripts join plain words to a
/// number.
pub fn is_code_letter(c: char) -> bool {
    (c.is_lowercase() || c.is_uppercase()) && c != 'º'
}

/// The letters that the text ends with.
pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_code_letter).len()..]
}

/// The text without the currency that it ends with, such as `€ `, `US$` or `CHF `.
pub fn without_currency(text: &str) -> &str {
    let tight = text.strip_suffix(char::is_whitespace).unwrap_or(text);
    if let Some(rest) = tight.strip_suffix(is_currency_sign) {
        return rest.trim_end_matches(|c: char| c.is_ascii_uppercase());
    }
    let tight = tight.strip_suffix('.').unwrap_or(tight);
    let word = last_word(tight);
    if is_currency_name(word) {
        &tight[..tight.len() - word.len()]
    } else {
        text
    }
}

/// Whether a number that follows this text is negative. The hyphen of `10-20` or `INV-7` is no
/// sign.
pub fn ends_with_minus(before: &str) -> bool {
    without_currency(before)
        .strip_suffix(['-', '–'])
        .is_some_and(is_opening)
}

/// Whether digits that follow this text are a fraction, as in `.5` but not in `No.5`.
pub fn ends_with_bare_point(before: &str) -> bool {
    before.strip_suffix('.').is_some_and(|rest| {
        let follows_word = rest.ends_with(char::is_alphabetic) || rest.ends_with(['"', '\'']);
        !follows_word && (is_opening(rest) || ends_with_minus(rest))
    })
}

/// Whether a number could begin here, so that what comes next is not joining two things.
fn is_opening(before: &str) -> bool {
    let Some(last) = before.chars().next_back() else {
        return true;
    };
    // After a number's unit comes the rest of a range: `10€-20€`, `3만원-5만원`.
    let has_digit_within = |count| before.chars().rev().take(count).any(|c| c.is_ascii_digit());
    if is_currency_sign(last) {
        return !has_digit_within(2);
    }
    if text::is_unspaced(last) && last.is_alphabetic() || text::is_hangul(last) {
        return !has_digit_within(3);
    }
    let word = last_word(before);
    last.is_whitespace()
        || "([{<>=≈≤≥~:;,|*/\"'“‘«、。".contains(last)
        || word.len() == 3 && is_currency_name(word)
}
