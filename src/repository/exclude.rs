//! Having git ignore what a project's tools make, with no change to commit.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::git::Git;
use super::user::UserRepository;
use crate::{Error, Result};

impl UserRepository {
    /// Adds to `.git/info/exclude` those of `patterns` that git does not yet ignore in `folder`, and
    /// gives them.
    pub fn exclude<'p>(&self, folder: &Path, patterns: &[&'p str]) -> Result<Vec<&'p str>> {
        let mut missing = Vec::new();
        for pattern in patterns {
            let check = Git::as_user(folder, "check-ignore").args(["--quiet", "--no-index"]);
            let sample = pattern.replace('*', "sample");
            if !check.arg(sample).output()?.is_success() {
                missing.push(*pattern);
            }
        }
        if missing.is_empty() {
            return Ok(missing);
        }

        let info = self.git_folder.join("info");
        let path = info.join("exclude");
        let append = || -> io::Result<()> {
            fs::create_dir_all(&info)?;
            let mut file = OpenOptions::new().append(true).create(true).open(&path)?;
            writeln!(file, "\n{}", missing.join("\n"))
        };
        append().map_err(|error| Error::file("write", &path, &error))?;
        Ok(missing)
    }
}
