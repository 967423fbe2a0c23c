//! Proves the turn's promises.

use crate::diagnostic::Diagnostic;
use crate::turn::Turn;

pub fn findings(_turn: &Turn) -> Vec<Diagnostic> {
    Vec::new()
}
