//! Every wording of the language, in English and in Korean. [`Phrase`] explains the notation.

use super::Locale;
use super::phrase::{Mood, Phrase, Piece};
use super::tree::{
    Binary, Connective, Level, Quantifier, Relation, Role, TimeOrder, Unary, Value, ValueKind,
};

/// The wordings of the values of `K`.
pub type Wordings<K> = [(K, Phrase)];

/// Declares a static for each phrase and for each table of phrases, and `all`, which lists them.
macro_rules! wording {
    (
        $($name:ident = $english:literal, $korean:literal;)+
        $([$table:ident: $key:ty] { $($row:expr => $row_english:literal, $row_korean:literal;)+ })+
    ) => {
        $(pub static $name: Phrase = Phrase::new($english, $korean);)+
        $(pub static $table: [($key, Phrase); [$($row_english),+].len()] =
            [$(($row, Phrase::new($row_english, $row_korean))),+];)+

        pub fn all() -> impl Iterator<Item = &'static Phrase> {
            [$(&$name),+].into_iter()$(.chain($table.iter().map(|(_, phrase)| phrase)))+
        }
    };
}

wording! {
    SUBJECT = "this document is {0}", "이 문서 ~는 {0} 이다";
    SEE = "see {0} from {1}", "{0} ~은 {1} ~에서 참조한다";

    MEANS = "{0} means {1} {2}", "{0} ~은 {1} ~을 뜻한다 {2}";
    AS = "as {0}", ", 타입 {0}";
    READS = "{0} reads {1} from {2}", "{0} ~은 {1} ~을 {2} 파일 ~에서 읽는다";
    SHAPE = "{0} means", "{0} ~은 다음 ~을 뜻한다";
    COMMAND = "the outcome of command {0}", "명령 {0} ~의 실행 결과";
    COMMAND_IN = "the outcome of the command in {0}", "{0} ~에 적힌 명령 ~의 실행 결과";
    BEFORE_CHANGE = "{0} before the change", "변경 전 {0}";
    WITHIN = "within {0}", ", 제한 시간 {0}";
    ONE_OF = "one of {0}", "{0} 중 하나";
    LIST_OF = "a list of {0}; list of {0}", "{0} ~의 목록";

    RULE = "{0} when {1}", "{1} {0} 이다";
    USES = "{0} uses {1} {2} {3}", "{0} ~은 {2} {3} {1} 쓰는 규칙이다";
    WITH = "with {0}", "{0} ~을 기준 ~으로 하는; 기준 {0}";
    GROUNDED_ON = "grounded on {0}", "{0} ~을 근거 ~로 하는";
    AND = "and", "그리고";

    THE_FOLLOWING = "the following", "다음 +이면/인";
    EITHER = "either", "다음 중";
    BOTH = "both", "다음 모두";
    NOT_THE_FOLLOWING = "", "다음 ~이 아니면/아닌";
    NOT = "not {0}", "{0} 것이 아니면/아닌";
    HOLDS = "{0} holds", "{0} ~이 참이면/참인";
    TEST = "{0} {1} {2} {3}", "{0} ~이 {3} {2} {1}";
    IGNORING_CASE = "ignoring case", "대소문자 구분 없이";
    IF_GIVEN = "if given", "주어졌고";

    TRUE = "true", "true";
    FALSE = "false", "false";
    NOW = "now", "지금|now";
    TODAY = "today", "오늘|today";
    PERCENT_OF = "{0} of {1}", "{1} ~의 {0}";
    // The value when the condition holds, the condition, and the value when it does not.
    IF_ELSE = "{0} if {1} else {2}", "{2} 다만 {1} {0}";
    VERBATIM = "text {0}", "원문|text {0}";
    SPEC = "spec {0}", "기준 {0}";
    RESULT_OF = "result of {0}", "{0} ~의 결과";

    CASE = "in case of {0}", "{0} ~의 경우에";
    NODE = "{0} {2} {1} {3}", "{0} ~은 {1} {2} 규칙이다 {3}";
    USING = "using {0}", "{0} 쓰는";
    CHECKING = "checking {0}", "{0} 판정 쓰는";
    QUALIFIED = "qualified {0}", "가중치|가중 {0} ~의";
    LEVEL = ", level {0}", "{0} ~을 보고하는; 수준 {0}";
    EXPECT = "expect {0}", "{0} ~을 기대한다";
    SHOW = "show {0}", "{0} ~을 보여준다";
    COACH = "coach {0}", "{0} ~이라고 조언한다";
    DONT = "don't|don’t|don‘t|donʼt {0} when {1}; do not {0} when {1}",
        "{1} ~이면 {0} 무효다";
    ATTACKS = "{1} attacks {0} with force {2}", "{1} ~이면 {0} ~을 {2} +~의 세기 ~로 공격한다";
    ATTACKS_FULLY = "{1} attacks {0}", "{1} ~이면 {0} ~을 공격한다";
    SUPERSEDES = "{0} supersedes {1}", "{0} ~이면 {1} 배제한다";
    CHAIN = "supersede in order: {0}", "{0} 순서 ~로 배제한다";
    STEP = "{0} {1}", "{1} {0}";
    DO = "do {0} {1}", "{0} {1} 실행한다";
    ONCE = "once", "한 번만; 한번만";
    UNDO = "undo {0}", "{0} ~으로 되돌린다";
    RUN = "run {0}", "{0} 진행한다";
    WHEN = "when {0}", "{0} ~이면";
    WHEN_CERTAIN = "when {0} if {1} {2} certain", "{0} 확신 {2} {1}";

    PROVIDES = "provides {0}", "{0} ~을 한다면";
    CHECK = "check {0}", "{0} 판정한다";
    ON = "on {0}", "{0} 발생 시";
    EVERY = "every {0} {1}", "매 {0} {1}";
    REPEATING = "{0}", "{0} +마다";
    UNTIL = "until {0}", ", {0} 까지";

    [GROUNDS: GroundKind] {
        GroundKind::Page => "the page at {0}", "{0} ~의 웹 페이지";
        GroundKind::MailServers => "the mail servers of {0}", "{0} ~의 메일 서버들";
        GroundKind::File => "the file at {0}", "{0} ~의 파일 내용";
    }

    // Here and in the next table, the key says whether the field is optional.
    [FIELDS: bool] {
        false => "has {0} as {1}", "{0} ~을 가진다 , 타입 {1}";
        true => "may have {0} as {1}", "{0} ~을 가질 수 있다 , 타입 {1}";
    }

    [REQUIREMENTS: bool] {
        false => "{0} is required {1}", "{0} ~은 필수다|필수이다 {1}";
        true => "{0} is optional {1}", "{0} ~은 선택이다 {1}";
    }

    [CONNECTIVES: Connective] {
        Connective::And => "and", "그리고";
        Connective::Or => "or", "또는";
    }

    [QUANTIFIERS: Quantifier] {
        Quantifier::Any => "any of {0} as {1} satisfies|satisfy {2}", "{0} 중 {1} ~이 {2} 것이 있으면/있는";
        Quantifier::All => "all of {0} as {1} satisfies|satisfy {2}", "{0} 중 {1} ~이 {2} 것뿐이면/것뿐인";
        Quantifier::None =>
            "none of {0} as {1} satisfies|satisfy {2}",
            "{0} 중 {1} ~이 {2} 것이 없으면/없는";
    }

    // From here to `RELATIONS`, the `bool` says whether the wording is negative.
    [EMPTY: bool] {
        false => "is empty", "비어 있으면/있는";
        true => "is not empty", "비어 있지 않으면/않은";
    }

    [VALID: bool] {
        false => "is a valid {0}", "유효한 {0} 이면|면/인";
        true => "is not a valid {0}", "유효한 {0} ~이 아니면/아닌";
    }

    [MATCHES: bool] {
        false => "matches pattern {0}", "패턴 {0} ~에 맞으면/맞는";
        true => "does not match pattern {0}", "패턴 {0} ~에 맞지 않으면/않는";
    }

    [ALREADY_PASSED: bool] {
        false => "was already passed", "이미 통과했으면/통과한";
        true => "was not already passed", "이미 통과하지 않았으면/않은";
    }

    // Korean's short form of `equals true`.
    [TRUTH: bool] {
        false => "", "{0} 이면|면/인";
        true => "", "{0} ~이 아니면|아니고/아닌";
    }

    [MEMBERSHIP: (Relation, bool)] {
        (Relation::In, false) => "is in {0}", "{0} 중 하나 +면|이면/인";
        (Relation::In, true) => "is not in {0}", "{0} 중 하나 ~가 아니면/아닌";
    }

    [BETWEEN: bool] {
        false => "is between {0} and {1}", "{0} 이상 {1} 이하 +면|이면/인";
        true => "is not between {0} and {1}", "{0} 이상 {1} 이하 ~가 아니면/아닌";
    }

    [TIME_ORDERS: (TimeOrder, bool)] {
        (TimeOrder::Before, false) => "is before {0}", "{0} 보다 이르면/이른";
        (TimeOrder::Before, true) => "is not before {0}", "{0} 보다 이르지 않으면/않은";
        (TimeOrder::After, false) => "is after {0}", "{0} 보다 늦으면/늦은";
        (TimeOrder::After, true) => "is not after {0}", "{0} 보다 늦지 않으면/않은";
    }

    [CONTAINS_ENTRIES: (Quantifier, bool)] {
        (Quantifier::Any, false) => "contains any of {0}", "{0} 중 하나라도 포함하면/포함하는";
        (Quantifier::Any, true) =>
            "does not contain any of {0}",
            "{0} 중 아무것도 포함하지 않으면/않는";
        (Quantifier::All, false) => "contains all of {0}", "{0} ~을 모두 포함하면/포함하는";
        (Quantifier::All, true) =>
            "does not contain all of {0}",
            "{0} 중 하나라도 포함하지 않으면/않는";
    }

    // A wording comes before any that it begins with.
    [RELATIONS: (Relation, bool)] {
        (Relation::Equals, false) => "equals {0}", "{0} ~과 같으면/같은";
        (Relation::AtLeast, false) => "is at least {0}", "{0} 이상 +이면|면/인";
        (Relation::AtMost, false) => "is at most {0}", "{0} 이하 +면|이면/인";
        (Relation::GreaterThan, false) => "is greater than {0}", "{0} 보다 크면/큰";
        (Relation::LessThan, false) => "is less than {0}", "{0} 보다 작으면/작은";
        (Relation::Equals, true) => "does not equal {0}", "{0} ~과 같지 않으면/않은";
        (Relation::AtLeast, true) => "", "{0} 이상 ~이 아니면/아닌";
        (Relation::AtMost, true) => "", "{0} 이하 ~가 아니면/아닌";
        (Relation::GreaterThan, true) => "", "{0} 보다 크지 않으면/않은";
        (Relation::LessThan, true) => "", "{0} 보다 작지 않으면/않은";
        (Relation::ContainsWord, false) => "contains the word {0}", "{0} ~을 단어 ~로 포함하면/포함하는";
        (Relation::ContainsWord, true) =>
            "does not contain the word {0}",
            "{0} ~을 단어 ~로 포함하지 않으면/않는";
        (Relation::Contains, false) => "contains {0}", "{0} ~을 포함하면/포함하는";
        (Relation::Contains, true) => "does not contain {0}", "{0} ~을 포함하지 않으면/않는";
        (Relation::StartsWith, false) => "starts with {0}", "{0} ~으로 시작하면/시작하는";
        (Relation::StartsWith, true) => "does not start with {0}", "{0} ~으로 시작하지 않으면/않는";
        (Relation::EndsWith, false) => "ends with {0}", "{0} ~으로 끝나면/끝나는";
        (Relation::EndsWith, true) => "does not end with {0}", "{0} ~으로 끝나지 않으면/않는";
        (Relation::AppearsIn, false) => "appears in {0}", "{0} ~에 나오면/나오는";
        (Relation::AppearsIn, true) => "does not appear in {0}", "{0} ~에 나오지 않으면/않는";
    }

    // In both tables of forms, slots 0 and 1 are values, 2 is `Form::NAME_SLOT` and 3 is
    // `Form::CONDITION_SLOT`.
    [TIGHT_FORMS: Form] {
        Form::Unary(Unary::AbsoluteValue) => "absolute value of {0}", "{0} ~의 절댓값|절대값";
        Form::Unary(Unary::NumbersIn) => "numbers found in {0}", "{0} ~에서 찾은 숫자들";
        Form::Unary(Unary::DatesIn) => "dates found in {0}", "{0} ~에서 찾은 날짜들";
        Form::Unary(Unary::Count) => "count of {0}", "{0} ~의 개수";
        Form::Unary(Unary::Sum) => "sum of {0}", "{0} ~의 합계";
        Form::Unary(Unary::Least) => "least of {0}", "{0} ~의 최솟값|최소값";
        Form::Unary(Unary::Greatest) => "greatest of {0}", "{0} ~의 최댓값|최대값";
        Form::Unary(Unary::First) => "first of {0}", "{0} ~의 첫 항목";
        Form::Unary(Unary::Last) => "last of {0}", "{0} ~의 마지막 항목";
        Form::Unary(Unary::Distinct) => "distinct {0}", "{0} ~의 서로 다른 항목들";
        Form::Unary(Unary::Length) => "length of {0}", "{0} ~의 길이";
        Form::Unary(Unary::Trimmed) => "trimmed {0}", "{0} ~의 앞뒤 공백 ~을 지운 텍스트";
        Form::Unary(Unary::LowerCase) => "lower case of {0}", "{0} ~의 소문자";
        Form::Unary(Unary::UpperCase) => "upper case of {0}", "{0} ~의 대문자";
        Form::Unary(Unary::Words) => "words of {0}", "{0} ~의 단어들";
        Form::Unary(Unary::Lines) => "lines of {0}", "{0} ~의 줄들";
        Form::Unary(Unary::Sentences) => "sentences of {0}", "{0} ~의 문장들";
        Form::Unary(Unary::EmailAddressesIn) =>
            "email addresses found in {0}",
            "{0} ~에서 찾은 이메일 주소들";
        Form::Unary(Unary::Domain) => "domain of {0}", "{0} ~의 도메인";
        Form::Unary(Unary::Hour) => "hour of {0}", "{0} ~의 시";
        Form::Unary(Unary::Weekday) => "weekday of {0}", "{0} ~의 요일";
        Form::Unary(Unary::Average) => "average of {0}", "{0} ~의 평균값";
        Form::Unary(Unary::Sorted) => "sorted {0}", "{0} ~을 정렬한 목록";
        Form::Unary(Unary::Paragraphs) => "paragraphs of {0}", "{0} ~의 문단들";
        Form::Binary(Binary::Entry) => "entry {0} of {1}", "{1} ~에서 {0} 번째 항목";
        Form::PartsAtPattern => "parts of {0} split at pattern {2}", "{0} ~을 패턴 {2} ~으로 나눈 조각들";
        Form::Binary(Binary::Parts) => "parts of {0} split at {1}", "{0} ~을 {1} ~으로 나눈 조각들";
        Form::Binary(Binary::Occurrences) => "occurrences of {0} in {1}", "{1} ~에서 {0} ~이 나오는 횟수";
        Form::MatchesOf => "matches of pattern {2} in {0}", "{0} ~에서 패턴 {2} ~으로 찾은 것들";
        Form::Binary(Binary::Days) => "days from {0} to {1}", "{0} 부터 {1} 까지 ~의 일수";
        Form::Binary(Binary::Years) => "years from {0} to {1}", "{0} 부터 {1} 까지 ~의 연수";
        Form::Where => "each of {0} as {2} where {3}", "{0} 중 {2} ~이 {3} 것들";
    }

    [OPERATORS: Form] {
        Form::Binary(Binary::Otherwise) => "{0} otherwise {1}", "{0} ~이 없으면 {1}";
        Form::Binary(Binary::Times) => "{0} times {1}", "{0} 곱하기 {1}";
        Form::Binary(Binary::DividedBy) => "{0} divided by {1}", "{0} 나누기 {1}";
        Form::Binary(Binary::Plus) => "{0} plus {1}", "{0} 더하기 {1}";
        Form::Binary(Binary::Minus) => "{0} minus {1}", "{0} 빼기 {1}";
        Form::Binary(Binary::RoundedTo) =>
            "{0} rounded to {1} places|place",
            "{0} ~을 소수 {1} 자리 ~로 반올림한 결과";
        Form::ForEach => "{0} for each of {1} as {2}", "{1} ~의 각 {2} ~에 대한 {0}";
    }

    [ROLES: Role] {
        Role::Counter => "is a|an counter rule", "반박";
        Role::General => "is a|an general rule", "일반";
        Role::Except => "is an|a except rule", "예외";
        Role::MustHold => "must hold", "필수";
    }

    [LEVELS: Level] {
        Level::Fail => "fail", "실패";
        Level::Review => "review", "검토";
        Level::Skip => "skip", "건너뜀";
        Level::Block => "block", "차단";
    }

    [CERTAINTIES: Relation] {
        Relation::AtLeast => "at least", "이상 +이면|면";
        Relation::GreaterThan => "above", "초과 +면|이면";
        Relation::LessThan => "less than", "미만 +이면|면";
        Relation::AtMost => "at most", "이하 +면|이면";
    }
}

/// A unit of time, and how it is written.
pub struct TimeUnit {
    pub millis: u64,
    /// The first is the one printed.
    english: &'static [&'static str],
    korean: &'static str,
}

/// The units of time, from the longest.
pub const TIME_UNITS: [TimeUnit; 5] = [
    TimeUnit::new(86_400_000, &["d", "day", "days"], "일"),
    TimeUnit::new(3_600_000, &["h", "hr", "hrs", "hour", "hours"], "시간"),
    TimeUnit::new(60_000, &["m", "min", "mins", "minute", "minutes"], "분"),
    TimeUnit::new(1000, &["s", "sec", "secs", "second", "seconds"], "초"),
    TimeUnit::new(1, &["ms", "millisecond", "milliseconds"], "밀리초"),
];

impl TimeUnit {
    const fn new(millis: u64, english: &'static [&'static str], korean: &'static str) -> Self {
        Self {
            millis,
            english,
            korean,
        }
    }

    /// Whether `word` names it in either locale.
    pub fn is_spelt(&self, word: &str) -> bool {
        self.english.contains(&word) || self.korean == word
    }

    /// Its name as it is printed.
    pub fn name(&self, locale: Locale) -> &'static str {
        match locale {
            Locale::English => self.english[0],
            Locale::Korean => self.korean,
        }
    }
}

/// The grounds that take a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundKind {
    Page,
    MailServers,
    File,
}

/// A way to compute a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Unary(Unary),
    Binary(Binary),
    PartsAtPattern,
    MatchesOf,
    Where,
    ForEach,
}

/// How tightly a value holds together, tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// A literal, a path, or anything in brackets.
    Atom,
    /// A form such as `count of`: before its operand in English, and after it in Korean.
    Tight,
    Otherwise,
    Product,
    Sum,
    /// `rounded to` and `for each of`.
    Loose,
    /// `a if condition else b`.
    Choice,
}

impl Form {
    /// The slot of a form's wording that holds a binder or a pattern.
    pub const NAME_SLOT: usize = 2;
    /// The slot that holds a condition.
    pub const CONDITION_SLOT: usize = 3;

    /// How tightly a value of this form holds together.
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Binary(Binary::Otherwise) => Precedence::Otherwise,
            Self::Binary(Binary::Times | Binary::DividedBy) => Precedence::Product,
            Self::Binary(Binary::Plus | Binary::Minus) => Precedence::Sum,
            Self::Binary(Binary::RoundedTo) | Self::ForEach => Precedence::Loose,
            _ => Precedence::Tight,
        }
    }

    /// Whether it is read as bare words, where those are text and it could be either.
    pub fn yields_to_words(self) -> bool {
        use Unary::{Average, Hour, Paragraphs, Sorted, Weekday};
        matches!(
            self,
            Self::Unary(Average | Hour | Paragraphs | Sorted | Weekday)
                | Self::Binary(Binary::Years)
        )
    }

    /// The loosest value that can stand in `slot` of this form's `phrase` without brackets.
    pub fn loosest_operand(self, phrase: &Phrase, slot: usize, locale: Locale) -> Precedence {
        let pieces = phrase.canonical(locale);
        let is_slot = |piece: &Piece| piece.slot() == Some(slot);
        if pieces.first().is_some_and(is_slot) {
            // Forms group from the left, so the left operand may be one of the same level.
            self.precedence()
        } else if pieces.last().is_some_and(is_slot) {
            match self.precedence() {
                Precedence::Loose => Precedence::Sum,
                Precedence::Sum => Precedence::Product,
                Precedence::Product => Precedence::Otherwise,
                _ => Precedence::Tight,
            }
        } else if locale == Locale::English {
            // The keywords on both sides act as brackets.
            Precedence::Choice
        } else {
            // Only a particle, which may be left out, would mark where a longer one begins.
            Precedence::Atom
        }
    }
}

/// The wording of `key`.
pub fn of<K: PartialEq>(table: &'static Wordings<K>, key: &K) -> Option<&'static Phrase> {
    table
        .iter()
        .find(|(row, _)| row == key)
        .map(|(_, phrase)| phrase)
}

/// The wording of `key`, with its slots filled.
pub fn say_row<K: PartialEq>(
    table: &'static Wordings<K>,
    key: K,
    locale: Locale,
    mood: Mood,
    slots: &[&str],
) -> String {
    match of(table, &key) {
        Some(phrase) => phrase.say(locale, mood, slots),
        None => String::new(),
    }
}

/// A relation and whether it is negative, in the way that both locales can say it. Only Korean has
/// `is not greater than`, so that becomes `is at most`.
pub fn canonical_relation(relation: Relation, negative: bool) -> (Relation, bool) {
    match (relation, negative) {
        (Relation::GreaterThan, true) => (Relation::AtMost, false),
        (Relation::AtMost, true) => (Relation::GreaterThan, false),
        (Relation::LessThan, true) => (Relation::AtLeast, false),
        (Relation::AtLeast, true) => (Relation::LessThan, false),
        unchanged => unchanged,
    }
}

/// Whether `is in` can list this value without square brackets.
pub fn is_literal(value: &Value) -> bool {
    use ValueKind::{Bool, Number, Percent, Text, Words};
    matches!(
        value.kind,
        Number(_) | Percent(_) | Bool(_) | Text(_) | Words(_)
    )
}

/// Whether Korean can say this value alone for `equals true`.
pub fn may_stand_alone(value: &Value) -> bool {
    matches!(
        value.kind,
        ValueKind::Path(_) | ValueKind::Spec(_) | ValueKind::ResultOf(_)
    )
}
