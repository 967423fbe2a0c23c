//! The day, month and year of one date.

use jiff::civil::Date;

/// In English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Turkish and Russian.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari stycznia ocak января",
    "february februar février fevrier febrero febbraio fevereiro februari lutego şubat февраля",
    "march märz maerz mrz mars marzo março maart mrt marca mart марта",
    "april avril abril aprile kwietnia nisan апреля",
    "may mai mayo maggio maio mei maja mayıs мая",
    "june juni juin junio giugno junho czerwca haziran июня",
    "july juli juillet julio luglio julho lipca temmuz июля",
    "august août aout agosto augustus sierpnia ağustos августа",
    "september septembre septiembre settembre setembro września eylül сентября",
    "october oktober octobre octubre ottobre outubro października ekim октября",
    "november novembre noviembre novembro listopada kasım ноября",
    "december dezember décembre decembre diciembre dicembre dezembro grudnia aralık декабря",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// Words that say nothing once the numbers are known.
const FILLERS: [&str; 17] = [
    "st", "nd", "rd", "th", "day", "of", "er", "º", "de", "del", "년", "월", "일", "年", "月",
    "日", "号",
];

/// What `written` is if the day comes before the month, and if the month comes first.
/// Its year must have four digits.
pub fn readings(written: &str) -> [Option<Date>; 2] {
    let written = written.to_lowercase();
    let numbers: Vec<_> = written
        .split(|c: char| !c.is_ascii_digit())
        .filter(|part| !part.is_empty())
        .collect();
    let is_separator = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",./-".contains(c);
    let is_idle =
        |word: &str| word.is_empty() || FILLERS.contains(&word) || is_one_of(word, WEEKDAYS);
    // Any other word must name a month.
    let words = written.split(is_separator).filter(|word| !is_idle(word));
    let months: Vec<_> = words.map(month_named).collect();
    let only = |date| [date; 2];
    match (numbers.as_slice(), months.as_slice()) {
        ([year, day] | [day, year], [Some(month)]) if year.len() == 4 => {
            only(date(year, &month.to_string(), day))
        }
        ([year, month, day], []) if year.len() == 4 => only(date(year, month, day)),
        // Nobody who writes the month first writes it with points.
        ([day, month, year], []) if written.contains('.') => only(date(year, month, day)),
        ([first, second, year], []) => [date(year, second, first), date(year, first, second)],
        ([digits], []) if digits.len() == 8 && digits.starts_with(['1', '2']) => {
            only(digits.parse().ok())
        }
        _ => [None; 2],
    }
}

/// Whether `word` is one of `names`, or the first three letters or more of one.
fn is_one_of(word: &str, names: &str) -> bool {
    word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
}

/// The number of the month, if `word` names exactly one.
pub fn month_named(word: &str) -> Option<usize> {
    let mut months = (1..)
        .zip(MONTHS)
        .filter(|(_, names)| is_one_of(word, names));
    let (month, _) = months.next()?;
    months.next().is_none().then_some(month)
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    if year.len() != 4 {
        return None;
    }
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}
