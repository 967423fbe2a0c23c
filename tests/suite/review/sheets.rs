//! Decisions that come back in a table.

use tangeul::items::returned::{CellChange, DateOrders, ReturnedCell};
use tangeul::value::Type;

use super::*;
use crate::support::Run;

/// An exported CSV file, to be edited and given back.
struct Sheet<'f> {
    folder: &'f Folder,
    rows: Vec<Vec<String>>,
}

impl<'f> Sheet<'f> {
    fn export(folder: &'f Folder, flags: &str) -> Self {
        let table = folder
            .run(&format!("export --format csv {flags}"))
            .exits(0)
            .stdout;
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).from_reader(table.as_bytes());
        let rows = reader.into_deserialize().map(Result::unwrap).collect();
        Self { folder, rows }
    }

    /// Sets a cell of the row whose first cell is `key`.
    fn set(&mut self, key: &str, heading: &str, cell: &str) -> &mut Self {
        let column = self.rows[0].iter().position(|it| it == heading).unwrap();
        self.rows.iter_mut().find(|row| row[0] == key).unwrap()[column] = cell.into();
        self
    }

    fn give_back(&self) -> Run {
        let mut writer = csv::Writer::from_path(self.folder.path("back.csv")).unwrap();
        self.rows
            .iter()
            .for_each(|row| writer.write_record(row).unwrap());
        writer.flush().unwrap();
        self.folder.run("review --from back.csv --by kim --json")
    }
}

#[test]
fn only_changed_rows_are_recorded_and_all_or_none() {
    for folder in worked() {
        let mut sheet = Sheet::export(&folder, "");
        assert_eq!(sheet.give_back().exits(0).json(), json!({"recorded": 0}));
        sheet.set("k1", "review", "Accept: her only address");
        let refused = sheet
            .set("k2", "email", "wrong")
            .give_back()
            .exits(1)
            .json();
        assert_eq!(refused["refused"][0]["key"], "k2");
        assert_eq!(folder.status_of("reviews"), Value::Null);

        let recorded = sheet.set("k2", "email", " u2@example.com").give_back();
        assert_eq!(recorded.exits(0).json(), json!({"recorded": 2}));
        assert_eq!(folder.result_of("k0").get("review"), None);
        assert_eq!(folder.result_of("k1")["review"]["note"], "her only address");
        assert_eq!(
            folder.result_of("k2")["submission"]["email"],
            "u2@example.com"
        );

        // A table that shows these decisions does not make them again.
        let mut sheet = Sheet::export(&folder, "");
        assert_eq!(sheet.give_back().json()["recorded"], 0);
        sheet
            .set("k0", "email", "new@example.com")
            .set("k0", "review", "override: they moved");
        sheet
            .set("k1", "review", "rejected by kim: her only address")
            .give_back()
            .exits(0);
        assert_eq!(folder.result_of("k0")["review"]["overridden"], true);
        assert_eq!(folder.result_of("k1")["review"]["accepted"], false);
        folder.run("verify").exits(0);
    }
}

#[test]
fn an_edited_row_is_refused_once_its_item_has_moved_on() {
    for later in ["review --key k1 --reject", "redo --key k1"] {
        let folder = worked().next().unwrap();
        let mut sheet = Sheet::export(&folder, "");
        folder.run(later).exits(0);
        folder.run("review --sample 1").exits(0);
        sheet.set("k0", "review", "ok").set("k1", "review", "ok");
        let refusal = sheet.give_back().exits(2).stderr;
        assert!(
            refusal.contains("row 3: item k1 has since had"),
            "{refusal}"
        );
        assert_eq!(
            sheet.set("k1", "review", "").give_back().json()["recorded"],
            1
        );
    }
}

#[test]
fn rows_that_say_no_one_thing_are_refused() {
    let folder = worked().next().unwrap();
    for (edits, words) in [
        (&[("review", "no problem")][..], "write accept, reject"),
        (&[("review", "corrected")], "its answer is the same"),
        (
            &[("review", "no"), ("email", "u1@example.com")],
            "both corrected and rejected",
        ),
        (&[("review", "ok"), ("id", "k0")], "its key is not"),
        (&[("review", "ok"), ("version", "")], "did not export"),
        (
            &[("review", "ok"), ("version", "c2-1-00000000")],
            "did not export",
        ),
    ] {
        let mut sheet = Sheet::export(&folder, "--state REVIEW");
        for (heading, cell) in edits {
            sheet.set("k1", heading, cell);
        }
        let refusal = sheet.give_back().exits(2).stderr;
        assert!(refusal.contains(words), "{refusal}");
    }
    let mut sheet = Sheet::export(&folder, "--state DONE");
    let run = sheet.set("k2", "state", "PASS").give_back().exits(0);
    assert!(
        run.stderr
            .contains("not the edit in back.csv, row 2: `state`")
    );
    sheet
        .set("k2", "email", "u2@example.com")
        .give_back()
        .exits(0);
}

#[test]
fn a_workbook_comes_back_with_its_cut_and_its_formulas_unchanged() {
    let folder = Folder::empty();
    let fields = [
        "has `code` as Text",
        "has `body` as Text",
        "has `total` as Number",
    ];
    let rule = "`negative` when `total` is less than 0";
    let gate = crate::support::quest(&fields, &[], &[rule], &["`negative` is a counter rule"]);
    folder.write("gate.md", format!("---\nitems: items.csv\n---\n\n{gate}"));
    folder.write("items.csv", "id,code\n007,theirs\n");
    let body = format!("=1+1\r\n{}", "long ".repeat(8000));
    let reply = json!({"code": "012", "body": body, "total": 1.5});
    folder.pipe("submit --key 007", &reply.to_string()).exits(0);
    folder.run("export --to q.xlsx").exits(0);
    assert_eq!(
        folder.run("review --from q.xlsx --json").exits(0).json()["recorded"],
        0
    );

    let exported = Sheet::export(&folder, "").rows;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "Checked in May").unwrap();
    sheet.write_row(2, 0, &exported[0]).unwrap();
    sheet.write_row(3, 0, [7]).unwrap();
    sheet.write_row(3, 2, [12]).unwrap();
    sheet.write(3, 3, &body[..32_767]).unwrap();
    sheet.write(3, 4, 0.1 + 0.2).unwrap();
    sheet.write(3, 8, &exported[1][8]).unwrap();
    workbook.save(folder.path("edited.xlsx")).unwrap();
    folder.run("review --from edited.xlsx").exits(0);
    assert!(
        folder.result_of("007")["submission"] == json!({"code": "012", "body": body, "total": 0.3})
    );
}

fn written(text: &str) -> ReturnedCell {
    ReturnedCell::Written {
        text: text.into(),
        has_decimal_point: true,
    }
}

#[test]
fn what_a_spreadsheet_does_to_a_cell_is_no_edit() {
    let is_edit = |exported: &str, cell| {
        let exported = tangeul::Value::from_json(exported).unwrap();
        written(cell).change_from(&exported) == CellChange::Edited
    };
    for (exported, cell) in [
        (r#""=A1""#, "'=A1"),
        (r#""'tis""#, "tis"),
        (r#""00123""#, "123"),
        (r#""1.50""#, "1.5"),
        (r#""-0.0""#, "0"),
        (r#""1,234""#, "1234"),
        (r#""12E3""#, "1.20E+04"),
        (r#""4111111111111111""#, "4111111111111110"),
        (r#""4111111111111111""#, "4.11111E+15"),
        (r#""5%""#, "5.00%"),
        (r#""true""#, "TRUE"),
        (r#""2027-01-02""#, "1/2/2027"),
        (r#""2027-01-02""#, "02.01.27"),
        (r#""2027-01-02""#, "46389"),
        (r#""a b""#, "a\u{a0}b"),
        (r#""Jan 5, 2027""#, "5-Jan-27"),
        (r#""MARCH1""#, "1-Mar"),
        (r#""3/4""#, "4-Mar"),
        (r#""21:30""#, "9:30:00 PM"),
        (r#""a\r\nb ""#, "a\nb"),
        (r#""서울 7""#, "?? 7"),
        ("0.1234567891234", "0.123456789"),
        ("-97.10667917", "-97.10667917000001"),
        ("1234.5", "1,234.50"),
        ("false", "FALSCH"),
    ] {
        assert!(!is_edit(exported, cell), "{exported} as {cell}");
    }
    for (exported, cell) in [
        (r#""00123""#, "'123"),
        (r#""123""#, "00123"),
        (r#""1.5""#, "1.05"),
        (r#""$5""#, "5"),
        (r#""4111111111111111""#, "4111111111111112"),
        (r#""2027-01-02""#, "2027-02-01"),
        (r#""1927-01-02""#, "1/2/2027"),
        (r#""Jan 2, 2027""#, "2027-02-01"),
        (r#""010-1234-5678""#, "010-5678-1234"),
        (r#""9:30 AM""#, "9:30 PM"),
        (r#""kim""#, "Kim"),
        (r#""""#, "0"),
        ("1234", "1.234"),
        ("1.234", "1234"),
        ("12.345", "12.35"),
        ("5", "-5"),
        ("0", ""),
        ("true", "FALSE"),
    ] {
        assert!(is_edit(exported, cell), "{exported} as {cell}");
    }

    let stored = |json| ReturnedCell::Stored(tangeul::Value::from_json(json).unwrap());
    assert_eq!(
        stored("true").change_from(&"True".into()),
        CellChange::Reformatted
    );
    let longitude = tangeul::Value::from_json("-83.139").unwrap();
    assert_eq!(stored("-83139").change_from(&longitude), CellChange::Edited);
    assert_eq!(
        stored("-83139").change_from_csv(&longitude),
        CellChange::Reformatted
    );
}

#[test]
fn an_edit_that_a_spreadsheet_may_have_spoiled_is_refused() {
    let edited = |exported: &str, cell: &str| {
        let value = written(cell).edited_value(
            &Type::Text,
            &exported.into(),
            &DateOrders::default(),
            false,
        );
        value
            .map(|value| value.to_string())
            .map_err(|error| error.cause)
    };
    let long = "x".repeat(40_000);
    for (exported, cell, words) in [
        ("00123", "124", "leading zeros"),
        ("1", "4111111111111120", "rounded"),
        ("1", "4.11111E+15", "rounded"),
        ("2027-01-02", "1/5/27", "a date"),
        ("-x", "#NAME?", "an error"),
        ("café au lait", "cafÃ© noir", "encoding"),
        ("서울 7", "?? 8", "encoding"),
        (&long, &format!("y{}", &long[..32_700]), "cut to fit"),
    ] {
        let refusal = edited(exported, cell).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    for (cell, value) in [
        ("'124", "124"),
        ("00124", "00124"),
        ("'=B2", "=B2"),
        ("'tis", "'tis"),
    ] {
        assert_eq!(edited("00123", cell).as_deref(), Ok(value));
    }
}

#[test]
fn the_dates_that_nobody_touched_say_how_to_read_an_edited_one() {
    let folder = Folder::empty();
    let rule = "`early` when `due` is less than \"2000-01-01\"";
    let gate = crate::support::quest(
        &["has `due` as Date"],
        &[],
        &[rule],
        &["`early` is a counter rule"],
    );
    folder.write("gate.md", format!("---\nitems: items.csv\n---\n\n{gate}"));
    folder.write("items.csv", "id,text\na,one\nb,two\n");
    for key in ["a", "b"] {
        folder
            .pipe(&format!("submit --key {key}"), r#"{"due": "2027-01-02"}"#)
            .exits(0);
    }
    let mut sheet = Sheet::export(&folder, "");
    let alone = sheet.set("b", "due", "3/4/2027").give_back().exits(2);
    assert!(alone.stderr.contains("could be 2027-04-03 or 2027-03-04"));
    let swapped = sheet
        .set("a", "due", "1/2/2027")
        .set("b", "due", "2/1/2027")
        .give_back();
    assert!(swapped.exits(2).stderr.contains("changed places"));
    sheet.set("b", "due", "3/4/2027").give_back().exits(0);
    assert_eq!(folder.result_of("b")["submission"]["due"], "2027-03-04");
}

#[test]
fn a_column_that_has_lost_its_zeros_takes_no_shorter_number() {
    let folder = Folder::empty();
    let rule = "`blank` when `zip` is empty";
    let gate = crate::support::quest(
        &["has `zip` as Text"],
        &[],
        &[rule],
        &["`blank` is a counter rule"],
    );
    folder.write("gate.md", format!("---\nitems: items.csv\n---\n\n{gate}"));
    folder.write("items.csv", "id,text\na,one\nb,two\n");
    folder
        .pipe("submit --key a", r#"{"zip": "00501"}"#)
        .exits(0);
    folder
        .pipe("submit --key b", r#"{"zip": "21668"}"#)
        .exits(0);
    let mut sheet = Sheet::export(&folder, "");
    let refused = sheet
        .set("a", "zip", "501")
        .set("b", "zip", "789")
        .give_back();
    assert!(refused.exits(2).stderr.contains("row 3: `zip`"));
    assert_eq!(
        sheet.set("b", "zip", "'00789").give_back().json()["recorded"],
        1
    );
    assert_eq!(folder.result_of("b")["submission"]["zip"], "00789");
}
