//! Everything that can be found out about a document without running anything from it.

use super::{check_examples, examples, lints, proof, silence};
use crate::diagnostic::{Built, Code, Diagnostic, Source};
use crate::gate::Gate;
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

    pub fn gate(&self) -> Option<&Gate> {
        match self {
            Self::Quest(quest) => Some(&quest.gate),
            _ => None,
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

/// What [`check`] found.
#[derive(Debug)]
pub struct Checked {
    pub sources: Vec<Source>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// How many warnings the front matter silenced.
    pub silenced: usize,
    /// What was judged and proved, a line each.
    pub assurances: Vec<String>,
}

/// Errors, then lints, a quest's examples and a turn's promises. An example reads `now` as given.
pub fn check(source: Source, files: &dyn Files, now: &Text) -> Checked {
    let (document, sources, mut diagnostics) = Document::build(source, files).into_parts();
    let (mut silenced, mut assurances) = (0, Vec::new());
    if let Some(document) = &document {
        diagnostics.extend(lints::run(document));
        match document {
            Document::Quest(quest) => {
                let faults = check_examples(&quest.gate, now);
                let rows: usize = quest.gate.program.document.examples.iter().map(|table| table.rows.len()).sum();
                assurances
                    .extend((rows > 0 && faults.is_empty()).then(|| format!("examples judged as written: {rows}")));
                diagnostics.extend(faults);
            }
            Document::Turn(turn) => {
                let proof = proof::prove(turn);
                assurances.extend(proof.to_string().lines().map(str::to_owned));
                diagnostics.extend(proof.findings());
            }
            Document::Plain(_) => {}
        }
        silenced = silence::apply(document.program(), &mut diagnostics);
        diagnostics.sort_by_key(|finding| finding.span.key());
    }
    Checked { sources, diagnostics, silenced, assurances }
}

/// Every kind of finding.
pub fn codes() -> impl Iterator<Item = &'static Code> {
    let reading = [crate::syntax::CODES, crate::program::CODES, crate::gate::CODES, crate::turn::CODES];
    let auditing = [examples::CODES, proof::CODES, silence::CODES];
    reading.into_iter().chain(auditing).flatten().copied().chain(lints::LINTS.iter().map(|lint| &lint.code))
}
