//! The Documents view: reading the gate or the turn, finding what is wrong with an edit, and saving
//! it.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::workbench::{Workbench, locked};
use crate::diagnostic::{Diagnostic, Severity, Source, refusal};
use crate::lint::Checked;
use crate::load::{Documents, Folder, decoded, folder_of, load_gate, now};
use crate::page::{MAX_DOCUMENT_CHARS, displayable, utf16_length};
use crate::platform::Replacement;
use crate::program::{Bundle, DocumentKind};
use crate::runner::{chain_findings, unknown_fields};
use crate::turn::BUILT_IN_TURN;
use crate::{Error, ErrorKind, Result};

/// How many findings the page is given.
const MAX_FINDINGS: usize = 100;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Which of a quest's two documents is meant. A request can name no other file.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DocumentRole {
    Gate,
    Turn,
}

/// A document as it is on disk.
#[derive(Serialize)]
pub struct DocumentFile {
    name: String,
    /// Its lines end in line feeds alone, as they do in a browser's field.
    pub text: String,
    /// The hash of its bytes. It is empty while there is no file.
    version: String,
    is_built_in: bool,
    #[serde(skip)]
    has_mark: bool,
    #[serde(skip)]
    has_carriage_returns: bool,
}

/// A document as it stands in the page.
#[derive(Deserialize)]
pub struct EditedDocument {
    pub role: DocumentRole,
    pub text: String,
    /// That of the file from which the edit began. Only saving needs it.
    version: Option<String>,
}

#[derive(Serialize)]
pub struct ShownFinding {
    code: &'static str,
    severity: Severity,
    message: String,
    help: String,
    /// Such as `gate.md:12`.
    place: String,
    /// Offsets into the text as JavaScript counts them, unless the finding is in another file.
    range: Option<[usize; 2]>,
}

impl DocumentRole {
    fn path(self, bench: &Workbench) -> PathBuf {
        match self {
            Self::Gate => bench.places.quest.clone(),
            Self::Turn => bench.turn_path(),
        }
    }

    /// `text`, read as if it were this document's file.
    pub fn bundle(self, bench: &Workbench, text: &str) -> Bundle {
        let path = self.path(bench);
        let source = Source {
            name: path.display().to_string(),
            text: text.into(),
        };
        Bundle::read(source, &Folder(folder_of(&path).to_owned()))
    }
}

pub fn read(bench: &Workbench, role: DocumentRole) -> Result<DocumentFile> {
    let path = role.path(bench);
    let cannot_read = |error| Error::file("read", &path, &error);
    let is_built_in = role == DocumentRole::Turn
        && bench.places.turn.is_none()
        && path.symlink_metadata().is_err();
    let bytes = match is_built_in {
        true => BUILT_IN_TURN.into(),
        false => fs::read(&path).map_err(cannot_read)?,
    };
    let mut text = String::new();
    decoded(&bytes[..])
        .read_to_string(&mut text)
        .map_err(cannot_read)?;
    Ok(DocumentFile {
        name: path.display().to_string(),
        version: if is_built_in {
            String::new()
        } else {
            blake3::hash(&bytes).to_string()
        },
        is_built_in,
        has_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()),
        has_carriage_returns: text.contains("\r\n"),
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
    })
}

/// All that `reins check` would say of the edit.
fn check(bench: &Workbench, edit: &EditedDocument) -> Checked {
    let bundle = edit.role.bundle(bench, &edit.text);
    if edit.role == DocumentRole::Gate {
        let path = &bench.places.quest;
        return Checked::with_more(bundle, &now(), |quest| chain_findings(quest, path));
    }
    let quest = load_gate(&bench.places.quest).ok().map(|(quest, _)| quest);
    Checked::of_turn(bundle, quest.as_ref(), |turn| {
        unknown_fields(turn, &bench.places)
    })
}

/// The edit's errors, and then its warnings.
pub fn findings(bench: &Workbench, edit: &EditedDocument) -> Vec<ShownFinding> {
    let mut checked = check(bench, edit);
    checked
        .diagnostics
        .sort_by_key(|finding| !finding.is_error());
    let findings = checked.diagnostics.iter().take(MAX_FINDINGS);
    findings
        .map(|finding| shown_finding(finding, &checked.sources))
        .collect()
}

fn shown_finding(finding: &Diagnostic, sources: &[Source]) -> ShownFinding {
    let span = finding.span;
    let source = &sources[span.file as usize];
    let (line, _) = source.position(span.start);
    let offset =
        |bytes: u32| utf16_length(source.text.get(..bytes as usize).unwrap_or(&source.text));
    ShownFinding {
        code: finding.code.name,
        severity: finding.code.severity,
        message: displayable(&finding.message, MAX_DOCUMENT_CHARS),
        help: displayable(&finding.help, MAX_DOCUMENT_CHARS),
        place: format!("{}:{line}", source.name),
        range: (span.file == 0).then(|| [offset(span.start), offset(span.end)]),
    }
}

/// Refuses an edit that would keep the quest from running.
pub fn require_sound(bench: &Workbench, edit: &EditedDocument) -> Result<()> {
    let checked = check(bench, edit);
    if checked.diagnostics.iter().any(Diagnostic::is_error) {
        return Err(refusal(&checked.sources, &checked.diagnostics));
    }
    match edit.role {
        // A gate may be saved beside a turn that has errors, or neither could ever be mended.
        DocumentRole::Gate => Documents::from_text(&edit.text, None, &bench.places.quest).map(drop),
        DocumentRole::Turn if edit.role.bundle(bench, &edit.text).kind() == DocumentKind::Turn => {
            Ok(())
        }
        DocumentRole::Turn => Err(Error::of(
            ErrorKind::Document,
            "the text is not a turn",
            "Discard the edit, and begin again from the turn.",
        )),
    }
}

/// Replaces the file with the edit, unless it has changed since the edit began. The file keeps its
/// line endings and its byte order mark.
pub fn save(bench: &Workbench, edit: &EditedDocument) -> Result<DocumentFile> {
    require_sound(bench, edit)?;
    let _one_at_a_time = locked(&bench.saving);
    let path = edit.role.path(bench);
    let cannot_write = |error| Error::file("write", &path, &error);

    let old = unchanged(bench, edit, &path)?;
    let mark = if old.has_mark { BYTE_ORDER_MARK } else { "" };
    let line_end = if old.has_carriage_returns {
        "\r\n"
    } else {
        "\n"
    };
    let text = [mark, &edit.text.replace('\n', line_end)].concat();
    let replacement = draft_of(&path, &text).map_err(cannot_write)?;

    // Writing takes a while, so the file is looked at once more at the last moment.
    unchanged(bench, edit, &path)?;
    replacement.finish().map_err(cannot_write)?;
    Ok(DocumentFile {
        text: edit.text.clone(),
        version: blake3::hash(text.as_bytes()).to_string(),
        is_built_in: false,
        ..old
    })
}

/// The file, if it is still the one that the edit began from.
fn unchanged(bench: &Workbench, edit: &EditedDocument, path: &Path) -> Result<DocumentFile> {
    let file = read(bench, edit.role)?;
    if edit.version.as_ref() == Some(&file.version) {
        return Ok(file);
    }
    Err(Error::of(
        ErrorKind::WouldOverwrite,
        format!(
            "{} has changed on disk, and was left as it is",
            path.display()
        ),
        "Open it again, and repeat the edit.",
    ))
}

fn draft_of(path: &Path, text: &str) -> io::Result<Replacement> {
    // Replacing needs only the folder to be writable, and would pass over a read-only file.
    if path
        .metadata()
        .is_ok_and(|file| file.permissions().readonly())
    {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let replacement = Replacement::begin(path)?;
    replacement.file().write_all(text.as_bytes())?;
    replacement.file().sync_all()?;
    Ok(replacement)
}
