//! Filling in the templates of `web/templates`. Their names' ending turns escaping on.

use indicatif::HumanCount;
use minijinja::value::Kwargs;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::assets::PageCode;
use super::{embeddable_json, words};
use crate::syntax::Locale;
use crate::{Error, Result};

macro_rules! templates {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../web/templates/", $name)))),+]
    };
}

const TEMPLATES: &[(&str, &str)] = templates!(
    "accuracy.html",
    "effects.html",
    "flips.html",
    "head.html",
    "parts.html",
    "pictures.html",
    "progress.html",
    "report.html",
    "serve.html"
);

/// The template of this name, filled with `values` and worded in `locale`.
pub fn render(name: &str, locale: Locale, values: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_loader(|wanted| {
        let found = TEMPLATES.iter().find(|(name, _)| *name == wanted);
        Ok(found.map(|(_, text)| (*text).to_owned()))
    });
    environment.add_filter("grouped", |number: u64| HumanCount(number).to_string());
    environment.add_function("say", move |english: &str, values: Kwargs| {
        words::say(locale, english, &values)
    });
    environment.add_function("item_address", |key: &str| address("item", "key", key));
    environment.add_function("items_address", |filter: &str, value: &str| {
        address("items", filter, value)
    });
    environment.add_global("can_draw", cfg!(feature = "graph"));

    let template = environment.get_template(name).map_err(unfilled)?;
    template.render(values).map_err(unfilled)
}

/// The values that `head.html` needs.
pub fn head_values(code: &PageCode, locale: Locale) -> Result<Value> {
    let translations = embeddable_json(words::translations(locale)).map_err(unfilled)?;
    Ok(context! {
        lang => if locale == Locale::Korean { "ko" } else { "en" },
        style => Value::from_safe_string(code.style.clone()),
        translations => Value::from_safe_string(translations),
    })
}

/// An address as `web/script/shared/address.js` reads it.
fn address(view: &str, name: &str, value: &str) -> String {
    let value: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    format!("#{view}?{name}={value}")
}

fn unfilled(error: impl std::fmt::Display) -> Error {
    Error::new(
        format!("cannot fill in the page: {error:#}"),
        "Report this as a bug.",
    )
}
