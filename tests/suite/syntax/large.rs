//! A large document is cut into stretches for several threads, and must read as if it were not.

use tangeul::syntax::{Locale, format, parse};

use super::{rules, tree};

const RULES: usize = 700;

/// A list that is long enough to be cut, with `extra` before the rule numbered `at`.
fn long_list(at: usize, extra: &str) -> String {
    let mut items = String::new();
    for n in 0..RULES {
        if n == at {
            items += extra;
        }
        items += &format!("- `rule {n}` when\n  - `the amount of line {n}` is at most {n}\n");
    }
    items
}

/// A document that defines a link is never cut.
#[track_caller]
fn reads_as_if_uncut(text: &str) {
    let cut = parse(text, 0);
    let uncut = parse(&format!("{text}\n[unused]: /link\n"), 0);
    assert_eq!(cut.diagnostics, uncut.diagnostics);
    assert!(cut.document == uncut.document);
}

#[test]
fn every_statement_is_kept_in_its_order() {
    let text = rules(&long_list(0, ""));
    let names: Vec<_> = tree(&text)
        .rules
        .into_iter()
        .map(|it| it.name.text)
        .collect();
    let written: Vec<_> = (0..RULES).map(|n| format!("rule {n}")).collect();
    assert_eq!(names, written);

    let korean = format(&text, Some(Locale::Korean)).unwrap();
    assert!(tree(&korean) == tree(&text));
}

#[test]
fn whatever_stands_in_a_long_list_is_read_alike() {
    let extras = [
        "- `bad` whn `a` equals 1\n",
        "- ~~`struck` when `a` equals 1~~\n",
        "- `word` when `a` equals today\n",
        "### A note\n",
        "## Notes\n",
        "\n ## tangl:Cases\n",
        "- `wrapped` when `a`\nequals 1\n",
        "1. `numbered` when `a` equals 1\n",
        " * `starred` when `a` equals 1\n",
        "  ```\n",
        "- - -\n",
    ];
    for extra in extras {
        reads_as_if_uncut(&rules(&long_list(RULES / 2, extra)));
    }
}

#[test]
fn a_long_list_in_a_comment_or_a_fence_says_nothing() {
    for (open, close) in [("<!--", "-->"), ("```", "```")] {
        let text = rules(&format!("{open}\n{}{close}\n", long_list(0, "")));
        assert_eq!(tree(&text).rules, []);
    }
}

#[test]
fn a_link_is_one_however_far_its_definition_is() {
    let items = long_list(RULES / 2, "- `linked` when `a` is in [gold]\n");
    let text = rules(&items) + "\n[gold]: /link\n";
    assert_eq!(
        parse(&text, 0).diagnostics[0].code.name,
        "markup-in-statement"
    );
}

#[test]
fn a_blank_line_makes_paragraphs_of_items_however_far_they_are() {
    let after_nested_list = "- `a` when\n  - ~~gone~~\n    ***\n  `b` equals 1\n";
    for extra in ["- • `a` when `b` equals 1\n", after_nested_list] {
        let items = long_list(RULES / 2, extra) + "\n- `last` when `a` equals 1\n";
        reads_as_if_uncut(&rules(&items));
    }
}
