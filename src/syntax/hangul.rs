//! Korean particles: which one fits a word, and where one is joined to a word.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Locale, keywords};

/// Each particle as it is after a consonant, and after a vowel.
const PARTICLES: [[&str; 2]; 11] = [
    ["은", "는"],
    ["이", "가"],
    ["을", "를"],
    ["과", "와"],
    ["으로", "로"],
    ["이면", "면"],
    ["이라고", "라고"],
    ["의", "의"],
    ["에", "에"],
    ["에서", "에서"],
    ["도", "도"],
];

/// What may be joined to a bare Hangul word, and how the next word must then begin. Nothing else is
/// cut off such a word, since many end in a syllable that is also a particle.
const AFTER_BARE_WORDS: [(&str, &[&str]); 10] = [
    ("과", &["같"]),
    ("을", &["뜻한다", "포함하", "단어로"]),
    ("으로", &["시작하", "끝나"]),
    ("보다", &["크", "큰", "작", "이르", "이른", "늦"]),
    ("이상이면", &[""]),
    ("이하면", &[""]),
    ("이상인", &["것"]),
    ("이하인", &["것"]),
    ("이상이", &["아"]),
    ("이하가", &["아"]),
];

/// No run of keywords that is written as one word has more syllables.
const MAX_RUN_LENGTH: usize = 10;

static KEYWORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    keywords(Locale::Korean)
        .iter()
        .chain(PARTICLES.as_flattened())
        .copied()
        .collect()
});

pub fn is_particle(word: &str) -> bool {
    const LONGEST: usize = "이라고".len();
    word.len() <= LONGEST && PARTICLES.as_flattened().contains(&word)
}

/// Whether this particle ends the subject of a sentence.
pub fn marks_subject(word: &str) -> bool {
    matches!(word, "은" | "는" | "이" | "가")
}

/// Whether it is a whole Hangul syllable.
#[inline]
pub fn is_syllable(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

/// The form of `particle` after a consonant, and after a vowel.
pub fn pair(particle: &'static str) -> [&'static str; 2] {
    PARTICLES
        .into_iter()
        .find(|pair| pair.contains(&particle))
        .unwrap_or([particle; 2])
}

/// The form of `particle` that fits the last sound of `before`.
pub fn fitting(particle: &'static str, before: &str) -> &'static str {
    let [after_consonant, after_vowel] = pair(particle);
    match last_sound(before) {
        FinalSound::Vowel => after_vowel,
        FinalSound::Rieul if after_consonant == "으로" => after_vowel,
        FinalSound::Rieul | FinalSound::OtherConsonant => after_consonant,
    }
}

/// How a word ends when it is spoken.
enum FinalSound {
    Vowel,
    /// The consonant ㄹ.
    Rieul,
    OtherConsonant,
}

/// Closing marks are silent. Digits and Latin letters are read as a Korean speaker reads them.
fn last_sound(text: &str) -> FinalSound {
    // Unicode orders the syllables in runs of 28: no final consonant, and then each of the 27.
    const FINALS: u32 = 28;
    const RIEUL: u32 = 8;
    let text = text.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ' ');
    match text.chars().next_back().map(|c| c.to_ascii_lowercase()) {
        Some(c) if is_syllable(c) => match (u32::from(c) - u32::from('가')) % FINALS {
            0 => FinalSound::Vowel,
            RIEUL => FinalSound::Rieul,
            _ => FinalSound::OtherConsonant,
        },
        Some('1' | '7' | '8' | 'l') => FinalSound::Rieul,
        Some('0' | '3' | '6' | 'm' | 'n') => FinalSound::OtherConsonant,
        _ if text.ends_with("ng") => FinalSound::OtherConsonant,
        _ => FinalSound::Vowel,
    }
}

/// A keyword of one syllable begins too many ordinary words (매도, 한도) to be split off them.
fn takes_endings(word: &str) -> bool {
    word.chars().nth(1).is_some() && word.ends_with(is_syllable) && KEYWORDS.contains(word)
}

/// Whether a particle that is joined to `text` will be read apart from it again.
pub fn ends_in_keyword(text: &str) -> bool {
    text.rsplit(' ').next().is_some_and(takes_endings)
}

/// The offset at which a keyword or a particle is joined on to `word`, which stands before `next`.
pub fn split_point(word: &str, next: &str) -> Option<usize> {
    if !word.ends_with(is_syllable) || KEYWORDS.contains(word) || is_particle(next) {
        return None;
    }
    let head = before_keywords(word).or_else(|| bare_word_before_ending(word, next))?;
    Some(head.len())
}

/// The start of `word`, if that is a literal or a keyword and the rest is all keywords: `650` of
/// `650이상이면`, or `개수` of `개수가`.
fn before_keywords(word: &str) -> Option<&str> {
    for (at, _) in word.char_indices().rev().take(MAX_RUN_LENGTH) {
        let (head, tail) = word.split_at(at);
        let is_literal = head.ends_with(|c| !is_syllable(c));
        let is_keyword = || takes_endings(head) && tail != "도";
        if (is_literal || is_keyword()) && is_keyword_run(tail) {
            return Some(head);
        }
    }
    None
}

/// The start of `word`, if the rest is an ending that `next` calls for: `활성` of `활성과 같으면`.
fn bare_word_before_ending<'w>(word: &'w str, next: &str) -> Option<&'w str> {
    for &(ending, next_starts) in &AFTER_BARE_WORDS {
        if !next_starts.iter().any(|start| next.starts_with(start)) {
            continue;
        }
        for form in pair(ending) {
            // 사과 is not 사 and 과, since 와 would follow a vowel.
            if let Some(head) = word.strip_suffix(form)
                && !head.is_empty()
                && fitting(ending, head) == form
            {
                return Some(head);
            }
        }
    }
    None
}

/// Whether `text` is one or more keywords, written as one word.
fn is_keyword_run(text: &str) -> bool {
    KEYWORDS.contains(text) || (text.starts_with(is_syllable) && split_point(text, "").is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_particle_fits_the_last_sound() {
        let fitted = [
            ("은", "`금액`"),
            ("은", "`사용자`"),
            ("으로", "`파일`"),
            ("으로", "\"값\""),
            ("과", "3"),
            ("과", "2"),
        ];
        assert_eq!(
            fitted.map(|(particle, before)| fitting(particle, before)),
            ["은", "는", "로", "으로", "과", "와"]
        );
    }

    #[test]
    fn only_what_is_joined_is_split_off() {
        let head = |word: &'static str, next| split_point(word, next).map(|at| &word[..at]);
        assert_eq!(head("650이상이면", ""), Some("650"));
        assert_eq!(head("개수가", "3"), Some("개수"));
        assert_eq!(head("활성과", "같으면"), Some("활성"));
        assert_eq!(head("100원을", "뜻한다"), Some("100원"));
        for (word, next) in [
            ("사과", "같으면"),
            ("성과", "와"),
            ("매도", "중"),
            ("평가", "중"),
        ] {
            assert_eq!(head(word, next), None, "{word}");
        }
    }
}
