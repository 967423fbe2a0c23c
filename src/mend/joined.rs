//! Tests that are joined on one line, which the language gives a line each.

use std::ops::Range;

use super::known::KnownNames;
use super::pattern::Attempted;
use super::probe::{LineKind, Probe};
use super::rewording::{reworded, rows};
use super::table;
use crate::syntax::Locale;
use crate::syntax::outline::Lexeme;
use crate::syntax::tree::Connective;

/// Korean joins tests by the ending of a verb. These are its stems, each with its form in a list.
const KOREAN_STEMS: [(&str, &str); 8] = [
    ("이", "이면"),
    ("크", "크면"),
    ("작", "작으면"),
    ("같", "같으면"),
    ("있", "있으면"),
    ("않", "않으면"),
    ("넘", "넘으면"),
    ("하", "하면"),
];
/// A test with one of these words may or may not take in the test that follows it.
const OPEN_ENDED: &str = "satisfies|satisfy|where|else|중";
/// These words at the end of a line may or may not be said of all its tests.
const TRAILING: &str = "ignoring|given";

/// The tests of a line, each in good words.
pub struct JoinedTests {
    /// The line of the rule that they are nested under. A condition's line has none.
    pub head: Option<String>,
    pub connective: Connective,
    pub tests: Vec<String>,
}

/// The connective that `lexeme` spells, if it spells one.
pub fn connective_of(lexeme: &Lexeme) -> Option<Connective> {
    if lexeme.is("and|그리고") {
        Some(Connective::And)
    } else {
        lexeme.is("or|또는").then_some(Connective::Or)
    }
}

/// The word that begins a later entry of a list.
pub fn word_for(connective: Connective, locale: Locale) -> &'static str {
    match (connective, locale) {
        (Connective::And, Locale::English) => "and",
        (Connective::Or, Locale::English) => "or",
        (Connective::And, Locale::Korean) => "그리고",
        (Connective::Or, Locale::Korean) => "또는",
    }
}

/// The tests of `text`, if one connective joins them all and each has one reading.
pub fn split(text: &str, probe: Probe, known: &KnownNames) -> Option<JoinedTests> {
    let lexemes = probe.lexemes(text);
    let line = Attempted {
        text,
        lexemes: &lexemes,
        known,
    };
    let (head, body) = match probe.kind {
        LineKind::Rule => head_and_body(&line, probe).map(|(head, body)| (Some(head), body))?,
        LineKind::Condition => (None, 0..lexemes.len()),
        _ => return None,
    };
    let (connective, mut written) = cut(&line, body, probe.locale)?;
    repeat_subject(&mut written, probe);

    let probe = Probe {
        kind: LineKind::Condition,
        ..probe
    };
    let mut tests = Vec::new();
    for test in &written {
        tests.push(reworded(test, probe, known)?);
    }
    let lexemes_of = |texts: &[String]| Vec::from_iter(texts.iter().map(|it| probe.lexemes(it)));
    let is_clear = has_clear_scopes(&lexemes_of(&tests)) && !may_share_verb(&lexemes_of(&written));
    is_clear.then_some(JoinedTests {
        head,
        connective,
        tests,
    })
}

/// A rule's line as it stands above a list, and the tokens of its condition.
fn head_and_body(line: &Attempted<'_>, probe: Probe) -> Option<(String, Range<usize>)> {
    let count = line.lexemes.len();
    let (head, body) = match probe.locale {
        Locale::English => {
            let when = (0..count).find(|&at| line.is_at(at, "when|if|whenever"))?;
            (line.written(0..when + 1).to_owned(), when + 1..count)
        }
        Locale::Korean => {
            let name = line.lexemes.iter().rposition(Lexeme::is_code)?;
            (format!("다음이면 {}", line.written(name..count)), 0..name)
        }
    };
    let above_list = Probe {
        below: Some(LineKind::Condition),
        ..probe
    };
    Some((reworded(&head, above_list, line.known)?, body))
}

/// Cuts `body` at its connectives, which must all be the same.
fn cut(
    line: &Attempted<'_>,
    body: Range<usize>,
    locale: Locale,
) -> Option<(Connective, Vec<String>)> {
    // The `or` of `500 or more` and of `or equal to` joins no tests.
    let rows = rows(locale).iter().chain(table::ON_NUMBERS);
    let phrases: Vec<_> = rows.flat_map(|row| line.matches(*row)).collect();
    let is_in_phrase = |at: usize| {
        let is_inside = |tokens: &Range<usize>| tokens.start < at && at + 1 < tokens.end;
        phrases.iter().any(|it| is_inside(&it.tokens))
    };

    let mut connectives = Vec::new();
    let mut tests = Vec::new();
    let mut start = body.start + usize::from(line.is_at(body.start, "both"));
    let mut in_range = false;
    for at in body.clone().skip(start - body.start) {
        let lexeme = &line.lexemes[at];
        in_range |= lexeme.is("between");
        if lexeme.is("and") && std::mem::take(&mut in_range) || is_in_phrase(at) || at == start {
            continue;
        }
        if let Some(connective) = connective_of(lexeme).or_else(|| sign_of_connective(lexeme)) {
            connectives.push(connective);
            tests.push(line.written(start..at).to_owned());
        } else if let Some((connective, test)) = korean_ending(line.written(start..at + 1))
            && lexeme.is_bare()
        {
            connectives.push(connective);
            tests.push(test);
        } else {
            continue;
        }
        start = at + 1;
    }
    let connective = *connectives.first()?;
    if start >= body.end || connectives.iter().any(|it| *it != connective) {
        return None;
    }
    tests.push(line.written(start..body.end).to_owned());
    let says_both = line.is_at(body.start, "both");
    (!says_both || connective == Connective::And).then_some((connective, tests))
}

/// Completes the second test of `` `age` is under 18 or over 65 ``.
fn repeat_subject(tests: &mut [String], probe: Probe) {
    let [first, second] = tests else {
        return;
    };
    let (of_first, of_second) = (probe.lexemes(first), probe.lexemes(second));
    let comparisons = "greater|more|less|fewer|over|under|above|below|at|before|after";
    if let ([subject, verb, comparison, ..], [next, ..]) = (&of_first[..], &of_second[..])
        && verb.is("is")
        && comparison.is(comparisons)
        && let Some(subject) = first.get(subject.range.clone())
    {
        if next.is(comparisons) {
            *second = format!("{subject} is {second}");
        } else if next.is("is") {
            *second = format!("{subject} {second}");
        }
    }
}

fn sign_of_connective(lexeme: &Lexeme) -> Option<Connective> {
    match lexeme.text.to_lowercase().as_str() {
        "&&" | "&" | "but" if lexeme.is_bare() => Some(Connective::And),
        "||" if lexeme.is_bare() => Some(Connective::Or),
        _ => None,
    }
}

/// For a test that ends in -고 or -거나: its connective, and the test as a list has it.
fn korean_ending(test: &str) -> Option<(Connective, String)> {
    let (connective, stem) = match test.strip_suffix("거나") {
        Some(stem) => (Connective::Or, stem),
        None => (Connective::And, test.strip_suffix('고')?),
    };
    let mut stems = KOREAN_STEMS.iter();
    stems.find_map(|(end, form)| Some((connective, format!("{}{form}", stem.strip_suffix(end)?))))
}

/// Whether no word of one test could be meant for its neighbours too.
fn has_clear_scopes(tests: &[Vec<Lexeme>]) -> bool {
    let Some((last, earlier)) = tests.split_last() else {
        return false;
    };
    let has = |test: &[Lexeme], words| test.iter().any(|it| it.is(words));
    let is_open = |test: &Vec<Lexeme>| {
        has(test, OPEN_ENDED) || test.first().is_some_and(|first| first.is("not"))
    };
    let is_only_on_last = has(last, TRAILING) && !earlier.iter().all(|it| has(it, TRAILING));
    // Korean says `not` and its quantifiers after what they cover.
    !earlier.iter().any(is_open) && !is_only_on_last && !has(last, "것|것뿐")
}

/// Whether a name that stands alone may belong to the test beside it, as in
/// `` `paid` or `approved` is false ``.
fn may_share_verb(tests: &[Vec<Lexeme>]) -> bool {
    let has_verb = |test: &[Lexeme]| {
        let is_verb = |it: &Lexeme| it.is_bare() && !it.is("not|.|,");
        test.len() > 2 && test.iter().any(is_verb) || test.len() == 2 && is_verb(&test[1])
    };
    let ends_in_name = |test: &[Lexeme]| test.last().is_some_and(Lexeme::is_code);
    tests.array_windows().any(
        |[first, second]| match (has_verb(first), has_verb(second)) {
            (false, true) => true,
            (true, false) => ends_in_name(first) && !second.iter().any(|it| it.is("not")),
            _ => false,
        },
    )
}
