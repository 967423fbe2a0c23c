//! The examples that read documents, form a chain or refuse repeats.

use serde_json::json;

use super::assert_says;
use crate::examples::{assert_runs, example, judged};

#[test]
#[cfg(feature = "documents")]
fn invoices_from_pdfs() {
    let folder = example("pdf-invoices");
    let stories = [
        "PASS",
        "amount-not-printed, PASS",
        "amount-not-printed, does-not-add-up, REVIEW",
    ];
    assert_runs(&folder, &stories);

    let (_, paint) = folder.keyed_items("gate.md").remove(1);
    let billed = json!({
        "vendor": "Gullhaven Ferry Company", "number": "BM-2041", "issued": "2027-01-12",
        "amounts": [318, 42.5], "tax": 72.1, "total": 432.6,
    });
    assert_eq!(judged(&folder, &paint, billed).1, "heading-not-printed");
}

#[test]
fn a_chain_over_contracts() {
    let folder = example("deadlines");
    folder.run("check --strict find.md read.md").exits(0);
    folder.run("fmt --check find.md read.md").exits(0);
    assert_runs(&folder, &["PASS", "wrong-deadlines, PASS"]);
    assert_eq!(folder.item_keys("find.md").len(), 4);
    assert_eq!(folder.item_keys("read.md").len(), 5);
    assert_says(&folder.read("gate-results.jsonl"), &["Trust: repair it"]);

    let (_, fuel) = folder.keyed_items("gate.md").remove(1);
    let swapped = json!({"lines": ["Buyer: 3 days.", "Supplier: 21 days."]});
    assert_eq!(judged(&folder, &fuel, swapped).1, "wrong-party");
}

#[test]
fn questions_with_no_repeats() {
    let stories = [
        "PASS",
        "PASS",
        "PASS",
        "PASS",
        "asked-before, PASS",
        "not-quoted, PASS",
    ];
    assert_runs(&example("questions"), &stories);
}
