//! Cutting a long text into pieces, at the best place that each has room for.

use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

/// How many characters past a piece's limit are looked at, to see what begins there.
const LOOKAHEAD: usize = 32;

/// A kind of place to cut at, which is where the pattern's first group ends.
struct Boundary {
    pattern: Regex,
    /// Whether it is passed over when it would leave less than a quarter of a piece.
    needs_a_quarter: bool,
}

/// Best first.
static BOUNDARIES: LazyLock<Vec<Boundary>> = LazyLock::new(|| {
    let heading = r"(\n)#{1,6}[ \t]";
    let paragraph = r"(\n[ \t]*\n\s*)";
    let end_of_sentence = r#"[.!?…।؟]["'”’)\]]*\s+|[。！？]+[」』”）]*\s*"#;
    let sentence = format!(r"({end_of_sentence})[^\p{{Ll}}\s]");
    let any_stop = format!(r"({end_of_sentence}|\n[ \t]*\n\s*)");
    let boundaries = [
        (heading, true),
        (paragraph, true),
        (&sentence, true),
        (&any_stop, false),
        (r"(\n)", false),
        (r"(\s+)", false),
    ];
    let compile = |(pattern, needs_a_quarter)| {
        Some(Boundary {
            pattern: Regex::new(pattern).ok()?,
            needs_a_quarter,
        })
    };
    boundaries.into_iter().filter_map(compile).collect()
});

/// `text` in pieces of at most `limit` characters. Joined, they are the text again, but for any
/// piece that would have been only white space.
pub fn chunks(mut text: &str, limit: usize) -> impl Iterator<Item = &str> {
    let pieces = std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(first_cut(text, limit));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    });
    pieces.filter(|piece| !piece.trim().is_empty())
}

/// The length in bytes of the first piece.
fn first_cut(text: &str, limit: usize) -> usize {
    let room = after_characters(text, limit);
    if room == text.len() {
        return room;
    }
    let window = &text[..after_characters(text, limit + LOOKAHEAD)];
    // A piece may end where only white space overflows, which then begins the next.
    let latest = window.len() - window[room..].trim_start().len();
    let best = BOUNDARIES.iter().find_map(|boundary| {
        // A short piece is made only to keep whole what follows it.
        let is_worth_it = |cut: usize| {
            cut >= room / 4 || (!boundary.needs_a_quarter && first_word_fits(&text[cut..], limit))
        };
        let cuts = boundary.pattern.captures_iter(window);
        cuts.filter_map(|found| Some(found.get(1)?.end()))
            .filter(|cut| *cut <= latest && may_end(window, *cut))
            .last()
            .filter(|cut| is_worth_it(*cut))
    });
    best.unwrap_or_else(|| last_whole_letter(window, room))
        .min(room)
}

/// A piece has some text, and does not end in a heading, unless that runs past the `window`.
fn may_end(window: &str, cut: usize) -> bool {
    let piece = window[..cut].trim_end();
    let last_line = &window[piece.rfind('\n').map_or(0, |end| end + 1)..];
    let is_heading = last_line.starts_with('#')
        && last_line.trim_start_matches('#').starts_with(' ')
        && last_line.contains('\n');
    !piece.is_empty() && !is_heading
}

fn first_word_fits(text: &str, limit: usize) -> bool {
    let mut word = text.chars().take_while(|c| !c.is_whitespace());
    word.nth(limit).is_none()
}

/// The last place within `room` that parts no letter from its marks, unless there is none.
fn last_whole_letter(window: &str, room: usize) -> usize {
    let starts = window.grapheme_indices(true).map(|(start, _)| start);
    let fitting = starts.skip(1).take_while(|start| *start <= room);
    fitting.last().unwrap_or(room)
}

fn after_characters(text: &str, count: usize) -> usize {
    let next = text.char_indices().nth(count);
    next.map_or(text.len(), |(start, _)| start)
}
