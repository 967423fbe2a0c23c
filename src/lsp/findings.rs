//! Checks an open document, and gives its findings and their fixes as the protocol has them.

use std::ops::Range;

use serde_json::{Value, json};

use super::buffer::Buffer;
use crate::diagnostic::{Diagnostic, Source};
use crate::lint::{Checked, quick_findings};
use crate::load::now;
use crate::mend::mend;
use crate::program::DocumentKind;
use crate::runner::chain_findings;
use crate::turn::Quest;
use crate::value::text::{one_line, truncate};

/// The most findings that are published for one document.
const MAX_PUBLISHED: usize = 1000;
/// The most characters of a fix that its title shows.
const MAX_TITLE_LENGTH: usize = 120;
/// The protocol's numbers for the two severities.
const ERROR: u8 = 1;
const WARNING: u8 = 2;

/// What was found in a document, and in the files that it names.
#[derive(Default)]
pub struct BufferFindings {
    sources: Vec<Source>,
    pub diagnostics: Vec<Diagnostic>,
}

impl BufferFindings {
    /// All but what takes a search or a proof.
    pub fn quick(buffer: &Buffer) -> Self {
        let (sources, diagnostics) = quick_findings(buffer.bundle(), &now());
        Self {
            sources,
            diagnostics,
        }
    }

    /// What `reins check` finds. A turn is checked with the `gate.md` beside it.
    pub fn whole(buffer: &Buffer) -> Self {
        let bundle = buffer.bundle();
        let checked = if bundle.kind() == DocumentKind::Turn {
            let gate = buffer.neighbour("gate.md").map(|gate| gate.bundle());
            let gate = gate.filter(|gate| gate.kind() == DocumentKind::Quest);
            let quest = gate.and_then(|gate| Quest::build(gate).into_parts().0);
            Checked::of_turn(bundle, quest.as_ref(), |_| Vec::new())
        } else {
            Checked::with_more(bundle, &now(), |quest| match &buffer.path {
                Some(path) => chain_findings(quest, path),
                None => Vec::new(),
            })
        };
        Self {
            sources: checked.sources,
            diagnostics: checked.diagnostics,
        }
    }

    /// The findings to publish. The warnings of other files are left to those.
    pub fn published(&self, buffer: &Buffer) -> Vec<Value> {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().partition(|it| it.is_error());
        let own_warnings = warnings.into_iter().filter(|it| it.span.file == 0);
        let shown = errors.into_iter().chain(own_warnings).take(MAX_PUBLISHED);
        shown.map(|it| self.diagnostic(it, buffer)).collect()
    }

    fn diagnostic(&self, finding: &Diagnostic, buffer: &Buffer) -> Value {
        let mut message = format!("{}\n{}", finding.message, finding.help);
        let mut bytes = finding.span.range();
        let source = self.sources.get(finding.span.file as usize);
        if let Some(other) = source.filter(|_| finding.span.file != 0) {
            let (line, _) = other.position(finding.span.start);
            message = format!("{}:{line}: {message}", other.name);
            bytes = 0..0;
        }
        let related = finding.related.iter().filter(|(span, _)| span.file == 0);
        let related = related.map(
            |(span, label)| json!({"location": buffer.location(span.range()), "message": label}),
        );
        json!({
            "range": buffer.content.range(bytes),
            "severity": if finding.is_error() { ERROR } else { WARNING },
            "code": finding.code.name,
            "source": "reins",
            "message": message,
            "relatedInformation": Value::from_iter(related),
        })
    }

    /// The fix of each finding on the lines that `bytes` touch.
    pub fn quick_fixes(&self, buffer: &Buffer, bytes: Range<usize>) -> Vec<Value> {
        let content = &buffer.content;
        let lines = content.range(bytes);
        let is_near = |finding: &&Diagnostic| {
            let own = content.range(finding.span.range());
            own.start.line <= lines.end.line && lines.start.line <= own.end.line
        };
        let fixable = self.diagnostics.iter().filter(|it| !it.fix.is_empty());
        let near: Vec<_> = fixable.filter(is_near).collect();

        let mut actions = Vec::new();
        for mended in near.chunk_by(|a, b| a.fix == b.fix) {
            let fix = &mended[0].fix;
            let edits = fix
                .iter()
                .map(|it| content.edit(it.span.range(), &it.replacement));
            let written = truncate(&one_line(&fix[0].replacement), MAX_TITLE_LENGTH);
            let diagnostics = mended.iter().map(|it| self.diagnostic(it, buffer));
            actions.push(json!({
                "title": format!("Write: {written}"),
                "kind": "quickfix",
                "isPreferred": true,
                "diagnostics": Value::from_iter(diagnostics),
                "edit": buffer.workspace_edit(edits.collect()),
            }));
        }
        actions
    }

    /// The action that does what `reins check --fix` would, if that is anything.
    pub fn fix_all(&self, buffer: &Buffer) -> Option<Value> {
        self.diagnostics.iter().find(|it| !it.fix.is_empty())?;
        let mended = mend(buffer.source(), buffer).text;
        Some(json!({
            "title": "Mend every near miss",
            "kind": "source.fixAll",
            "edit": buffer.workspace_edit(buffer.content.edits_into(&mended)),
        }))
    }
}
