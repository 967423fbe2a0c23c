//! Reading `backend:model[?option=value&…]`.

use std::sync::OnceLock;

use super::accounts::{Accounts, ReplyCap};
use super::agent::{self, AgentDriver};
use super::envelope::whole_number;
use super::price::{Price, PriceList};
use super::service::{self, Api};
use super::{Request, schema};
use crate::value::{Decimal, Type, Value, plain_decimal, text};
use crate::{Error, ErrorKind, Result};

/// The kind of model that the part before the colon names.
#[derive(Clone, Copy)]
pub enum Backend {
    Service(&'static Api),
    Agent(&'static AgentDriver),
    Exec,
    Answers,
}

static BACKENDS: [(&str, Backend); 11] = [
    ("ollama", Backend::Service(&service::ollama::API)),
    ("openai", Backend::Service(&service::openai::API)),
    ("anthropic", Backend::Service(&service::anthropic::API)),
    ("gemini", Backend::Service(&service::gemini::API)),
    ("xai", Backend::Service(&service::xai::API)),
    ("claude", Backend::Agent(&agent::claude::DRIVER)),
    ("codex", Backend::Agent(&agent::codex::DRIVER)),
    ("geminicli", Backend::Agent(&agent::gemini::DRIVER)),
    ("grok", Backend::Agent(&agent::grok::DRIVER)),
    ("exec", Backend::Exec),
    ("answers", Backend::Answers),
];

impl Backend {
    fn named(name: &str) -> Result<Self> {
        if let Some((_, backend)) = BACKENDS.iter().find(|(known, _)| *known == name) {
            return Ok(*backend);
        }
        let suggestion = suggest_among(name, "backends", &BACKENDS.map(|(known, _)| known));
        Err(Error::of(
            ErrorKind::Usage,
            format!(
                "there is no model backend `{}`",
                text::escape_controls(name)
            ),
            format!("{suggestion} A model is written backend:model, as in ollama:qwen3:8b."),
        ))
    }

    /// The options that may follow a `?`.
    fn options(self) -> Vec<&'static str> {
        match self {
            Self::Service(api) => [api.options, &["price"]].concat(),
            Self::Agent(driver) => [driver.options, &["price"]].concat(),
            Self::Exec | Self::Answers => Vec::new(),
        }
    }

    /// Fails unless the backend, called `name`, can do with nothing after its colon.
    fn check_default(self, name: &str) -> Result<()> {
        let (what, example) = match self {
            Self::Agent(_) => return Ok(()),
            Self::Service(api) => ("model", api.example),
            Self::Exec => ("command", "\"python3 model.py\""),
            Self::Answers => ("file", "answers.jsonl"),
        };
        Err(Error::of(
            ErrorKind::Usage,
            format!("`{name}` needs a {what}"),
            format!("Put one after the colon, as in {name}:{example}."),
        ))
    }
}

/// A model's name as the user wrote it, taken apart.
pub struct Spec {
    /// `backend:model`.
    pub name: String,
    pub backend: Backend,
    /// What follows the colon, without any options: a model, a command or a file.
    pub model: String,
    /// An object of the options given, each checked and typed.
    options: Value,
    /// The first shape that was asked for, and its [`schema::named`]. A run has only one shape.
    first_schema: OnceLock<(Type, Value)>,
}

impl Spec {
    pub fn parse(written: &str) -> Result<Self> {
        let written = written.trim();
        let name_end = written.find([':', '?']).unwrap_or(written.len());
        let (backend_name, rest) = written.split_at(name_end);
        let rest = rest.strip_prefix(':').unwrap_or(rest).trim_start();
        let backend = Backend::named(backend_name)?;

        let (model, query) = match backend {
            Backend::Service(_) | Backend::Agent(_) => rest.split_once('?').unwrap_or((rest, "")),
            // A command or a file's name may hold a question mark.
            Backend::Exec | Backend::Answers => (rest, ""),
        };
        let name = if model.is_empty() {
            backend.check_default(backend_name)?;
            backend_name.to_owned()
        } else {
            format!("{backend_name}:{model}")
        };
        Ok(Self {
            name,
            backend,
            model: model.to_owned(),
            options: parse_options(query, backend_name, &backend.options())?,
            first_schema: OnceLock::new(),
        })
    }

    /// The option's value, or null if it was not given.
    pub fn option(&self, name: &str) -> Value {
        self.options.field(name).clone()
    }

    /// The accounts for this model's calls. A service gives its `address`, and the cap on a reply
    /// that it sends when the user sets none.
    pub fn accounts(&self, address: Option<&str>, default_cap: Option<u32>) -> Accounts {
        let given = self.option("price");
        let given = given.as_text().and_then(|price| price.parse().ok());
        let prices = match (given, self.vendor()) {
            (Some(price), _) => PriceList::Given(price),
            (None, Some(vendor)) => PriceList::listed(vendor, address, &self.model),
            (None, None) => PriceList::Unknown,
        };
        let tier = self.option("service_tier").as_text().map(str::to_owned);
        let cap = match (whole_number(&self.option("max_output_tokens")), default_cap) {
            (Some(cap), _) => ReplyCap::Chosen(cap),
            (None, Some(cap)) => ReplyCap::Default(cap.into()),
            (None, None) => ReplyCap::None,
        };
        Accounts::new(prices, tier, cap)
    }

    /// The price table's name for the vendor that this backend belongs to.
    fn vendor(&self) -> Option<&'static str> {
        match self.name.split(':').next()? {
            "openai" | "codex" => Some("openai"),
            "anthropic" | "claude" => Some("anthropic"),
            "gemini" | "geminicli" => Some("google"),
            "xai" | "grok" => Some("x-ai"),
            _ => None,
        }
    }

    /// The start of the advice for a model that is unknown, which may be either of a run's two.
    pub fn check_the_name(&self) -> String {
        format!(
            "Check the name `{}` in --model, --escalate-to or the front matter",
            self.name
        )
    }

    /// Whether to ask for the reply as a stream.
    pub fn streams(&self) -> bool {
        self.option("stream") != Value::Bool(false)
    }

    /// The shape to send a schema of.
    pub fn shape<'a>(&self, request: &'a Request) -> Option<&'a Type> {
        request
            .shape
            .as_ref()
            .filter(|_| self.option("schema") != Value::Bool(false))
    }

    /// That shape as [`schema::named`] gives it.
    pub fn named_schema(&self, request: &Request) -> Option<Value> {
        let shape = self.shape(request)?;
        let (first, named) = self
            .first_schema
            .get_or_init(|| (shape.clone(), schema::named(shape)));
        Some(if first == shape {
            named.clone()
        } else {
            schema::named(shape)
        })
    }
}

fn suggest_among(written: &str, plural: &str, known: &[&str]) -> String {
    let otherwise = match known {
        [] => format!("It takes no {plural}."),
        _ => format!("The {plural} are: {}.", known.join(", ")),
    };
    crate::program::suggest(written, known.iter().copied(), &otherwise)
}

/// Reads `option=value&…` into an object.
fn parse_options(query: &str, backend_name: &str, known: &[&str]) -> Result<Value> {
    let mut options = Value::Null;
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (option, value) = pair.split_once('=').unwrap_or((pair, ""));
        if !known.contains(&option) {
            let shown = text::escape_controls(option);
            let cause = format!("`{backend_name}` has no option `{shown}`");
            return Err(Error::of(
                ErrorKind::Usage,
                cause,
                suggest_among(option, "options", known),
            ));
        }
        if !options.field(option).is_null() {
            let cause = format!("the option `{option}` is given twice");
            return Err(Error::of(ErrorKind::Usage, cause, "Remove one of them."));
        }
        options = options.with_field(option, parse_option(option, value)?);
    }
    Ok(options)
}

fn parse_option(option: &str, written: &str) -> Result<Value> {
    let boolean = || written.parse::<bool>().ok().map(Value::from);
    let one_of = |words: &[&str]| words.contains(&written).then(|| written.into());
    let (value, wanted) = match option {
        "temperature" => (temperature(written), "a number from 0 to 2"),
        "schema" | "stream" | "cache" => (boolean(), "true or false"),
        "think" => (
            boolean().or_else(|| one_of(&["low", "medium", "high", "max"])),
            "true, false, low, medium, high or max",
        ),
        "max_tokens_field" => (
            one_of(&["max_tokens", "max_completion_tokens"]),
            "max_tokens or max_completion_tokens",
        ),
        "price" => (
            written.parse::<Price>().ok().map(|_| written.into()),
            "the dollars for a million tokens in and for a million out, as in price=3/15",
        ),
        // Each model takes its own few words, so its server is the one to refuse the rest.
        "effort" => (word(written), "a word such as low, medium or high"),
        "service_tier" => (word(written), "a word such as flex or priority"),
        "version" => (
            Some(written.into()).filter(|date| Type::Date.accepts(date)),
            "a date, as in 2023-06-01",
        ),
        _ => (positive_integer(written), "a whole number above 0"),
    };
    value.ok_or_else(|| {
        let shown = text::escape_controls(written);
        let cause = format!("the option `{option}` cannot be `{shown}`");
        Error::of(ErrorKind::Usage, cause, format!("Give it {wanted}."))
    })
}

fn temperature(written: &str) -> Option<Value> {
    if written.is_empty() {
        return None;
    }
    // The zero lets `.5` through, and keeps a sign out.
    let number = plain_decimal(&format!("0{written}"))?;
    (number <= Decimal::TWO).then(|| number.into())
}

fn word(written: &str) -> Option<Value> {
    let is_word =
        !written.is_empty() && written.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    is_word.then(|| written.to_lowercase().as_str().into())
}

fn positive_integer(written: &str) -> Option<Value> {
    let number: u32 = written.parse().ok()?;
    (number > 0).then(|| number.into())
}
