//! Tells at a glance that a wording cannot match a line, because the line lacks one of its words.
//!
//! Dozens of wordings are tried at each place in a line, and nearly all of them fail. So a line's
//! words are first hashed into one integer, as in a Bloom filter.

/// Some words, in any letter case. It may seem to have others too.
#[derive(Clone, Copy, Debug)]
pub struct WordSet(u64);

impl WordSet {
    /// Every word.
    pub const ALL: Self = Self(u64::MAX);

    #[inline]
    pub fn of<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        Self(words.into_iter().fold(0, |set, word| set | bit_of(word)))
    }
}

#[inline]
fn bit_of(word: &str) -> u64 {
    // Any odd number with well-mixed bits would do.
    const MIXER: u32 = 0x9e37_79b1;
    let lower = |byte: Option<&u8>| byte.map_or(0, |byte| byte | 0x20);
    let bytes = word.as_bytes();
    let traits = [
        lower(bytes.first()),
        lower(bytes.last()),
        bytes.len() as u8,
        0,
    ];
    1 << (u32::from_le_bytes(traits).wrapping_mul(MIXER) >> 26)
}

/// The first and the last of some keywords, each in all its forms. It is `None` if there are none.
#[derive(Clone, Copy, Debug)]
pub struct Cue(Option<[WordSet; 2]>);

impl Cue {
    pub fn of<'k>(keywords: impl Iterator<Item = &'k [&'static str]>) -> Self {
        let mut sets = keywords.map(|forms| WordSet::of(forms.iter().copied()));
        let first = sets.next();
        Self(first.map(|first| [first, sets.last().unwrap_or(first)]))
    }

    /// Whether a line of these `words` may have the keywords. If not, it surely lacks one.
    #[inline]
    pub fn may_be_in(&self, words: WordSet) -> bool {
        self.0
            .is_none_or(|sets| sets.iter().all(|forms| forms.0 & words.0 != 0))
    }
}
