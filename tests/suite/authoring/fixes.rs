//! `reins check --fix`.

use serde_json::json;

use crate::support::{Folder, edit, quest};

const FIELDS: [&str; 16] = [
    "has `amount` as Number",
    "has `nights` as Integer",
    "has `priority` as Integer",
    "has `fee in cents` as Integer",
    "has `kind` as Text",
    "has `note` as Text",
    "has `class` as one of \"Economy\", \"Business\"",
    "has `paid` as Boolean",
    "has `approved` as Boolean",
    "has `date` as Date",
    "has `due` as Date",
    "has `email` as Email",
    "has `parts` as a list of Number",
    "has `tags` as a list of Text",
    "may have `approver` as Text",
    "may have `tip` as Number",
];

fn gate(condition: &str) -> String {
    let rules = [
        &format!("`wrong` when {condition}"),
        "`other` when `amount` equals 7",
    ];
    let definitions = ["`limit` means 100", "`slot` means \"^[A-Z]+$\""];
    let gate = quest(
        &FIELDS,
        &definitions,
        &rules,
        &["`wrong` is a counter rule"],
    );
    gate.replace("when \n", "when\n")
}

fn fixed(document: &str) -> (String, Option<i32>) {
    let folder = Folder::empty();
    folder.write("gate.md", document);
    let run = folder.run("check --fix");
    (folder.read("gate.md"), run.code)
}

/// Each line of `table` is what was written, `=>`, and what it becomes. ` / ` begins a nested item.
fn assert_mended(table: &str, document: impl Fn(&str) -> String) {
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (written, meant) = row.split_once(" => ").unwrap();
        let [written, meant] = [written, meant].map(|it| {
            let nested = it.strip_prefix("/ ").map(|rest| format!("\n  - {rest}"));
            document(&nested.as_deref().unwrap_or(it).replace(" / ", "\n  - "))
        });
        let (text, code) = fixed(&written);
        if text != meant || code != Some(0) {
            let lines = text
                .lines()
                .filter(|line| !meant.lines().any(|it| it == *line));
            wrong.push(format!(
                "{row}\n   gave {:?}, {code:?}",
                Vec::from_iter(lines)
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn comparisons_and_amounts_are_mended() {
    let table = r#"
        `amount` is more than 500 => `amount` is greater than 500
        `amount` EXCEEDS $1,250.50. => `amount` is greater than 1250.50
        `amount`>=500 => `amount` is at least 500
        `amount` \> -$5 => `amount` is greater than -5
        amount is over limit => `amount` is greater than `limit`
        `amount` is greater than or equal to 500 => `amount` is at least 500
        `amount` is $1,000 or more => `amount` is at least 1000
        `amount` is no more than 75 dollars => `amount` is at most 75
        `amount` doesn't exceed `limit` * 2 => `amount` is at most `limit` times 2
        `amount` equals $5 => `amount` equals 5
        `amount` is between $25 and $1,000 inclusive => `amount` is between 25 and 1000
        `nights` is more than 5 nights => `nights` is greater than 5
        days from `date` to `due` is over 30 days => days from `date` to `due` is greater than 30
        `date` is on or before 2027-01-31 => `date` is not after "2027-01-31"
        `date` is in the future => `date` is after today
        the number of `parts` is under 2 => count of `parts` is less than 2
        there are more than 2 `parts` => count of `parts` is greater than 2
        `amount` - 5 > 9 - `limit` => `amount` minus 5 is greater than 9 minus `limit`
        total of parts > 5 => sum of `parts` is greater than 5
    "#;
    assert_mended(table, gate);
}

#[test]
fn tests_of_text_and_truth_are_mended() {
    let table = r#"
        `kind` is "meal" => `kind` equals "meal"
        `kind` is "is more than $5 and the rest" => `kind` equals "is more than $5 and the rest"
        `kind` isn't 'the total of all' => `kind` does not equal "the total of all"
        `class` is Business => `class` equals "Business"
        `kind` is "a", "b" or "c" => `kind` is in "a", "b", "c"
        `note` includes "wine" and "beer" => `note` contains all of "wine", "beer"
        `paid` is false => `paid` equals false
        not `paid` => not `paid` equals true
        `other` => `other` holds
        `other` is true => `other` holds
        `note` is blank => `note` is empty
        `note` is longer than 20 characters => length of `note` is greater than 20
        `note` has fewer than 3 words => count of words of `note` is less than 3
        `email` is not a valid email address => `email` is not a valid Email
        `note` does not appear in item.text => `note` does not appear in `item`.`text`
        `note` does not appear in `item.text` => `note` does not appear in `item`.`text`
    "#;
    assert_mended(table, gate);
}

#[test]
fn joined_tests_get_a_line_each() {
    let table = r#"
        `kind` is "meal" and `amount` > 5 => / `kind` equals "meal" / and `amount` is greater than 5
        `amount` is 5 or more or `paid` => / `amount` is at least 5 / or `paid` equals true
        `nights` is between 1 and 5 and `paid` => / `nights` is between 1 and 5 / and `paid` equals true
        `nights` is under 1 or over 5 => / `nights` is less than 1 / or `nights` is greater than 5
        / `paid` / or `nights` > 1 or `note` is blank => / `paid` equals true / or `nights` is greater than 1 / or `note` is empty
        any of the following: / `paid` / `approved` => either / `paid` equals true / or `approved` equals true
    "#;
    assert_mended(table, gate);
}

#[test]
fn the_steps_of_an_upgrade_are_taken() {
    let table = r#"
        `note` contains "\n" => `note` matches pattern `\n`
        `note` equals "{{ item.name }}" => `note` equals `item`.`name`
        `note` matches pattern `/^inv/i` => `note` matches pattern `(?i)^inv`
        `note` matches pattern `slot` => `note` matches pattern `^[A-Z]+$`
        `date` equals "12/25/2026" => `date` equals "2026-12-25"
        lower case of `kind` equals "Meal" => lower case of `kind` equals "meal"
        domain of `email` equals "@example.com" => domain of `email` equals "example.com"
        `class` equals "business" => `class` equals "Business"
    "#;
    assert_mended(table, gate);

    let good = gate("`paid` equals true");
    let (text, _) = fixed(&format!("{good}  - `note` is optional\n"));
    assert_eq!(text, edit(&good, "has `note`", "may have `note`"));
}

#[test]
fn nothing_is_guessed() {
    let conditions = r#"
        `paid` is true and `amount` > 5 or `kind` is "meal"
        not `kind` is "meal" and `amount` > 5
        any of `parts` as `p` satisfies `p` > 5 and `paid` is true
        `kind` is "a" or `note` is "b" ignoring case
        `paid` or `approved` is false
        `amount` is in 1,000
        `amount` is one of 1,500
        `amount` is more than 1,5
        `amount` is more than €1.000
        `amount` is more than $5k
        `amount` is more than 5 million
        `amount` is more than 30 days
        `amount` is more than 43 percent
        `amount` is more than 500 or more
        `amount` is about 500
        `amount` is up to 500
        `amount` must be more than 500
        `fee in cents` is more than $5
        `priority` is higher than 2
        `date` is over "2027-01-01"
        `date` is under `due`
        `date` is within 30 days of `due`
        `date` is more than 30
        `date` equals "03/04/2027"
        `note` is longer than 20
        `note` contains $500
        `note` contains date
        `note` does not contain "a" and "b"
        `paid` is missing
        `amount` is 5 - 10
        `tip` is not under 5
        `amount` is not under 5 or over 9
        `kind` is meal
        `kind` is note
        `kind` is `tags`
        amont is more than 5
        `amont` is greater than 5
        domain of `email` ends with "@example.com"
        `approver` does not equal "kim"
        `kind` is in "a, b"
        any of the following / `paid` equals true / and `approved` equals true
    "#;
    let is_changed = |condition: &&str| {
        let written = gate(&condition.replace(" / ", "\n  - "));
        fixed(&written) != (written, Some(1))
    };
    let conditions = conditions
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty());
    assert_eq!(Vec::from_iter(conditions.filter(is_changed)), [""; 0]);
}

#[test]
fn declarations_are_mended() {
    let fields = ["has number of guests as Int", "can have `note` as a String"];
    let rule = "over the limit when number of guests exceeds limit";
    let case = ["over the limit is a counter rule"];
    let (text, code) = fixed(&quest(&fields, &["`limit` is 1,000"], &[rule], &case));

    let fields = [
        "has `number of guests` as Integer",
        "may have `note` as Text",
    ];
    let rule = "`over the limit` when `number of guests` is greater than `limit`";
    let case = ["`over the limit` is a counter rule"];
    assert_eq!(
        text,
        quest(&fields, &["`limit` means 1000"], &[rule], &case)
    );
    assert_eq!(code, Some(0));
}

#[test]
fn korean_is_mended() {
    let document = |rule: &str| {
        format!(
            "## tangl:주제\n\n- 이 문서는 `청구` 이다\n\n## tangl:정의\n\n\
             - `submission` 은 다음을 뜻한다\n  - `금액` 을 가진다, 타입 Number\n  \
             - `종류` 를 가진다, 타입 Text\n\n## tangl:규칙\n\n- {rule}\n\n## tangl:사안\n\n\
             - `통과` 의 경우에\n  - `위반` 은 반박 규칙이다\n"
        )
    };
    let table = r#"
        `금액` 이 100 을 초과하면 `위반` 이다 => `금액` 이 100 보다 크면 `위반` 이다
        `금액` 이 5만원을 넘으면 `위반` 이다 => `금액` 이 50000 보다 크면 `위반` 이다
        `금액` 이 1,000원 미만이면 `위반` 이다 => `금액` 이 1000 보다 작으면 `위반` 이다
        `금액` 이 100 보다 크거나 같으면 `위반` 이다 => `금액` 이 100 이상이면 `위반` 이다
        금액이 1,000원을 초과하면 `위반` 이다 => `금액` 이 1000 보다 크면 `위반` 이다
        `금액` > 100 이면 `위반` 이다 => `금액` 이 100 보다 크면 `위반` 이다
        `종류` 가 "식사" 이면 `위반` 이다 => `종류` 가 "식사" 와 같으면 `위반` 이다
        `종류` 가 "식사" 와 다르면 `위반` 이다 => `종류` 가 "식사" 와 같지 않으면 `위반` 이다
        `금액` 이 5 보다 크고 `종류` 가 비었으면 `위반` 이다 => 다음이면 `위반` 이다 / `금액` 이 5 보다 크면 / 그리고 `종류` 가 비어 있으면
    "#;
    assert_mended(table, document);
}

#[test]
fn bare_words_that_are_text_stay_text() {
    let rulebook = |rule: &str| {
        format!(
            "## tangl:Subject\n\n- this document is `shop`\n\n## tangl:Definitions\n\n\
             - `limit` means $500\n\n## tangl:Rules\n\n- `a` when `tier` equals more than gold\n\
             - `b` when {rule}\n\n## tangl:Cases\n\n- in case of `ok`\n  - `a` is a general rule\n"
        )
    };
    let (text, _) = fixed(&rulebook("`age` > 5"));
    assert_eq!(text, rulebook("`age` is greater than 5"));
    for rule in ["`tier` is gold", "`tier` equals limit and `age` > 5"] {
        assert_eq!(fixed(&rulebook(rule)), (rulebook(rule), Some(1)));
    }
}

#[test]
fn the_file_keeps_its_line_ends_and_its_encoding() {
    let written = gate("`paid` and `approved`");
    let meant = gate("\n  - `paid` equals true\n  - and `approved` equals true");
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [Saving; 3] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| utf16(&format!("\u{feff}{text}")),
    ];
    for saved in ways {
        let folder = Folder::empty();
        folder.write("gate.md", saved(&written));
        folder.run("check --fix").exits(0);
        assert_eq!(
            std::fs::read(folder.path("gate.md")).unwrap(),
            saved(&meant)
        );
    }
}

#[test]
fn a_finding_carries_its_fix() {
    let folder = Folder::empty();
    let written = gate("`amount` exceeds 5");
    folder.write("gate.md", &written);
    let meant = "`wrong` when `amount` is greater than 5";
    let shown = folder.run("check").exits(1).stdout;
    assert!(shown.contains(&format!("Write: {meant}")), "{shown}");
    assert!(
        shown.contains("1 that `reins check --fix` mends"),
        "{shown}"
    );

    let line = 1 + written
        .lines()
        .position(|it| it.contains("exceeds"))
        .unwrap();
    assert_eq!(
        folder.run("check --json").json()["diagnostics"][0]["fix"],
        json!([{"replacement": meant, "file": "gate.md",
                "line": line, "column": 3, "end_line": line, "end_column": 34}])
    );
    let sarif = folder.run("check --format sarif").json();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["replacements"][0]["insertedContent"]["text"], meant);
    assert_eq!(change["replacements"][0]["deletedRegion"]["endColumn"], 34);
    assert_eq!(folder.read("gate.md"), written);
}
