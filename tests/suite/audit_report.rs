//! `reins graph`, `reins rules` and `reins report`.

use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Folder, GATE, TURN, edit, quest};

fn with_gate(gate: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("gate.md", gate);
    folder
}

/// Each text that stands between `open` and `close`.
fn between<'t>(text: &'t str, open: &'t str, close: &'t str) -> impl Iterator<Item = &'t str> {
    text.split(open)
        .skip(1)
        .map(move |rest| rest.split(close).next().unwrap())
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part)
            .unwrap_or_else(|| panic!("no {part} in {rest}"))
            .1
    });
}

/// The arrows of a DOT graph, with each card named by the first name in it.
fn arrows(dot: &str) -> Vec<String> {
    let name = |id: &str| {
        between(dot.split_once(&format!("\n  {id} [")).unwrap().1, "‘", "’")
            .next()
            .unwrap()
    };
    let arrow = |line: &str| {
        let [from, "->", to, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(format!(
            "{} -{}-> {}",
            name(from),
            between(line, "label=\"", "\"").next()?,
            name(to)
        ))
    };
    dot.lines().filter_map(arrow).collect()
}

#[test]
fn a_gate_is_drawn_from_its_rules_to_its_verdicts() {
    let dot = with_gate(GATE).run("graph --format dot").exits(0).stdout;
    let expected = [
        "email-format -supersedes-> source-lacks-email",
        "email-format -supersedes-> freemail",
        "email-format --> FAIL",
        "source-lacks-email --> FAIL",
        "submission-shape --> FAIL",
        "freemail --> REVIEW",
        "FAIL -otherwise-> REVIEW",
        "REVIEW -otherwise-> PASS",
    ];
    assert_eq!(arrows(&dot), expected);
    assert_in_order(
        &dot,
        &[
            "‘freemail’ is a counter rule, level review",
            "when domain of ‘email’ is in",
        ],
    );
}

#[test]
fn a_gate_is_drawn_with_its_shape_its_constants_and_a_legend() {
    let folder = with_gate(GATE);
    for format in ["svg", "dot", "mermaid"] {
        let picture = folder.run(&format!("graph --format {format}")).exits(0);
        let parts = ["submission-shape", "naver", "Legend", "fails the reply"];
        assert_in_order(&picture.stdout, &parts);
        assert!(!picture.stdout.contains("blocks the item"));
    }
}

#[test]
fn a_turn_shows_its_steps_conditions_and_limits() {
    let folder = Folder::empty();
    folder.write("turn.md", TURN);
    let dot = folder.run("graph turn.md --format dot").exits(0).stdout;
    let close = [
        "1. do ‘ratchet’.‘lock as DONE’",
        "‘tries’ is at least ‘max tries’",
        "2. do ‘ratchet’.‘save’",
    ];
    assert_in_order(&dot, &close);
    assert!(
        dot.contains("‘max tries’ means 3") && arrows(&dot).contains(&"loop --> turn".to_owned())
    );

    let svg = folder.run("graph turn.md").exits(0).stdout;
    let left_of = |case: &str| {
        let heading = format!("in case of <tspan font-weight=\"600\">{case}<");
        let card = between(&svg, "case\" transform=\"translate(", "</g>")
            .find(|card| card.contains(&heading))
            .unwrap();
        card.split(' ').next().unwrap().parse::<f64>().unwrap()
    };
    assert!(
        ["compose", "generate", "judge", "record"]
            .map(left_of)
            .is_sorted()
    );

    let one = folder
        .run("graph turn.md --format dot --case close")
        .exits(0)
        .stdout;
    assert_eq!(arrows(&one), ["close -step 4-> circuit breaker"]);
    assert!(
        folder
            .run("graph turn.md --case clos")
            .exits(2)
            .stderr
            .contains("`close`")
    );
}

#[test]
fn attacks_checks_and_bulleted_steps_are_drawn_as_they_run() {
    let folder = with_gate(
        "## tangl:Subject\n- this document is `loan`\n## tangl:See\n- see `bank` from `x/bank`\n## tangl:Cases\n\
         - in case of `known`\n  - `has papers` is a general rule using `bank`.`papers`\n\
         - in case of `lend`\n  - `trusted` is a general rule checking `known`\n\
         \x20 - `late` is a counter rule using `bank`.`late`\n  - `late` attacks `trusted` with force 0.25\n\
         \x20 - do `bank`.`warn` when `late`\n  - do `bank`.`pay` once when `trusted`\n\
         \x20 - undo `bank`.`recall` when `trusted`\n## tangl:Internal\n- every 30s until `known`\n  - run `lend`\n",
    );
    let dot = folder.run("graph --format dot").exits(0).stdout;
    assert_in_order(
        &dot,
        &[
            "1. do ‘bank’.‘pay’ once",
            "undo ‘bank’.‘recall’",
            "2. do ‘bank’.‘warn’",
        ],
    );
    for arrow in [
        "late -counts against, force 0.25-> trusted",
        "known -is checked by-> trusted",
        "known --> lend",
    ] {
        assert!(
            arrows(&dot).iter().any(|drawn| drawn == arrow),
            "{arrow} in {dot}"
        );
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let name = r#"`<script>"]; x --> y \N &lt; %% $$`"#;
    let (rule, node) = (
        format!("{name} when `submission` is empty"),
        format!("{name} is a counter rule"),
    );
    let folder = with_gate(&quest(&[], &[], &[&rule], &[&node]));
    let drawn = |format| {
        folder
            .run(&format!("graph --format {format}"))
            .exits(0)
            .stdout
    };
    assert!(drawn("svg").contains("&lt;script&gt;&quot;]") && !drawn("svg").contains("<script"));
    assert!(drawn("dot").contains(r#"<script>\"]; x --> y \\N &amp;lt;"#));
    assert!(
        drawn("mermaid")
            .contains("#60;script#62;#34;#93;#59; x --#62; y #92;N #38;lt#59; #37;#37; #36;#36;")
    );
}

#[test]
fn korean_is_drawn_in_korean_and_given_room() {
    let folder = with_gate(&GATE.replace("freemail", &"가".repeat(15)));
    folder.write(
        "ko.md",
        folder.run("fmt --locale ko gate.md").exits(0).stdout,
    );
    let svg = folder.run("graph ko.md").exits(0).stdout;
    assert!(svg.contains("배제한다") && svg.contains("아니면") && !svg.contains("otherwise"));
    let card = svg
        .split("class=\"card")
        .find(|card| card.contains(&"가".repeat(15)))
        .unwrap();
    assert!(
        between(card, "width=\"", "\"")
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
            > 15 * 13
    );
    assert!(
        folder
            .run("rules --quest ko.md")
            .exits(0)
            .stdout
            .contains("반박 규칙이다")
    );
}

#[test]
fn a_huge_gate_is_refused_as_a_picture_but_still_reported() {
    let lines = |line: fn(usize) -> String| (0..600).map(line).collect::<Vec<_>>();
    let rules = lines(|n| format!("`r{n}` when `submission` equals \"{n}\""));
    let nodes = lines(|n| format!("`r{n}` is a counter rule"));
    let [rules, nodes] =
        [&rules, &nodes].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let folder = with_gate(&quest(&[], &[], &rules, &nodes));
    assert_in_order(
        &folder.run("graph").exits(2).stderr,
        &["too large", "--case"],
    );
    folder.run("graph --format dot").exits(0);
    folder.pipe("scan -", r#"{"id": "a"}"#).exits(0);
    folder.run("next").exits(0);
    assert!(
        folder
            .run("report --to -")
            .exits(0)
            .stdout
            .contains("This document is too large")
    );
}

#[test]
fn rules_give_levels_and_edges_but_not_what_a_file_holds() {
    let folder = with_gate(&quest(
        &["has `vendor` as Text"],
        &["`approved` reads `lines` from \"approved.txt\""],
        &[
            "`unknown` when `vendor` is not in `approved`",
            "`ours` when `vendor` equals \"us\"",
        ],
        &[
            "`unknown` is a counter rule\n    - expect \"a known one\"",
            "`ours` is an except rule",
            "don't `unknown` when `ours`",
        ],
    ));
    folder.write("approved.txt", "Hidden Ltd\n");
    let (words, data) = (
        folder.run("rules").exits(0).stdout,
        folder.run("rules --json").exits(0),
    );
    let parts = [
        r#"{"vendor": text}"#,
        "level fail",
        "expect \"a known one\"",
        "don't `unknown` when",
        "approved.txt",
    ];
    assert_in_order(&words, &parts);
    assert!(!words.contains("Hidden") && !data.stdout.contains("Hidden"));
    let expected = json!({"name": "unknown", "role": "counter", "level": "fail", "expect": "a known one",
        "condition": "when `vendor` is not in `approved`", "attacked_by": [{"rule": "ours", "force": 1.0}], "superseded_by": []});
    assert_eq!(
        (&data.json()["rules"][0], &data.json()["rules"][1]["level"]),
        (&expected, &Value::Null)
    );
}

fn report(folder: &Folder) -> String {
    folder.run("report").exits(0);
    folder.read("report.html")
}

/// The page's data of this class, a value for each batch.
fn data(page: &str, class: &str) -> Vec<Value> {
    let open = format!("class=\"{class}\">");
    between(page, &open, "</script>")
        .map(|json| serde_json::from_str(json).unwrap())
        .collect()
}

#[test]
fn the_summary_needs_no_script() {
    let folder = Folder::contacts(4);
    for (key, email) in [
        ("k0", "nobody"),
        ("k0", "u0@example.com"),
        ("k1", "u1@gmail.com"),
        ("k2", "u2@gmail.com"),
    ] {
        folder.submit_email(key, email);
    }
    folder
        .run("review --key k1 --reject --note 'Not their own'")
        .exits(0);
    folder.write(
        "turn.md",
        edit(TURN, "`max tries` means 3", "`max tries` means 7"),
    );
    folder.run("next").exits(0);
    std::fs::remove_file(folder.path("gate.md")).unwrap();

    let page = report(&folder);
    let summary = page.split("<script").next().unwrap();
    assert_in_order(
        summary,
        &[
            "1 of 4 items passed",
            "4 attempts",
            "<td>2</td>",
            "freemail",
            "valid email format",
        ],
    );
    assert_in_order(
        summary,
        &[
            "1 waiting",
            "0 accepted",
            "1 rejected",
            "\"#item?key=k2\">k2<",
            "Write to u2@example.com or <mark>u2@gmail.com</mark>",
            "Waiting",
            "Decided",
            ">k1<",
            "Not their own",
        ],
    );
    assert_in_order(
        summary,
        &[
            "The gate",
            "<svg",
            "The turn",
            "<svg",
            "means 7",
            "Proved",
            "Version 1",
            "means 3",
        ],
    );
    assert_eq!(summary.matches("<summary>The gate:").count(), 1);
    assert_eq!(summary.matches("<summary>The turn:").count(), 2);
    let rows = json!([
        ["k0", "PASS", 2, ["email-format"], null, false, false],
        ["k1", "REVIEW", 1, ["freemail"], "rejected", false, false],
        ["k2", "REVIEW", 1, ["freemail"], "waiting", false, false],
        ["k3", "TODO", 0, [], null, false, false]
    ]);
    assert_eq!(data(&page, "rows"), [rows]);
}

#[test]
fn only_the_pages_own_script_and_style_may_run() {
    let folder = Folder::contacts(0);
    let hostile = "</script><!--<img src=x onerror=alert(1)>";
    folder.write(
        "items.csv",
        format!("id,source\n{hostile},{hostile} u@gmail.com\n"),
    );
    let key = shell_words::quote(hostile);
    folder.submit_email(&key, &format!("{hostile}\u{1b}[2J\u{202e}"));
    folder.submit_email(&key, "u@gmail.com");
    folder
        .run(&format!("review --key {key} --accept --note {key}"))
        .exits(0);
    folder.write(
        "gate.md",
        folder.read("gate.md") + &format!("\n```\n</pre>{hostile}\n```\n"),
    );
    folder.run("next").exits(0);

    let page = report(&folder);
    assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']));
    assert_eq!(data(&page, "rows")[0][0][0], hostile);
    for (element, open) in [("style", "<style>"), ("script", "<script type=\"module\">")] {
        let close = format!("</{element}>");
        let [code] = between(&page, open, &close).collect::<Vec<_>>()[..] else {
            panic!("one {element}")
        };
        let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(code));
        assert_in_order(
            &page,
            &[
                "default-src 'none'",
                &format!("{element}-src 'sha256-{hash}'"),
            ],
        );
    }
}

#[test]
fn stories_come_in_batches_with_repeats_stored_once_and_long_texts_cut() {
    let folder = Folder::contacts(501);
    folder.submit_email("k0", &"x".repeat(1_000_000));
    folder.submit_email("k0", "u0@example.com");
    folder.submit_email("k1", "u1@example.com");
    let page = report(&folder);
    let sizes: Vec<_> = data(&page, "rows")
        .iter()
        .map(|rows| rows.as_array().unwrap().len())
        .collect();
    assert_eq!(sizes, [500, 1]);
    let first = &data(&page, "stories")[0];
    assert_eq!(
        first
            .to_string()
            .matches("Find the author's e-mail address")
            .count(),
        1
    );
    let lines = first["lines"].as_array().unwrap();
    assert!(lines.contains(&json!(r#"{"email":"u0@example.com"}"#)));
    assert!(page.len() < 200_000);
}

#[test]
fn a_report_is_in_its_gates_language_unless_another_is_named() {
    let folder = Folder::contacts(1);
    folder.write(
        "gate.md",
        folder.run("fmt --locale ko gate.md").exits(0).stdout,
    );
    folder.submit_email("k0", "u0@example.com");
    assert_in_order(
        &report(&folder),
        &["lang=\"ko\"", "1개 항목 중 1개 통과", "범례"],
    );
    let english = folder.run("report --locale en --to -").exits(0).stdout;
    assert_in_order(&english, &["lang=\"en\"", "1 of 1 item passed"]);
}

#[test]
fn only_an_earlier_report_or_picture_is_replaced() {
    let folder = Folder::contacts(1);
    assert!(
        folder
            .run("report")
            .exits(2)
            .stderr
            .contains("there is no Log")
    );
    folder.run("next").exits(0);
    folder.write("notes.html", "<!doctype html>mine");
    for name in [
        "gate.md",
        "items.csv",
        "notes.html",
        ".reins/gate.db",
        "gate-results.jsonl",
        "turn.md",
    ] {
        let before = std::fs::read(folder.path(name)).ok();
        for command in ["report", "graph"] {
            assert!(
                folder
                    .run(&format!("{command} --to {name}"))
                    .exits(2)
                    .stderr
                    .contains("left as it is")
            );
        }
        assert_eq!(std::fs::read(folder.path(name)).ok(), before);
    }
    assert!(report(&folder).contains("0 of 1 item passed"));
    folder.submit_email("k0", "u0@example.com");
    assert!(report(&folder).contains("1 of 1 item passed"));
    for (name, mark) in [
        ("a.svg", "<svg"),
        ("a.mmd", "flowchart"),
        ("a.dot", "digraph"),
    ]
    .repeat(2)
    {
        folder.run(&format!("graph --to {name}")).exits(0);
        assert!(folder.read(name).contains(mark));
    }
}
