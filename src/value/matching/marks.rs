//! A folded text without its gaps, and the way back from a mark to its place.

use super::gap::is_gap;

/// The most bytes of the folded text that one [`Piece`] covers.
const PIECE_BYTES: usize = 64;
/// The first byte of each gap character that is not ASCII.
const WIDE_GAP_START: u8 = 0xe2;

/// For each byte, 0 if it is a gap by itself and otherwise 1. Counting by it needs no branch.
static MARK_COUNTS: [usize; 256] = {
    let mut counts = [1; 256];
    counts[b' ' as usize] = 0;
    counts[b'\n' as usize] = 0;
    counts[b'-' as usize] = 0;
    counts
};

/// The marks of a folded text.
pub struct Marks {
    pub bytes: Vec<u8>,
    pieces: Vec<Piece>,
}

/// A short stretch of the folded text, all of whose gaps are ASCII.
struct Piece {
    /// Where it starts in the folded text.
    offset: usize,
    /// How many bytes of marks come before it.
    marks_before: usize,
}

impl Marks {
    pub fn of(folded: &str) -> Self {
        let mut marks = Self {
            bytes: Vec::with_capacity(folded.len()),
            pieces: Vec::with_capacity(folded.len() / PIECE_BYTES + 1),
        };
        let bytes = folded.as_bytes();
        let mut start = 0;
        for at in memchr::memchr_iter(WIDE_GAP_START, bytes) {
            if let Some(gap) = folded[at..].chars().next().filter(|c| is_gap(*c)) {
                marks.add(&bytes[start..at], start);
                start = at + gap.len_utf8();
            }
        }
        marks.add(&bytes[start..], start);
        marks
    }

    /// Adds the marks of a `stretch` that starts at `offset`, and whose gaps are ASCII.
    fn add(&mut self, stretch: &[u8], offset: usize) {
        let mut kept = [0; PIECE_BYTES];
        for (n, piece) in stretch.chunks(PIECE_BYTES).enumerate() {
            self.pieces.push(Piece {
                offset: offset + n * PIECE_BYTES,
                marks_before: self.bytes.len(),
            });
            // A gap is written too, and then overwritten.
            let mut count = 0;
            for &byte in piece {
                kept[count % PIECE_BYTES] = byte;
                count += MARK_COUNTS[usize::from(byte)];
            }
            self.bytes.extend_from_slice(&kept[..count]);
        }
    }

    /// Where the mark at `at` is in `folded`, the text that these are the marks of.
    pub fn offset(&self, folded: &str, at: usize) -> usize {
        let later = self.pieces.partition_point(|it| it.marks_before <= at);
        let piece = &self.pieces[later - 1];
        let is_mark = |offset: &usize| MARK_COUNTS[usize::from(folded.as_bytes()[*offset])] == 1;
        let mut offsets = (piece.offset..folded.len()).filter(is_mark);
        offsets.nth(at - piece.marks_before).unwrap_or(folded.len())
    }
}
