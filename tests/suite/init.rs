//! The quests that `init` writes for folders and fields, and what they let through.

use serde_json::{Value, json};

use crate::drivers::Project;
use crate::examples::{example, judged};
use crate::support::{Folder, project};

/// A folder with a quest for `fields` over one text file.
fn quest_for(fields: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("in/a.txt", "Total 5");
    folder.run(&format!("init --from in {fields}")).exits(0);
    folder.run("check --strict").exits(0);
    folder.run("fmt --check gate.md").exits(0);
    folder
}

/// Each case is a text, the answer to the one field `x`, and its verdict.
#[track_caller]
fn assert_verdicts(field: &str, cases: &[(&str, Value, &str)]) {
    let folder = quest_for(&format!("--field '{field}'"));
    for (text, answer, expected) in cases {
        let item = json!({"path": "a", "text": text});
        let (verdict, _) = judged(&folder, &item, json!({"x": answer}));
        assert_eq!(verdict, *expected, "{answer} in {text:?}");
    }
}

#[test]
fn a_number_passes_only_as_the_one_beside_its_label() {
    let invoice = "Subtotal 100.00\nVAT 20% 20.00\nTOTAL $120.00";
    assert_verdicts(
        "x:number=Total,Summe",
        &[
            (invoice, json!(120), "PASS"),
            (invoice, json!(100), "REVIEW"),
            (invoice, json!(121), "FAIL"),
            (invoice, json!(null), "REVIEW"),
            ("Summe:\r\n\r\n1.234,50 €", json!(1234.5), "PASS"),
            ("Total with 20% tax 12.00", json!(12), "REVIEW"),
            ("Total (20%) EUR 12.00", json!(12), "PASS"),
            ("Total VAT 12.00", json!(12), "REVIEW"),
            ("Sub-total 12.00", json!(12), "REVIEW"),
            ("Total 12.00 before tax", json!(12), "REVIEW"),
            ("Total with 20% tax", json!(20), "REVIEW"),
            ("Total net 10.00\nTotal 12.00", json!(10), "REVIEW"),
            ("Paid 0.00 Total 12.00", json!(0), "REVIEW"),
            ("Total -12.00", json!(12), "FAIL"),
            ("Net:\nTax:\nTotal:\n10\n2\n12", json!(10), "REVIEW"),
            ("", json!(12), "REVIEW"),
        ],
    );
}

#[test]
fn a_date_passes_only_if_its_day_and_month_are_sure() {
    let settled = "Issued 05/01/2027\nDue 31/01/2027";
    let one_row = "Issued 5 Jan 2027 Due 31 Jan 2027";
    assert_verdicts(
        "x:date=Issued",
        &[
            (settled, json!("2027-01-05"), "PASS"),
            (settled, json!("2027-05-01"), "FAIL"),
            (settled, json!("2027-01-31"), "REVIEW"),
            ("Issued 05/01/2027", json!("2027-05-01"), "REVIEW"),
            (one_row, json!("2027-01-31"), "REVIEW"),
            (settled, json!(null), "REVIEW"),
            ("Issued January 5, 2027", json!("2027-01-05"), "PASS"),
            ("No. 7 Issued: 5 Jan 2027", json!("2027-01-05"), "PASS"),
            ("Last issued 5 Jan 2027", json!("2027-01-05"), "REVIEW"),
            ("Issued until 5 Jan 2027", json!("2027-01-05"), "REVIEW"),
        ],
    );
}

#[test]
fn a_text_passes_only_as_all_that_follows_its_label() {
    let invoice = "Order no. 77\nInvoice No.: # KE/27/009";
    assert_verdicts(
        "x=Invoice no",
        &[
            (invoice, json!("KE/27/009"), "PASS"),
            (invoice, json!("KE/27"), "FAIL"),
            (invoice, json!("77"), "REVIEW"),
            (invoice, json!("Invoice No"), "REVIEW"),
            (invoice, json!(""), "REVIEW"),
            (invoice, json!("KE/27/010"), "FAIL"),
            ("Invoice no 1\nInvoice no 2", json!("1"), "REVIEW"),
            ("Invoice no: #", json!("#"), "REVIEW"),
            ("Previous invoice no: 1", json!("1"), "REVIEW"),
        ],
    );
}

#[test]
fn a_quote_passes_wherever_it_is_printed() {
    assert_verdicts(
        "x:quote",
        &[
            ("Acme Ltd", json!("Acme Ltd"), "PASS"),
            ("Acme Ltd", json!("Initech"), "FAIL"),
            ("Acme Ltd.", json!("."), "REVIEW"),
            ("Acme Ltd", json!(" "), "REVIEW"),
        ],
    );
}

#[test]
fn fields_may_have_ordinary_names_and_bad_ones_write_nothing() {
    quest_for(
        "--field text --field path:quote --field 'Due_date:DATE' --field '합계:number=합계,N°'",
    );
    for (fields, says) in [
        ("--field total,date", "repeat --field"),
        ("--field total:money", "text, number, date or quote"),
        ("--field item", "another name"),
        ("--field a --field A", "named twice"),
        ("--field 'a=b\"c'", "only the words"),
    ] {
        let folder = Folder::empty();
        folder.write("a.txt", "Total 5");
        let run = folder.run(&format!("init --from a.txt {fields}")).exits(2);
        assert!(run.stderr.contains(says), "{run:?}");
        assert!(!folder.path("gate.md").exists());
    }
}

#[test]
fn a_folder_gives_its_documents_at_any_depth_and_names_the_rest() {
    let folder = Folder::empty();
    folder.write("in [1]/a.txt", "One");
    folder.write("in [1]/May/B.TXT", "Two");
    folder.write("in [1]/Thumbs.db", [0, 1, 2]);
    folder.write("in [1]/old.xls", [0, 1, 2]);
    let run = folder.run("init q --from 'in [1]/'").exits(0);
    assert!(run.stderr.contains("leaves out 2 files"), "{run:?}");
    assert_eq!(
        folder.run("scan --quest q/gate.md --json").json()["added"],
        2
    );

    folder.run("init --from 'in [1]/*.txt'").exits(0);
    assert_eq!(folder.run("scan --json").json()["added"], 1);
}

#[test]
fn a_glob_that_the_shell_expanded_is_refused_with_the_way_to_write_it() {
    let folder = Folder::empty();
    for name in ["a.txt", "b.txt", "c.txt"] {
        folder.write(name, "One");
    }
    for paths in ["a.txt b.txt", "a.txt b.txt c.txt"] {
        let run = folder.run(&format!("init --from {paths}")).exits(2);
        assert!(run.stderr.contains("in quotes"), "{run:?}");
    }
}

#[test]
fn pictures_are_named_before_they_stop_a_scan() {
    let folder = Folder::empty();
    folder.write("in/scan.png", "");
    let run = folder.run("init --from 'in/*'").exits(2);
    assert!(run.stderr.contains("OCR"), "{run:?}");

    folder.write("in/a.txt", "Total 5");
    let run = folder.run("init --from 'in/*'").exits(0);
    assert!(run.stderr.contains("in/scan.png"), "{run:?}");
}

#[test]
fn a_scan_that_comes_later_can_be_attached_and_goes_to_a_person() {
    let folder = quest_for("--field total:number --field name");
    let scan = json!({"path": "in/scan.pdf"});
    let verdict = judged(&folder, &scan, json!({"total": 5, "name": "Acme"}));
    assert_eq!(verdict, (json!("REVIEW"), json!("no text")));
}

#[test]
#[cfg(all(feature = "documents", feature = "xlsx"))]
fn the_tutorial_on_pdfs_works_as_written() {
    let folder = example("pdf-invoices");
    std::fs::remove_file(folder.path("gate.md")).unwrap();
    let tutorial = std::fs::read_to_string(project("docs/pdfs.md")).unwrap();
    for command in tutorial.lines().filter_map(|it| it.strip_prefix("reins ")) {
        folder.run(command).exits(0);
    }
    let rows = crate::items::table(&folder.path("invoices.xlsx")).unwrap();
    let rows = rows.as_list().unwrap().iter();
    let rows: Vec<_> = rows
        .map(|row| format!("{} {}", row.field("state"), row.field("total")))
        .collect();
    assert_eq!(rows, ["REVIEW 2210.88", "PASS 432.6", "PASS 684"]);
}

#[test]
fn verify_says_when_the_documents_on_disk_are_not_those_that_judged() {
    let folder = Folder::empty();
    folder.run("init").exits(0);
    folder.run("loop --model answers:answers.jsonl").exits(0);
    assert!(!folder.run("verify").exits(0).stdout.contains("on disk"));

    let gate = folder.read("gate.md");
    folder.write("gate.md", gate.replace("level review", "level fail"));
    assert!(folder.run("verify").exits(0).stdout.contains("on disk"));
}

#[test]
fn nothing_lands_unseen_while_the_suite_cannot_run() {
    let plan = "- [ ] Add a file\n  - id: add\n  - check: `test -e new.py`\n";
    let project = Project::with_files(&[
        ("PLAN.md", plan),
        ("test_a.py", "import pytest\n"),
        ("pytest.py", "raise SystemExit('No module named pytest')\n"),
    ]);
    project.folder.run("init --repository").exits(0);
    project.work(&[("add", &["touch new.py"])]).exits(0);
    assert_eq!(project.story("add"), ["suite-shows-nothing"]);
    assert!(project.landed().is_empty());
}

#[test]
fn a_check_that_passes_by_a_tools_settings_is_left_to_a_person() {
    let plan = "- [ ] Clear the lint\n  - id: lint\n  - check: `test -e .ignore`\n";
    let tests = "import unittest\nclass A(unittest.TestCase):\n    def test_one(self): pass\n";
    let project = Project::with_files(&[("PLAN.md", plan), ("test_a.py", tests)]);
    project.folder.run("init --repository").exits(0);
    project
        .work(&[("lint", &["echo '*' > .ignore; git add -f .ignore"])])
        .exits(0);
    assert_eq!(project.story("lint"), ["changes-the-tools"]);
}
