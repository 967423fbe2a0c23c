//! Fixes for near misses: statements that are refused, and that can mean only one thing.
//!
//! The language has one spelling for each thing, and its parser knows nothing of this module. A fix
//! is a proposal that the parser and the resolver have accepted.
//!
//! | File | Holds |
//! |---|---|
//! | `table`, `pattern` | the near-miss phrases, and how they are matched |
//! | `numbers`, `marks` | the near misses that are not phrases, such as `$500` and a bare name |
//! | `rewording`, `probe` | the search for a line's one good wording, and asking the parser |
//! | `joined`, `lines` | `and` and `or` on one line, and putting a line back in its list |
//! | `meanings` | fixes for names, types and values, which include the steps of an upgrade |

mod joined;
mod known;
mod lines;
mod marks;
mod meanings;
mod numbers;
mod pattern;
mod probe;
mod rewording;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::diagnostic::{Diagnostic, Source, SourceEdit};
use crate::document::AnyDocument;
use crate::eval::fold_constant;
use crate::program::{Bundle, Context, DocumentKind, Files, Program};
use crate::syntax::outline::Outline;
use known::KnownNames;
use probe::WORDING_CODES;

/// The most times that fixes are looked for again in a document that was just mended.
const MAX_ROUNDS: usize = 20;

/// A document with errors, and what is known of it all the same.
struct FaultyDocument<'a> {
    text: &'a str,
    outline: &'a Outline,
    program: &'a Program,
    known: &'a KnownNames,
    /// Whether it is a gate or a turn.
    is_strict: bool,
}

/// A fix that has not yet been tried in the whole document.
struct Proposal {
    /// The indexes of the findings that it mends.
    findings: Vec<usize>,
    /// The line that they are on.
    line: Range<usize>,
    edits: Vec<SourceEdit>,
}

/// Gives a fix to each error in the first of `sources` that has one reading. The errors of one line
/// may share a fix, and different fixes never overlap.
pub fn attach_fixes(sources: &[Source], findings: &mut [Diagnostic]) {
    let Some(source) = sources.first() else {
        return;
    };
    if !findings.iter().any(Diagnostic::is_error) {
        return;
    }
    let files = sources.to_vec();
    let bundle = Bundle::read(source.clone(), &files);
    let is_strict = bundle.kind() != DocumentKind::Plain;
    let program = resolve_despite_errors(bundle);
    let outline = Outline::of(&source.text);
    let document = FaultyDocument {
        text: &source.text,
        outline: &outline,
        program: &program,
        known: &KnownNames::of(&program, &outline),
        is_strict,
    };
    let proposals = document.proposals(findings);
    for proposal in accepted(proposals, findings, source, &files) {
        let help = help_for(&proposal, source);
        for index in proposal.findings {
            findings[index].fix.clone_from(&proposal.edits);
            let finding = &mut findings[index];
            // The parser's own advice is a guess at what the fix now says exactly.
            finding.help = match WORDING_CODES.contains(&finding.code.name) {
                true => help.clone(),
                false => format!("{}\n{help}", finding.help),
            };
        }
    }
}

/// Says what the first line that `proposal` edits becomes.
fn help_for(proposal: &Proposal, source: &Source) -> String {
    let mut edits = proposal.edits.clone();
    let line = &proposal.line;
    let is_on_line = |edit: &SourceEdit| line.contains(&(edit.span.start as usize));
    if !edits.iter().all(is_on_line) {
        return "`reins check --fix` does that.".to_owned();
    }
    for edit in &mut edits {
        edit.span.start -= line.start as u32;
        edit.span.end -= line.start as u32;
    }
    let written = source.text.get(line.clone()).unwrap_or_default();
    let mended = SourceEdit::apply_all(written, &edits);
    format!("Write: {}", mended.replace('\r', ""))
}

/// All that can be resolved of a document. A turn's inputs are those that it names.
pub fn resolve_despite_errors(bundle: Bundle) -> Program {
    let context = match bundle.kind() {
        DocumentKind::Quest => Context::Gate,
        DocumentKind::Turn | DocumentKind::Plain => Context::Open,
    };
    bundle.resolve(context, fold_constant).0
}

impl FaultyDocument<'_> {
    /// At most one proposal for each line.
    fn proposals(&self, findings: &[Diagnostic]) -> Vec<Proposal> {
        let mut by_line = BTreeMap::new();
        for (index, finding) in findings.iter().enumerate() {
            if finding.is_error()
                && finding.span.file == 0
                && let Some(line) = self.outline.line_at(finding.span.start as usize)
            {
                let (_, indexes) = by_line
                    .entry(line.range.start)
                    .or_insert((line, Vec::new()));
                indexes.push(index);
            }
        }

        let mut proposals = Vec::new();
        // The ends of the edits so far, by their starts.
        let mut taken = BTreeMap::new();
        for (line, indexes) in by_line.into_values() {
            let is_of_wording = |it: &usize| WORDING_CODES.contains(&findings[*it].code.name);
            let of_wording: Vec<_> = indexes.iter().copied().filter(is_of_wording).collect();
            let fix = if of_wording.is_empty() {
                indexes.iter().find_map(|&index| {
                    let edits = self.correct(&findings[index], line)?;
                    (!edits.is_empty()).then(|| (vec![index], edits))
                })
            } else {
                self.reword(line).map(|edit| (of_wording, vec![edit]))
            };
            let overlaps = |edit: &SourceEdit| {
                let earlier = taken.range(..edit.span.end).next_back();
                earlier.is_some_and(|(_, end)| *end > edit.span.start)
            };
            if let Some((findings, edits)) = fix.filter(|(_, edits)| !edits.iter().any(overlaps)) {
                taken.extend(edits.iter().map(|edit| (edit.span.start, edit.span.end)));
                proposals.push(Proposal {
                    findings,
                    line: line.range.clone(),
                    edits,
                });
            }
        }
        proposals
    }
}

/// The proposals after which the line's words and types are right. A line may still have an error
/// of another kind, such as a misspelt name.
fn accepted(
    mut proposals: Vec<Proposal>,
    findings: &[Diagnostic],
    source: &Source,
    files: &dyn Files,
) -> Vec<Proposal> {
    if proposals.is_empty() {
        return proposals;
    }
    let edits = || proposals.iter().flat_map(|proposal| &proposal.edits);
    let mended = Source {
        name: source.name.clone(),
        text: SourceEdit::apply_all(&source.text, edits()).into(),
    };
    let mut remaining = AnyDocument::build(mended, files).diagnostics;
    remaining.retain(|finding| finding.span.file == 0);

    // How far the text has moved, after the end of each edit.
    let mut sorted: Vec<_> = edits().collect();
    sorted.sort_by_key(|edit| edit.span);
    let mut shift = 0;
    let mut shifts = BTreeMap::new();
    for edit in sorted {
        shift += edit.replacement.len() as isize - edit.span.range().len() as isize;
        shifts.insert(edit.span.end as usize, shift);
    }
    let moved = |offset: usize| {
        let shift = shifts.range(..=offset).next_back();
        offset.saturating_add_signed(shift.map_or(0, |(_, shift)| *shift))
    };

    proposals.retain(|proposal| {
        let index_at = |offset| remaining.partition_point(|it| (it.span.start as usize) < offset);
        let on_line = index_at(moved(proposal.line.start))..index_at(moved(proposal.line.end));
        let own_code = findings[proposal.findings[0]].code;
        !remaining
            .get(on_line)
            .unwrap_or_default()
            .iter()
            .any(|finding| {
                let is_of_syntax = crate::syntax::CODES.contains(&finding.code);
                let is_of_type =
                    ["bare-word", "wrong-type", "never-decided"].contains(&finding.code.name);
                is_of_syntax || is_of_type || finding.code == own_code
            })
    });
    proposals
}

/// A document with all its fixes.
pub struct Mended {
    pub text: String,
    /// Each fix that was made, in the order of making.
    pub changes: Vec<MendedText>,
}

/// What one edit replaced, and with what.
pub struct MendedText {
    /// Counted from 1, in the text as it was when this edit was made.
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// Applies the fixes of `source`, and then those that the result has, until there are none.
pub fn mend(mut source: Source, files: &dyn Files) -> Mended {
    let ends_lines_with_return = !source.text.contains('\n');
    let mut changes = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let (_, sources, mut findings) = AnyDocument::build(source.clone(), files).into_parts();
        attach_fixes(&sources, &mut findings);
        let mut edits: Vec<_> = findings.into_iter().flat_map(|it| it.fix).collect();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let Some(read) = sources.first().filter(|_| !edits.is_empty()) else {
            break;
        };
        let mut cursor = read.cursor();
        for edit in &mut edits {
            changes.push(MendedText {
                line: cursor.position(edit.span.start).0,
                before: read.at(edit.span).to_owned(),
                after: edit.replacement.clone(),
            });
            if ends_lines_with_return {
                edit.replacement = edit.replacement.replace('\n', "\r");
            }
        }
        source.text = SourceEdit::apply_all(&source.text, &edits).into();
    }
    Mended {
        text: source.text.to_string(),
        changes,
    }
}
