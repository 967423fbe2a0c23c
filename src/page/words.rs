//! The page's own words. They are written in English where they are used, and `web/korean.json`
//! translates them. `web/script/shared/words.js` does the same for the script.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indicatif::HumanCount;
use minijinja::Value;
use minijinja::value::Kwargs;

use crate::syntax::Locale;

type Translations = BTreeMap<String, String>;

static KOREAN: LazyLock<Translations> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../web/korean.json")).unwrap_or_default()
});

/// Each English phrase with its translation into `locale`.
pub fn translations(locale: Locale) -> &'static Translations {
    static NONE: Translations = Translations::new();
    match locale {
        Locale::English => &NONE,
        Locale::Korean => &KOREAN,
    }
}

/// Translates a phrase, and fills in each `{name}`. A `|` parts the singular from the plural, and
/// `count` chooses between them.
pub fn say(locale: Locale, english: &str, values: &Kwargs) -> Result<String, minijinja::Error> {
    let phrase = translations(locale).get(english);
    let phrase = phrase.map_or(english, String::as_str);
    let (one, many) = phrase.split_once('|').unwrap_or((phrase, phrase));
    let is_one = values.peek::<Option<u64>>("count")? == Some(1);

    let mut rest = if is_one { one } else { many };
    let mut said = String::new();
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        let value: Value = values.peek(name)?;
        said += before;
        said += &match value.as_usize().filter(|_| value.is_integer()) {
            Some(number) => HumanCount(number as u64).to_string(),
            None => value.to_string(),
        };
        rest = after;
    }
    Ok(said + rest)
}
