//! Windows 10 and later.

pub mod files;
pub mod programs;
pub mod signals;
#[cfg(feature = "cli")]
pub mod start;
pub mod tree;

/// The result of a call that gives zero when it fails.
fn checked(result: windows_sys::core::BOOL) -> std::io::Result<()> {
    match result {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    }
}
