//! `reins check`.

mod coverage;
mod fix;
mod formats;
mod turn;
mod watch;

use std::path::{Path, PathBuf};

use super::wording::counted;
use super::{Exit, Output, SharedArgs, notice};
use crate::Result;
use crate::diagnostic::Diagnostic;
use crate::lint::Checked;
use crate::load::{Folder, folder_of, now, read_source};
use crate::program::{Bundle, DocumentKind};
use crate::runner::chain_findings;
use coverage::LocatedCoverage;
use formats::LocatedFinding;
use watch::WatchedFiles;

/// How many of a document's findings are shown to a person.
const MAX_SHOWN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The documents [default: the quest]
    files: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Say which rules no example fires, and which small changes none would notice
    #[arg(long)]
    coverage: bool,
    /// First mend each error that has only one reading, and save the document
    #[arg(long, conflicts_with = "watch")]
    fix: bool,
    /// Check again whenever a document, a sibling or a list is saved
    #[arg(long)]
    watch: bool,
    /// Who the findings are written for
    #[arg(long, value_enum, default_value_t)]
    format: FindingFormat,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum FindingFormat {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(mut args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    if args.files.is_empty() {
        args.files.push(shared.quest.clone());
    }
    if shared.json && args.format == FindingFormat::Text {
        args.format = FindingFormat::Json;
    }
    loop {
        let watched = WatchedFiles::default();
        let exit = check_all(&args, shared, &watched, out)?;
        if !args.watch {
            return Ok(exit);
        }
        out.flush_all()?;
        notice("Watching for changes. Press Ctrl-C to stop.\n");
        watched.wait_for_change();
    }
}

/// Checks every document, going on past one that cannot be read.
fn check_all(
    args: &Args,
    shared: &SharedArgs,
    watched: &WatchedFiles,
    out: &mut Output,
) -> Result<Exit> {
    // Text is shown a document at a time. The other formats hold all the findings together.
    let mut findings = Vec::new();
    let mut all_coverage = args.coverage.then(LocatedCoverage::default);
    let mut any_failed = false;
    let mut any_unreadable = false;
    for path in &args.files {
        let fixed = if args.fix { fix::apply(path) } else { Ok(()) };
        let checked = match fixed.and_then(|()| check_one(path, shared, watched)) {
            Ok(checked) => checked,
            Err(error) => {
                notice(format_args!("error: {error}"));
                any_unreadable = true;
                continue;
            }
        };
        let fails = |finding: &Diagnostic| args.strict || finding.is_error();
        any_failed |= checked.diagnostics.iter().any(fails);
        match args.format {
            FindingFormat::Text => show(path, &checked, out)?,
            _ => findings.extend(formats::locate(path, &checked)),
        }
        if let Some(all) = &mut all_coverage
            && let Some(coverage) = LocatedCoverage::of(path, &checked)
        {
            any_failed |= args.strict && coverage.has_gaps();
            if args.format == FindingFormat::Text {
                coverage.show(out)?;
            }
            all.add(coverage);
        }
        if !args.watch && args.files.len() == 1 {
            // The process is about to end, which frees a large document far sooner.
            std::mem::forget(checked);
        }
    }

    match args.format {
        FindingFormat::Text => {}
        FindingFormat::Json => out.json(&formats::json(&findings, all_coverage.as_ref()))?,
        FindingFormat::Sarif => out.json(&formats::sarif(&findings))?,
        FindingFormat::Github => {
            out.lines(findings.iter().map(LocatedFinding::github_annotation))?;
        }
    }
    if any_unreadable {
        return Ok(Exit::Refused);
    }
    Ok(Exit::found_if(any_failed))
}

fn check_one(path: &Path, shared: &SharedArgs, watched: &WatchedFiles) -> Result<Checked> {
    watched.add(path.to_owned());
    let (source, sources, diagnostics) = read_source(path)?.into_parts();
    let Some(source) = source else {
        // The file is too large to read, which is a finding like any other.
        return Ok(Checked::new(sources, diagnostics));
    };
    let folder = Folder(folder_of(path).to_owned());
    let bundle = Bundle::read(source, &watched.in_folder(folder));
    match bundle.kind() {
        DocumentKind::Turn => turn::check(path, bundle, shared, watched),
        DocumentKind::Quest | DocumentKind::Plain => {
            Ok(Checked::with_more(bundle, &now(), |quest| {
                chain_findings(quest, path)
            }))
        }
    }
}

/// Shows the errors, then the warnings, then a summary.
fn show(path: &Path, checked: &Checked, out: &mut Output) -> Result<()> {
    let (errors, warnings): (Vec<_>, Vec<_>) = checked
        .diagnostics
        .iter()
        .partition(|finding| finding.is_error());
    for finding in errors.iter().chain(&warnings).take(MAX_SHOWN) {
        out.raw(&finding.render(&checked.sources, out.has_colour()))?;
        out.line("")?;
    }

    let mut summary = if checked.diagnostics.is_empty() {
        "no errors or warnings".to_owned()
    } else {
        let errors = counted(errors.len(), "error");
        let warnings = counted(warnings.len(), "warning");
        format!("{errors}, {warnings}")
    };
    let fixable = errors.iter().filter(|error| !error.fix.is_empty()).count();
    if fixable > 0 {
        summary += &format!(", {fixable} that `reins check --fix` mends");
    }
    if checked.silenced > 0 {
        summary += &format!(", {} silenced", checked.silenced);
    }
    if checked.diagnostics.len() > MAX_SHOWN {
        summary += &format!(" (the first {MAX_SHOWN} are shown; --json lists all)");
    }
    out.line(format_args!("{}: {summary}", path.display()))?;
    out.lines(checked.assurances.iter().map(|line| format!("  {line}")))
}
