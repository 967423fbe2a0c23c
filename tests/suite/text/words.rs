//! The tests that look for words.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::string::string_regex;
use tangeul::value::text::{nfc, one_line, same};
use tangeul::value::{Matcher, Placement, Text};
use unicode_normalization::UnicodeNormalization;

use super::Probe;
use crate::support::seeded;

const QUOTED: &str = "`item`.`sought` appears in `item`.`text`";

/// Each case is the sought text, then the text that is searched.
#[track_caller]
fn assert_all(condition: &str, expected: bool, cases: &[(&str, &str)]) {
    let probe = Probe::new(condition);
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(sought, text)| probe.holds(text, *sought) != Some(expected))
        .collect();
    assert!(
        wrong.is_empty(),
        "{condition} should be {expected} of {wrong:?}"
    );
}

fn test(wording: &str) -> String {
    format!("`item`.`text` {wording} `item`.`sought`")
}

#[test]
fn every_test_sees_through_typesetting() {
    let alike = [
        ("I can't", "I can’t"),
        ("say \"no\" now", "say „no“ now"),
        ("well-known", "well\u{2011}known"),
        ("10-20", "10–20"),
        ("as an AI", "as an\u{a0}AI"),
        ("as an AI", "as  an AI"),
        ("in order to", "in order \r\n  to"),
        ("final offer", "ﬁnal oﬀer"),
        ("coeur", "cœur"),
        ("information", "infor\u{ad}ma\u{200b}tion"),
        ("information", "infor\u{ad}\nmation"),
        ("structural", "struc-\r\ntural"),
        ("long-term", "long-\nterm"),
        ("ABC 123", "ＡＢＣ\u{3000}１２３"),
        ("ガス", "ｶﾞｽ"),
        ("free", "𝐟𝐫𝐞𝐞"),
        ("wait... no", "wait… no"),
        ("café", "cafe\u{301}"),
        ("每日口服两次", "每日口服\n两次"),
        ("서울에서 왔다", "서울에\n서\n왔다"),
    ];
    let reversed = alike.map(|(sought, text)| (text, sought));
    let mut conditions = ["contains", "contains the word", "starts with", "ends with"]
        .map(test)
        .to_vec();
    conditions.extend([
        QUOTED.into(),
        "occurrences of `item`.`sought` in `item`.`text` equals 1".into(),
    ]);
    for condition in &conditions {
        assert_all(condition, true, &alike);
        assert_all(condition, true, &reversed);
        let unlike = [
            ("102", "10²"),
            ("12", "½"),
            ("therapist", "the rapist"),
            ("resign", "re-sign"),
            ("1020", "10-\n20"),
            ("cafe", "cafe\u{301}"),
            ("아버지가 방에", "아버지 가방에"),
        ];
        assert_all(condition, false, &unlike);
    }
}

#[test]
fn text_with_no_letter_or_digit_is_matched_exactly() {
    assert_all(
        &test("contains"),
        false,
        &[
            ("—", "well-known"),
            ("-", "a—b"),
            ("’", "it's"),
            ("  ", "a b"),
            ("...", "…"),
        ],
    );
    assert_all(
        &test("contains"),
        true,
        &[
            ("—", "a—b"),
            ("\u{200b}", "a\u{200b}b"),
            ("  ", "a  b"),
            ("", "a"),
        ],
    );
    assert_all(
        QUOTED,
        false,
        &[(" ", "a b"), ("\u{200b}", "a\u{200b}b"), ("", "")],
    );
    assert_all(
        "occurrences of `item`.`sought` in `item`.`text` equals 2",
        true,
        &[("—", "a—b-c–d—e")],
    );
}

#[test]
fn equality_and_patterns_stay_exact() {
    assert_all(
        &test("equals"),
        false,
        &[("can't", "can’t"), ("a b", "a  b")],
    );
    assert_all(
        "`item`.`text` is in [`item`.`sought`]",
        false,
        &[("final", "ﬁnal")],
    );
    assert_all(
        "`item`.`text` matches pattern `can't`",
        false,
        &[("", "can’t")],
    );
}

#[test]
fn case_is_folded_in_full() {
    let alike = [
        ("strasse", "Straße"),
        ("indirim", "İNDİRİM"),
        ("ışık", "IŞIK"),
        ("οδος", "ΟΔΟΣ"),
        ("ǆ", "ǅ"),
    ];
    for condition in [
        test("contains"),
        test("contains the word"),
        test("equals"),
        QUOTED.into(),
    ] {
        assert_all(&format!("{condition} ignoring case"), true, &alike);
        assert_all(&condition, false, &alike);
    }
}

#[test]
fn outer_spaces_and_hyphens_are_sought_too() {
    assert_all(
        &test("contains"),
        true,
        &[("pre-", "pre\u{2011}tax"), (" a ", "b\na\u{a0}c")],
    );
    assert_all(
        &test("contains"),
        false,
        &[
            ("--force", "é -force"),
            (" a ", "é banana"),
            ("pre-", "é pre tax"),
        ],
    );
    assert_all(
        &test("starts with"),
        true,
        &[
            ("Sure", "\u{feff}\n Sure."),
            ("Sure", " Sure."),
            ("- a", "– a"),
        ],
    );
    assert_all(&test("starts with"), false, &[("5", "−5"), ("b", "é b")]);
    assert_all(&test("ends with"), true, &[("Regards", "Regards\n")]);
}

#[test]
fn a_word_stands_between_boundaries() {
    let found = [
        ("cat", "concat, cat."),
        ("C++", "I like C++!"),
        ("a a", "xa a a"),
        ("保证", "我们保证退款"),
        ("python", "用python写函数"),
        ("무료", "무료로 드립니다"),
        ("API", "API를 쓴다"),
        ("ฟรี", "ส่งฟรีวันนี้"),
        ("guarantee", "our guarantee¹"),
    ];
    assert_all(&test("contains the word"), true, &found);
    let missing = [
        ("cat", "cats écat cat_"),
        ("", "any"),
        ("total", "sub-\ntotal"),
        ("python", "用pythonic写"),
    ];
    assert_all(&test("contains the word"), false, &missing);
}

#[test]
fn a_quotation_never_starts_or_ends_inside_a_word_or_a_number() {
    let cut = [
        ("happy with the service", "unhappy with the service"),
        ("happy", "un-\nhappy"),
        ("struc", "struc-\ntural"),
        ("refundable", "non-refundable"),
        ("is sugar", "It is sugar-free"),
        ("We can", "We can’t go"),
        ("We can'", "We can't go"),
        ("Don", "Don't go"),
        ("s car", "Kim's car"),
        ("est pas", "n'est pas"),
        ("Brien", "O'Brien"),
        ("50 dollars", "150 dollars"),
        ("50 dollars", "a balance of −50 dollars"),
        ("$50", "a balance of -$50"),
        ("-20", "pages 10-20"),
        ("5 mg", "take .5 mg"),
        ("234.50", "1,234.50"),
        ("Pay 1,234", "Pay 1,234.50"),
        ("500 €", "12\u{202f}500 €"),
        ("2 cup", "1/2 cup"),
        ("area of 10", "area of 10²"),
        ("5 m", "5 m²"),
        ("五十元", "一百五十元"),
        ("1,250", "rooms 1, 250"),
        ("balance -5", "balance - 5"),
    ];
    assert_all(QUOTED, false, &cut);
}

#[test]
fn a_true_quotation_is_found() {
    let found = [
        ("male", "A female and a male."),
        ("Kim", "Kim’s car"),
        ("John Elway", "John Elway'in elleri"),
        ("homme", "L’homme"),
        ("Italia", "dell'Italia"),
        ("Denver", "a Denver-based firm"),
        ("and then", "the service—\nand then"),
        ("20", "pages 10–20"),
        ("costs 50", "It costs 50. 60 is more."),
        ("August 3, 2014", "On August 3 , 2014 we met."),
        ("dit: \"oui\"", "Il dit\u{202f}: «\u{a0}oui\u{a0}»"),
        ("(a) well-known", "( a ) well - known"),
        ("Page 1/2", "Page 1 / 2"),
        ("서울", "서울에서 왔다."),
        ("口服", "每日口服两次。"),
        (" padded\n", "padded"),
    ];
    assert_all(QUOTED, true, &found);
}

const PIECES: &str = "(a|b|A|1|é|口|가|ﬁ|,|'|-|–|\\.| |  |\n|\u{a0}|\u{ad})";
const COMPOSABLE: &str = "[eéиか가\u{301}\u{306}\u{323}\u{3099}\u{11a8}\u{212a}K ]{0,6}";

fn pieces(count: Range<usize>) -> impl Strategy<Value = String> {
    string_regex(&format!("{PIECES}{{{},{}}}", count.start, count.end - 1)).unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    /// A few searches of one text make the matcher sample it, and many make it sort its words.
    #[test]
    fn an_index_finds_what_a_scan_does(
        whole in pieces(1500..2000),
        excerpts in vec((any::<Index>(), 1..40_usize, any::<Index>(), pieces(0..2)), 6),
        earlier_searches in select(&[4, 300]),
    ) {
        let characters: Vec<_> = whole.chars().collect();
        let whole = Text::from(whole);
        let indexed = Matcher::default();
        for _ in 0..earlier_searches {
            indexed.finds(&whole, "absent", Placement::Quotation, false);
        }
        for (start, length, place, slip) in excerpts {
            let excerpt = &characters[start.index(characters.len() - length)..][..length];
            let (head, tail) = excerpt.split_at(place.index(length));
            let sought = format!("{}{slip}{}", String::from_iter(head), String::from_iter(tail));
            for placement in [Placement::Anywhere, Placement::Word, Placement::Quotation] {
                let finds = |matcher: &Matcher| matcher.finds(&whole, &sought, placement, false);
                prop_assert_eq!(finds(&indexed), finds(&Matcher::default()), "{:?}", sought);
            }
        }
    }

    /// With no hyphen, and no script that wraps anywhere, the search is a naive one.
    #[test]
    fn words_are_found_as_after_joining_them_with_single_spaces(
        whole in "(a|b|é|ж|’|'| | |\n|\u{a0}){300,3000}",
        sought in vec("[ab](a|b|é|ж|’| |\n){0,8}[ab]", 8),
        excerpts in vec((any::<Index>(), 1..12_usize), 8),
    ) {
        let naive = |text: &str| one_line(&text.replace('’', "'"));
        let plain = naive(&whole);
        let words: Vec<_> = plain.split(' ').collect();
        let excerpts = excerpts.iter().map(|(start, count)| {
            let excerpt = words[start.index(words.len())..].iter().take(*count);
            Vec::from_iter(excerpt.copied()).join("\n")
        });
        let (whole, matcher) = (Text::from(whole), Matcher::default());
        for sought in sought.into_iter().chain(excerpts) {
            if sought.contains(char::is_alphabetic) {
                let is_found = matcher.finds(&whole, &sought, Placement::Anywhere, false);
                prop_assert_eq!(is_found, plain.contains(&naive(&sought)), "{:?}", sought);
                let count = plain.matches(&naive(&sought)).count();
                prop_assert_eq!(matcher.count(&whole, &sought), count, "{:?}", sought);
            }
        }
    }

    #[test]
    fn text_is_composed_as_unicode_says(text in COMPOSABLE, other in COMPOSABLE) {
        let composed = String::from_iter(text.nfc());
        prop_assert_eq!(nfc(&text), &*composed);
        prop_assert!(same(&text, &String::from_iter(text.nfd()), false));
        prop_assert_eq!(same(&text, &other, false), other.nfc().eq(composed.chars()));
    }

    /// An invisible character takes a text off the path for plain ASCII, and changes nothing.
    #[test]
    fn plain_text_is_searched_as_any_other(whole in "[abA1 ,-]{0,12}", sought in "[ -]{0,2}[abA1][abA1 ,-]{0,3}") {
        let marked = Text::from(format!("{whole}\u{200b}"));
        let whole = Text::from(whole);
        let matcher = Matcher::default();
        for placement in [Placement::Anywhere, Placement::Start, Placement::End, Placement::Word] {
            for ignore_case in [false, true] {
                let finds = |whole| matcher.finds(whole, &sought, placement, ignore_case);
                prop_assert_eq!(finds(&whole), finds(&marked), "{:?}", placement);
            }
        }
    }
}
