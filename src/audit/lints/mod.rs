//! Warnings about documents that run, but not as their authors think.

use super::Document;
use crate::diagnostic::Diagnostic;

pub fn run(_document: &Document) -> Vec<Diagnostic> {
    Vec::new()
}
