//! Images and PDFs that go with a prompt: which backends take them, and in what form.
//!
//! The files come before the text, as the services advise.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Adapter, ModelClient, Request};
use crate::turn::{AttachedFile, MediaType};
use crate::value::Value;
use crate::{Error, ErrorKind, Result};

/// A file that goes to the model with the prompt.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment {
    /// Its path, its kind and its hash.
    pub file: AttachedFile,
    /// What it holds.
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

impl Attachment {
    /// Its bytes in Base64.
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    /// Its bytes as a `data:` URL.
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.file.media_type, self.base64())
    }

    /// A name for a copy of it, which says nothing of the item.
    pub(crate) fn file_name(&self) -> String {
        format!("{}.{}", self.file.hash, self.file.media_type.ending())
    }

    fn is_image(&self) -> bool {
        self.file.media_type.is_image()
    }
}

/// The name that a PDF is sent under. Its own may give the answer away, or say who it is about.
const PDF_NAME: &str = "attachment.pdf";

impl ModelClient {
    fn takes(&self, kind: MediaType) -> bool {
        use MediaType::{Gif, Jpeg, Pdf, Png};

        let backend = self.name.split([':', '?']).next().unwrap_or_default();
        match (&self.adapter, backend) {
            (Adapter::Custom(custom), _) => custom.model.takes(kind),
            (_, "anthropic" | "openai" | "claude" | "answers") => true,
            (_, "ollama" | "codex") => kind.is_image(),
            (_, "gemini") => kind != Gif,
            (_, "xai") => matches!(kind, Png | Jpeg | Pdf),
            _ => false,
        }
    }

    /// Refuses a file of a kind that this model cannot be sent.
    pub fn check_takes(&self, file: &AttachedFile) -> Result<()> {
        let kind = file.media_type;
        if self.takes(kind) {
            return Ok(());
        }
        Err(self.cannot_be_sent(&format!("{}, which is {kind}", file.path)))
    }

    /// Refuses a model that can be sent no file, for a quest whose files are not yet known.
    pub(crate) fn check_takes_any(&self) -> Result<()> {
        let usual = [MediaType::Png, MediaType::Jpeg, MediaType::Pdf];
        if usual.into_iter().any(|kind| self.takes(kind)) {
            return Ok(());
        }
        Err(self.cannot_be_sent("an attachment"))
    }

    fn cannot_be_sent(&self, what: &str) -> Error {
        Error::of(
            ErrorKind::Model,
            format!("`{}` cannot be sent {what}", self.name),
            "Use a model of anthropic or openai, which take every kind of attachment. Or \
             remove `attach`, and have `read_with` turn the file into text.",
        )
    }
}

/// A message of the prompt alone, or else of each attachment's `part` and then the prompt's.
fn message(request: &Request, text_type: &str, part: fn(&Attachment) -> Value) -> Value {
    let content = if request.attachments.is_empty() {
        Value::from(&*request.prompt)
    } else {
        let text = object! {"type": text_type, "text": &*request.prompt};
        request.attachments.iter().map(part).chain([text]).collect()
    };
    object! {"role": "user", "content": content}
}

pub(super) fn anthropic_message(request: &Request) -> Value {
    message(request, "text", anthropic_block)
}

pub(super) fn anthropic_block(attachment: &Attachment) -> Value {
    let source = object! {
        "type": "base64",
        "media_type": attachment.file.media_type.name(),
        "data": attachment.base64(),
    };
    let kind = if attachment.is_image() {
        "image"
    } else {
        "document"
    };
    object! {"type": kind, "source": source}
}

pub(super) fn openai_message(request: &Request) -> Value {
    message(request, "text", |attachment| {
        let url = attachment.data_url();
        if attachment.is_image() {
            object! {"type": "image_url", "image_url": object! {"url": url}}
        } else {
            object! {"type": "file", "file": object! {"filename": PDF_NAME, "file_data": url}}
        }
    })
}

pub(super) fn xai_message(request: &Request) -> Value {
    message(request, "input_text", |attachment| {
        let url = attachment.data_url();
        if attachment.is_image() {
            object! {"type": "input_image", "image_url": url}
        } else {
            object! {"type": "input_file", "filename": PDF_NAME, "file_data": url}
        }
    })
}

pub(super) fn gemini_parts(request: &Request) -> Value {
    let files = request.attachments.iter().map(|attachment| {
        let mime_type = attachment.file.media_type.name();
        object! {"inlineData": object! {"mimeType": mime_type, "data": attachment.base64()}}
    });
    files.chain([object! {"text": &*request.prompt}]).collect()
}

pub(super) fn ollama_message(request: &Request) -> Value {
    let images: Value = request.attachments.iter().map(Attachment::base64).collect();
    object! {
        "role": "user",
        "content": &*request.prompt,
        "images": Some(images).filter(|images| !images.is_empty()),
    }
}
