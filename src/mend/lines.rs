//! The fix for a line whose words are wrong, laid out for its place in the document.

use super::FaultyDocument;
use super::joined::{self, JoinedTests, connective_of, word_for};
use super::probe::{LineKind, Probe};
use super::rewording::{MAX_LINE_BYTES, reworded};
use crate::diagnostic::SourceEdit;
use crate::syntax::outline::OutlineLine;
use crate::syntax::tree::Connective;

impl FaultyDocument<'_> {
    /// The edit that gives `line` its one good wording.
    pub(super) fn reword(&self, line: &OutlineLine) -> Option<SourceEdit> {
        if line.is_broken || line.range.len() > MAX_LINE_BYTES || self.contradicts_its_list(line) {
            return None;
        }
        let first_child = line.children.first().map(|it| &self.outline.lines[*it]);
        let probe = Probe {
            kind: LineKind::of(self.outline, line)?,
            below: first_child.and_then(|child| LineKind::of(self.outline, child)),
            locale: self.outline.locale,
            is_strict: self.is_strict,
        };
        let is_entry = probe.kind == LineKind::Condition;
        let own = leading_connective(line).filter(|_| is_entry);
        let start = line.lexemes.get(usize::from(own.is_some()))?.range.start;
        let written = self.text.get(start..line.range.end)?;
        let text = Vec::from_iter(written.lines().map(str::trim)).join(" ");

        let mut mended = match reworded(&text, probe, self.known) {
            Some(mended) => mended,
            None if first_child.is_none() => {
                self.lay_out(line, joined::split(&text, probe, self.known)?)?
            }
            None => return None,
        };
        let lacking = self.lacking_connective(line).filter(|_| is_entry);
        if mended == text && lacking.is_none() {
            return None;
        }
        if let Some(connective) = own.or(lacking) {
            mended = format!("{} {mended}", word_for(connective, probe.locale));
        }
        Some(SourceEdit::new(line.range.clone(), mended))
    }

    /// Whether `line` says `any of the following` over a list that has an `and`.
    fn contradicts_its_list(&self, line: &OutlineLine) -> bool {
        let says_any = line.lexemes.iter().any(|it| it.is("any"));
        let says_following = line
            .lexemes
            .iter()
            .any(|it| it.text.starts_with("following"));
        says_any && says_following && self.joins_with(line, Connective::And)
    }

    /// Whether an entry of the list under `parent` begins with `connective`.
    fn joins_with(&self, parent: &OutlineLine, connective: Connective) -> bool {
        let mut entries = parent.children.iter().map(|it| &self.outline.lines[*it]);
        entries.any(|entry| leading_connective(entry) == Some(connective))
    }

    /// The word that a later entry lacks, if the `both` or `either` above it says which.
    fn lacking_connective(&self, line: &OutlineLine) -> Option<Connective> {
        let parent = &self.outline.lines[line.parent?];
        let is_first = self.outline.lines[*parent.children.first()?].range == line.range;
        let last_word = parent.lexemes.last()?;
        if is_first || leading_connective(line).is_some() {
            None
        } else if last_word.is("both") {
            Some(Connective::And)
        } else {
            let is_or = last_word.is("either") && !self.joins_with(parent, Connective::And);
            is_or.then_some(Connective::Or)
        }
    }

    /// The tests as list items: under their rule, or in the place of the entry that joined them.
    fn lay_out(&self, line: &OutlineLine, joined: JoinedTests) -> Option<String> {
        let other = match joined.connective {
            Connective::And => Connective::Or,
            Connective::Or => Connective::And,
        };
        if let Some(parent) = line.parent.map(|it| &self.outline.lines[it]) {
            let mut entries = parent.children.iter().skip(1);
            let lacks_word = |it: &usize| leading_connective(&self.outline.lines[*it]).is_none();
            if self.joins_with(parent, other) || entries.any(lacks_word) {
                return None;
            }
        }

        let before = self.text.get(..line.range.start)?;
        let lead = before.rsplit('\n').next()?;
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let word = word_for(joined.connective, self.outline.locale);
        let Some(head) = joined.head else {
            return Some(joined.tests.join(&format!("{line_end}{lead}{word} ")));
        };
        let indent = lead.replace(|c: char| c != '\t', " ");
        let tests = joined.tests.join(&format!("{line_end}{indent}- {word} "));
        Some(format!("{head}{line_end}{indent}- {tests}"))
    }
}

fn leading_connective(line: &OutlineLine) -> Option<Connective> {
    connective_of(line.lexemes.first()?)
}
