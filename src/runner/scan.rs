//! Bringing items into the Log.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::places::Places;
use super::session::{Session, Stage};
use crate::items::{self, Origin, Reading};
use crate::log::{Fields, Scanned, Walk};
use crate::turn::digest;
use crate::value::{Text, text};
use crate::{Error, Result};

/// Marks a Log that has scanned any of the front matter's files, and so takes whatever they gain.
const FOLLOWS: &str = "front matter";

impl Session {
    /// Adds the new items in `files`, or with none in the front matter's. `-` is standard input.
    pub fn scan(&mut self, files: &[PathBuf]) -> Result<Scanned> {
        let is_current = self.book.admit(&self.stage)?;
        let scanned = if files.is_empty() {
            let origins = self.own_origins()?;
            self.add(&origins, &[FOLLOWS, &fingerprint(&origins, self.places())], false)?
        } else {
            let origins = items::find(files, Path::new(""), &self.places().own_files())?;
            let own: FxHashSet<_> = real_paths(&self.own_origins().unwrap_or_default()).collect();
            let follows = real_paths(&origins).any(|path| own.contains(&path));
            self.add(&origins, follows.then_some(FOLLOWS).as_slice(), false)?
        };
        if !is_current {
            self.book.adopt(&self.stage)?;
        }
        Ok(scanned)
    }

    /// Scans the front matter's items if they are new or changed, and refuses documents that read
    /// what no item has.
    pub(super) fn scan_if_changed(&mut self) -> Result<()> {
        match self.own_origins() {
            Ok(origins) => self.follow(&origins)?,
            Err(error) if self.status()?.total() == 0 => return Err(error),
            Err(_) if self.stage.documents.quest.settings.items.is_empty() => {}
            // A worker needs only the Log, which holds every item.
            Err(error) => (self.book.notify)(&format!("Using only the items in the Log: {}.", error.cause)),
        }
        self.stage.check_fields(&self.book.log()?.fields()?)
    }

    fn follow(&mut self, origins: &[Origin]) -> Result<()> {
        // Taken first, so that a file which changes as it is read is read again.
        let mark = fingerprint(origins, self.places());
        if self.book.existing()?.map(|log| log.has_scanned(&mark)).transpose()? == Some(true) {
            return Ok(());
        }
        if self.is_selection(origins)? {
            self.add(&[], &[&mark], false)?;
            (self.book.notify)("This Log holds a selection of the quest's items. `reins scan` would add the rest.");
        } else {
            let Scanned { added, skipped, .. } = self.add(origins, &[FOLLOWS, &mark], true)?;
            (self.book.notify)(&format!("Scanned the items: {added} added, {skipped} skipped."));
        }
        Ok(())
    }

    /// Whether the Log was filled by hand with only some of these items, as it is to try the DONE
    /// ones again. Adding the others would have them all paid for twice.
    fn is_selection(&mut self, origins: &[Origin]) -> Result<bool> {
        if self.status()?.total() == 0 || self.book.log()?.has_scanned(FOLLOWS)? {
            return Ok(false);
        }
        let (mut keys, mut has_others) = (FxHashSet::default(), false);
        self.book.log()?.each_item(Walk::All, |item| {
            keys.insert(item.key);
            Ok(())
        })?;
        items::read(origins, &self.stage.reading(self.places()), |item| {
            has_others |= !keys.remove(&item.key);
            Ok(())
        })?;
        Ok(has_others && keys.is_empty())
    }

    /// The files that the front matter names.
    pub(super) fn own_origins(&self) -> Result<Vec<Origin>> {
        let (patterns, places) = (&self.stage.documents.quest.settings.items, self.places());
        if patterns.is_empty() {
            let help = "Run `reins scan FILE`, or put `items: FILE` in its front matter.";
            return Err(Error::new(format!("{} names no items", places.quest.display()), help));
        }
        items::find(patterns, places.quest.parent().unwrap_or(Path::new("")), &places.own_files())
    }

    /// With `check`, nothing is added unless the documents can then run.
    fn add(&mut self, origins: &[Origin], marks: &[&str], check: bool) -> Result<Scanned> {
        let (stage, places, interrupt) = (&self.stage, self.book.places.clone(), &self.waiter.interrupt);
        let scanned = self.book.log()?.scan(|scan| {
            items::read(origins, &stage.reading(&places), |item| match interrupt.is_raised() {
                true => Err(Error::new("the scan was interrupted", "It added nothing. Run the command again.")),
                false => scan.add(item.key, item.content),
            })?;
            if check {
                stage.check_fields(scan.fields()?)?;
            }
            marks.iter().try_for_each(|mark| scan.mark(mark))
        })?;
        if scanned.changed > 0 {
            let more = scanned.changed.saturating_sub(scanned.changed_keys.len() as u64);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            (self.book.notify)(&format!(
                "warning: the same key came with different content, and the stored item stays: {}{more}\n  \
                 help: To work on the new content, give it a new key or use a new --session.",
                scanned.changed_keys.join(", ")
            ));
        }
        Ok(scanned)
    }
}

impl Stage {
    pub fn reading<'a>(&'a self, places: &'a Places) -> Reading<'a> {
        let quest = &self.documents.quest;
        Reading { shape: quest.gate.item_shape(), key: quest.settings.key.as_deref(), folder: places.folder() }
    }

    pub fn check_fields(&self, fields: &Fields) -> Result<()> {
        if fields.is_empty() {
            return Ok(());
        }
        for (path, line) in self.documents.item_paths() {
            if let Some((name, known)) = fields.lacks(path.iter().map(Text::as_str)) {
                let help = match text::nearest(name, known.iter().copied()) {
                    Some(near) => format!("Did you mean `{near}`?"),
                    None if known.is_empty() => "Check the name.".to_owned(),
                    None => format!("The items have: {}.", text::cut(&known.join(", "), 300)),
                };
                return Err(Error::new(
                    format!("{} reads `item`.`{}`, which no item has", line(), path.join("`.`")),
                    format!("{help} If it may be absent, declare it under `item` with `may have`."),
                ));
            }
        }
        Ok(())
    }
}

fn real_paths(origins: &[Origin]) -> impl Iterator<Item = PathBuf> {
    origins.iter().filter_map(|origin| origin.path()?.canonicalize().ok())
}

/// Changes when any of the files does.
fn fingerprint(origins: &[Origin], places: &Places) -> Text {
    let mut facts = String::new();
    for path in origins.iter().filter_map(Origin::path) {
        let about = path.metadata().ok().map(|about| (about.len(), about.modified().ok()));
        let _ = write!(facts, "{:?}", (path.strip_prefix(places.folder()).unwrap_or(path), about));
    }
    digest([facts.as_str()])
}
