//! What each address does. Only a POST changes anything, or runs a command.

use std::collections::HashMap;
use std::str::FromStr;

use hyper::Method;
use hyper::body::Bytes;
use minijinja::{Value, context};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::workbench::Workbench;
use super::{editing, preview, progress, review, search};
use crate::load::load_gate;
use crate::page::assets::{PageCode, web_files};
use crate::page::{overview, templates};
use crate::syntax::Locale;
use crate::{Error, ErrorKind, Result};

const SCRIPTS: &[&str] = web_files!("script/serve":
    "keys.js", "api.js", "frame.js", "progress.js", "fields.js", "answer.js", "queue.js",
    "review.js", "editor.js", "documents.js", "main.js"
);
const STYLES: &[&str] = web_files!("style": "serve.css", "review.css", "documents.css");

pub fn page_code() -> PageCode {
    PageCode::new(SCRIPTS, STYLES)
}

/// A request that the guard has let in.
pub struct Asked {
    pub method: Method,
    pub path: String,
    pub query: HashMap<String, String>,
    /// Whether Korean is the browser's first language.
    pub prefers_korean: bool,
    pub body: Bytes,
}

/// The body of an answer.
pub struct Content {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

pub fn answer(bench: &Workbench, code: &PageCode, asked: &Asked) -> Result<Content> {
    let locale = asked.locale().unwrap_or_default();
    match (asked.method.as_str(), asked.path.as_str()) {
        ("GET", "/") => page(bench, code, asked),
        ("GET", "/api/outline") => json(progress::outline(bench)?),
        ("GET", "/api/progress") => json(progress::figures(bench, locale)?),
        ("GET", "/api/accuracy") => json(progress::accuracy(bench, locale)?),
        ("GET", "/api/items") => json(search::find(bench, &search::Search::of(asked)?)?),
        ("GET", "/api/item") => json(review::reviewable(bench, asked.text("key"))?),
        ("GET", "/api/attachment") => Ok(Content {
            // The script says what the bytes are, so that no browser opens them by this address.
            media_type: "application/octet-stream",
            bytes: review::attachment(bench, asked.text("key"), asked.text("hash"))?,
        }),
        ("POST", "/api/judge") => json(review::judge(bench, asked.posted()?)?),
        ("POST", "/api/decide") => json(review::decide(bench, asked.posted()?)?),
        ("GET", "/api/document") => json(editing::read(bench, asked.choice("role")?)?),
        ("POST", "/api/check") => json(editing::findings(bench, &asked.posted()?)),
        ("POST", "/api/preview") => json(preview::preview(bench, &asked.posted()?, locale)?),
        ("POST", "/api/flips") => json(preview::flips(bench, &asked.posted()?, locale)?),
        ("POST", "/api/save") => json(editing::save(bench, &asked.posted()?)?),
        (method, path) => Err(Error::of(
            ErrorKind::NotFound,
            format!("there is nothing to {method} at {path}"),
            "Open the address that `reins serve` printed.",
        )),
    }
}

/// The page is in the language that was chosen, or else in Korean if the gate or the browser is.
fn page(bench: &Workbench, code: &PageCode, asked: &Asked) -> Result<Content> {
    // The page is where a gate with errors gets mended, so it must open without one.
    let quest = load_gate(&bench.places.quest).ok();
    let gate = quest.as_ref().map(|(quest, _)| &quest.gate);
    let gate_locale = gate.map(|gate| gate.program.locale).unwrap_or_default();
    let usual = if asked.prefers_korean {
        Locale::Korean
    } else {
        gate_locale
    };
    let locale = asked.locale().unwrap_or(usual);
    let values = context! {
        title => overview::title(gate),
        reviewer => bench.reviewer.as_str(),
        script => Value::from_safe_string(code.script.clone()),
        ..templates::head_values(code, locale)?
    };
    Ok(Content {
        media_type: "text/html; charset=utf-8",
        bytes: templates::render("serve.html", locale, values)?.into(),
    })
}

fn json(data: impl Serialize) -> Result<Content> {
    let unwritable = |error| {
        Error::new(
            format!("cannot write JSON: {error}"),
            "Report this as a bug.",
        )
    };
    Ok(Content {
        media_type: "application/json",
        bytes: serde_json::to_vec(&data).map_err(unwritable)?,
    })
}

impl Content {
    /// An error as the page's script reads it, or else as plain text.
    pub fn of_error(error: &Error, is_for_script: bool) -> Self {
        let (media_type, text) = if is_for_script {
            let json = serde_json::json!({"cause": error.cause, "help": error.help});
            ("application/json", json.to_string())
        } else {
            ("text/plain; charset=utf-8", format!("error: {error}\n"))
        };
        Self {
            media_type,
            bytes: text.into(),
        }
    }
}

impl Asked {
    /// A parameter of the query. One that is not given is empty.
    pub fn text(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    pub fn number<N: FromStr>(&self, name: &str) -> Result<Option<N>> {
        match self.text(name) {
            "" => Ok(None),
            digits => digits
                .parse()
                .map(Some)
                .map_err(|_| malformed(format!("`{name}` is not a number"))),
        }
    }

    /// A parameter that names a variant of `T`.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let chosen = T::deserialize(self.text(name).into_deserializer());
        chosen.map_err(|error: value::Error| malformed(format!("`{name}`: {error}")))
    }

    fn posted<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(malformed)
    }

    fn locale(&self) -> Option<Locale> {
        match self.text("lang") {
            "en" => Some(Locale::English),
            "ko" => Some(Locale::Korean),
            _ => None,
        }
    }
}

pub fn malformed(why: impl std::fmt::Display) -> Error {
    let cause = format!("the request is malformed: {why}");
    Error::of(ErrorKind::Usage, cause, "Check the address.")
}
