//! Documents from disk, from text or from a Log, checked and ready to run.

mod documents;
mod files;
mod reading;

use std::path::{Path, PathBuf};

pub use self::documents::{Documents, hash_as_written, hash_of};
pub use self::files::{Folder, decoded, folder_of, read_document, read_source};
use crate::diagnostic::{Source, Span};
use crate::document::{AnyDocument, check_examples};
use crate::grounds::{Grounds, GroundsConfig, SharedHost};
use crate::program::{Bundle, DocumentKind, EndpointOp, Program};
use crate::turn::Quest;
use crate::value::Text;
use crate::{Error, ErrorKind, Result};

/// The document at `path`, of any kind, if it has no errors of syntax, names or types.
pub fn load(path: &Path) -> Result<(AnyDocument, Folder)> {
    let (source, folder) = read_document(path)?;
    Ok((AnyDocument::build(source, &folder).into_result()?, folder))
}

/// Like [`load`], for a document that is given as text. Messages call it `name`.
pub fn load_text(name: &str, text: &str, folder: &Path) -> Result<(AnyDocument, Folder)> {
    let folder = Folder(folder.to_owned());
    let built = AnyDocument::build(source_from_text(name, text), &folder);
    Ok((built.into_result()?, folder))
}

/// The gate at `path`, with or without a task, if it has no errors and its examples agree.
pub fn load_gate(path: &Path) -> Result<(Quest, Folder)> {
    if !path.exists() {
        return Err(Error::of(
            ErrorKind::NotFound,
            format!("there is no quest {}", path.display()),
            "Run `reins init` to start one here, or name yours with --quest.",
        ));
    }
    let (source, folder) = read_document(path)?;
    Ok((build_gate(source, &folder)?, folder))
}

/// Like [`load_gate`], for a gate that is given as text. Messages call it `name`.
pub fn load_gate_text(name: &str, text: &str, folder: &Path) -> Result<Quest> {
    build_gate(source_from_text(name, text), &Folder(folder.to_owned()))
}

/// A byte order mark is dropped, as it is from a file, so that both have the same hash.
fn source_from_text(name: &str, text: &str) -> Source {
    Source {
        name: name.to_owned(),
        text: text.strip_prefix('\u{feff}').unwrap_or(text).into(),
    }
}

fn build_gate(source: Source, folder: &Folder) -> Result<Quest> {
    let name = source.name.clone();
    let bundle = Bundle::read(source, folder);
    match bundle.kind() {
        DocumentKind::Quest => Quest::build(bundle)
            .and_check(|quest| check_examples(&quest.gate, &now()))
            .into_result(),
        DocumentKind::Turn => Err(Error::of(
            ErrorKind::Document,
            format!("{name} is a turn, not a quest"),
            "Name it with --turn.",
        )),
        DocumentKind::Plain => {
            // Its errors come first: a heading or a Definition that cannot be read may be why it
            // does not look like a gate.
            AnyDocument::from_bundle(bundle).into_result()?;
            Err(Error::of(
                ErrorKind::Document,
                format!("{name} is not a gate: it has neither a task nor a `submission` shape"),
                "Add a `## reins:Task` section, or declare `submission` under Definitions.",
            ))
        }
    }
}

/// The outside world as `quest` may reach it. `the file at` never reads the `forbidden` files.
pub fn grounds_for(
    quest: &Quest,
    folder: &Path,
    mut forbidden: Vec<PathBuf>,
    host: Option<SharedHost>,
) -> Result<Grounds> {
    forbidden.extend(labelled_files(quest, folder));
    require_host(&quest.gate.program, &quest.gate.orders(), host.is_some())?;
    Ok(Grounds::new(GroundsConfig {
        folder: folder.to_owned(),
        allow_hosts: quest.settings.allow_hosts.clone(),
        pass_env: quest.settings.pass_env.clone(),
        forbidden,
        host,
        ..GroundsConfig::default()
    }))
}

/// The item files of `quest`, if they hold its right answers.
pub fn labelled_files(quest: &Quest, folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for pattern in quest.settings.items.patterns() {
        if !quest.truth.is_empty() && pattern != "-" {
            // One that is missing is for `scan` to report.
            let found = crate::items::find(&[pattern], folder, &[]).unwrap_or_default();
            files.extend(found.iter().filter_map(|it| Some(it.path()?.to_owned())));
        }
    }
    files
}

/// Refuses to start `operations` that would come to a host function when there is no host.
pub fn require_host(program: &Program, operations: &[EndpointOp], has_host: bool) -> Result<()> {
    if !has_host && let Some((name, span)) = program.host_needed(operations) {
        return Err(Error::of(
            ErrorKind::Host,
            format!("{} needs a host for `{name}`", line_of(program, span)),
            "Name the program that provides it with --host.",
        ));
    }
    Ok(())
}

/// Where `span` starts, such as `turn.md:12`.
pub fn line_of(program: &Program, span: Span) -> String {
    let Some(source) = program.sources.get(span.file as usize) else {
        return String::new();
    };
    let (line, _column) = source.position(span.start);
    format!("{}:{line}", source.name)
}

/// The time, as a gate reads it.
pub fn now() -> Text {
    ecow::eco_format!("{:.0}", jiff::Timestamp::now())
}
