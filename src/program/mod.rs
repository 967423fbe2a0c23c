//! The rule IR, and the resolver that builds it from a document and its siblings.
//!
//! [`Bundle::read`] parses a document with all that it refers to. [`Bundle::resolve`] turns names
//! into indexes, checks types, and gives a [`Program`], which is all that later layers read. Start
//! with `ir.rs` for the result, and with `resolver.rs` for how it is made.

mod absence;
mod across_items;
mod bundle;
mod cases;
pub mod change;
mod choices;
mod codes;
mod command;
mod conditions;
mod definitions;
mod edit;
mod effects;
mod grounds;
mod info;
mod inputs;
mod ir;
mod names;
mod paths;
mod resolver;
mod script;
mod shorthand;
mod traps;
mod types;
mod values;
mod walk;

pub use bundle::{Bundle, DocumentKind, Files, ReadAs};
pub use codes::CODES;
pub use effects::ReachedAction;
pub use ir::{
    Action, Attack, Binding, Case, Check, CommandWord, Condition, ConditionKind, Effect,
    EndpointOp, Expr, ExprKind, FieldName, Ground, HostCall, ITEM, Input, Node, Origins, Program,
    Proviso, Requirement, SUBMISSION, StaticInfo, Step, Test, Trigger,
};
pub use names::suggest;
pub use resolver::{ConstantFolder, Context};
pub use shorthand::{EntrySearch, RangeTest};
pub(crate) use traps::has_placeholder;
pub use types::type_words;
pub(crate) use types::{list_of, object_type};
pub use walk::Part;

/// Runs `work` with room on the stack, as names may refer to one another to any depth.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const MIN_FREE_BYTES: usize = 512 * 1024;
    const NEW_STACK_BYTES: usize = 4 * 1024 * 1024;
    stacker::maybe_grow(MIN_FREE_BYTES, NEW_STACK_BYTES, work)
}
