//! A folded text without its gaps, and the way back from a mark to its place.

use super::gap::is_gap;

/// The most bytes of the folded text that one [`Piece`] covers.
const PIECE_BYTES: usize = 64;
/// The first byte of each gap character that is not ASCII.
const WIDE_GAP_START: u8 = 0xe2;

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
        let (pieces, rest) = stretch.as_chunks::<PIECE_BYTES>();
        for (n, piece) in pieces.iter().enumerate() {
            self.add_piece(piece, PIECE_BYTES, offset + n * PIECE_BYTES);
        }
        let mut padded = [b' '; PIECE_BYTES];
        padded[..rest.len()].copy_from_slice(rest);
        self.add_piece(&padded, rest.len(), offset + stretch.len() - rest.len());
    }

    /// Beyond its `length`, the piece must be all gaps.
    #[inline(always)]
    fn add_piece(&mut self, piece: &[u8; PIECE_BYTES], length: usize, offset: usize) {
        self.pieces.push(Piece {
            offset,
            marks_before: self.bytes.len(),
        });
        let mut gaps = [0; PIECE_BYTES];
        for (gap, byte) in gaps.iter_mut().zip(piece) {
            *gap = u8::from(is_ascii_gap(*byte));
        }
        // Hidden from the optimiser, which would otherwise test the bytes one by one.
        let (gaps, _) = std::hint::black_box(&gaps).as_chunks();
        let (words, _) = piece.as_chunks();

        let mut kept = [0; PIECE_BYTES];
        let mut count = 0;
        for (word, gaps) in words.iter().zip(gaps).take(length.div_ceil(8)) {
            let (marks, added) = close_up(u64::from_le_bytes(*word), u64::from_le_bytes(*gaps));
            kept[count..][..8].copy_from_slice(&marks.to_le_bytes());
            count += added;
        }
        self.bytes.extend_from_slice(&kept[..count]);
    }

    /// Where the mark at `at` is in `folded`, the text that these are the marks of.
    pub fn offset(&self, folded: &str, at: usize) -> usize {
        let later = self.pieces.partition_point(|it| it.marks_before <= at);
        let piece = &self.pieces[later - 1];
        let is_mark = |offset: &usize| !is_ascii_gap(folded.as_bytes()[*offset]);
        let mut offsets = (piece.offset..folded.len()).filter(is_mark);
        offsets.nth(at - piece.marks_before).unwrap_or(folded.len())
    }
}

#[inline(always)]
fn is_ascii_gap(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\n') | (byte == b'-')
}

/// Eight bytes without those that are 1 in `gaps`, and how many are left. This is about twice as
/// quick as copying them one by one.
#[inline(always)]
fn close_up(mut bytes: u64, mut gaps: u64) -> (u64, usize) {
    // The top byte of this product is the sum of all eight.
    let gap_count = gaps.wrapping_mul(0x0101_0101_0101_0101) >> 56;
    loop {
        // Prose seldom has more, and a round with no gap left changes nothing.
        for _ in 0..3 {
            let before_first_gap = gaps.wrapping_sub(1) & !gaps;
            bytes = (bytes & before_first_gap) | ((bytes >> 8) & !before_first_gap);
            gaps = (gaps & gaps.wrapping_sub(1)) >> 8;
        }
        if gaps == 0 {
            return (bytes, 8 - gap_count as usize);
        }
    }
}
