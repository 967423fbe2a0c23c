//! Reading and writing xlsx.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use serde_json::json;
use tangeul::items::{MAX_CELL_LENGTH, TableFormat, TableWriter};
use tangeul::value::{Type, Value};

use super::{assert_refused, contents, keys, read};

fn sheet(rows: &[&[&str]]) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied())).unwrap();
    sheet
}

fn saved(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    sheets.into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
    workbook.save_to_buffer().unwrap()
}

#[test]
fn cells_are_read_as_the_sheet_shows_them() {
    let mut cells = sheet(&[&["Orders"], &[], &["id", "sum", "day", "at", "stamp", "paid", "code", "zip", "note"]]);
    let styled = |format| Format::new().set_num_format(format);
    let moment = |text| ExcelDateTime::parse_from_str(text).unwrap();
    cells.write(3, 0, 12).unwrap().write(3, 1, 0.1 + 0.2).unwrap();
    cells.write_with_format(3, 2, moment("2027-02-01"), &styled("mm/dd/yy")).unwrap();
    cells.write_with_format(3, 3, moment("09:30"), &styled("h:mm")).unwrap();
    cells.write_with_format(3, 4, moment("2027-02-01T09:30:15"), &styled("yyyy-mm-dd hh:mm")).unwrap();
    cells.write(3, 5, true).unwrap().write(3, 6, "007").unwrap();
    cells.write_with_format(3, 7, 501, &styled("00000")).unwrap();
    let fields = [("sum", Type::Number), ("day", Type::Date), ("at", Type::Time), ("paid", Type::Boolean)];
    let expected = json!([{"id": "12", "sum": 0.3, "day": "2027-02-01", "at": "09:30", "stamp": "2027-02-01T09:30:15",
        "paid": true, "code": "007", "zip": "00501", "note": null}]);
    assert_eq!(contents("a.xlsx", saved([cells]), &fields), expected);
}

#[test]
fn an_error_cell_or_a_damaged_file_is_named() {
    let mut cells = sheet(&[&["id", "n"], &["a", "1"], &["b"]]);
    cells.write(2, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    assert_refused("a.xlsx", saved([cells]), &[], "a.xlsx, row 3: column B holds the error #DIV/0!");
    assert_refused("a.xlsx", "id,n\n", &[], "a.xlsx: this is not a readable workbook");
}

#[test]
fn every_visible_sheet_with_the_quests_headings_is_read() {
    let month = |id| sheet(&[&["id", "text"], &[id, "x"]]);
    let mut hidden = month("old");
    hidden.set_hidden(true);
    let file = saved([sheet(&[&["Notes", "By"], &["none", "me"]]), month("jan"), hidden, month("feb")]);
    assert_eq!(keys(read("a.xlsx", file, &[("text", Type::Text)])), ["jan", "feb"]);
}

#[test]
fn a_written_workbook_keeps_text_and_digits_and_marks_what_it_cuts() {
    let mut file = Vec::new();
    let mut table = TableWriter::new(TableFormat::Xlsx, &mut file, &["x"]).unwrap();
    let cells = Value::from_json(r#"["=1+1", "007", 9007199254740993, 12.5, ["a"], "a\u001b_x0041_"]"#).unwrap();
    for cell in cells.as_list().unwrap().iter().chain([&"😀".repeat(20_000).into()]) {
        table.row(std::slice::from_ref(cell)).unwrap();
    }
    assert_eq!(table.finish().unwrap(), 1);
    let found: Vec<_> =
        read("a.xlsx", file, &[]).unwrap().iter().map(|item| item.content.field("x").to_string()).collect();
    assert_eq!(found[..6], ["=1+1", "007", "9007199254740993", "12.5", "[\"a\"]", "a\x1b_x0041_"]);
    assert!(found[6].ends_with("😀 [cut to fit this cell]") && found[6].encode_utf16().count() <= MAX_CELL_LENGTH);
}
