//! The words of facts, in English and Korean.
//!
//! A fact says what a rule expected and what it found, in the language of its gate. `eval` and
//! `gate` decide what to say, and take every word from here. These words are only ever written,
//! so they are kept apart from those of `wording`, which the parser must also read.
//!
//! In Korean, whatever is expected is a noun phrase (`100 보다 큰 값`) and a condition is a clause
//! that ends in 임 or 음, so that either can stand in any slot.

mod template;
mod wanted;

pub use template::Template;
pub use wanted::{WantedKind, describe_type};

use super::phrase::Mood;
use super::tree::Relation;
use super::{Form, Locale, wording};
use crate::value::{JsonError, MAX_JSON_DEPTH, Value};

macro_rules! templates {
    ($($(#[$doc:meta])* $name:ident = $english:literal, $korean:literal;)+) => {
        $($(#[$doc])* pub const $name: Template = Template::new($english, $korean);)+
    };
}

// What a test asks of a value.
templates! {
    EMPTY = "empty", "빈 값";
    NOT_EMPTY = "not empty", "비어 있지 않은 값";
    NOT_OF_TYPE = "not {0}", "{0}{이} 아닌 값";
    MATCHING = "matching the pattern {0}", "패턴 {0}{에} 맞는 값";
    NOT_MATCHING = "not matching the pattern {0}", "패턴 {0}{에} 맞지 않는 값";
    ALREADY_PASSED = "what another item has already passed with", "다른 항목이 이미 통과한 값";
    NOT_ALREADY_PASSED = "different from what other items have already passed with",
        "다른 항목이 이미 통과한 것과 다른 값";
    IGNORING_CASE = "{0}, ignoring case", "대소문자 구분 없이 {0}";
    /// Slot 0 is a side of the test, of which the submission is only a part.
    VALUE_THAT_MAKES = "a value that makes {0} {1}", "{0}{이} {1}{이} 되게 하는 값";
    REPLY_THAT_CLEARS = "a reply that clears this rule", "이 규칙에 걸리지 않는 답";
    ABSENT = "absent", "없음";
}

// The built-in rules of a quest on a repository.
templates! {
    LEFT_AS_IT_IS = "left as it is", "그대로 둔 상태";
    PROTECTED_AND_CHANGED = "changed, though it is protected", "보호된 경로인데 바뀜";
    SUBMODULE_CHANGED = "a change to a submodule", "서브모듈이 바뀜";
    LINK_INSIDE = "a link that stays inside the repository", "저장소 안을 가리키는 링크";
    LINK_OUTSIDE = "a link that leads outside", "저장소 밖을 가리키는 링크";
    ORDINARY_FOLDER = "an ordinary folder", "보통의 폴더";
    NESTED_REPOSITORY = "another git repository", "또 다른 git 저장소";
    STILL_PASSING = "item {0} still passes", "항목 {0}{이} 계속 통과함";
    NO_LONGER_PASSING = "item {0} no longer passes", "항목 {0}{이} 더는 통과하지 않음";
    COACH_PROTECTED = "Do the task without changing the protected paths. They have been put back \
        as they were, and the rest of your change is kept.",
        "보호된 경로는 바꾸지 말고 작업하세요. 그 경로는 되돌려 두었고, 나머지 변경은 그대로 있습니다.";
    COACH_BREAKS = "Your change breaks work that has already passed. Make both hold.",
        "이 변경은 이미 통과한 작업을 깨뜨립니다. 둘 다 통과하도록 고치세요.";
}

// What a comparison asks of one side. The slot is the other side.
templates! {
    EQUAL = "equal to {0}", "{0}{과} 같은 값";
    UNEQUAL = "other than {0}", "{0}{과} 다른 값";
    ONE_OF = "one of {0}", "{0} 중 하나";
    NOT_ONE_OF = "not one of {0}", "{0}{에} 없는 값";
    GREATER = "greater than {0}", "{0} 보다 큰 값";
    LESS = "less than {0}", "{0} 보다 작은 값";
    AT_LEAST = "at least {0}", "{0} 이상";
    AT_MOST = "at most {0}", "{0} 이하";
    BEFORE = "before {0}", "{0} 보다 이른 때";
    NOT_BEFORE = "not before {0}", "{0} 보다 이르지 않은 때";
    AFTER = "after {0}", "{0} 보다 늦은 때";
    NOT_AFTER = "not after {0}", "{0} 보다 늦지 않은 때";
    BETWEEN = "between {0} and {1}", "{0} 이상 {1} 이하";
    NOT_BETWEEN = "not between {0} and {1}", "{0} 미만 또는 {1} 초과";
    CONTAINING_ANY = "containing at least one of {0}", "{0} 중 하나라도 포함하는 값";
    CONTAINING_NONE = "containing none of {0}", "{0} 중 아무것도 포함하지 않는 값";
    CONTAINING_ALL = "containing all of {0}", "{0}{을} 모두 포함하는 값";
    NOT_CONTAINING_ALL = "lacking at least one of {0}", "{0} 중 하나라도 포함하지 않는 값";
    CONTAINING = "containing {0}", "{0}{을} 포함하는 값";
    NOT_CONTAINING = "not containing {0}", "{0}{을} 포함하지 않는 값";
    FOUND_IN = "found in {0}", "{0}{에} 들어 있는 값";
    NOT_FOUND_IN = "not found in {0}", "{0}{에} 들어 있지 않은 값";
    CONTAINING_WORD = "containing the word {0}", "{0}{을} 단어로 포함하는 값";
    NOT_CONTAINING_WORD = "not containing the word {0}", "{0}{을} 단어로 포함하지 않는 값";
    WORD_OF = "a word of {0}", "{0}{에} 단어로 나오는 값";
    NOT_WORD_OF = "not a word of {0}", "{0}{에} 단어로 나오지 않는 값";
    STARTING = "starting with {0}", "{0}{으로} 시작하는 값";
    NOT_STARTING = "not starting with {0}", "{0}{으로} 시작하지 않는 값";
    START_OF = "the start of {0}", "{0}{의} 첫 부분";
    NOT_START_OF = "not the start of {0}", "{0}{의} 첫 부분이 아닌 값";
    ENDING = "ending with {0}", "{0}{으로} 끝나는 값";
    NOT_ENDING = "not ending with {0}", "{0}{으로} 끝나지 않는 값";
    END_OF = "the end of {0}", "{0}{의} 끝 부분";
    NOT_END_OF = "not the end of {0}", "{0}{의} 끝 부분이 아닌 값";
    QUOTED = "quoted from {0}", "{0}{에서} 그대로 옮긴 값";
    NOT_QUOTED = "not quoted from {0}", "{0}{에서} 옮기지 않은 값";
}

// Values, for a model that knows none of the document's names.
templates! {
    GATES_LIST = "the gate's list", "관문의 목록";
    GATES_COMMAND = "the gate's command", "관문이 실행한 명령";
    TODAY = "today", "오늘";
    PERCENT_OF = "{0} of {1}", "{1}{의} {0}";
    /// The value when the condition holds, the condition, and the value when it does not.
    IF_ELSE = "{0} if {1}, else {2}", "‘{1}’{을} 만족하면 {0}, 아니면 {2}";
    NOTHING = "nothing", "없는 값";
    FIELD_OF = "the {0} of {1}", "{1}{의} {0}";
    PAGE_AT = "the page at {0}", "{0}{의} 웹 페이지";
    MAIL_SERVERS_OF = "the mail servers of {0}", "{0}{의} 메일 서버들";
    FILE_AT = "the file at {0}", "{0}{의} 파일 내용";
    BEFORE_CHANGE = "{0} before the change", "변경 전 {0}";
    LOOKED_UP = "a value that the gate looks up", "관문이 조회한 값";
    WORKED_OUT = "the value that the gate works out", "관문이 계산한 값";
    WORKED_OUT_FROM = "the value that the gate works out from {0}", "관문이 {0}{에서} 계산한 값";
    /// Between the sources of [`WORKED_OUT_FROM`].
    SOURCE_SEPARATOR = " and ", ", ";
}

// The entries of a list. Where there are three slots, they are the noun for an entry, the list,
// and what is said of the entry.
templates! {
    ENTRY = "entry", "항목";
    INNER = "inner {0}", "안쪽 {0}";
    AN_ENTRY = "an entry", "한 항목";
    THAT_ENTRY = "that {0}", "그 {0}";
    SOME_WHERE = "some {0} of {1} where {2}", "{1} 중 ‘{2}’{을} 만족하는 {0} 하나 이상";
    SOME_WHERE_NOT = "some {0} of {1} where it is not so that {2}",
        "{1} 중 ‘{2}’{을} 만족하지 않는 {0} 하나 이상";
    EACH_WHERE = "each {0} of {1} where {2}", "{1} 중 ‘{2}’{을} 만족하는 {0}들";
    VALUE_FOR_EACH = "{2} for each {0} of {1}", "{1}{의} 각 {0}{에} 대한 {2}";
    FOR_SOME = "for some {0} of {1}, {2}", "{1}{의} 어떤 {0}{에} 대해 {2}";
    FOR_EVERY = "for every {0} of {1}, {2}", "{1}{의} 모든 {0}{에} 대해 {2}";
    FOR_NO = "for no {0} of {1}, {2}", "{1} 중 ‘{2}’{을} 만족하는 {0}{이} 없음";
}

// Conditions.
templates! {
    /// A value, and what a test asks of it.
    IS = "{0} is {1}", "{0}{이} {1}임";
    NOT = "not {0}", "‘{0}’{이} 거짓임";
    AND = " and ", " 그리고 ";
    OR = " or ", " 또는 ";
    ALWAYS = "always", "항상 참임";
    FURTHER_CHECK = "a further check holds", "추가 검사를 통과함";
}

// A reply that cannot be read, or does not fit its shape.
templates! {
    MAX_SIZE = "at most 16 MiB", "16 MiB 이하";
    OVER_MAX_SIZE = "more", "그보다 큼";
    ANSWER_AFTER_REASONING = "an answer after the reasoning", "추론 뒤에 오는 답";
    ENDLESS_REASONING = "reasoning that never ends", "끝나지 않는 추론";
    ONE_CODE_BLOCK = "one code block, in a longer fence than any inside it",
        "코드 블록 하나 (안에 든 것보다 긴 울타리로 감싼다)";
    SEVERAL_CODE_BLOCKS = "more than one", "둘 이상";
    UNCLOSED_CODE_BLOCK = "a fence that is never closed", "닫히지 않은 울타리";
    ONE_OBJECT = "one JSON object", "JSON 객체 하나";
    NOT_TWO_OBJECTS = "one JSON object, not two that differ", "서로 다른 둘이 아닌 JSON 객체 하나";
    VALID_OBJECT = "one valid JSON object ({0})", "올바른 JSON 객체 하나 ({0})";
    OF_FEWER_DIGITS = "{0}, of at most 28 digits", "28자리 이하의 {0}";
    WITHOUT_CONTROL = "text without the control character {0}; for a backslash, write \\\\",
        "제어 문자 {0}{이} 없는 텍스트 (역슬래시는 \\\\ 로 쓴다)";
}

/// The names in a document, which only its author is shown. Like all messages to the author,
/// these are in English.
pub mod for_author {
    use super::Template;

    pub const GROUND: Template = Template::english("a ground");
    pub const RESULT_OF: Template = Template::english("result of {0}");
    pub const HOLDS: Template = Template::english("{0} holds");
    pub const ESTABLISHED: Template = Template::english("{0} is established");
    pub const ANY_OF: Template = Template::english("any of {0} as {1} satisfies {2}");
    pub const ALL_OF: Template = Template::english("all of {0} as {1} satisfies {2}");
    pub const NONE_OF: Template = Template::english("none of {0} as {1} satisfies {2}");
}

/// One of the two values that a test compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestSide {
    Left,
    Right,
}

/// What `relation` asks of one `side` when it `holds`, or when it does not.
pub fn comparison(relation: Relation, side: TestSide, holds: bool) -> Template {
    use TestSide::{Left, Right};
    let (affirmed, denied) = match (relation, side) {
        (Relation::Equals, _) => (EQUAL, UNEQUAL),
        (Relation::In, Left) => (ONE_OF, NOT_ONE_OF),
        (Relation::GreaterThan, Left) | (Relation::LessThan, Right) => (GREATER, AT_MOST),
        (Relation::LessThan, Left) | (Relation::GreaterThan, Right) => (LESS, AT_LEAST),
        (Relation::AtLeast, Left) | (Relation::AtMost, Right) => (AT_LEAST, LESS),
        (Relation::AtMost, Left) | (Relation::AtLeast, Right) => (AT_MOST, GREATER),
        (Relation::Contains, Left) | (Relation::In | Relation::AppearsIn, Right) => {
            (CONTAINING, NOT_CONTAINING)
        }
        (Relation::Contains, Right) => (FOUND_IN, NOT_FOUND_IN),
        (Relation::ContainsWord, Left) => (CONTAINING_WORD, NOT_CONTAINING_WORD),
        (Relation::ContainsWord, Right) => (WORD_OF, NOT_WORD_OF),
        (Relation::StartsWith, Left) => (STARTING, NOT_STARTING),
        (Relation::StartsWith, Right) => (START_OF, NOT_START_OF),
        (Relation::EndsWith, Left) => (ENDING, NOT_ENDING),
        (Relation::EndsWith, Right) => (END_OF, NOT_END_OF),
        (Relation::AppearsIn, Left) => (QUOTED, NOT_QUOTED),
    };
    if holds { affirmed } else { denied }
}

/// As [`comparison`], for a comparison of size that is worded as one in time.
pub fn comparison_in_time(relation: Relation, side: TestSide, holds: bool) -> Template {
    let is_strict = matches!(relation, Relation::LessThan | Relation::GreaterThan);
    let is_about_before = matches!(relation, Relation::LessThan | Relation::AtLeast);
    match (
        is_about_before == (side == TestSide::Left),
        is_strict == holds,
    ) {
        (true, true) => BEFORE,
        (true, false) => NOT_BEFORE,
        (false, true) => AFTER,
        (false, false) => NOT_AFTER,
    }
}

/// The words that go into a computed form. Those that the form has no use for are left empty.
pub struct FormParts<'w> {
    pub first: &'w str,
    pub second: &'w str,
    pub binder_or_pattern: &'w str,
    pub condition: &'w str,
}

/// A computed form as a document spells it, such as `sum of lines.amount`.
pub fn computed(locale: Locale, form: Form, parts: FormParts) -> String {
    let slots = [
        parts.first,
        parts.second,
        parts.binder_or_pattern,
        parts.condition,
    ];
    wording::of(&wording::TIGHT_FORMS, &form)
        .or_else(|| wording::of(&wording::OPERATORS, &form))
        .map(|phrase| phrase.say(locale, Mood::Sentence, &slots))
        .unwrap_or_default()
}

/// Why some text is not JSON. The parser's own name for a fault of syntax is always in English.
pub fn describe_json_error(locale: Locale, error: &JsonError) -> String {
    if locale == Locale::English {
        return error.to_string();
    }
    match error {
        JsonError::Syntax { problem, offset } => format!("{}번째 바이트: {problem}", offset + 1),
        JsonError::RepeatedKey(key) => {
            format!("두 번 나온 키: {}", Value::from(key.clone()).to_json())
        }
        JsonError::TooDeep => format!("{MAX_JSON_DEPTH}단계보다 깊은 중첩"),
    }
}
