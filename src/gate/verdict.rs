//! What a gate says of a submission.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::value::{Text, text};

const USUAL_FEEDBACK_BYTES: usize = 256;

/// What a gate makes of a submission, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    /// No rule counts against it.
    Pass,
    /// A person should look at it.
    Review,
    /// It is wrong, and may be tried again.
    Fail,
    /// The item is not one to work on.
    Skipped,
    /// The item must not be worked on.
    Blocked,
}

impl Outcome {
    /// Every outcome, from the mildest to the most severe.
    pub const ALL: [Self; 5] = [
        Self::Pass,
        Self::Review,
        Self::Fail,
        Self::Skipped,
        Self::Blocked,
    ];

    /// The outcome as it is printed, such as `PASS`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Review => "REVIEW",
            Self::Fail => "FAIL",
            Self::Skipped => "SKIPPED",
            Self::Blocked => "BLOCKED",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why one rule counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// The name of the rule.
    pub rule: Text,
    /// The path of the offending value, such as `who.anchors[1]`.
    #[serde(rename = "where")]
    pub place: String,
    /// What would have cleared the rule, in the gate's language.
    pub expected: String,
    /// The value that was found, shortened if it is long.
    pub actual: String,
    /// What the node's `show` lines gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}

/// A gate's judgment. Only a gate makes one that the ratchet will act on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The most severe outcome of the rules that counted.
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    /// The rule that gave the outcome. A PASS has none.
    pub root_cause: Option<Text>,
    /// The root cause's facts come first.
    pub facts: Vec<Fact>,
}

impl Verdict {
    pub(super) const PASS: Self = Self {
        outcome: Outcome::Pass,
        root_cause: None,
        facts: Vec::new(),
    };

    /// The text that `submit` prints and the next prompt ends with.
    pub fn feedback(&self) -> String {
        let Some(root_cause) = &self.root_cause else {
            return [self.outcome.name(), "."].concat();
        };
        let quoted = |text: &str| serde_json::to_string(text).unwrap_or_default();
        let mut lines = String::with_capacity(USUAL_FEEDBACK_BYTES);
        lines.extend([self.outcome.name(), ". root cause = ", root_cause]);
        for fact in &self.facts {
            if fact.rule == *root_cause {
                lines.push_str("\n  Fact");
            } else {
                lines.extend(["\n  Also ", &fact.rule]);
            }
            lines.extend([": where=", &fact.place]);
            lines.extend([" expected=", &quoted(&fact.expected)]);
            lines.extend([" actual=", &quoted(&fact.actual)]);
            for line in fact.evidence.iter().flat_map(|evidence| evidence.lines()) {
                lines.extend(["\n    ", line]);
            }
        }
        text::with_escaped_controls(lines)
    }

    /// The facts on one line, as the results file gives them.
    pub fn reason(&self) -> String {
        if self.facts.is_empty() {
            return self.outcome.to_string();
        }
        let describe = |fact: &Fact| {
            format!(
                "{}: {} (expected {}, got {})",
                fact.rule, fact.place, fact.expected, fact.actual
            )
        };
        let facts: Vec<_> = self.facts.iter().map(describe).collect();
        facts.join("; ")
    }
}

/// A verdict, or why there can be none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The gate judged the submission.
    Verdict(Verdict),
    /// The item or a ground is at fault, not the submission.
    Trouble(String),
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict(verdict) => f.write_str(&verdict.feedback()),
            Self::Trouble(why) => write!(f, "No verdict: {why}."),
        }
    }
}

/// As the commands print it: a verdict with its `feedback`, or `{verdict: null, trouble, detail}`.
impl Serialize for Ruling {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct WithFeedback<'v> {
            #[serde(flatten)]
            verdict: &'v Verdict,
            feedback: String,
        }
        match self {
            Self::Verdict(verdict) => WithFeedback {
                verdict,
                feedback: verdict.feedback(),
            }
            .serialize(serializer),
            Self::Trouble(why) => serializer.collect_map([
                ("verdict", None),
                ("trouble", Some("ITEM")),
                ("detail", Some(why.as_str())),
            ]),
        }
    }
}
