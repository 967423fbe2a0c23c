//! Opening the page in the user's browser.

use std::io::{self, Write};

use tempfile::NamedTempFile;

/// Has the system's browser go to `address`. The file that is given back must be kept until it has.
///
/// Other users can read a program's arguments, and the address holds the token. So the browser is
/// given a file that only this user can read, which sends it on.
pub fn open_in_browser(address: &str) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new()
        .prefix("reins-")
        .suffix(".html")
        .tempfile()?;
    write!(
        file,
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={address}\">\
         <a href=\"{address}\">reins</a>"
    )?;
    open::that_detached(file.path())?;
    Ok(file)
}
