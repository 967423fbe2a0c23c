//! What holds of every tree, and of every text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tangeul::syntax::tree::WithoutSpans;
use tangeul::syntax::{Locale, format, keywords, parse, print};

use super::{korean, rules, trees};
use crate::support::{GATE, TURN, seeded};

const MARKS: [&str; 30] = [
    "\n", "\n\n", "\r", "\n  - ", "\n    ", "\n1. ", "\t", "\u{a0}", "\u{feff}", "`", "`a`", "```",
    "~~", "*", "\"", "“", "(", ")", "[", "]", ",", ".", "<!--", "<b>", "> ", "## ", "---", "&#10;",
    "\\", "é",
];

fn fragment() -> impl Strategy<Value = &'static str> {
    prop_oneof![
        select(MARKS.to_vec()),
        select(keywords(Locale::English)),
        select(keywords(Locale::Korean))
    ]
}

/// Findings point at whole characters, and what can be formatted stays as it is the second time.
fn is_handled(text: &str) -> Result<(), TestCaseError> {
    for finding in parse(text, 0).diagnostics {
        prop_assert!(
            text.get(finding.span.start as usize..finding.span.end as usize)
                .is_some(),
            "{finding:?}"
        );
    }
    if let Ok(formatted) = format(text, None) {
        prop_assert_eq!(format(&formatted, None), Ok(formatted));
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_printed_tree_reads_back_in_both_locales(document in trees::document()) {
        let locales = [Locale::English, Locale::Korean];
        let texts = locales.map(|locale| print::statements(&document, locale));
        for (text, locale) in texts.iter().zip(locales) {
            let parsed = parse(text, 0);
            prop_assert!(parsed.diagnostics.is_empty(), "{text}\n{:?}", parsed.diagnostics);
            prop_assert!(parsed.document.clone().without_spans() == document, "{text}\n{}", print::statements(&parsed.document, locale));
            prop_assert_eq!(format(&texts[0], Some(locale)), Ok(text.clone()));
        }
    }

    #[test]
    fn any_text_is_handled(noise in ".{0,80}", words in vec(fragment(), 0..25), spaced: bool) {
        let line = format!("- `r` {}", words.join(if spaced { " " } else { "" }));
        for text in [noise.clone(), rules(&format!("- {noise}")), rules(&line), korean("정의", &line, "")] {
            is_handled(&text)?;
        }
    }

    #[test]
    fn any_damage_to_a_document_is_handled(
        text in select([TURN, GATE].map(|text| [text.to_owned(), format(text, Some(Locale::Korean)).unwrap()]).concat()),
        edits in vec((any::<Index>(), 0..12_usize, fragment()), 1..4),
    ) {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, length, fragment) in edits {
            let at = at.index(chars.len());
            chars.splice(at..(at + length).min(chars.len()), fragment.chars());
        }
        is_handled(&String::from_iter(chars))?;
    }
}
