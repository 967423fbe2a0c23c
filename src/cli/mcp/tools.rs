//! What the four tools do.

use std::collections::BTreeSet;

use rmcp::model::JsonObject;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::picture::Rules;
use crate::runner::{Seat, Session, State, normalize_key};
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// How many digits of a number survive the protocol's floating point.
const EXACT_DIGITS: usize = f64::DIGITS as usize;

/// The tools of one connection, which all work on one session.
pub struct Tools {
    session: Session,
    /// On a repository, the name under which this connection holds its item.
    seat: Option<Seat>,
    /// The items that were handed out here and have had no reply.
    unanswered: BTreeSet<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NextArguments {
    key: Option<KeyArgument>,
    #[serde(rename = "as")]
    holder: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SubmitArguments {
    key: KeyArgument,
    submission: Json,
}

/// An item's key. Models often send one such as "17" as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`key` is not a string")]
enum KeyArgument {
    Text(String),
    Number(u64),
}

impl KeyArgument {
    fn normalized(self) -> String {
        match self {
            Self::Text(key) => normalize_key(&key),
            Self::Number(key) => key.to_string(),
        }
    }
}

impl Tools {
    pub fn new(mut session: Session) -> Result<Self> {
        let seat = session.has_workspaces().then(|| session.take_seat("mcp"));
        Ok(Self {
            session,
            seat: seat.transpose()?,
            unanswered: BTreeSet::new(),
        })
    }

    /// The tool's answer, or `None` if there is no such tool.
    pub fn call(&mut self, tool: &str, arguments: JsonObject) -> Option<Result<String>> {
        match tool {
            "next" => Some(self.next(arguments)),
            "submit" => Some(self.submit(arguments)),
            "status" => Some(self.status()),
            "rules" => Some(self.rules()),
            _ => None,
        }
    }

    fn next(&mut self, arguments: JsonObject) -> Result<String> {
        let help = "Give no arguments, or only `key` or `as`.";
        let NextArguments { key, holder } = parse(arguments, help)?;
        let key = key
            .map(KeyArgument::normalized)
            .filter(|key| !key.is_empty());

        let holder = holder.filter(|holder| !holder.is_empty());
        let next = match holder.as_ref().or(self.seat.as_ref().map(|it| &it.holder)) {
            Some(holder) => self.session.next_as(holder, key.as_deref())?,
            // Asking for an item by its key only shows it again.
            None => self.session.next(key.as_deref(), key.is_none())?,
        };
        if let Some(next) = next {
            self.unanswered.insert(next.key.clone());
            return Ok(json!(next).to_string());
        }

        let open = self.session.status()?.in_state(State::Todo);
        let note = match key {
            Some(key) => {
                self.unanswered.remove(key.as_str());
                format!("Item {key} is concluded or has no prompt. Call `next` with no key.")
            }
            None => self.why_none_is_free(open)?,
        };
        Ok(json!({"key": null, "note": note}).to_string())
    }

    fn why_none_is_free(&mut self, open: u64) -> Result<String> {
        if open == 0 {
            return Ok("No item is open. The quest is finished.".to_owned());
        }
        let obstacle = self.session.obstacles()?.into_iter().next();
        Ok(match (self.unanswered.first(), obstacle) {
            (Some(key), _) => format!(
                "No item is free. Item {key} was given out here and has had no reply: \
                 `next` with that key shows it."
            ),
            (None, Some(obstacle)) => format!("No item is free. Of {open} still open, {obstacle}."),
            (None, None) => format!(
                "No item is free. The {open} still open are claimed, for 30 minutes at most, \
                 or have no prompt."
            ),
        })
    }

    fn submit(&mut self, mut arguments: JsonObject) -> Result<String> {
        let help = "Give `key` and `submission`. Nothing was recorded.";
        if !self.session.needs_reply() && arguments.get("submission").is_none_or(Json::is_null) {
            arguments.insert("submission".to_owned(), json!(""));
        }
        let SubmitArguments { key, submission } = parse(arguments, help)?;
        let reply = reply_text(submission)?;
        let submitted = self.session.submit(&key.normalized(), &reply)?;
        self.unanswered.remove(&submitted.key);
        Ok(json!(submitted).to_string())
    }

    fn status(&mut self) -> Result<String> {
        Ok(json!(self.session.status()?).to_string())
    }

    fn rules(&mut self) -> Result<String> {
        // Rules that the Log has not adopted judge nothing, so they are not shown.
        if !self.session.gate_is_current()? {
            let quest = self.session.places().quest.display();
            return Err(Error::of(
                ErrorKind::DocumentsEdited,
                format!("the Log has another version of {quest}"),
                "Undo the edit, or have the quest's owner adopt it and start this server again.",
            ));
        }
        Ok(Rules::of(&self.session.documents().quest.gate).to_string())
    }
}

fn parse<T: DeserializeOwned>(arguments: JsonObject, help: &str) -> Result<T> {
    serde_json::from_value(arguments.into()).map_err(|error| {
        let cause = format!("the arguments are wrong: {error}");
        Error::of(ErrorKind::Usage, cause, help)
    })
}

/// The text for the gate to judge: a string as it is, and anything else as JSON.
fn reply_text(submission: Json) -> Result<String> {
    match submission {
        Json::String(reply) => Ok(reply),
        Json::Null => Err(Error::of(
            ErrorKind::Usage,
            "`submission` is null",
            "Give the reply. Nothing was recorded.",
        )),
        other if is_exact(&other) => Ok(other.to_string()),
        _ => Err(Error::of(
            ErrorKind::Usage,
            format!("a number of over {EXACT_DIGITS} digits may have been rounded on its way here"),
            "Send the same JSON as a string. Nothing was recorded.",
        )),
    }
}

/// Whether no number in `value` shows signs of having been rounded to a float.
fn is_exact(value: &Json) -> bool {
    match value {
        Json::Number(number) if number.is_f64() => {
            let scientific = format!("{:e}", number.as_f64().unwrap_or_default());
            let mantissa = scientific.chars().take_while(|c| *c != 'e');
            mantissa.filter(char::is_ascii_digit).count() <= EXACT_DIGITS
        }
        Json::Array(entries) => entries.iter().all(is_exact),
        Json::Object(fields) => fields.values().all(is_exact),
        _ => true,
    }
}
