//! Warnings about documents that run, but not as their authors think.
//!
//! Each lint is a file with one [`Lint`] in it, listed in [`LINTS`]. These files are not lints:
//!
//! | File | Holds |
//! |---|---|
//! | `check` | all of `reins check`: errors, examples, the turn's proof, and then the lints |
//! | `quick` | the part of that which an editor gets at each keystroke |
//! | `silence` | the warnings that a document's front matter turns off |
//! | `impossible` | what the search proves of a gate, for the lints that share it |

mod check;
mod constant_certainty;
mod hidden_text;
mod idle_attack;
mod idle_supersession;
mod impossible;
mod lazy_reply_passes;
mod never_fires;
mod never_passes;
mod quick;
mod repeats_every_tick;
mod silence;
mod step_order;
mod unchecked_field;
mod unused_rule;

pub use self::check::{Checked, check, codes};
pub use self::quick::quick_findings;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::document::AnyDocument;
use crate::gate::Gate;
use impossible::Impossible;

/// Every lint.
pub static LINTS: &[&Lint] = &[
    &constant_certainty::LINT,
    &hidden_text::LINT,
    &idle_attack::LINT,
    &idle_supersession::LINT,
    &lazy_reply_passes::LINT,
    &never_fires::LINT,
    &never_passes::LINT,
    &repeats_every_tick::LINT,
    &step_order::LINT,
    &unchecked_field::LINT,
    &unused_rule::LINT,
];

/// One kind of warning: its code, an example of it, and how to find it.
pub struct Lint {
    pub code: Code,
    /// The sections after Subject of a document that draws this warning.
    pub bad: &'static str,
    /// An edit that mends it: the words to replace, and their replacement.
    mend: (&'static str, &'static str),
    find: Find,
}

/// How a lint is run, by what it needs.
enum Find {
    Anywhere(fn(&AnyDocument) -> Vec<Diagnostic>),
    OnGate(fn(&Gate) -> Vec<Diagnostic>),
    ByProof(fn(&Gate, &Impossible) -> Vec<Diagnostic>),
}

impl Lint {
    /// [`Lint::bad`], mended.
    pub fn good(&self) -> String {
        self.bad.replace(self.mend.0, self.mend.1)
    }
}

const fn warning(name: &'static str, explanation: &'static str) -> Code {
    Code {
        name,
        severity: Severity::Warning,
        explanation,
    }
}

/// The warnings of every lint, silenced or not.
pub fn run(document: &AnyDocument) -> Vec<Diagnostic> {
    let gate = document.gate();
    let impossible = gate.and_then(Impossible::in_gate);
    let mut findings = Vec::new();
    for lint in LINTS {
        findings.extend(match (&lint.find, gate, &impossible) {
            (Find::Anywhere(find), ..) => find(document),
            (Find::OnGate(find), Some(gate), _) => find(gate),
            (Find::ByProof(find), Some(gate), Some(impossible)) => find(gate, impossible),
            _ => continue,
        });
    }
    findings
}
