//! A tool's answer as the blocks that a client shows its model.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{ContentBlock, ResourceContents};
use serde::Deserialize;

use crate::MediaType;

/// The part of an answer that names files. Only `next` gives it.
#[derive(Default, Deserialize)]
struct NamedFiles {
    attachments: Vec<NamedFile>,
}

#[derive(Deserialize)]
struct NamedFile {
    media_type: MediaType,
    file: String,
}

/// The answer, and then each attachment that it names, since a client may have no way to open one.
pub fn blocks(answer: String) -> Vec<ContentBlock> {
    let named: NamedFiles = serde_json::from_str(&answer).unwrap_or_default();
    let mut blocks = vec![ContentBlock::text(answer)];
    blocks.extend(named.attachments.iter().map(block));
    blocks
}

fn block(NamedFile { media_type, file }: &NamedFile) -> ContentBlock {
    let data = match std::fs::read(file) {
        Ok(bytes) => BASE64_STANDARD.encode(bytes),
        Err(error) => return ContentBlock::text(format!("{file} cannot be read: {error}")),
    };
    if media_type.is_image() {
        return ContentBlock::image(data, media_type.name());
    }
    let address = url::Url::from_file_path(file).map_or_else(|()| file.clone(), String::from);
    ContentBlock::resource(ResourceContents::blob(data, address).with_mime_type(media_type.name()))
}
