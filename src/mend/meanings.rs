//! Fixes for lines that the parser reads, and that are refused for a name or a value in them.
//!
//! Most are the steps of an upgrade. A step that leaves the author a choice has no fix.

use regex::regex;

use super::{FaultyDocument, table};
use crate::diagnostic::{Diagnostic, SourceEdit};
use crate::syntax::outline::{Lexeme, OutlineLine, TokenKind};
use crate::syntax::tree::{Meaning, ValueKind};
use crate::syntax::{Locale, hints};
use crate::value::printed::date;
use crate::value::text;

impl FaultyDocument<'_> {
    /// The edits that mend `finding`, which is on `line`.
    pub(super) fn correct(
        &self,
        finding: &Diagnostic,
        line: &OutlineLine,
    ) -> Option<Vec<SourceEdit>> {
        let span = finding.span.range();
        let mut marked = line.lexemes.iter().enumerate();
        let (at, first) = marked.find(|(_, it)| span.contains(&it.range.start))?;
        let in_place = |text: String| vec![SourceEdit::new(first.range.clone(), text)];
        match finding.code.name {
            "unknown-name" => self
                .rule_as_test(line, at)
                .or_else(|| self.type_or_path(first).map(in_place)),
            "still-required" => self.made_optional(line, first),
            "name-as-pattern" => self.pattern_named(&first.text).map(in_place),
            "ambiguous-notation" if first.is_code() => without_slashes(&first.text).map(in_place),
            "escape-in-text" => self
                .placeholder_as_path(&first.text)
                .map(in_place)
                .or_else(|| escape_as_pattern(line, at)),
            "never-matches" | "wrong-type" => {
                let is_marked = |it: &&Lexeme| span.contains(&it.range.start);
                let texts = line.lexemes.iter().filter(is_marked);
                let edits = texts.filter_map(|text| {
                    let held = self.as_it_is_held(line, text)?;
                    Some(SourceEdit::new(text.range.clone(), format!("\"{held}\"")))
                });
                Some(edits.collect())
            }
            _ => None,
        }
    }

    /// `String` as `Text`, and `` `item.name` `` as a path.
    fn type_or_path(&self, name: &Lexeme) -> Option<String> {
        if name.is_bare() {
            let (_, ours) = table::TYPES.iter().find(|(theirs, _)| name.is(theirs))?;
            return Some((*ours).to_owned());
        }
        let (first, _) = name.text.split_once('.')?;
        self.known.holding(first)?;
        Some(self.path(name.text.split('.')))
    }

    fn path<'n>(&self, names: impl Iterator<Item = &'n str>) -> String {
        let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
        match self.outline.locale {
            Locale::English => names.join("."),
            Locale::Korean => names.join(" 의 "),
        }
    }

    /// `` `rule` equals true `` as `` `rule` holds ``.
    fn rule_as_test(&self, line: &OutlineLine, at: usize) -> Option<Vec<SourceEdit>> {
        let [name, equals, value] = line.lexemes.get(at..)? else {
            return None;
        };
        let is_test = self.known.is_rule(&name.text) && equals.is("equals") && value.is("true");
        is_test.then(|| {
            vec![SourceEdit::new(
                equals.range.start..value.range.end,
                "holds",
            )]
        })
    }

    /// Declares `field` with `may have`, and deletes the `line` which says that it is optional.
    fn made_optional(&self, line: &OutlineLine, field: &Lexeme) -> Option<Vec<SourceEdit>> {
        let lines = &self.outline.lines;
        let is_named = |line: &OutlineLine, name: &str| {
            let first = line.lexemes.iter().find(|it| it.is_code());
            first.is_some_and(|it| it.text == name)
        };
        let is_shape = |it: &&OutlineLine| !it.children.is_empty() && is_named(it, "submission");
        let mut fields = lines
            .iter()
            .find(is_shape)?
            .children
            .iter()
            .map(|it| &lines[*it]);
        let declaration = fields.find(|it| is_named(it, &field.text))?;
        let verb = declaration.lexemes.iter().find(|it| it.is("has|가진다"))?;
        let optional = match self.outline.locale {
            Locale::English => "may have",
            Locale::Korean => "가질 수 있다",
        };
        // A type on the line would be lost with it.
        if line.lexemes.iter().any(|it| it.is("as|타입")) {
            return None;
        }
        let above = self.text.get(..line.range.start)?.rsplit_once('\n')?.0;
        Some(vec![
            SourceEdit::new(verb.range.clone(), optional),
            SourceEdit::new(above.trim_end_matches('\r').len()..line.range.end, ""),
        ])
    }

    /// The text of the Definition `name`, as a pattern.
    fn pattern_named(&self, name: &str) -> Option<String> {
        let mut definitions = self.program.document.definitions.iter();
        let definition = definitions.find(|it| it.name.text == name)?;
        match &definition.meaning {
            Meaning::Value { value, .. } if let ValueKind::Text(pattern) = &value.kind => {
                (!pattern.contains('`')).then(|| format!("`{pattern}`"))
            }
            _ => None,
        }
    }

    /// A text that is all one placeholder, as the path that it names.
    fn placeholder_as_path(&self, text: &str) -> Option<String> {
        let placeholder = regex!(r"^\{\{ *(?:define\.([\w.]+)|(item\.[\w.]+)) *\}\}$");
        let (_, [path]) = placeholder.captures(text)?.extract();
        Some(self.path(path.split('.')))
    }

    /// A quoted text that can never match, as the value that it is compared with would hold it.
    fn as_it_is_held(&self, line: &OutlineLine, quoted: &Lexeme) -> Option<String> {
        let says = |words| line.lexemes.iter().any(|it| it.is(words));
        let written = &quoted.text;
        let held = if quoted.kind != TokenKind::Quoted {
            return None;
        } else if says("lower|소문자") {
            written.to_lowercase()
        } else if says("upper|대문자") {
            written.to_uppercase()
        } else if says("domain|도메인") && says("equals|equal|in|같으면|같지|하나") {
            // After `ends with`, the `@` would also keep out longer names.
            written.strip_prefix('@')?.to_owned()
        } else if let Some(date) = only_date(written) {
            date
        } else {
            let choices = self.known.choices.iter();
            only(choices.filter(|choice| text::same(choice, written, true)))?.clone()
        };
        (held != *written && !held.contains('"')).then_some(held)
    }
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

/// The date that all of `text` spells, unless it could spell two, as `03/04/2027` does.
fn only_date(text: &str) -> Option<String> {
    let mut dates: Vec<_> = date::readings(text).into_iter().flatten().collect();
    dates.dedup();
    only(dates.into_iter()).map(|date| date.to_string())
}

/// `/pattern/i` as `(?i)pattern`. The flag `g` changes nothing in a test.
fn without_slashes(written: &str) -> Option<String> {
    let (pattern, flags) = written.strip_prefix('/')?.rsplit_once('/')?;
    match flags.replace('g', "").as_str() {
        "" => Some(format!("`{pattern}`")),
        flags => Some(format!("`(?{flags}){pattern}`")),
    }
}

/// `contains "\n"` and `split at "\n"`, with a pattern for the character.
fn escape_as_pattern(line: &OutlineLine, at: usize) -> Option<Vec<SourceEdit>> {
    let [.., verb, quoted] = line.lexemes.get(..=at)? else {
        return None;
    };
    let escapes = &quoted.text;
    if !regex!(r"^(\\[nrt]|\\u[0-9a-fA-F]{4})+$").is_match(escapes) {
        return None;
    }
    let words = match verb.text.to_lowercase().as_str() {
        "contains" => hints::matches(Locale::English, escapes),
        "contain" => format!("match pattern `{escapes}`"),
        "at" => format!("at pattern `{escapes}`"),
        _ => return None,
    };
    Some(vec![SourceEdit::new(
        verb.range.start..quoted.range.end,
        words,
    )])
}
