//! One run of an agent's program, being put together.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::home::PrivateHome;
use crate::Error;
use crate::environment::Environment;
use crate::models::{CallFailure, Spec};
use crate::platform::HOME_VARIABLE;

/// The arguments, variables, input and files of one run. Dropping it removes the files.
pub struct Launch<'a> {
    /// Holds the run's files, its home, and any empty folder that it runs in.
    scratch: tempfile::TempDir,
    /// Where the program runs.
    pub folder: PathBuf,
    /// The user's variables, which the program is given too.
    pub environment: &'a Environment,
    pub arguments: Vec<OsString>,
    /// These override the user's.
    pub variables: Vec<(&'static str, OsString)>,
    /// What the program reads on standard input.
    pub input: String,
}

impl<'a> Launch<'a> {
    /// A run in an empty folder of its own.
    pub fn new(environment: &'a Environment) -> Result<Self, CallFailure> {
        let mut launch = Self::in_folder(environment, Path::new(""))?;
        launch.folder = launch.new_folder("empty")?;
        Ok(launch)
    }

    pub fn in_folder(environment: &'a Environment, folder: &Path) -> Result<Self, CallFailure> {
        Ok(Self {
            scratch: tempfile::tempdir().map_err(unwritable(&std::env::temp_dir()))?,
            folder: folder.to_owned(),
            environment,
            arguments: Vec::new(),
            variables: Vec::new(),
            input: String::new(),
        })
    }

    /// Makes a folder among the run's files.
    pub fn new_folder(&self, name: &str) -> Result<PathBuf, CallFailure> {
        let path = self.path(name);
        std::fs::create_dir(&path).map_err(unwritable(&path))?;
        Ok(path)
    }

    /// Where the run's file of this name is, or would be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Adds fixed arguments, written with spaces between them.
    pub fn flags(&mut self, flags: &'static str) {
        self.arguments.extend(flags.split(' ').map(OsString::from));
    }

    pub fn option(&mut self, flag: &str, value: impl Into<OsString>) {
        self.arguments.extend([flag.into(), value.into()]);
    }

    /// Names the model, unless the program is to use its default.
    pub fn model(&mut self, flag: &str, spec: &Spec) {
        if !matches!(spec.model.as_str(), "" | "default") {
            self.option(flag, &spec.model);
        }
    }

    /// Says how hard the model is to think, if its name does.
    pub fn effort(&mut self, flag: &str, spec: &Spec) {
        if let Some(effort) = spec.option("effort").as_text() {
            self.option(flag, effort);
        }
    }

    pub fn variable(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    /// Writes one of the run's files.
    pub fn file(
        &self,
        name: &str,
        content: &(impl AsRef<[u8]> + ?Sized),
    ) -> Result<PathBuf, CallFailure> {
        let path = self.path(name);
        std::fs::write(&path, content).map_err(unwritable(&path))?;
        Ok(path)
    }

    /// Gives the program a home in which its own `folder`, such as `.codex`, starts empty.
    /// `moved_to` is where the user keeps that folder, if not at home.
    pub fn private_home(
        &mut self,
        folder: &str,
        moved_to: Option<PathBuf>,
    ) -> Result<PrivateHome, CallFailure> {
        let root = self.path("home");
        let users_home = self.environment.get(HOME_VARIABLE).map(Path::new);
        let home =
            PrivateHome::create(&root, users_home, folder, moved_to).map_err(unwritable(&root))?;
        self.variable(HOME_VARIABLE, root);
        Ok(home)
    }

    /// Leaves only the program's own folder private. Build tools remember their paths under the
    /// home folder, and would start from nothing in each new one.
    pub fn keep_users_home(&mut self) {
        self.variables.retain(|(name, _)| *name != HOME_VARIABLE);
    }
}

/// Turns an error in writing to `path` into one that stops the run.
pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> CallFailure + '_ {
    move |error| CallFailure::Fatal(Error::file("write", path, &error))
}
