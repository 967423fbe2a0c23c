use proptest::prelude::*;
use tangeul::gate::Gate;

use super::{gate_of, verdict};
use crate::support::{quest, seeded};

fn gate() -> Gate {
    let fields =
        ["has `n` as Integer", "may have `kind` as one of \"a\", \"b\"", "may have `parts` as a list of `part`"];
    let part = "`part` means\n  - has `day` as Date\n  - may have `extra` as Anything";
    gate_of(&quest(&fields, &[part], &["`r` when `n` does not equal 1"], &["`r` is a counter rule"]))
}

#[test]
fn one_object_is_found_however_a_model_wraps_it() {
    let gate = gate();
    for reply in [
        "\u{feff}```json\n{\"n\": 1}\n```",
        "I think [1] is {roughly} right:\n{\"n\": 1.0}\nHope that's fine!",
        "<think>Maybe {\"n\": 2}, or { unclosed</think>{\"n\": 1}",
        "Maybe {\"n\": 2}.</think>{\"n\": 1}",
        "{\"n\": 1} That is: {\"n\":1}",
        "{\"note\": \"} <think> ```\", \"n\": 1, \"kind\": null}",
    ] {
        assert_eq!(verdict(&gate, "{}", reply).feedback(), "PASS.", "{reply}");
    }
}

#[test]
fn nothing_is_repaired_or_guessed() {
    let gate = gate();
    let deep = format!("{{\"n\": 1, \"x\": {}{}}}", "[".repeat(128), "]".repeat(128));
    for reply in [
        "",
        "{n: 1}",
        "{\"n\": 1,}",
        "{\"n\": \"1\"}",
        "{\"n\": 1.5}",
        "{\"n\": 1e99}",
        "[{\"n\": 1}]",
        "[\"x\", {\"n\": 1}]",
        "{\"n\": 1} {\"n\": 2}",
        "{\"n\": 2, \"n\": 1}",
        "{\"n\": 1, \"x\": 1, \"x\": 2}",
        "{\"n\": 1, \"x\": {\"y\": 1, \"y\": 2}}",
        "{\"draft\": {\"n\": 1}, \"n\": ",
        "<think>{\"n\": 1}",
        &deep,
        &format!("{{\"n\": 1}}{}", " ".repeat(16 << 20)),
    ] {
        assert_eq!(verdict(&gate, "{}", reply).root_cause.as_deref(), Some("submission-shape"), "{:.80}", reply);
    }
}

#[test]
fn each_fault_has_its_fact() {
    let reply = r#"{"kind": "c", "parts": [{"day": "2027-01-02"}, {"day": "2 Jan"}, 7]}"#;
    let places: Vec<_> =
        verdict(&gate(), "{}", reply).facts.into_iter().map(|fact| (fact.place, fact.actual)).collect();
    let expected = [("kind", "c"), ("parts[1].day", "2 Jan"), ("parts[2]", "7"), ("n", "absent")];
    assert_eq!(places, expected.map(|(place, actual)| (place.to_owned(), actual.to_owned())));
    assert!(gate().coaching("submission-shape").unwrap().contains(r#""kind" (optional): one of "a", "b""#));
}

#[test]
fn what_is_exported_is_what_was_judged() {
    let gate = gate();
    let reply = r#"{"parts": [{"x": 1, "day": "2027-01-02", "extra": {"y": null}}], "item": {}, "n": 1}"#;
    let exported = gate.read(reply).exported(gate.reply_type()).unwrap();
    assert_eq!(exported.to_json(), r#"{"n":1,"parts":[{"day":"2027-01-02","extra":{"y":null}}]}"#);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_pass_needs_the_right_field(reply in r#"(\{|\}|\[|\]|"n"|"|:|,|1|2|\\|</?think>|é| ){0,16}"#) {
        static GATE: std::sync::LazyLock<Gate> = std::sync::LazyLock::new(gate);
        let passed = verdict(&GATE, "{}", &reply).root_cause.is_none();
        prop_assert!(!passed || reply.replace(' ', "").contains("\"n\":1"));
    }
}
