//! `reins check --coverage`.

use std::path::Path;

use serde::Serialize;

use crate::Result;
use crate::cli::Output;
use crate::cli::wording::counted;
use crate::diagnostic::{Diagnostic, Source};
use crate::diff::{Gap, coverage};
use crate::lint::Checked;
use crate::load::now;

/// What the examples of some gates leave untested.
#[derive(Default, Serialize)]
pub struct LocatedCoverage {
    rules: usize,
    changes: usize,
    unfired: Vec<LocatedGap>,
    survivors: Vec<LocatedGap>,
}

#[derive(Serialize)]
struct LocatedGap {
    file: String,
    line: usize,
    #[serde(flatten)]
    gap: Gap,
}

impl LocatedCoverage {
    /// Measures the document at `path`, if it is a gate with no error.
    pub fn of(path: &Path, checked: &Checked) -> Option<Self> {
        if checked.diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        let sources = &checked.sources;
        let measured = coverage(sources, &now())?;
        let locate = |gaps: Vec<Gap>| gaps.into_iter().map(|gap| located(gap, path, sources));
        Some(Self {
            rules: measured.rules,
            changes: measured.changes,
            unfired: locate(measured.unfired).collect(),
            survivors: locate(measured.survivors).collect(),
        })
    }

    pub fn add(&mut self, other: Self) {
        self.rules += other.rules;
        self.changes += other.changes;
        self.unfired.extend(other.unfired);
        self.survivors.extend(other.survivors);
    }

    pub fn has_gaps(&self) -> bool {
        !self.unfired.is_empty() || !self.survivors.is_empty()
    }

    pub fn show(&self, out: &mut Output) -> Result<()> {
        out.line(format_args!(
            "  the examples fire {} of {}, and notice {} of {}",
            self.rules - self.unfired.len(),
            counted(self.rules, "rule"),
            self.changes - self.survivors.len(),
            counted(self.changes, "small change"),
        ))?;
        for LocatedGap { file, line, gap } in self.unfired.iter().chain(&self.survivors) {
            let rule = &gap.rule;
            match &gap.change {
                None => out.line(format_args!("\n{file}:{line}: no example fires `{rule}`"))?,
                Some(change) => out.line(format_args!(
                    "\n{file}:{line}: in `{rule}`, no example notices if {change}"
                ))?,
            }
            match (&gap.header, &gap.row) {
                (Some(header), Some(row)) => out.line(format_args!("{header}\n{row}"))?,
                (None, Some(row)) => out.line(row)?,
                (_, None) => out.line("No row was found for it.")?,
            }
        }
        if self.has_gaps() {
            out.line(
                "\nEach row says what the gate does now. Paste those that are right under \
                 reins:Examples, and mend the rule for any that is wrong.",
            )?;
        }
        Ok(())
    }
}

fn located(gap: Gap, path: &Path, sources: &[Source]) -> LocatedGap {
    let index = gap.span.file as usize;
    LocatedGap {
        file: super::formats::path_of(path, sources, index)
            .display()
            .to_string(),
        line: sources[index].position(gap.span.start).0,
        gap,
    }
}
