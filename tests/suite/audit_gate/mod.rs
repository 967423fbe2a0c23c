//! Lints, `reins check` and `reins diff`.

mod check;
mod codes;
mod diff;
mod direction;
mod exactness;
mod lints;

use tangeul::diagnostic::{Diagnostic, Source};
use tangeul::document::AnyDocument;
use tangeul::lint;

use crate::support::quest;

const NOW: &str = "2027-01-01T00:00:00Z";

fn source(text: &str) -> Source {
    Source {
        name: "d.md".into(),
        text: text.into(),
    }
}

#[track_caller]
fn built(text: &str) -> AnyDocument {
    AnyDocument::build(source(text), &Vec::new())
        .into_result()
        .unwrap_or_else(|error| panic!("{error}"))
}

/// The warnings of a document that has no errors.
#[track_caller]
fn warnings(text: &str) -> Vec<Diagnostic> {
    let checked = lint::check(source(text), &Vec::new(), &NOW.into());
    assert!(
        !checked.diagnostics.iter().any(Diagnostic::is_error),
        "{:#?}\n{text}",
        checked.diagnostics
    );
    checked.diagnostics
}

#[track_caller]
fn messages(text: &str, code: &str) -> Vec<String> {
    warnings(text)
        .into_iter()
        .filter(|finding| finding.code.name == code)
        .map(|finding| finding.message)
        .collect()
}

/// A gate of counter rules `r0`, `r1`... on these conditions. A line that starts with a name is a Definition.
fn limits(declarations: &[&str], conditions: &[impl AsRef<str>]) -> String {
    with_case(
        declarations,
        conditions,
        &(0..conditions.len())
            .map(|n| format!("`r{n}` is a counter rule"))
            .collect::<Vec<_>>(),
    )
}

fn with_case(
    declarations: &[&str],
    conditions: &[impl AsRef<str>],
    case: &[impl AsRef<str>],
) -> String {
    let (definitions, fields): (Vec<_>, Vec<_>) =
        declarations.iter().partition(|line| line.starts_with('`'));
    let rule = |(n, condition): (usize, &str)| {
        format!(
            "`r{n}` when\n  - {}",
            condition
                .replace(" and ", "\n  - and ")
                .replace(" or ", "\n  - or ")
        )
    };
    let rules: Vec<_> = conditions
        .iter()
        .map(AsRef::as_ref)
        .enumerate()
        .map(rule)
        .collect();
    let rules: Vec<_> = rules.iter().map(String::as_str).collect();
    quest(
        &fields,
        &definitions,
        &rules,
        &case.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
    )
}
