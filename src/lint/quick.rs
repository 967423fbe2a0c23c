//! The part of `reins check` that is quick enough to follow each keystroke.

use super::{Find, LINTS, silence};
use crate::diagnostic::{Diagnostic, Source};
use crate::document::{AnyDocument, check_examples};
use crate::mend::attach_fixes;
use crate::program::Bundle;
use crate::value::Text;

/// With more examples than this, they are all left to the whole check.
const MAX_EXAMPLES: usize = 50;

/// The errors with their fixes, and the warnings that need no search and no proof.
pub fn quick_findings(bundle: Bundle, now: &Text) -> (Vec<Source>, Vec<Diagnostic>) {
    let (document, sources, mut findings) = AnyDocument::from_bundle(bundle).into_parts();
    let Some(document) = document else {
        attach_fixes(&sources, &mut findings);
        return (sources, findings);
    };
    let tables = document.program().document.examples.iter();
    let rows: usize = tables.map(|table| table.rows.len()).sum();
    if let Some(gate) = document.gate().filter(|_| rows <= MAX_EXAMPLES) {
        findings.extend(check_examples(gate, now));
    }
    for lint in LINTS {
        if let Find::Anywhere(find) = lint.find {
            findings.extend(find(&document));
        }
    }
    silence::apply(document.program(), &mut findings);
    // A silence that covers nothing here may cover a warning of the search.
    findings.retain(|finding| finding.code != silence::BAD_SILENCE);
    findings.sort_by_key(|finding| finding.span);
    (sources, findings)
}
