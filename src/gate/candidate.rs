//! What a repository says of a change, as an attempt records it among its answers.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::eval::{Answer, Answers, Question};
use crate::value::{Text, Value};

/// The commit that a submission comes to. It answers [`Question::Commit`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// The change, merged onto the tip. After a conflict, the change as the agent left it.
    pub commit: Text,
    /// Its only parent, which is the tip unless there was a conflict.
    pub parent: Text,
    /// The paths at which it could not be merged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<Vec<String>>,
    /// The first few things that it should have left alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offences: Vec<Offence>,
    /// Whether it has more lines than rules can be given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub too_large: bool,
}

/// A path that a change should have left alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offence {
    /// From the root of the repository.
    pub path: String,
    pub kind: OffenceKind,
}

/// What is wrong with an [`Offence`]'s path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OffenceKind {
    Protected,
    LinkOutside,
    NestedRepository,
    Submodule,
}

/// An item that no longer holds. A list of them answers [`Question::Broken`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenItem {
    /// The item's key.
    pub key: Text,
    /// What the gate says of it now, with its facts.
    pub feedback: String,
}

impl Candidate {
    /// The one that `answers` hold, if they do.
    pub fn among(answers: &Answers) -> Option<Self> {
        read_answer(answers, &Question::Commit)
    }

    /// Whether its lines are there to be read.
    pub fn has_change(&self) -> bool {
        self.conflicts.is_none() && !self.too_large
    }

    /// Its recorded form.
    pub fn to_answer(&self) -> Answer {
        write_answer(self)
    }
}

impl BrokenItem {
    /// Those that `answers` hold.
    pub(super) fn among(answers: &Answers) -> Vec<Self> {
        read_answer(answers, &Question::Broken).unwrap_or_default()
    }

    /// The recorded form of a list of them.
    pub(crate) fn to_answer(broken: &[Self]) -> Answer {
        write_answer(&broken)
    }
}

/// The `paths` of the answer to [`Question::Change`].
pub fn changed_paths(change: &Value) -> Vec<Text> {
    let paths = change.field("paths").as_list().unwrap_or_default().iter();
    paths.filter_map(Value::as_text).map(Text::from).collect()
}

fn read_answer<T: DeserializeOwned>(answers: &Answers, question: &Question) -> Option<T> {
    match answers.get(question)? {
        Answer::Value(value) => serde_json::from_str(&value.to_json()).ok(),
        Answer::Explained { .. } | Answer::Trouble(_) => None,
    }
}

fn write_answer(answer: &impl Serialize) -> Answer {
    let json = serde_json::to_string(answer).unwrap_or_default();
    match Value::from_stored_json(&json) {
        Ok(value) => Answer::Value(value),
        Err(error) => Answer::Trouble(error.to_string()),
    }
}
