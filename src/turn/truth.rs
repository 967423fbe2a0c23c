//! The `truth` setting: the item's fields that hold the right answers.
//!
//! They are kept from whatever could use them in two ways. They are taken out of every item before
//! a gate, a prompt or a turn sees it, which no spelling gets round. And a document that names one
//! is refused, so that its author learns why it would find nothing.

use std::borrow::Cow;

use super::codes::{BAD_SETTING, READS_TRUTH};
use super::quest::Quest;
use super::spans::span_of_key;
use crate::diagnostic::{Diagnostic, Span};
use crate::gate::Gate;
use crate::program::{Part, Program, suggest};
use crate::value::{Text, Type, Value, text};

/// What stands for the whole of a reply that is text.
const WHOLE_REPLY: [&str; 3] = ["answer", "submission", "reply"];

/// Where a quest's right answers are. It is empty without the setting.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    pub pairs: Vec<TruthPair>,
    /// Where the setting is written.
    pub span: Span,
}

/// A field of the submission, and the field of the item that says what it should be.
#[derive(Clone, Debug)]
pub struct TruthPair {
    /// The submission's field, as the setting spells it.
    pub name: Text,
    /// Its path below the submission. It is empty for a reply that is text.
    answer: Vec<Text>,
    pub answer_type: Type,
    /// The right answer's path below the item.
    pub label: Vec<Text>,
    /// Whether the gate declares the label with `may have`.
    pub is_optional: bool,
}

impl Truth {
    /// Resolves the `written` pairs of names against the gate's shapes.
    pub(super) fn new(
        written: &[(String, String)],
        gate: &Gate,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let Some(front_matter) = &gate.program.document.front_matter else {
            return Self::default();
        };
        let span = span_of_key(front_matter, "truth");
        let mut pairs = Vec::new();
        for (field, label) in written {
            match TruthPair::new(&text::nfc(field), &text::nfc(label), gate) {
                Some(pair) => pairs.push(pair),
                None if gate.program.is_stored => {}
                None => diagnostics.push(unknown_answer(field, gate, span)),
            }
        }
        Self { pairs, span }
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// `item` without its right answers.
    pub fn hidden_from<'v>(&self, item: &'v Value) -> Cow<'v, Value> {
        let mut visible = Cow::Borrowed(item);
        for pair in &self.pairs {
            visible = Cow::Owned(without(&visible, &pair.label));
        }
        visible
    }

    /// Whether this path below the item is a right answer, or a part of one.
    pub fn covers(&self, path: &[impl AsRef<str>]) -> bool {
        self.pairs.iter().any(|pair| {
            let mut names = pair.label.iter().zip(path);
            pair.label.len() <= path.len()
                && names.all(|(label, name)| is_same_name(label, name.as_ref()))
        })
    }

    /// Whether the item's `field` is a right answer, or holds one.
    pub(super) fn is_within(&self, field: &str) -> bool {
        self.pairs.iter().any(|pair| pair.label[0] == field)
    }

    /// Refuses each place where the rules or Definitions of `program` name a right answer.
    pub(super) fn refuse_readers(&self, program: &Program, diagnostics: &mut Vec<Diagnostic>) {
        if self.is_empty() || program.is_stored {
            return;
        }
        let definitions = program.definitions.iter().map(|it| Part::Value(&it.value));
        let rules = program.rules.iter();
        let rules = rules.map(|it| Part::Condition(&it.condition));
        let cases = program.cases.iter().flat_map(|case| case.parts());
        let nodes = program.cases.iter().flat_map(|case| &case.nodes);
        let shown = nodes.flat_map(|node| &node.show).map(Part::Value);

        let mut reported: Vec<Span> = Vec::new();
        for part in program.reach(definitions.chain(rules).chain(cases).chain(shown)) {
            let Part::Value(value) = part else { continue };
            let path = value.info.item_path.as_deref().unwrap_or_default();
            let is_around = |outer: &Span| {
                outer.file == value.span.file
                    && (outer.start..outer.end).contains(&value.span.start)
            };
            if self.covers(path) && !reported.iter().any(is_around) {
                reported.push(value.span);
                diagnostics.push(reads_truth("this", &path.join("."), value.span));
            }
        }
    }
}

impl TruthPair {
    /// The right answer that `item` holds, unless it is left blank.
    pub fn label_in(&self, item: &Value) -> Option<Value> {
        let label = value_at(item, &self.label);
        // An empty list is an answer: that there are none.
        (!label.is_empty() || label.as_list().is_some()).then_some(label)
    }

    /// The answer that `submission` gives. It is null if the field was left out.
    pub fn answer_in(&self, submission: &Value) -> Value {
        value_at(submission, &self.answer)
    }

    fn new(field: &str, label: &str, gate: &Gate) -> Option<Self> {
        let reply_type = gate.reply_type();
        let answer = match reply_type {
            Type::Shape(_) => path_in(reply_type, field),
            _ => WHOLE_REPLY.contains(&field).then(Vec::new)?,
        };
        let mut answer_type = reply_type;
        for name in &answer {
            let Type::Shape(shape) = answer_type else {
                return None;
            };
            answer_type = &shape.field(name)?.1.kind;
        }
        let label = path_in(gate.item_type(), label);
        let declared = gate.item_shape().and_then(|shape| shape.field(&label[0]));
        Some(Self {
            name: field.into(),
            answer,
            answer_type: answer_type.clone(),
            label,
            is_optional: declared.is_some_and(|(_, field)| field.optional),
        })
    }
}

/// The names in `written`, which dots part unless `owner` declares a field of that very name.
fn path_in(owner: &Type, written: &str) -> Vec<Text> {
    match owner {
        Type::Shape(shape) if shape.field(written).is_some() => vec![written.into()],
        _ => written.split('.').map(Text::from).collect(),
    }
}

/// Files spell one column in several ways, and none of them may get through.
fn is_same_name(a: &str, b: &str) -> bool {
    text::same(a.trim(), b.trim(), true)
}

/// What `value` holds at `path`. Through a list, it is a list of what each entry holds.
fn value_at(value: &Value, path: &[Text]) -> Value {
    match (value, path) {
        (_, []) => value.clone(),
        (Value::List(entries), _) => entries.iter().map(|it| value_at(it, path)).collect(),
        (_, [first, rest @ ..]) => {
            let alike = || value.fields().find(|(name, _)| is_same_name(name, first));
            match value.field(first) {
                Value::Null => alike().map_or(Value::Null, |(_, field)| value_at(field, rest)),
                field => value_at(field, rest),
            }
        }
    }
}

/// `value` without the field at `path`, which goes through a list to each of its entries.
fn without(value: &Value, path: &[Text]) -> Value {
    match (value, path) {
        (Value::List(entries), _) => entries.iter().map(|it| without(it, path)).collect(),
        (Value::Object(_), [first, rest @ ..]) => {
            let kept = value.fields().filter_map(|(name, field)| {
                if !is_same_name(name, first) {
                    return Some((name.clone(), field.clone()));
                }
                (!rest.is_empty()).then(|| (name.clone(), without(field, rest)))
            });
            Value::object(kept)
        }
        _ => value.clone(),
    }
}

/// The refusal of a `reader`, such as "the task", that names the right answer `label`.
pub(super) fn reads_truth(reader: &str, label: &str, span: Span) -> Diagnostic {
    let message = format!("{reader} reads `{label}`, which `truth` names as the right answer");
    let help = "Leave it out, since whatever reads the answer cannot be measured by it. If it is \
                not the answer, correct `truth` in the front matter.";
    READS_TRUTH.at(span, message, help)
}

/// Refuses a `path` below an item that leads to a right answer of one of the `feeders`, nearest
/// first. Each `parent` on it is the item of the next of them.
pub(super) fn refuse_reader_in_chain(
    feeders: &[&Quest],
    path: &[Text],
    span: Span,
) -> Option<Diagnostic> {
    let parents = (0..path.len()).filter(|&index| path[index] == "parent");
    let mut below_each = parents.map(|index| &path[index + 1..]).zip(feeders);
    below_each
        .any(|(below, feeder)| feeder.truth.covers(below))
        .then(|| reads_truth("this", &path.join("."), span))
}

fn unknown_answer(field: &str, gate: &Gate, span: Span) -> Diagnostic {
    let known: Vec<&str> = match gate.reply_type() {
        Type::Shape(shape) => shape.keys.iter().map(Text::as_str).collect(),
        _ => vec![WHOLE_REPLY[0]],
    };
    let otherwise = format!(
        "Write the reply's field first and the item's second. The reply has: {}.",
        known.join(", ")
    );
    let message = format!("`truth` names `{field}`, which is no field of the submission");
    BAD_SETTING.at(span, message, suggest(field, known, &otherwise))
}
