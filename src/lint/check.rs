//! Everything that can be found out about a document without running anything from it.

use super::silence;
use crate::diagnostic::{Code, Diagnostic, Source};
use crate::document::{AnyDocument, check_examples, examples};
use crate::gate::Gate;
use crate::program::{Bundle, Files};
use crate::proof;
use crate::turn::{Quest, Turn};
use crate::value::Text;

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
    /// The document, unless it has errors.
    pub document: Option<AnyDocument>,
}

impl Checked {
    /// Only these findings.
    pub fn new(sources: Vec<Source>, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            sources,
            diagnostics,
            silenced: 0,
            assurances: Vec::new(),
            document: None,
        }
    }

    /// Finds errors and lints, judges a quest's examples, and proves a turn's promises. An example
    /// reads `now` as given.
    pub fn of(bundle: Bundle, now: &Text) -> Self {
        Self::with_more(bundle, now, |_| Vec::new())
    }

    /// Likewise. `more` gives the findings about a quest that only the caller can make.
    pub fn with_more(
        bundle: Bundle,
        now: &Text,
        more: impl FnOnce(&Quest) -> Vec<Diagnostic>,
    ) -> Self {
        let (document, sources, diagnostics) = AnyDocument::from_bundle(bundle).into_parts();
        let mut checked = Self::new(sources, diagnostics);
        match &document {
            Some(AnyDocument::Quest(quest)) => {
                checked.judge_examples(&quest.gate, now);
                checked.diagnostics.extend(more(quest));
            }
            Some(AnyDocument::Turn(turn)) => checked.prove(turn, None),
            Some(AnyDocument::Plain(_)) | None => {}
        }
        checked.finish(document)
    }

    /// Checks a turn as it would run with `quest`. `more` gives the findings that only the caller
    /// can make.
    pub fn of_turn(
        bundle: Bundle,
        quest: Option<&Quest>,
        more: impl FnOnce(&Turn) -> Vec<Diagnostic>,
    ) -> Self {
        let (turn, sources, diagnostics) = Turn::build(bundle, quest).into_parts();
        let mut checked = Self::new(sources, diagnostics);
        if let Some(turn) = &turn {
            checked.prove(turn, quest.map(|quest| &quest.gate));
            checked.diagnostics.extend(more(turn));
        }
        checked.finish(turn.map(|turn| AnyDocument::Turn(Box::new(turn))))
    }

    fn judge_examples(&mut self, gate: &Gate, now: &Text) {
        let faults = check_examples(gate, now);
        let tables = &gate.program.document.examples;
        let rows: usize = tables.iter().map(|table| table.rows.len()).sum();
        if rows > 0 && faults.is_empty() {
            self.assurances
                .push(format!("examples judged as written: {rows}"));
        }
        self.diagnostics.extend(faults);
    }

    fn prove(&mut self, turn: &Turn, gate: Option<&Gate>) {
        let proof = proof::prove_with(turn, gate);
        self.assurances
            .extend(proof.to_string().lines().map(str::to_owned));
        self.diagnostics.extend(proof.findings());
        self.diagnostics.extend(proof.cautions);
    }

    /// Adds the lints, and takes out what the front matter silences.
    fn finish(mut self, document: Option<AnyDocument>) -> Self {
        if let Some(document) = &document {
            self.diagnostics.extend(super::run(document));
            self.silenced = silence::apply(document.program(), &mut self.diagnostics);
            self.diagnostics.sort_by_key(|finding| finding.span);
        }
        crate::mend::attach_fixes(&self.sources, &mut self.diagnostics);
        Self { document, ..self }
    }
}

/// Checks one document by itself.
pub fn check(source: Source, files: &dyn Files, now: &Text) -> Checked {
    Checked::of(Bundle::read(source, files), now)
}

/// Every kind of finding.
pub fn codes() -> impl Iterator<Item = &'static Code> {
    let reading = [
        crate::syntax::CODES,
        crate::program::CODES,
        crate::gate::CODES,
        crate::turn::CODES,
    ];
    let auditing = [examples::CODES, proof::CODES, silence::CODES];
    reading
        .into_iter()
        .chain(auditing)
        .flatten()
        .copied()
        .chain(super::LINTS.iter().map(|lint| &lint.code))
}
