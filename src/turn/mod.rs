//! The vocabulary of `turn.md`: the prompt, the ratchet and the attempt.

mod record;

pub use record::{
    Attempt, Driver, Entry, Generation, Review, Stamp, State, Streaks, Tokens, Trouble, TroubleKind, digest,
};
