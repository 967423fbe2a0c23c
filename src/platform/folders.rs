//! What working in other programs' folders needs.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// A path at which there is nothing to read.
pub const NULL_DEVICE: &str = "/dev/null";

/// Keeps a terminal's Ctrl-C from reaching `command`.
pub fn detach_from_terminal(command: &mut Command) {
    command.process_group(0);
}

/// Removes a file, or a folder with all in it, even parts that were made read-only. No link is
/// followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(path)? {
        remove_tree(&entry?.path())?;
    }
    fs::remove_dir(path)
}
