//! What reins last wrote to a file, so that it never replaces anything else.
//!
//! A receipt is a small file in `.reins/written/` beside the quest. Its name is the hash of the
//! written file's path, and its lines are hashes of content. It is no part of the Log, which the
//! commands that write such files only read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blake3::Hash;

use crate::Places;
use crate::platform::Replacement;

/// The folder of receipts, inside the quest's own folder.
const RECEIPTS: &str = "written";

/// The receipt for one path, which may not have been written yet.
pub struct Receipt<'a> {
    places: &'a Places,
    /// Where the receipt itself is.
    path: PathBuf,
}

impl<'a> Receipt<'a> {
    /// The receipt that the quest at `places` keeps for `file`.
    pub fn for_file(file: &Path, places: &'a Places) -> Self {
        let file = real_path(file);
        // A file inside the quest's folder is still known after the folder has moved.
        let quest_folder = real_path(places.folder());
        let relative = file.strip_prefix(quest_folder).unwrap_or(&file);
        let name = blake3::hash(relative.as_os_str().as_encoded_bytes()).to_hex();
        Self {
            places,
            path: places.own_folder().join(RECEIPTS).join(name.as_str()),
        }
    }

    /// Whether reins has ever written to the path.
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Whether reins wrote the content that has this hash.
    pub fn lists(&self, hash: Hash) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|lines| lines.contains(hash.to_hex().as_str()))
    }

    /// Makes these the only hashes that it lists.
    pub fn save(&self, hashes: impl IntoIterator<Item = Hash>) -> io::Result<()> {
        self.places.make_own_folder()?;
        fs::create_dir_all(self.places.own_folder().join(RECEIPTS))?;
        let replacement = Replacement::begin(&self.path)?;
        for hash in hashes {
            writeln!(replacement.file(), "{hash}")?;
        }
        replacement.finish()
    }
}

/// The hash of a file's content.
pub fn content_hash(file: &Path) -> io::Result<Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(file)?)?;
    Ok(hasher.finalize())
}

/// `path` with its links resolved. It is the same before the file is made as after.
fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    // The parent of a bare name is empty, and only `.` before it makes it a folder.
    if let (Some(parent), Some(name)) = (path.parent(), path.file_name())
        && let Ok(folder) = Path::new(".").join(parent).canonicalize()
    {
        return folder.join(name);
    }
    path.to_owned()
}
