//! Markdown to a tree and back, in English and Korean. Nothing after this knows the locale.

pub mod tree;
