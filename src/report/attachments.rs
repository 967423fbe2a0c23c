//! Attachments as elements of the page, each once however many items have it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustc_hash::FxHashSet;

use crate::Result;
use crate::log::Log;
use crate::turn::AttachedFile;
use crate::value::Text;

/// The bytes of attachments past which a browser would struggle to open the page.
const MAX_ATTACHED_BYTES: usize = 100 << 20;

/// Knows which attachments the page has, and how many more it can take.
pub struct AttachmentWriter {
    written: FxHashSet<Text>,
    bytes_left: usize,
    /// How many there was no room for, or were missing from the Log.
    pub left_out: u64,
}

impl AttachmentWriter {
    pub fn new() -> Self {
        Self {
            written: FxHashSet::default(),
            bytes_left: MAX_ATTACHED_BYTES,
            left_out: 0,
        }
    }

    /// An element for each of `files` that the page does not have yet.
    pub fn new_elements(&mut self, log: &mut Log, files: &[AttachedFile]) -> Result<Vec<String>> {
        let mut elements = Vec::new();
        for AttachedFile {
            hash, media_type, ..
        } in files
        {
            if self.written.contains(hash) {
                continue;
            }
            // Bytes are found only under their true hash, so that is safe in an attribute.
            let bytes = if self.bytes_left > 0 {
                log.attached_bytes(hash)?
            } else {
                None
            };
            let Some(bytes) = bytes else {
                self.left_out += 1;
                continue;
            };
            self.bytes_left = self.bytes_left.saturating_sub(bytes.len());
            self.written.insert(hash.clone());
            let data = format!(
                "data:{};base64,{}",
                media_type.name(),
                STANDARD.encode(bytes)
            );
            elements.push(format!(
                "<script type=\"text/plain\" id=\"attachment-{hash}\">{data}</script>\n"
            ));
        }
        Ok(elements)
    }
}
