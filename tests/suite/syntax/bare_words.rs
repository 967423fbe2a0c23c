//! Bare words that spell a form such as `today` are text, except in a gate or a turn.

use tangeul::syntax::format;
use tangeul::syntax::tree::{ConditionKind, Meaning, RuleBody, Test, ValueKind};

use super::*;

const TASK: &str = "\n## reins:Task\n```\nAnswer.\n```\n";

fn meant(document: &str) -> ValueKind {
    match tree(document).definitions.remove(0).meaning {
        Meaning::Value { value, .. } => value.kind,
        other => panic!("{other:?}"),
    }
}

fn test_in(document: &str) -> Test {
    let RuleBody::When(condition) = tree(document).rules.remove(0).body else {
        panic!("{document}");
    };
    match condition.kind {
        ConditionKind::Test { test, .. } => test,
        other => panic!("{other:?}"),
    }
}

#[test]
fn they_stay_text_in_a_plain_document_and_through_translation() {
    let spellings = [
        "today",
        "43%",
        "80% of 5",
        "sorted 5",
        "weekday of now",
        "1 if 1 equals 1 else 2",
    ];
    for words in spellings {
        let plain = with("Definitions", &format!("- `x` means {words}"));
        let text = ValueKind::Words(words.into());
        assert_eq!(meant(&plain), text);
        assert_eq!(meant(&format(&plain, Some(Locale::Korean)).unwrap()), text);
        assert_ne!(meant(&format!("{plain}{TASK}")), text);

        let for_host = with("Definitions", &format!("- `x` means {words} as `Kind`"));
        assert_eq!(meant(&format!("{for_host}{TASK}")), text);
    }
    let korean = korean("정의", "- `x` 는 오늘을 뜻한다", "");
    assert_eq!(meant(&korean), ValueKind::Words("오늘".into()));
}

#[test]
fn a_plain_document_has_the_forms_wherever_they_could_not_be_text() {
    let right_of = |test: &str| match test_in(&rules(&format!("- `r` when `x` {test}"))) {
        Test::Against(_, right) | Test::InTime(_, right) | Test::ContainsEntries(_, right) => {
            right.kind
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(right_of("equals today"), ValueKind::Words("today".into()));
    assert_eq!(
        right_of("contains all of them"),
        ValueKind::Words("all of them".into())
    );
    assert_eq!(right_of("is before today"), ValueKind::Today);
    assert_eq!(
        right_of("is greater than 43%"),
        ValueKind::Percent(43.into())
    );
    assert!(matches!(
        right_of("equals 80% of `y`"),
        ValueKind::PercentOf(..)
    ));
    assert!(matches!(
        right_of("contains any of \"a\", \"b\""),
        ValueKind::List(_)
    ));
}

#[test]
fn a_mistake_is_not_taken_for_bare_words_though_its_wording_is_unfinished() {
    let digits = "1".repeat(30);
    let english = |words: &str| super::rules(&format!("- `r` when `a` equals {words}"));
    let korean = super::korean("규칙", "- `a` 가 0, 1 또는 2 와 같으면 `r` 이다", "");
    for (text, code) in [
        (english(&format!("entry {digits}")), "number-too-long"),
        (english("5 if both"), "nested-list"),
        (korean, "misplaced-and-or"),
    ] {
        let parsed = tangeul::syntax::parse_for_quest(&text, 0);
        assert_eq!(parsed.diagnostics[0].code.name, code);
    }
}
