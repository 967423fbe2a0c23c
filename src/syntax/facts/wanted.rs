//! Kinds of value in words: the declared types, and what an operation needs of its operands.

use super::Template;
use crate::syntax::Locale;
use crate::value::{Shape, Type, Value};

/// What a value should have been, for a test or a computation to use it.
#[derive(Clone, Debug)]
pub enum WantedKind {
    OfType(Type),
    AnyValue,
    List,
    Object,
    /// Of at most 28 digits.
    ShortNumber,
    NonZeroNumber,
    DecimalPlaces,
    NonEmptyText,
    /// A number, a date or a time.
    Ordered,
    /// A time, with or without a date.
    TimeOfDay,
    EmailOrUrl,
    ListOfText,
    ListOfNumbers,
    ListOfOrdered,
    /// Numbers, dates, times or texts.
    ListToSort,
    /// A list of the same kind of value as the one that is sought in it.
    ListOfSameKind,
    /// Numbers whose sum has at most 28 digits.
    SmallerNumbers,
    ShorterList {
        max_visits: usize,
    },
    /// Text, and not a list of texts.
    OneText,
    JsonOutput,
    /// A program and its arguments.
    CommandLine,
    CommandLineWithoutShell,
    CommandArgument,
    CommandArgumentWithoutNul,
    CommandArgumentThatIsNoOption,
}

impl WantedKind {
    pub const TEXT: Self = Self::OfType(Type::Text);
    pub const NUMBER: Self = Self::OfType(Type::Number);
    pub const DATE: Self = Self::OfType(Type::Date);

    /// Such as `a list of numbers`.
    pub fn describe(&self, locale: Locale) -> String {
        let (english, korean) = match self {
            Self::OfType(kind) => return describe_type(locale, kind),
            Self::ShorterList { max_visits } => {
                let template = Template::new(
                    "a shorter list, as one judgment visits at most {0} entries",
                    "더 짧은 목록 (판정 한 번에 항목을 {0}개까지만 살핀다)",
                );
                return template.fill(locale, &[&max_visits.to_string()]);
            }
            Self::AnyValue => ("a value", "값"),
            Self::List => ("a list", "목록"),
            Self::Object => ("an object", "객체"),
            Self::ShortNumber => ("a number of at most 28 digits", "28자리 이하의 숫자"),
            Self::NonZeroNumber => ("a number other than 0", "0이 아닌 숫자"),
            Self::DecimalPlaces => ("a whole number of places", "정수로 된 자릿수"),
            Self::NonEmptyText => ("text that is not empty", "비어 있지 않은 텍스트"),
            Self::Ordered => ("a number, a date or a time", "숫자, 날짜 또는 시각"),
            Self::TimeOfDay => (
                "a time, or a date with a time",
                "시각 또는 시각이 있는 날짜",
            ),
            Self::CommandLine => (
                "a command, with every quotation closed,",
                "따옴표가 모두 닫힌 명령",
            ),
            Self::CommandLineWithoutShell => (
                "a command that needs no shell (put one with && or | inside sh -c '…')",
                "셸이 필요 없는 명령 (&& 나 | 가 있으면 sh -c '…' 안에 쓴다)",
            ),
            Self::EmailOrUrl => ("an email address or a URL", "이메일 주소 또는 URL"),
            Self::ListOfText => ("a list of text", "텍스트의 목록"),
            Self::ListOfNumbers => ("a list of numbers", "숫자의 목록"),
            Self::ListOfOrdered => (
                "a list of numbers, of dates or of times",
                "숫자의 목록, 날짜의 목록 또는 시각의 목록",
            ),
            Self::ListToSort => (
                "a list of numbers, of dates, of times or of texts",
                "숫자, 날짜, 시각, 텍스트 중 한 가지로만 된 목록",
            ),
            Self::ListOfSameKind => ("a list of that kind of value", "같은 종류의 값으로 된 목록"),
            Self::SmallerNumbers => (
                "numbers whose sum has at most 28 digits",
                "합계가 28자리 이하인 숫자들",
            ),
            Self::OneText => (
                "one text to search (test a list's entries with `any of`)",
                "검색할 텍스트 하나 (목록은 항목마다 따로 검사해야 한다)",
            ),
            Self::JsonOutput => ("JSON as the command's output", "JSON 으로 된 명령 출력"),
            Self::CommandArgument => (
                "text or a number for a command",
                "명령에 넣을 텍스트 또는 숫자",
            ),
            Self::CommandArgumentWithoutNul => (
                "text with no NUL for a command",
                "명령에 넣을, NUL 이 없는 텍스트",
            ),
            Self::CommandArgumentThatIsNoOption => (
                "a value that the command would not take for an option",
                "명령이 옵션으로 읽지 않을 값",
            ),
        };
        Template::new(english, korean).text(locale).to_owned()
    }
}

/// A type in words that a model can follow. The English is the type's own `Display`, which
/// diagnostics use too.
pub fn describe_type(locale: Locale, kind: &Type) -> String {
    match locale {
        Locale::English => kind.to_string(),
        Locale::Korean => korean_type(kind),
    }
}

fn korean_type(kind: &Type) -> String {
    let words = match kind {
        Type::Anything => "아무 값",
        Type::Text => "텍스트",
        Type::Integer => "정수",
        Type::Number => "숫자",
        Type::Boolean => "true 또는 false",
        Type::Email => "이메일 주소",
        Type::Date => "YYYY-MM-DD 꼴의 날짜",
        Type::Time => "HH:MM 꼴의 시각",
        Type::Url => "http 또는 https URL",
        Type::Json => "올바른 JSON 을 담은 텍스트",
        Type::OneOf(choices) => {
            let choices: Vec<_> = choices.iter().map(Value::to_json).collect();
            return format!("{} 중 하나", choices.join(", "));
        }
        Type::List(entry) => return format!("각 항목이 {}인 목록", korean_type(entry)),
        Type::Shape(shape) => return korean_shape(shape),
    };
    words.to_owned()
}

fn korean_shape(shape: &Shape) -> String {
    let mut fields = Vec::new();
    for field in &shape.fields {
        let optional = if field.optional { " (선택)" } else { "" };
        let kind = korean_type(&field.kind);
        fields.push(format!("\"{}\"{optional}: {kind}", field.name));
    }
    format!("{{{}}} 꼴의 JSON 객체", fields.join("; "))
}
