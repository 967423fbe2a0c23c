//! What helps an author: fixes for near misses, and the language server.

mod fixes;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "lsp")]
mod neovim;
