//! Items' attachments as the Log has them, for a model, an agent or a page.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::model_pool::ModelPool;
use super::places::Places;
use super::records::Records;
use crate::log::{Log, StoredItem};
use crate::models::Attachment;
use crate::turn::{AttachedFile, MediaType, Quest, value_at};
use crate::value::{Text, Value};
use crate::{Error, ErrorKind, Result};

/// The most files that one item may have.
const MAX_FILES: usize = 100;

/// An attachment as a file that an agent can open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AttachmentCopy {
    /// The path that the item gives.
    pub path: Text,
    /// The kind of file.
    pub media_type: MediaType,
    /// The absolute path of a copy from the Log, which is there even if the original is not.
    pub file: PathBuf,
}

impl Records {
    /// The files that a locked item was answered with, or that an open one has now.
    pub fn attached_files(&mut self, item: &StoredItem) -> Result<Vec<AttachedFile>> {
        self.required_log()?.files_answered_with(item)
    }

    /// One of those files with its bytes.
    pub fn attachment(&mut self, file: &AttachedFile) -> Result<Attachment> {
        load(self.required_log()?, file)
    }
}

/// Writes each of `attachments` into the quest's own folder.
pub(super) fn copy_out(attachments: &[Attachment], places: &Places) -> Result<Vec<AttachmentCopy>> {
    let copy = |attachment: &Attachment| {
        let folder = places.own_folder().join("attachments");
        let written = (places.make_own_folder()).and_then(|()| write_copy(attachment, &folder));
        Ok(AttachmentCopy {
            path: attachment.file.path.clone(),
            media_type: attachment.file.media_type,
            file: written.map_err(|error| Error::file("write in", &folder, &error))?,
        })
    };
    attachments.iter().map(copy).collect()
}

fn write_copy(attachment: &Attachment, folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let file = std::path::absolute(folder.join(attachment.file_name()))?;
    // Another agent may be reading the same file.
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&draft, &attachment.bytes)?;
    draft.persist(&file)?;
    Ok(file)
}

/// Refuses `models` if one of them cannot take a file that an open item has.
pub(super) fn check_models(quest: &Quest, log: &mut Log, models: &ModelPool) -> Result<()> {
    if quest.settings.attach.is_none() {
        return Ok(());
    }
    for file in log.kinds_attached_to_open_items()? {
        models.models().try_for_each(|it| it.check_takes(&file))?;
    }
    Ok(())
}

/// What goes with the prompt of `item`.
pub(super) fn of_item(quest: &Quest, log: &mut Log, item: &StoredItem) -> Result<Vec<Attachment>> {
    let Some(field) = &quest.settings.attach else {
        return Ok(Vec::new());
    };
    let files = log.attached_files(item.id)?;
    let content = item.value()?;
    let stored_paths = files.iter().map(|file| file.path.as_str());
    // Asked without its picture, a model would make one up.
    if !stored_paths.eq(attached_paths(&content, field)?) {
        return Err(Error::of(
            ErrorKind::NotFound,
            format!("the Log lacks the attachment of item {}", item.key),
            "Scan the file that the item came from again.",
        ));
    }
    files.iter().map(|file| load(log, file)).collect()
}

fn load(log: &mut Log, file: &AttachedFile) -> Result<Attachment> {
    let bytes = log.attached_bytes(&file.hash)?.ok_or_else(|| {
        Error::of(
            ErrorKind::LogDamaged,
            format!("the Log's copy of {} is missing or was altered", file.path),
            "Restore the Log from a copy.",
        )
    })?;
    Ok(Attachment {
        file: file.clone(),
        bytes: bytes.into(),
    })
}

/// The paths in the `field` of an item: none, one, or a list.
pub(super) fn attached_paths<'v>(item: &'v Value, field: &str) -> Result<Vec<&'v str>> {
    let value = value_at(item, field);
    let entries = value.as_list().unwrap_or(std::slice::from_ref(value));
    let filled = entries.iter().filter(|entry| !entry.is_empty());
    let paths: Option<Vec<_>> = filled.map(|entry| entry.as_text().map(str::trim)).collect();
    paths.filter(|it| it.len() <= MAX_FILES).ok_or_else(|| {
        Error::of(
            ErrorKind::Input,
            format!("`{field}` is not a path, or a list of at most {MAX_FILES}"),
            "Name as `attach` a field that holds the path of an image or a PDF.",
        )
    })
}
