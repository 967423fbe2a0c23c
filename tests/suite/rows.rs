//! Rows that a program has in memory are scanned like piped ones.

use tangeul::{ErrorKind, Options, Places, Rows, Session, Value};

use crate::support::{Folder, GATE, edit};

fn rows(lines: &[&str]) -> Rows {
    let mut rows = Rows::default();
    for line in lines {
        rows.push(&Value::from_json(line).unwrap()).unwrap();
    }
    rows
}

fn open(folder: &Folder) -> Session {
    let gate = edit(GATE, "items: examples/contacts/items.csv\n", "");
    let places = Places::new(folder.path("gate.md"), None, None).unwrap();
    Session::from_text(&gate, None, places, Options::default()).unwrap()
}

#[test]
fn each_scan_adds_to_the_last_and_corrects_open_items() {
    let folder = Folder::empty();
    let mut session = open(&folder);
    let first = [
        r#"{"id": "a", "source": "x"}"#,
        r#"{"id": 7, "source": "y"}"#,
    ];
    assert_eq!(session.scan_rows(rows(&first)).unwrap().added, 2);

    let second = [
        r#"{"id": "a", "source": "mended"}"#,
        r#"{"id": "c", "Source": "z"}"#,
    ];
    let scanned = session.scan_rows(rows(&second)).unwrap();
    assert_eq!((scanned.added, scanned.corrected), (1, 1));
    assert_eq!(session.status().unwrap().total(), 3);
    let next = session.next(Some("a"), false).unwrap().unwrap();
    assert!(next.prompt.contains("mended"));
}

#[test]
fn one_bad_row_adds_none() {
    let folder = Folder::empty();
    let mut session = open(&folder);
    let bad = rows(&[r#"{"id": "a", "source": "x"}"#, r#"{"id": "b"}"#]);
    let error = session.scan_rows(bad).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Input);
    assert!(error.cause.contains("`source` is missing"), "{error}");
    assert_eq!(session.status().unwrap().total(), 0);
    assert!(Rows::default().push(&"text".into()).is_err());
}
