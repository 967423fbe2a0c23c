//! Lints, the turn's proofs, diff and replay.
