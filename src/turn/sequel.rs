//! What follows a turn.

/// What becomes of an item after a turn. The turn decides it, and every driver obeys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sequel {
    /// It is locked.
    Concluded,
    /// It is open, and may have its next turn at once.
    #[default]
    Again,
    /// It is open, and waits behind the others: the service failed, its change met a conflict, or
    /// the run is being halted.
    Later,
    /// It is open, and has no further turn in this run.
    SetAside,
}
