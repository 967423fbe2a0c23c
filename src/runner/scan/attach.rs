//! `attach`: bringing the files that rows name into the Log.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::source::ItemSource;
use crate::grounds::{MAX_GROUND, permitted_file};
use crate::log::{Log, Scan, StoredItem, hash_of_attachment};
use crate::runner::attachments::attached_paths;
use crate::runner::session::Session;
use crate::turn::{AttachedFile, MediaType};
use crate::value::{Value, text};
use crate::{Error, ErrorKind, Result};

/// Reads the files that one field of each row names.
pub(super) struct Attacher<'a> {
    field: &'a str,
    folder: &'a Path,
    forbidden: Vec<PathBuf>,
}

/// How a row's files differ from its item's.
#[derive(Default)]
pub(super) struct AttachmentChange {
    /// The row's files, unless the item has just those.
    pub newer: Option<Vec<AttachedFile>>,
    /// Whether they hold something other than the item was worked on with.
    pub outdates_answer: bool,
}

impl AttachmentChange {
    /// Gives the item its row's files.
    pub fn apply(&self, scan: &mut Scan, id: i64) -> Result<()> {
        (self.newer.as_ref()).map_or(Ok(()), |files| scan.attach(id, files))
    }
}

impl<'a> Attacher<'a> {
    /// There is none for a quest that attaches nothing.
    pub fn of(source: ItemSource<'a>) -> Option<Self> {
        Some(Self {
            field: source.documents.quest.settings.attach.as_deref()?,
            folder: source.places.folder(),
            forbidden: source.places.records(),
        })
    }

    /// Gives each item from the id `first` on, which is new, the files that it names.
    pub fn attach_from(&self, scan: &mut Scan, first: i64) -> Result<()> {
        for id in first..=scan.last_id() {
            for item in scan.items(&[id])? {
                let files = self.store(scan, &item.key, &item.value()?, &[])?;
                scan.attach(id, &files)?;
            }
        }
        Ok(())
    }

    /// How the files that `row` names differ from those of the `item` that it claims.
    pub fn compare(
        &self,
        scan: &mut Scan,
        item: &StoredItem,
        row: &Value,
    ) -> Result<AttachmentChange> {
        let has = scan.log().attached_files(item.id)?;
        let files = self.store(scan, &item.key, row, &has)?;
        let worked_with = if item.state.is_open() {
            has.clone()
        } else {
            scan.log().known_item(&item.key)?.judged_attachments()?
        };
        // A file that was only moved is the same.
        let hashes =
            |files: &[AttachedFile]| Vec::from_iter(files.iter().map(|it| it.hash.clone()));
        Ok(AttachmentChange {
            outdates_answer: !worked_with.is_empty() && hashes(&worked_with) != hashes(&files),
            newer: (files != has).then_some(files),
        })
    }

    /// Stores the bytes of the files of `row`, whose key is `key`. Where a file is not on this
    /// machine, one of the same path that its item `has` already stays.
    fn store(
        &self,
        scan: &mut Scan,
        key: &str,
        row: &Value,
        has: &[AttachedFile],
    ) -> Result<Vec<AttachedFile>> {
        let located = |error: Error| Error {
            cause: text::escape_controls(&format!("item {key}: {}", error.cause)).into_owned(),
            ..error
        };
        let mut files = Vec::new();
        for path in attached_paths(row, self.field).map_err(located)? {
            let kept = has.iter().find(|file| file.path == path);
            if let Some(kept) = kept.filter(|_| !self.folder.join(path).exists()) {
                files.push(kept.clone());
                continue;
            }
            let (file, bytes) = self.read(path).map_err(located)?;
            scan.store_attachment(&file, &bytes)?;
            files.push(file);
        }
        Ok(files)
    }

    fn read(&self, path: &str) -> Result<(AttachedFile, Vec<u8>)> {
        let refused = |kind, problem: &str, help| {
            Error::of(kind, format!("{path} cannot be attached: {problem}"), help)
        };
        let real = permitted_file(self.folder, &self.forbidden, Path::new(path));
        let real = real.ok_or_else(|| {
            let help = "An attachment must be in the quest's folder or below it, and not hidden.";
            let problem = "there is no such file that the quest may read";
            refused(ErrorKind::NotFound, problem, help)
        })?;
        let mut bytes = Vec::new();
        File::open(&real)
            .and_then(|file| file.take(MAX_GROUND as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::file("read", Path::new(path), &error))?;
        if bytes.len() > MAX_GROUND {
            let problem = format!("it is past the limit of {} MiB", MAX_GROUND >> 20);
            return Err(refused(
                ErrorKind::Limit,
                &problem,
                "Shrink it or split it.",
            ));
        }
        let media_type = MediaType::of(&bytes).ok_or_else(|| {
            let problem = "it is not a PNG, JPEG, GIF, WebP or PDF file";
            refused(
                ErrorKind::Input,
                problem,
                "Save it as one, or leave it out.",
            )
        })?;
        let file = AttachedFile {
            path: path.into(),
            media_type,
            hash: hash_of_attachment(&bytes),
        };
        Ok((file, bytes))
    }
}

impl Session {
    /// Gives the items of a trial's Log their files: from disk, or else from this session's Log.
    pub(in crate::runner) fn attach_for_trial(&mut self, trial: &mut Log) -> Result<()> {
        let Some(attacher) = Attacher::of(self.runtime.source()) else {
            return Ok(());
        };
        let mut own = self.records.existing()?;
        trial.scan(|scan| {
            for item in scan.items(&Vec::from_iter(1..=scan.last_id()))? {
                let has = match &mut own {
                    Some(own) => copy_files(own, scan, &item.key)?,
                    None => Vec::new(),
                };
                let files = attacher.store(scan, &item.key, &item.value()?, &has)?;
                scan.attach(item.id, &files)?;
            }
            Ok(())
        })
    }
}

/// Copies the bytes of the files of the item `key`, and gives those files.
fn copy_files(from: &mut Log, to: &mut Scan, key: &str) -> Result<Vec<AttachedFile>> {
    let Some(item) = from.item(key)? else {
        return Ok(Vec::new());
    };
    let files = from.attached_files(item.id)?;
    for file in &files {
        if let Some(bytes) = from.attached_bytes(&file.hash)? {
            to.store_attachment(file, &bytes)?;
        }
    }
    Ok(files)
}
