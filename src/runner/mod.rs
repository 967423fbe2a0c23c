//! The drivers: leases, jobs, interrupts and results.

pub mod documents;
mod interrupt;
mod referee;

pub use interrupt::Interrupt;
pub use referee::Referee;
