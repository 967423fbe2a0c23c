//! Compressing large texts with Zstandard.
//!
//! A text may be packed after a *prefix*: text that the reader will also have. Whatever it shares
//! with the prefix then takes only a few bytes. Hashes are always of the text, never of these
//! bytes.

use std::cell::RefCell;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, ErrorCode, ResetDirective};

use crate::{Error, ErrorKind, Result};

/// A shorter text is stored as it is: packing it would cost more time than it saves room.
pub(super) const MIN_PACKED_BYTES: usize = 1024;

/// Past this, the usual search forgets the start of a prefix before it reaches the end.
const LONG_PREFIX_BYTES: usize = 64 << 10;

/// The least and the greatest reach of a match that Zstandard allows, as powers of two.
const WINDOW_LOGS: (u32, u32) = (10, 30);

thread_local! {
    // A context is slow to make. One that has borrowed a prefix cannot be kept.
    static PACKER: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static UNPACKER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

pub(super) fn pack(text: &str, prefix: &str) -> Result<Vec<u8>> {
    let packed = match prefix {
        "" => PACKER.with_borrow_mut(|context| pack_with(context, text, "")),
        _ => pack_with(&mut CCtx::create(), text, prefix),
    };
    packed.map_err(|code| {
        let cause = format!(
            "cannot compress a record: {}",
            zstd_safe::get_error_name(code)
        );
        Error::of(
            ErrorKind::Io,
            cause,
            "Close some programs, then run the command again.",
        )
    })
}

fn pack_with<'a>(
    context: &mut CCtx<'a>,
    text: &str,
    prefix: &'a str,
) -> Result<Vec<u8>, ErrorCode> {
    // An earlier use may have failed part of the way through.
    context.reset(ResetDirective::SessionOnly)?;
    let reach = (prefix.len() + text.len()).next_power_of_two().ilog2();
    context.set_parameter(CParameter::WindowLog(
        reach.clamp(WINDOW_LOGS.0, WINDOW_LOGS.1),
    ))?;
    context.set_parameter(CParameter::EnableLongDistanceMatching(
        prefix.len() > LONG_PREFIX_BYTES,
    ))?;
    context.set_parameter(CParameter::ChecksumFlag(true))?;
    context.ref_prefix(prefix.as_bytes())?;
    let mut packed = Vec::with_capacity(zstd_safe::compress_bound(text.len()));
    context.compress2(&mut packed, text.as_bytes())?;
    packed.shrink_to_fit();
    Ok(packed)
}

/// The text, or an empty one if the bytes or the prefix were damaged. No record is empty, so the
/// reader then names the damage where it is, and the rest of the Log can still be read.
pub(super) fn unpack(packed: &[u8], prefix: &str) -> String {
    let unpacked = match prefix {
        "" => UNPACKER.with_borrow_mut(|context| unpack_with(context, packed, "")),
        _ => unpack_with(&mut DCtx::create(), packed, prefix),
    };
    unpacked.unwrap_or_default()
}

fn unpack_with<'a>(context: &mut DCtx<'a>, packed: &[u8], prefix: &'a str) -> Option<String> {
    let size = zstd_safe::get_frame_content_size(packed).ok()??;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(size).ok()?).ok()?;
    context.ref_prefix(prefix.as_bytes()).ok()?;
    context.decompress(&mut bytes, packed).ok()?;
    String::from_utf8(bytes).ok()
}

/// A text as two columns hold it: as it is, or else packed. The other column is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct StoredText<'a> {
    pub plain: &'a str,
    pub packed: std::borrow::Cow<'a, [u8]>,
}

impl<'a> StoredText<'a> {
    /// `text`, packed if it is long.
    pub fn of(text: &'a str) -> Result<Self> {
        if text.len() < MIN_PACKED_BYTES {
            return Ok(Self {
                plain: text,
                ..Self::default()
            });
        }
        Ok(Self {
            plain: "",
            packed: pack(text, "")?.into(),
        })
    }

    pub fn text(&self) -> String {
        if self.packed.is_empty() {
            self.plain.to_owned()
        } else {
            unpack(&self.packed, "")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::digest;

    fn noise(bytes: usize) -> String {
        (0..bytes / 64)
            .map(|n| digest([n.to_string().as_str()]).to_string())
            .collect()
    }

    #[test]
    fn what_the_prefix_holds_takes_almost_no_room() {
        for size in [2_000, 60_000, 200_000, 9_000_000] {
            let prefix = noise(size);
            let text = format!("Sum up: {} and be brief.", &prefix[7..]);
            let packed = pack(&text, &prefix).unwrap();
            assert!(
                packed.len() < 100 + size / 100,
                "{} bytes for {size}",
                packed.len()
            );
            assert!(unpack(&packed, &prefix) == text);
        }
    }

    #[test]
    fn damage_gives_no_text_rather_than_another() {
        let prefix = noise(2_000);
        let packed = pack(&format!("Read {prefix}"), &prefix).unwrap();
        assert_eq!(unpack(&packed, &prefix.replace('a', "b")), "");
        assert_eq!(unpack(&packed[..packed.len() - 1], &prefix), "");
    }
}
