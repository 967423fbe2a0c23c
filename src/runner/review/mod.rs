//! People's decisions on locked items.
//!
//! `correction` turns what a person typed into a reply, `judging` has the gate judge it, and
//! `deciding` records the decision. `sheet` and `review_cell` find decisions in an edited table.

mod correction;
mod deciding;
mod judging;
mod review_cell;
mod sheet;

pub use self::correction::Correction;
pub use self::deciding::{Choice, Decided, Proposal};
pub use self::judging::Draft;
pub use self::sheet::SheetDecisions;
use super::places::Places;
use super::records::Records;
use super::session::{Options, Session};
use crate::value::{Text, text};
use crate::{Error, ErrorKind, Result};

impl Session {
    /// Like [`open`](Self::open), but with the Log's current documents if the quest is not on disk.
    /// A reviewer then needs only the Log.
    pub fn open_to_review(places: Places, options: Options) -> Result<Self> {
        if places.quest.exists() {
            return Self::open(places, options);
        }
        match Records::new(places.clone()).stored_documents()? {
            Some(documents) => Self::with_documents(documents, places, options),
            None => Self::open(places, options),
        }
    }

    /// Has the results file follow what people did. That stands whatever happens here, so a failure
    /// is only a warning.
    pub(super) fn refresh_results(&mut self) {
        let records = &mut self.records;
        if !self.runtime.exports() && !records.places.results.path().exists() {
            return;
        }
        if let Err(Error { cause, help, .. }) = records.append_results(true) {
            (records.notify)(&format!(
                "warning: {cause}\n  help: {help} The Log is whole, and `reins export` catches up."
            ));
        }
    }
}

/// The name under which a person acts: the one given, or else the user's.
pub fn name_of_person(given: Option<&str>) -> Result<Text> {
    let name = match given {
        Some(name) => name.to_owned(),
        None => whoami::username().unwrap_or_default(),
    };
    if text::is_blank(&name) {
        let cause = "there is no name to record this under";
        return Err(Error::of(ErrorKind::Usage, cause, "Give one with --by."));
    }
    let words: Vec<_> = name.split_whitespace().collect();
    Ok(text::nfc(&words.join(" ")).as_ref().into())
}
