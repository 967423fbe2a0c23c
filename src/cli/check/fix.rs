//! `reins check --fix`.

use std::path::Path;

use crate::Result;
use crate::cli::fmt::{Formatted, rewrite_all};
use crate::cli::notice;
use crate::load::{Folder, folder_of, read_source};
use crate::mend::{Mended, mend};
use crate::value::text::one_line;

/// Saves the document at `path` with all its fixes, and says on standard error what each changed.
pub fn apply(path: &Path) -> Result<()> {
    // A file that is too large is for the check to report.
    let (Some(source), ..) = read_source(path)?.into_parts() else {
        return Ok(());
    };
    let before = source.text.to_string();
    let Mended { text, changes } = mend(source, &Folder(folder_of(path).to_owned()));
    if changes.is_empty() {
        return Ok(());
    }
    rewrite_all(&[Formatted {
        path,
        before,
        after: text,
    }])?;
    for change in changes {
        notice(format_args!(
            "{}:{}: fixed\n  was: {}\n  now: {}",
            path.display(),
            change.line,
            one_line(&change.before),
            one_line(&change.after)
        ));
    }
    Ok(())
}
