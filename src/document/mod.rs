//! A document of any kind, and a gate's examples.
//!
//! [`AnyDocument`] is what the lints, the diff and the pictures take. `examples` judges the rows of
//! a quest's examples table, and `columns` reads that table's headings.

mod columns;
pub(crate) mod examples;
pub(crate) mod new_row;
mod supplied;

pub use self::examples::check_examples;
use crate::diagnostic::{Built, Source};
use crate::eval::fold_constant;
use crate::gate::Gate;
use crate::program::{Bundle, Context, DocumentKind, Files, Program};
use crate::turn::{Quest, Turn};

/// A document of any kind.
#[derive(Debug)]
pub enum AnyDocument {
    Quest(Box<Quest>),
    Turn(Box<Turn>),
    /// Neither of those: rules for a host to run.
    Plain(Box<Program>),
}

impl AnyDocument {
    /// Finds errors of syntax, names and types.
    pub fn build(source: Source, files: &dyn Files) -> Built<Self> {
        Self::from_bundle(Bundle::read(source, files))
    }

    /// As [`AnyDocument::build`]. A turn is built for items of any shape.
    pub fn from_bundle(bundle: Bundle) -> Built<Self> {
        match bundle.kind() {
            DocumentKind::Quest => Quest::build(bundle).map(|quest| Self::Quest(Box::new(quest))),
            DocumentKind::Turn => Turn::build(bundle, None).map(|turn| Self::Turn(Box::new(turn))),
            DocumentKind::Plain => {
                let (program, diagnostics) = bundle.resolve(Context::Open, fold_constant);
                let sources = program.sources.clone();
                Built::new(Self::Plain(Box::new(program)), sources, diagnostics)
            }
        }
    }

    /// The document's gate, if it is a quest.
    pub fn gate(&self) -> Option<&Gate> {
        match self {
            Self::Quest(quest) => Some(&quest.gate),
            _ => None,
        }
    }

    /// The document's rules, resolved.
    pub fn program(&self) -> &Program {
        match self {
            Self::Quest(quest) => &quest.gate.program,
            Self::Turn(turn) => &turn.program,
            Self::Plain(program) => program,
        }
    }
}
