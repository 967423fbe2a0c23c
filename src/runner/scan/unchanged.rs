//! The files of a folder that a scan need not read again.
//!
//! A scan that took in the whole source leaves a note in the Log, with a short hash for each file
//! that is one text: of the gate, and of the file's name, size and time. The next scan that nobody
//! asked for leaves the items of a file as they are, if its hash is there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::ItemSource;
use crate::Result;
use crate::items::{Origin, ReadOptions};
use crate::log::Scan;
use crate::runner::source_home::nanoseconds;
use crate::value::Text;

const HASH_DIGITS: usize = 16;

/// The files that a scan is about to read, beside those that the last one did.
pub(super) struct KnownFiles {
    note_name: String,
    /// The hashes that the last scan left, one after another.
    earlier: String,
    /// Likewise, those of `names`.
    current: String,
    names: Vec<Text>,
}

impl KnownFiles {
    /// `files` are those of this scan, each with its name in the Log.
    pub fn new<'o>(
        scan: &mut Scan,
        source: ItemSource,
        reading: &ReadOptions,
        files: impl Iterator<Item = (&'o Origin, &'o Text)>,
    ) -> Result<Self> {
        let note_name = format!("files of {}", source.home.note_name());
        let mut known = Self {
            earlier: scan.log().read_note(&note_name)?.unwrap_or_default(),
            note_name,
            current: String::new(),
            names: Vec::new(),
        };
        // Any other attachment can change while the file that names it does not.
        let stands_alone = reading.attach.is_none_or(|field| field == "path");
        for (origin, name) in files.filter(|(it, _)| stands_alone && it.is_one_text(reading)) {
            let mut hasher = blake3::Hasher::new();
            hasher
                .update(source.gate.as_bytes())
                .update(name.as_bytes());
            hasher.update(&origin.stamp.size.to_le_bytes());
            hasher.update(&nanoseconds(origin.stamp.modified).to_le_bytes());
            known.current += &hasher.finalize().to_hex()[..HASH_DIGITS];
            known.names.push(name.clone());
        }
        Ok(known)
    }

    /// For each file that need not be read, the ids of its items.
    pub fn unchanged(&self, scan: &mut Scan) -> Result<FxHashMap<&str, Vec<i64>>> {
        let earlier: FxHashSet<_> = self.earlier.as_bytes().chunks(HASH_DIGITS).collect();
        let mut unchanged = FxHashMap::default();
        for (name, hash) in (self.names.iter()).zip(self.current.as_bytes().chunks(HASH_DIGITS)) {
            if earlier.contains(hash) {
                unchanged.insert(name.as_str(), Vec::new());
            }
        }
        if unchanged.is_empty() {
            return Ok(unchanged);
        }
        scan.each_key(|id, key, file| {
            // The item of a renamed file keeps a key that a new file may now have a claim to.
            let number = key.strip_prefix(file);
            if !number.is_some_and(|number| number.is_empty() || number.starts_with('#')) {
                unchanged.remove(file);
            } else if let Some(ids) = unchanged.get_mut(file) {
                ids.push(id);
            }
        })?;
        unchanged.retain(|_, ids| !ids.is_empty());
        Ok(unchanged)
    }

    /// Notes these files for the next scan, or unless the Log `is_in_step` with them all, none.
    pub fn note(&self, scan: &mut Scan, is_in_step: bool) -> Result<()> {
        let note = if is_in_step { &self.current } else { "" };
        if note == self.earlier {
            return Ok(());
        }
        scan.write_note(&self.note_name, note)
    }
}
