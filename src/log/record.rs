//! An entry as the Log stores it: the JSON that is hashed.
//!
//! Each type here spells out the stored form of one that the rest of the crate works with, through
//! serde's `remote`. The compiler holds the two to the same fields, so changing a working type
//! cannot change the format unnoticed. To keep old entries readable, a new field needs `default`,
//! and a renamed one needs `rename`.

use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::eval::{self, Answer, Answers, Question};
use crate::gate::{Fact, Outcome, Verdict};
use crate::turn::{
    Attempt, Decision, Dollars, Driver, Entry, Mark, ModelCall, RunFigures, Script, Stamp, State,
    Streaks, Tokens, Trouble, TroubleKind,
};
use crate::value::{Text, Value};

pub(super) fn write(entry: &Entry) -> crate::Result<String> {
    super::to_json(&Stored(entry))
}

pub(super) fn read(json: &str) -> serde_json::Result<Entry> {
    serde_json::from_str(json).map(|Stored(entry)| entry)
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Entry")]
struct EntryRecord {
    #[serde(with = "stored")]
    stamp: Stamp,
    #[serde(with = "stored")]
    driver: Option<Driver>,
    #[serde(with = "stored")]
    streaks: Streaks,
    #[serde(with = "stored")]
    state: State,
    tries: u32,
    #[serde(with = "stored")]
    attempt: Option<Attempt>,
    #[serde(with = "stored", default, skip_serializing_if = "Option::is_none")]
    review: Option<Decision>,
    #[serde(with = "stored", default, skip_serializing_if = "Option::is_none")]
    mark: Option<Mark>,
    #[serde(default, skip_serializing_if = "Not::not")]
    withheld: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stamp")]
struct StampRecord {
    time: Text,
    run: Text,
    engine: Text,
    gate: Text,
    turn: Text,
    item: Text,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<crate::turn::AttachedFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Driver", rename_all = "lowercase")]
enum DriverRecord {
    Next,
    Submit,
    Loop,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Streaks")]
struct StreaksRecord {
    outages: u32,
    losses: u32,
    #[serde(with = "stored", default, skip_serializing_if = "Option::is_none")]
    figures: Option<RunFigures>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RunFigures")]
struct RunFiguresRecord {
    spend: Dollars,
    tokens: u64,
    concluded: u8,
    passes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "State", rename_all = "UPPERCASE")]
enum StateRecord {
    Todo,
    Pass,
    Review,
    Done,
    Skipped,
    Blocked,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Decision")]
struct DecisionRecord {
    accepted: bool,
    note: String,
    #[serde(default)]
    by: Text,
    #[serde(default)]
    needed: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    corrects: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    overridden: bool,
    #[serde(with = "stored", default, skip_serializing_if = "Option::is_none")]
    judged: Option<Box<Attempt>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mark", rename_all = "lowercase")]
enum MarkRecord {
    Drawn,
    Redo { by: Text },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Attempt")]
struct AttemptRecord {
    model: Option<Text>,
    system: Option<String>,
    prompt: Option<String>,
    reply: Option<String>,
    #[serde(with = "stored")]
    verdict: Option<Verdict>,
    submission: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values: Option<Value>,
    #[serde(with = "stored")]
    trouble: Option<Trouble>,
    #[serde(with = "stored")]
    answers: Answers,
    #[serde(with = "stored", default, skip_serializing_if = "Answers::is_empty")]
    answers_before: Answers,
    #[serde(with = "stored", default, skip_serializing_if = "Vec::is_empty")]
    scripts: Vec<Script>,
    #[serde(default, skip_serializing_if = "Not::not")]
    awaits_ground: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    judged_again: bool,
    #[serde(with = "stored")]
    tokens: Tokens,
    #[serde(with = "stored", default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<ModelCall>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Verdict")]
struct VerdictRecord {
    #[serde(with = "stored", rename = "verdict")]
    outcome: Outcome,
    root_cause: Option<Text>,
    #[serde(with = "stored")]
    facts: Vec<Fact>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "UPPERCASE")]
enum OutcomeRecord {
    Pass,
    Review,
    Fail,
    Skipped,
    Blocked,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Fact")]
struct FactRecord {
    rule: Text,
    #[serde(rename = "where")]
    place: String,
    expected: String,
    actual: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Trouble")]
struct TroubleRecord {
    #[serde(with = "stored")]
    kind: TroubleKind,
    detail: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TroubleKind", rename_all = "UPPERCASE")]
enum TroubleKindRecord {
    Service,
    Item,
    Conflict,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Question", rename_all = "snake_case")]
enum QuestionRecord {
    Page(Text),
    MailServers(Text),
    File(Text),
    Command {
        words: Vec<Text>,
        within_seconds: u64,
    },
    BeforeChange(#[serde(with = "stored")] Box<Question>),
    Change,
    Commit,
    Broken,
    AlreadyPassed(#[serde(with = "stored")] eval::TestedValue),
    Predicate(#[serde(with = "stored")] eval::Call),
    Value(#[serde(with = "stored")] eval::Call),
    Assumption(u32),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "eval::TestedValue")]
struct TestedValueRecord {
    name: Text,
    value: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ignoring_case: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "eval::Call")]
struct HostCallRecord {
    name: Text,
    with: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bound: Vec<(Text, Value)>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Answer", rename_all = "snake_case")]
enum AnswerRecord {
    Value(Value),
    Explained { result: Value, fact: Value },
    Trouble(String),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Script")]
struct ScriptRecord {
    path: Text,
    hash: Text,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tokens")]
struct TokensRecord {
    prompt: Option<u64>,
    reply: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cache_read: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cache_write: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reasoning: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ModelCall")]
struct CallRecord {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    model: Option<Text>,
    #[serde(with = "stored")]
    tokens: Tokens,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cost: Option<Dollars>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    batch: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

/// A type that has a stored form.
trait HasRecord: Sized {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

macro_rules! recorded_as {
    ($($working:ty => $record:ty),* $(,)?) => {$(
        impl HasRecord for $working {
            fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$record>::serialize(self, serializer)
            }

            fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$record>::deserialize(deserializer)
            }
        }
    )*};
}

recorded_as! {
    Answer => AnswerRecord,
    Attempt => AttemptRecord,
    ModelCall => CallRecord,
    Driver => DriverRecord,
    Entry => EntryRecord,
    eval::Call => HostCallRecord,
    eval::TestedValue => TestedValueRecord,
    Fact => FactRecord,
    Outcome => OutcomeRecord,
    Question => QuestionRecord,
    RunFigures => RunFiguresRecord,
    Decision => DecisionRecord,
    Mark => MarkRecord,
    Script => ScriptRecord,
    Stamp => StampRecord,
    State => StateRecord,
    Streaks => StreaksRecord,
    Tokens => TokensRecord,
    Trouble => TroubleRecord,
    TroubleKind => TroubleKindRecord,
    Verdict => VerdictRecord,
}

impl<T: HasRecord> HasRecord for Option<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(Stored).serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|Stored(value)| value))
    }
}

impl<T: HasRecord> HasRecord for Box<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::write(self, serializer)
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(deserializer).map(Self::new)
    }
}

impl<T: HasRecord> HasRecord for Vec<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(Stored))
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?
            .into_iter()
            .map(|Stored(value)| value)
            .collect())
    }
}

/// A list of pairs.
impl HasRecord for Answers {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.iter()
                .map(|(question, answer)| (Stored(question), Stored(answer))),
        )
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut answers = Self::default();
        for (Stored(question), Stored(answer)) in Vec::deserialize(deserializer)? {
            answers.insert(question, answer);
        }
        Ok(answers)
    }
}

/// Has serde take a value in its stored form.
struct Stored<T>(T);

impl<T: HasRecord> Serialize for Stored<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.write(serializer)
    }
}

impl<'de, T: HasRecord> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(deserializer).map(Self)
    }
}

/// Likewise for a field.
mod stored {
    use super::{Deserializer, HasRecord, Serializer};

    pub(super) fn serialize<T: HasRecord, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        value.write(serializer)
    }

    pub(super) fn deserialize<'de, T: HasRecord, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        T::read(deserializer)
    }
}
