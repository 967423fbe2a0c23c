//! `reins fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde_json::json;

use super::{Exit, Output, SharedArgs};
use crate::diagnostic::refusal;
use crate::load::read_document;
use crate::platform::Replacement;
use crate::syntax::{self, Locale};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The documents [default: the quest]
    files: Vec<PathBuf>,
    /// Change nothing, and fail if a document would change
    #[arg(long)]
    check: bool,
    /// Print a translation, and leave the file as it is
    #[arg(long)]
    locale: Option<Language>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    En,
    Ko,
}

pub fn run(args: Args, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
    let files = if args.files.is_empty() {
        slice::from_ref(&shared.quest)
    } else {
        &args.files
    };
    let locale = args.locale.map(|language| match language {
        Language::En => Locale::English,
        Language::Ko => Locale::Korean,
    });
    // Every document is read before any is written, so a bad one leaves them all as they were.
    let mut documents = Vec::new();
    for path in files {
        documents.push(Formatted::read(path, locale)?);
    }

    if locale.is_some() && !args.check {
        for translation in &documents {
            out.raw(&translation.after)?;
        }
        return Ok(Exit::Done);
    }
    documents.retain(|document| document.before != document.after);
    if !args.check {
        rewrite_all(&documents)?;
    }

    let names = documents
        .iter()
        .map(|document| document.path.display().to_string());
    if shared.json {
        out.json(&json!({"changed": names.collect::<Vec<_>>()}))?;
    } else if args.check {
        out.lines(names.map(|name| format!("{name}: would be tidied by `reins fmt`")))?;
    } else {
        out.lines(names.map(|name| format!("{name}: tidied")))?;
    }
    Ok(Exit::found_if(args.check && !documents.is_empty()))
}

/// Replaces no document until the new text of every one is on disk.
pub(super) fn rewrite_all(documents: &[Formatted]) -> Result<()> {
    let mut replacements = Vec::new();
    for document in documents {
        let replacement = document
            .write_draft()
            .map_err(|error| Error::file("rewrite", document.path, &error))?;
        replacements.push((replacement, document.path));
    }
    for (replacement, path) in replacements {
        replacement
            .finish()
            .map_err(|error| Error::file("replace", path, &error))?;
    }
    Ok(())
}

/// A document's text, before and after it is formatted or mended.
pub(super) struct Formatted<'a> {
    pub path: &'a Path,
    pub before: String,
    pub after: String,
}

impl<'a> Formatted<'a> {
    fn read(path: &'a Path, locale: Option<Locale>) -> Result<Self> {
        let (source, _) = read_document(path)?;
        let after = syntax::format(&source.text, locale)
            .map_err(|faults| refusal(slice::from_ref(&source), &faults))?;
        Ok(Self {
            path,
            before: source.text.to_string(),
            after,
        })
    }

    /// Writes the new text beside the document, in the document's encoding.
    fn write_draft(&self) -> io::Result<Replacement> {
        let old_bytes = fs::read(self.path)?;
        if fs::metadata(self.path)?.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        if encoded_like(&old_bytes, &self.before) != old_bytes {
            return Err(io::Error::other(
                "it has just been changed, or some of its bytes are not text",
            ));
        }
        let replacement = Replacement::begin(self.path)?;
        let mut file = replacement.file();
        file.write_all(&encoded_like(&old_bytes, &self.after))?;
        file.sync_all()?;
        Ok(replacement)
    }
}

/// `text` with the byte order mark of `original`, in the encoding that the mark names.
fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark_length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}
