//! Holds an item's entries to what its documents would have saved.

use super::{GROUND, Recording, Replayed};
use crate::turn::{Attempt, Entry, Quest, Stamp, State, Turn};
use crate::value::Value;

/// An entry that replay does not bear out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discrepancy {
    /// Its place among the item's entries.
    pub entry: usize,
    pub why: String,
}

/// Replays each of an item's `entries` under the documents that `documents` gives for its stamp.
pub fn discrepancies<'d>(
    item: &Value,
    entries: &[Entry],
    documents: impl Fn(&Stamp) -> Option<(&'d Quest, &'d Turn)>,
) -> Vec<Discrepancy> {
    let mut found = Vec::new();
    // What the turn last replayed went on to save.
    let mut expected = Vec::new().into_iter();
    for (index, entry) in entries.iter().enumerate() {
        let (earlier, rest) = entries.split_at(index);
        if expected.next().is_some_and(|next| difference(entry, &next).is_none()) {
            continue;
        }
        let before = earlier.last().map(|last| (last.state, last.tries)).unwrap_or_default();
        let why = if entry.review.is_some() {
            let is_beside = before == (State::Review, entry.tries) && entry.state == State::Review;
            (!is_beside || entry.attempt.is_some()).then(|| "a review stands where none can".to_owned())
        } else if !before.0.is_open() {
            Some(format!("this entry follows the item's lock as {}", before.0))
        } else if let Some((quest, turn)) = documents(&entry.stamp) {
            let mut of_turn = rest.iter().take_while(|later| later.stamp == entry.stamp);
            let attempt = of_turn.find_map(|later| later.attempt.as_ref());
            match (Recording { quest, turn, item, earlier, first: entry, attempt }).replay() {
                Replayed::Saved(saved) => {
                    expected = saved.into_iter();
                    let nothing = || Some("on replay the turn saves nothing here".to_owned());
                    expected.next().map_or_else(nothing, |replayed| difference(entry, &replayed))
                }
                // Answers are kept with an attempt, so a turn that made none has kept none.
                Replayed::Unrecorded(what) if what == GROUND && attempt.is_none() && entry.state != State::Pass => None,
                Replayed::Unrecorded(what) => Some(format!("replay needs {what}, which was not recorded")),
            }
        } else {
            Some("the documents that it was made under are missing or were altered".to_owned())
        };
        found.extend(why.map(|why| Discrepancy { entry: index, why }));
    }
    found
}

/// The gravest way in which they differ. Trouble is compared by its kind, as its wording is the world's.
fn difference(recorded: &Entry, replayed: &Entry) -> Option<String> {
    let named = |what: &str, name: fn(&Entry) -> Option<&str>| {
        let [was, is] = [recorded, replayed].map(name);
        let [shown, replayed] = [was, is].map(|name| name.unwrap_or("none"));
        (was != is).then(|| format!("the recorded {what} is {shown}, but replay gives {replayed}"))
    };
    let parts = |a: &Attempt, b: &Attempt| {
        let same = [
            ("facts are", a.verdict == b.verdict),
            ("submission is", a.submission == b.submission),
            ("reply is", a.reply == b.reply),
            ("model is", (&a.model, a.tokens) == (&b.model, b.tokens)),
            ("system text is", a.system == b.system),
            ("prompt is", a.prompt == b.prompt),
        ];
        same.into_iter().find(|(_, same)| !same).map(|(part, _)| format!("the recorded {part} not what replay gives"))
    };
    let (was, is) = (recorded.tries, replayed.tries);
    let why = named("verdict", |entry| Some(entry.verdict()?.outcome.name()))
        .or_else(|| named("root cause", |entry| entry.verdict()?.root_cause.as_deref()))
        .or_else(|| named("trouble", |entry| Some(entry.trouble()?.kind.name())))
        .or_else(|| named("state", |entry| Some(entry.state.name())))
        .or_else(|| (was != is).then(|| format!("the recorded tries are {was}, but replay gives {is}")))
        .or_else(|| match (&recorded.attempt, &replayed.attempt) {
            (Some(a), Some(b)) => parts(a, b),
            (None, None) => None,
            _ => Some("only one of the record and its replay has an attempt".to_owned()),
        })
        .or_else(|| {
            let is_same_turn =
                (&recorded.stamp, recorded.driver, &recorded.review) == (&replayed.stamp, replayed.driver, &None);
            (!is_same_turn).then(|| "it belongs to another turn".to_owned())
        })?;
    let engine = &recorded.stamp.engine;
    Some(if engine == env!("CARGO_PKG_VERSION") { why } else { format!("{why} (it was recorded by reins {engine})") })
}
