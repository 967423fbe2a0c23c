//! A text divided into words, sentences or paragraphs.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;
use unicode_segmentation::UnicodeSegmentation;

use crate::value::text;

/// A sentence does not end at the point after one of these.
const ABBREVIATIONS: &str = "\
    Dr Mr Mrs Ms Mx Prof Rev Hon St Mt Gen Col Capt Lt Sgt Sen Rep Gov Pres Messrs Mme Mlle \
    Sr Sra Srta Dra Hr Fr Dott Sig vs v e.g i.e E.g I.e cf viz approx incl z.B bzw ggf vgl";
/// Nor after one of these, in any letter case, if a number follows.
const BEFORE_A_NUMBER: &str = "\
    no nos nr fig figs eq art sec ch vol p pp para ref tel ca abs rs \
    jan feb mar apr jun jul aug sep sept oct nov dec";

/// After a capital and a point, these begin a sentence, and are no surname.
const SENTENCE_OPENERS: &str = "\
    The This That These Those There It He She We They You In On At But And Then So If When However";

/// Unicode's words. Thai and its neighbours, which it would split into letters, are divided by a
/// dictionary.
pub(super) fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(needs_dictionary) {
        let (before, from) = rest.split_at(start);
        let run_length = from.find(|c| !needs_dictionary(c)).unwrap_or(from.len());
        let (run, after) = from.split_at(run_length);
        words.extend(before.unicode_words());
        let segmenter = WordSegmenter::new_dictionary(WordBreakInvariantOptions::default());
        let breaks: Vec<_> = segmenter.segment_str(run).collect();
        let pieces = breaks
            .array_windows()
            .map(|[start, end]| &run[*start..*end]);
        words.extend(pieces.filter(|piece| piece.contains(char::is_alphanumeric)));
        rest = after;
    }
    words.extend(rest.unicode_words());
    words
}

/// Thai, Lao, Burmese and Khmer.
fn needs_dictionary(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Unicode's sentences, but for those that it ends at an abbreviation or where a line is wrapped.
pub(super) fn sentences(text: &str) -> Vec<&str> {
    let unwrapped = unwrapped(text);
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, piece) in unwrapped.split_sentence_bound_indices() {
        let end = at + piece.len();
        let rest = &unwrapped[end..];
        let is_list_number = at == start && is_list_marker(piece.trim());
        let is_last_on_line = rest.is_empty() || piece.ends_with('\n');
        if is_last_on_line || !(is_list_number || ends_in_abbreviation(piece, rest)) {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}

/// The runs of lines that blank lines part, each without the space around it.
pub(super) fn paragraphs(text: &str) -> Vec<&str> {
    let blank_line = regex::regex!(r"(?:\r?\n[^\S\n]*\n|\r[^\S\r\n]*\r|\x{2029})");
    let runs = blank_line.split(text).map(str::trim);
    runs.filter(|run| !text::is_blank(run)).collect()
}

/// The text with spaces for the line breaks inside its paragraphs, so that every offset stays the
/// same.
fn unwrapped(text: &str) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let next = lines.peek();
        if next.is_some_and(|next| is_wrapped(line.trim(), next.trim())) {
            unwrapped.push_str(&line.replace(['\r', '\n'], " "));
        } else {
            unwrapped.push_str(line);
        }
    }
    unwrapped
}

/// Whether the sentence may go on in the `next` line. Blank lines, headings, rows of a table and
/// items of a list all stand apart.
fn is_wrapped(line: &str, next: &str) -> bool {
    let stands_apart = |line: &str| line.is_empty() || line.starts_with(['#', '|']);
    !stands_apart(line)
        && !stands_apart(next)
        && !next.split_whitespace().next().is_some_and(is_list_marker)
}

fn is_list_marker(word: &str) -> bool {
    let is_number = |digits: &str| digits.len() <= 2 && digits.parse::<u8>().is_ok();
    matches!(word, "-" | "*" | "+" | "•") || word.strip_suffix(['.', ')']).is_some_and(is_number)
}

fn ends_in_abbreviation(piece: &str, rest: &str) -> bool {
    let Some(stem) = piece.trim_end().strip_suffix('.') else {
        return false;
    };
    let word = stem
        .rsplit(|c: char| !c.is_alphanumeric() && c != '.')
        .next()
        .unwrap_or_default();
    let is_letter = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_uppercase);
    let is_initial = word != "I" && word.split('.').all(is_letter) && !starts_with_opener(rest);
    let precedes_number = rest.starts_with(char::is_numeric)
        && BEFORE_A_NUMBER
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(word));
    is_initial || precedes_number || ABBREVIATIONS.split(' ').any(|known| known == word)
}

fn starts_with_opener(text: &str) -> bool {
    let word = text
        .split(|c: char| !c.is_alphabetic())
        .next()
        .unwrap_or_default();
    SENTENCE_OPENERS.split(' ').any(|opener| opener == word)
}
