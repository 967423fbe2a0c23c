//! What a person may type in a table's `review` column: a word, and perhaps a note after a colon.

use crate::value::text;
use crate::{Error, ErrorKind, Result};

/// What the word asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReviewWord {
    /// The answer is right, as the row now has it.
    Accept,
    /// Likewise, whatever the gate says.
    Override,
    /// The answer was corrected, so the row must have an edit.
    Corrected,
    Reject,
}

const WORDS: [(ReviewWord, &str); 4] = [
    (
        ReviewWord::Accept,
        "accept accepted approve approved correct ok okay yes y true 승인 수락",
    ),
    (ReviewWord::Override, "override overridden 강제"),
    (ReviewWord::Corrected, "corrected 수정"),
    (
        ReviewWord::Reject,
        "reject rejected wrong no n false 거부 반려",
    ),
];

/// The word and the note in `cell`.
pub(super) fn read(cell: &str) -> Result<(ReviewWord, String)> {
    let (said, note) = cell.split_once([':', '：']).unwrap_or((cell, ""));
    // An exported decision names who made it, and a person may change only its first word.
    let word = said.split(" by ").next().unwrap_or_default();
    let word = word.trim().trim_end_matches('.');
    let is_among = |words: &str| words.split(' ').any(|it| text::same(it, word, true));
    match WORDS.iter().find(|(_, words)| is_among(words)) {
        Some((meaning, _)) => Ok((*meaning, note.trim().to_owned())),
        None => Err(Error::of(
            ErrorKind::Input,
            format!("`review` is \"{}\"", text::truncate(cell, 60)),
            "In `review`, write accept, reject or override, and put any note after a colon.",
        )),
    }
}
