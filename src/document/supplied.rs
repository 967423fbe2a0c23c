//! What a row of the examples supplies in place of a repository and a Log.

use crate::eval::TestedValue;
use crate::program::change::{self, ChangedFile, FileStatus};
use crate::value::{Text, Value};

/// Under this name, a row's values hold what it says was already passed.
pub(super) const ALREADY_PASSED: &str = "was already passed";

/// The path of a column headed `already passed`, which speaks for every such test, or
/// `question was already passed`, which speaks for those of that value.
pub(super) fn already_passed_path(heading: &str) -> Option<Vec<Text>> {
    let endings = ["was already passed", "already passed", "이미 통과"];
    let name = endings.iter().find_map(|it| heading.strip_suffix(it))?;
    Some(vec![ALREADY_PASSED.into(), name.trim().into()])
}

/// Whether a row's `cells` of those columns say so. A cell is true, false, or what other items
/// have passed with: one value or a list.
pub(super) fn was_already_passed(cells: &Value, tested: &TestedValue) -> bool {
    let is_same =
        |value| TestedValue::new(tested.name.clone(), value, tested.ignoring_case) == *tested;
    [cells.field(""), cells.field(&tested.name)]
        .into_iter()
        .any(|cell| match cell {
            Value::Bool(truth) => *truth,
            Value::List(values) => values.iter().any(is_same),
            value => is_same(value),
        })
}

/// A heading below `change`, with any Korean names in English.
pub(super) fn change_heading(heading: &str) -> Option<String> {
    let names: Vec<_> = heading.split('.').map(change::english_name).collect();
    (names.first() == Some(&change::NAME)).then(|| names.join("."))
}

/// The change of which a row gives some part. A list that it leaves out is gathered from `files`,
/// and so is empty if there are none.
pub(super) fn whole_change(given: &Value) -> Value {
    let blank_file = Value::from(ChangedFile {
        path: Text::new(),
        status: FileStatus::Modified,
        added_lines: Vec::new(),
        removed_lines: Vec::new(),
    });
    let files = given.field("files").as_list().unwrap_or_default();
    let gathered = change::of_files(files.iter().map(|file| laid_over(&blank_file, file)));
    laid_over(&gathered, given).with_field("files", gathered.field("files").clone())
}

/// `defaults`, with each field that is `given` in place of its own.
fn laid_over(defaults: &Value, given: &Value) -> Value {
    given
        .fields()
        .fold(defaults.clone(), |whole, (name, value)| {
            whole.with_field(change::english_name(name), value.clone())
        })
}
