//! Findings for programs: JSON, SARIF and GitHub's annotations.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::coverage::LocatedCoverage;
use crate::diagnostic::{Code, Severity, Source, Span};
use crate::lint::{self, Checked};

/// The characters of a path that are escaped in a URI.
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A finding, with files, lines and columns in place of its spans.
#[derive(Serialize)]
pub struct LocatedFinding {
    code: &'static str,
    severity: Severity,
    message: String,
    help: String,
    #[serde(flatten)]
    range: FileRange,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<RelatedRange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fix: Vec<LocatedEdit>,
}

/// One of the edits that mend a finding.
#[derive(Serialize)]
struct LocatedEdit {
    replacement: String,
    #[serde(flatten)]
    range: FileRange,
}

/// Another place that a finding points to.
#[derive(Serialize)]
struct RelatedRange {
    message: String,
    #[serde(flatten)]
    range: FileRange,
}

/// Columns count characters from 1, and the end is just past the last one.
#[derive(Serialize)]
struct FileRange {
    /// A path that can be opened from the current folder.
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

/// The path of one of the `sources` of the document at `path`. The first source is the document,
/// and the others are named from its folder.
pub fn path_of(path: &Path, sources: &[Source], index: usize) -> PathBuf {
    match index {
        0 => path.to_owned(),
        _ => path.with_file_name(&sources[index].name),
    }
}

/// The findings of the document at `path`.
pub fn locate(path: &Path, checked: &Checked) -> Vec<LocatedFinding> {
    let mut cursors: Vec<_> = checked.sources.iter().map(Source::cursor).collect();
    let mut range_of = |span: Span| {
        let index = span.file as usize;
        let file = path_of(path, &checked.sources, index);
        let (line, column) = cursors[index].position(span.start);
        let (end_line, end_column) = cursors[index].position(span.end);
        FileRange {
            file: file.display().to_string(),
            line,
            column,
            end_line,
            end_column,
        }
    };

    let mut findings = Vec::new();
    for finding in &checked.diagnostics {
        let range = range_of(finding.span);
        let fix = finding.fix.iter().map(|edit| LocatedEdit {
            replacement: edit.replacement.clone(),
            range: range_of(edit.span),
        });
        let fix = fix.collect();
        let related = finding.related.iter().map(|(span, label)| RelatedRange {
            message: label.clone(),
            range: range_of(*span),
        });
        findings.push(LocatedFinding {
            code: finding.code.name,
            severity: finding.code.severity,
            message: finding.message.clone(),
            help: finding.help.clone(),
            range,
            related: related.collect(),
            fix,
        });
    }
    findings
}

impl LocatedFinding {
    fn message_with_help(&self) -> String {
        format!("{}\n{}", self.message, self.help)
    }

    /// The finding as a workflow command of GitHub Actions.
    pub fn github_annotation(&self) -> String {
        let range = &self.range;
        let file = escape_for_github(&range.file)
            .replace(':', "%3A")
            .replace(',', "%2C");
        let mut place = format!("file={file},line={},endLine={}", range.line, range.end_line);
        // GitHub takes columns only within one line.
        if range.line == range.end_line {
            place += &format!(",col={},endColumn={}", range.column, range.end_column);
        }
        let level = if self.severity == Severity::Error {
            "error"
        } else {
            "warning"
        };
        let text = escape_for_github(&self.message_with_help());
        format!("::{level} {place},title={}::{text}", self.code)
    }
}

fn escape_for_github(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// The findings as `--json` prints them.
pub fn json<'f>(
    findings: &'f [LocatedFinding],
    coverage: Option<&'f LocatedCoverage>,
) -> impl Serialize {
    #[derive(Serialize)]
    struct Findings<'f> {
        diagnostics: &'f [LocatedFinding],
        #[serde(skip_serializing_if = "Option::is_none")]
        coverage: Option<&'f LocatedCoverage>,
    }
    Findings {
        diagnostics: findings,
        coverage,
    }
}

/// The findings as a SARIF log, which also describes every code that reins has.
pub fn sarif(findings: &[LocatedFinding]) -> Value {
    let codes: BTreeMap<_, _> = lint::codes().map(|code| (code.name, code)).collect();
    let rules: Value = codes.values().map(|code| sarif_rule(code)).collect();
    let results: Value = findings.iter().map(sarif_result).collect();
    let driver = json!({"name": "reins", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn sarif_rule(code: &Code) -> Value {
    let paragraph = code.paragraph();
    let first_sentence = paragraph.split_inclusive(". ").next().unwrap_or_default();
    json!({
        "id": code.name,
        "shortDescription": {"text": first_sentence.trim_end()},
        "fullDescription": {"text": paragraph},
        "help": {"text": paragraph},
        "defaultConfiguration": {"level": code.severity},
    })
}

fn sarif_result(finding: &LocatedFinding) -> Value {
    let mut related_locations = Vec::new();
    for (id, related) in finding.related.iter().enumerate() {
        related_locations.push(json!({
            "id": id,
            "message": {"text": related.message},
            "physicalLocation": sarif_location(&related.range),
        }));
    }
    let mut result = json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": finding.message_with_help()},
        "locations": [{"physicalLocation": sarif_location(&finding.range)}],
        "relatedLocations": related_locations,
    });
    if !finding.fix.is_empty() {
        let replacement = |edit: &LocatedEdit| {
            let region = &sarif_location(&edit.range)["region"];
            json!({"deletedRegion": region, "insertedContent": {"text": edit.replacement}})
        };
        result["fixes"] = json!([{"artifactChanges": [{
            "artifactLocation": sarif_location(&finding.range)["artifactLocation"],
            "replacements": Value::from_iter(finding.fix.iter().map(replacement)),
        }]}]);
    }
    result
}

fn sarif_location(range: &FileRange) -> Value {
    let is_absolute = range.file.starts_with('/');
    let scheme = if is_absolute { "file://" } else { "" };
    let path = range.file.replace(std::path::MAIN_SEPARATOR, "/");
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_URI));
    json!({
        "artifactLocation": {"uri": uri},
        "region": {
            "startLine": range.line,
            "startColumn": range.column,
            "endLine": range.end_line,
            "endColumn": range.end_column,
        },
    })
}
