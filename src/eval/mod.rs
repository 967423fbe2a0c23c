//! Conditions, argument graphs and the cascade.

mod host;
mod question;

pub use host::{CallKind, Host, Reply};
pub use question::{Answer, Answers, Call, Question};
