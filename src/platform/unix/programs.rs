//! Finding programs, and the environment that they expect.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::platform::has_folder;

/// The variable that names the user's home folder.
pub const HOME_VARIABLE: &str = "HOME";
/// The variables that hold no secret, and that ordinary programs need.
pub const USUAL_VARIABLES: &[&str] = &["PATH", "HOME", "LANG", "TMPDIR"];
/// The endings that a program's name may leave out.
pub const PROGRAM_ENDINGS: &[&str] = &[];

/// The one spelling of a variable's name.
pub fn variable_name(name: impl Into<OsString>) -> OsString {
    name.into()
}

/// `program`, to be run in the absolute `folder` with only these `variables`.
pub fn command(
    program: &str,
    folder: &Path,
    variables: Vec<(OsString, OsString)>,
) -> io::Result<Command> {
    let mut command = if has_folder(program) {
        Command::new(folder.join(program))
    } else {
        Command::new(program)
    };
    command.current_dir(folder).env_clear().envs(variables);
    Ok(command)
}

/// The file that `program` names when it is run in `folder` with this PATH, as seen from `folder`.
pub fn find_program(program: &str, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    if has_folder(program) {
        return Some(program.into());
    }
    let mut files = std::env::split_paths(path).map(|place| place.join(program));
    files.find(|file| folder.join(file).is_file())
}

/// Keeps a terminal's Ctrl-C from reaching `command`.
pub fn detach_from_terminal(command: &mut Command) {
    command.process_group(0);
}

/// The text that a program meant by the `bytes` that it printed.
pub fn printed_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
