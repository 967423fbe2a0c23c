//! Everything that can be found out about a document without running anything from it.

use super::{check_examples, lints, proof};
use crate::diagnostic::{Built, Source};
use crate::program::{Bundle, Context, Files, Kind, Program};
use crate::turn::{Quest, Turn};
use crate::value::{Text, Type};

/// A document of any kind.
#[derive(Debug)]
pub enum Document {
    Quest(Box<Quest>),
    Turn(Box<Turn>),
    Plain(Box<Program>),
}

impl Document {
    /// Finds errors of syntax, names and types.
    pub fn build(source: Source, files: &dyn Files) -> Built<Self> {
        let bundle = Bundle::read(source, files);
        match bundle.kind() {
            Kind::Quest => Quest::build(bundle).map(|quest| Self::Quest(Box::new(quest))),
            Kind::Turn => Turn::build(bundle, &Type::Anything).map(|turn| Self::Turn(Box::new(turn))),
            Kind::Plain => {
                let (program, diagnostics) = bundle.resolve(Context::Open);
                let sources = program.sources.clone();
                Built::new(Self::Plain(Box::new(program)), sources, diagnostics)
            }
        }
    }

    pub fn program(&self) -> &Program {
        match self {
            Self::Quest(quest) => &quest.gate.program,
            Self::Turn(turn) => &turn.program,
            Self::Plain(program) => program,
        }
    }
}

/// Errors, then lints, a quest's examples and a turn's promises. An example reads `now` as given.
pub fn check(source: Source, files: &dyn Files, now: &Text) -> Built<Document> {
    Document::build(source, files).and_check(|document| {
        let mut findings = lints::run(document);
        match document {
            Document::Quest(quest) => findings.extend(check_examples(&quest.gate, now)),
            Document::Turn(turn) => findings.extend(proof::findings(turn)),
            Document::Plain(_) => {}
        }
        findings
    })
}
