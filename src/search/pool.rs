//! Values of a type that are worth trying, given what the rules on it mention.
//!
//! A rule changes its answer at the edges of what it mentions, so a pool has each constant and what
//! lies just beside it. The likeliest values come first, as a pool may be cut short.

use jiff::Span;
use jiff::civil::Date;
use regex_syntax::hir::{Class, Hir, HirKind};
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashSet;

use crate::value::{Decimal, Shape, Type, Value};

const MAX_POOL_SIZE: usize = 1000;
/// The most characters, words or entries that a made-up value has.
const MAX_SIZE: usize = 5000;
/// How many constants and patterns are tried on one field.
const MAX_HINTS: usize = 40;
/// How many constants are tried in pairs.
const MAX_PAIRED: usize = 6;
/// It has one of everything that a rule can find in a text, so that no blank answer is right
/// for it.
const ORDINARY_TEXT: &str = "Kim paid 42 on 2027-03-04. Ask kim@example.org.";

/// What the tests on one field mention, the most telling first.
#[derive(Clone, Default)]
pub struct Hints {
    /// To be tried as they are.
    pub values: Vec<Value>,
    pub constants: Vec<Value>,
    pub patterns: Vec<String>,
}

impl Hints {
    /// Adds the constants and patterns of `other`.
    pub fn add_mentions(&mut self, other: &Self) {
        self.constants.extend_from_slice(&other.constants);
        self.patterns.extend_from_slice(&other.patterns);
    }

    /// Keeps a few different constants and patterns, with the telling constants first.
    pub fn tidy(&mut self, is_telling: impl Fn(&Value) -> bool) {
        self.constants
            .sort_by_cached_key(|constant| !is_telling(constant));
        let mut constants = FxHashSet::default();
        let mut patterns = FxHashSet::default();
        self.constants
            .retain(|constant| constants.len() < MAX_HINTS && constants.insert(constant.clone()));
        self.patterns
            .retain(|pattern| patterns.len() < MAX_HINTS && patterns.insert(pattern.clone()));
    }

    /// Never empty. The first value is an ordinary one: not blank, zero or empty.
    pub fn pool(&self, ty: &Type) -> Vec<Value> {
        let made = match ty {
            Type::Boolean => vec![true.into(), false.into()],
            Type::OneOf(choices) => choices.to_vec(),
            Type::Integer | Type::Number => self.numbers(),
            Type::List(entry) => self.lists(entry),
            Type::Shape(shape) => self.objects(shape),
            Type::Anything => self.anything(),
            _ => self.texts(ty),
        };
        let mut seen = FxHashSet::default();
        let all = made.iter().take(1).chain(&self.values).chain(&made);
        all.filter(|value| ty.accepts(value) && seen.insert(*value))
            .take(MAX_POOL_SIZE)
            .cloned()
            .collect()
    }

    /// An ordinary object, then ones that differ from it in one field.
    fn objects(&self, shape: &Shape) -> Vec<Value> {
        let pools: Vec<_> = shape.fields.iter().map(|it| self.pool(&it.kind)).collect();
        let first_values = pools.iter().map(|pool| pool.first().cloned().into());
        let ordinary = Value::object(shape.keys.iter().cloned().zip(first_values));
        let mut objects = vec![ordinary.clone()];
        // Field by field in turn, so that a pool that is cut short still varies every field.
        let longest = pools.iter().map(Vec::len).max().unwrap_or(0);
        for rank in 0..=longest {
            for (name, pool) in shape.keys.iter().zip(&pools) {
                if objects.len() > MAX_POOL_SIZE {
                    return objects;
                }
                // After the last of its values, a field is left out.
                if rank <= pool.len() {
                    objects.push(ordinary.with_field(name, pool.get(rank).cloned().into()));
                }
            }
        }
        objects
    }

    /// Some of every type. The first constant is the best guess at the one that is meant.
    fn anything(&self) -> Vec<Value> {
        let texts = self.texts(&Type::Text);
        let ordinary = self.constants.first().or(texts.first()).cloned();
        let mut values = Vec::from_iter(ordinary.clone());
        values.extend([
            true.into(),
            false.into(),
            Value::from_iter(ordinary),
            empty_list(),
        ]);
        values.extend(self.numbers());
        values.extend(texts);
        values
    }

    fn mentioned_numbers(&self) -> impl Iterator<Item = Decimal> + Clone {
        self.constants.iter().filter_map(Value::as_number)
    }

    fn numbers(&self) -> Vec<Value> {
        let beside_mentioned = |step: Decimal| {
            let pairs = self.mentioned_numbers();
            pairs
                .flat_map(move |n| [n.checked_sub(step), n.checked_add(step)])
                .flatten()
        };
        let mut numbers = [7, 0, 1, -1].map(Decimal::from).to_vec();
        numbers.extend(self.mentioned_numbers());
        numbers.extend(beside_mentioned(Decimal::ONE));
        // These solve a test such as `x plus 3 equals 10`.
        let few = self.mentioned_numbers().take(MAX_PAIRED);
        for a in few.clone() {
            for b in few.clone() {
                numbers.extend(a.checked_sub(b));
                numbers.extend(a.checked_div(b).map(|it| it.round_dp(4)));
                numbers.extend(a.checked_mul(b));
            }
        }
        numbers.extend(few.map(|n| -n));
        numbers.extend([Decimal::new(5, 1), Decimal::new(5, 3)]);
        numbers.extend([100, 1_000_000_007].map(Decimal::from));
        numbers.extend(beside_mentioned(Decimal::new(1, 3)));
        numbers.into_iter().map(|n| n.normalize().into()).collect()
    }

    /// Lengths on each side of every number mentioned.
    fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        let sizes = self
            .mentioned_numbers()
            .filter_map(|n| n.floor().to_usize())
            .filter(|n| *n < MAX_SIZE);
        sizes
            .take(MAX_PAIRED)
            .flat_map(|n| [n, n + 1, n.saturating_sub(1)])
    }

    fn texts(&self, ty: &Type) -> Vec<Value> {
        let ordinary = match ty {
            Type::Email => "kim@example.org",
            Type::Url => "https://example.org/kim",
            Type::Date => "2027-03-04",
            Type::Time => "09:30",
            Type::Json => "[42]",
            _ => ORDINARY_TEXT,
        };
        let others = [
            "",
            "x",
            "lee@example.net",
            "https://example.net",
            "2027-03-05",
            "2027-03-03",
            "17:00",
            "{}",
        ];
        let words = self.mentioned_texts();
        let few = &words[..words.len().min(MAX_PAIRED)];
        let mut texts = vec![ordinary.to_owned()];
        texts.extend(others.map(str::to_owned));
        texts.extend_from_slice(&words);
        texts.extend(self.dates_apart(few));
        for size in self.sizes() {
            // So many characters, words, and sentences or lines.
            texts.extend(["x", "x ", "X.\n"].map(|unit| unit.repeat(size)));
            texts.extend(few.iter().map(|word| format!("{word:x<size$}")));
        }
        for word in &words {
            texts.extend(variations(word));
        }
        for a in few {
            for b in few {
                let seconds = [b.clone(), b.to_lowercase(), b.to_uppercase()];
                texts.extend(seconds.map(|second| format!("{a} {second}")));
            }
        }
        texts.into_iter().map(Value::from).collect()
    }

    /// The dates that lie some mentioned number of days, or of years, from those among `words`.
    fn dates_apart(&self, words: &[String]) -> Vec<String> {
        let counts = self.mentioned_numbers().filter_map(|n| n.to_i64());
        let counts = counts
            .take(MAX_PAIRED)
            .flat_map(|n| [n, n.saturating_add(1)]);
        let spans = counts.flat_map(|n| [Span::new().try_days(n), Span::new().try_years(n)]);
        let spans: Vec<_> = spans.flatten().flat_map(|span| [span, -span]).collect();
        let mut dates = Vec::new();
        for date in words.iter().filter_map(|word| word.parse::<Date>().ok()) {
            let apart = spans.iter().filter_map(|span| date.checked_add(*span).ok());
            dates.extend(apart.map(|date| date.to_string()));
        }
        dates
    }

    /// Texts for the patterns to match, then the constants that are text.
    fn mentioned_texts(&self) -> Vec<String> {
        let matching = self.patterns.iter().flat_map(|it| likely_matches(it));
        let constants = self.constants.iter().filter_map(Value::as_text);
        matching.chain(constants.map(str::to_owned)).collect()
    }

    fn lists(&self, entry_type: &Type) -> Vec<Value> {
        let entries = self.pool(entry_type);
        let ordinary = || entries.iter().take(1).cloned();
        let mut lists = vec![ordinary().collect(), empty_list()];
        for size in self.sizes().chain([2]) {
            // Long lists of long lists would multiply.
            if size <= 2 || !matches!(entry_type, Type::List(_)) {
                lists.push(ordinary().cycle().take(size).collect());
            }
        }
        for entry in &entries {
            lists.push(Value::from_iter([entry.clone()]));
        }
        for entry in &entries {
            lists.push(ordinary().chain([entry.clone()]).collect());
        }
        lists
    }
}

fn empty_list() -> Value {
    std::iter::empty::<Value>().collect()
}

/// Texts that some tests of `word` take for it, and others do not.
fn variations(word: &str) -> Vec<String> {
    let mut texts = Vec::new();
    if let Ok(day) = word.parse::<Date>() {
        let neighbours = [day.yesterday(), day.tomorrow()].into_iter().flatten();
        texts.extend(neighbours.map(|day| day.to_string()));
    }
    texts.extend([
        format!("kim@{word}"),
        format!("https://{word}/"),
        word.to_uppercase(),
        word.to_lowercase(),
        format!("x{word}"),
        format!("{word}x"),
        format!("x {word} x"),
        format!(" {word} "),
    ]);
    texts
}

/// Which way to take each choice that a pattern leaves.
#[derive(Clone, Copy)]
enum Spelling {
    Short,
    Long,
}

/// A short text and a longer one that the pattern is likely to match.
fn likely_matches(pattern: &str) -> Vec<String> {
    let Ok(hir) = regex_syntax::parse(pattern) else {
        return Vec::new();
    };
    let spelt = |spelling| {
        let mut text = String::new();
        spell(&hir, spelling, &mut text);
        text
    };
    vec![spelt(Spelling::Short), spelt(Spelling::Long)]
}

/// Adds to `text` something that `hir` matches, paying no heed to anchors.
fn spell(hir: &Hir, spelling: Spelling, text: &mut String) {
    if text.len() > MAX_SIZE {
        return;
    }
    match hir.kind() {
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let preferred = match spelling {
                Spelling::Short => "a1A ",
                Spelling::Long => "_-Z9z ",
            };
            let is_in_class = |c: &char| class.iter().any(|it| (it.start()..=it.end()).contains(c));
            let first = class.iter().next().map(|range| range.start());
            text.extend(preferred.chars().find(is_in_class).or(first));
        }
        HirKind::Repetition(repeated) => {
            let times = match spelling {
                Spelling::Short => repeated.min,
                Spelling::Long => repeated.max.unwrap_or(repeated.min.saturating_add(1)),
            };
            for _ in 0..times {
                let before = text.len();
                spell(&repeated.sub, spelling, text);
                if text.len() == before {
                    break;
                }
            }
        }
        HirKind::Capture(group) => spell(&group.sub, spelling, text),
        HirKind::Concat(parts) => {
            for part in parts {
                spell(part, spelling, text);
            }
        }
        HirKind::Alternation(choices) => {
            let choice = match spelling {
                Spelling::Short => choices.first(),
                Spelling::Long => choices.last(),
            };
            if let Some(choice) = choice {
                spell(choice, spelling, text);
            }
        }
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
    }
}
