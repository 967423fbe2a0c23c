//! Which section a heading opens, or was meant to.

use crate::syntax::{Locale, Localized};
use crate::value::text::{comparable, nearest};

/// The `tangl:` sections in the order that they must keep, and then the `reins:` ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Subject,
    See,
    Definitions,
    Rules,
    Cases,
    Provides,
    Internal,
    Manual,
    Task,
    Examples,
}

/// Every section, in order.
pub const SECTIONS: [Section; 10] = [
    Section::Subject,
    Section::See,
    Section::Definitions,
    Section::Rules,
    Section::Cases,
    Section::Provides,
    Section::Internal,
    Section::Manual,
    Section::Task,
    Section::Examples,
];
const PREFIXES: [&str; 2] = ["tangl", "reins"];

impl Section {
    fn title(self, locale: Locale) -> &'static str {
        let (english, korean) = match self {
            Self::Subject => ("Subject", "주제"),
            Self::See => ("See", "참조"),
            Self::Definitions => ("Definitions", "정의"),
            Self::Rules => ("Rules", "규칙"),
            Self::Cases => ("Cases", "사안"),
            Self::Provides => ("Provides", "업무"),
            Self::Internal => ("Internal", "내부"),
            Self::Manual => ("Manual", "지침"),
            Self::Task => ("Task", "과제"),
            Self::Examples => ("Examples", "예시"),
        };
        Localized::new(english, korean).get(locale)
    }

    /// Whether it is a `tangl:` section.
    pub fn holds_statements(self) -> bool {
        self <= Self::Internal
    }

    /// The text of its heading, such as `tangl:Rules`.
    pub fn heading(self, locale: Locale) -> String {
        let prefix = if self.holds_statements() {
            "tangl"
        } else {
            "reins"
        };
        format!("{prefix}:{}", self.title(locale))
    }

    /// Every heading of this locale, for a message.
    pub fn list(locale: Locale) -> String {
        SECTIONS.map(|section| section.heading(locale)).join(", ")
    }
}

/// What a heading's text means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Commentary,
    Exact(Section, Locale),
    /// Meant as one of ours; this one, if that can be told.
    Misspelt(Option<(Section, Locale)>),
}

impl Heading {
    /// A misspelt heading would silently turn its rules into commentary, so near misses are told
    /// from the writer's own headings. `TANGEUL rules`, with no colon, is one of the latter.
    pub fn of(text: &str) -> Self {
        let text = comparable(text.trim(), true);
        let (prefix, separator, title) = split(&text);
        let has_colon = separator.contains([':', '：']);
        let prefix_is_ours = PREFIXES.contains(&prefix);
        if prefix_is_ours
            && let Some((section, locale)) = titles().find(|it| is_title(*it, title))
            && section.heading(locale).eq_ignore_ascii_case(&text)
        {
            return Self::Exact(section, locale);
        }
        let prefix_is_near = prefix != "tangeul" && nearest(prefix, PREFIXES).is_some();
        if !prefix_is_near && !has_colon {
            return Self::Commentary;
        }
        let first_word = title.split(' ').next().filter(|_| separator == ":");
        let guess = section_near(title).or_else(|| section_near(first_word?));
        match guess {
            Some(_) if prefix_is_near || separator == ":" || (has_colon && prefix == "tangeul") => {
                Self::Misspelt(guess)
            }
            None if (prefix_is_ours && has_colon) || (prefix_is_near && separator == ":") => {
                Self::Misspelt(None)
            }
            _ => Self::Commentary,
        }
    }
}

/// A heading's first word, the marks after it, and the rest.
fn split(text: &str) -> (&str, &str, &str) {
    let is_mark = |c: char| !c.is_alphanumeric();
    let text = if text.starts_with(':') {
        text
    } else {
        text.trim_start_matches(|c: char| !c.is_alphabetic())
    };
    let unmarked = || {
        PREFIXES
            .iter()
            .find(|prefix| text.starts_with(**prefix))
            .map(|prefix| prefix.len())
    };
    let (prefix, rest) = text.split_at(text.find(is_mark).or_else(unmarked).unwrap_or(text.len()));
    let (separator, title) = rest.split_at(rest.find(char::is_alphanumeric).unwrap_or(rest.len()));
    (prefix, separator, title.trim_end_matches(is_mark))
}

/// Every section, in each locale.
fn titles() -> impl Iterator<Item = (Section, Locale)> {
    SECTIONS
        .into_iter()
        .flat_map(|section| [(section, Locale::English), (section, Locale::Korean)])
}

fn is_title((section, locale): (Section, Locale), title: &str) -> bool {
    section.title(locale).eq_ignore_ascii_case(title)
}

/// The section whose title, in either locale, is `title` or nearly so.
fn section_near(title: &str) -> Option<(Section, Locale)> {
    let all = titles().map(|(section, locale)| section.title(locale));
    let found = nearest(title, all)?;
    titles().find(|candidate| is_title(*candidate, found))
}
