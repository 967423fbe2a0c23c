//! The forms that policies need: ranges, dates, shares, lists of words and chosen limits.

use super::*;

const SHAPE: &str = "`submission` means
  - has `n` as Number
  - has `t` as Text
  - may have `whole` as Integer
  - may have `day` as Date
  - may have `note` as Text
  - may have `parts` as a list of Number
  - may have `tags` as a list of Text";

/// A reply that has these `fields` too.
fn reply(fields: &str) -> String {
    let given = Value::from_json(&format!("{{{fields}}}")).unwrap();
    let usual = Value::from_json(r#"{"n": 10, "t": "One night."}"#).unwrap();
    let all = given.fields().fold(usual, |all, (name, value)| {
        all.with_field(name, value.clone())
    });
    all.to_json()
}

/// Whether the condition is true, false or undecided, or else the code of its error.
#[track_caller]
fn truth(condition: &str, fields: &str) -> String {
    let rules = format!("{condition}\n- `right` when not `wrong` holds");
    let document = one_rule(&[SHAPE], &rules).replace(
        "counter rule",
        "counter rule, level review\n  - `right` is a counter rule, level review",
    );
    let document = if condition.contains("if given") {
        one_rule(&[SHAPE], condition)
    } else {
        document
    };
    match outcome(&document, "{}", &reply(fields)).as_str() {
        "REVIEW wrong" => "true".to_owned(),
        "FAIL wrong" if condition.contains("if given") => "true".to_owned(),
        "REVIEW right" | "PASS" => "false".to_owned(),
        "FAIL wrong" => "undecided".to_owned(),
        other => other.to_owned(),
    }
}

#[track_caller]
fn all_come_to(cases: &[(&str, &str, &str)]) {
    for (condition, fields, expected) in cases {
        assert_eq!(
            truth(condition, fields),
            *expected,
            "{condition} on {fields}"
        );
    }
}

#[test]
fn a_range_takes_in_both_ends() {
    let range = "`n` is between 25 and 75";
    all_come_to(&[
        (range, r#""n": 25"#, "true"),
        (range, r#""n": 75.00"#, "true"),
        (range, r#""n": 75.01"#, "false"),
        ("`n` is not between 25 and 75", r#""n": 24.99"#, "true"),
        ("`n` is not between 25 and 75", r#""n": 25"#, "false"),
        ("`n` is between 1 plus 2 and 5 times 2", "", "true"),
        ("`t` is between 1 and 2", "", "undecided"),
        (
            "`t` is between \"9:00\" and \"17:00\"",
            r#""t": "09:00""#,
            "true",
        ),
        ("`whole` is between 1 and 2", "", "false"),
        ("`whole` is not between 1 and 2", "", "unsaid-absence"),
        ("`whole` is not between 1 and 2 if given", "", "false"),
        ("`n` is between 75 and 25", "", "never-matches"),
        (
            "`t` is between \"22:00\" and \"06:00\"",
            "",
            "never-matches",
        ),
    ]);
    assert_eq!(
        errors(&one_rule(&[SHAPE], "`tags` is between 1 and 2")),
        ["wrong-type"]
    );
    assert_eq!(
        errors(&one_rule(&[SHAPE], "`m` is between 1 and 2")),
        ["unknown-name"]
    );
}

#[test]
fn dates_are_ordered_by_what_they_name() {
    all_come_to(&[
        (
            "`day` is before \"2027-01-02\"",
            r#""day": "2027-01-01""#,
            "true",
        ),
        ("`day` is before today", r#""day": "2027-01-02""#, "false"),
        ("`day` is after now", r#""day": "2027-01-02""#, "false"),
        ("`day` equals today", r#""day": "2027-01-02""#, "true"),
        (
            "`t` is after \"2027-01-02\"",
            r#""t": "2027-01-02T23:59:00Z""#,
            "false",
        ),
        (
            "`t` is after now",
            r#""t": "2027-01-02T12:00:00+09:00""#,
            "false",
        ),
        ("`t` is not before today", r#""t": "2027-01-02""#, "true"),
        ("`t` is not after today", r#""t": "2027-01-03""#, "false"),
        ("`t` is before today", r#""t": "2/1/2027""#, "undecided"),
        ("`day` is not after today", "", "unsaid-absence"),
        ("`n` is before 2020", "", "wrong-type"),
        ("`day` is before \"1/2/2027\"", "", "wrong-type"),
        ("now is after \"17:00\"", "", "wrong-type"),
    ]);
}

#[test]
fn years_are_counted_as_an_age_is() {
    for (from, to, years) in [
        ("2009-02-01", "2027-02-01", 18),
        ("2009-02-02", "2027-02-01", 17),
        ("2008-02-29", "2026-02-28", 17),
        ("2008-02-29", "2026-03-01", 18),
        ("2008-02-29", "2028-02-29", 20),
        ("2026-12-31T23:00:00-08:00", "2027-12-31", 1),
        ("2027-02-01", "2009-02-02", -17),
    ] {
        let condition = format!("years from \"{from}\" to \"{to}\" equals {years}");
        assert_eq!(truth(&condition, ""), "true", "{condition}");
    }
}

#[test]
fn the_parts_of_a_date_are_those_that_are_written() {
    all_come_to(&[
        ("weekday of today equals \"Saturday\"", "", "true"),
        (
            "weekday of `t` equals \"Sunday\"",
            r#""t": "2027-01-03T23:30:00-08:00""#,
            "true",
        ),
        ("weekday of `t` equals \"Sunday\"", "", "undecided"),
        ("weekday of today equals \"saturday\"", "", "never-matches"),
        ("hour of now equals 3", "", "true"),
        ("hour of `t` equals 0", r#""t": "2027-01-03""#, "undecided"),
        ("hour of today equals 0", "", "wrong-type"),
    ]);
}

#[test]
fn several_things_are_sought_at_once() {
    all_come_to(&[
        ("`t` contains any of \"wine\", \"night\"", "", "true"),
        ("`t` contains any of \"wine\", \"NIGHT\"", "", "false"),
        (
            "`t` contains any of \"wine\", \"NIGHT\" ignoring case",
            "",
            "true",
        ),
        ("`t` contains all of \"One\", \"wine\"", "", "false"),
        ("`t` does not contain all of \"One\", \"wine\"", "", "true"),
        ("`t` does not contain any of \"One\", \"wine\"", "", "false"),
        (
            "`t` contains all of `tags`",
            r#""tags": ["night", "One"]"#,
            "true",
        ),
        ("`t` contains all of `tags`", r#""tags": []"#, "true"),
        ("`t` contains any of `tags`", r#""tags": []"#, "false"),
        ("`parts` contains any of 3, 4", r#""parts": [1, 4]"#, "true"),
        ("`tags` contains any of \"a\"", r#""tags": ["ab"]"#, "false"),
        ("`note` contains all of \"a\", \"b\"", "", "false"),
        (
            "`note` does not contain any of \"a\", \"b\"",
            "",
            "unsaid-absence",
        ),
        (
            "`note` does not contain any of \"a\", \"b\" if given",
            "",
            "false",
        ),
        (
            "`note` does not contain any of \"a\", \"b\" if given",
            r#""note": "c""#,
            "true",
        ),
        (
            "`t` contains any of \"wine, beer\"",
            "",
            "ambiguous-notation",
        ),
        ("`t` contains any of `note`", "", "wrong-type"),
        ("`t` contains any of 1, 2", "", "wrong-type"),
        (
            "lower case of `t` contains any of \"a\", \"Wine\"",
            "",
            "never-matches",
        ),
        (
            "lines of `t` contains any of \"a\", \"b\"",
            "",
            "list-as-one-value",
        ),
    ]);
}

#[test]
fn lists_are_averaged_sorted_and_cut() {
    let sorted_tags = "`tags` equals sorted `tags`";
    all_come_to(&[
        (
            "average of `parts` equals 2.5",
            r#""parts": [1, 4]"#,
            "true",
        ),
        (
            "average of `parts` is greater than 2",
            r#""parts": []"#,
            "undecided",
        ),
        (
            "average of `parts` otherwise 0 equals 0",
            r#""parts": []"#,
            "true",
        ),
        ("average of `parts` is less than 2", "", "unsaid-absence"),
        (
            "sorted `parts` equals [-1, 9, 10]",
            r#""parts": [10, -1, 9]"#,
            "true",
        ),
        (
            sorted_tags,
            r#""tags": ["apple", "Apple", "Émile", "Ezra", "가", "나"]"#,
            "true",
        ),
        (sorted_tags, r#""tags": ["Zoe", "adam"]"#, "false"),
        (sorted_tags, r#""tags": ["9", "10"]"#, "true"),
        (sorted_tags, r#""tags": ["9:30", "10:00"]"#, "true"),
        (
            sorted_tags,
            r#""tags": ["2027-01-02", "9:30"]"#,
            "undecided",
        ),
        (
            "count of paragraphs of `t` equals 3",
            r#""t": "\na\nb\r\n \r\nc\n\n\n\nd\n""#,
            "true",
        ),
        (
            "count of paragraphs of `t` equals 0",
            r#""t": " \n\n ""#,
            "true",
        ),
        (
            "paragraphs of `t` contains \"night\"",
            "",
            "list-as-one-value",
        ),
    ]);
}

#[test]
fn a_percentage_is_a_share() {
    all_come_to(&[
        ("`n` divided by 100 equals 10%", "", "true"),
        ("12.5% of `n` equals 1.25", "", "true"),
        ("80% of `n` plus 1 equals 9", "", "true"),
        ("4 divided by 80% of `n` equals 0.5", "", "true"),
        ("`n` times (100% minus 5%) equals 9.5", "", "true"),
        ("`n` is in 5%, 1000%", "", "true"),
        ("`n` plus 10% equals 11", "", "ambiguous-notation"),
        ("`whole` is at least 80%", "", "ambiguous-notation"),
        (
            "`n` is greater than 80% of `whole`",
            "",
            "optional-arithmetic",
        ),
    ]);
}

#[test]
fn a_condition_chooses_a_value() {
    let limit =
        "`n` is greater than 5 if `t` equals \"meal\" else 8 if `t` equals \"taxi\" else 50";
    all_come_to(&[
        (limit, r#""t": "meal", "n": 6"#, "true"),
        (limit, r#""t": "taxi", "n": 6"#, "false"),
        (limit, r#""t": "taxi", "n": 9"#, "true"),
        (limit, "", "false"),
        ("(1 plus 1 if `n` equals 10 else 3) equals 2", "", "true"),
        (
            "(0 if `n` equals 0 else 1 divided by `n`) equals 0",
            r#""n": 0"#,
            "true",
        ),
        (
            "(1 if `t` is greater than 5 else 1) equals 1",
            "",
            "undecided",
        ),
        (
            "`n` is less than (`whole` if `n` equals 1 else 2)",
            "",
            "unsaid-absence",
        ),
        (
            "`n` equals (1 if `n` equals 1 else \"2\")",
            "",
            "wrong-type",
        ),
    ]);
}

#[test]
fn facts_say_it_as_the_rule_does() {
    for (condition, place, expected) in [
        ("`n` is not between 25 and 75", "n", "between 25 and 75"),
        ("`n` is between 5 and 15", "n", "not between 5 and 15"),
        (
            "`item`.`n` is not between 1 and `n`",
            "n",
            "a value that makes item.n between 1 and n",
        ),
        ("`day` is before today", "day", "not before today"),
        ("today is after `day`", "day", "not before today"),
        (
            "`t` contains any of \"wine\", \"night\"",
            "t",
            "not containing \"night\"",
        ),
        (
            "`t` does not contain all of \"One\", \"bar\"",
            "t",
            "containing \"bar\"",
        ),
        (
            "`t` does not contain any of \"a\", \"b\"",
            "t",
            "containing at least one of [\"a\",\"b\"]",
        ),
        (
            "`t` contains all of \"One\", \"night\"",
            "t",
            "lacking at least one of [\"One\",\"night\"]",
        ),
        (
            "`t` contains any of `item`.`banned`",
            "t",
            "not containing item.banned[0]",
        ),
        (
            "`n` is greater than 8% of `item`.`n`",
            "n",
            "at most 8% of item.n",
        ),
        (
            "`n` is greater than (5 if `item`.`n` equals 99 else 50)",
            "n",
            "at most 5 if item.n is equal to 99, else 50",
        ),
    ] {
        let gate = gate_of(&one_rule(&[SHAPE], condition));
        let item = r#"{"n": 99, "banned": ["night"]}"#;
        let fact = &verdict(&gate, item, &reply(r#""day": "2026-01-01""#)).facts[0];
        assert_eq!((&*fact.place, &*fact.expected), (place, expected));
    }
}
