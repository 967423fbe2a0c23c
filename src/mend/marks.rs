//! Near misses in the marks around words: backticks, quotation marks, spaces and full stops.

use super::known::Holding;
use super::pattern::{Attempted, MAX_NAME_WORDS};
use crate::syntax::outline::{Lexeme, TokenKind};
use crate::value::moment::Moment;

const SIGNS: [char; 7] = ['>', '<', '=', '!', '≥', '≤', '≠'];
/// After these words a bare word may be meant as text, even if it spells a name.
const BEFORE_TEXT: &str = "is|not|equals|equal|to|as|=|==|!=|,|[";
/// After these it most likely is.
const BEFORE_SOUGHT_TEXT: &str = "contains|contain|includes|include|word|with";
/// Korean has its verb after the text.
const AFTER_TEXT: &str = "같으면|같지|포함하면|포함하지|단어|시작하면|끝나면|중";

const AFTER_AMOUNT: [&str; 7] = ["을", "를", "초과", "미만", "보다", "이상", "이하"];

impl Attempted<'_> {
    /// The line with double quotation marks around its first text that has single ones.
    pub fn with_double_quotes(&self) -> Option<String> {
        let opens = |it: &Lexeme| it.is_bare() && it.text.starts_with(['\'', '‘']);
        let closes = |it: &Lexeme| it.text.ends_with(['\'', '’']);
        let start = self.lexemes.iter().position(opens)?;
        let mut bare = self.lexemes[start..].iter().take_while(|it| it.is_bare());
        let end = start + bare.position(closes)? + 1;
        let inside = self.written(start..end).strip_prefix(['\'', '‘'])?;
        let inside = inside.strip_suffix(['\'', '’'])?;
        Some(self.with(start..end, &format!("\"{inside}\"")))
    }

    /// The line without the full stop or the colon that ends it.
    pub fn without_final_stop(&self) -> Option<String> {
        self.lexemes.last().filter(|last| last.is_bare())?;
        let line = self.text.strip_suffix(['.', ';', ':', ','])?;
        // Three dots say that more is to come.
        (!line.ends_with('.')).then(|| line.trim_end().to_owned())
    }

    /// The line with spaces around its first sign of comparison that lacks them, as in `>=5`.
    pub fn with_spaced_sign(&self) -> Option<String> {
        self.lexemes.iter().enumerate().find_map(|(at, lexeme)| {
            let (left, rest) = lexeme.text.split_at(lexeme.text.find(SIGNS)?);
            let right = rest.trim_start_matches(SIGNS);
            let sign = rest.strip_suffix(right)?;
            let spaced = format!("{left} {sign} {right}");
            (lexeme.is_bare() && sign != lexeme.text).then(|| self.with(at..at + 1, spaced.trim()))
        })
    }

    /// The line with a space before the first Korean word that is joined to an amount.
    pub fn with_spaced_ending(&self) -> Option<String> {
        self.lexemes.iter().enumerate().find_map(|(at, lexeme)| {
            let is_amount =
                lexeme.is_bare() && lexeme.text.starts_with(|c: char| c.is_ascii_digit());
            let mut endings = AFTER_AMOUNT.iter().filter_map(|it| lexeme.text.find(it));
            let (amount, ending) = lexeme.text.split_at(endings.next().filter(|_| is_amount)?);
            Some(self.with(at..at + 1, &format!("{amount} {ending}")))
        })
    }

    /// The line with backticks or quotation marks around some bare words, for each run of them that
    /// can be only a name or only a text.
    pub fn with_marked_words(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for start in 0..self.lexemes.len() {
            let bare = self.lexemes[start..].iter().take_while(|it| it.is_bare());
            for end in start + 1..=start + bare.take(MAX_NAME_WORDS).count() {
                let marked = self.marked(start, end);
                lines.extend(marked.map(|marked| self.with(start..end, &marked)));
            }
        }
        lines
    }

    fn marked(&self, start: usize, end: usize) -> Option<String> {
        let words = self.written(start..end);
        let is_choice = self.known.choices.contains(words);
        let is_moment = words.contains(['-', ':']) && Moment::parse(words).is_some();
        if self.known.has(words) || self.is_binder(words) {
            let may_be_text = self.may_be_text(start, end, self.known.holding(words));
            if is_choice && may_be_text {
                return Some(format!("\"{words}\"")).filter(|_| !self.is_value(words));
            }
            return (!may_be_text).then(|| format!("`{words}`"));
        }
        if is_choice || is_moment {
            return Some(format!("\"{words}\""));
        }
        if let Some(name) = words.strip_suffix(['이', '가', '을', '를', '의'])
            && self.known.has(name)
            && !self.may_be_text(start, end, self.known.holding(name))
        {
            return Some(format!("`{name}` {}", words.strip_prefix(name)?));
        }
        let (first, _) = words.split_once('.')?;
        let is_path = end == start + 1 && (self.is_value(first) || self.is_binder(first));
        is_path.then(|| format!("`{}`", words.replace('.', "`.`")))
    }

    fn is_value(&self, name: &str) -> bool {
        self.known.holding(name).is_some()
    }

    fn is_binder(&self, name: &str) -> bool {
        let mut pairs = self.lexemes.array_windows();
        pairs.any(|[before, it]| before.is("as") && it.is_code() && it.text == name)
    }

    /// Whether the words from `start` to `end` could be a text, though they name what holds this.
    fn may_be_text(&self, start: usize, end: usize, holding: Option<Holding>) -> bool {
        let mut before = self.lexemes[..start]
            .iter()
            .rev()
            .filter(|it| !it.is("the"));
        let (previous, earlier) = (before.next(), before.next());
        let follows = |words| previous.is_some_and(|it| it.is(words));
        let follows_two = |first, second| earlier.is_some_and(|it| it.is(first)) && follows(second);
        let mut after = self.lexemes[end..].iter();
        let next = after.find(|it| it.kind != TokenKind::Particle);

        let starts_test = follows("not") && !follows_two("is|does", "not");
        let is_operand = (follows(BEFORE_TEXT) && !starts_test)
            || follows_two("is|not", "in")
            || follows_two("any|all|one", "of")
            || next.is_some_and(|it| it.is(AFTER_TEXT));
        let is_never_text = holding.is_some_and(|it| it != Holding::Other);
        follows(BEFORE_SOUGHT_TEXT) || (is_operand && !is_never_text)
    }
}
