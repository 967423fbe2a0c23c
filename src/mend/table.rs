//! The near misses: what people write, and the one spelling that the language has for it.
//!
//! A row is a pattern and its replacement. It may be tried anywhere, as the parser has the last
//! word. It belongs here only if nobody could mean anything else by it.
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `a\|b`, `[a\|b]` | one of these words; one of them or none |
//! | `(a\|b)` | one of these words, which is kept as a slot is |
//! | `@line`, `@test`, `@end` | the start of the line; the start of a test; the end of a test |
//! | `{path}` and the like | a slot, which `pattern::Slot` describes |
//!
//! In a replacement, `{0}` is what the first slot matched, and `~이` is a particle that is made to
//! fit the sound before it.

use super::probe::LineKind;

/// A pattern and its replacement.
pub type NearMiss = (&'static str, &'static str);

/// A name that lacks its backticks where a line declares it. These come before all other rows, so
/// that the words of the name are left as they are.
#[rustfmt::skip]
pub const DECLARATIONS: &[(LineKind, NearMiss)] = &[
    (LineKind::Subject, ("@line this document is {words} @end", "this document is `{0}`")),
    (LineKind::Definition, ("@line {words} (means|reads)", "`{0}` {1}")),
    (LineKind::Field, ("(has|have) {words} as", "{0} `{1}` as")),
    (LineKind::Rule, ("@line {words} when", "`{0}` when")),
    (LineKind::Case, ("@line in case of {words} @end", "in case of `{0}`")),
    (LineKind::Node, ("@line {words} is (a|an) (counter|general|except)", "`{0}` is {1} {2}")),
    (LineKind::Node, ("@line {words} must hold", "`{0}` must hold")),
];

/// The rows that say which of two numbers is larger, and would be unclear of a date or a rank.
#[rustfmt::skip]
pub const ON_NUMBERS: &[NearMiss] = &[
    ("is over|above", "is greater than"),
    ("is higher|larger|bigger than", "is greater than"),
    ("is under|below", "is less than"),
    ("is lower|smaller than", "is less than"),
    ("is not over|above", "is at most"),
    ("is not under|below", "is at least"),
    ("is no|not higher|larger|bigger than", "is at most"),
    ("is no|not lower|smaller than", "is at least"),
    ("is at or above|over", "is at least"),
    ("is at or below|under", "is at most"),
    ("is negative @end", "is less than 0"),
    ("is positive @end", "is greater than 0"),
    ("is|equals zero @end", "equals 0"),
    ("보다 높으면", "보다 크면"),
    ("보다 낮으면", "보다 작으면"),
];

/// The rows for an English document.
#[rustfmt::skip]
pub const ENGLISH: &[NearMiss] = &[
    // Comparisons.
    ("[is] >", "is greater than"),
    ("[is] <", "is less than"),
    ("[is] >=|≥", "is at least"),
    ("[is] <=|≤", "is at most"),
    ("[is] =|==|===", "equals"),
    ("[is] !=|!==|≠|<>", "does not equal"),
    ("is more than", "is greater than"),
    ("is fewer than", "is less than"),
    ("is greater|more then", "is greater than"),
    ("is less|fewer then", "is less than"),
    ("exceeds|exceed", "is greater than"),
    ("is in excess of", "is greater than"),
    ("does not exceed", "is at most"),
    ("is no|not more|greater than", "is at most"),
    ("is no|not less|fewer than", "is at least"),
    ("is greater|more [than] or equal to", "is at least"),
    ("is less|fewer [than] or equal to", "is at most"),
    ("is equal to or greater|more than", "is at least"),
    ("is equal to or less|fewer than", "is at most"),
    ("equals|meets or exceeds", "is at least"),
    ("is up to and including", "is at most"),
    ("is|equals {amount} or more|greater @end", "is at least {0}"),
    ("is|equals {amount} or less|fewer @end", "is at most {0}"),
    ("is|equals {amount} or over|above|higher @end", "is at or above {0}"),
    ("is|equals {amount} or under|below|lower @end", "is at or below {0}"),
    ("{value} (greater|less|more|fewer) than", "{0} is {1} than"),
    ("{value} at (least|most)", "{0} is at {1}"),
    ("between {amount} and {amount} [,] inclusive", "between {0} and {1}"),
    ("is from {amount} to {amount} [inclusive]", "is between {0} and {1}"),
    // Equality.
    ("is [exactly] {value}", "equals {0}"),
    ("is not {value}", "does not equal {0}"),
    ("is equal|identical to", "equals"),
    ("equals to|exactly", "equals"),
    ("{value} equal [to]", "{0} equals"),
    ("is the same as", "equals"),
    ("is not equal|identical to", "does not equal"),
    ("is not the same as", "does not equal"),
    ("is different from|to|than", "does not equal"),
    ("differs from", "does not equal"),
    ("is other than", "does not equal"),
    ("does not equal to", "does not equal"),
    ("{value} not equal|equals [to]", "{0} does not equal"),
    ("{flag} is|equals yes @end", "{0} equals true"),
    ("{flag} is|equals no @end", "{0} equals false"),
    ("@test {flag} @end", "{0} equals true"),
    ("@test {rule} @end", "{0} holds"),
    ("{rule} applies", "{0} holds"),
    // Lists.
    ("is one|any of", "is in"),
    ("is among", "is in"),
    ("is none of", "is not in"),
    ("is not one|any of", "is not in"),
    ("is not among", "is not in"),
    ("{value} not in", "{0} is not in"),
    ("is|equals [either|in] {alternatives} @end", "is in {0}"),
    ("is not [in] {alternatives} @end", "is not in {0}"),
    ("is neither {value} nor {value} @end", "is not in [{0}, {1}]"),
    ("(one|any) of {alternatives} @end", "{0} of {1}"),
    ("all of {conjuncts} @end", "all of {0}"),
    ("contains|includes [either] {alternatives} @end", "contains any of {0}"),
    ("contains|includes [both] {conjuncts} @end", "contains all of {0}"),
    ("does not contain|include {alternatives} @end", "does not contain any of {0}"),
    ("contains none of", "does not contain any of"),
    ("contains at least one of", "contains any of"),
    ("(any|all) {path} as", "{0} of {1} as"),
    // Absence.
    ("is blank|missing|absent|null @end", "is empty"),
    ("is not blank|missing|absent|null @end", "is not empty"),
    ("is given|present|provided @end", "is not empty"),
    ("is not given|present|provided @end", "is empty"),
    // Text.
    ("includes", "contains"),
    ("{value} contain", "{0} contains"),
    ("does not include|contains", "does not contain"),
    ("(contains|contain) word", "{0} the word"),
    ("(contains|contain) the text", "{0}"),
    ("begins with", "starts with"),
    ("does not begin with", "does not start with"),
    ("ends in", "ends with"),
    ("does not end in", "does not end with"),
    ("(matches|match) [the] regex|regexp", "{0} pattern"),
    ("(matches|match) the pattern", "{0} pattern"),
    ("[,] case-insensitive|case-insensitively @end", "ignoring case"),
    ("[,] regardless of case @end", "ignoring case"),
    ("is valid", "is a valid"),
    ("is not valid", "is not a valid"),
    ("is an invalid", "is not a valid"),
    ("(valid|as) [an] email address", "{0} Email"),
    // Lengths and counts.
    ("is longer than {amount} (characters|words|lines|sentences) [long]", "has more than {0} {1}"),
    ("is shorter than {amount} (characters|words|lines|sentences) [long]", "has less than {0} {1}"),
    ("@test {path} has|is|contains {bound} characters|chars [long] @end", "length of {0} is {1}"),
    (
        "@test {path} has|is|contains {bound} (words|lines|sentences|paragraphs) [long] @end",
        "count of {2} of {0} is {1}",
    ),
    ("@test {path} exceeds {amount} (characters|words) @end", "{0} has more than {1} {2}"),
    ("@test {list} has|contains {bound} entries|items|elements @end", "count of {0} is {1}"),
    ("@test there are|is {bound} {list} @end", "count of {1} is {0}"),
    ("@test there are|is no {list} @end", "{0} is empty"),
    ("number of", "count of"),
    ("number|count of characters in|of", "length of"),
    ("number|count of entries|items in", "count of"),
    ("count of (words|lines|sentences|paragraphs) in", "count of {0} of"),
    ("word count of", "count of words of"),
    ("number of (days|years) from", "{0} from"),
    ("(days|years) since {path}", "{0} from {1} to today"),
    // Other values.
    ("total of", "sum of"),
    ("mean|avg of", "average of"),
    ("maximum|max|largest of", "greatest of"),
    ("minimum|min|smallest of", "least of"),
    ("unique {path}", "distinct {0}"),
    ("lowercase [of]", "lower case of"),
    ("uppercase [of]", "upper case of"),
    ("day of [the] week of", "weekday of"),
    ("{amount} percent of", "{0}% of"),
    ("+", "plus"),
    // Between two numbers, a dash may be a range.
    ("{path} -|−", "{0} minus"),
    ("-|− {path}", "minus {0}"),
    ("*|×", "times"),
    ("multiplied by", "times"),
    ("/|÷", "divided by"),
    ("rounded to {amount} decimal places|place", "rounded to {0} places"),
    ("rounded to {amount} decimals", "rounded to {0} places"),
    ("the {path}", "{0}"),
    ("the (count|sum|average|length|least|greatest|first|last|domain|weekday) of", "{0} of"),
    ("the (days|years) from", "{0} from"),
    // Dates.
    ("is later than", "is after"),
    ("is earlier than", "is before"),
    ("is prior to", "is before"),
    ("comes|falls (before|after)", "is {0}"),
    ("is on or before", "is not after"),
    ("is on or after", "is not before"),
    ("is no|not later than", "is not after"),
    ("is no|not earlier than", "is not before"),
    ("{date} is in the future @end", "{0} is after today"),
    ("{date} is in the past @end", "{0} is before today"),
    // Verbs.
    ("isn't|isn’t|aren't|aren’t", "is not"),
    ("doesn't|doesn’t", "does not"),
    ("are", "is"),
    // Statements.
    ("@line {name} if|whenever", "{0} when"),
    ("when all [of] the following @end", "when both"),
    ("when any [of] the following @end", "when either"),
    ("as {words} (satisfies|satisfy|where)", "as `{0}` {1}"),
    ("@line {name} is|equals|=", "{0} means"),
    ("@line can|might have", "may have"),
    ("@line must have", "has"),
    ("@line has [an] optional", "may have"),
    ("(has|have) a|an {name}", "{0} {1}"),
    ("(has|have) {name} :", "{0} {1} as"),
    ("(has|have) {name} of type", "{0} {1} as"),
    ("as a|an (Text|String|Number|Integer|Boolean|Date|Time|Email|URL) @end", "as {0}"),
    ("as [a] whole number @end", "as Integer"),
    ("as yes/no|true/false @end", "as Boolean"),
    ("as yes|true or no|false @end", "as Boolean"),
    ("as [an] array of", "as a list of"),
    ("@line in the case of", "in case of"),
    ("is [a] (counter|general) [rule]", "is a {0} rule"),
    ("is a counter-rule", "is a counter rule"),
    ("is [an] except|exception [rule]", "is an except rule"),
    ("@line {name} must be true", "{0} must hold"),
    ("level:", "level"),
    ("at|with level", "level"),
];

/// The rows for a Korean document.
#[rustfmt::skip]
pub const KOREAN: &[NearMiss] = &[
    ("{value} [을|를|이|가] 초과하면|초과한다면|넘으면|넘는다면|초과면|초과이면", "{0} 보다 크면"),
    ("{value} [을|를] 초과하지|넘지 않으면", "{0} 이하면"),
    ("{value} 미만이면|미만이라면", "{0} 보다 작으면"),
    ("보다 많으면|많다면|크다면", "보다 크면"),
    ("보다 적으면|적다면|작다면", "보다 작으면"),
    ("{value} 보다|과|와 크거나|많거나 같으면", "{0} 이상이면"),
    ("{value} 보다|과|와 작거나|적거나 같으면", "{0} 이하면"),
    ("이상이라면", "이상이면"),
    ("이하라면", "이하면"),
    ("{path} [이|가] > {value} [이면|면]", "{0} ~이 {1} 보다 크면"),
    ("{path} [이|가] < {value} [이면|면]", "{0} ~이 {1} 보다 작으면"),
    ("{path} [이|가] >=|≥ {value} [이면|면]", "{0} ~이 {1} 이상이면"),
    ("{path} [이|가] <=|≤ {value} [이면|면]", "{0} ~이 {1} 이하면"),
    ("{path} [이|가] =|== {value} [이면|면]", "{0} ~이 {1} ~과 같으면"),
    ("{path} [이|가] !=|≠ {value} [이면|면]", "{0} ~이 {1} ~과 같지 않으면"),
    ("{path} 이|가 {value} 이면|면|이라면|라면", "{0} ~이 {1} ~과 같으면"),
    ("{path} 이|가 {value} 이|가 아니면|아니라면", "{0} ~이 {1} ~과 같지 않으면"),
    ("같다면|동일하면|일치하면", "같으면"),
    ("다르면|다르다면", "같지 않으면"),
    ("동일하지|일치하지 않으면", "같지 않으면"),
    ("{flag} 이|가 거짓이면", "{0} ~이 false 와 같으면"),
    ("비었으면|비었다면|비어있다면|비어있으면", "비어 있으면"),
    ("비어있지 않으면", "비어 있지 않으면"),
    ("포함한다면", "포함하면"),
    ("{path} 에 {value} 이|가 포함되면|포함되어있으면|들어있으면", "{0} ~이 {1} ~을 포함하면"),
    ("보다 빠르면", "보다 이르면"),
    ("의 합|총합", "의 합계"),
    ("의 평균", "의 평균값"),
    ("의 갯수|건수", "의 개수"),
    ("의 글자수", "의 길이"),
    ("+", "더하기"),
    ("{path} -|−", "{0} 빼기"),
    ("-|− {path}", "빼기 {0}"),
    ("*|×", "곱하기"),
    ("/|÷", "나누기"),
    ("{name} . {name}", "{0} 의 {1}"),
    ("{name} 입니다", "{0} 이다"),
    ("의미한다|뜻합니다", "뜻한다"),
    ("갖는다|가집니다", "가진다"),
    ("규칙입니다", "규칙이다"),
];

/// Tests that the parser reads, and that nobody means. No fix may lead to one.
#[rustfmt::skip]
pub const SENSELESS: &[NearMiss] = &[
    ("@test {date} is greater|less|at than|least|most {amount}", ""),
    // `receipt` is missing is said of one that is false.
    ("{flag} is [not] empty", ""),
];

/// Names of types from elsewhere, and plurals.
pub const TYPES: &[NearMiss] = &[
    ("String|Strings|Str|Texts|문자열|텍스트", "Text"),
    ("Int|Ints|Integers|정수", "Integer"),
    ("Float|Double|Decimal|Numeric|Numbers|숫자", "Number"),
    ("Money", "Currency"),
    ("Bool|Booleans", "Boolean"),
    ("Dates|날짜", "Date"),
    ("E-mail|Emails|이메일", "Email"),
    ("URLs", "URL"),
];
