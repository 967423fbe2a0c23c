//! A field whose choices come from a Definition.

use super::*;

fn with_choices(path: &str) -> String {
    let shape = format!("`submission` means\n  - has `intent` as one of {path}");
    let definitions = [
        "`intents` reads `table` from \"intents.csv\"",
        "`cities` reads `lines` from \"secret.txt\"",
        "`live` means each of `intents` as `row` where `row`.`live` equals \"yes\"",
        "`by rule` means each of `cities` as `city` where `sure` holds",
        "`own` means `item`.`choices`",
        "`sizes` means [1, 2]",
        "`none` means []",
        "`one` means 1",
        &shape,
    ];
    let is_used = |it: &&str| {
        ["`intents`", "`cities`", "`submission`"]
            .iter()
            .any(|name| it.starts_with(name))
            || it.starts_with(path.split('.').next().unwrap())
    };
    let definitions: Vec<_> = definitions.into_iter().filter(is_used).collect();
    one_rule(&definitions, "`intent` is empty")
        .replace("- `wrong` when", "- `sure` when 1 equals 1\n- `wrong` when")
}

#[test]
fn the_choices_are_the_entries_once_each_without_blanks() {
    for (path, expected) in [
        ("`intents`.`name`", r#"one of "refund", "track""#),
        ("`live`.`name`", r#"one of "refund""#),
        ("`cities`", r#"one of "Canberra", "Ottawa""#),
        ("`sizes`", "one of 1, 2"),
    ] {
        let document = with_choices(path);
        for document in [korean(&document), document] {
            let shape = gate_of(&document).reply_type().to_string();
            assert!(shape.ends_with(&format!("{expected}}}")), "{shape}");
        }
    }
    let document = with_choices("`intents`.`name`");
    assert_eq!(outcome(&document, "{}", r#"{"intent": "track"}"#), "PASS");
    assert_eq!(
        outcome(&document, "{}", r#"{"intent": "cancel"}"#),
        "FAIL submission-shape"
    );
    assert_eq!(
        errors(&document.replace("is empty", "equals \"trak\"")),
        ["never-matches"]
    );
}

#[test]
fn choices_that_are_no_fixed_list_are_refused() {
    for (path, code) in [
        ("`intents`", "wrong-type"),
        ("`none`", "wrong-type"),
        ("`one`", "wrong-type"),
        ("`by rule`", "wrong-type"),
        ("`intents`.`nmae`", "unknown-name"),
        ("`own`", "unknown-name"),
        ("`item`.`choices`", "unknown-name"),
    ] {
        assert_eq!(errors(&with_choices(path)), [code], "{path}");
    }
}
