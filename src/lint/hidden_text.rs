//! Text that a reader cannot see, or cannot tell from other text.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;
use unicode_script::{Script, UnicodeScript};
use unicode_security::skeleton;

use super::{AnyDocument, Find, Lint, warning};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::is_syllable;
use crate::value::text;

pub static LINT: Lint = Lint {
    code: warning(
        "hidden-text",
        "A statement, a prompt or a list holds a character that is invisible or changes the \
         direction of the text, several spaces that show as one, a word with a look-alike letter \
         of another alphabet, or two names that look the same. What runs is then not what a reader \
         sees.",
    ),
    bad: "\
## tangl:Rules
- `blocked` when `host` equals \"spam&#8203;.example\"

## tangl:Cases
- in case of `refuse`
  - `blocked` is a general rule
",
    mend: ("&#8203;", ""),
    find: Find::Anywhere(find),
};

const KEYCAP: &str = "\u{fe0f}\u{20e3}";
/// More in one file would say nothing new.
const MAX_IN_A_FILE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum TextKind {
    Name,
    Statement,
    Prose,
}

fn find(document: &AnyDocument) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (file, source) in (0..).zip(&document.program().sources) {
        if is_plain(&source.text) {
            continue;
        }
        let mut scanner = FileScanner {
            file,
            source: &source.text,
            names: FxHashMap::default(),
            findings: Vec::new(),
        };
        if file == 0 || source.name.ends_with(".md") {
            scanner.scan_markdown();
        } else {
            scanner.scan_text(&source.text, 0..source.text.len(), TextKind::Prose);
        }
        findings.extend(scanner.findings.into_iter().take(MAX_IN_A_FILE));
    }
    findings
}

/// Nothing but visible ASCII and Hangul syllables, with single spaces, and no `&` to spell anything
/// else.
fn is_plain(source: &str) -> bool {
    let is_odd = |byte| matches!(byte, 0..=8 | 11 | 12 | 14..=31 | b'&' | 127);
    let is_wide_gap = |&[a, b, c]: &[u8; 3]| (a > b' ') & (b == b' ') & (c == b' ');
    // Without an early exit these loops are vectorised.
    let has_odd_byte = source.bytes().fold(false, |any, byte| any | is_odd(byte));
    let windows = source.as_bytes().array_windows();
    !has_odd_byte
        && !windows.fold(false, |any, bytes| any | is_wide_gap(bytes))
        && (source.is_ascii() || source.chars().all(has_no_look_alike))
}

/// Unicode's table of look-alikes would take Hangul apart, and confuse "rn" with "m".
fn has_no_look_alike(c: char) -> bool {
    c.is_ascii() || is_syllable(c)
}

struct FileScanner<'s> {
    file: u32,
    source: &'s str,
    /// The first name of each appearance.
    names: FxHashMap<String, (String, Span)>,
    findings: Vec<Diagnostic>,
}

impl FileScanner<'_> {
    /// Reads the statements and the prompts as they render, and passes over the commentary.
    fn scan_markdown(&mut self) {
        let markdown = self.source.trim_start_matches('\u{feff}');
        let lead = self.source.len() - markdown.len();
        let mut heading = String::new();
        let mut in_heading = false;
        let mut item_depth = 0;
        let mut in_fence = false;
        for (event, range) in
            Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
        {
            let range = range.start + lead..range.end + lead;
            let in_statement = item_depth > 0 && heading.starts_with("tangl:");
            match event {
                Event::Start(Tag::Heading {
                    level: HeadingLevel::H1 | HeadingLevel::H2,
                    ..
                }) => {
                    heading.clear();
                    in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::Item) => item_depth += 1,
                Event::End(TagEnd::Item) => item_depth -= 1,
                Event::Start(Tag::CodeBlock(_)) => in_fence = true,
                Event::End(TagEnd::CodeBlock) => in_fence = false,
                Event::Text(words) if in_heading => heading.push_str(&words.to_lowercase()),
                Event::Text(words) if in_statement => {
                    self.scan_text(&words, range, TextKind::Statement)
                }
                Event::Text(words) if in_fence && heading.starts_with("reins:") => {
                    self.scan_text(&words, range, TextKind::Prose);
                }
                Event::Code(name) if in_statement => self.scan_text(&name, range, TextKind::Name),
                _ => {}
            }
        }
    }

    /// `words` is the text as it renders, and `range` is where it is written.
    fn scan_text(&mut self, words: &str, range: Range<usize>, kind: TextKind) {
        let earlier = self.findings.len();
        let is_ordinary = |c: char| c.is_ascii_graphic() || c == ' ' || is_syllable(c);
        if !words.chars().all(is_ordinary)
            || words.as_bytes().array_windows().any(|two| two == b"  ")
        {
            self.scan_characters(words, range.clone(), kind);
        }
        if kind == TextKind::Name && self.findings.len() == earlier {
            self.note_name(&text::nfc(words), Span::new(self.file, range));
        }
    }

    fn scan_characters(&mut self, words: &str, range: Range<usize>, kind: TextKind) {
        let whole = Span::new(self.file, range.clone());
        // A character that is written as an entity is not found, and then all is underlined.
        let start = self
            .source
            .get(range)
            .and_then(|written| written.find(words));
        let part = |at: usize, length: usize| match start {
            Some(start) => {
                let start = whole.start + (start + at) as u32;
                Span {
                    start,
                    end: start + length as u32,
                    ..whole
                }
            }
            None => whole,
        };
        for (at, c) in hidden(words, kind).take(MAX_IN_A_FILE) {
            let message = match c {
                ' ' => {
                    "this text has several spaces in a row, which a page shows as one".to_owned()
                }
                _ => format!("there is a hidden character here, U+{:04X}", u32::from(c)),
            };
            self.findings.push(LINT.code.at(
                part(at, c.len_utf8()),
                message,
                "Delete it, or type these words again.",
            ));
        }
        for (at, word, letter) in disguised(words).take(MAX_IN_A_FILE) {
            let alphabet = letter.script().full_name();
            let number = u32::from(letter);
            let message = format!(
                "`{word}` has a {alphabet} letter, U+{number:04X}, that looks like a Latin one"
            );
            self.findings.push(LINT.code.at(
                part(at, word.len()),
                message,
                "Type the word again in one alphabet.",
            ));
        }
    }

    /// Warns if an earlier name looks the same and is not.
    fn note_name(&mut self, name: &str, span: Span) {
        let (first, first_span) = self
            .names
            .entry(appearance(name))
            .or_insert_with(|| (name.to_owned(), span));
        if first != name {
            let message = format!("`{name}` looks like `{first}`, but is another name");
            let finding = LINT.code.at(
                span,
                message,
                "Spell them alike if they are one thing, or else rename one.",
            );
            self.findings.push(finding.and(*first_span, "the other"));
            *first = name.to_owned();
            *first_span = span;
        }
    }
}

/// The name with each look-alike as the letter that it resembles.
fn appearance(name: &str) -> String {
    let mut seen = String::with_capacity(name.len());
    for c in name.chars() {
        match has_no_look_alike(c) || c.script() == Script::Hangul {
            true => seen.push(c),
            false => seen.extend(skeleton(c.encode_utf8(&mut [0; 4]))),
        }
    }
    seen
}

/// The invisible characters, but for those that emoji and joining scripts are spelt with.
fn hidden(words: &str, kind: TextKind) -> impl Iterator<Item = (usize, char)> {
    let mut before = ' ';
    let mut in_quotes = false;
    words.char_indices().filter(move |&(at, c)| {
        let joins =
            || !before.is_ascii() && !matches!(before.script(), Script::Latin | Script::Hangul);
        let is_before = |start| words.get(at..).is_some_and(|rest| rest.starts_with(start));
        let is_hidden = match c {
            '\r' => false,
            // A page shows a run of spaces as one.
            ' ' => in_quotes && kind == TextKind::Statement && before == ' ' && !is_before("  "),
            // A byte order mark may open a list's file.
            '\u{feff}' => at > 0 || kind != TextKind::Prose,
            // Joiners and variation selectors.
            '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {
                !joins() && !is_before(KEYCAP)
            }
            // Tags, which spell the flag of a region.
            '\u{e0000}'..='\u{e007f}' => {
                before != '🏴' && !('\u{e0000}'..='\u{e007e}').contains(&before)
            }
            // The soft hyphen, and marks of no width or of direction.
            '\u{ad}'
            | '\u{34f}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2060}'..='\u{206f}' => true,
            // Hangul fillers, and separators of lines and paragraphs.
            '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{2028}' | '\u{2029}' => true,
            // Spaces that pass for the ordinary one.
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' => {
                kind == TextKind::Name || (kind == TextKind::Statement && in_quotes)
            }
            _ => text::is_control(c),
        };
        in_quotes ^= matches!(c, '"' | '“' | '”');
        before = c;
        is_hidden
    })
}

/// Latin words with a Cyrillic or Greek letter that passes for a Latin one.
fn disguised(words: &str) -> impl Iterator<Item = (usize, &str, char)> {
    let passes_for_latin = |c: &char| {
        // The other small Greek letters are at home in words such as TNFα.
        let is_foreign = c.script() == Script::Cyrillic
            || (c.script() == Script::Greek && (c.is_uppercase() || *c == 'ο'));
        is_foreign && skeleton(c.encode_utf8(&mut [0; 4])).all(|like| like.is_ascii())
    };
    let mut end = 0;
    words
        .split_inclusive(|c: char| !c.is_alphabetic())
        .filter_map(move |piece| {
            let at = end;
            let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
            end += piece.len();
            let is_mixed = !word.is_ascii() && word.contains(|c: char| c.is_ascii());
            let letter = word.chars().filter(|_| is_mixed).find(passes_for_latin)?;
            Some((at, word, letter))
        })
}
