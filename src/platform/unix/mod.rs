//! Linux and macOS.

mod descendants;
pub mod files;
mod keeper;
pub mod programs;
pub mod signals;
#[cfg(feature = "cli")]
pub mod start;
pub mod tree;
