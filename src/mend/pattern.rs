//! Matches the rows of the table against the tokens of a line.

use std::ops::Range;

use super::known::{Holding, KnownNames};
use super::numbers::{amount_end, is_numeral};
use super::table::NearMiss;
use crate::syntax::outline::{Lexeme, TokenKind, fitting_particle};

/// The most words of a name that lacks its backticks.
pub const MAX_NAME_WORDS: usize = 8;

/// One wording of a line, on its way to being mended.
pub struct Attempted<'a> {
    pub text: &'a str,
    pub lexemes: &'a [Lexeme],
    pub known: &'a KnownNames,
}

/// What a slot of a pattern matches.
#[derive(Clone, Copy)]
enum Slot {
    /// One name in backticks.
    Name,
    /// A name and any fields below it, unless it is only that of a rule.
    Path,
    /// A path that ends in a name which is known to hold this.
    PathTo(Holding),
    Rule,
    /// A number as people write it, or a path to one.
    Amount,
    /// A literal, an amount or a path.
    Value,
    /// A limit and its number, such as `more than 5`.
    Bound,
    /// Bare words or a quoted text, which could be a name.
    Words,
    /// Literals with this connective among them. They are given back between commas.
    Listed(&'static str),
}

impl Slot {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "{name}" => Self::Name,
            "{path}" => Self::Path,
            "{flag}" => Self::PathTo(Holding::Boolean),
            "{date}" => Self::PathTo(Holding::Date),
            "{list}" => Self::PathTo(Holding::List),
            "{rule}" => Self::Rule,
            "{amount}" => Self::Amount,
            "{value}" => Self::Value,
            "{bound}" => Self::Bound,
            "{words}" => Self::Words,
            "{alternatives}" => Self::Listed("or"),
            "{conjuncts}" => Self::Listed("and"),
            _ => return None,
        })
    }
}

/// A place where a row matches.
pub struct RowMatch {
    /// The indexes of the tokens.
    pub tokens: Range<usize>,
    /// The whole line, with the row's replacement there.
    pub line: String,
}

impl Attempted<'_> {
    /// Every match of a row.
    pub fn matches(&self, (pattern, replacement): NearMiss) -> Vec<RowMatch> {
        let mut found = Vec::new();
        let mut slots = Vec::new();
        for start in 0..self.lexemes.len() {
            if let Some(end) = self.match_from(pattern, start, &mut slots)
                && end > start
            {
                found.push(RowMatch {
                    tokens: start..end,
                    line: self.with(start..end, &filled(replacement, &slots)),
                });
            }
            slots.clear();
        }
        found
    }

    /// Where `pattern` ends if it matches from the token `at`. What its slots match joins `slots`.
    fn match_from(
        &self,
        pattern: &'static str,
        at: usize,
        slots: &mut Vec<String>,
    ) -> Option<usize> {
        if pattern.is_empty() {
            return Some(at);
        }
        let (piece, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
        let slot = Slot::named(piece);
        let inside = piece.trim_matches(['[', ']', '(', ')']);
        let mut ends = match (piece, slot) {
            (_, Some(slot)) => self.slot_ends(slot, at),
            ("@line", _) => Vec::from_iter((at == 0).then_some(at)),
            ("@test", _) => Vec::from_iter(self.starts_test(at).then_some(at)),
            ("@end", _) => Vec::from_iter(self.ends_test(at).then_some(at)),
            _ => Vec::from_iter(self.word_end(inside, at)),
        };
        if piece.starts_with('[') {
            ends.push(at);
        }
        let slots_before = slots.len();
        for end in ends {
            if slot.is_some() || piece.starts_with('(') {
                slots.push(self.slot_text(slot, at..end));
            }
            if let Some(end) = self.match_from(rest, end, slots) {
                return Some(end);
            }
            slots.truncate(slots_before);
        }
        None
    }

    /// Where one of `words` ends, if it is at the token `at`.
    fn word_end(&self, words: &str, at: usize) -> Option<usize> {
        if words.is_ascii() {
            return self.is_at(at, words).then_some(at + 1);
        }
        // A Korean word may be spaced as one likes, and its ending is a token of its own.
        let end_of = |word: &str| {
            let mut rest = word;
            let mut end = at;
            while !rest.is_empty() {
                let next = self.lexemes.get(end).filter(|it| it.is_bare())?;
                rest = rest.strip_prefix(&next.text.to_lowercase())?;
                end += 1;
            }
            Some(end)
        };
        words.split('|').filter_map(end_of).max()
    }

    /// Whether the token `at` is one of `words`, which have `|` between them.
    pub fn is_at(&self, at: usize, words: &str) -> bool {
        self.lexemes.get(at).is_some_and(|it| it.is(words))
    }

    fn starts_test(&self, at: usize) -> bool {
        let follows = |back: usize, words| at >= back && self.is_at(at - back, words);
        let follows_not = follows(1, "not") && !follows(2, "is|does");
        at == 0 || follows(1, "when|satisfies|satisfy|where") || follows_not
    }

    fn ends_test(&self, at: usize) -> bool {
        at == self.lexemes.len() || self.is_at(at, "and|or|ignoring|if|)")
    }

    /// Where the path ends that starts at the token `at`.
    pub fn path_end(&self, at: usize) -> Option<usize> {
        let is_name = |at: usize| self.lexemes.get(at).is_some_and(Lexeme::is_code);
        let is_field = at >= 2 && self.is_at(at - 1, ".|의") && is_name(at - 2);
        if !is_name(at) || is_field {
            return None;
        }
        let mut end = at + 1;
        while self.is_at(end, ".|의") && is_name(end + 1) {
            end += 2;
        }
        Some(end)
    }

    /// The tokens before which `slot` could end, if it starts at the token `at`.
    fn slot_ends(&self, slot: Slot, at: usize) -> Vec<usize> {
        let Some(first) = self.lexemes.get(at) else {
            return Vec::new();
        };
        let path_to = |holding| {
            let end = self.path_end(at);
            end.filter(|end| self.known.holds(&self.lexemes[end - 1], holding))
        };
        let is_rule = first.is_code() && self.known.is_rule(&first.text);
        let is_only_rule = is_rule && self.known.holding(&first.text).is_none();
        let path = || self.path_end(at).filter(|_| !is_only_rule);
        let end = match slot {
            Slot::Name => first.is_code().then_some(at + 1),
            Slot::Path => path(),
            Slot::PathTo(holding) => path_to(holding),
            Slot::Rule => is_rule.then_some(at + 1),
            Slot::Amount => amount_end(self.lexemes, at).or_else(|| path_to(Holding::Number)),
            Slot::Value if first.kind == TokenKind::Quoted => Some(at + 1),
            Slot::Value if first.is("true|false|today") => Some(at + 1),
            Slot::Value => amount_end(self.lexemes, at).or_else(path),
            Slot::Bound if first.is("more|fewer|less|at|over|under|exactly|between|no") => {
                return (at + 2..self.lexemes.len()).collect();
            }
            Slot::Bound => None,
            Slot::Words if first.kind == TokenKind::Quoted => Some(at + 1),
            // `an amount` may name `amount`.
            Slot::Words if first.is("a|an|the") => None,
            Slot::Words => {
                let is_word =
                    |it: &&Lexeme| it.is_bare() && it.text.contains(char::is_alphanumeric);
                let words = self.lexemes[at..].iter().take_while(is_word);
                return (at + 1..=at + words.take(MAX_NAME_WORDS).count()).collect();
            }
            Slot::Listed(connective) => self.listed_end(connective, at),
        };
        Vec::from_iter(end)
    }

    /// The end of `"a", "b" or "c"`.
    fn listed_end(&self, connective: &str, at: usize) -> Option<usize> {
        let is_entry = |at: usize| {
            self.lexemes.get(at).is_some_and(|it| {
                it.kind == TokenKind::Quoted || (it.spaced && is_numeral(&it.text) && it.is_bare())
            })
        };
        let mut end = is_entry(at).then_some(at + 1)?;
        let mut last_joined = None;
        loop {
            let after_comma = end + usize::from(self.is_at(end, ","));
            let is_joined = self.is_at(after_comma, connective);
            let next = after_comma + usize::from(is_joined);
            if next == end || !is_entry(next) {
                return last_joined;
            }
            end = next + 1;
            if is_joined {
                last_joined = Some(end);
            }
        }
    }

    fn slot_text(&self, slot: Option<Slot>, tokens: Range<usize>) -> String {
        let first = &self.lexemes[tokens.start];
        match slot {
            Some(Slot::Words) if first.kind == TokenKind::Quoted => first.text.clone(),
            Some(Slot::Listed(_)) => {
                let entries = tokens.filter(|&at| !self.is_at(at, ",|and|or"));
                let entries: Vec<_> = entries.map(|at| self.written(at..at + 1)).collect();
                entries.join(", ")
            }
            _ => self.written(tokens).to_owned(),
        }
    }

    fn bytes_of(&self, tokens: Range<usize>) -> Range<usize> {
        self.lexemes[tokens.start].range.start..self.lexemes[tokens.end - 1].range.end
    }

    /// These tokens as they are written. There must be at least one.
    pub fn written(&self, tokens: Range<usize>) -> &str {
        self.text.get(self.bytes_of(tokens)).unwrap_or_default()
    }

    /// The line with `replacement` in the place of these tokens.
    pub fn with(&self, tokens: Range<usize>, replacement: &str) -> String {
        let bytes = self.bytes_of(tokens);
        // A backslash here only kept Markdown from reading the sign that is replaced.
        let before = self.text.get(..bytes.start).unwrap_or_default();
        let before = before.trim_end_matches('\\');
        let after = self.text.get(bytes.end..).unwrap_or_default();
        let is_tight_before = before.is_empty() || before.ends_with([' ', '(', '[', ',']);
        let is_tight_after = after.is_empty() || after.starts_with([' ', ')', ']', ',', '.']);
        let gap = |is_tight| if is_tight { "" } else { " " };
        let (gap_before, gap_after) = (gap(is_tight_before), gap(is_tight_after));
        let line = format!("{before}{gap_before}{replacement}{gap_after}{after}");
        line.trim().to_owned()
    }
}

/// A row's replacement, with its slots and its particles filled in.
fn filled(replacement: &'static str, slots: &[String]) -> String {
    let mut words: Vec<String> = Vec::new();
    for piece in replacement.split(' ') {
        let slot = piece.split_once('{').and_then(|(before, rest)| {
            let (number, after) = rest.split_once('}')?;
            let slot = slots.get(number.parse::<usize>().ok()?)?;
            Some(format!("{before}{slot}{after}"))
        });
        let word = match (piece.strip_prefix('~'), words.last()) {
            (Some(particle), Some(before)) => fitting_particle(particle, before).to_owned(),
            _ => slot.unwrap_or_else(|| piece.to_owned()),
        };
        words.push(word);
    }
    words.join(" ")
}
