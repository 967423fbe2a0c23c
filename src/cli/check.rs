//! `reins check`.

use std::path::PathBuf;

use serde_json::json;

use super::output::counted;
use super::{Exit, Out, Shared};
use crate::runner::documents::{now, read_document};
use crate::{Result, audit};

#[derive(clap::Args)]
pub struct Args {
    /// The documents [default: the quest]
    files: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args, shared: &Shared, out: &mut Out) -> Result<Exit> {
    let files = if args.files.is_empty() { vec![shared.quest.clone()] } else { args.files };
    let (mut listed, mut failed) = (Vec::new(), false);
    for path in &files {
        let (source, folder) = read_document(path)?;
        let checked = audit::check(source, &folder, &now());
        for finding in &checked.diagnostics {
            failed |= args.strict || finding.is_error();
            let source = &checked.sources[finding.span.file as usize];
            let (line, column) = source.position(finding.span.start);
            if shared.json {
                listed.push(
                    json!({"code": finding.code.name, "severity": finding.code.severity, "message": finding.message,
                    "help": finding.help, "file": source.name, "line": line, "column": column}),
                );
            } else {
                out.raw(&finding.render(&checked.sources, out.has_colour()))?;
            }
        }
        if !shared.json {
            out.line(format_args!("{}: {}", path.display(), counted(checked.diagnostics.len(), "finding")))?;
        }
    }
    if shared.json {
        out.json(&json!({"diagnostics": listed}))?;
    }
    Ok(Exit::found_if(failed))
}
