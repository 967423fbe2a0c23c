//! What the evaluator asks of the outside world, and the answers that an attempt records.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::value::{Text, Value};

/// Something that only the caller can find out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The page at this URL: `{status, body, text}`.
    Page(Text),
    /// This domain's MX hosts: a list of text.
    MailServers(Text),
    /// The text of the file at this path, or null if there is none that may be read.
    File(Text),
    /// The outcome of a command: `{"exit code", output, errors}`, and `data` if the output is JSON.
    Command {
        words: Vec<Text>,
        within_seconds: u64,
    },
    /// A command or a file, as it is at the tip of the repository.
    BeforeChange(Box<Question>),
    /// The difference from the tip to the judged commit: `{paths, "added lines", "removed lines",
    /// files}`. Each file has `path`, `status` (added, modified or deleted) and its own lines.
    Change,
    /// The commit that a submission comes to, and what it should have left alone. Only an attempt
    /// asks this, and no rule.
    Commit,
    /// Likewise, the earlier items that would no longer pass on that commit.
    Broken,
    /// Whether another item's answer has this value: true or false.
    AlreadyPassed(TestedValue),
    /// A host's predicate: true, false, or a number from -1 to 1.
    Predicate(Call),
    /// A host's value.
    Value(Call),
    /// Whether the condition of this index holds. Only the prover is asked; null is undecided.
    Assumption(u32),
}

impl Question {
    /// Whether it is about files on this machine or other items, so that its answer may not outlast
    /// a call to a model.
    pub fn is_local(&self) -> bool {
        self.is_about_files() || matches!(self, Self::AlreadyPassed(_))
    }

    /// Whether a quest on a repository has it answered from there.
    pub fn is_about_files(&self) -> bool {
        matches!(
            self,
            Self::File(_)
                | Self::Command { .. }
                | Self::BeforeChange(_)
                | Self::Change
                | Self::Commit
                | Self::Broken
        )
    }
}

/// A value that a gate tests with `was already passed`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TestedValue {
    /// What is tested, such as `question` or `pairs[].question`. It does not change when the gate
    /// is translated, or its Definitions are renamed.
    pub name: Text,
    /// In the one form that it shares with every value that counts as the same.
    pub value: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignoring_case: bool,
}

impl TestedValue {
    /// Space around a text makes it no new one.
    pub fn new(name: Text, value: &Value, ignoring_case: bool) -> Self {
        let value = match value.as_text() {
            Some(text) => Value::from(text.trim()).canonical(ignoring_case),
            None => value.canonical(ignoring_case),
        };
        Self {
            name,
            value,
            ignoring_case,
        }
    }
}

/// A call to a host function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    /// The alias and the name as written, joined by a dot.
    pub name: Text,
    /// The values of the `with` Definitions. One with `as` is `{value, as}`.
    pub with: Vec<Value>,
    /// The binders in scope, which the host sees as further fields of the context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bound: Vec<(Text, Value)>,
}

/// What the caller found out for a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Value(Value),
    /// A predicate's result with its `fact`: `{where, expected, actual}`, or text.
    Explained {
        result: Value,
        fact: Value,
    },
    /// No answer, and why. It costs no try.
    Trouble(String),
}

/// The answers given so far, in the order given. A question is asked at most once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(Question, Answer)>", into = "Vec<(Question, Answer)>")]
pub struct Answers {
    given: Vec<(Question, Answer)>,
    /// Where each question is in `given`.
    positions: FxHashMap<Question, usize>,
}

impl Answers {
    /// The answer to `question`, if one was given.
    pub fn get(&self, question: &Question) -> Option<&Answer> {
        let position = *self.positions.get(question)?;
        self.given.get(position).map(|(_, answer)| answer)
    }

    /// Keeps the first answer to each question.
    pub fn insert(&mut self, question: Question, answer: Answer) {
        if !self.positions.contains_key(&question) {
            self.positions.insert(question.clone(), self.given.len());
            self.given.push((question, answer));
        }
    }

    /// Takes out the answers that `is_taken` picks, so that their questions are asked again.
    #[must_use]
    pub fn split_off(&mut self, is_taken: impl Fn(&Question, &Answer) -> bool) -> Self {
        let given = std::mem::take(&mut self.given).into_iter();
        let (taken, kept): (Vec<_>, Vec<_>) =
            given.partition(|(question, answer)| is_taken(question, answer));
        *self = kept.into();
        taken.into()
    }

    /// Each question with its answer, in the order given.
    pub fn iter(&self) -> impl Iterator<Item = &(Question, Answer)> {
        self.given.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }
}

impl From<Vec<(Question, Answer)>> for Answers {
    fn from(pairs: Vec<(Question, Answer)>) -> Self {
        let mut answers = Self::default();
        for (question, answer) in pairs {
            answers.insert(question, answer);
        }
        answers
    }
}

impl From<Answers> for Vec<(Question, Answer)> {
    fn from(answers: Answers) -> Self {
        answers.given
    }
}

/// Repeats `evaluate` until it breaks with a result. Each time that it goes on with a question
/// instead, `answer` is called and the answer is kept. An error from `answer` ends the loop.
#[inline]
pub(crate) fn ask_until_done<T, E>(
    mut evaluate: impl FnMut(&Answers) -> ControlFlow<T, Question>,
    mut answer: impl FnMut(&Question, &Answers) -> Result<Answer, E>,
) -> Result<T, E> {
    let mut answers = Answers::default();
    loop {
        match evaluate(&answers) {
            ControlFlow::Break(result) => return Ok(result),
            ControlFlow::Continue(question) => {
                let given = answer(&question, &answers)?;
                answers.insert(question, given);
            }
        }
    }
}
