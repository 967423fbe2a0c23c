//! The syntax layer on its own: Markdown to a tree and back.

mod bare_words;
mod format;
mod grammar;
mod korean;
mod large;
mod markdown;
mod properties;
mod statements;
mod trees;

use tangeul::syntax::tree::{Document, WithoutSpans};
use tangeul::syntax::{Locale, parse, print};

const SUBJECT: &str = "## tangl:Subject\n- this document is `d`\n\n";
const CASES: &str = "\n\n## tangl:Cases\n- in case of `c`\n";

/// An English document that has `items` in a section before Cases.
fn with(section: &str, items: &str) -> String {
    format!("{SUBJECT}## tangl:{section}\n{items}{CASES}")
}

fn rules(items: &str) -> String {
    with("Rules", items)
}

/// An English document that goes on with `rest` after the head of its case.
fn case(rest: &str) -> String {
    format!("{SUBJECT}{CASES}{rest}\n")
}

/// A Korean document that has `items` in a section before Cases, and `rest` after the head of its case.
fn korean(section: &str, items: &str, rest: &str) -> String {
    format!(
        "## tangl:주제\n- 이 문서는 `d` 이다\n\n## tangl:{section}\n{items}\n\n## tangl:사안\n- `c` 의 경우에\n{rest}\n"
    )
}

/// What a good document says, regardless of where.
#[track_caller]
fn tree(text: &str) -> Document {
    tree_with_spans(text).without_spans()
}

#[track_caller]
fn tree_with_spans(text: &str) -> Document {
    let parsed = parse(text, 0);
    assert_eq!(parsed.diagnostics, [], "{text}");
    parsed.document
}

/// The statements of a good document, in canonical English.
#[track_caller]
fn said(text: &str) -> String {
    print::statements(&tree(text), Locale::English)
}

/// Asserts that `text` has just one finding, and gives its message and help.
#[track_caller]
fn finds(text: &str, code: &str, underlined: &str) -> String {
    let found = parse(text, 0).diagnostics;
    let seen: Vec<_> = found
        .iter()
        .map(|f| {
            (
                f.code.name,
                &text[f.span.start as usize..f.span.end as usize],
            )
        })
        .collect();
    assert_eq!(seen, [(code, underlined)], "{text}\n{found:#?}");
    format!("{} {}", found[0].message, found[0].help)
}

/// Asserts that the one finding in `text` also says `advice`.
#[track_caller]
fn advises(text: &str, code: &str, underlined: &str, advice: &str) {
    let words = finds(text, code, underlined);
    assert!(words.contains(advice), "{words}");
}
