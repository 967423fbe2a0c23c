//! The identity, permissions and links of files.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_HIDDEN;

/// Virus scanners and indexers hold a new file for a moment, so a rename is tried this many times
/// more.
const MAX_RETRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// What a file is, whichever link or spelling leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(file_id::FileId);

impl FileId {
    /// The file that `path` leads to.
    pub fn of(path: &Path) -> io::Result<Self> {
        file_id::get_file_id(path).map(Self)
    }
}

/// A new file in `folder` with the permissions of `model`, or if that is missing with those of any
/// new file.
#[cfg(feature = "cli")]
pub fn draft_like(model: &Path, folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    // A disk that has no permissions may refuse this.
    copy_access_list(model, draft.path()).ok();
    Ok(draft)
}

#[cfg(feature = "cli")]
fn copy_access_list(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;

    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION as ACCESS_LIST, GetFileSecurityW, SetFileSecurityW,
    };

    use super::checked;

    let wide = |path: &Path| -> io::Result<Vec<u16>> {
        let path = path.canonicalize()?;
        Ok(path.as_os_str().encode_wide().chain([0]).collect())
    };
    let from = wide(from)?;
    let to = wide(to)?;
    // A list has at most 64 KiB, and a short header comes before it.
    let mut descriptor = vec![0_u64; 9 << 10];
    let bytes = size_of_val(&descriptor[..]) as u32;
    let descriptor = descriptor.as_mut_ptr().cast();
    let mut needed = 0;
    // SAFETY: both names end in a NUL, and the buffer has that many bytes.
    unsafe {
        let read = GetFileSecurityW(from.as_ptr(), ACCESS_LIST, descriptor, bytes, &mut needed);
        checked(read)?;
        checked(SetFileSecurityW(to.as_ptr(), ACCESS_LIST, descriptor))
    }
}

/// Whether nobody but a file's owner may use it. As PostgreSQL's own programs do, this trusts the
/// folder that it is in.
#[cfg(feature = "postgres")]
pub fn is_private(_: &Metadata) -> bool {
    true
}

/// Whether `path` leads to a file that has no mark which hides it, as `Thumbs.db` has.
pub fn is_visible_file(path: &Path) -> bool {
    let is_hidden = |file: &Metadata| file.file_attributes() & FILE_ATTRIBUTE_HIDDEN != 0;
    path.metadata()
        .is_ok_and(|file| file.is_file() && !is_hidden(&file))
}

/// Whether `error` may mean that another program has the file open.
pub fn is_in_use(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error().map(i32::cast_unsigned),
        Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION | ERROR_ACCESS_DENIED)
    )
}

/// Makes `link` another name for the file or the folder `original`. Most users may make no
/// symbolic link, and get the nearest thing.
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    if original.is_dir() {
        return junction::create(original, link);
    }
    // Wine says that it has made the link, and has not.
    std::os::windows::fs::symlink_file(original, link)
        .and_then(|()| link.metadata().map(drop))
        .or_else(|_| fs::hard_link(original, link))
}

/// Fills `buffer` from `offset` on. Threads may share the file.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.seek_read(&mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for _ in 0..MAX_RETRIES {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
    fs::rename(from, to)
}

pub fn make_removable(path: &Path, found: &Metadata) -> io::Result<()> {
    let mut permissions = found.permissions();
    #[expect(clippy::permissions_set_readonly_false, reason = "it is about Unix")]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Gives the limit on this process's open files, of which there is none.
pub fn allow_open_files(_wanted: u64) -> u64 {
    u64::MAX
}
